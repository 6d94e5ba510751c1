//! Lines of text on a dark plate.

use std::ops::Range;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::Pixels;

const WEIGHT: FontWeight = FontWeight::Regular;
const HEIGHT: RasterHeight = RasterHeight::Size16;
const ADVANCE: i32 = get_raster_width(WEIGHT, HEIGHT) as i32;
const MARGIN: i32 = 3;
pub(super) const LINE_HEIGHT: i32 = HEIGHT.val() as i32;

pub(super) fn plate_width(text: &str) -> i32 {
    text.chars().count() as i32 * ADVANCE + 2 * MARGIN
}

impl Pixels {
    /// Writes lines in the bottom left corner, as far as they fit.
    pub fn caption(&mut self, text: &str) {
        for (row, line) in (1..).zip(text.lines().rev()) {
            self.write((0, self.size.height() as i32 - row * LINE_HEIGHT), line, [255; 3]);
        }
    }

    /// Characters beyond Latin-1 become question marks.
    pub(super) fn write(&mut self, (left, top): (i32, i32), text: &str, color: [u8; 3]) {
        self.fill(left..left + plate_width(text), top..top + LINE_HEIGHT, [0; 3], 170);
        for (column, character) in (0..).zip(text.chars()) {
            let glyph = [character, '?'].into_iter().find_map(|c| get_raster(c, WEIGHT, HEIGHT));
            for (y, row) in (0..).zip(glyph.iter().flat_map(|glyph| glyph.rows())) {
                for (x, &ink) in (0..).zip(row) {
                    self.blend(left + MARGIN + column * ADVANCE + x, top + y, color, ink);
                }
            }
        }
    }

    pub(super) fn fill(
        &mut self,
        columns: Range<i32>,
        rows: Range<i32>,
        color: [u8; 3],
        alpha: u8,
    ) {
        for y in rows {
            for x in columns.clone() {
                self.blend(x, y, color, alpha);
            }
        }
    }

    fn blend(&mut self, x: i32, y: i32, color: [u8; 3], alpha: u8) {
        // A negative coordinate becomes too large.
        let Some(index) = self.size.index(x as u32, y as u32) else { return };
        let alpha = u16::from(alpha);
        for (old, new) in self.rgba[index * 4..].iter_mut().zip(color) {
            *old = ((u16::from(*old) * (255 - alpha) + u16::from(new) * alpha + 127) / 255) as u8;
        }
    }
}
