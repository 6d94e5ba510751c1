//! A session with its content and settings.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use acreplay_content::Content;
use acreplay_db::{Run, RunSource, Session};
use acreplay_sim::{FrameNumber, Settings, Simulation};

use crate::choices::settings_of;
use crate::{
    Choices, ContentChoice, ContentOrigin, Error, Landmarks, Moment, MomentError, MomentRange,
    Replay, Result,
};

const MAX_DAYS: u64 = 60;

#[derive(Clone, Debug)]
pub struct Replayer {
    session: Session,
    content: Content,
    origin: ContentOrigin,
    /// Before frame 0.
    fresh: Simulation,
    window: Range<FrameNumber>,
    landmarks: Arc<OnceLock<Landmarks>>,
}

/// Newest first.
pub(crate) fn modelled_runs(session: &Session) -> Result<Vec<Run>> {
    Ok(session.runs()?.into_iter().rev().filter(|run| run.source == RunSource::Modelled).collect())
}

impl Replayer {
    pub fn new(session: Session, choices: &Choices) -> Result<Self> {
        let source = session.facts()?.source;
        let newest = modelled_runs(&session)?.into_iter().next();
        let stored = newest.as_ref().map(|run| settings_of(&session, run)).transpose()?;
        let (content, origin) = choices.open_content(&session, source, newest.as_ref())?;
        let fresh = Simulation::new(content.clone(), choices.over(stored.unwrap_or_default()))?;
        Self::assemble(session, content, origin, fresh)
    }

    /// For a session that is served. The client brings its own DATs, so ours are no reason to refuse.
    #[doc(hidden)]
    pub fn for_client(session: Session, choices: &Choices) -> Result<Self> {
        match Self::new(session.clone(), choices) {
            Err(Error::NeedsDats { .. }) => {
                Self::new(session, &Choices { content: ContentChoice::BuiltIn, ..choices.clone() })
            }
            replayer => replayer,
        }
    }

    /// The same session. What is not chosen stays as it is here.
    #[doc(hidden)]
    pub fn with(&self, choices: &Choices) -> Result<Self> {
        let (content, origin) = match choices.content {
            ContentChoice::Stored => (self.content.clone(), self.origin),
            _ => choices.open_content(&self.session, self.session.facts()?.source, None)?,
        };
        let fresh = Simulation::new(content.clone(), choices.over(*self.settings()))?;
        Self::assemble(self.session.clone(), content, origin, fresh)
    }

    /// Another session, with this one's content and settings.
    pub(crate) fn with_session(&self, session: Session) -> Result<Self> {
        Self::assemble(session, self.content.clone(), self.origin, self.simulation())
    }

    fn assemble(
        session: Session,
        content: Content,
        origin: ContentOrigin,
        fresh: Simulation,
    ) -> Result<Self> {
        let facts = session.facts()?;
        let frames = facts.frames();
        let days = frames / (FrameNumber::PER_SECOND * 86_400);
        if days >= MAX_DAYS {
            return Err(Error::TooLong {
                session: session.path().to_owned(),
                days,
                limit: MAX_DAYS,
            });
        }
        let window = facts.window.unwrap_or(0..frames);
        let window = FrameNumber(window.start.min(frames))..FrameNumber(window.end.min(frames));
        Ok(Self { session, content, origin, fresh, window, landmarks: Arc::default() })
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn content(&self) -> &Content {
        &self.content
    }

    pub fn content_origin(&self) -> ContentOrigin {
        self.origin
    }

    pub fn settings(&self) -> &Settings {
        self.fresh.settings()
    }

    /// As the session was when it was opened.
    pub fn frames(&self) -> u64 {
        self.window.end.0
    }

    /// The frames to show and count: all of them, unless the session is a trim. The frames before a
    /// trim's window are simulated all the same, to build up its state.
    pub fn window(&self) -> Range<FrameNumber> {
        self.window.clone()
    }

    /// A simulation that has not yet had its first frame.
    pub fn simulation(&self) -> Simulation {
        self.fresh.clone()
    }

    pub fn start(&self) -> Replay {
        Replay::new(self.simulation(), &self.session, self.frames())
    }

    /// A frame of the session. The first landmark asked for costs one replay.
    pub fn frame_at(&self, moment: &Moment) -> Result<FrameNumber> {
        let landmarks = self.landmarks(moment.needs_landmarks())?;
        moment.resolve(landmarks, &self.window).map_err(|cause| self.bad_moment(cause))
    }

    /// At least one frame. A range that ends after the session is cut there.
    pub fn frames_in(&self, range: &MomentRange) -> Result<Range<FrameNumber>> {
        let landmarks = self.landmarks(range.needs_landmarks())?;
        range.resolve(landmarks, &self.window).map_err(|cause| self.bad_moment(cause))
    }

    fn bad_moment(&self, cause: MomentError) -> Error {
        Error::Moment { session: self.session.path().to_owned(), cause }
    }

    fn landmarks(&self, needed: bool) -> Result<&Landmarks> {
        static NONE: Landmarks = Landmarks::new();
        if needed && self.landmarks.get().is_none() {
            let _span = tracing::info_span!("find landmarks").entered();
            let (mut replay, mut landmarks) = (self.start(), Landmarks::new());
            while replay.step_before(self.window.end)? {
                replay.simulation().events().iter().for_each(|event| landmarks.observe(event));
            }
            self.landmarks.get_or_init(|| landmarks);
        }
        Ok(self.landmarks.get().unwrap_or(&NONE))
    }
}
