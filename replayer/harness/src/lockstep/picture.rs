//! A picture as the client presented it.

use acreplay_preload::wire::Layout;

pub(super) struct Picture {
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) layout: Layout,
    pub(super) pixels: Vec<u8>,
}

impl Picture {
    /// Opaque, as a window shows it, and without texts: the same pixels give the same file.
    pub(super) fn to_png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut rows: Vec<_> = self.pixels.chunks((self.width as usize * 4).max(1)).collect();
        if self.layout == Layout::RgbaUpwards {
            rows.reverse();
        }
        let color = |pixel @ &[a, b, c, _]: &[u8; 4]| {
            let tenths =
                |shifts: [u32; 3]| shifts.map(|by| (u32::from_le_bytes(*pixel) >> by) as u8);
            match self.layout {
                Layout::Rgba | Layout::RgbaUpwards => [a, b, c],
                Layout::Bgra => [c, b, a],
                Layout::Rgb10 => tenths([2, 12, 22]),
                Layout::Bgr10 => tenths([22, 12, 2]),
            }
        };
        let rgb: Vec<_> = rows.into_iter().flat_map(|row| row.as_chunks().0).map(color).collect();
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(rgb.as_flattened())?;
        writer.finish()?;
        Ok(file)
    }
}
