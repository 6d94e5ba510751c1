//! Seeks to any frame of a session, and answers questions there. Every front end goes through it.

use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::time::{Duration, Instant};

use acreplay_protocol::Guid;
use acreplay_sim::{EventId, FrameNumber, Simulation};

use crate::index::{Batch, Index, Indexer, Progress};
use crate::why::{self, Explanation, Named, PixelContent};
use crate::{Error, Replayer, Result, loss};

const QUEUED_BATCHES: usize = 64;
/// How long taking batches in may delay a key.
const INTAKE: Duration = Duration::from_millis(15);
const RECORDING_POLL: Duration = Duration::from_millis(100);
const CANDIDATES_LISTED: usize = 20;

/// What to explain. An object or a pixel is taken at the frame last sought.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    Event(EventId),
    Object(Guid),
    Pixel(PixelContent),
}

pub struct Timeline {
    pub replayer: Replayer,
    pub index: Index,
    /// At the frame last sought.
    pub simulation: Simulation,
    batches: Batches,
}

enum Batches {
    OnDemand(Box<Indexer>),
    Background(Receiver<Option<Batch>>),
}

impl Timeline {
    /// Replays only as far as each question needs.
    pub fn new(replayer: Replayer) -> Self {
        Self::with(Batches::OnDemand(Box::new(Indexer::to_end(&replayer))), replayer)
    }

    /// Replays on another thread, and follows a recording. It answers from what
    /// [`Timeline::update`] has taken in so far, and never waits.
    pub fn in_background(replayer: Replayer) -> Self {
        let ((sender, batches), indexer) = (sync_channel(QUEUED_BATCHES), Indexer::new(&replayer));
        std::thread::spawn(move || send_batches(indexer, &sender));
        Self::with(Batches::Background(batches), replayer)
    }

    fn with(batches: Batches, replayer: Replayer) -> Self {
        Self { index: Index::new(&replayer), simulation: replayer.simulation(), replayer, batches }
    }

    pub fn is_reading(&self) -> bool {
        *self.index.progress() == Progress::Reading
    }

    pub fn is_following(&self) -> bool {
        *self.index.progress() == Progress::Waiting
    }

    /// Whether nothing more will be indexed.
    pub fn is_done(&self) -> bool {
        !self.is_reading() && !self.is_following()
    }

    /// Takes in the background thread's work. Says if the index grew, or `None` if that thread died.
    pub fn update(&mut self) -> Option<bool> {
        let (start, mut changed) = (Instant::now(), false);
        while let Batches::Background(batches) = &self.batches
            && !self.is_done()
            && start.elapsed() < INTAKE
        {
            match batches.try_recv() {
                Ok(Some(batch)) => self.index.extend(batch),
                Ok(None) => continue,
                Err(error) => return (error == TryRecvError::Empty).then_some(changed),
            }
            changed = true;
        }
        Some(changed)
    }

    /// Replays until the index is enough or complete. Damage later than that is no error.
    pub fn index_until(&mut self, is_enough: impl Fn(&Index) -> bool) -> Result<()> {
        while let Batches::OnDemand(indexer) = &mut self.batches
            && !is_enough(&self.index)
        {
            match (indexer.next(), self.index.progress()) {
                (Some(batch), _) => self.index.extend(batch),
                (None, Progress::Stopped(cause)) => return Err(Error::Stopped(cause.clone())),
                (None, _) => break,
            }
        }
        Ok(())
    }

    /// Goes to a frame, forwards or back, or to the last one that there is.
    pub fn seek(&mut self, frame: FrameNumber) -> Result<&Simulation> {
        self.index_until(|index| index.frames() > frame.0)?;
        self.index.seek(&mut self.simulation, frame);
        Ok(&self.simulation)
    }

    pub fn why(&mut self, question: Question) -> Result<Explanation> {
        let mut explanation = match question {
            Question::Event(id) => {
                self.index_until(|index| index.event(id).is_some())?;
                let (session, events) =
                    (self.replayer.session().path().into(), self.index.events());
                let missing = Error::NoSuchEvent { session, id: id.0, events: events.len() };
                why::event(events, id).ok_or(missing)?
            }
            Question::Object(guid) => {
                // An object that is not known now may be created later.
                let is_known = self.simulation.object(guid).is_some();
                self.index_until(|_| is_known)?;
                why::object(&self.simulation, self.index.events(), guid)
            }
            Question::Pixel(content) => why::pixel(&self.simulation, self.index.events(), content),
        };
        // The rest reads the session again, which a background timeline has no time for.
        if let Batches::Background(_) = self.batches {
            explanation.note_losses(self.index.losses());
        } else {
            explanation.note_losses(&loss::losses(self.replayer.session()).unwrap_or_default());
            explanation.find_packet(self.replayer.session(), self.index.events())?;
        }
        Ok(explanation)
    }

    /// The object with this guid or name. Of several, the one known at the frame last sought.
    pub fn object(&mut self, name: &str) -> Result<Guid> {
        let session = self.replayer.session().path().to_owned();
        let refuse = |cause: String| Error::NoSuchObject { session: session.clone(), cause };
        if name.starts_with("0x") || name.starts_with("0X") {
            return name.parse::<Guid>().map_err(|error| refuse(error.to_string()));
        }
        self.index_until(|_| false)?;
        let named = why::objects_named(self.index.events(), name);
        let (known, others): (Vec<_>, Vec<_>) =
            named.iter().partition(|it| self.simulation.object(it.guid).is_some());
        match (&known[..], &others[..]) {
            ([], []) => Err(refuse(format!("no object has {name:?} in its name"))),
            ([only], _) | ([], [only]) => Ok(only.guid),
            _ => {
                let line = |Named { guid, name, created, .. }: &&Named| {
                    format!("\n  {guid} {name:?}, first created at frame {created}")
                };
                let listed = known.iter().chain(&others).take(CANDIDATES_LISTED);
                let (count, lines) = (named.len(), listed.map(line).collect::<String>());
                let more = if count > CANDIDATES_LISTED { "\n  ..." } else { "" };
                Err(refuse(format!(
                    "{count} objects match {name:?}; give the guid of one:{lines}{more}"
                )))
            }
        }
    }
}

/// Sends `None` while a recording has nothing new, to find out when the timeline has been dropped.
fn send_batches(mut indexer: Indexer, batches: &SyncSender<Option<Batch>>) {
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
