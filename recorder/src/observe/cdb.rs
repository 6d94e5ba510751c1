//! The retail client under cdb: a script of breakpoints, and the log that they print.

use std::borrow::Cow;

use acreplay_db::UnixMicros;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::hooks::{self, field, parse_id, quoted};
use super::observations::Firing;
use super::reading::{Fault, Line, Reading, lines};

/// Starts each record. The digit is the version of what follows.
pub(super) const MARKER: &str = "ACR1 ";
const MODULE: &str = "acclient!";
const TIME: &str = "Debugger (not debuggee) time:";
const BOTH_PASSES: &str = "an earlier `cdb-script` made this log, and counted both of the calls to \
    GameSky::Draw that a frame with weather has; that count may be twice the number of frames";

/// The commands that make cdb write a log for [`LogKind::Cdb`](crate::LogKind::Cdb).
pub fn cdb_script() -> String {
    let mut script = String::from(
        "* Counts the retail client's hooks. Needs acclient.pdb on the symbol path.\n\
         * Run:  cdb -pd -pn acclient.exe -cf THIS-FILE\n\
         * Stop: Ctrl-C, then qd\n\
         * Read: acreplay attach SESSION --cdb acreplay-cdb.log\n\
         .logopen acreplay-cdb.log\n\
         .reload /f acclient.exe\n\
         r @$t0 = 0\n\
         .echotime\n",
    );
    for function in hooks::TRACED {
        // A member function has its object in ecx, and a hook gets its owner as an argument.
        let (before, fields, values) = match function {
            hooks::DRAW => (".echotime; ", " pass=0", ""),
            hooks::USE_TIME | hooks::CREATE_DELETE => ("", "", ""),
            hooks::CALL_PES => (".echotime; ", " this=%08x pes=%08x", ", @ecx, poi(@esp+4)"),
            hooks::CREATE_EMITTER => (".echotime; ", " this=%08x", ", @ecx"),
            _ => (".echotime; ", " this=%08x", ", poi(@esp+4)"),
        };
        let print = format!(r#".printf \"{MARKER}{function} f=%u{fields}\\n\", @$t0{values}"#);
        let mut commands = format!("{before}{print}");
        if function == hooks::DRAW {
            // Retail draws the sky with 0 before the landscape, and the weather with 1 after it.
            commands = format!(".if (poi(@esp+4) == 0) {{ {commands}; r @$t0 = @$t0 + 1 }}");
        }
        script += &format!("bp {MODULE}{function} \"{commands}; gc\"\n");
    }
    // The list shows which breakpoints were bound, and so which zeros are real.
    script + "bl\ng\n"
}

pub(super) fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Fault> {
    let (mut lines, mut clock, mut found) = (lines(text), Clock::default(), false);
    while let Some(line) = lines.next() {
        if let Some(function) = bound_breakpoint(line.text) {
            let listed = reading.seen.add(Firing::bare(&hooks::function(function), 0), None);
            listed.map_err(|why| line.fault(why))?;
            found = true;
        } else if let Some(record) = record_in(line.text) {
            // The debugger breaks into a record with its complaints, and the rest follows them.
            let record = match record.split_once("*** ") {
                Some((start, _)) => {
                    let rest = lines.find(|line| !line.text.starts_with("*** "));
                    let rest = rest.map_or("", |line| line.text);
                    if let Some(next) = record_in(rest) {
                        found |= take(start, line, &mut clock, reading)?;
                        Cow::Borrowed(next)
                    } else {
                        Cow::Owned(format!("{start}{rest}"))
                    }
                }
                None => Cow::Borrowed(record),
            };
            found |= take(&record, line, &mut clock, reading)?;
        } else if let Some(wall) = line.text.split_once(TIME).and_then(|(_, time)| wall_time(time))
        {
            clock.mark = Some(Mark { wall, draws: None });
        }
    }
    let unbound = "no breakpoint was bound or hit; is acclient.pdb on cdb's symbol path?";
    if found { Ok(()) } else { Err(reading.nothing(unbound)) }
}

/// What follows the marker, unless the line only echoes or lists a command.
fn record_in(line: &str) -> Option<&str> {
    let (before, record) = line.split_once(MARKER)?;
    (!before.ends_with('"') && !before.contains(".printf") && !record.contains("=%"))
        .then_some(record)
}

/// From a line of `bl`: `0 e 00511af0 0001 (0001) 0:**** acclient!CPhysicsObj::CallPES "..."`.
fn bound_breakpoint(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace();
    let is_bound = words.next()?.parse::<u32>().is_ok() && words.next()? == "e";
    let function = words.find_map(|word| word.strip_prefix(MODULE))?;
    // One that prints nothing is bound, but not measured.
    (is_bound && line.contains(MARKER)).then_some(function)
}

/// Returns whether the record could be counted.
fn take(record: &str, line: Line, clock: &mut Clock, reading: &mut Reading) -> Result<bool, Fault> {
    let (firing, draws) = match parse(record, line.may_be_torn.then_some(clock.draws)) {
        Ok(parsed) => parsed,
        Err(why) => {
            reading.leave_out(line, why);
            return Ok(false);
        }
    };
    if firing.hook == hooks::DRAW {
        match field(record, "pass") {
            Some("0") => {}
            Some(_) => return Ok(true),
            None if line.may_be_torn || std::mem::replace(&mut clock.warned_of_passes, true) => {}
            None => reading.warn(line, BOTH_PASSES.to_owned()),
        }
    }
    let seconds = clock.seconds(draws, reading);
    let added = reading.frame(seconds).and_then(|frame| reading.seen.add(firing, Some(frame)));
    added.map(|()| true).map_err(|why| line.fault(why))
}

/// `torn_after` is the frame number before this one, if the file ends inside the record.
fn parse(record: &str, torn_after: Option<u32>) -> Result<(Firing, u32), String> {
    let name = record.split_whitespace().next().unwrap_or_default();
    let draws = field(record, "f").and_then(|draws| draws.parse().ok());
    let draws = draws.ok_or_else(|| format!("{} has no frame number", quoted(record)))?;
    let id = |key| field(record, key).filter(|id| id.len() >= 8).and_then(|id| parse_id(id).ok());
    let hook = hooks::full_name(name).unwrap_or_else(|| name.to_owned());
    let lacks = |key| field(record, key).is_some() && id(key).is_none();
    let lacks_id = lacks("this") || hook == hooks::CALL_PES && id("pes").is_none();
    if torn_after.is_some_and(|before| lacks_id || draws < before) {
        return Err(String::new());
    }
    let owner = id("this").map(hooks::owner_name);
    Ok((Firing { hook, script: id("pes"), owner, count: 1 }, draws))
}

/// Breakpoints slow the client, so a count of draws tells the time only since the latest mark.
#[derive(Default)]
struct Clock {
    draws: u32,
    mark: Option<Mark>,
    /// The time of day at which the log's clock read 0.
    zero: Option<i64>,
    /// The user has been told that its draws may be both passes of each frame.
    warned_of_passes: bool,
}

struct Mark {
    wall: UnixMicros,
    /// Those of the first record after it.
    draws: Option<u32>,
}

impl Clock {
    fn seconds(&mut self, draws: u32, reading: &mut Reading<'_>) -> f64 {
        self.draws = draws;
        let in_seconds = |draws: u32| f64::from(draws) / 60.0;
        let Some(mark) = &mut self.mark else { return in_seconds(draws) };
        let since = in_seconds(draws.saturating_sub(*mark.draws.get_or_insert(draws)));
        let zero = *self.zero.get_or_insert(mark.wall.0 - i64::from(draws) * 1_000_000 / 60);
        reading.anchor(0.0, UnixMicros(zero));
        (mark.wall.0 - zero) as f64 / 1e6 + since
    }
}

/// From `Wed Apr  8 15:48:48.950 2020 (UTC + 2:00)`.
fn wall_time(text: &str) -> Option<UnixMicros> {
    let (local, zone) = text.split_once("(UTC")?;
    let local = DateTime::strptime("%a %b %e %H:%M:%S%.f %Y", local.trim()).ok()?;
    let (hours, minutes) = zone.trim_matches([' ', '+', '-', ')']).split_once(':')?;
    let minutes =
        i32::from(hours.parse::<u8>().ok()?) * 60 + i32::from(minutes.parse::<u8>().ok()?);
    let offset = Offset::from_seconds(minutes * if zone.contains('-') { -60 } else { 60 }).ok()?;
    Some(UnixMicros(offset.to_timestamp(local).ok()?.as_microsecond()))
}
