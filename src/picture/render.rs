//! `acreplay render`

use std::path::PathBuf;
use std::time::Instant;

use acreplay_pictures::{FrameRenderer, PictureQueue};
use acreplay_render::{Backend, Options, Picture, Size};
use acreplay_replayer::{Moment, MomentRange, Percentiles, Replayer};
use acreplay_sim::FrameNumber;
use anyhow::{Context, Result, ensure};

use super::destination::{Format, Reservation, write_png};
use super::keep::Keeping;
use super::report::{Report, Tally, milliseconds};
use crate::flags::{Layers, View};
use crate::output::{Output, cannot_write, ensure_not_input};
use crate::replay::Flags;
use crate::{Verdict, print, progress};

const MOST_PICTURES: u64 = 100_000;
/// With fewer, another device spends longer on loading than it saves.
const PICTURES_FOR_ANOTHER_DEVICE: usize = 60;
const MOST_USUAL_DEVICES: usize = 3;
const SHEET_TILES: u64 = 16;
const SHEET_TILE: Option<Size> = Size::new(480, 270);

/// Draw a frame as a PNG, or a range as numbered PNGs, a contact sheet or a clip
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("when").required(true))]
#[command(after_help = "Examples:\n  \
    acreplay render storm.acr --at burst:1+20s -o storm.png\n  \
    acreplay render storm.acr --range .. --format sheet -o overview.png\n  \
    acreplay render storm.acr --range 2m..2m5s --every 2 --size 640x360 -o storm.mp4")]
pub(crate) struct Args {
    /// The session file
    session: PathBuf,
    /// One frame, time or landmark: 1234, 3m10s, teleport:2+5s, end
    #[arg(long, group = "when", value_name = "MOMENT")]
    at: Option<Moment>,
    /// From A up to but not including B
    #[arg(long, group = "when", value_name = "A..B")]
    range: Option<MomentRange>,
    /// A .png, .apng or .mp4 file. A range makes numbered files of a .png name, or in a folder
    #[arg(short, long, value_name = "OUT", required_unless_present = "save")]
    output: Option<PathBuf>,
    /// Keep the pictures in the session, as the baseline for diff and bisect
    #[arg(long, conflicts_with_all = ["overlay", "hide"])]
    save: bool,
    /// The step through the range, in frames or as a time [default: 1; 16 tiles for a sheet]
    #[arg(long, conflicts_with = "at", value_name = "STEP", value_parser = step)]
    every: Option<u64>,
    /// What to write [default: by the extension]. A sheet's tiles are 480x270 without --size
    #[arg(long, ignore_case = true, requires = "output")]
    format: Option<Format>,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    layers: Layers,
    /// Also write a PNG coloured by what each pixel shows: sky, terrain, water, object or effect
    #[arg(long, conflicts_with = "range", requires = "output", value_name = "FILE")]
    ids: Option<PathBuf>,
    /// auto, vulkan, gl, dx12 or metal
    #[arg(long, default_value_t)]
    backend: Backend,
    /// Pictures of a range to draw at a time, up to 8 [default: 2 from 60 pictures, 3 from 120]
    #[arg(short, long, conflicts_with = "at", value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=8))]
    jobs: Option<u8>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    replay: Flags,
}

fn step(text: &str) -> Result<u64> {
    let frames = text.parse::<Moment>().ok().and_then(|moment| moment.fixed_frame());
    let frames = frames.map(|frames| frames.0).filter(|&frames| frames > 0);
    frames.context("expected at least one frame, as a number (30) or a time (5s)")
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let started = Instant::now();
    let Some(output) = &args.output else { return only_save(args) };
    let format = args.format.map_or_else(|| Format::of(output), Ok)?;
    let replayer = args.replay.open(&args.session)?;
    let frames = args.frames(&replayer, format)?;
    let is_series = format != Format::Png;
    for output in args.ids.iter().chain([output]) {
        ensure_not_input(output, &args.session)?;
    }
    let place = match args.range.is_some() && !is_series {
        true => Reservation::numbered(output, &frames, args.force)?,
        false => Reservation::one_file(output, format, args.force)?,
    };
    ensure!(args.ids.as_ref() != Some(output), "--ids and --output name the same file");
    let ids_output = args.ids.as_ref().map(|path| Output::new(path, args.force)).transpose()?;

    let keeping = args.save.then(|| args.keeping(&replayer, &frames, format)).transpose()?;

    let (mut renderer, options) =
        (FrameRenderer::new(&replayer, args.backend)?, args.options(format));
    let (mut replay, mut tally, mut times) = (replayer.start(), Tally::default(), Vec::new());
    let usual = (1 + frames.len() / PICTURES_FOR_ANOTHER_DEVICE).min(MOST_USUAL_DEVICES);
    let devices = args.jobs.map_or(usual, usize::from).min(frames.len());
    let (mut queue, mut unqueued) =
        (PictureQueue::new(&renderer, options, devices)?, frames.iter());
    let mut draw = |renderer: &mut FrameRenderer, frame: FrameNumber| -> Result<Picture> {
        while queue.has_room()
            && let Some(&next) = unqueued.next()
        {
            queue.push(renderer, replay.run_to(next)?);
        }
        let (picture, time) = queue.pop(renderer).context("no frame is left to draw")??;
        times.push(time.as_micros() as u64);
        tally.add(frame, &picture);
        Ok(picture)
    };
    let mut shot = draw(&mut renderer, frames[0])?;
    let bar = progress::bar("Rendering", frames.len() as u64);
    let first_picture_ms = milliseconds(started.elapsed());
    let series = renderer.metadata(
        describe(&frames),
        args.view.camera.to_string(),
        &options,
        shot.content_hash,
    );
    let failure = || cannot_write(output);
    let mut destination = place.open(&frames, options.size, &series).with_context(failure)?;
    for (number, &frame) in frames.iter().enumerate() {
        if number > 0 {
            shot = draw(&mut renderer, frame)?;
        }
        let metadata = renderer.metadata(
            frame.to_string(),
            shot.camera.to_string(),
            &options,
            shot.content_hash,
        );
        destination
            .push(&shot.pixels, &format!("{frame}  {}", frame.clock()), &metadata)
            .with_context(failure)?;
        if let Some((output, ids)) = ids_output.as_ref().zip(shot.ids.as_ref()) {
            write_png(output.draft(), &ids.false_color(), &metadata)
                .with_context(|| cannot_write(output.draft()))?;
        }
        bar.inc(1);
    }
    let saved = keeping.map(|keeping| keeping.finish(&replayer)).transpose()?;
    let files = destination.finish(&series)?;
    ids_output.map(Output::commit).transpose()?;
    drop(bar);

    let report = Report {
        files: files.iter().map(|file| file.display().to_string()).collect(),
        ids_file: args.ids.as_ref().map(|file| file.display().to_string()),
        saved,
        format,
        size: options.size.to_string(),
        profile: args.view.profile.to_string(),
        adapter: renderer.adapter().to_owned(),
        content: replayer.content_origin().label(),
        content_caveat: replayer.content_origin().caveat(),
        origin: replayer.content_origin(),
        tally,
        first_picture_ms,
        // A device's first picture also compiles shaders and loads everything in view.
        frame_time_ms: Percentiles::of(times.split_off(devices.min(frames.len() - 1))),
    };
    print::either(args.json, &report, &report)?;
    Ok(Verdict::Fine)
}

fn only_save(args: &Args) -> Result<Verdict> {
    let replayer = args.replay.open(&args.session)?;
    let frames = args.frames(&replayer, Format::Png)?;
    let saved = args.keeping(&replayer, &frames, Format::Png)?.finish(&replayer)?;
    print::either(args.json, &serde_json::json!({ "saved": saved }), &saved)?;
    Ok(Verdict::Fine)
}

impl Args {
    fn options(&self, format: Format) -> Options {
        let mut options = self.layers.over(self.view.options());
        let tile = SHEET_TILE.filter(|_| format == Format::Sheet);
        options.size = self.view.size.or(tile).unwrap_or_default();
        options.ids = self.ids.is_some();
        options
    }

    fn keeping(
        &self,
        replayer: &Replayer,
        frames: &[FrameNumber],
        format: Format,
    ) -> Result<Keeping> {
        Keeping::draw(replayer, frames, self.options(format), self.backend)
    }

    /// At least one.
    fn frames(&self, replayer: &Replayer, format: Format) -> Result<Vec<FrameNumber>> {
        if let Some(moment) = &self.at {
            return Ok(vec![replayer.frame_at(moment)?]);
        }
        let range = replayer.frames_in(&self.range.clone().unwrap_or_default())?;
        let length = range.end.0 - range.start.0;
        let spread = if format == Format::Sheet { length.div_ceil(SHEET_TILES) } else { 1 };
        let every = self.every.unwrap_or(spread);
        let count = length.div_ceil(every);
        ensure!(
            count <= MOST_PICTURES,
            "that is {count} pictures, and the limit is {MOST_PICTURES}; shorten --range or raise \
             --every"
        );
        Ok((0..count).map(|number| FrameNumber(range.start.0 + number * every)).collect())
    }
}

/// As `--range` and `--every` would give them.
fn describe(frames: &[FrameNumber]) -> String {
    match frames {
        [first, second, ..] => {
            let every = second.0 - first.0;
            format!("{first}..{} every {every}", first.0 + (frames.len() as u64 - 1) * every + 1)
        }
        _ => frames.iter().map(ToString::to_string).collect(),
    }
}
