//! The session from left to right: emitters, marks and the cursor. Dragging scrubs it.

use acreplay_sim::FrameNumber;
use acreplay_workbench::{State, TimelineMark};
use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};

use super::{ACCENT, BAD, WARNING};
use crate::viewer::Viewer;

const HEIGHT: f32 = 56.0;
const LEGEND_HEIGHT: f32 = 14.0;
/// Points. The timeline is worked out for columns this wide.
const COLUMN: f32 = 2.0;
const MARK_HEIGHT: f32 = 6.0;
const SCREENSHOT: Color32 = Color32::WHITE;

fn color_of(mark: TimelineMark) -> Option<Color32> {
    Some(match mark {
        TimelineMark::Difference => BAD,
        TimelineMark::Burst => Color32::from_rgb(240, 130, 230),
        TimelineMark::Teleport => ACCENT,
        TimelineMark::Rehydration => Color32::from_rgb(110, 220, 130),
        TimelineMark::Lost => WARNING,
        TimelineMark::Sync => return None,
    })
}

pub(super) fn draw(ui: &mut Ui, viewer: &mut Viewer, state: &mut State) {
    let size = vec2(ui.available_width(), HEIGHT);
    let (response, painter) = ui.allocate_painter(size, Sense::CLICK | Sense::DRAG);
    let area = response.rect.with_max_y(response.rect.bottom() - LEGEND_HEIGHT);
    viewer.timeline = state.timeline_span(viewer.timeline.clone());
    let (start, span) = (viewer.timeline.start, viewer.timeline.end - viewer.timeline.start);
    let frame_at = |x: f32| {
        let share = f64::from((x - area.left()) / area.width()).clamp(0.0, 1.0);
        FrameNumber(start + (share * span as f64) as u64)
    };
    let x_of = |frame: FrameNumber| {
        area.left() + ((frame.0 as f64 - start as f64) / span as f64) as f32 * area.width()
    };

    if let Some(pointer) = response.interact_pointer_pos() {
        state.go_to(frame_at(pointer.x).min(FrameNumber(start + span - 1)));
    }
    if let Some(pointer) = response.hover_pos() {
        let wheel = |event: &egui::Event| match event {
            egui::Event::MouseWheel { delta, .. } if delta.y != 0.0 => delta.y.signum() as i32,
            _ => 0,
        };
        state.zoom(ui.input(|input| input.events.iter().map(wheel).sum::<i32>().signum()));
        let frame = frame_at(pointer.x);
        response.clone().on_hover_text_at_pointer(format!("frame {frame}, {}", frame.clock()));
    }

    let index = &state.side.index;
    painter.rect_filled(area, 2.0, Color32::from_gray(14));
    painter.rect_filled(
        area.with_max_x(x_of(index.indexed().end).clamp(area.left(), area.right())),
        2.0,
        Color32::from_gray(38),
    );
    let lefts = (0..(area.width() / COLUMN) as usize).map(|it| area.left() + it as f32 * COLUMN);
    let columns = Vec::from_iter(
        lefts.map(|x| (x, frame_at(x)..frame_at(x + COLUMN).max(frame_at(x).next()))),
    );
    let indexed = columns.iter().take_while(|it| it.1.start < index.indexed().end);
    let peaks = Vec::from_iter(indexed.map(|(x, frames)| (*x, index.peak_emitters(frames))));
    let highest = peaks.iter().map(|it| it.1).max().unwrap_or(0);
    for (x, peak) in peaks {
        let top = area.bottom() - area.height() * peak as f32 / highest.max(1) as f32;
        painter.rect_filled(
            Rect::from_x_y_ranges(x..=x + COLUMN, top..=area.bottom()),
            0.0,
            Color32::from_gray(70),
        );
    }

    let screenshots = Vec::from_iter(viewer.screenshots.keys().copied());
    let marks = state.timeline_marks();
    let marks = marks
        .iter()
        .filter_map(|(mark, frames)| Some((mark.to_string(), color_of(*mark)?, &frames[..])));
    let shots =
        (!screenshots.is_empty()).then(|| ("screenshot".to_owned(), SCREENSHOT, &screenshots[..]));
    let (font, mut legend) = (FontId::proportional(11.0), area.right_bottom() + vec2(0.0, 2.0));
    for (row, (name, color, frames)) in marks.chain(shots).enumerate() {
        for (x, column) in &columns {
            let next = frames.get(frames.partition_point(|it| *it < column.start));
            if next.is_some_and(|it| *it < column.end) {
                let corner = pos2(*x, area.top() + row as f32 * (MARK_HEIGHT + 1.0));
                painter.rect_filled(
                    Rect::from_min_size(corner, vec2(COLUMN + 2.0, MARK_HEIGHT)),
                    0.0,
                    color,
                );
            }
        }
        legend.x -=
            painter.text(legend, Align2::RIGHT_TOP, name, font.clone(), color).width() + 12.0;
    }
    let (from, to) = (FrameNumber(start).clock(), FrameNumber(start + span).clock());
    let extent = format!("{from} to {to}; grey is emitters, up to {highest}");
    painter.text(
        area.left_bottom() + vec2(0.0, 2.0),
        Align2::LEFT_TOP,
        extent,
        font,
        Color32::GRAY,
    );
    painter.vline(x_of(state.frame()), area.y_range(), (1.5, Color32::WHITE));
}
