//! The terminal of `serve`: a status line, and commands from stdin, one a line.

use std::sync::mpsc::{self, Receiver, TryRecvError};

use acreplay_serve::{Ending, Phase, Playback, Report};
use acreplay_sim::FrameNumber;
use indicatif::ProgressBar;

use crate::print;

const HELP: &str = "Enter pauses and resumes; or type pause, play, speed N or quit";

pub(super) struct Console {
    commands: Option<Receiver<String>>,
    status: ProgressBar,
    paused_on: Option<FrameNumber>,
}

impl Console {
    pub(super) fn open(interactive: bool, status: ProgressBar) -> Self {
        let commands = interactive.then(|| {
            print::note(HELP);
            let (sender, lines) = mpsc::sync_channel(64);
            std::thread::spawn(move || {
                std::io::stdin().lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
            });
            lines
        });
        Self { commands, status, paused_on: None }
    }

    /// Shows how the playback stands, and carries out the next command.
    pub(super) fn attend(&mut self, playback: &mut Playback<'_>) {
        self.show(playback);
        match self.commands.as_ref().map(Receiver::try_recv) {
            Some(Ok(line)) => obey(line.trim_start_matches('\u{FEFF}'), playback),
            // Stdin has ended, so no one can end a pause.
            Some(Err(TryRecvError::Disconnected)) if playback.is_paused() => {
                playback.set_paused(false);
            }
            _ => {}
        }
    }

    fn show(&mut self, playback: &Playback<'_>) {
        let &Report { frame, messages, resent, .. } = playback.report();
        let doing = match playback.phase() {
            Phase::Listening => "Waiting for a client",
            Phase::LoggingIn => "Logging in",
            Phase::Waiting => "Waiting for the client",
            Phase::Paused => "Paused",
            Phase::Playing => "Playing",
            _ => "All sent",
        };
        // A script that steers has no status line to watch.
        let paused_on = (playback.phase() == Phase::Paused).then_some(frame);
        if std::mem::replace(&mut self.paused_on, paused_on) != paused_on && paused_on.is_some() {
            print::note(format!("paused on frame {frame}"));
        }
        // Set on every turn, because the bar skips a change that comes soon after another.
        let (at, speed) = (frame.clock(), playback.speed());
        self.status.set_position(frame.0);
        self.status
            .set_message(format!("{doing}  {at}  {speed}  {messages} messages  {resent} resent"));
    }
}

fn obey(line: &str, playback: &mut Playback<'_>) {
    match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
        [] => playback.set_paused(!playback.is_paused()),
        ["pause"] => playback.set_paused(true),
        ["play"] => playback.set_paused(false),
        ["speed", speed] => match speed.parse() {
            Ok(speed) => playback.set_speed(speed),
            Err(error) => print::warning(error),
        },
        ["quit" | "q"] => playback.end(Ending::Stopped),
        _ => print::warning(format!("{line:?} is not a command. {HELP}")),
    }
}
