//! The `[pes]` lines that acdream prints among its other output.

use super::hooks::{self, field, parse_id, quoted};
use super::observations::{Firing, Observations};

pub(super) enum PesLine {
    /// A script was queued, to start at this many seconds on the client's clock.
    Enqueue {
        start: f64,
    },
    Fire(Firing),
    Missing,
}

impl PesLine {
    /// `None` for a line about anything else.
    pub(super) fn parse(line: &str) -> Option<Result<Self, String>> {
        let (verb, record) = line.split_once("[pes]")?.1.trim_start().split_once([' ', '\t'])?;
        let field = |key| field(record, key).ok_or_else(|| format!("it has no {key}="));
        let enqueue = || {
            let start = field("start")?;
            // Printed in the machine's locale, without separators between thousands.
            let seconds = start.replace(',', ".").parse().ok().filter(|s: &f64| s.is_finite());
            let start = seconds.ok_or_else(|| format!("{} is not in seconds", quoted(start)))?;
            Ok(Self::Enqueue { start })
        };
        let fire = || {
            let kind = field("hook")?;
            if kind.is_empty() || !kind.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
                return Err(format!("{} is not a kind of hook", quoted(kind)));
            }
            Ok(Self::Fire(Firing {
                hook: hooks::of_kind(kind),
                script: Some(parse_id(field("script")?)?),
                owner: Some(hooks::owner_name(parse_id(field("owner")?)?)),
                count: 1,
            }))
        };
        match verb {
            "enqueue" => Some(enqueue()),
            "fire" => Some(fire()),
            "missing/empty" => Some(Ok(Self::Missing)),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct PesLog {
    started: bool,
}

impl PesLog {
    pub(super) fn take(
        &mut self,
        line: PesLine,
        frame: Option<u64>,
        seen: &mut Observations,
    ) -> Result<(), String> {
        // Any such line shows that the client logs every hook of its scripts, so silence means 0.
        if !std::mem::replace(&mut self.started, true) {
            for kind in hooks::SCRIPT_KINDS {
                seen.add(Firing::bare(&hooks::of_kind(kind), 0), None)?;
            }
        }
        frame.into_iter().for_each(|frame| seen.watch(frame));
        match line {
            PesLine::Enqueue { .. } => seen.count("scripts_started"),
            PesLine::Missing => seen.count("scripts_missing"),
            PesLine::Fire(firing) => seen.add(firing, frame)?,
        }
        Ok(())
    }
}
