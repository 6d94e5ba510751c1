//! Judges some runs of a client against its baseline, allowing for the client's own noise.
//!
//! Every count, region, object and percentile is a [`Reading`]: how far it is from the baseline's.
//! One is bad only if it is beyond its tolerance and well beyond its noise in every run. It is good
//! if at least half of the runs are within the tolerance. Anything between is unclear.

use std::collections::{BTreeMap, BTreeSet};

use acreplay_db::{Run, Session};
use acreplay_replayer::state::{self, StateComparison, StateOptions};
use acreplay_replayer::{Counts, Percentiles, Replayer};
use serde::{Deserialize, Serialize};

use super::{Criterion, Judgement, Outcome, unknown};
use crate::diff::{Diff, Options, Result, Side};

/// A few runs show less than all of the noise.
const NOISE_MARGIN: f64 = 3.0;
/// A frame time may always grow by this many milliseconds.
const LEAST_FRAME_TIME: f64 = 0.5;
/// Further objects that differ are not told apart.
const MOST_OBJECTS: usize = 1000;

/// One run of the client, where it is stored.
#[derive(Clone)]
pub struct ClientRun {
    pub session: Session,
    pub run: Run,
}

/// How far each reading moved between runs of one build. Those that did not are left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Noise(BTreeMap<String, f64>);

#[derive(Clone, Debug)]
pub struct FrameTimeGate {
    /// Among [`Percentiles::NAMES`].
    pub percentiles: Vec<String>,
    /// How much slower is still good, as a share.
    pub tolerance: f64,
}

/// In milliseconds.
#[derive(Clone, Debug, Serialize)]
pub struct FrameTimes {
    baseline: Percentiles,
    runs: Vec<Option<Percentiles>>,
}

pub struct ClientJudge<'a> {
    pub criteria: &'a [Criterion],
    pub options: Options,
    pub gate: FrameTimeGate,
    /// What a client's state is held against.
    pub model: &'a Replayer,
}

#[non_exhaustive]
pub struct Verdict {
    pub judgement: Judgement,
    /// More runs could settle it, or must confirm it.
    pub needs_repeat: bool,
    /// Of the last run.
    pub diff: Option<Diff>,
    pub state: Option<StateComparison>,
    pub frame_times: Option<FrameTimes>,
}

struct Reading {
    /// Positive is worse.
    change: f64,
    /// The least that the change can be, given how busy the machine was.
    least: f64,
    tolerance: f64,
    phrase: String,
}

/// What one run shows against another.
#[derive(Default)]
struct Readings {
    /// By name, in the order in which they are reported.
    all: Vec<(String, Reading)>,
    /// Something that is judged and was not measured.
    unknown: Option<String>,
    diff: Option<Diff>,
    state: Option<StateComparison>,
}

impl Readings {
    fn add(&mut self, name: String, change: f64, tolerance: f64, phrase: String) {
        self.all.push((name, Reading { change, least: change, tolerance, phrase }));
    }
}

impl ClientRun {
    /// In a run's summary: the share of processor time that was free just before it.
    pub const FREE_SHARE: &str = "free_processor_share";

    pub fn frame_times(&self) -> Result<Option<Percentiles>> {
        let mut phases = Percentiles::of_run(&self.session, &self.run, &Counts::ALL_FRAMES)?;
        Ok(phases.remove(Percentiles::WHOLE_FRAME))
    }

    fn side(&self) -> Result<Side> {
        Ok(Side::stored(self.session.clone(), self.run.clone())?)
    }

    fn free_share(&self) -> f64 {
        self.run.summary.get(Self::FREE_SHARE).and_then(|it| it.as_f64()).unwrap_or(1.0).max(0.01)
    }
}

const NO_STATE: &str = "the client sent no state probe";
pub(crate) const NO_TIMES: &str = "the client gave no frame times: in lockstep it must present pictures, and \
                        otherwise write the file that ACREPLAY_FRAME_TIMES names";

impl ClientJudge<'_> {
    fn judges(&self, criterion: Criterion) -> bool {
        self.criteria.contains(&criterion)
    }

    /// What a run cannot be a baseline for, among its state and its frame times.
    pub fn lacks(&self, run: &ClientRun) -> Result<Option<String>> {
        Ok(self.read(None, run, false)?.unknown)
    }

    /// A client's state against the model's, with nothing excused.
    pub fn state(&self, run: &ClientRun) -> Result<Option<StateComparison>> {
        self.state_with(run, &self.options.state)
    }

    fn state_with(
        &self,
        run: &ClientRun,
        options: &StateOptions,
    ) -> Result<Option<StateComparison>> {
        match self.judges(Criterion::State) {
            true => Ok(state::compare(self.model, (&run.session, &run.run), options)?),
            false => Ok(None),
        }
    }

    /// How far the other runs are from the first.
    pub fn noise(&self, runs: &[ClientRun]) -> Result<Noise> {
        let mut noise = BTreeMap::<String, f64>::new();
        for other in runs.iter().skip(1) {
            for (name, reading) in self.read(runs.first(), other, false)?.all {
                let most = noise.entry(name).or_default();
                *most = most.max(reading.change.abs());
            }
        }
        noise.retain(|_, most| *most > 0.0);
        Ok(Noise(noise))
    }

    /// Only `state` and `crash` can do without a baseline. `runs` is not empty.
    pub fn judge(
        &self,
        baseline: Option<(&ClientRun, &Noise)>,
        runs: &[ClientRun],
    ) -> Result<Verdict> {
        let (baseline, stored_noise) = baseline.unzip();
        let read = |(number, run)| self.read(baseline, run, number == runs.len());
        let mut all = (1..).zip(runs).map(read).collect::<Result<Vec<_>>>()?;
        let own_noise = self.noise(runs)?;
        let by_name: Vec<BTreeMap<&String, &Reading>> =
            all.iter().map(|run| run.all.iter().map(|(name, it)| (name, it)).collect()).collect();

        let (mut bad, mut unclear, mut seen) = (None, None, BTreeSet::new());
        for (name, reading) in all.iter().rev().flat_map(|run| &run.all) {
            if reading.change <= reading.tolerance || !seen.insert(name) {
                continue;
            }
            let noises =
                stored_noise.into_iter().chain([&own_noise]).filter_map(|it| it.0.get(name));
            let limit = reading.tolerance + NOISE_MARGIN * noises.copied().fold(0.0, f64::max);
            let each = || by_name.iter().filter_map(|run| run.get(name));
            let beyond = each().filter(|it| it.change > it.tolerance).count();
            if each().filter(|it| it.least > limit).count() == runs.len() {
                bad.get_or_insert(&reading.phrase);
            } else if beyond * 2 > runs.len() {
                unclear.get_or_insert(&reading.phrase);
            }
        }

        let times =
            if runs.len() > 1 { format!(", after {} runs", runs.len()) } else { String::new() };
        let unknown = all.iter().find_map(|run| run.unknown.clone());
        let judgement = match (bad, unknown, unclear) {
            (Some(phrase), ..) => Judgement::new(Outcome::Bad, format!("{phrase}{times}")),
            (_, Some(why), _) => Judgement::new(Outcome::Skip, why),
            (.., Some(phrase)) => Judgement::new(
                Outcome::Skip,
                format!(
                    "unclear{times}: {phrase}, which the client's own noise or the machine's load could explain"
                ),
            ),
            _ => Judgement::new(Outcome::Good, self.agreement(all.last()) + &times),
        };
        let needs_repeat = bad.or(unclear).is_some();
        let Readings { diff, state, .. } = all.pop().unwrap_or_default();
        let baseline = baseline.filter(|_| self.judges(Criterion::FrameTimes));
        let frame_times = match baseline.map(ClientRun::frame_times).transpose()?.flatten() {
            Some(baseline) => Some(FrameTimes {
                baseline,
                runs: runs.iter().map(ClientRun::frame_times).collect::<Result<_>>()?,
            }),
            None => None,
        };
        Ok(Verdict { judgement, needs_repeat, diff, state, frame_times })
    }

    /// Says what was measured.
    fn agreement(&self, run: Option<&Readings>) -> String {
        let mut parts = Vec::new();
        if let Some(diff) = run.and_then(|run| run.diff.as_ref()) {
            let totals = diff.counts.iter().filter(|it| it.script.is_none() && it.a.is_some());
            let hooks = totals.filter(|_| self.judges(Criterion::Counts)).count();
            let pictures = diff.pictures.iter().filter(|it| it.comparison.is_some()).count();
            parts.push(format!("as the baseline (hooks: {hooks}, pictures: {pictures})"));
        }
        let state = run.and_then(|run| run.state.as_ref());
        parts.extend(state.map(|it| format!("no object is newly wrong in {} states", it.states)));
        parts.extend(self.judges(Criterion::FrameTimes).then(|| "frames are no slower".to_owned()));
        parts.extend(self.judges(Criterion::Crash).then(|| "no crash or hang".to_owned()));
        parts.join("; ")
    }

    fn read(
        &self,
        baseline: Option<&ClientRun>,
        run: &ClientRun,
        is_reported: bool,
    ) -> Result<Readings> {
        let mut readings = Readings::default();
        self.read_state(baseline, run, &mut readings)?;
        if let Some(baseline) =
            baseline.filter(|_| self.judges(Criterion::Counts) || self.judges(Criterion::Pictures))
        {
            let mut options = self.options.clone();
            options.no_pictures = !self.judges(Criterion::Pictures);
            (options.illustrate, options.names_nothing) =
                (options.illustrate && is_reported, !is_reported);
            self.read_diff(Diff::of(&baseline.side()?, &run.side()?, &options)?, &mut readings);
        }
        if self.judges(Criterion::FrameTimes) {
            self.read_frame_times(baseline, run, &mut readings)?;
        }
        Ok(readings)
    }

    /// No client agrees with the model in everything, so what the baseline has wrong is excused.
    fn read_state(
        &self,
        baseline: Option<&ClientRun>,
        run: &ClientRun,
        into: &mut Readings,
    ) -> Result<()> {
        let mut options = self.options.state.clone();
        let known = baseline.map(|it| self.state(it)).transpose()?.flatten();
        options.excused = known.map(|it| it.mismatches).unwrap_or_default();
        let Some(state) = self.state_with(run, &options)? else {
            into.unknown = self.judges(Criterion::State).then(|| NO_STATE.to_owned());
            return Ok(());
        };
        let mut seen = BTreeSet::new();
        for mismatch in
            state.mismatches.iter().filter(|it| seen.insert((it.guid, it.kind))).take(MOST_OBJECTS)
        {
            let name = format!("{} is {}", mismatch.guid, mismatch.kind.phrase());
            let first = state.difference.as_ref().filter(|_| into.all.is_empty());
            let what = first.map_or(format!("{name} in the client"), |it| it.headline());
            into.add(name, 1.0, 0.0, format!("on frame {}, {what}", mismatch.first_frame));
        }
        (into.unknown, into.state) = (state.obstacle(), Some(state));
        Ok(())
    }

    fn read_diff(&self, diff: Diff, into: &mut Readings) {
        for count in diff.counts.iter().filter(|_| self.judges(Criterion::Counts)) {
            let (Some(a), Some(b), Some(phrase)) = (count.a, count.b, count.phrase()) else {
                continue;
            };
            let change = a.abs_diff(b) as f64;
            let tolerance = if count.passes { change } else { a as f64 * diff.count_tolerance };
            into.add(count.name(), change, tolerance, phrase);
        }
        for picture in &diff.pictures {
            let regions = picture.comparison.iter().flat_map(|it| &it.regions);
            let others = regions.filter(|it| Some(*it) != picture.worst());
            for region in picture.worst().into_iter().chain(others) {
                let name = format!("{}, {}", picture.name, region.region);
                into.add(name, region.share, diff.picture_tolerance.share, picture.phrase(region));
            }
        }
        into.unknown = into.unknown.take().or(unknown(&diff, self.criteria));
        into.diff = Some(diff);
    }

    fn read_frame_times(
        &self,
        baseline: Option<&ClientRun>,
        run: &ClientRun,
        into: &mut Readings,
    ) -> Result<()> {
        let Some(now) = run.frame_times()? else {
            into.unknown.get_or_insert(NO_TIMES.to_owned());
            return Ok(());
        };
        let Some(baseline) = baseline else { return Ok(()) };
        let Some(then) = baseline.frame_times()? else { return Ok(()) };
        let speed = (run.free_share() / baseline.free_share()).min(1.0);
        for ((name, then), now) in Percentiles::NAMES.into_iter().zip(then.gated()).zip(now.gated())
        {
            if self.gate.percentiles.iter().any(|it| it == name) {
                let phrase =
                    format!("{name} of the frame time was {then:.1} ms and is {now:.1} ms");
                let tolerance = (then * self.gate.tolerance).max(LEAST_FRAME_TIME);
                let reading =
                    Reading { change: now - then, least: now * speed - then, tolerance, phrase };
                into.all.push((name.to_owned(), reading));
            }
        }
        Ok(())
    }
}
