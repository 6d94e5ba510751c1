//! Where pictures go: PNG files, a contact sheet, an animated PNG or a video.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use acreplay_render::{Animation, ContactSheet, Metadata, Pixels, Size};
use acreplay_sim::FrameNumber;
use anyhow::{Context, Result, bail};

use super::video::Video;
use crate::output::{Output, cannot_write, put_in_place};

/// A clip shows each picture for at most this many frames, so a sparse range is a time-lapse.
const LONGEST_HOLD: u64 = 6;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Format {
    /// One PNG for each picture
    Png,
    /// One PNG with the pictures in a grid
    Sheet,
    /// An animated PNG
    Apng,
    /// A video, made by ffmpeg
    Mp4,
}

impl Format {
    pub(super) fn of(path: &Path) -> Result<Self> {
        let extension =
            path.extension().filter(|_| !path.is_dir()).map(|it| it.to_ascii_lowercase());
        match extension.as_ref().map(|extension| extension.to_str()) {
            None | Some(Some("png")) => Ok(Self::Png),
            Some(Some("apng")) => Ok(Self::Apng),
            Some(Some("mp4")) => Ok(Self::Mp4),
            _ => bail!(
                "{}: name a .png, .apng or .mp4 file or a folder, or choose with --format",
                path.display()
            ),
        }
    }
}

/// Files that may be written. Reserving them comes before the slow work, so a refusal is quick.
pub(super) struct Reservation {
    output: Output,
    files: Vec<PathBuf>,
    /// `None` for numbered PNGs.
    format: Option<Format>,
    force: bool,
}

/// Nothing appears until [`Destination::finish`].
pub(super) struct Destination {
    // First, so that its files are closed before their folder is removed.
    kind: Kind,
    place: Reservation,
}

enum Kind {
    Single,
    /// Drafted side by side, and moved into place at the end.
    Numbered {
        written: usize,
    },
    Sheet(ContactSheet),
    Animation(Animation<BufWriter<File>>),
    Video(Video),
}

impl Reservation {
    pub(super) fn one_file(path: &Path, format: Format, force: bool) -> Result<Self> {
        let output = Output::new(path, force)?;
        Ok(Self { output, files: vec![path.to_owned()], format: Some(format), force })
    }

    /// `shot.png` gives `shot-000120.png` for frame 120, and a folder `frame-000120.png` in it.
    pub(super) fn numbered(path: &Path, frames: &[FrameNumber], force: bool) -> Result<Self> {
        let is_folder = path.is_dir() || path.extension().is_none();
        if is_folder && path.is_file() {
            bail!("{} is a file; numbered pictures need a folder or a .png name", path.display());
        }
        let pattern = if is_folder { path.join("frame.png") } else { path.to_owned() };
        let name = |frame: &FrameNumber| {
            let mut name = pattern.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{:06}.png", frame.0));
            pattern.with_file_name(name)
        };
        let files: Vec<PathBuf> = frames.iter().map(name).collect();
        // A file in the way is the one to be refused, and a new folder is drafted beside its place.
        let in_the_way = files.iter().find(|file| file.is_dir() || (file.exists() && !force));
        let first = files.first().filter(|_| !is_folder || path.exists());
        let output = Output::new(in_the_way.or(first).map_or(path, PathBuf::as_path), force)?;
        Ok(Self { output, files, format: None, force })
    }

    /// `metadata` describes the whole series.
    pub(super) fn open(
        self,
        frames: &[FrameNumber],
        size: Size,
        metadata: Metadata,
    ) -> Result<Destination> {
        let (count, draft) = (frames.len() as u32, self.output.draft());
        let hold = match frames {
            [first, second, ..] => (second.0 - first.0).min(LONGEST_HOLD) as u16,
            _ => 1,
        };
        let kind = match self.format {
            None => Kind::Numbered { written: 0 },
            Some(Format::Png) => Kind::Single,
            Some(Format::Sheet) => {
                Kind::Sheet(ContactSheet::new(size, count).with_context(|| {
                    let limit = Size::LIMIT;
                    format!(
                        "{count} pictures of {size} make a sheet over {limit} pixels across; raise \
                     --every or lower --size"
                    )
                })?)
            }
            Some(Format::Apng) => Kind::Animation(Animation::new(
                BufWriter::new(File::create(draft)?),
                size,
                count,
                hold,
                metadata,
            )?),
            Some(Format::Mp4) => Kind::Video(Video::start(draft, size, hold, metadata)?),
        };
        Ok(Destination { kind, place: self })
    }
}

impl Destination {
    pub(super) fn push(
        &mut self,
        pixels: &Pixels,
        caption: &str,
        metadata: Metadata,
    ) -> Result<()> {
        match &mut self.kind {
            Kind::Single => write_png(self.place.output.draft(), pixels, metadata)?,
            Kind::Numbered { written } => {
                write_png(&numbered_draft(&self.place.output, *written), pixels, metadata)?;
                *written += 1;
            }
            Kind::Sheet(sheet) => sheet.push(pixels, caption),
            Kind::Animation(animation) => animation.push(pixels)?,
            Kind::Video(video) => video.push(pixels)?,
        }
        Ok(())
    }

    /// Returns the files written.
    pub(super) fn finish(self, metadata: Metadata) -> Result<Vec<PathBuf>> {
        let failure = || cannot_write(self.place.output.draft());
        match self.kind {
            Kind::Single => {}
            Kind::Numbered { .. } => {
                let drafts = (0..).map(|number| numbered_draft(&self.place.output, number));
                let moves = drafts.zip(self.place.files.iter().map(PathBuf::as_path));
                put_in_place(&moves.collect::<Vec<_>>(), self.place.force)?;
                return Ok(self.place.files);
            }
            Kind::Sheet(sheet) => write_png(self.place.output.draft(), sheet.pixels(), metadata)
                .with_context(failure)?,
            Kind::Animation(animation) => animation.finish().with_context(failure)?,
            Kind::Video(video) => video.finish().with_context(failure)?,
        }
        self.place.output.commit()?;
        Ok(self.place.files)
    }
}

fn numbered_draft(output: &Output, number: usize) -> PathBuf {
    output.draft().with_file_name(number.to_string())
}

pub(super) fn write_png(path: &Path, pixels: &Pixels, metadata: Metadata) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    pixels.write_png(&mut file, metadata)?;
    Ok(file.flush()?)
}
