//! Moments as people name them: `1234`, `3m10s`, `teleport:2`, `burst:1+3s`, `end-5s`.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use acreplay_sim::{Arrival, Event, EventKind, FrameNumber, Rehydration, parse_seconds};

use crate::BurstFinder;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
#[strum(serialize_all = "lowercase")]
pub enum Landmark {
    /// The player's first position after entering the world.
    Login,
    /// The player enters portal space.
    Teleport,
    /// The player leaves portal space.
    Arrival,
    Burst,
    /// A frame on which objects are rebuilt from their spawns.
    Rehydration,
    /// A clock sync that the simulation hears.
    Sync,
}

impl Landmark {
    pub(crate) const ALL: &[Self] =
        &[Self::Login, Self::Teleport, Self::Arrival, Self::Burst, Self::Rehydration, Self::Sync];
}

/// The landmarks among the events that it has been given, in order.
#[derive(Clone, Debug, Default)]
pub struct Landmarks {
    frames: [Vec<FrameNumber>; Landmark::ALL.len()],
    bursts: BurstFinder,
}

impl Landmarks {
    pub const fn new() -> Self {
        Self { frames: [const { Vec::new() }; Landmark::ALL.len()], bursts: BurstFinder::new() }
    }

    pub(crate) fn observe(&mut self, event: &Event) {
        self.bursts.observe(event);
        let (landmark, frame) = match event.kind {
            EventKind::PlayerMoved { how: Arrival::Login, .. } => (Landmark::Login, event.frame),
            EventKind::TeleportStarted { .. } => (Landmark::Teleport, event.frame),
            EventKind::TeleportFinished { .. } => (Landmark::Arrival, event.frame),
            EventKind::ClockSync { .. } => (Landmark::Sync, event.frame),
            EventKind::Rehydration { decision: Rehydration::Rehydrated, .. } => {
                (Landmark::Rehydration, event.frame)
            }
            EventKind::EmitterCreated { .. } => match self.bursts.bursts().last() {
                Some(burst) if burst.number.is_some() => (Landmark::Burst, burst.frame),
                _ => return,
            },
            _ => return,
        };
        let frames = &mut self.frames[landmark as usize];
        let repeats = matches!(landmark, Landmark::Burst | Landmark::Rehydration);
        if !(repeats && frames.last() == Some(&frame)) {
            frames.push(frame);
        }
    }

    pub fn frames(&self, landmark: Landmark) -> &[FrameNumber] {
        &self.frames[landmark as usize]
    }

    pub fn bursts(&self) -> &[crate::Burst] {
        self.bursts.bursts()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MomentError {
    #[error(
        "{0:?} is not a moment; give a frame (1234), a time (90s, 3m10s), `end`, or one of \
         login:N, teleport:N, arrival:N, burst:N, rehydration:N and sync:N, counted from 1, with an \
         optional offset (burst:1+3s)"
    )]
    Syntax(String),
    #[error("{0:?} is not a range; give A..B, A.. or ..B, such as 90s..teleport:2")]
    RangeSyntax(String),
    #[error("there is no {landmark}:{number}; the session has {count} of those")]
    NoSuchLandmark { landmark: Landmark, number: usize, count: usize },
    #[error("{moment} is frame {frame}, and the session has frames {}..{}", .window.start, .window.end)]
    Outside { moment: String, frame: i128, window: Range<FrameNumber> },
    #[error("frames {0}..{1} are an empty range; it includes its start and not its end")]
    Empty(FrameNumber, i128),
}

#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{text}")]
pub struct Moment {
    text: String,
    anchor: Anchor,
    /// In frames.
    offset: i128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Anchor {
    Origin,
    Start,
    End,
    Landmark(Landmark, usize),
}

/// A frame count, or a time as the first frame at or after it.
fn parse_frames(text: &str) -> Option<i128> {
    let micros = |seconds: f64| (seconds * 1e6).round() as u64;
    let time = || parse_seconds(text).map(|seconds| FrameNumber::at_micros(micros(seconds)).0);
    text.trim().parse::<u64>().ok().or_else(time).map(i128::from)
}

fn parse_anchor(text: &str) -> Option<(Anchor, i128)> {
    let Some((name, number)) = text.split_once(':') else {
        return match text.trim() {
            "start" => Some((Anchor::Start, 0)),
            "end" => Some((Anchor::End, 0)),
            frames => Some((Anchor::Origin, parse_frames(frames)?)),
        };
    };
    let landmark = Landmark::ALL.iter().find(|landmark| landmark.to_string() == name.trim())?;
    let number = number.trim().parse().ok().filter(|number| *number > 0)?;
    Some((Anchor::Landmark(*landmark, number), 0))
}

impl FromStr for Moment {
    type Err = MomentError;

    fn from_str(text: &str) -> Result<Self, MomentError> {
        let lower = text.to_lowercase();
        let (anchor, shift) = lower.split_at(lower.find(['+', '-']).unwrap_or(lower.len()));
        let shift = match shift.split_at_checked(1) {
            Some(("-", frames)) => parse_frames(frames).map(|frames| -frames),
            Some((_, frames)) => parse_frames(frames),
            None => Some(0),
        };
        let parsed = parse_anchor(anchor).zip(shift);
        let ((anchor, frames), shift) =
            parsed.ok_or_else(|| MomentError::Syntax(text.to_owned()))?;
        Ok(Self { text: text.trim().to_owned(), anchor, offset: frames + shift })
    }
}

impl From<FrameNumber> for Moment {
    fn from(frame: FrameNumber) -> Self {
        Self { text: frame.to_string(), anchor: Anchor::Origin, offset: frame.0.into() }
    }
}

impl Moment {
    pub fn needs_landmarks(&self) -> bool {
        matches!(self.anchor, Anchor::Landmark(..))
    }

    /// Its frame, if that is the same in every session.
    pub fn fixed_frame(&self) -> Option<FrameNumber> {
        self.offset.try_into().ok().filter(|_| self.anchor == Anchor::Origin).map(FrameNumber)
    }

    /// A frame of a session's `window`. `start` is the first of those and `end` the last.
    pub fn resolve(
        &self,
        landmarks: &Landmarks,
        window: &Range<FrameNumber>,
    ) -> Result<FrameNumber, MomentError> {
        let frame = self.locate(landmarks, window.start.0, window.end.0.saturating_sub(1))?;
        let inside =
            u64::try_from(frame).ok().map(FrameNumber).filter(|frame| window.contains(frame));
        inside.ok_or_else(|| MomentError::Outside {
            moment: self.text.clone(),
            frame,
            window: window.clone(),
        })
    }

    fn locate(&self, landmarks: &Landmarks, start: u64, end: u64) -> Result<i128, MomentError> {
        let anchor = match self.anchor {
            Anchor::Origin => 0,
            Anchor::Start => start,
            Anchor::End => end,
            Anchor::Landmark(landmark, number) => {
                let frames = landmarks.frames(landmark);
                let missing = MomentError::NoSuchLandmark { landmark, number, count: frames.len() };
                frames.get(number - 1).ok_or(missing)?.0
            }
        };
        Ok(i128::from(anchor) + self.offset)
    }
}

/// `A..B` includes A and not B. Either may be left out, and the default is the whole session.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MomentRange {
    start: Option<Moment>,
    end: Option<Moment>,
}

impl FromStr for MomentRange {
    type Err = MomentError;

    fn from_str(text: &str) -> Result<Self, MomentError> {
        let sides =
            text.split_once("..").ok_or_else(|| MomentError::RangeSyntax(text.to_owned()))?;
        let side = |text: &str| (!text.trim().is_empty()).then(|| text.parse()).transpose();
        Ok(Self { start: side(sides.0)?, end: side(sides.1)? })
    }
}

impl fmt::Display for MomentRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [start, end] =
            [&self.start, &self.end].map(|side| side.as_ref().map_or("", |it| &it.text));
        write!(f, "{start}..{end}")
    }
}

impl MomentRange {
    pub fn needs_landmarks(&self) -> bool {
        self.start.iter().chain(&self.end).any(Moment::needs_landmarks)
    }

    /// The start and the end, each if it was written.
    #[doc(hidden)]
    pub fn bounds(&self) -> [Option<&Moment>; 2] {
        [self.start.as_ref(), self.end.as_ref()]
    }

    /// At least one frame of a session's `window`, at whose end the range is cut off. As the end of
    /// a range, `end` is after the last frame.
    pub fn resolve(
        &self,
        landmarks: &Landmarks,
        window: &Range<FrameNumber>,
    ) -> Result<Range<FrameNumber>, MomentError> {
        let start =
            self.start.as_ref().map_or(Ok(window.start), |it| it.resolve(landmarks, window))?;
        let last = i128::from(window.end.0);
        let end = self
            .end
            .as_ref()
            .map_or(Ok(last), |it| it.locate(landmarks, window.start.0, window.end.0))?;
        if end <= start.0.into() {
            return Err(MomentError::Empty(start, end));
        }
        Ok(start..FrameNumber(end.min(last) as u64))
    }
}
