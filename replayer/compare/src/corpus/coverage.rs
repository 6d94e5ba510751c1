//! Which times, weathers and shots a corpus has.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::row::Row;
use super::words::{Daytime, Kind, Shot, Weather, Word};

/// Of the valid rows that come from the original client.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Coverage {
    /// Rows by time of day, then by weather. Either may be `unknown`.
    pub(crate) rows: BTreeMap<&'static str, BTreeMap<&'static str, usize>>,
    pub(crate) stills: usize,
    pub(crate) clips: usize,
    /// Each time and weather, and both shots of each location: not every combination.
    pub(crate) missing: Vec<String>,
}

const UNKNOWN: &str = "unknown";

fn words<W: Word>() -> impl Iterator<Item = &'static str> {
    W::ALL.iter().map(|it| it.word())
}

impl Coverage {
    pub(super) fn of(rows: &[&Row]) -> Self {
        let weathers: BTreeMap<_, _> =
            words::<Weather>().chain([UNKNOWN]).map(|it| (it, 0)).collect();
        let mut matrix: BTreeMap<_, _> =
            words::<Daytime>().chain([UNKNOWN]).map(|it| (it, weathers.clone())).collect();
        let mut locations: BTreeMap<String, (&str, Vec<Shot>)> = BTreeMap::new();
        for row in rows {
            let time = row.time.map_or(UNKNOWN, |time| Daytime::of(time).word());
            let weather = row.weather.map_or(UNKNOWN, Word::word);
            *matrix.entry(time).or_default().entry(weather).or_default() += 1;
            let location = locations.entry(row.location.to_lowercase());
            location.or_insert((&row.location, Vec::new())).1.push(row.shot);
        }
        let of_kind = |kind| rows.iter().filter(|row| row.kind == kind).count();
        let times = words::<Daytime>().filter(|time| matrix[time].values().all(|rows| *rows == 0));
        let weathers = words::<Weather>().filter(|it| matrix.values().all(|row| row[it] == 0));
        let mut missing: Vec<String> = times.map(str::to_owned).collect();
        missing.extend(weathers.map(|weather| format!("{weather} weather")));
        missing
            .extend(Kind::ALL.iter().filter(|it| of_kind(**it) == 0).map(|it| format!("a {it}")));
        for (location, shots) in locations.values() {
            let lacking = Shot::ALL.iter().filter(|shot| !shots.contains(shot));
            missing.extend(lacking.map(|shot| format!("a {shot} shot of {location}")));
        }
        Self { rows: matrix, stills: of_kind(Kind::Still), clips: of_kind(Kind::Clip), missing }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let weathers = || words::<Weather>().chain([UNKNOWN]);
        writeln!(f, "From the original client: stills {}, clips {}", self.stills, self.clips)?;
        write!(f, "{:9}", "")?;
        weathers().try_for_each(|weather| write!(f, "{weather:>9}"))?;
        for time in words::<Daytime>().chain([UNKNOWN]) {
            write!(f, "\n{time:9}")?;
            weathers().try_for_each(|weather| write!(f, "{:>9}", self.rows[time][weather]))?;
        }
        match self.missing.is_empty() {
            true => write!(f, "\nNothing is missing."),
            false => write!(f, "\nMissing: {}", self.missing.join(", ")),
        }
    }
}
