//! Writes expectation files. A file that exists changes only in the values that no longer hold.

use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use acreplay_db::Run;
use acreplay_replayer::{Choices, Dispatches, Function, HookTotals, Replayer};
use acreplay_sim::{EventKind, FrameNumber, Rehydration};

use super::{Error, Result, settings};

/// Those whose totals say the most about a run.
const EVENTS: [&str; 8] = [
    "object_created",
    "object_removed",
    "teleport_started",
    "script_queued",
    "script_refused",
    "emitter_created",
    "emitter_removed",
    "unresolved",
];
/// A timeline in a new file fits on one line.
const SHORT_TIMELINE: usize = 10;
const LEAST_BURST: u64 = 5;

/// `edits` are in the order of the text.
pub(super) fn edited(text: &str, edits: &[(Range<usize>, String)]) -> String {
    let mut text = text.to_owned();
    for (span, value) in edits.iter().rev() {
        text.replace_range(span.clone(), value);
    }
    text
}

/// Whole or not at all, and with the permissions that the file had.
pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || {
        if !path.exists() {
            path.parent().map(fs::create_dir_all).transpose()?;
            return fs::write(path, bytes).inspect_err(|_| _ = fs::remove_file(path));
        }
        let path = path.canonicalize()?;
        let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        draft.write_all(bytes)?;
        draft.as_file().set_permissions(path.metadata()?.permissions())?;
        draft.persist(&path).map(drop).map_err(|error| error.error)
    };
    replace().map_err(|cause| Error::Write { path: path.to_owned(), cause })
}

/// The `[settings]` that make a new file hold without the flags that it was blessed with.
pub(super) fn settings_table(flags: &Choices) -> String {
    let line = |(key, value): (&str, String)| match value.parse::<toml::Value>() {
        Ok(_) => format!("{key} = {value}\n"),
        Err(_) => format!("{key} = {value:?}\n"),
    };
    let lines: String = settings::chosen(flags).into_iter().map(line).collect();
    if lines.is_empty() { lines } else { format!("[settings]\n{lines}\n") }
}

fn table<K: AsRef<str>>(name: &str, counts: impl Iterator<Item = (K, u64)>) -> String {
    let line = |(key, count): (K, u64)| {
        let key = key.as_ref();
        match key.chars().all(|c| c.is_ascii_lowercase() || c == '_') {
            true => format!("{key} = {count}\n"),
            false => format!("{} = {count}\n", toml::Value::from(key)),
        }
    };
    format!("[{name}]\n{}", counts.map(line).collect::<String>())
}

pub(super) fn observed_starter(run: &Run) -> String {
    table("hooks", run.hooks.iter().cloned())
}

/// The run's totals, for a file whose top level is about the replay. `scope` says whose they are.
pub(super) fn observed_counts(run: &Run, scope: &str) -> String {
    let count = |(hook, count): &(String, u64)| {
        let hook = toml::Value::from(hook.as_str());
        format!("\n[[count]]\n{scope}\nhook = {hook}\nis = {count}\n")
    };
    run.hooks.iter().map(count).collect()
}

/// The first expectations for a fixture that has none. No digest is among them: it would change
/// with every change to the simulation, and say nothing about which.
pub(super) fn starter(replayer: &Replayer) -> Result<String> {
    let window = replayer.window();
    let (mut replay, mut dispatches) = (replayer.start(), Dispatches::default());
    let (mut hooks, mut totals) = (HookTotals::default(), [0; EVENTS.len()]);
    let (mut rehydrated, mut emitters) = (Vec::new(), Vec::new());
    while let Some(events) = replay.step()? {
        for event in events {
            dispatches.of(event).for_each(|it| hooks.add(it.function, it.calls_in(&window)));
            if !window.contains(&event.frame) {
                continue;
            }
            if let Some(kind) = EVENTS.iter().position(|kind| *kind == event.kind.name()) {
                totals[kind] += 1;
            }
            match event.kind {
                EventKind::EmitterCreated { .. } => emitters.push(event.frame.0),
                EventKind::Rehydration { decision: Rehydration::Rehydrated, .. } => {
                    rehydrated.push(event.frame.0);
                }
                _ => {}
            }
        }
    }
    let open = dispatches.open_until(FrameNumber(replayer.frames()));
    open.for_each(|it| hooks.add(it.function, it.calls_in(&window)));

    let listed = Function::all().filter(|it| Function::TRACED.contains(it) || hooks.get(*it) > 0);
    let mut sections = vec![
        table("hooks", listed.map(|function| (function.to_string(), hooks.get(function)))),
        table("events", EVENTS.into_iter().zip(totals)),
    ];
    let points = |frames: &[u64]| -> Vec<(u64, u64)> {
        frames.chunk_by(u64::eq).map(|same| (same[0], same.len() as u64)).collect()
    };
    let burst = super::series::largest_burst(&points(&emitters));
    if let Some((frame, size)) = burst.filter(|(_, size)| *size >= LEAST_BURST) {
        sections.push(format!("[[burst]]\nis = {size}\nat = {frame}\n"));
    }
    let mut section =
        format!("[[rehydration]]\ndecision = \"rehydrated\"\nis = {}\n", rehydrated.len());
    rehydrated.dedup();
    if (1..=SHORT_TIMELINE).contains(&rehydrated.len()) {
        section += &format!("frames = {rehydrated:?}\n");
    }
    sections.push(section);
    Ok(sections.join("\n"))
}
