//! How often something happened, and on which frames.

use std::collections::BTreeMap;
use std::ops::Range;

use acreplay_db::HookSpan;

use crate::Dispatch;

/// `count` occurrences on each of `frames` frames, `stride` apart.
#[derive(Clone, Copy, Debug)]
pub struct CountSpan {
    pub first: u64,
    pub stride: u64,
    pub frames: u64,
    pub count: u64,
}

impl CountSpan {
    /// `None` for a total without times.
    pub fn of_stored(span: &HookSpan) -> Option<Self> {
        let &HookSpan { first_frame, stride, frames, count, .. } = span;
        Some(Self { first: first_frame?, stride, frames, count })
    }

    /// The part that lies in `range`. It may have no frames.
    pub fn within(self, range: &Range<u64>) -> Self {
        let stride = self.stride.max(1);
        let before =
            |frame: u64| frame.saturating_sub(self.first).div_ceil(stride).min(self.frames);
        let first = self.first.saturating_add(before(range.start).saturating_mul(stride));
        let frames = before(range.end).saturating_sub(before(range.start));
        Self { first, stride, frames, ..self }
    }

    pub fn total(self) -> u64 {
        self.frames.saturating_mul(self.count)
    }

    /// Its occurrences in periods of `length` frames, numbered from frame `origin`. Periods without
    /// any are left out, and earlier frames belong to period 0.
    pub fn by_period(mut self, origin: u64, length: u64) -> impl Iterator<Item = (u64, u64)> {
        std::iter::from_fn(move || {
            let period = (self.total() > 0).then(|| self.first.saturating_sub(origin) / length)?;
            let end = origin.saturating_add((period + 1).saturating_mul(length));
            let count = self.within(&(0..end)).total();
            self = self.within(&(end..u64::MAX));
            Some((period, count))
        })
    }
}

impl From<&Dispatch> for CountSpan {
    fn from(dispatch: &Dispatch) -> Self {
        Self { first: dispatch.first.0, stride: dispatch.stride, frames: dispatch.calls, count: 1 }
    }
}

/// The occurrences of one thing. Some may have no time.
#[derive(Clone, Debug, Default)]
pub struct Series {
    spans: Vec<CountSpan>,
    untimed: u64,
}

impl Series {
    pub fn add(&mut self, span: CountSpan) {
        self.spans.extend((span.total() > 0).then_some(span));
    }

    pub(super) fn add_untimed(&mut self, count: u64) {
        self.untimed = self.untimed.saturating_add(count);
    }

    /// Adds the part of `other` that lies in `range`, and all of it that has no time.
    pub fn add_part(&mut self, other: &Self, range: &Range<u64>) {
        other.spans.iter().for_each(|span| self.add(span.within(range)));
        self.add_untimed(other.untimed);
    }

    pub fn total(&self) -> u64 {
        self.spans.iter().map(|span| span.total()).fold(self.untimed, u64::saturating_add)
    }

    /// `None` if some occurrences have no time.
    pub fn spans(&self) -> Option<&[CountSpan]> {
        (self.untimed == 0).then_some(&self.spans)
    }

    /// As [`CountSpan::by_period`], in order. `None` if some occurrences have no time.
    pub fn by_period(&self, origin: u64, length: u64) -> Option<BTreeMap<u64, u64>> {
        let mut periods = BTreeMap::new();
        for (period, count) in self.spans()?.iter().flat_map(|it| it.by_period(origin, length)) {
            let sum: &mut u64 = periods.entry(period).or_default();
            *sum = sum.saturating_add(count);
        }
        Some(periods)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(acreplay_testkit::seeded(256))]

        #[test]
        fn periods_agree_with_counting_frame_by_frame(
            first in 0..200u64, stride in 1..150u64, frames in 0..200u64, count in 1..4u64,
            start in 0..400u64, length in 0..4000u64, origin in 0..100u64, period in 1..90u64,
        ) {
            let (range, mut expected) = (start..start + length, BTreeMap::new());
            for frame in (0..frames).map(|step| first + step * stride).filter(|it| range.contains(it)) {
                *expected.entry(frame.saturating_sub(origin) / period).or_insert(0) += count;
            }
            let mut series = Series::default();
            series.add(CountSpan { first, stride, frames, count }.within(&range));
            prop_assert_eq!(series.total(), expected.values().sum::<u64>());
            prop_assert_eq!(series.by_period(origin, period), Some(expected));
        }
    }
}
