//! Commands from stdin, one a line, so that a person and a script steer alike.

use std::sync::mpsc::{self, Receiver, TryRecvError};

use acreplay_serve::{Ending, Performance};

use crate::print;

pub(super) const HELP: &str = "Enter pauses and resumes; or type pause, play, speed N or quit";

pub(super) struct Console(Receiver<String>);

impl Console {
    pub(super) fn open() -> Self {
        let (sender, lines) = mpsc::sync_channel(64);
        std::thread::spawn(move || {
            std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self(lines)
    }

    pub(super) fn steer(&self, performance: &mut Performance<'_>) {
        match self.0.try_recv() {
            Ok(line) => obey(line.trim_start_matches('\u{FEFF}'), performance),
            // No one is left to end a pause.
            Err(TryRecvError::Disconnected) if performance.is_paused() => {
                performance.set_paused(false);
            }
            Err(_) => {}
        }
    }
}

fn obey(line: &str, performance: &mut Performance<'_>) {
    match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
        [] => performance.set_paused(!performance.is_paused()),
        ["pause"] => performance.set_paused(true),
        ["play"] => performance.set_paused(false),
        ["speed", speed] => match speed.parse() {
            Ok(speed) => performance.set_speed(speed),
            Err(error) => print::warning(error),
        },
        ["quit" | "q"] => performance.end(Ending::Stopped),
        _ => print::warning(format!("{line:?} is not a command. {HELP}")),
    }
}
