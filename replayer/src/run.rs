//! A whole replay: counts its hooks, compares it with a stored run, and stores it.

use std::collections::BTreeMap;
use std::ops::Range;

use acreplay_db::{NewRun, RecordUse, Run, RunOutcome, RunSource, RunWriter};
use acreplay_sim::{FrameNumber, MODEL_VERSION, Settings, Simulation, Subsystem};
use serde::Serialize;

use crate::stored::{checkpoint, json_object, stored_file};
use crate::summary::Tally;
use crate::{
    Dispatch, Dispatches, Divergence, Function, HookTotals, Replayer, Result, RunComparison,
    RunFrame, StoredFrames, Summary, stored_event,
};

const CHECKPOINT_FRAMES: u64 = 10 * FrameNumber::PER_SECOND;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    pub compare_with: Option<Run>,
    /// A name that is taken gets a number added.
    pub save_as: Option<String>,
}

impl RunOptions {
    pub fn saving(name: &str) -> Self {
        Self { compare_with: None, save_as: Some(name.to_owned()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StoredRun {
    Matches,
    Differs,
    None,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub frames: u64,
    /// The frames that are counted: all of them, unless the session is a trim.
    pub window: Range<FrameNumber>,
    pub digest: String,
    pub content: &'static str,
    pub content_caveat: Option<&'static str>,
    pub model_version: u32,
    pub stored_run: StoredRun,
    /// Why no stored run was compared, if one was looked for.
    pub stored_run_reason: Option<String>,
    pub divergence: Option<Divergence>,
    pub hooks: HookTotals,
    #[serde(flatten)]
    pub summary: Summary,
    pub digests: BTreeMap<Subsystem, String>,
    pub settings: Settings,
    /// The name that the run was stored under.
    pub saved_as: Option<String>,
}

fn count(
    dispatches: impl Iterator<Item = Dispatch>,
    hooks: &mut HookTotals,
    writer: &mut Option<RunWriter>,
) -> Result<()> {
    for dispatch in dispatches {
        hooks.add(dispatch.function, dispatch.calls);
        if let Some(writer) = writer {
            writer.hook_span(&dispatch.stored())?;
        }
    }
    Ok(())
}

impl Replayer {
    /// Replays to the end. `progress` hears how many frames are done.
    pub fn run(&self, options: &RunOptions, mut progress: impl FnMut(u64)) -> Result<Report> {
        let _span = tracing::info_span!("replay", frames = self.frames()).entered();
        let mut writer = options.save_as.as_deref().map(|name| self.begin_run(name)).transpose()?;
        let stored = options.compare_with.as_ref();
        let mut stored_frames = stored.map(|run| StoredFrames::new(self.session(), run));
        let (mut comparison, mut divergence) = (RunComparison::new([self.window().start; 2]), None);
        let (mut tally, mut dispatches, mut hooks) =
            (Tally::default(), Dispatches::default(), HookTotals::default());
        let (mut replay, window) = (self.start(), self.window());
        let visible = |dispatch: Dispatch| dispatch.within(&window);
        // Idle frames are skipped, except for checkpoints and when each frame is compared.
        let stride = if stored.is_some() { 1 } else { CHECKPOINT_FRAMES };
        let stop_after = |done: u64| FrameNumber((done + 1).next_multiple_of(stride));
        while replay.step_before(stop_after(replay.simulation().frames()))? {
            let simulation = replay.simulation();
            let (done, frame) = (simulation.frames(), FrameNumber(simulation.frames() - 1));
            for event in simulation.events() {
                tally.observe(event, window.contains(&frame));
                count(dispatches.of(event).filter_map(visible), &mut hooks, &mut writer)?;
                if let Some(writer) = &mut writer {
                    writer.event(&stored_event(event))?;
                }
            }
            if let Some(stored) = stored_frames.as_mut().filter(|_| divergence.is_none()) {
                stored.read(frame)?;
                divergence = comparison.frame(frame, [stored.frame(), RunFrame::of(simulation)]);
            }
            if done.is_multiple_of(CHECKPOINT_FRAMES) || done == self.frames() {
                progress(done);
                if let Some(writer) = &mut writer {
                    writer.checkpoint(&checkpoint(frame, simulation.digests()))?;
                }
            }
        }
        count(dispatches.open_until(window.end).filter_map(visible), &mut hooks, &mut writer)?;

        let digests = replay.simulation().digests();
        let digest = digests.to_string();
        let stored_run = stored.map_or(StoredRun::None, |run| {
            let same = run.digest.as_ref() == Some(&digest) && run.frames == Some(self.frames());
            if same && divergence.is_none() { StoredRun::Matches } else { StoredRun::Differs }
        });
        let mut report = Report {
            frames: self.frames(),
            window: window.clone(),
            digest,
            content: self.content_origin().label(),
            content_caveat: self.content_origin().caveat(),
            model_version: MODEL_VERSION,
            stored_run,
            stored_run_reason: None,
            divergence,
            hooks,
            summary: tally.finish(&replay),
            digests: Subsystem::ALL
                .iter()
                .map(|it| (*it, format!("{:016x}", digests.of(*it))))
                .collect(),
            settings: *self.settings(),
            saved_as: None,
        };
        if let Some(writer) = writer {
            report.saved_as = self.finish_run(writer, replay.simulation(), &report)?;
        }
        Ok(report)
    }

    fn begin_run(&self, name: &str) -> Result<RunWriter> {
        let mut run = NewRun::new(name, RunSource::Modelled);
        run.client = "acreplay".to_owned();
        run.build = env!("CARGO_PKG_VERSION").to_owned();
        run.settings = json_object(self.settings());
        run.content = self.content_origin().label().to_owned();
        let mut writer = self.session().add_run(run)?;
        Function::all().for_each(|function| writer.list_hook(&function.to_string()));
        Ok(writer)
    }

    fn finish_run(
        &self,
        mut writer: RunWriter,
        simulation: &Simulation,
        report: &Report,
    ) -> Result<Option<String>> {
        for (key, _) in simulation.records() {
            let (file, id, hash) = (stored_file(key.file), key.id.0, self.content().hash(key));
            writer.record_used(&RecordUse { file, id, hash })?;
        }
        let (frames, digest) = (Some(report.frames), Some(report.digest.clone()));
        let mut summary = json_object(&report.summary);
        summary.insert("model_version".to_owned(), report.model_version.into());
        let id = writer.finish(&RunOutcome::new(frames, digest, summary))?;
        Ok(self.session().runs()?.into_iter().find(|run| run.id == id).map(|run| run.name))
    }
}
