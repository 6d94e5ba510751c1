//! Serves a client on a virtual clock. `acreplay-preload` is the half that runs inside it.
//!
//! The client runs until it is idle at the end of a frame. Then the next frame's datagrams are sent,
//! it is let read them, and only then does its clock move on.

mod connection;
mod diagnosis;
mod display;
mod picture;
mod surroundings;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use acreplay_db::Micros;
use acreplay_preload::wire::{Grant, Idle, NEVER, frame_after, frame_start};
use acreplay_serve::{Ending, Phase, Playback, Report};
use acreplay_sim::FrameNumber;

use self::connection::{Connection, Heard};
use self::surroundings::Surroundings;
use crate::plan::TIME_TO_EXIT;
use crate::{Error, Lockstep, LockstepReport, Ready, Result, Served};

const SECOND: u64 = FrameNumber::PER_SECOND;
/// The world begins when the client's clock reaches this frame, or a multiple if its login takes
/// longer. Retail gives up on a world that takes 110 s.
const ANCHOR: u64 = 60 * SECOND;
/// Until then every frame is run, so that quick logins have all counted the same number. From then
/// on a waiting client's clock jumps from second to second, which also aligns its timers.
const EVERY_FRAME_UNTIL: u64 = 5 * SECOND;
/// How many frames are drawn before a shot, for effects that build on earlier frames.
const WARM_UP: u64 = 30;
/// A client that presents nothing for this long, while its thread waits for another, is hung.
const HANG: u64 = 5 * SECOND;
/// Bounds the exchanges within one frame with a client that answers every packet.
const MOST_ROUNDS: usize = 10_000;
const LOGIN_LIMIT: Duration = Duration::from_secs(120);
/// How long a program that cannot load the library may still turn out to be a wrapper.
const WRAPPER_LIMIT: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(2);

struct Run<'a, 'b> {
    ready: Ready<'a>,
    settings: Lockstep,
    surroundings: Surroundings,
    stop: &'b AtomicBool,
    started: Instant,
    /// The client's last report.
    idle: Idle,
    /// The frame of the client's clock that is beginning.
    tick: u64,
    /// The tick of the session's first frame, once that has come.
    anchor: Option<u64>,
    /// Added to the start of every tick. A viewer's frames count from its first picture.
    offset: u64,
    /// The latest first.
    shots: Vec<FrameNumber>,
    /// The session's frame when it last presented a picture.
    last_picture: Option<FrameNumber>,
    /// Stands for the playback's, where there is none.
    offline: Report,
    problem: Option<String>,
    /// The frame on which it hung, if that is the problem.
    hung_on: Option<FrameNumber>,
    lacks_shot: bool,
    /// The real time that it has run since its last picture. `None` if that says nothing of its speed.
    working: Option<Duration>,
}

/// Loads the library into a shell, and starts a display if the user has none.
pub(crate) fn try_here() -> Result<String> {
    let surroundings = Surroundings::prepare(0)?;
    Ok(match surroundings.missing_display() {
        Some(_) => "only for clients that draw nothing, until Xvfb is installed",
        None if surroundings.is_private() => "on a private display",
        None => "on your display",
    }
    .to_owned())
}

pub(crate) fn run(
    mut ready: Ready<'_>,
    settings: Lockstep,
    stop: &AtomicBool,
    steer: &mut dyn FnMut(&mut Playback<'_>),
) -> Result<Served> {
    let surroundings = Surroundings::prepare(ready.address().map_or(0, |it| it.port()))?;
    let address = ready.address();
    // Hooks that fire on a loading screen would make a slower build count more.
    ready.client.observer().set_counting(false);
    surroundings.start(|adjust| ready.client.start_with(address, adjust))?;
    let mut run = Run {
        shots: ready.plan.launch.shots.iter().rev().copied().collect(),
        ready,
        settings,
        surroundings,
        stop,
        started: Instant::now(),
        idle: Idle::default(),
        tick: 0,
        anchor: None,
        offset: 0,
        last_picture: None,
        offline: Report::default(),
        problem: None,
        hung_on: None,
        lacks_shot: false,
        working: None,
    };
    let connection = run.attach()?;
    let connection = connection.map(|mut it| run.play(&mut it, steer).map(|()| it)).transpose()?;
    let lockstep = LockstepReport {
        anchor_s: run.anchor.map_or(0, |anchor| run.start_of(anchor)) as f64 / 1e9,
        frames: run.tick,
        pictures: run.idle.pictures,
        warnings: diagnosis::warnings(run.idle.findings, &run.report(), run.anchor > Some(ANCHOR)),
    };
    let (report, problem) = (run.report(), run.problem);
    let hang = run.hung_on.zip(problem.clone());
    let served = run.ready.finish(report, problem, hang);
    drop((connection, run.surroundings));
    let served = served?;
    let lacks_shot = run.lacks_shot && served.crash.is_none();
    Ok(Served { lockstep: Some(lockstep), lacks_shot, ..served })
}

impl Run<'_, '_> {
    fn report(&mut self) -> Report {
        let mut report =
            self.ready.server.as_mut().map_or(&self.offline, |it| it.playback().report()).clone();
        report.ending = self.offline.ending.or(report.ending);
        report
    }

    fn end(&mut self, ending: Ending) {
        match &mut self.ready.server {
            Some(server) => server.playback().end(ending),
            None => _ = self.offline.ending.get_or_insert(ending),
        }
    }

    /// Ends the run as stuck, even if all of it was sent.
    fn give_up(&mut self, problem: String) {
        self.end(Ending::Stuck);
        self.offline.ending = Some(Ending::Stuck);
        self.problem.get_or_insert(problem);
    }

    fn give_up_on_hang(&mut self, frame: FrameNumber, problem: String) {
        self.hung_on.get_or_insert(frame);
        self.give_up(problem);
    }

    /// Shares the time that it has run among the pictures that it has just presented.
    fn time_pictures(&mut self, pictures: u64) {
        let phase = self.ready.server.as_mut().map(|server| server.playback().phase());
        let is_timed = self.settings.draws_all && phase.is_none_or(|it| it == Phase::Playing);
        let (frame, now) = (self.report().frame, Duration::from_nanos(self.start_of(self.tick)));
        let worked = std::mem::replace(&mut self.working, is_timed.then_some(Duration::ZERO));
        if let Some((worked, time)) = worked.filter(|_| is_timed).zip(self.ready.time(frame, now)) {
            self.ready
                .client
                .observer()
                .frame_time(time.frame(), worked.as_micros() as u64 / pictures);
        }
    }

    fn start_of(&self, tick: u64) -> u64 {
        self.offset + frame_start(tick)
    }

    /// Ends the run if the user or a limit says so, and says whether it did.
    fn is_cut_short(&mut self) -> bool {
        let is_late =
            self.ready.plan.options.time_limit.is_some_and(|it| self.started.elapsed() >= it);
        let ending = self.stop.load(Ordering::Relaxed).then_some(Ending::Stopped);
        ending.or(is_late.then_some(Ending::TimeLimit)).map(|ending| self.end(ending)).is_some()
    }

    fn note_exit(&mut self) {
        // A wrapper may take a moment to pass the status on.
        let succeeded = self.ready.client.wait(TIME_TO_EXIT).is_none_or(|it| it.success());
        match &mut self.ready.server {
            Some(server) => server.playback().client_exited(succeeded),
            None => self.end(Ending::ClientLeft),
        }
    }

    /// Waits, in real time, for a process to write to the server or present a picture.
    fn attach(&mut self) -> Result<Option<Connection>> {
        let limit = self.ready.plan.options.login_limit.unwrap_or(LOGIN_LIMIT);
        let mut has_looked = false;
        while !self.is_cut_short() {
            let has_exited = self.ready.client.wait(Duration::ZERO).is_some();
            if let Some(connection) = self.surroundings.accept() {
                return Ok(Some(connection));
            }
            let (waited, program) = (self.started.elapsed(), &self.ready.plan.launch.command[0]);
            // A process that has the library connects before it sends.
            if self.ready.exchange(Duration::ZERO, 0)? || self.report().ignored > 0 {
                return Err(Error::Outside(diagnosis::outside(
                    &self.ready.client.processes(),
                    program,
                )));
            } else if has_exited {
                diagnosis::foreign_command(program).map_or(Ok(()), |it| Err(Error::Outside(it)))?;
                self.note_exit();
                self.problem = self.surroundings.missing_display();
                break;
            } else if waited >= limit {
                self.end(Ending::LoginLimit);
                let processes = self.ready.client.processes();
                self.problem =
                    Some(diagnosis::never_started(&processes, self.ready.server.is_none(), limit));
                break;
            } else if waited >= WRAPPER_LIMIT
                && !std::mem::replace(&mut has_looked, true)
                && let [only] = self.ready.client.processes()[..]
            {
                diagnosis::foreign_process(only).map_or(Ok(()), |it| Err(Error::Outside(it)))?;
            }
            std::thread::sleep(POLL);
        }
        Ok(None)
    }

    fn play(
        &mut self,
        connection: &mut Connection,
        steer: &mut dyn FnMut(&mut Playback<'_>),
    ) -> Result<()> {
        if !self.listen(connection)? {
            return Ok(());
        }
        if self.ready.server.is_some() {
            // It is within a frame. Nothing reaches it before the next.
            self.tick = frame_after(self.idle.now) - 1;
        } else {
            (self.offset, self.anchor, self.offline.logged_in) = (self.idle.now, Some(0), true);
            self.ready.client.observer().set_counting(true);
        }
        let mut ended = None;
        loop {
            if !self.grant(connection, self.tick + 1)? {
                return Ok(());
            }
            self.advance();
            self.ready.server.iter_mut().for_each(|server| steer(server.playback()));
            for _ in 0..MOST_ROUNDS {
                let now = Duration::from_nanos(self.start_of(self.tick));
                if !self.ready.exchange(now, self.idle.room as usize)? {
                    break;
                } else if !self.grant(connection, self.tick)? {
                    return Ok(());
                }
            }
            if self.report().ending.is_none() {
                self.check_progress();
            }
            if self.report().ending.is_none() {
                continue;
            }
            if ended.is_none() {
                self.check_end();
            }
            let since =
                Duration::from_nanos(frame_start(self.tick - *ended.get_or_insert(self.tick)));
            if self.ready.server.is_none() || self.problem.is_some() || since >= TIME_TO_EXIT * 2 {
                return Ok(());
            } else if since == TIME_TO_EXIT {
                self.ready.client.ask_to_exit();
            }
        }
    }

    /// Moves to the next tick, and lets the client into the world on the anchor.
    fn advance(&mut self) {
        self.tick += 1;
        let Some(server) = &mut self.ready.server else {
            self.offline.frame = FrameNumber(self.tick);
            let time = Micros(self.offline.frame.micros());
            return self.ready.client.observer().set_clock(time, 0.0);
        };
        let playback = server.playback();
        if !playback.asks_to_enter() {
            return;
        }
        // The last second is run frame by frame, so that a smoothed frame time has settled.
        let anchor = self.tick.next_multiple_of(ANCHOR);
        if self.tick == anchor {
            self.anchor = Some(anchor);
            playback.enter_world(Duration::from_nanos(frame_start(anchor)));
            self.ready.client.observer().set_counting(true);
        } else if (EVERY_FRAME_UNTIL..anchor - SECOND).contains(&self.tick) {
            self.tick = self.tick.next_multiple_of(SECOND);
        }
    }

    /// The shots that the next picture is for.
    fn due_shots(&mut self) -> usize {
        let phase = self.ready.server.as_mut().map(|server| server.playback().phase());
        let (report, is_held) = (self.report(), phase == Some(Phase::Waiting));
        // On a frame that is held, the shot waits for the rest of its messages.
        let is_due =
            |shot: &&FrameNumber| report.logged_in && shot.0 + u64::from(is_held) <= report.frame.0;
        self.shots.iter().rev().take_while(is_due).count()
    }

    /// Lets the client run up to the start of a tick. Says whether it can go on.
    fn grant(&mut self, connection: &mut Connection, until: u64) -> Result<bool> {
        let (frame, launch) = (self.report().frame, &self.ready.plan.launch);
        // Someone may be watching the window, and a client may take pictures of its own.
        let is_watched = !self.surroundings.is_private() || launch.screenshots.is_some();
        let is_needed = self.settings.draws_all
            || launch.shots.is_empty() && is_watched
            || self.shots.last().is_some_and(|shot| shot.0 <= frame.0 + WARM_UP);
        connection.send(Grant {
            from: self.start_of(self.tick),
            until: self.start_of(until),
            seed: self.anchor.map_or(0, |anchor| self.tick - anchor + 1),
            skips_drawing: !is_needed,
            wants_picture: until > self.tick && self.due_shots() > 0,
        });
        self.listen(connection)
    }

    /// Waits until the client is idle. Says whether it can go on.
    fn listen(&mut self, connection: &mut Connection) -> Result<bool> {
        let began = Instant::now();
        loop {
            let heard = connection.receive();
            let ran = began.elapsed();
            self.ready.client.catch_up();
            match heard {
                Heard::Idle(idle) => {
                    self.working = self.working.map(|before| before + ran);
                    if idle.pictures > self.idle.pictures {
                        self.time_pictures(idle.pictures - self.idle.pictures);
                        self.last_picture = Some(self.report().frame);
                    }
                    self.idle = idle;
                    return Ok(true);
                }
                Heard::Picture(picture) => {
                    self.working = None;
                    // A window without an area gives none, and the shot stays due.
                    let (Ok(png), due) = (picture.to_png(), self.due_shots()) else { continue };
                    let taken = self.shots.split_off(self.shots.len() - due);
                    taken.iter().try_for_each(|frame| self.ready.client.save_shot(*frame, &png))?;
                }
                Heard::End => {
                    self.ready.exchange(Duration::from_nanos(self.start_of(self.tick)), 0)?;
                    self.note_exit();
                    self.check_end();
                    return Ok(false);
                }
                Heard::Nothing if self.is_cut_short() => return Ok(false),
                Heard::Nothing if began.elapsed() >= self.settings.stall_limit => {
                    let frame = self.report().frame;
                    self.give_up_on_hang(
                        frame,
                        diagnosis::stalled(connection.process(), frame, self.settings.stall_limit),
                    );
                    return Ok(false);
                }
                Heard::Nothing => {}
            }
        }
    }

    fn check_progress(&mut self) {
        let (plan, frame) = (self.ready.plan, self.report().frame);
        let login_limit = plan.options.login_limit.unwrap_or(LOGIN_LIMIT).max(LOGIN_LIMIT);
        if self.is_cut_short() {
        } else if self.idle.deadlocked {
            self.give_up_on_hang(frame, diagnosis::deadlocked(frame));
        } else if let Some(second) =
            self.tick.is_multiple_of(SECOND).then(|| self.surroundings.accept()).flatten()
        {
            self.give_up(diagnosis::two_processes(second.process()));
        } else if self.anchor.is_none()
            && Duration::from_nanos(frame_start(self.tick)) > login_limit
        {
            self.end(Ending::LoginLimit);
        } else if plan.playlist.is_none() {
            let last = plan.launch.shots.last().map_or(plan.frames.end.0, |shot| shot.0 + HANG);
            if frame.0 >= last || self.shots.is_empty() && !plan.launch.shots.is_empty() {
                self.end(Ending::Played);
            }
        }
    }

    /// A client that hung is not one that was played to the end.
    fn check_end(&mut self) {
        let (report, idle) = (self.report(), self.idle);
        let is_blocked =
            idle.blocked_since != NEVER && idle.now - idle.blocked_since >= frame_start(HANG);
        let has_stopped = self.last_picture.is_some() && is_blocked;
        let last_picture = self.last_picture;
        match (report.ending, self.shots.last().copied()) {
            (Some(Ending::Played | Ending::StillLoading | Ending::ClientSilent), _)
                if has_stopped =>
            {
                self.give_up_on_hang(
                    last_picture.map_or(report.frame, FrameNumber::next),
                    diagnosis::hung(last_picture),
                );
            }
            (Some(Ending::StillLoading | Ending::ClientSilent | Ending::LoginLimit), _)
                if is_blocked =>
            {
                (self.problem, self.hung_on) = (Some(diagnosis::hung(None)), Some(report.frame));
            }
            (Some(Ending::Played), Some(shot)) => {
                self.lacks_shot = true;
                self.give_up(diagnosis::no_picture(shot, last_picture, idle.findings));
            }
            _ => {}
        }
    }
}
