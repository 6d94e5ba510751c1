//! Serves a client that runs on the wall clock.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use acreplay_db::UnixMicros;

use acreplay_serve::{Ending, Phase, Playback};
use acreplay_sim::FrameNumber;

use crate::plan::TIME_TO_EXIT;
use crate::{Client, Error, Ready, Result, Served};

/// How late a message may be sent.
const TURN: Duration = Duration::from_millis(2);
/// How long a client has to take in a paused frame, and then to save its picture.
const TIME_TO_SETTLE: Duration = Duration::from_millis(500);
const TIME_TO_SHOOT: Duration = Duration::from_secs(60);

/// Takes shots through a preset's script: pauses, signals, and waits for the file.
struct Shots {
    /// The latest first.
    due: Vec<FrameNumber>,
    paused_at: Option<Duration>,
    problem: Option<String>,
}

impl Shots {
    fn attend(
        &mut self,
        playback: &mut Playback<'_>,
        client: &Client,
        now: Duration,
    ) -> Result<()> {
        let is_due = |frame: &&FrameNumber| **frame <= playback.report().frame;
        let Some(&frame) = self.due.last().filter(is_due) else { return Ok(()) };
        if playback.phase() != Phase::Paused {
            return Ok(());
        }
        let waited = now - *self.paused_at.get_or_insert(now);
        if waited >= TIME_TO_SETTLE && client.take_shot(frame)? {
            (_, self.paused_at) = (self.due.pop(), None);
            playback.set_paused(false);
        } else if waited >= TIME_TO_SHOOT {
            playback.end(Ending::Stuck);
            self.problem = Some(format!(
                "the client saved no picture of frame {frame} within {TIME_TO_SHOOT:?} of the \
                 signal; see its output for a fault in the preset's script"
            ));
        }
        Ok(())
    }
}

/// The frame that was played in each sixtieth of a second since the client started. A client's frame
/// times count only then, and not while it logs in, loads or is paused.
#[derive(Default)]
struct Played(Vec<Option<u64>>);

impl Played {
    fn note(&mut self, now: Duration, frame: Option<u64>) {
        self.0.resize(self.0.len().max((now.as_secs_f64() * 60.0) as usize), frame);
    }

    fn frame(&self, sixtieth: u64) -> Option<u64> {
        *self.0.get(usize::try_from(sixtieth).ok()?)?
    }
}

pub(crate) fn run(
    mut ready: Ready<'_>,
    stop: &AtomicBool,
    steer: &mut dyn FnMut(&mut Playback<'_>),
) -> Result<Served> {
    let no_server = || Error::NoLockstep("--offline needs it".to_owned());
    let due = ready.plan.launch.shots.iter().rev().copied().collect();
    let mut shots = Shots { due, paused_at: None, problem: None };
    let origin = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let mut played = Played::default();
    ready.client.start(ready.address().ok_or_else(no_server)?)?;
    let (started, mut ended, mut was_asked) = (Instant::now(), None, false);
    loop {
        std::thread::sleep(TURN);
        // Its last datagrams are read before its exit counts.
        let (exit, now) = (ready.client.wait(Duration::ZERO), started.elapsed());
        ready.exchange(now, usize::MAX)?;
        let playback = ready.server.as_mut().ok_or_else(no_server)?.playback();
        steer(playback);
        shots.attend(playback, &ready.client, now)?;
        if stop.load(Ordering::Relaxed) {
            playback.end(Ending::Stopped);
        }
        exit.iter().filter(|_| !was_asked).for_each(|it| playback.client_exited(it.success()));
        let (report, phase) = (playback.report().clone(), playback.phase());
        let is_playing = phase == Phase::Playing && report.left_loading_screen;
        played.note(now, ready.time(report.frame, now).filter(|_| is_playing).map(|it| it.frame()));
        let Some(since) = report.ending.map(|_| now - *ended.get_or_insert(now)) else { continue };
        // A client that ignores the disconnect logs off when it is asked to exit, and is answered.
        if exit.is_some() || ready.plan.launch.command.is_empty() || since >= TIME_TO_EXIT * 2 {
            ready.exchange(now, usize::MAX)?;
            let mut served = ready.finish(report, shots.problem, None)?;
            if let Some(file) = served.observed.frame_times_file() {
                let life = (UnixMicros(origin.as_micros() as i64), now.as_secs_f64());
                let read =
                    served.observed.observer.read_frame_times(&file, life, |it| played.frame(it));
                served.bad_frame_times = read.err().map(|error| error.to_string());
            }
            return Ok(served);
        } else if since >= TIME_TO_EXIT && !std::mem::replace(&mut was_asked, true) {
            ready.client.ask_to_exit();
        }
    }
}
