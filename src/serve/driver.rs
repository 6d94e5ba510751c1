//! Runs a server to its end, together with the client that it may have started.

use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use acreplay_db::Micros;
use acreplay_recorder::Observer;
use acreplay_serve::{Ending, Report, Server, Stage};
use acreplay_sim::FrameNumber;
use anyhow::Result;
use indicatif::ProgressBar;

use super::console::Console;
use super::tape::Tape;
use crate::capture::client::Client;
use crate::print;

/// How long a client that was disconnected has to exit by itself.
const FAREWELL: Duration = Duration::from_secs(2);

/// Begin with [`Driver::new`] and set what differs.
pub(crate) struct Driver<'a> {
    server: Server<'a>,
    /// Its clock is the served session's, or the tape's if there is one.
    observer: Observer,
    /// Its exit ends the serving, and it is stopped at the end.
    pub(crate) client: Option<Client>,
    /// Stops the serving once it is set.
    pub(crate) interrupted: Option<&'a AtomicBool>,
    pub(crate) status: ProgressBar,
    pub(super) console: Option<Console>,
    pub(super) tape: Option<Tape>,
}

pub(crate) struct Driven {
    pub(crate) ending: Ending,
    pub(crate) report: Report,
    /// If the client ended by itself.
    pub(crate) client_exit: Option<ExitStatus>,
}

impl<'a> Driver<'a> {
    pub(crate) fn new(server: Server<'a>, observer: &Observer) -> Self {
        Self {
            server,
            observer: observer.clone(),
            client: None,
            interrupted: None,
            status: ProgressBar::hidden(),
            console: None,
            tape: None,
        }
    }

    pub(crate) fn run(mut self) -> Result<Driven> {
        let mut shown = None;
        let ending = loop {
            self.steer();
            let mut recorded = Ok(());
            let ending = self.server.turn(|route, datagram| {
                if let Some(tape) = self.tape.as_mut().filter(|_| recorded.is_ok()) {
                    recorded = tape.record(route, datagram);
                }
            });
            recorded?;
            self.set_observer_clock();
            self.show(&mut shown);
            if let Some(ending) = ending {
                break ending;
            }
        };
        self.status.finish_and_clear();
        let client_exit = self.client.and_then(|mut client| {
            client.wait(FAREWELL);
            client.finish()
        });
        self.tape.map(Tape::finish).transpose()?;
        Ok(Driven { ending, report: self.server.performance().report().clone(), client_exit })
    }

    fn steer(&mut self) {
        let performance = self.server.performance();
        let exited = self.client.as_mut().and_then(|client| client.wait(Duration::ZERO));
        if self.interrupted.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            performance.end(Ending::Stopped);
        } else if exited.is_some() {
            performance.end(Ending::ClientLeft);
        } else if let Some(console) = &self.console {
            console.steer(performance);
        }
    }

    fn set_observer_clock(&mut self) {
        let served = Micros(self.server.performance().report().frame.micros());
        if let Some(time) = self.tape.as_ref().map_or(Some(served), Tape::time) {
            self.observer.set_clock(time, 0.0);
        }
    }

    /// `shown` is the stage and the frame that were last shown.
    fn show(&mut self, shown: &mut Option<(Stage, FrameNumber)>) {
        let performance = self.server.performance();
        let (stage, speed) = (performance.stage(), performance.speed());
        let &Report { frame, messages, resent, .. } = performance.report();
        let doing = match stage {
            Stage::Listening => "Waiting for a client",
            Stage::LoggingIn => "Logging in",
            Stage::Waiting => "Waiting for the client",
            Stage::Paused => "Paused",
            Stage::Playing => "Playing",
            _ => "All sent",
        };
        // A script that steers has no status line to watch.
        if shown.replace((stage, frame)) != Some((stage, frame)) && stage == Stage::Paused {
            print::note(format!("paused on frame {frame}"));
        }
        // On every turn, because the bar leaves out a change that comes soon after another.
        let at = frame.clock();
        self.status.set_position(frame.0);
        self.status
            .set_message(format!("{doing}  {at}  {speed}  {messages} messages  {resent} resent"));
    }
}
