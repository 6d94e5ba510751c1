//! The flags that `diff` and `bisect` share.

use std::path::{Path, PathBuf};

use acreplay_compare::diff::{Diff, Options};
use acreplay_compare::image::{Area, Image, Tolerance};
use acreplay_render::Backend;
use anyhow::{Context, Result, bail};

use crate::output::Output;

#[derive(clap::Args)]
#[command(next_help_heading = "Comparing")]
pub(super) struct Comparing {
    /// How far a hook's total may move [default: 0; 10 for an observed run]
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    count_tolerance: Option<f64>,
    /// Count only this hook, such as CallPES or GameSky::Draw; may be repeated
    #[arg(long, value_name = "NAME")]
    hook: Vec<String>,
    /// How far a pixel may move, out of 255, without counting
    #[arg(long, value_name = "N", default_value_t = Tolerance::default().step)]
    pixel_step: u8,
    /// How much of a region may move by more than that [default: 0.1]
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    pixel_share: Option<f64>,
    /// Judge an area on its own: sky=0,0,1280x280, or sky=mask.png; may be repeated
    #[arg(long, value_name = "NAME=AREA", value_parser = region)]
    region: Vec<(String, Area)>,
    /// Leave out an area: 0,0,200x40, or the light pixels of mask.png; may be repeated
    #[arg(long, value_name = "AREA", value_parser = area)]
    ignore: Vec<Area>,
    /// auto, vulkan, gl, dx12 or metal
    #[arg(long, default_value_t)]
    pub(super) backend: Backend,
    /// Also write a page with charts, both pictures under a slider, and a heat map
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Replace the page if it exists
    #[arg(long)]
    force: bool,
    /// Print the report as JSON
    #[arg(long)]
    pub(super) json: bool,
}

impl Comparing {
    pub(super) fn options(&self) -> Options {
        let mut options = Options::default();
        options.count_tolerance = self.count_tolerance;
        options.hooks.clone_from(&self.hook);
        options.tolerance.step = self.pixel_step;
        options.tolerance.share = self.pixel_share.unwrap_or(options.tolerance.share);
        options.regions.clone_from(&self.region);
        options.ignored.clone_from(&self.ignore);
        options.illustrate = self.html.is_some();
        options.backend = self.backend;
        options
    }

    /// Comes before the slow work, so that a refusal is quick.
    pub(super) fn reserve_page(&self) -> Result<Page> {
        Ok(Page(self.html.as_ref().map(|path| Output::new(path, self.force)).transpose()?))
    }
}

/// Where `--html` goes, if it was given.
pub(super) struct Page(Option<Output>);

impl Page {
    pub(super) fn write(self, diff: &Diff) -> Result<()> {
        let Some(output) = self.0 else { return Ok(()) };
        std::fs::write(output.draft(), diff.html()).context("cannot write the page")?;
        output.commit()
    }
}

fn share(text: &str) -> Result<f64> {
    let percent = text.trim_end_matches('%').trim().parse::<f64>().ok();
    let percent = percent.filter(|percent| (0.0..=100.0).contains(percent));
    Ok(percent.context("expected a percentage from 0 to 100, such as 10 or 0.5%")? / 100.0)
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
    let numbers = text.split([',', 'x', 'X', '×']).map(|number| number.trim().parse().ok());
    match numbers.collect::<Option<Vec<u32>>>().as_deref() {
        Some(&[x, y, width @ 1..=u32::MAX, height @ 1..=u32::MAX]) => {
            Ok(Area::Rectangle { x, y, width, height })
        }
        _ => bail!("expected X,Y,WIDTHxHEIGHT in pixels, such as 0,0,1280x280, or a .png mask"),
    }
}
