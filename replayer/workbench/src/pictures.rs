//! Draws on a thread of its own, one job at a time, so that no key waits for a picture.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};

use acreplay_pictures::FrameRenderer;
use acreplay_render::{Backend, Error, Options, Picture};
use acreplay_replayer::Replayer;
use acreplay_sim::Simulation;

use crate::State;

type Job<T> = Box<dyn FnOnce(&mut Renderers) -> T + Send>;

/// One of the two runs at the cursor, ready to be drawn on another thread.
pub struct Snapshot {
    /// Which run it is, however they have been swapped.
    is_second: bool,
    replayer: Replayer,
    simulation: Simulation,
}

impl State {
    /// Of the run that is shown, or else of the other. `None` if its index has not got that far.
    pub fn snapshot(&mut self, of_other: bool) -> Option<Snapshot> {
        let (frame, is_second) = (self.frame(), self.swapped != of_other);
        let side = if of_other { self.other.as_mut()? } else { &mut self.side };
        side.index.indexed().contains(&frame).then_some(())?;
        let simulation = side.seek(frame).ok()?.clone();
        Some(Snapshot { is_second, replayer: side.replayer.clone(), simulation })
    }
}

/// One for each run, whose content may differ.
pub struct Renderers {
    backend: Backend,
    open: BTreeMap<bool, FrameRenderer>,
}

impl Renderers {
    /// The picture alone, or as `render` writes it. A lost device is opened again, once.
    pub fn draw(
        &mut self,
        snapshot: &Snapshot,
        options: &Options,
        is_captioned: bool,
    ) -> Result<Picture, Error> {
        let draw = if is_captioned { FrameRenderer::draw_captioned } else { FrameRenderer::draw };
        match draw(self.renderer(snapshot)?, &snapshot.simulation, options) {
            Err(Error::Adapter { .. }) => {
                self.open.remove(&snapshot.is_second);
                draw(self.renderer(snapshot)?, &snapshot.simulation, options)
            }
            picture => picture,
        }
    }

    /// As when a driver is reset. The next picture finds it so.
    pub fn lose_devices(&self) {
        self.open.values().for_each(FrameRenderer::lose_device);
    }

    fn renderer(&mut self, snapshot: &Snapshot) -> Result<&mut FrameRenderer, Error> {
        Ok(match self.open.entry(snapshot.is_second) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(free) => {
                free.insert(FrameRenderer::new(&snapshot.replayer, self.backend)?)
            }
        })
    }
}

pub struct PictureThread<T> {
    backend: Backend,
    /// Started by the first job, so that no adapter is opened before it is needed.
    channels: Option<(Sender<Job<T>>, Receiver<T>)>,
    is_busy: bool,
}

impl<T: Send + 'static> PictureThread<T> {
    pub fn new(backend: Backend) -> Self {
        Self { backend, channels: None, is_busy: false }
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    /// The one before must have been collected.
    pub fn start(&mut self, job: impl FnOnce(&mut Renderers) -> T + Send + 'static) {
        let (jobs, _) = self.channels.get_or_insert_with(|| spawn(self.backend));
        // A thread that has gone is reported by `collect`.
        let _ = jobs.send(Box::new(job));
        self.is_busy = true;
    }

    /// The job's result once it is there. The outer `None` says that the thread has crashed.
    pub fn collect(&mut self) -> Option<Option<T>> {
        match self.channels.as_ref().map(|(_, results)| results.try_recv()) {
            Some(Ok(result)) => {
                self.is_busy = false;
                Some(Some(result))
            }
            Some(Err(TryRecvError::Disconnected)) => None,
            _ => Some(None),
        }
    }
}

fn spawn<T: Send + 'static>(backend: Backend) -> (Sender<Job<T>>, Receiver<T>) {
    let ((jobs, queue), (done, results)) = (channel::<Job<T>>(), channel());
    std::thread::spawn(move || {
        let mut renderers = Renderers { backend, open: BTreeMap::new() };
        let _ = queue.iter().try_for_each(|job| done.send(job(&mut renderers)));
        // The process is ending, and some drivers crash if they are torn down meanwhile.
        std::mem::forget(renderers);
    });
    (jobs, results)
}
