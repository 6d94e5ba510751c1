//! A crash or a hang of the client, with what helps to find its cause.

use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

use acreplay_serve::{Delivered, Ending, Playlist, Report};
use acreplay_sim::FrameNumber;
use serde::Serialize;

use crate::Observed;

const MESSAGES_SHOWN: usize = 8;
/// A client has hung if its state probes stop for this long, and for several times its longest gap.
const SILENCE: Duration = Duration::from_secs(5);
const GAPS: u32 = 4;
/// The exit code of a Rust program that panics.
const PANIC: i32 = 101;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, derive_more::Display)]
#[serde(rename_all = "snake_case")]
pub enum CrashKind {
    #[display("crashed")]
    Crash,
    #[display("hung")]
    Hang,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Crash {
    pub kind: CrashKind,
    pub frame: FrameNumber,
    pub cause: String,
    pub exit_code: Option<i32>,
    /// Also the one that a wrapping shell reports as 128 and more.
    pub signal: Option<i32>,
    pub last_messages: Vec<Delivered>,
    /// Its last lines.
    pub stderr: Vec<String>,
}

/// Where a client stopped, and how that is known.
pub(crate) type Hang = (FrameNumber, String);

impl Crash {
    /// An ordinary error before the client entered the world is a refusal to start, and no crash.
    pub(crate) fn of(
        playlist: Option<&Playlist>,
        report: &Report,
        observed: &Observed,
        hang: Option<Hang>,
    ) -> Option<Self> {
        let is_crash = |status: &ExitStatus| {
            let is_violent =
                status.code().is_none_or(|code| code == PANIC || !(0..=128).contains(&code));
            report.logged_in || is_violent
        };
        // After any other ending it has been disconnected, which it may take for an error.
        let status = observed
            .failure()
            .filter(|it| report.ending == Some(Ending::ClientLeft) && is_crash(it));
        let is_silent = report.ending == Some(Ending::ClientSilent);
        let silence = is_silent.then(|| (report.frame, "it stopped sending packets".to_owned()));
        let (kind, (frame, cause)) = match status {
            Some(status) => (CrashKind::Crash, (report.frame, format!("it ended with {status}"))),
            None => (CrashKind::Hang, hang.or(silence)?),
        };
        let messages = playlist.map(|it| it.last_messages(report.messages, frame, MESSAGES_SHOWN));
        Some(Self {
            kind,
            frame,
            cause,
            exit_code: status.and_then(|status| status.code()),
            signal: status.and_then(signal),
            last_messages: messages.unwrap_or_default(),
            stderr: observed.stderr.clone(),
        })
    }

    pub fn without_stderr(&self) -> Self {
        Self { stderr: Vec::new(), ..self.clone() }
    }

    pub fn headline(&self) -> String {
        let Self { kind, frame, cause, .. } = self;
        let wrapped = self.signal.filter(|_| self.exit_code.is_some());
        let wrapped =
            wrapped.map(|it| format!(", as a shell does for signal {it}")).unwrap_or_default();
        format!("the client {kind} on frame {frame} ({}): {cause}{wrapped}", frame.clock())
    }
}

#[cfg(unix)]
fn signal(status: ExitStatus) -> Option<i32> {
    let through_shell =
        status.code().map(|code| code - 128).filter(|signal| (1..32).contains(signal));
    std::os::unix::process::ExitStatusExt::signal(&status).or(through_shell)
}

#[cfg(not(unix))]
fn signal(_: ExitStatus) -> Option<i32> {
    None
}

impl fmt::Display for Crash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.headline())?;
        let messages = Vec::from_iter(self.last_messages.iter().map(ToString::to_string));
        for (title, lines) in
            [("the last messages delivered", &messages), ("the end of its stderr", &self.stderr)]
        {
            if !lines.is_empty() {
                write!(f, "\n  {title}:\n    {}", lines.join("\n    "))?;
            }
        }
        Ok(())
    }
}

/// Notices that state probes have stopped. A client's network thread may outlive its main loop.
#[derive(Default)]
pub(crate) struct ProbeWatch {
    lines: u64,
    /// How often more lines were seen, when that last was, and the longest time between.
    times: u32,
    last: (Duration, FrameNumber),
    longest_gap: Duration,
    /// The frame by which the next probe was due.
    due: Option<FrameNumber>,
    pub(crate) hang: Option<Hang>,
}

impl ProbeWatch {
    /// Is called while the client is in the world, with how many lines it has sent.
    pub(crate) fn look(&mut self, now: Duration, frame: FrameNumber, lines: u64) {
        let gap = now.saturating_sub(self.last.0);
        if std::mem::replace(&mut self.lines, lines) != lines {
            self.longest_gap =
                if self.times == 0 { Duration::ZERO } else { self.longest_gap.max(gap) };
            (self.times, self.last, self.due, self.hang) =
                (self.times + 1, (now, frame), None, None);
        } else if self.times > GAPS && gap > self.longest_gap {
            let due = *self.due.get_or_insert(frame);
            if self.hang.is_none() && gap >= SILENCE.max(self.longest_gap * GAPS) {
                self.hang =
                    Some((due, format!("its state probes stopped after frame {}", self.last.1)));
            }
        }
    }
}
