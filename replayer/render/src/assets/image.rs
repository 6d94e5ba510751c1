//! Texels in main memory: every stored pixel format as RGBA bytes, and mipmaps.

use std::io::Cursor;

use acreplay_content::{PixelFormat, RenderSurface};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

pub(crate) type Texel = [u8; 4];

/// The longest side of a texture. Every adapter takes this, and retail stops at half of it.
const SIDE_LIMIT: usize = 2048;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Image {
    pub(crate) width: u32,
    pub(crate) height: u32,
    /// Top row first.
    pub(crate) texels: Vec<Texel>,
}

impl Image {
    pub(crate) fn from_fn(width: u32, height: u32, texel: impl Fn(u32, u32) -> Texel) -> Self {
        let texels = (0..width * height).map(|index| texel(index % width, index / width)).collect();
        Self { width, height, texels }
    }

    /// Stands in for a texture that the content lacks or that cannot be decoded.
    pub(crate) fn unresolved() -> Self {
        let magenta = |x, y| (x / 4 + y / 4) % 2 == 0;
        Self::from_fn(
            16,
            16,
            |x, y| if magenta(x, y) { [255, 0, 255, 255] } else { [48, 0, 48, 255] },
        )
    }

    /// `None` if the format is unknown, the size out of range or the data too short.
    /// An index beyond `palette` is transparent black.
    pub(crate) fn decode(stored: &RenderSurface, palette: &[Texel]) -> Option<Self> {
        if stored.format == PixelFormat::Jpeg {
            return jpeg(&stored.data);
        }
        let side = |side| usize::try_from(side).ok().filter(|side| (1..=SIDE_LIMIT).contains(side));
        let (width, height) = (side(stored.width)?, side(stored.height)?);
        let (data, count) = (stored.data.as_slice(), width * height);
        let indexed = |index: u16| palette.get(usize::from(index)).copied().unwrap_or_default();
        let texels = match stored.format {
            PixelFormat::A8R8G8B8 => each(data, count, |[b, g, r, a]| [r, g, b, a]),
            PixelFormat::R8G8B8 => each(data, count, |[b, g, r]| [r, g, b, 255]),
            PixelFormat::LandscapeRgb => each(data, count, |[r, g, b]| [r, g, b, 255]),
            PixelFormat::A8 | PixelFormat::LandscapeAlpha => {
                each(data, count, |[a]| [255, 255, 255, a])
            }
            PixelFormat::R5G6B5 => each(data, count, |word| {
                [widen(word, 11, 5), widen(word, 5, 6), widen(word, 0, 5), 255]
            }),
            PixelFormat::A4R4G4B4 => {
                each(data, count, |word| [8, 4, 0, 12].map(|shift| widen(word, shift, 4)))
            }
            PixelFormat::P8 => each(data, count, |[index]| indexed(index.into())),
            PixelFormat::Index16 => each(data, count, |word| indexed(u16::from_le_bytes(word))),
            PixelFormat::Dxt1 => blocks(data, (width, height), 8, bcdec_rs::bc1),
            PixelFormat::Dxt3 => blocks(data, (width, height), 16, bcdec_rs::bc2),
            PixelFormat::Dxt5 => blocks(data, (width, height), 16, bcdec_rs::bc3),
            _ => None,
        }?;
        Some(Self { width: width as u32, height: height as u32, texels })
    }

    /// The next mipmap: the mean of each two by two texels.
    pub(crate) fn halved(&self) -> Self {
        let (width, height) = ((self.width / 2).max(1), (self.height / 2).max(1));
        let stride = self.width as usize;
        let (right, down) = (usize::from(self.width > 1), usize::from(self.height > 1) * stride);
        Self::from_fn(width, height, |x, y| {
            let at = (y as usize * stride + x as usize) * 2;
            let [a, b] = [self.texels[at], self.texels[at + right]];
            let [c, d] = [self.texels[at + down], self.texels[at + down + right]];
            let mean =
                |i: usize| ((a[i] as u16 + b[i] as u16 + c[i] as u16 + d[i] as u16 + 2) / 4) as u8;
            [mean(0), mean(1), mean(2), mean(3)]
        })
    }

    /// Layers of one array must have one size. In retail they do already.
    pub(crate) fn resized(mut self, width: u32, height: u32) -> Self {
        while self.width >= width * 2 && self.height >= height * 2 {
            self = self.halved();
        }
        if (self.width, self.height) == (width, height) {
            return self;
        }
        Self::from_fn(width, height, |x, y| {
            self.texels[(y * self.height / height * self.width + x * self.width / width) as usize]
        })
    }
}

fn each<const BYTES: usize>(
    data: &[u8],
    count: usize,
    texel: impl Fn([u8; BYTES]) -> Texel,
) -> Option<Vec<Texel>> {
    Some(data.as_chunks().0.get(..count)?.iter().map(|&stored| texel(stored)).collect())
}

/// A bit field of a little-endian word, stretched to a byte.
fn widen(word: [u8; 2], shift: u32, bits: u32) -> u8 {
    let most = (1 << bits) - 1;
    (((u16::from_le_bytes(word) >> shift & most) * 255 + most / 2) / most) as u8
}

fn blocks(
    data: &[u8],
    (width, height): (usize, usize),
    block_bytes: usize,
    decode: fn(&[u8], &mut [u8], usize),
) -> Option<Vec<Texel>> {
    let (across, down) = (width.div_ceil(4), height.div_ceil(4));
    let blocks = data.get(..across * down * block_bytes)?.chunks_exact(block_bytes);
    let stride = across * 4;
    let mut padded = vec![Texel::default(); stride * down * 4];
    for (number, block) in blocks.enumerate() {
        let corner = (number / across * stride + number % across) * 4;
        decode(block, padded[corner..].as_flattened_mut(), stride * 4);
    }
    Some(padded.chunks(stride).take(height).flat_map(|row| &row[..width]).copied().collect())
}

fn jpeg(file: &[u8]) -> Option<Image> {
    let options = DecoderOptions::default()
        .set_max_width(SIDE_LIMIT)
        .set_max_height(SIDE_LIMIT)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(file), options);
    let data = decoder.decode().ok()?;
    let (width, height) = decoder.dimensions().filter(|(width, height)| width * height > 0)?;
    let texels = each(&data, width * height, |[r, g, b]| [r, g, b, 255])?;
    Some(Image { width: width as u32, height: height as u32, texels })
}
