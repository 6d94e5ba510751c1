//! The library's one type, over the same services as the command line.

use std::path::Path;
use std::sync::Arc;

use acreplay_compare::diff::{self, Diff, Side};
use acreplay_fixtures::Scenario;
use acreplay_pictures::{FrameRenderer, pixel_content};
use acreplay_render::{Backend, Options, Picture};
use acreplay_replayer::why::Explanation;
use acreplay_replayer::{Choices, Counts, Question, Replayer, Timeline};
use acreplay_sim::{Event, EventId, Simulation};
use tempfile::TempDir;

pub type Result<T> = std::result::Result<T, Error>;

/// Names the file, the place and the cause. It is the message that the command line would print.
#[derive(derive_more::Debug, derive_more::Display)]
#[debug("{_0:#}")]
#[display("{_0:#}")]
pub struct Error(anyhow::Error);

impl std::error::Error for Error {}

fn error(cause: impl Into<anyhow::Error>) -> Error {
    Error(cause.into())
}

/// A session, with the content and settings that it is replayed with.
pub struct Session {
    timeline: Timeline,
    renderer: Option<FrameRenderer>,
    /// Holds a session that was made here. It is dropped last, after the file is closed.
    folder: Option<Arc<TempDir>>,
}

impl Session {
    /// Opens a session file, with the settings of its newest modelled run.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(path.as_ref(), &Choices::default(), None)
    }

    /// Imports packet captures into a temporary session, without their credentials.
    pub fn from_captures(captures: &[impl AsRef<Path>]) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(error)?;
        let path = folder.path().join("captures.acr");
        acreplay_recorder::import(captures, &path, &Default::default(), drop).map_err(error)?;
        Self::new(&path, &Choices::default(), Some(folder.into()))
    }

    /// Plays a scenario file into a temporary session, with the scenario's own settings.
    pub fn from_scenario(scenario: impl AsRef<Path>) -> Result<Self> {
        let scenario = Scenario::read(scenario).map_err(error)?;
        let folder = tempfile::tempdir().map_err(error)?;
        let path = folder.path().join("scenario.acr");
        scenario.record(&path).map_err(error)?;
        Self::new(&path, &Choices::default().or_scenario(&scenario.settings()), Some(folder.into()))
    }

    fn new(path: &Path, choices: &Choices, folder: Option<Arc<TempDir>>) -> Result<Self> {
        let session = acreplay_db::Session::open(path).map_err(error)?;
        let timeline = Timeline::new(Replayer::new(session, choices).map_err(error)?);
        Ok(Self { timeline, renderer: None, folder })
    }

    /// The same traffic with other content or settings. What is not chosen stays as it is here.
    ///
    /// ```
    /// use acreplay::{Choices, Rules, Session};
    ///
    /// let ours = Session::from_scenario("fixtures/dungeon-return-over-25s.scenario.toml")?;
    /// let mut choices = Choices::default();
    /// choices.rules = Some(Rules::Retail);
    /// let diff = ours.compare(&ours.with(&choices)?)?;
    /// assert!(!diff.identical, "{diff}");
    /// assert!(ours.compare(&ours.with(&Choices::default())?)?.identical);
    /// # Ok::<(), acreplay::Error>(())
    /// ```
    pub fn with(&self, choices: &Choices) -> Result<Self> {
        let timeline = Timeline::new(self.timeline.replayer.with(choices).map_err(error)?);
        Ok(Self { timeline, renderer: None, folder: self.folder.clone() })
    }

    /// What a reader of its results must know about the content, such as that there are no DATs.
    pub fn caveat(&self) -> Option<&'static str> {
        self.timeline.replayer.content_origin().caveat()
    }

    /// The simulation at a moment. Seeking back costs no more than seeking forwards.
    pub fn seek(&mut self, moment: &str) -> Result<&Simulation> {
        let frame = self.timeline.replayer.frame_at(&moment.parse().map_err(error)?);
        self.timeline.seek(frame.map_err(error)?).map_err(error)
    }

    /// The events of a range, in order. `..` is the whole session.
    pub fn events(&mut self, range: &str) -> Result<&[Event]> {
        let frames =
            self.timeline.replayer.frames_in(&range.parse().map_err(error)?).map_err(error)?;
        self.timeline.index_until(|index| index.frames() >= frames.end.0).map_err(error)?;
        Ok(self.timeline.index.events_in(&frames))
    }

    /// How often each hook is called, as `acreplay stats` counts it.
    pub fn counts(&self) -> Result<Counts> {
        let (replayer, window) = (&self.timeline.replayer, self.timeline.replayer.window());
        Counts::of_replay(&mut replayer.start(), window.start.0..window.end.0).map_err(error)
    }

    /// Takes an event back to the packet that caused it.
    pub fn why_event(&mut self, event: EventId) -> Result<Explanation> {
        self.timeline.why(Question::Event(event)).map_err(error)
    }

    /// Says why an object, given by its guid or name, is drawn at a moment or is not.
    pub fn why_object(&mut self, moment: &str, object: &str) -> Result<Explanation> {
        self.seek(moment)?;
        let guid = self.timeline.object(object).map_err(error)?;
        self.timeline.why(Question::Object(guid)).map_err(error)
    }

    /// Says what a pixel of [`Session::picture`] shows, and how that came to be there.
    pub fn why_pixel(
        &mut self,
        moment: &str,
        mut options: Options,
        x: u32,
        y: u32,
    ) -> Result<Explanation> {
        options.ids = true;
        let shown = self.picture(moment, options)?.ids.and_then(|ids| ids.at(x, y));
        let outside =
            || Error(anyhow::anyhow!("pixel {x},{y} is outside a picture of {}", options.size));
        self.timeline.why(Question::Pixel(pixel_content(shown.ok_or_else(outside)?))).map_err(error)
    }

    /// Draws a moment, as `acreplay render` does. It needs a graphics adapter.
    pub fn picture(&mut self, moment: &str, options: Options) -> Result<Picture> {
        self.seek(moment)?;
        let renderer = match &mut self.renderer {
            Some(renderer) => renderer,
            none => none
                .insert(FrameRenderer::new(&self.timeline.replayer, Backend::Auto).map_err(error)?),
        };
        renderer.draw_captioned(&self.timeline.simulation, &options).map_err(error)
    }

    /// Finds where two replays first differ, and compares their counts, as `acreplay diff` does.
    pub fn compare(&self, other: &Self) -> Result<Diff> {
        let [a, b] = [self, other].map(|session| Side::replay(session.timeline.replayer.clone()));
        Diff::of(&a, &b, &diff::Options::default()).map_err(error)
    }
}
