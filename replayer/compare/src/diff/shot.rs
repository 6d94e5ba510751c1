//! Names and takes the pictures of a replay that are compared or kept.

use acreplay_pictures::FrameRenderer;
use acreplay_render::{Backend, IdBuffer, Options};
use acreplay_replayer::{Replay, Replayer, Timeline};
use acreplay_sim::{FrameNumber, Simulation};
use std::marker::PhantomData;

use super::Result;
use super::culprit::{View, with_records};
use super::records::Records;
use crate::image::Image;

/// Which picture to take. It prints as the name that the picture is stored under.
#[derive(Clone, Copy, Debug, PartialEq, derive_more::Display)]
#[non_exhaustive]
#[display("frame {frame} {} {} {}", options.camera, options.size, options.profile)]
pub struct Shot {
    pub(crate) frame: FrameNumber,
    pub(crate) options: Options,
}

impl Shot {
    pub fn new(frame: FrameNumber, mut options: Options) -> Self {
        options.ids = true;
        Self { frame, options }
    }

    /// Takes it from a replay that has not passed its frame.
    #[doc(hidden)]
    pub fn take(self, renderer: &mut FrameRenderer, replay: &mut Replay) -> Result<Image> {
        Ok(self.draw(renderer, replay.run_to(self.frame)?)?.0)
    }

    /// As `take`, with what a later diff needs to name a record that has changed since.
    #[doc(hidden)]
    pub fn take_to_keep(self, renderer: &mut FrameRenderer, replay: &mut Replay) -> Result<Image> {
        let simulation = replay.run_to(self.frame)?;
        let (image, ids) = self.draw(renderer, simulation)?;
        let Some(ids) = ids else { return Ok(image) };
        let records = Records::new(renderer.content());
        Ok(with_records(image, View { simulation: simulation.clone(), ids, records }))
    }

    pub(super) fn draw(
        self,
        renderer: &mut FrameRenderer,
        simulation: &Simulation,
    ) -> Result<(Image, Option<IdBuffer>)> {
        let picture = renderer.draw(simulation, &self.options)?;
        let image = Image::drawn(&picture, &self.options, self.frame, simulation.settings());
        Ok((image.with_text("Adapter", renderer.adapter()), picture.ids))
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

/// Takes shots of one replay, in any order. `acreplay::Session::picture` is the simpler way.
pub struct Studio<'a>(Timeline, FrameRenderer, PhantomData<&'a Replayer>);

impl<'a> Studio<'a> {
    pub fn new(replayer: &'a Replayer, backend: Backend) -> Result<Self> {
        Ok(Self(
            Timeline::new(replayer.clone()),
            FrameRenderer::new(replayer, backend)?,
            PhantomData,
        ))
    }

    pub fn take(&mut self, shot: Shot) -> Result<Image> {
        Ok(shot.draw(&mut self.1, self.0.seek(shot.frame)?)?.0)
    }
}
