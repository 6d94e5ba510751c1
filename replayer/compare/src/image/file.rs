//! Reading and writing PNG files.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;

use acreplay_render::Size;
use png::{ColorType, Transformations};

use super::{Image, Regions};

/// The compressed text that holds a digit for the region of each pixel.
const REGIONS: &str = "Regions";
/// The compressed text that holds a summary of each record that was drawn.
pub(crate) const RECORDS: &str = "Records";
const LONGEST_RECORDS: usize = 16 << 20;

#[derive(Debug, thiserror::Error)]
#[error("{name}: {cause}")]
#[non_exhaustive]
pub struct ImageError {
    pub(crate) name: String,
    pub(crate) cause: String,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("cannot be read: {0}")]
    Io(#[from] std::io::Error),
    #[error("not a whole PNG picture: {0}")]
    Decoding(#[from] png::DecodingError),
    #[error("it is {0}x{1}, and the limit is {limit} pixels each way", limit = Size::LIMIT)]
    TooLarge(u32, u32),
}

fn named<T>(name: impl ToString, result: Result<T, impl ToString>) -> Result<T, ImageError> {
    result.map_err(|cause| ImageError { name: name.to_string(), cause: cause.to_string() })
}

impl Image {
    /// A PNG of any colour type. Alpha counts only if it is used as a mask, since a screenshot of a
    /// window may hold anything there. An animation gives its first picture.
    pub fn read(path: &Path) -> Result<Self, ImageError> {
        let file = File::open(path).map_err(Cause::from);
        named(path.display(), file.and_then(|file| decode(BufReader::new(file))))
    }

    /// As [`Image::read`]. An error is given under `name`.
    #[doc(hidden)]
    pub fn from_png(name: &str, png: &[u8]) -> Result<Self, ImageError> {
        named(name, decode(Cursor::new(png)))
    }

    /// An opaque PNG that reads back with the same texts and regions.
    pub fn to_png(&self) -> Result<Vec<u8>, ImageError> {
        named("cannot make a PNG", self.encode())
    }

    fn encode(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size.width(), self.size.height());
        encoder.set_color(ColorType::Rgb);
        for (keyword, text) in &self.texts {
            match keyword.as_str() {
                RECORDS => encoder.add_ztxt_chunk(keyword.clone(), text.clone())?,
                _ => encoder.add_itxt_chunk(keyword.clone(), text.clone())?,
            }
        }
        if let Some(regions) = &self.regions {
            encoder.add_ztxt_chunk(REGIONS.to_owned(), regions.digits())?;
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}

fn decode(source: impl BufRead + Seek) -> Result<Image, Cause> {
    let _span = tracing::info_span!("read png").entered();
    let mut decoder = png::Decoder::new(source);
    decoder.set_transformations(Transformations::normalize_to_color8());
    let (width, height) = decoder.read_header_info()?.size();
    let size = Size::new(width, height).ok_or(Cause::TooLarge(width, height))?;
    let mut reader = decoder.read_info()?;
    let channels = reader.output_color_type().0.samples();
    let mut samples = vec![0; width as usize * height as usize * channels];
    reader.next_frame(&mut samples)?;
    reader.finish()?;
    let color = |pixel: &[u8]| pixel.first_chunk().copied().unwrap_or([pixel[0]; 3]);
    let pixels: Vec<_> = samples.chunks_exact(channels).map(color).collect();
    let has_alpha = matches!(channels, 2 | 4);
    let alpha = has_alpha.then(|| samples.chunks_exact(channels).map(|it| it[channels - 1]));
    let alpha = alpha.filter(|all| all.clone().any(|it| it < u8::MAX)).map(Vec::from_iter);

    // Other programs' texts need not be readable for the picture to be.
    let info = reader.info();
    let plain = info.uncompressed_latin1_text.iter().map(|it| (&it.keyword, it.text.clone()));
    let unicode = info.utf8_text.iter().filter(|it| !it.compressed);
    let unicode = unicode.filter_map(|it| Some((&it.keyword, it.get_text().ok()?)));
    let compressed = |keyword: &str, limit: usize| {
        let mut chunk =
            info.compressed_latin1_text.iter().find(|it| it.keyword == keyword)?.clone();
        chunk.decompress_text_with_limit(limit).ok()?;
        chunk.get_text().ok()
    };
    let mut texts: BTreeMap<_, _> =
        plain.chain(unicode).map(|(keyword, text)| (keyword.clone(), text)).collect();
    texts.extend(compressed(RECORDS, LONGEST_RECORDS).map(|text| (RECORDS.to_owned(), text)));
    let regions =
        compressed(REGIONS, pixels.len() + 1).and_then(|it| Regions::from_digits(&it, size));
    Ok(Image { size, pixels, alpha, texts, regions })
}
