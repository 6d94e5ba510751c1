//! Dates as spreadsheets spell them.

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Year, month and day.
type Day = (u32, u32, u32);

/// The earliest and latest day that a text can mean: `03/04/2016` is two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Date {
    pub(super) earliest: Day,
    pub(super) latest: Day,
}

impl Date {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let readings = readings(&text.to_lowercase());
        let real = || readings.iter().copied().filter(exists);
        let days = real().min().zip(real().max());
        let (earliest, latest) =
            days.ok_or(format!("{text:?} is not a date; write it as 2016-12-31"))?;
        Ok(Self { earliest, latest })
    }
}

fn readings(text: &str) -> Vec<Day> {
    let before_time = text.split_once(':').map(|(head, _)| head.trim_end_matches(char::is_numeric));
    let text = before_time.unwrap_or(text);
    let numbers: Vec<&str> =
        text.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
    let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() >= 3);
    let month = words.find_map(|word| MONTHS.iter().position(|month| month.starts_with(word)));
    let number = |digits: &str| digits.parse().unwrap_or(0);
    // The game is from 1999.
    let year = |digits: &str| match number(digits) {
        short @ ..90 => 2000 + short,
        short @ ..100 => 1900 + short,
        year => year,
    };
    match (&numbers[..], month.map(|index| index as u32 + 1)) {
        ([y, d], Some(month)) if y.len() == 4 => vec![(year(y), month, number(d))],
        ([d, y], Some(month)) => vec![(year(y), month, number(d))],
        ([all], None) if all.len() == 8 => {
            vec![(year(&all[..4]), number(&all[4..6]), number(&all[6..]))]
        }
        ([serial] | [serial, _], None) if serial.len() == 5 => {
            Vec::from_iter(from_serial(number(serial)))
        }
        ([y, m, d], None) if y.len() == 4 => vec![(year(y), number(m), number(d))],
        ([d, m, y], None) if text.contains('.') => vec![(year(y), number(m), number(d))],
        ([a, b, y], None) => vec![(year(y), number(a), number(b)), (year(y), number(b), number(a))],
        _ => Vec::new(),
    }
}

/// A spreadsheet's own count of days, as it saves a cell that has lost its format.
fn from_serial(serial: u32) -> Option<Day> {
    let day = jiff::civil::date(1899, 12, 30).checked_add(jiff::Span::new().try_days(serial).ok()?);
    day.ok().map(|day| (day.year() as u32, day.month() as u32, day.day() as u32))
}

fn exists(&(year, month, day): &Day) -> bool {
    let is_real = |month, day| jiff::civil::Date::new(year as i16, month, day).is_ok();
    let parts = month.try_into().ok().zip(day.try_into().ok());
    (1990..2100).contains(&year) && parts.is_some_and(|(month, day)| is_real(month, day))
}
