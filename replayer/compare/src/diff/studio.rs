//! Drawing the pictures of a replay that are compared or kept.

use std::fmt;

use acreplay_render::{Backend, Options, Renderer};
use acreplay_replayer::{Replay, Replayer};
use acreplay_sim::FrameNumber;

use super::Result;
use crate::image::Image;

/// Which picture to take. It prints as the name that the picture is stored under.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    pub(crate) frame: FrameNumber,
    pub(crate) options: Options,
}

impl Shot {
    pub fn new(frame: FrameNumber, mut options: Options) -> Self {
        options.ids = true;
        Self { frame, options }
    }

    /// `None` for any other name, such as that of a client's screenshot.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let words: Vec<&str> = name.split(' ').collect();
        let ["frame", frame, camera, size, profile] = words[..] else { return None };
        let mut options = Options::default();
        (options.camera, options.size) = (camera.parse().ok()?, size.parse().ok()?);
        options.profile = profile.parse().ok()?;
        Some(Self::new(FrameNumber(frame.parse().ok()?), options))
    }
}

impl fmt::Display for Shot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Options { camera, size, profile, .. } = self.options;
        write!(f, "frame {} {camera} {size} {profile}", self.frame)
    }
}

/// Takes shots of one replay. It is quickest when they come in the order of their frames.
pub struct Studio<'a> {
    replayer: &'a Replayer,
    replay: Replay,
    renderer: Renderer,
}

impl<'a> Studio<'a> {
    pub fn new(replayer: &'a Replayer, backend: Backend) -> Result<Self> {
        let renderer = Renderer::new(replayer.content().clone(), backend)?;
        Ok(Self { replayer, replay: replayer.start(), renderer })
    }

    pub fn take(&mut self, Shot { frame, options }: Shot) -> Result<Image> {
        if self.replay.simulation().frames() > frame.next().0 {
            self.replay = self.replayer.start();
        }
        let picture = self.renderer.draw(&self.replay.run_to(frame)?.scene(), &options)?;
        let image = Image::drawn(&picture, &options, frame, self.replayer.settings());
        Ok(image.with_text("Adapter", self.renderer.adapter()))
    }
}
