//! A replay's report, for people.

use std::fmt::{self, Display, Formatter};

use acreplay_db::Run;
use acreplay_replayer::{
    ContentOrigin, Divergence, Function, Report, StoredRun, Summary, per_minute,
};
use acreplay_sim::{FrameNumber, Rehydration};

pub(super) struct Text<'a> {
    pub(super) report: &'a Report,
    pub(super) content: ContentOrigin,
    pub(super) baseline: Option<&'a Run>,
}

fn row(f: &mut Formatter<'_>, label: &str, value: impl Display) -> fmt::Result {
    writeln!(f, "  {label:<16} {value}")
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Report { window, digest, settings, summary, .. } = self.report;
        let frames = window.end.0 - window.start.0;
        let mut length = FrameNumber(frames).clock();
        if window.start.0 > 0 {
            length += &format!(", from frame {}", window.start);
        }
        writeln!(
            f,
            "Replayed {frames} frames ({length}): {}, {} rules, seed {}",
            self.content, settings.rules, settings.seed
        )?;
        write_summary(f, summary, self.content)?;
        row(f, "digest", digest)?;
        match (self.report.stored_run, self.baseline) {
            (StoredRun::Matches, Some(run)) => {
                row(f, "stored run", format!("matches {:?}", run.name))?
            }
            (_, Some(run)) => row(
                f,
                "stored run",
                format!("DIFFERS from {:?}, made by {} {}", run.name, run.client, run.build),
            )?,
            (_, None) => row(f, "stored run", "none to compare with")?,
        }
        if let Some(divergence) = &self.report.divergence {
            write_divergence(f, divergence)?;
        }
        if let Some(name) = &self.report.saved_as {
            row(f, "saved as", format!("{name:?}"))?;
        }

        let hook = match self.content {
            ContentOrigin::BuiltInSky => "hook (the built-in sky's, not the game's)",
            _ => "hook",
        };
        writeln!(f, "\n  {hook:<46}{:>9}{:>12}", "count", "per minute")?;
        for function in Function::all() {
            let count = self.report.hooks.get(function);
            if count > 0 || Function::TRACED.contains(&function) {
                writeln!(f, "  {function:<46}{count:>9}{:>12.1}", per_minute(count, frames))?;
            }
        }
        Ok(())
    }
}

fn write_summary(f: &mut Formatter<'_>, summary: &Summary, content: ContentOrigin) -> fmt::Result {
    let Summary { objects, script_requests: requests, emitters, .. } = summary;
    row(
        f,
        "objects",
        format!("{} distinct, {} known at the end", objects.distinct, objects.known_at_end),
    )?;
    match summary.teleports_unfinished {
        0 => row(f, "teleports", summary.teleports),
        open => {
            row(f, "teleports", format!("{}, of which {open} NEVER FINISHED", summary.teleports))
        }
    }?;
    row(f, "script requests", format!("{}, {} unresolved", requests.total, requests.unresolved))?;

    let mut made = emitters.created.to_string();
    for burst in emitters.bursts.iter().take(4) {
        made += &match burst.number {
            None => format!(", {} at load", burst.emitters),
            Some(number) => {
                format!(", {} in burst:{number} at {}", burst.emitters, burst.frame.clock())
            }
        };
    }
    if emitters.bursts.len() > 4 {
        made += &format!(", and {} more bursts", emitters.bursts.len() - 4);
    }
    if content == ContentOrigin::BuiltInSky && emitters.created > 0 {
        made += " (the built-in sky's)";
    }
    row(f, "emitters", made)?;
    row(f, "rehydrated", summary.rehydration.get(&Rehydration::Rehydrated).unwrap_or(&0))?;

    if !summary.player_position_known {
        row(f, "player", "no position in the session, so no landscape or sky ever loads")?;
    }
    let problems = [
        ("unresolved", summary.unresolved_records, "ids that the content cannot give"),
        ("damaged", summary.damaged_records, "records; see `events --kind unresolved`"),
        ("undecodable", summary.undecodable_messages, "messages"),
        ("limits reached", summary.limits_reached, "times; see `events --kind limit_reached`"),
    ];
    let mut present = problems.into_iter().filter(|(_, count, _)| *count > 0);
    present.try_for_each(|(label, count, what)| row(f, label, format!("{count} {what}")))
}

fn write_divergence(f: &mut Formatter<'_>, divergence: &Divergence) -> fmt::Result {
    let Divergence { frame, exact, subsystem, stored, replayed, .. } = divergence;
    let when = if *exact { "at" } else { "at or before" };
    let within = subsystem.map(|subsystem| format!(", in {subsystem}")).unwrap_or_default();
    row(f, "first difference", format!("{when} frame {frame} ({}){within}", frame.clock()))?;
    for (label, event) in
        [("  stored", stored), ("  replayed", replayed)].into_iter().filter(|_| *exact)
    {
        row(f, label, event.as_deref().unwrap_or("no further event on this frame"))?;
    }
    Ok(())
}
