//! The flags that `diff` and `bisect` share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use acreplay_compare::diff::{Diff, Options};
use acreplay_compare::image::{Area, Image};
use acreplay_render::Backend;
use anyhow::{Context, Result, bail};

use crate::flags::{PixelTolerance, share};
use crate::output::{Output, ensure_not_input};

#[derive(clap::Args)]
#[command(next_help_heading = "Comparing")]
pub(super) struct Comparing {
    /// How far a hook's total may move [default: 0; 10 for an observed run]
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    count_tolerance: Option<f64>,
    /// Count only this hook, such as CallPES or GameSky::Draw; may be repeated
    #[arg(long, value_name = "NAME")]
    hook: Vec<String>,
    #[command(flatten)]
    pixels: PixelTolerance,
    /// Judge an area on its own: sky=0,0,1280x280, or sky=mask.png; may be repeated
    #[arg(long, value_name = "NAME=AREA", value_parser = region)]
    region: Vec<(String, Area)>,
    /// Leave out an area: 0,0,200x40, or the light pixels of mask.png; may be repeated
    #[arg(long, value_name = "AREA", value_parser = area)]
    ignore: Vec<Area>,
    /// How much earlier or later than the model a client may have an object [default: 2s]
    #[arg(long, value_name = "TIME", value_parser = crate::serve::duration)]
    loading_time: Option<Duration>,

    /// How many metres a client's object may be from the model's [default: 2]
    #[arg(long, value_name = "METRES", value_parser = metres)]
    distance: Option<f32>,

    /// auto, vulkan, gl, dx12 or metal
    #[arg(long, default_value_t)]
    pub(super) backend: Backend,
    /// Also write a page with charts, both pictures under a slider, and a heat map
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Replace the page if it exists
    #[arg(long)]
    force: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub(super) json: bool,
}

impl Comparing {
    pub(super) fn options(&self) -> Options {
        let mut options = Options::default();
        options.count_tolerance = self.count_tolerance;
        options.hooks.clone_from(&self.hook);
        options.tolerance = self.pixels.tolerance();
        options.regions.clone_from(&self.region);
        options.ignored.clone_from(&self.ignore);
        options.illustrate = self.html.is_some();
        options.backend = self.backend;
        let (state, frames) = (
            &mut options.state,
            self.loading_time.map(|it| (it.as_secs_f64() * 60.0).round() as u64),
        );
        state.loading_frames = frames.unwrap_or(state.loading_frames);
        state.distance = self.distance.unwrap_or(state.distance);
        options
    }

    /// Comes before the slow work, so that a refusal is quick and no earlier page outlives an error.
    pub(super) fn reserve_page(&self, sessions: &[&Path]) -> Result<Page> {
        let Some(path) = &self.html else { return Ok(Page(None)) };
        sessions.iter().try_for_each(|session| ensure_not_input(path, session))?;
        Ok(Page(Some(Output::new(path, self.force)?.removing_earlier()?)))
    }
}

/// Where `--html` goes, if it was given.
#[derive(Default)]
pub(super) struct Page(Option<Output>);

impl Page {
    pub(super) fn write(self, diff: &Diff) -> Result<()> {
        let Some(output) = self.0 else { return Ok(()) };
        output.write(diff.html())?;
        output.commit()
    }
}

fn region(text: &str) -> Result<(String, Area)> {
    match text.split_once('=') {
        Some((name, place)) if !name.trim().is_empty() => {
            Ok((name.trim().to_owned(), area(place)?))
        }
        _ => bail!("expected NAME=X,Y,WIDTHxHEIGHT or NAME=MASK.png, such as sky=0,0,1280x280"),
    }
}

fn area(text: &str) -> Result<Area> {
    if Path::new(text).extension().is_some_and(|it| it.eq_ignore_ascii_case("png")) {
        return Ok(Area::Mask(Image::read(Path::new(text))?));
    }
    Area::rectangle(text)
        .context("expected X,Y,WIDTHxHEIGHT in pixels, such as 0,0,1280x280, or a .png mask")
}

fn metres(text: &str) -> Result<f32> {
    let metres = text.trim_end_matches([' ', 'm']).parse::<f32>().ok();
    metres.filter(|it| it.is_finite() && *it >= 0.0).context("expected metres, such as 2 or 0.5")
}
