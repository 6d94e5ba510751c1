//! What one pixel of a frame shows.

use std::str::FromStr;

use acreplay_pictures::FrameRenderer;
use acreplay_render::{Backend, Shown};
use acreplay_replayer::Replayer;
use acreplay_sim::{Owner, Simulation};
use anyhow::{Context, Result};
use serde::Serialize;

use crate::flags::{Layers, View};

#[derive(clap::Args)]
#[command(next_help_heading = "The picture, for --pixel and for portals (as for `render`)")]
pub(super) struct Viewer {
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    layers: Layers,
    /// auto, vulkan, gl, dx12 or metal
    #[arg(long, default_value_t)]
    backend: Backend,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Point {
    x: u32,
    y: u32,
}

impl FromStr for Point {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok();
        let point = text.split_once(',').and_then(|(x, y)| number(x).zip(number(y)));
        point.map(|(x, y)| Self { x, y }).ok_or("expected two whole numbers, such as 640,360")
    }
}

#[derive(Serialize, derive_more::Display)]
#[display("pixel {},{} ({color})", point.x, point.y)]
pub(super) struct Pixel {
    #[serde(flatten)]
    point: Point,
    color: String,
    #[serde(flatten)]
    pub(super) shown: Shown,
}

impl Viewer {
    pub(super) fn is_behind_portals(
        &self,
        replayer: &Replayer,
        simulation: &Simulation,
        owner: Owner,
    ) -> Result<Option<bool>> {
        Ok(FrameRenderer::is_behind_portals(
            replayer,
            simulation,
            owner,
            (&self.view.options(), self.backend),
        )?)
    }

    pub(super) fn look(
        &self,
        replayer: &Replayer,
        simulation: &Simulation,
        point @ Point { x, y }: Point,
    ) -> Result<Pixel> {
        let mut options = self.layers.over(self.view.options());
        let size = options.size;
        let outside = || format!("pixel {x},{y} is outside a picture of {size}; they count from 0");
        // Known before the cost of drawing.
        anyhow::ensure!(x < size.width() && y < size.height(), outside());
        options.ids = true;
        let picture = FrameRenderer::new(replayer, self.backend)?.draw(simulation, &options)?;
        let shown = picture.ids.and_then(|ids| ids.at(x, y));
        let (shown, [red, green, blue]) =
            shown.zip(picture.pixels.at(x, y)).with_context(outside)?;
        Ok(Pixel { point, color: format!("#{red:02X}{green:02X}{blue:02X}"), shown })
    }
}
