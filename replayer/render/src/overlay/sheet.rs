//! Many pictures as one.

use super::text::LINE_HEIGHT;
use crate::{Pixels, Size};

const BORDER: u32 = 4;
const BACKGROUND: [u8; 4] = [24, 24, 28, 255];

/// A grid of captioned tiles, about as many across as down.
pub struct ContactSheet {
    pixels: Pixels,
    /// A tile with its caption and one border.
    pitch: (u32, u32),
    columns: u32,
    filled: u32,
}

impl ContactSheet {
    /// `None` if a side would exceed [`Size::LIMIT`].
    pub fn new(tile: Size, tiles: u32) -> Option<Self> {
        let columns = tiles.checked_sub(1)?.isqrt() + 1;
        let pitch = (tile.width() + BORDER, tile.height() + LINE_HEIGHT as u32 + BORDER);
        let size =
            Size::new(columns * pitch.0 + BORDER, tiles.div_ceil(columns) * pitch.1 + BORDER)?;
        let pixels = Pixels { size, rgba: BACKGROUND.repeat(size.area()) };
        Some(Self { pixels, pitch, columns, filled: 0 })
    }

    /// Fills the next tile, in reading order. What does not fit on the sheet is cut off.
    pub fn push(&mut self, tile: &Pixels, caption: &str) {
        let left = BORDER + self.filled % self.columns * self.pitch.0;
        let top = BORDER + self.filled / self.columns * self.pitch.1;
        let width = tile.size.width() as usize * 4;
        let kept = width.min((self.pitch.0 - BORDER) as usize * 4);
        for (y, row) in (top..).zip(tile.rgba.chunks_exact(width)) {
            if let Some(index) = self.pixels.size.index(left, y) {
                self.pixels.rgba[index * 4..][..kept].copy_from_slice(&row[..kept]);
            }
        }
        let below = (left as i32, (top + tile.size.height()) as i32);
        self.pixels.write(below, caption, [230; 3]);
        self.filled += 1;
    }

    pub fn pixels(&self) -> &Pixels {
        &self.pixels
    }
}
