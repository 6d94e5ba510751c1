//! The pictures of an animated PNG, one at a time.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use acreplay_render::Size;
use png::{BlendOp, DisposeOp, Transformations};

use crate::image::Image;

const MOST_PICTURES: u32 = 3600;

pub(super) struct Clip {
    reader: png::Reader<BufReader<File>>,
    size: Size,
    canvas: Vec<[u8; 3]>,
    left: u32,
    seconds: f64,
}

impl Clip {
    pub(super) fn open(path: &Path, size: Size) -> Result<Self, String> {
        let file = File::open(path).map_err(|error| error.to_string())?;
        let mut decoder = png::Decoder::new(BufReader::new(file));
        decoder
            .set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
        let reader = decoder.read_info().map_err(|error| error.to_string())?;
        let left = reader.info().animation_control.map_or(0, |it| it.num_frames);
        if reader.info().size() != (size.width(), size.height()) || left > MOST_PICTURES {
            return Err(format!(
                "a clip has at most {MOST_PICTURES} pictures, of its viewport's size"
            ));
        }
        let canvas = vec![[0; 3]; size.width() as usize * size.height() as usize];
        Ok(Self { reader, size, canvas, left, seconds: 0.0 })
    }

    fn picture(&mut self) -> Result<(f64, Image), png::DecodingError> {
        let mut samples = vec![0; self.canvas.len() * 4];
        // A picture before the first frame is for viewers that do not animate.
        let (output, control) = loop {
            let output = self.reader.next_frame(&mut samples)?;
            if let Some(control) = self.reader.info().frame_control {
                break (output, control);
            }
        };
        let (width, channels) = (self.size.width() as usize, output.color_type.samples());
        let mut shown = self.canvas.clone();
        let rows = samples.chunks(output.line_size).take(output.height as usize);
        for (y, row) in (control.y_offset as usize..).zip(rows) {
            for (x, pixel) in (control.x_offset as usize..).zip(row.chunks(channels)) {
                let (index, color) =
                    (y * width + x, pixel.first_chunk().unwrap_or(&[pixel[0]; 3]).to_owned());
                let alpha =
                    if control.blend_op == BlendOp::Over { pixel[channels - 1] } else { 255 };
                shown[index] = [0, 1, 2].map(|c| blend(shown[index][c], color[c], alpha));
                match control.dispose_op {
                    DisposeOp::None => self.canvas[index] = shown[index],
                    DisposeOp::Background => self.canvas[index] = [0; 3],
                    DisposeOp::Previous => {}
                }
            }
        }
        let start = self.seconds;
        let per_second = if control.delay_den == 0 { 100 } else { control.delay_den };
        self.seconds += f64::from(control.delay_num) / f64::from(per_second);
        Ok((start, Image::from_fn(self.size, |x, y| shown[y as usize * width + x as usize])))
    }
}

fn blend(under: u8, over: u8, alpha: u8) -> u8 {
    let alpha = u32::from(alpha);
    ((u32::from(over) * alpha + u32::from(under) * (255 - alpha)) / 255) as u8
}

/// Each picture with the seconds from the start of the clip to it.
impl Iterator for Clip {
    type Item = Result<(f64, Image), String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        Some(self.picture().map_err(|error| error.to_string()))
    }
}
