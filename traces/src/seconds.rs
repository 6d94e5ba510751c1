//! A stored run's hook calls, second by second.

use std::ops::Range;

use acreplay_db::HookSpan;
use acreplay_sim::FrameNumber;

/// Each second of the session in which the span has calls within `frames`, and how many.
/// A span without times has none.
pub(crate) fn calls_by_second(
    span: &HookSpan,
    frames: Range<u64>,
) -> impl Iterator<Item = (u64, u64)> + use<> {
    let (first, stride, count) = (span.first_frame.unwrap_or(0), span.stride.max(1), span.count);
    let steps = if span.first_frame.is_some() { span.frames } else { 0 };
    let steps_before = move |frame: u64| frame.saturating_sub(first).div_ceil(stride).min(steps);
    let (mut step, last) = (steps_before(frames.start), steps_before(frames.end));
    std::iter::from_fn(move || {
        let frame = (step < last).then(|| first + step * stride)?;
        let second = frame / FrameNumber::PER_SECOND;
        let end = (second + 1).saturating_mul(FrameNumber::PER_SECOND);
        let from = std::mem::replace(&mut step, steps_before(end).min(last));
        Some((second, (step - from).saturating_mul(count)))
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(acreplay_testkit::seeded(256))]

        #[test]
        fn agrees_with_counting_frame_by_frame(
            first in 0..200u64, stride in 1..150u64, frames in 0..200u64, count in 1..4u64,
            start in 0..400u64, length in 0..4000u64,
        ) {
            let (hook, first_frame) = (String::new(), Some(first));
            let span = HookSpan { hook, script: None, owner: None, first_frame, stride, frames, count };
            let (range, mut expected) = (start..start + length, BTreeMap::new());
            for frame in (0..frames).map(|step| first + step * stride).filter(|it| range.contains(it)) {
                *expected.entry(frame / 60).or_insert(0) += count;
            }
            prop_assert_eq!(Vec::from_iter(calls_by_second(&span, range)), Vec::from_iter(expected));
        }
    }
}
