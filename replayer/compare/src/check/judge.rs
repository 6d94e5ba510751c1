//! Holds a measurement against a claim.

use acreplay_replayer::Series;

use super::amount::Amount;
use super::expectation::{Claim, Statistic};
use super::measure::{Measured, Measurement};
use super::series::{first_above, largest_burst, parting, points};

/// A claim that does not hold.
#[derive(Clone, Debug)]
pub(super) struct Miss {
    pub(super) found: String,
    /// Where it is known to differ, and how that is known.
    pub(super) frame: Option<(u64, &'static str)>,
    pub(super) remedy: Remedy,
    /// The pictures that were written to show it.
    pub(super) files: Vec<String>,
}

/// What blessing does about a miss.
#[derive(Clone, Debug)]
pub(super) enum Remedy {
    None,
    /// This TOML value takes the place of the expected one.
    Value(String),
    /// Its pictures have been replaced.
    Written,
}

impl Miss {
    pub(super) fn new(found: String, blessed: Option<String>) -> Self {
        Self {
            found,
            frame: None,
            remedy: blessed.map_or(Remedy::None, Remedy::Value),
            files: Vec::new(),
        }
    }

    pub(super) fn unknown(why: &str) -> Self {
        Self::new(format!("unknown: {why}"), None)
    }

    pub(super) fn at(self, frame: Option<u64>, how: &'static str) -> Self {
        Self { frame: frame.map(|frame| (frame, how)), ..self }
    }
}

/// A longer list would not review well.
const LONGEST_TIMELINE: usize = 100;

pub(super) fn judge(claim: &Claim, measured: &Measured) -> Option<Miss> {
    let judged = measured.as_ref().map_err(String::clone).and_then(|it| hold(claim, it));
    judged.unwrap_or_else(|why| Some(Miss::unknown(&why)))
}

fn hold(claim: &Claim, measurement: &Measurement) -> Result<Option<Miss>, String> {
    let series = &measurement.series;
    Ok(match claim {
        Claim::Frames(amount) => number(amount, measurement.frames()? as f64),
        Claim::Digest(digest) => {
            let found = measurement.digest.clone();
            let blessed = Some(format!("{found:?}"));
            (!found.eq_ignore_ascii_case(digest)).then_some(Miss::new(found, blessed))
        }
        Claim::Figure(_, statistic, amount) => figure(*statistic, amount, measurement)?,
        Claim::Timeline(_, frames) => timeline(frames, &series[0])?,
        Claim::Ratio(.., amount) => ratio(amount, &series[0], &series[1]),
        Claim::FrameTime(.., amount) => {
            let found = measurement.gauge.ok_or("the run has no frame times")?;
            number(amount, found).map(|miss| Miss {
                found: miss.found + " ms",
                remedy: Remedy::None,
                ..miss
            })
        }
        Claim::Pictures(_) | Claim::Object(_) | Claim::Agreement(_) => {
            return Err("it is no number".to_owned());
        }
        Claim::State(.., amount) => {
            let found = measurement.gauge.ok_or("the clock has not been set by then")?;
            let frame = measurement.range.as_ref().map(|range| range.start);
            number(amount, found).map(|miss| miss.at(frame, "where it was looked at"))
        }
    })
}

fn number(amount: &Amount, found: f64) -> Option<Miss> {
    (!amount.holds(found)).then(|| Miss::new(amount.show(found), amount.blessed(found)))
}

fn figure(
    statistic: Statistic,
    amount: &Amount,
    measurement: &Measurement,
) -> Result<Option<Miss>, String> {
    let series = &measurement.series[0];
    let count = |scale: f64| {
        number(amount, series.total() as f64 * scale).map(|miss| {
            let surplus = points(series).ok().and_then(|it| first_above(&it, amount.most / scale));
            miss.at(surplus, "the first one too many")
        })
    };
    let start = |frame: Option<u64>| match frame {
        None => Some(Miss::new("none".to_owned(), None).at(due(amount), "it was due by then")),
        Some(frame) => number(amount, frame as f64).map(|miss| match due(amount) {
            Some(due) if due < frame => miss.at(Some(due), "it was due by then"),
            _ => miss.at(Some(frame), "it comes early"),
        }),
    };
    Ok(match statistic {
        Statistic::Count => count(1.0),
        Statistic::Rate(per, _) => count(per as f64 / measurement.frames()?.max(1) as f64),
        Statistic::First => start(points(series)?.first().map(|(frame, _)| *frame)),
        Statistic::BurstStart => start(largest_burst(&points(series)?).map(|(frame, _)| frame)),
        Statistic::BurstSize => {
            let (frame, size) = largest_burst(&points(series)?).unzip();
            number(amount, size.unwrap_or(0) as f64).map(|miss| miss.at(frame, "the burst starts"))
        }
    })
}

fn due(amount: &Amount) -> Option<u64> {
    amount.most.is_finite().then_some(amount.most as u64)
}

fn timeline(expected: &[u64], series: &Series) -> Result<Option<Miss>, String> {
    let found: Vec<u64> = points(series)?.into_iter().map(|(frame, _)| frame).collect();
    if found == expected {
        return Ok(None);
    }
    let same = expected.iter().zip(&found).take_while(|(one, other)| one == other).count();
    let extra = found.get(same).map(|frame| (*frame, "none was expected"));
    let missing = expected.get(same).map(|frame| (*frame, "one was expected"));
    let blessed = (found.len() <= LONGEST_TIMELINE).then(|| format!("{found:?}"));
    let found = blessed.clone().unwrap_or_else(|| format!("{} frames", found.len()));
    Ok(Some(Miss { frame: extra.into_iter().chain(missing).min(), ..Miss::new(found, blessed) }))
}

fn ratio(amount: &Amount, of: &Series, to: &Series) -> Option<Miss> {
    // 0 to 0 is no ratio: it would pass with both gone.
    let holds = |ratio: f64| ratio.is_finite() && amount.holds(ratio);
    if holds(of.total() as f64 / to.total() as f64) {
        return None;
    }
    let points = points(of).ok().zip(points(to).ok());
    let frame = points.and_then(|(of, to)| parting(&of, &to, holds));
    let miss = Miss::new(format!("{} to {}", of.total(), to.total()), None);
    Some(miss.at(frame, "the counts part for good"))
}
