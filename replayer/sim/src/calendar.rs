//! From server time to days, dates and day groups.

use std::fmt;

use acreplay_content::Region;
use serde::Serialize;

use crate::random::unit;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Calendar {
    zero_time_of_year: f64,
    zero_year: u32,
    day_length: f64,
    days_per_year: u32,
}

/// A day, counted from the calendar's first, and how much of it has passed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TimeOfDay {
    pub(crate) day: i64,
    pub(crate) fraction: f32,
}

impl Calendar {
    const DERETH: Self = Self {
        zero_time_of_year: 3600.0,
        zero_year: 10,
        day_length: Region::DERETH_DAY,
        days_per_year: 360,
    };

    /// Dereth's, if there is no Region or its numbers make no calendar.
    pub(crate) fn of(region: Option<&Region>) -> Self {
        let usable = |region: &&Region| {
            region.day_length.is_finite()
                && region.day_length >= 1.0
                && region.days_per_year > 0
                && region.zero_time_of_year.is_finite()
        };
        region.filter(usable).map_or(Self::DERETH, |region| Self {
            zero_time_of_year: region.zero_time_of_year,
            zero_year: region.zero_year,
            day_length: region.day_length.into(),
            days_per_year: region.days_per_year,
        })
    }

    pub(crate) fn time_of_day(&self, server_time: f64) -> TimeOfDay {
        let days = (server_time + self.zero_time_of_year) / self.day_length;
        let day = days.floor();
        // The last instant of a day would round up to 1.
        TimeOfDay { day: day as i64, fraction: ((days - day) as f32).min(1.0f32.next_down()) }
    }

    pub(crate) fn day_group(&self, day: i64, groups: usize) -> usize {
        let days = (day as u32).wrapping_add(self.days_per_year.wrapping_mul(self.zero_year));
        let hash = days.wrapping_mul(1_782_775_218).wrapping_sub(1_967_253_934);
        (unit(hash) * groups as f64) as usize
    }

    pub(crate) fn date(&self, time: TimeOfDay, region: Option<&Region>) -> Date {
        let per_year = i64::from(self.days_per_year);
        let day_of_year = time.day.rem_euclid(per_year) as u32;
        let month = region.and_then(|it| it.seasons.iter().rfind(|it| it.first_day <= day_of_year));
        let hour = region.and_then(|it| it.hours.iter().rfind(|it| it.begin <= time.fraction));
        Date {
            year: time.day.div_euclid(per_year).saturating_add(self.zero_year.into()),
            year_suffix: region.map(|region| region.year_suffix.clone()).unwrap_or_default(),
            month: month.map(|month| month.name.clone()),
            day_of_month: day_of_year - month.map_or(0, |month| month.first_day) + 1,
            hour: hour.map(|hour| hour.name.clone()),
            night: hour.map_or(!(0.25..0.875).contains(&time.fraction), |hour| hour.night),
        }
    }
}

/// Prints like `Morntide-and-Half, Morningthaw 1, 10 P.Y.`
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Date {
    pub year: i64,
    pub year_suffix: String,
    pub month: Option<String>,
    /// From 1. The day of the year where the Region names no months.
    pub day_of_month: u32,
    pub hour: Option<String>,
    pub night: bool,
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(hour) = &self.hour {
            write!(f, "{hour}, ")?;
        }
        let month = self.month.as_deref().unwrap_or("day");
        let year = format!("{} {}", self.year, self.year_suffix);
        write!(f, "{month} {}, {}", self.day_of_month, year.trim_end())
    }
}
