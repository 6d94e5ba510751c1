//! One hook's calls so far on each side, and beneath them the gap between the two.

use std::ops::Range;

use acreplay_sim::FrameNumber;

use crate::diff::counts::period_length;

const LEFT: f64 = 58.0;
const RIGHT: f64 = 470.0;
/// The top and the bottom of each plot.
const CALLS: [f64; 2] = [10.0, 110.0];
const GAP: [f64; 2] = [130.0, 170.0];

pub(super) fn svg(
    stretches: &[Vec<u64>; 2],
    frames: &Range<FrameNumber>,
    first_difference: Option<FrameNumber>,
) -> String {
    let (start, end) = (frames.start.0, frames.end.0);
    let x = |frame: u64| {
        let share = (frame.clamp(start, end) - start) as f64 / (end - start).max(1) as f64;
        LEFT + (RIGHT - LEFT) * share
    };
    let length = period_length(frames);
    let line = |class: &str, values: &[f64], [low, high]: [f64; 2], [top, bottom]: [f64; 2]| {
        let y = |value: f64| bottom - (bottom - top) * (value - low) / (high - low);
        let step =
            |(value, stretch)| format!("H{:.1}V{:.1}", x(start + stretch * length), y(value));
        let steps: String = values.iter().copied().zip(0..).map(step).collect();
        format!("<path class={class} d=\"M{LEFT} {:.1}{steps}H{RIGHT}\"/>", y(0.0))
    };
    let label = |x: f64, y: f64, anchor: &str, text: String| {
        format!("<text x={x:.0} y={:.0} text-anchor={anchor}>{text}</text>", y + 4.0)
    };

    let [a, b] = stretches.each_ref().map(|stretches| running_totals(stretches));
    let gap: Vec<f64> = a.iter().zip(&b).map(|(a, b)| b - a).collect();
    let most = a.iter().chain(&b).copied().fold(1.0, f64::max);
    let widest = gap.iter().map(|gap| gap.abs()).fold(1.0, f64::max);
    let middle = f64::midpoint(GAP[0], GAP[1]);
    let marker = first_difference.map(|frame| {
        format!("<path class=marker d=\"M{:.1} {}V{}\"/>", x(frame.0), CALLS[0], GAP[1])
    });
    let parts = [
        format!("<path class=axis d=\"M{LEFT} {}H{RIGHT}M{LEFT} {middle}H{RIGHT}\"/>", CALLS[1]),
        marker.unwrap_or_default(),
        line("a", &a, [0.0, most], CALLS),
        line("b", &b, [0.0, most], CALLS),
        line("gap", &gap, [-widest, widest], GAP),
        label(LEFT - 6.0, CALLS[0], "end", most.to_string()),
        label(LEFT - 6.0, CALLS[1], "end", "0".to_owned()),
        label(LEFT - 6.0, GAP[0], "end", format!("+{widest}")),
        label(LEFT - 6.0, middle, "end", "B \u{2212} A".to_owned()),
        label(LEFT - 6.0, GAP[1], "end", format!("\u{2212}{widest}")),
        label(LEFT, 184.0, "start", frames.start.clock()),
        label(RIGHT, 184.0, "end", frames.end.clock()),
    ];
    let title = "Calls so far on each side, and the gap between them";
    format!("<svg viewBox=\"0 0 480 192\" role=img><title>{title}</title>{}</svg>", parts.concat())
}

fn running_totals(stretches: &[u64]) -> Vec<f64> {
    let add = |total: &mut f64, calls: &u64| {
        *total += *calls as f64;
        Some(*total)
    };
    stretches.iter().scan(0.0, add).collect()
}
