//! acdream's CSV of frame times. Each column that ends in `_us` is a phase.

use acreplay_db::{FrameValues, UnixMicros};
use csv::StringRecord;

use super::hooks::quoted;
use super::reading::{Fault, Line, Reading, lines, records};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header may come after a title, but not after a whole log.
const MOST_TITLE_LINES: usize = 100;
const MOST_PHASES: usize = 64;
const LONGEST_PHASE_NAME: usize = 100;
/// Nearly four hours at 144 frames a second.
const MOST_FRAMES: usize = 2_000_000;
/// Leaves room for milliseconds since 1970.
const LARGEST_NUMBER: f64 = 1e13;

struct Columns {
    separator: u8,
    names: Vec<String>,
    phases: Vec<(usize, String)>,
}

pub(super) fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Fault> {
    let mut lines = lines(text);
    let mut start = lines.by_ref().take(MOST_TITLE_LINES);
    let Some((header, columns)) = start.find_map(|line| Some((line, Columns::of(line.text)?)))
    else {
        return Err(Fault::of_file(
            "it has no [pes] lines (acdream prints them with ACDREAM_DUMP_PLAYSCRIPT=1), and no \
             header of frame times such as frame,timestamp_ms,cpu_us",
        ));
    };
    columns.check().map_err(|why| header.fault(why))?;
    let before = reading.seen.frame_times.len();
    let rows: Vec<Line<'_>> =
        lines.filter(|line| !line.text.starts_with('#') && line.text != header.text).collect();
    if before + rows.len() > MOST_FRAMES {
        return Err(Fault::of_file(format!("it is over the limit of {MOST_FRAMES} frames")));
    }
    // A row is a line, so that each fault has its line's number.
    let joined: String = rows.iter().flat_map(|line| [line.text, "\n"]).collect();
    for (line, row) in rows.iter().zip(records(&joined, columns.separator)) {
        if row.as_slice().contains('\n') {
            return Err(line.fault("a quotation mark is not closed".to_owned()));
        } else if line.may_be_torn && row.len() < columns.names.len() {
            reading.leave_out(*line, String::new());
        } else if !row.as_slice().is_empty() {
            columns.take(&row, reading).map_err(|why| line.fault(why))?;
        }
    }
    if reading.seen.frame_times.len() == before {
        return Err(reading.nothing("it has a header and no frames"));
    }
    Ok(())
}

impl Columns {
    /// `None` unless the line is a header.
    fn of(line: &str) -> Option<Self> {
        SEPARATORS.into_iter().find_map(|separator| {
            let plain = |name: &str| name.trim_matches('"').to_lowercase().replace([' ', '-'], "_");
            let mut names: Vec<_> = records(line, separator).next()?.iter().map(plain).collect();
            while names.pop_if(|name| name.is_empty()).is_some() {}
            let phase = |(index, name): (usize, &String)| match name.strip_suffix("_us")? {
                // acdream measures it from the start of one frame to that of the next.
                "cpu" if !names.iter().any(|name| name == "frame_us") => {
                    Some((index, "frame".into()))
                }
                phase => Some((index, phase.to_owned())),
            };
            let phases: Vec<_> = names.iter().enumerate().filter_map(phase).collect();
            let columns = Self { separator, names, phases };
            let has_time = columns.place("timestamp_ms").or(columns.place("frame")).is_some();
            (has_time && !columns.phases.is_empty()).then_some(columns)
        })
    }

    fn place(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    fn check(&self) -> Result<(), String> {
        let is_long = |(_, name): &(usize, String)| name.len() > LONGEST_PHASE_NAME;
        if self.phases.len() > MOST_PHASES || self.phases.iter().any(is_long) {
            return Err(format!(
                "the limit is {MOST_PHASES} columns of times, with names of {LONGEST_PHASE_NAME} bytes"
            ));
        }
        let is_repeat = |index: &&usize| self.place(&self.names[**index]) != Some(**index);
        match self.phases.iter().map(|(index, _)| index).find(is_repeat) {
            Some(index) => Err(format!("two columns are called {}", quoted(&self.names[*index]))),
            None => Ok(()),
        }
    }

    fn take(&self, row: &StringRecord, reading: &mut Reading<'_>) -> Result<(), String> {
        if row.iter().skip(self.names.len()).any(|cell| !cell.is_empty()) {
            return Err(format!("it has {} cells for {} columns", row.len(), self.names.len()));
        }
        let named = |name| self.place(name).map_or(Ok(None), |index| self.number(row, index));
        let seconds = match named("timestamp_ms")? {
            Some(millis) => millis / 1000.0,
            None => named("frame")?.ok_or("it has neither a timestamp_ms nor a frame")? / 60.0,
        };
        let wall = self.place("timestamp_utc").and_then(|index| row.get(index)?.parse().ok());
        if let Some(wall) = wall.map(jiff::Timestamp::as_microsecond) {
            reading.anchor(seconds, UnixMicros(wall));
        }
        let mut values = Vec::new();
        for (index, phase) in &self.phases {
            // acdream writes -1 for a time that it did not measure.
            let micros = self.number(row, *index)?.filter(|micros| *micros >= 0.0);
            values.extend(micros.map(|micros| (phase.clone(), micros.round() as u64)));
        }
        let frame = reading.frame(seconds)?;
        reading.seen.watch(frame);
        reading.seen.frame_times.push(FrameValues { frame: frame.in_session(), values });
        Ok(())
    }

    /// `None` for an empty cell.
    fn number(&self, row: &StringRecord, index: usize) -> Result<Option<f64>, String> {
        let (cell, name) = (row.get(index).unwrap_or_default(), &self.names[index]);
        if ["", "n/a", "na", "nan", "null"].iter().any(|none| cell.eq_ignore_ascii_case(none)) {
            return Ok(None);
        }
        // Only acdream's own form, a point in a comma-separated file, is sure to be a decimal mark.
        let marks: &[char] = if self.separator == b',' { &[','] } else { &[',', '.'] };
        let may_be_thousands = cell.split_once(marks).is_some_and(|(whole, part)| {
            let is_sure = name == "timestamp_ms" && self.separator != b',';
            whole.len() <= 3 && part.len() == 3 && !is_sure
        });
        let number = cell.replace(',', ".").parse().ok().filter(|_| !may_be_thousands);
        let in_range = |number: &f64| number.abs() <= LARGEST_NUMBER;
        number.filter(in_range).map(Some).ok_or_else(|| {
            let cell = quoted(cell);
            format!("{name} is {cell}; give a plain number, without separators between thousands")
        })
    }
}
