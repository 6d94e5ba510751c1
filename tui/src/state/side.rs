//! One run of a session: its index, which a thread fills, and its state at the cursor.

use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::time::{Duration, Instant};

use acreplay_db::{Run, RunSource};
use acreplay_replayer::Replayer;
use acreplay_replayer::index::{Batch, Index, Indexer, Progress};
use acreplay_sim::Simulation;

use crate::Error;

const QUEUED_BATCHES: usize = 64;
/// How long taking batches in may hold a key back.
const INTAKE: Duration = Duration::from_millis(15);
const RECORDING_POLL: Duration = Duration::from_millis(100);

pub(crate) struct Side {
    /// Of its file.
    pub(crate) name: String,
    pub(crate) replayer: Replayer,
    pub(crate) index: Index,
    pub(crate) simulation: Simulation,
    pub(crate) observed: Vec<Run>,
    /// It was still being recorded when it was opened, or its recorder had crashed.
    pub(crate) unfinished: bool,
    batches: Receiver<Option<Batch>>,
}

impl Side {
    pub(crate) fn open(replayer: Replayer) -> Result<Self, Error> {
        let (sender, batches) = sync_channel(QUEUED_BATCHES);
        let indexer = Indexer::new(&replayer);
        let session = replayer.session();
        let side = Self {
            name: session.path().file_name().unwrap_or_default().to_string_lossy().into_owned(),
            index: Index::new(&replayer),
            simulation: replayer.simulation(),
            observed: observed_runs(&replayer)?,
            unfinished: !session.facts()?.finished,
            replayer,
            batches,
        };
        std::thread::spawn(move || feed(indexer, &sender));
        Ok(side)
    }

    pub(crate) fn is_reading(&self) -> bool {
        *self.index.progress() == Progress::Reading
    }

    pub(crate) fn is_following(&self) -> bool {
        *self.index.progress() == Progress::Waiting
    }

    /// Nothing more will be indexed.
    pub(crate) fn is_done(&self) -> bool {
        !self.is_reading() && !self.is_following()
    }

    /// True if the index has changed.
    pub(crate) fn take_batches(&mut self) -> Result<bool, Error> {
        let (start, mut changed) = (Instant::now(), false);
        while !self.is_done() && start.elapsed() < INTAKE {
            match self.batches.try_recv() {
                Ok(Some(batch)) => self.index.extend(batch),
                Ok(None) => continue,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return Err(Error::Crashed("indexing")),
            }
            changed = true;
        }
        Ok(changed)
    }
}

fn observed_runs(replayer: &Replayer) -> Result<Vec<Run>, Error> {
    let runs = replayer.session().runs()?;
    Ok(runs.into_iter().filter(|run| run.source == RunSource::Observed).collect())
}

/// Sends `None` while a recording has nothing new, to find out when the workbench has gone.
fn feed(mut indexer: Indexer, batches: &SyncSender<Option<Batch>>) {
    loop {
        let batch = indexer.next();
        let progress = batch.as_ref().map_or(Progress::Waiting, |batch| batch.progress().clone());
        match (batches.send(batch), progress) {
            (Ok(()), Progress::Reading) => {}
            (Ok(()), Progress::Waiting) => std::thread::sleep(RECORDING_POLL),
            _ => return,
        }
    }
}
