//! Finds where two runs of a session first differ, and compares their counts and pictures.
//!
//! Each [`Side`] is a stored run or a replay. [`Differences`] walks the two a frame at a time, and
//! [`Diff`] is the whole comparison: the first difference, the counts and the pictures.

mod cause;
mod counts;
mod culprit;
mod difference;
mod html;
mod pictures;
mod records;
mod setup;
mod shot;
mod side;
mod state;
mod text;
mod walk;

use std::ops::Range;
use std::path::PathBuf;

use acreplay_render::Backend;
use acreplay_replayer::CountPair;
use acreplay_replayer::state::{StateComparison, StateOptions};
use acreplay_sim::{FrameNumber, Subsystem};
use serde::Serialize;

pub(crate) use self::counts::CountChange;
pub use self::difference::Difference;
pub(crate) use self::difference::{Account, Evidence, Happening};
pub use self::pictures::{PictureChange, frame_of_picture};
pub(crate) use self::setup::model_change;
pub use self::shot::{Shot, Studio};
pub use self::side::{Label, Side};
pub use self::walk::Differences;
use self::walk::{DifferenceCounts, find_differences};
use crate::image::{Area, AreaError, ImageError, Tolerance};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Session(#[from] acreplay_db::Error),
    #[error(transparent)]
    Replay(#[from] acreplay_replayer::Error),
    #[error(transparent)]
    Render(#[from] acreplay_render::Error),
    #[error(transparent)]
    Image(#[from] ImageError),
    #[error(transparent)]
    Area(#[from] AreaError),
    #[error("{}: it has no run called {name:?}; it has {known:?}", .session.display())]
    UnknownRun { session: PathBuf, name: String, known: Vec<String> },
    #[error("{}: its run counted no hook called {hook:?}; it has {known:?}", .session.display())]
    UnknownHook { session: PathBuf, hook: String, known: Vec<String> },
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How far a hook's total may move, from 0 to 1. The default is 0, and 0.1 if a side is observed.
    pub count_tolerance: Option<f64>,
    /// If any are given, only these are counted.
    pub hooks: Vec<String>,
    pub tolerance: Tolerance,
    /// Named regions, each lying over those before it.
    pub regions: Vec<(String, Area)>,
    pub ignored: Vec<Area>,
    /// For two modelled sides. With any, hook counts are shown and not judged.
    pub ignored_subsystems: Vec<Subsystem>,
    /// To be compared besides the pictures that the runs keep.
    pub shots: Vec<Shot>,
    pub no_pictures: bool,
    /// Keeps some pictures for [`Diff::html`], and draws the first difference if there are none.
    pub illustrate: bool,
    pub backend: Backend,
    /// For an observed run with state probes.
    #[doc(hidden)]
    pub state: StateOptions,
    /// Does not look for what is behind a picture's difference.
    #[doc(hidden)]
    pub names_nothing: bool,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// Nothing that was compared differs beyond its tolerance.
    pub identical: bool,
    /// Unknown if only an observed run's counts or pictures differ.
    pub(crate) first_frame: Option<FrameNumber>,
    /// `render` if a picture differs before the simulations do.
    pub(crate) subsystem: Option<&'static str>,
    pub(crate) entity: Option<String>,
    /// The one that moved most in the first picture that differs.
    pub(crate) region: Option<String>,
    pub a: Label,
    pub b: Label,
    /// The frames that both sides show.
    pub(crate) frames: Range<FrameNumber>,
    /// How the model version, settings and content differ, a phrase for each.
    pub(crate) setup: Vec<String>,
    pub(crate) difference: Option<Difference>,
    pub(crate) differences: DifferenceCounts,
    pub(crate) ignored_subsystems: Vec<Subsystem>,
    /// A client's objects against the model's.
    pub(crate) state: Option<StateComparison>,
    pub(crate) count_tolerance: f64,
    /// Each hook's total, followed by those of its scripts that differ.
    pub(crate) counts: Vec<CountChange>,
    pub(crate) picture_tolerance: Tolerance,
    pub pictures: Vec<PictureChange>,
    /// What a reader must know of the comparison's reach.
    pub(crate) notes: Vec<String>,
}

impl Diff {
    pub fn of(a: &Side, b: &Side, options: &Options) -> Result<Self> {
        let _span = tracing::info_span!("diff").entered();
        let frames = a.common_window(b);
        let ((counts_a, used_a), (counts_b, used_b)) = (a.usage(&frames)?, b.usage(&frames)?);
        let is_modelled = a.is_modelled() && b.is_modelled();
        let usual = if is_modelled { 0.0 } else { CountPair::USUAL_TOLERANCE };
        let count_tolerance = options.count_tolerance.unwrap_or(usual);
        let ignored = if is_modelled { options.ignored_subsystems.clone() } else { Vec::new() };
        let (difference, differences) = find_differences([a, b], &ignored)?;
        let mut diff = Self {
            identical: true,
            first_frame: None,
            subsystem: None,
            entity: None,
            region: None,
            a: a.label(),
            b: b.label(),
            setup: setup::differences([a, b], [&used_a, &used_b]),
            counts: counts::changes(
                a,
                [&counts_a, &counts_b],
                &frames,
                &options.hooks,
                count_tolerance,
            )?,
            difference,
            differences,
            ignored_subsystems: ignored,
            state: None,
            count_tolerance,
            picture_tolerance: options.tolerance,
            pictures: Vec::new(),
            notes: setup::notes([a, b], &frames),
            frames,
        };
        if !diff.ignored_subsystems.is_empty() {
            // Counts come from events, and all those that are not ignored have been compared.
            diff.counts.iter_mut().for_each(|count| count.passes = true);
            let names =
                Vec::from_iter(diff.ignored_subsystems.iter().map(|it| it.name())).join(", ");
            diff.notes.push(format!("ignored: {names}; so hook counts are shown and not judged"));
        }
        diff.compare_states([a, b], &options.state)?;
        if !options.no_pictures {
            pictures::compare([a, b], options, &mut diff)?;
        }
        diff.conclude();
        Ok(diff)
    }

    /// For a modelled side and an observed one.
    fn compare_states(&mut self, [a, b]: [&Side; 2], options: &StateOptions) -> Result<()> {
        let (model, client) = if a.is_modelled() { (a, b) } else { (b, a) };
        let run = client.run.as_ref().filter(|_| model.is_modelled() && !client.is_modelled());
        match (run, model.replayer()) {
            (Some(run), Some(replayer)) => {
                self.state =
                    acreplay_replayer::state::compare(replayer, (&client.session, run), options)?;
            }
            (Some(run), None) if run.events > 0 => {
                let why = "the modelled run does not replay the same here, so the client's state is not \
                           compared; leave out the second run, or pass its --dats";
                self.notes.push(why.to_owned());
            }
            _ => {}
        }
        if self.state.is_some() {
            self.notes.retain(|note| note != setup::NO_EVENTS);
        }
        self.notes.extend(self.state.as_ref().and_then(StateComparison::obstacle));
        Ok(())
    }

    fn conclude(&mut self) {
        if let Some(difference) = &self.difference {
            self.first_frame = Some(difference.frame);
            self.subsystem = difference.subsystem.map(|subsystem| subsystem.name());
            self.entity.clone_from(&difference.entity);
        }
        let picture = self.pictures.iter().find_map(|it| Some((it.frame, it.worst()?)));
        if let Some((frame, worst)) = picture {
            self.region = Some(worst.region.clone());
            if self.difference.as_ref().is_none_or(|it| frame < Some(it.earliest_frame)) {
                (self.first_frame, self.subsystem, self.entity) = (frame, Some("render"), None);
            }
        }
        let parting = self.state.as_ref().and_then(|state| state.difference.as_ref());
        if let Some(parting) = parting {
            (self.first_frame, self.subsystem) = (Some(parting.frame), Some("objects"));
            self.entity = Some(parting.guid.to_string());
        }
        let counts_pass = self.counts.iter().all(|count| count.passes);
        self.identical =
            self.difference.is_none() && parting.is_none() && picture.is_none() && counts_pass;
    }

    /// False if the sides have no events, state, hook or picture in common, so that nothing could differ.
    pub fn compared_anything(&self) -> bool {
        (self.a.source == self.b.source && self.a.source == "modelled")
            || self.counts.iter().any(|count| count.a.is_some() && count.b.is_some())
            || self.state.as_ref().is_some_and(|state| state.obstacle().is_none())
            || self.pictures.iter().any(|picture| picture.comparison.is_some())
    }
}
