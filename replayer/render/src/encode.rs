//! PNG files, still and animated.

use std::io::Write;

use acreplay_sim::FrameNumber;

use crate::{Error, Pixels, Size};

/// Keywords and their texts, which a PNG keeps as iTXt chunks.
pub type Metadata<'a> = &'a [(&'a str, String)];

impl Pixels {
    pub fn write_png(&self, file: impl Write, metadata: Metadata) -> Result<(), Error> {
        let _span = tracing::info_span!("write_png").entered();
        let mut writer = encoder(file, self.size, metadata)?.write_header()?;
        writer.write_image_data(&self.rgb())?;
        Ok(writer.finish()?)
    }

    fn rgb(&self) -> Vec<u8> {
        let pixels = self.rgba.as_chunks().0.iter();
        pixels.map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>().into_flattened()
    }
}

/// An animated PNG that loops, written one picture at a time.
pub struct Animation<W: Write>(png::Writer<W>);

impl<W: Write> Animation<W> {
    /// For exactly `pictures` pictures, each shown for as long as `frames_each` frames last.
    pub fn new(
        file: W,
        size: Size,
        pictures: u32,
        frames_each: u16,
        metadata: Metadata,
    ) -> Result<Self, Error> {
        let mut encoder = encoder(file, size, metadata)?;
        encoder.set_animated(pictures, 0)?;
        encoder.set_frame_delay(frames_each, FrameNumber::PER_SECOND as u16)?;
        encoder.validate_sequence(true);
        Ok(Self(encoder.write_header()?))
    }

    pub fn push(&mut self, pixels: &Pixels) -> Result<(), Error> {
        Ok(self.0.write_image_data(&pixels.rgb())?)
    }

    pub fn finish(self) -> Result<(), Error> {
        Ok(self.0.finish()?)
    }
}

fn encoder<W: Write>(
    file: W,
    size: Size,
    metadata: Metadata,
) -> Result<png::Encoder<'static, W>, Error> {
    let mut encoder = png::Encoder::new(file, size.width(), size.height());
    encoder.set_color(png::ColorType::Rgb);
    // The default level takes longer than drawing the picture.
    encoder.set_compression(png::Compression::Fast);
    for (keyword, text) in metadata {
        encoder.add_itxt_chunk((*keyword).to_owned(), text.clone())?;
    }
    Ok(encoder)
}
