//! Dots, lines and their names, over everything.

use glam::Vec2;

use super::labels::{LONGEST_NAME, Plate};
use super::text::{LINE_HEIGHT, plate_width};
use crate::Pixels;

const DOT: i32 = 3;
/// Names cover at most one part in this many of a picture.
const PICTURE_SHARE: usize = 8;

/// In pixels, within the picture.
pub(crate) enum Marker {
    Line { ends: [Vec2; 2], color: [u8; 3] },
    Dot { at: Vec2, color: [u8; 3], name: String },
}

/// Lines come first. Earlier dots lie on top, and are the first to get their names.
pub(crate) fn draw_markers(pixels: &mut Pixels, markers: &[Marker]) {
    let (lines, dots) =
        markers.split_at(markers.partition_point(|it| matches!(it, Marker::Line { .. })));
    for marker in lines.iter().chain(dots.iter().rev()) {
        match *marker {
            Marker::Line { ends: [from, to], color } => {
                let steps = (to - from).abs().max_element().ceil().max(1.0);
                for step in 0..=steps as u32 {
                    let [x, y] = from.lerp(to, step as f32 / steps).to_array().map(|it| it as i32);
                    pixels.fill(x..x + 1, y..y + 1, color, 230);
                }
            }
            Marker::Dot { at, color, .. } => {
                let [x, y] = at.to_array().map(|it| it as i32);
                for (reach, color) in [(DOT + 1, [0; 3]), (DOT, color)] {
                    let around = |middle: i32| middle - reach..middle + reach + 1;
                    pixels.fill(around(x), around(y), color, 255);
                }
            }
        }
    }
    let (mut placed, mut room) = (Vec::<Plate>::new(), pixels.size.area() / PICTURE_SHARE);
    for marker in markers {
        let Marker::Dot { at, color, name } = marker else { continue };
        let name: String = name.chars().take(2 * LONGEST_NAME).collect();
        let (left, top) = (at.x as i32 + DOT + 3, at.y as i32 - LINE_HEIGHT / 2);
        let plate = Plate { left, top, width: plate_width(&name) };
        let room_left = room.checked_sub((plate.width * LINE_HEIGHT) as usize);
        if let Some(room_left) = room_left.filter(|_| !name.is_empty())
            && placed.iter().all(|other| !plate.crowds(other))
        {
            pixels.write((left, top), &name, color.map(|byte| 128 + byte / 2));
            placed.push(plate);
            room = room_left;
        }
    }
}
