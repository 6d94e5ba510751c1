//! Works through a playlist at the recorded pace, for a client that is connected.

use std::time::Duration;

use crate::link::Link;
use crate::login::Answer;
use crate::playlist::{Playlist, Step, frame_at, time_of};
use crate::{Options, Phase, Report, Speed};

const SYNC_EVERY: Duration = Duration::from_secs(20);
/// A client runs its clock in real time, so it strays at another speed, in a pause or under a pin.
const FURTHEST_DRIFT_SECONDS: f64 = 1.0;
const SYNC_AT_MOST_EVERY: Duration = Duration::from_millis(100);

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
    told: Option<Told>,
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
            due: span.start,
            moved: Duration::ZERO,
            speed: options.speed,
            paused: false,
            pauses,
            patience: options.patience,
            waiting_since: None,
            told: None,
        }
    }

    /// The session's time, as far as the client has been told.
    fn position(&self) -> Duration {
        self.playlist.cues.get(self.next_cue).map_or(self.due, |cue| cue.at.min(self.due))
    }

    pub(crate) fn game_time(&self) -> f64 {
        self.playlist.clock.time(self.position())
    }

    /// Gives up catching up, so that a new speed or a pause takes effect at once.
    pub(crate) fn settle(&mut self) {
        self.due = self.position();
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
            self.due = self.due.saturating_add(passed).min(self.stop());
        }
    }

    /// Gives the link the next thing that is due. Returns whether there was one.
    pub(crate) fn feed(&mut self, link: &mut Link, now: Duration, report: &mut Report) -> bool {
        report.frame = frame_at(self.position());
        if self.sync_clock(link, now) {
            return true;
        }
        if self.paused && report.logged_in {
            return false;
        }
        let Some(cue) = self.playlist.cues.get(self.next_cue).filter(|cue| cue.at <= self.due)
        else {
            let due = self.due;
            self.paused |= self.pauses.pop_if(|pause| *pause <= due).is_some();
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
    fn sync_clock(&mut self, link: &mut Link, now: Duration) -> bool {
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
