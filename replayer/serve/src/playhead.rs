//! Works through a playlist at the recorded pace, for a client that is connected.

use std::time::Duration;

use acreplay_sim::FrameNumber;

use crate::link::Link;
use crate::login::Answer;
use crate::playlist::{Playlist, Step, frame_at, time_of};
use crate::{Options, Phase, Report, Speed};

const SYNC_EVERY: Duration = Duration::from_secs(20);
/// A client runs its clock in real time, so it strays at another speed, in a pause or under a pin.
const FURTHEST_DRIFT_SECONDS: f64 = 1.0;
const SYNC_AT_MOST_EVERY: Duration = Duration::from_millis(100);
/// OpenAC takes no time that is not positive.
const EARLIEST_TIME: f64 = 0.001;

/// What the client was last told of the clock.
struct Told {
    time: f64,
    when: Duration,
    recorded_syncs: usize,
}

pub(crate) struct Playhead<'a> {
    playlist: &'a Playlist,
    next_cue: usize,
    /// The session's time. It runs ahead of the cues while packets wait for their turn.
    due: Duration,
    moved: Duration,
    pub(crate) speed: Speed,
    pub(crate) paused: bool,
    /// The latest first.
    pauses: Vec<Duration>,
    patience: Duration,
    waiting_since: Option<Duration>,
    /// How many times the client should have left portal space by now.
    portals: u64,
    told: Option<Told>,
    /// How far behind the game clock is served. `None` once the client is in the world.
    clock_lead: Option<Duration>,
    /// Playing was held, so the client's clock is set as soon as it runs again.
    was_held: bool,
    lockstep: bool,
    /// In lockstep: the client has asked to enter the world, and then has been let in.
    pub(crate) asks_to_enter: bool,
    may_enter: bool,
    /// The next portal space is that of a login.
    is_logging_in: bool,
}

impl<'a> Playhead<'a> {
    pub(crate) fn new(playlist: &'a Playlist, options: &Options) -> Self {
        let span = playlist.span();
        let mut pauses: Vec<_> = options.pauses.iter().copied().map(time_of).collect();
        pauses.retain(|pause| (span.start..=span.end).contains(pause));
        pauses.sort_by(|a, b| b.cmp(a));
        pauses.dedup();
        Self {
            playlist,
            next_cue: 0,
            due: if options.lockstep { time_of(frame_at(span.start)) } else { span.start },
            moved: Duration::ZERO,
            speed: options.speed,
            paused: false,
            pauses,
            patience: options.patience,
            waiting_since: None,
            portals: 0,
            told: None,
            // A pinned clock is passed in any case, and in lockstep by the same on every run.
            clock_lead: (playlist.clock.running || options.lockstep)
                .then(|| options.clock_lead.saturating_add(options.patience)),
            was_held: false,
            lockstep: options.lockstep,
            asks_to_enter: false,
            may_enter: false,
            is_logging_in: false,
        }
    }

    /// The session's time, as far as the client has been told.
    fn position(&self) -> Duration {
        self.playlist.cues.get(self.next_cue).map_or(self.due, |cue| cue.at.min(self.due))
    }

    pub(crate) fn game_time(&self) -> f64 {
        let time = self.playlist.clock.time(self.position());
        self.clock_lead
            .map_or(time, |lead| (time - lead.as_secs_f64()).max(EARLIEST_TIME.min(time)))
    }

    /// Gives up catching up, so that a new speed or a pause takes effect at once.
    pub(crate) fn settle(&mut self) {
        let position = self.position();
        self.due = if self.lockstep { time_of(frame_at(position)) } else { position };
        self.was_held = true;
    }

    /// The clock is then behind by just the time that the login's portal space will take.
    pub(crate) fn enter_world(&mut self) {
        (self.may_enter, self.clock_lead, self.told) = (true, Some(self.patience), None);
    }

    pub(crate) fn phase(&self, report: &Report) -> Phase {
        let at_end = self.next_cue == self.playlist.cues.len() && self.due == self.stop();
        match () {
            () if !report.logged_in => Phase::LoggingIn,
            () if self.paused => Phase::Paused,
            () if self.waiting_since.is_some() => Phase::Waiting,
            () if at_end && self.pauses.is_empty() => Phase::Finishing,
            () => Phase::Playing,
        }
    }

    fn stop(&self) -> Duration {
        self.pauses.last().copied().unwrap_or(self.playlist.span().end)
    }

    pub(crate) fn run_until(&mut self, now: Duration, report: &Report) {
        let passed = now.saturating_sub(std::mem::replace(&mut self.moved, now));
        if self.phase(report) == Phase::Playing {
            let passed = passed.mul_f64(self.speed.factor());
            let due = self.due.saturating_add(passed);
            // In lockstep it stays on the end of a frame, so that a frame's messages go together.
            let nearest = time_of(frame_at(due.saturating_sub(time_of(FrameNumber(1)) / 2)));
            self.due = if self.lockstep { nearest } else { due }.min(self.stop());
        }
    }

    /// Gives the link the next thing that is due. Returns whether there was one.
    pub(crate) fn feed(&mut self, link: &mut Link, now: Duration, report: &mut Report) -> bool {
        report.frame = frame_at(self.position());
        report.in_portal_space = link.answers(Answer::LeftPortalSpace) < self.portals;
        let has_landed = self.portals > 0 || report.left_loading_screen && !self.lockstep;
        if has_landed && self.clock_lead.take().is_some() {
            (self.told, self.was_held) = (None, true);
        }
        if self.sync_clock(link, now, report) {
            return true;
        }
        if self.paused && report.logged_in {
            return false;
        }
        let Some(cue) = self.playlist.cues.get(self.next_cue).filter(|cue| cue.at <= self.due)
        else {
            let due = self.due;
            if self.pauses.pop_if(|pause| *pause <= due).is_some() {
                (self.paused, self.told) = (true, None);
            }
            return false;
        };
        match &cue.step {
            Step::Send(message) => link.message(message),
            Step::CharacterList(character) => link.message(&character.list(&link.account)),
            &Step::Wait { answer, times } => {
                if !self.wait(answer, times, link, now, report) {
                    self.settle();
                    return false;
                }
                report.logged_in |= answer == Answer::EnteredWorld;
                self.is_logging_in = answer == Answer::EnteredWorld;
                self.portals += u64::from(answer == Answer::LeftPortalSpace);
                self.waiting_since = None;
            }
        }
        report.messages += u64::from(!matches!(cue.step, Step::Wait { .. }));
        self.next_cue += 1;
        true
    }

    /// Returns whether the wait is over.
    fn wait(
        &mut self,
        answer: Answer,
        times: u64,
        link: &Link,
        now: Duration,
        report: &mut Report,
    ) -> bool {
        let given = link.answers(answer);
        if self.lockstep && report.logged_in {
            let allowance = match answer {
                Answer::LeftPortalSpace if self.is_logging_in => self.patience,
                Answer::LeftPortalSpace => Duration::ZERO,
                _ => self.patience / 2,
            };
            let is_over = now - *self.waiting_since.get_or_insert(now) >= allowance;
            report.waits_timed_out += u64::from(is_over && given < times);
            return is_over;
        } else if self.lockstep && answer == Answer::EnteredWorld {
            self.asks_to_enter = given >= times;
            return self.may_enter;
        }
        // A client that never sent the last one will not send this one either.
        if given + 1 != times {
            return true;
        }
        let since = *self.waiting_since.get_or_insert(now);
        let optional = report.logged_in || answer == Answer::DataFilesChecked;
        let given_up = optional && now - since >= self.patience;
        report.waits_timed_out += u64::from(given_up);
        given_up
    }

    /// Returns whether a sync was sent.
    fn sync_clock(&mut self, link: &mut Link, now: Duration, report: &Report) -> bool {
        let runs = self.phase(report) == Phase::Playing && self.position() == self.due;
        if runs && std::mem::take(&mut self.was_held) {
            self.told = None;
        }
        let time = self.game_time();
        let recorded_syncs = self.playlist.clock.syncs_by(self.position());
        let needed = self.told.as_ref().is_none_or(|told| {
            let age = now - told.when;
            let drift = (told.time + age.as_secs_f64() - time).abs();
            let strayed = drift > FURTHEST_DRIFT_SECONDS && age >= SYNC_AT_MOST_EVERY;
            strayed || age >= SYNC_EVERY || recorded_syncs != told.recorded_syncs
        });
        if needed {
            link.time_sync(time);
            self.told = Some(Told { time, when: now, recorded_syncs });
        }
        needed
    }
}
