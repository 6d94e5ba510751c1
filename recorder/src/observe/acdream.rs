//! The `[pes]` lines that acdream prints among its other output.

use super::hooks::{self, field, parse_id, quoted};
use super::observations::{Firing, Frame, Observations};
use super::reading::{Fault, Reading, lines};

pub(super) enum PesLine {
    /// A script was queued. If it starts at once, `now` is the client's clock in seconds.
    Enqueue {
        now: Option<f64>,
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
            let waits = field("depth").is_ok_and(|depth| depth.parse().is_ok_and(|n: u32| n > 1));
            Ok(Self::Enqueue { now: (!waits).then_some(start) })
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
        frame: Option<Frame>,
        seen: &mut Observations,
    ) -> Result<(), String> {
        // Any such line shows that the client logs every hook of its scripts, so silence means 0.
        if !std::mem::replace(&mut self.started, true) {
            for kind in hooks::kinds() {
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

/// `fire` lines have no time, so each takes that of the latest script that started at once.
pub(super) fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Fault> {
    let (mut log, mut frame) = (PesLog::default(), None);
    let is_known = |hook: &str| hooks::kinds().any(|kind| hooks::of_kind(kind) == hook);
    for line in lines(text) {
        match PesLine::parse(line.text) {
            None => {}
            Some(Err(why)) => reading.leave_out(line, why),
            Some(Ok(PesLine::Fire(firing))) if line.may_be_torn && !is_known(&firing.hook) => {
                reading.leave_out(line, String::new());
            }
            Some(Ok(parsed)) => {
                if let PesLine::Enqueue { now: Some(now) } = parsed {
                    frame = Some(reading.frame(now).map_err(|why| line.fault(why))?);
                }
                log.take(parsed, frame, reading.seen).map_err(|why| line.fault(why))?;
            }
        }
    }
    if log.started { Ok(()) } else { Err(reading.nothing("no [pes] line tells of a script")) }
}
