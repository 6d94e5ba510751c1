//! Compares the objects that a client says it knows with those of the model.
//!
//! [`compare`] goes through a client's [`ClientStates`]. It lists every [`Mismatch`], and explains
//! the first as a [`StateDifference`].

mod difference;
mod model;
mod rules;

use std::collections::BTreeMap;
use std::ops::Range;

use acreplay_db::{Run, Session};
use acreplay_protocol::Guid;
pub use acreplay_recorder::{ClientState, ClientStates, ProbedObject};
use acreplay_sim::FrameNumber;
use serde::Serialize;

pub use self::difference::{ObjectState, StateDifference};
use self::rules::{Finding, Rules};
use crate::{Replayer, Result};

/// Further mismatches are not listed.
const MOST_MISMATCHES: usize = 100_000;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StateOptions {
    /// A client may show what the model has up to this many frames earlier or later.
    pub loading_frames: u64,
    /// How many metres an object may be from where the model has it.
    pub distance: f32,
    /// The frames to compare, if not all.
    pub frames: Option<Range<FrameNumber>>,
    pub ignored: Vec<MismatchKind>,
    /// Those of another run. The same mismatch at about the same time is passed over.
    pub excused: Vec<Mismatch>,
}

impl Default for StateOptions {
    fn default() -> Self {
        Self {
            loading_frames: 2 * FrameNumber::PER_SECOND,
            distance: 2.0,
            frames: None,
            ignored: Vec::new(),
            excused: Vec::new(),
        }
    }
}

/// How a client's object differs from the model's. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum MismatchKind {
    /// The model knows it and the client does not.
    Missing,
    /// The client knows it and the model does not.
    Extra,
    /// The model draws it and the client does not.
    NotDrawn,
    /// The client draws it and the model does not.
    Drawn,
    Misplaced,
}

impl MismatchKind {
    /// What the object is in the client, such as `not drawn`.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Extra => "extra",
            Self::NotDrawn => "not drawn",
            Self::Drawn => "wrongly drawn",
            Self::Misplaced => "misplaced",
        }
    }
}

/// An object that differs in one way, in every state from `first_frame` to `last_frame`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Mismatch {
    pub guid: Guid,
    pub kind: MismatchKind,
    pub first_frame: FrameNumber,
    pub last_frame: FrameNumber,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StateComparison {
    /// The first of the mismatches, with its causes.
    pub difference: Option<StateDifference>,
    /// By first frame, then kind, then guid.
    pub mismatches: Vec<Mismatch>,
    /// How many of the client's states were compared, and how many fell outside the frames.
    pub states: usize,
    pub states_outside: usize,
    /// From the first state that was compared to the last.
    pub frames: Range<FrameNumber>,
    /// The most objects that were compared in one state.
    pub most_objects: usize,
    pub loading_frames: u64,
    pub distance: f32,
    /// Some state came late enough for an object to be missed in it.
    #[serde(skip)]
    has_loaded: bool,
}

/// Compares the states of a stored run. `None` if it has none.
pub fn compare(
    replayer: &Replayer,
    (session, run): (&Session, &Run),
    options: &StateOptions,
) -> Result<Option<StateComparison>> {
    let Some(states) = ClientStates::stored(session, run)? else { return Ok(None) };
    // A client that was served a range knows nothing before it, and loads in real time at any speed.
    let setting = |name: &str| run.settings.get(name);
    let served = setting("range").and_then(|it| it.as_str()?.split_once("..")?.0.parse().ok());
    let speed = setting("speed").and_then(|it| it.as_f64()).unwrap_or(1.0).max(1.0);
    let loading_frames = (options.loading_frames as f64 * speed) as u64;
    let options = StateOptions { loading_frames, ..options.clone() };
    compare_states(replayer, &states, served.unwrap_or(replayer.window().start.0), &options)
        .map(Some)
}

fn compare_states(
    replayer: &Replayer,
    states: &ClientStates,
    start: u64,
    options: &StateOptions,
) -> Result<StateComparison> {
    let _span = tracing::info_span!("compare states").entered();
    let frames = options.frames.clone().unwrap_or_else(|| replayer.window());
    let frames = frames.start.0.max(start)..frames.end.0.min(replayer.frames());
    let mut rules = Rules::new(replayer, states, start, options);
    let mut comparison = StateComparison {
        loading_frames: options.loading_frames,
        distance: options.distance,
        ..StateComparison::default()
    };
    let (mut ongoing, mut previous) = (BTreeMap::new(), None);
    for state in states.iter().filter(|state| frames.contains(&state.frame)) {
        let frame = FrameNumber(state.frame);
        let (findings, objects) = rules.apply(&state)?;
        if let Some(first) = findings.first().filter(|_| comparison.difference.is_none()) {
            let alike = findings.iter().filter(|it| it.kind == first.kind).count() - 1;
            comparison.difference =
                Some(StateDifference::explain(replayer, &state, first, previous, alike)?);
        }
        ongoing = comparison.extend_mismatches(frame, &findings, &ongoing);
        comparison.frames = previous.map_or(frame, |_| comparison.frames.start)..frame.next();
        comparison.most_objects = comparison.most_objects.max(objects);
        comparison.has_loaded = state.frame >= start.saturating_add(options.loading_frames);
        comparison.states += 1;
        previous = Some(frame);
    }
    comparison.states_outside = states.frames().len() - comparison.states;
    Ok(comparison)
}

/// The mismatches of the latest state, each with its place in the list.
type Ongoing = BTreeMap<(Guid, MismatchKind), usize>;

impl StateComparison {
    /// Why agreement would mean nothing, if so.
    pub fn obstacle(&self) -> Option<String> {
        let time = FrameNumber(self.loading_frames).clock();
        match () {
            () if self.difference.is_some() => None,
            () if self.most_objects == 0 => {
                Some("no state probe had an object to compare".to_owned())
            }
            () if !self.has_loaded => {
                Some(format!("no state probe came after the {time} allowed for loading"))
            }
            () => None,
        }
    }

    /// The mismatches of the client's state of this frame.
    pub fn mismatches_on(&self, frame: FrameNumber) -> impl Iterator<Item = &Mismatch> {
        let begun = self.mismatches.iter().take_while(move |it| it.first_frame <= frame);
        begun.filter(move |it| frame <= it.last_frame)
    }

    /// What was compared, and how closely: a phrase for reports.
    pub fn extent(&self) -> String {
        let Self { states, frames, most_objects, loading_frames, distance, .. } = self;
        let compared = match states {
            0 => "no state of the client falls in the frames compared".to_owned(),
            _ => format!(
                "{states} of the client's states, of up to {most_objects} objects, in frames \
                 {}..{}; allowing {} for loading and {distance} m",
                frames.start,
                frames.end,
                FrameNumber(*loading_frames).clock(),
            ),
        };
        match self.states_outside {
            0 => compared,
            outside => format!("{compared}; states outside the session or range: {outside}"),
        }
    }

    fn extend_mismatches(
        &mut self,
        frame: FrameNumber,
        findings: &[Finding],
        before: &Ongoing,
    ) -> Ongoing {
        let mut ongoing = Ongoing::new();
        for &Finding { guid, kind, .. } in findings {
            let place = before.get(&(guid, kind)).copied().unwrap_or(self.mismatches.len());
            match self.mismatches.get_mut(place) {
                Some(mismatch) => mismatch.last_frame = frame,
                None if place == MOST_MISMATCHES => continue,
                None => {
                    let (first_frame, last_frame) = (frame, frame);
                    self.mismatches.push(Mismatch { guid, kind, first_frame, last_frame });
                }
            }
            ongoing.insert((guid, kind), place);
        }
        ongoing
    }
}
