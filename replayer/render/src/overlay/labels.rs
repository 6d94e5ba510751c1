//! The names over placeholders.

use glam::Vec2;

use super::text::{LINE_HEIGHT, plate_width};
use crate::{IdBuffer, Pixels};

pub(super) const LONGEST_NAME: usize = 24;
/// A label climbs this many rows at most to find room.
const ROWS: i32 = 5;
/// Labels cover at most one part in this many of a picture.
const PICTURE_SHARE: usize = 14;
const GAP: i32 = 2;

pub(crate) struct Label {
    pub(crate) text: String,
    pub(crate) color: [u8; 3],
    /// The pixel at the top of the object.
    pub(crate) anchor: Vec2,
    /// The object's number in the id buffer.
    pub(crate) subject: u32,
}

pub(super) struct Plate {
    pub(super) left: i32,
    pub(super) top: i32,
    pub(super) width: i32,
}

impl Plate {
    pub(super) fn crowds(&self, other: &Self) -> bool {
        (self.top - other.top).abs() < LINE_HEIGHT + GAP
            && self.left < other.left + other.width + GAP
            && other.left < self.left + self.width + GAP
    }
}

/// Labels the objects that can be seen, the largest in the picture first, while there is room.
pub(crate) fn place_labels(pixels: &mut Pixels, ids: &IdBuffer, mut labels: Vec<Label>) {
    let coverage = ids.coverage();
    labels.retain(|label| coverage[label.subject as usize] > 0);
    labels.sort_by_key(|label| std::cmp::Reverse(coverage[label.subject as usize]));
    let (right, bottom) = (pixels.size.width() as i32, pixels.size.height() as i32);
    let mut room = pixels.size.area() / PICTURE_SHARE;
    let mut placed: Vec<(Plate, (i32, i32), Label)> = Vec::new();
    for mut label in labels {
        if let Some((cut, _)) = label.text.char_indices().nth(LONGEST_NAME) {
            label.text.replace_range(cut.., "..");
        }
        let width = plate_width(&label.text);
        let Some(room_left) = room.checked_sub((width * LINE_HEIGHT) as usize) else { continue };
        let (x, y) =
            ((label.anchor.x as i32).clamp(0, right), (label.anchor.y as i32).clamp(0, bottom));
        let left = (x - width / 2).min(right - width).max(0);
        let free = (1..=ROWS)
            .map(|row| Plate { left, top: y - row * (LINE_HEIGHT + GAP) - GAP, width })
            .take_while(|plate| plate.top >= 0)
            .find(|plate| placed.iter().all(|(other, ..)| !plate.crowds(other)));
        if let Some(plate) = free {
            room = room_left;
            placed.push((plate, (x, y), label));
        }
    }
    // Every line goes under every plate.
    for (plate, (x, y), label) in &placed {
        pixels.fill(*x..x + 1, plate.top + LINE_HEIGHT..*y, label.color, 200);
    }
    for (plate, _, label) in &placed {
        pixels.write((plate.left, plate.top), &label.text, label.color.map(|byte| 128 + byte / 2));
    }
}
