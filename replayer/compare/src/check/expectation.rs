//! One value in an expectation file, and what it is held against.

use std::fmt;
use std::ops::Range;

use acreplay_replayer::state::StateOptions;
use acreplay_replayer::{Choices, Moment, MomentRange, Percentiles};
use acreplay_sim::{Presence, Simulation, Tier};

use super::amount::{Amount, Unit};
use super::object::ObjectClaim;
use super::pictures::Pictures;
use super::settings;
use super::subject::Subject;

#[derive(Clone, Debug)]
pub(super) struct Expectation {
    pub(super) scope: Scope,
    pub(super) claim: Claim,
    /// Of the value that blessing replaces.
    pub(super) span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Scope {
    /// The name of an observed run. `None` is a replay.
    pub(super) run: Option<String>,
    pub(super) client: ForClient,
    pub(super) choices: Choices,
    pub(super) range: MomentRange,
}

/// Whether a client that is being checked must meet an expectation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ForClient {
    No,
    /// As well as the run that the scope names.
    Too,
    Only,
}

impl Scope {
    /// Equal for the expectations that one run answers.
    pub(super) fn key(&self) -> (Option<String>, Vec<String>) {
        (self.run.clone(), settings::flags(&self.choices))
    }
}

#[derive(Clone, Debug)]
pub(super) enum Claim {
    Frames(Amount),
    Digest(String),
    Figure(Subject, Statistic, Amount),
    /// Every frame on which the subject occurs, in order.
    Timeline(Subject, Vec<u64>),
    Ratio(Subject, Subject, Amount),
    State(Moment, &'static Gauge, Amount),
    Pictures(Pictures),
    Object(ObjectClaim),
    /// A client's objects are those of the model.
    Agreement(StateOptions),
    /// A phase, and an index into [`Percentiles::NAMES`].
    FrameTime(String, usize, Amount),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Statistic {
    Count,
    First,
    /// Per this many frames, and what that is called.
    Rate(u64, &'static str),
    BurstSize,
    BurstStart,
}

impl Statistic {
    pub(super) fn unit(self) -> Unit {
        match self {
            Self::Count | Self::BurstSize => Unit::WHOLE,
            Self::First | Self::BurstStart => Unit::Frames,
            Self::Rate(..) => Unit::Decimals(1),
        }
    }
}

/// A number that can be read off the simulation on any frame.
#[derive(Debug)]
pub(super) struct Gauge {
    pub(super) key: &'static str,
    pub(super) decimals: usize,
    /// `None` before the first clock sync.
    pub(super) read: fn(&Simulation) -> Option<f64>,
}

const fn gauge(key: &'static str, decimals: usize, read: fn(&Simulation) -> Option<f64>) -> Gauge {
    Gauge { key, decimals, read }
}

fn blocks(simulation: &Simulation, tier: Tier) -> Option<f64> {
    Some(simulation.tiers().filter(|(_, held)| *held == tier).count() as f64)
}

fn drawn(simulation: &Simulation) -> Option<f64> {
    let shown = [Presence::Drawn, Presence::Placeholder];
    Some(simulation.objects().filter(|object| shown.contains(&object.presence)).count() as f64)
}

pub(super) static GAUGES: [Gauge; 10] = [
    gauge("server_time", 2, |it| Some(it.sky()?.server_time)),
    gauge("day", 0, |it| Some(it.sky()?.day as f64)),
    gauge("day_fraction", 4, |it| Some(it.sky()?.day_fraction.into())),
    gauge("day_group", 0, |it| Some(it.sky()?.day_group as f64)),
    gauge("objects", 0, |it| Some(it.gauges().objects as f64)),
    gauge("objects_drawn", 0, drawn),
    gauge("emitters", 0, |it| Some(it.gauges().emitters as f64)),
    gauge("particles", 0, |it| Some(it.gauges().particles as f64)),
    gauge("near_blocks", 0, |it| blocks(it, Tier::Near)),
    gauge("far_blocks", 0, |it| blocks(it, Tier::Far)),
];

impl Claim {
    /// Whether it is a figure that a [`Measurement`](super::measure::Measurement) holds.
    pub(super) fn is_number(&self) -> bool {
        !matches!(self, Self::Pictures(_) | Self::Object(_) | Self::Agreement(_))
    }

    pub(super) fn subjects(&self) -> Vec<&Subject> {
        match self {
            Self::Figure(subject, ..) | Self::Timeline(subject, _) => vec![subject],
            Self::Ratio(of, to, _) => vec![of, to],
            _ => Vec::new(),
        }
    }

    /// Whether the sky's content decides some of what is measured.
    pub(super) fn counts_sky(&self) -> bool {
        match self {
            Self::State(_, gauge, _) => ["day_group", "emitters", "particles"].contains(&gauge.key),
            _ => self.subjects().iter().any(|subject| subject.counts_sky()),
        }
    }

    pub(super) fn expected(&self) -> String {
        match self {
            Self::Digest(digest) => digest.clone(),
            Self::Pictures(pictures) => pictures.expected(),
            Self::Object(object) => object.expected(),
            Self::Agreement(options) => format!(
                "the model's, allowing {} for loading and {} m",
                acreplay_sim::FrameNumber(options.loading_frames).clock(),
                options.distance
            ),
            Self::FrameTime(.., amount) => format!("{} ms", amount.text),
            Self::Timeline(_, frames) => format!("{frames:?}"),
            Self::Frames(amount)
            | Self::Figure(.., amount)
            | Self::Ratio(.., amount)
            | Self::State(.., amount) => amount.text.clone(),
        }
    }
}

/// What is measured, in words.
impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.claim {
            Claim::Frames(_) => write!(f, "frames"),
            Claim::Digest(_) => write!(f, "digest"),
            Claim::Figure(subject, statistic, _) => match statistic {
                Statistic::Count => write!(f, "{subject}"),
                Statistic::First => write!(f, "the first frame of {subject}"),
                Statistic::Rate(_, per) => write!(f, "{subject} per {per}"),
                Statistic::BurstSize => write!(f, "the largest burst of {subject}"),
                Statistic::BurstStart => write!(f, "the start of the largest burst of {subject}"),
            },
            Claim::Timeline(subject, _) => write!(f, "the frames of {subject}"),
            Claim::Pictures(pictures) => write!(f, "{}", pictures.file.display()),
            Claim::Object(object) => write!(f, "{object}"),
            Claim::Agreement(_) => write!(f, "the objects"),
            Claim::FrameTime(phase, index, _) => {
                write!(f, "{} of the {phase} time", Percentiles::NAMES[*index])
            }
            Claim::Ratio(of, to, _) => write!(f, "{of} to {to}"),
            Claim::State(moment, gauge, _) => write!(f, "{} at {moment}", gauge.key),
        }?;
        if self.scope.range != MomentRange::default() {
            write!(f, " in {}", self.scope.range)?;
        }
        let chosen = settings::chosen(&self.scope.choices);
        let chosen: Vec<_> = chosen.iter().map(|(key, value)| format!("{key} {value}")).collect();
        match &self.scope.run {
            _ if self.scope.client == ForClient::Only => write!(f, " (the client)"),
            Some(run) => write!(f, " (run {run:?})"),
            None if chosen.is_empty() => Ok(()),
            None => write!(f, " ({})", chosen.join(", ")),
        }
    }
}
