//! The line that shows how a recording stands.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use acreplay_db::{NewSession, Outcome, Session, SessionWriter, Source, UnixMicros};
use acreplay_recorder::{Observer, ProxyStatus, Recording};
use acreplay_replayer::{Choices, Dispatches, Function, HookTotals, Replayer, Traffic};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::interrupt::Scratch;
use crate::print;

/// Without a terminal the status is a line in a log.
const LOG_EVERY: Duration = Duration::from_secs(10);
const FOLLOW_EVERY: Duration = Duration::from_millis(100);
const SHOWN: [(&str, Function); 2] = [
    ("CallPES", Function::Execute("CallPES")),
    ("CreateParticle", Function::Execute("CreateParticle")),
];

type Modelled = Mutex<Option<HookTotals>>;

pub(super) struct StatusLine {
    quiet: bool,
    pub(super) bar: ProgressBar,
    logged: Instant,
    warnings_shown: usize,
    modelled: Arc<Modelled>,
    modeller: Option<JoinHandle<Result<()>>>,
}

impl StatusLine {
    pub(super) fn new(quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        Self {
            quiet,
            bar: bar.with_style(style).with_finish(ProgressFinish::AndClear),
            logged: Instant::now(),
            warnings_shown: 0,
            modelled: Arc::default(),
            modeller: None,
        }
    }

    /// Replays the session as it grows, for hook counts when the client gives none.
    pub(super) fn model(&mut self, session: &Path, choices: &Choices) {
        let (session, choices) = (session.to_owned(), choices.clone());
        let totals = Arc::downgrade(&self.modelled);
        self.modeller =
            (!self.quiet).then(|| thread::spawn(move || follow(&session, &choices, &totals)));
    }

    pub(super) fn show(&mut self, recording: &Recording, observer: &Observer) {
        for warning in recording.warnings().iter().skip(self.warnings_shown) {
            self.bar.suspend(|| print::warning(warning));
            self.warnings_shown += 1;
        }
        let line = self.line(&recording.status(), observer);
        if io::stderr().is_terminal() {
            self.bar.set_message(line);
        } else if !self.quiet && self.logged.elapsed() >= LOG_EVERY {
            self.logged = Instant::now();
            print::note(line);
        }
    }

    /// Clears the line and lets go of the session. Returns how many warnings were shown.
    pub(super) fn close(self) -> usize {
        self.bar.finish_and_clear();
        drop(self.modelled);
        // Whatever stopped this replay stops the stored one too, which reports it.
        let _ = self.modeller.map(JoinHandle::join);
        self.warnings_shown
    }

    fn line(&self, status: &ProxyStatus, observer: &Observer) -> String {
        if status.seen == 0 {
            return "waiting for the client; Ctrl-C ends the recording".to_owned();
        }
        let (seconds, syncs) = (status.time.0 / 1_000_000, status.totals.clock_syncs);
        let mut line = format!("{}:{:02}  {} packets", seconds / 60, seconds % 60, status.seen);
        if status.not_stored > 0 {
            line += &format!(" ({} NOT STORED)", status.not_stored);
        }
        format!("{line}, {} syncs{}", syncs.client + syncs.server, self.hooks(observer))
    }

    fn hooks(&self, observer: &Observer) -> String {
        let observed = observer.hook_totals();
        let modelled = self.modelled.lock().unwrap_or_else(PoisonError::into_inner);
        let (source, counts) = match &*modelled {
            _ if !observed.is_empty() => {
                let count = |name| observed.iter().find(|(hook, _)| *hook == name).map(|it| it.1);
                ("observed", SHOWN.map(|(_, function)| count(function.to_string())))
            }
            Some(totals) => ("modelled", SHOWN.map(|(_, function)| Some(totals.get(function)))),
            None => return String::new(),
        };
        let known = SHOWN.iter().zip(counts);
        let mut known: Vec<_> =
            known.filter_map(|((label, _), count)| Some(format!("{} {label}", count?))).collect();
        if known.is_empty() {
            known.push(format!("{} hooks", observed.iter().map(|(_, count)| count).sum::<u64>()));
        }
        format!("  {source}: {}", known.join(", "))
    }
}

/// Runs until no one is left to read `shown`.
fn follow(session: &Path, choices: &Choices, shown: &Weak<Modelled>) -> Result<()> {
    let session = Session::open(session)?;
    let mut simulation = Replayer::new(session.clone(), choices)?.simulation();
    let (mut traffic, mut inputs) = (Traffic::new(&session), Vec::new());
    let (mut dispatches, mut totals) = (Dispatches::default(), HookTotals::default());
    while shown.strong_count() > 0 {
        let Some(arrival) = traffic.next().transpose()? else {
            thread::sleep(FOLLOW_EVERY);
            continue;
        };
        while simulation.frames() < arrival.frame().0 && shown.strong_count() > 0 {
            let events = simulation.step(inputs.drain(..));
            for dispatch in events.iter().flat_map(|event| dispatches.of(event)) {
                totals.add(dispatch.function, dispatch.calls);
            }
        }
        inputs.extend(arrival.inputs().flatten());
        if let Some(shown) = shown.upgrade() {
            *shown.lock().unwrap_or_else(PoisonError::into_inner) = Some(totals.clone());
        }
    }
    Ok(())
}

/// Tries the replay settings on an empty session, so that a mistake in them shows before the game
/// and not after it.
pub(super) fn check_settings(choices: &Choices) -> Result<()> {
    let folder = Scratch::temporary()?;
    let (path, new) =
        (folder.path().join("empty.acr"), NewSession::new(Source::Live, UnixMicros(0)));
    SessionWriter::create(&path, &new)?.finish(&Outcome::default())?;
    Replayer::new(Session::open(path)?, choices)?;
    Ok(())
}
