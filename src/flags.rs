//! Flags about pictures that several commands share. Those about replaying are `replay::Flags`.

use acreplay_compare::image::Tolerance;
use acreplay_render::{Camera, Hidden, Options, Overlay, Profile, Size};
use anyhow::{Context, Result};

/// How a picture is drawn.
#[derive(clap::Args)]
pub(crate) struct View {
    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH")]
    pub(crate) size: Option<Size>,
    /// The retail rules, or those with multisampling, per-pixel light, shadows and moving water
    #[arg(long, value_name = "faithful|enhanced", default_value_t)]
    pub(crate) profile: Profile,
    /// follow, wide, ground, top, or [LANDBLOCK:]X,Y,Z,HEADING,PITCH[,FOV] in metres and degrees
    #[arg(long, default_value_t, allow_hyphen_values = true)]
    pub(crate) camera: Camera,
}

impl View {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.size = self.size.unwrap_or_default();
        (options.profile, options.camera) = (self.profile, self.camera);
        options
    }
}

/// What is drawn over a picture, and what is left out of it.
#[derive(clap::Args)]
pub(crate) struct Layers {
    /// Mark objects, emitters, tiers or cells
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    overlay: Vec<Overlay>,
    /// Leave out sky, terrain, objects or effects
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    hide: Vec<Hidden>,
}

impl Layers {
    pub(crate) fn over(&self, mut options: Options) -> Options {
        options.overlays = self.overlay.iter().copied().collect();
        options.hidden = self.hide.iter().copied().collect();
        options
    }
}

/// How far two pictures may differ.
#[derive(clap::Args)]
pub(crate) struct PixelTolerance {
    /// How far a pixel may move, out of 255, without counting
    #[arg(long, value_name = "N", default_value_t = Tolerance::default().step)]
    pixel_step: u8,
    /// How much of a region may move by more than that [default: 0.1]
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    pixel_share: Option<f64>,
}

impl PixelTolerance {
    pub(crate) fn tolerance(&self) -> Tolerance {
        let mut tolerance = Tolerance::default();
        tolerance.step = self.pixel_step;
        tolerance.share = self.pixel_share.unwrap_or(tolerance.share);
        tolerance
    }
}

pub(crate) fn share(text: &str) -> Result<f64> {
    let percent = text.trim_end_matches('%').trim().parse::<f64>().ok();
    let percent = percent.filter(|percent| (0.0..=100.0).contains(percent));
    Ok(percent.context("expected a percentage from 0 to 100, such as 10 or 0.5%")? / 100.0)
}
