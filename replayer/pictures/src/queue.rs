//! Draws several pictures of a series at a time, each on a device of its own.
//!
//! A software driver works on a picture's vertices with one core, and any driver idles while a
//! picture is written. Another picture fills those gaps. No pixel depends on which device drew it.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use acreplay_render::{Error, Options, Picture, Renderer};
use acreplay_sim::Simulation;

use crate::{CaptionedScene, FrameRenderer};

/// With one more than it is drawing, a device never waits for the next scene.
const SCENES_PER_DEVICE: usize = 2;

/// A picture, and how long it took to draw.
type Drawn = Result<(Picture, Duration), Error>;

/// Pictures come out in the order in which their frames went in.
pub struct PictureQueue {
    options: Options,
    helpers: Vec<Helper>,
    waiting: VecDeque<Waiting>,
    pushed: usize,
}

enum Waiting {
    /// For the caller's own renderer.
    Scene(Box<CaptionedScene>),
    Helper(usize),
}

struct Helper {
    scenes: Sender<CaptionedScene>,
    pictures: Receiver<Drawn>,
    thread: JoinHandle<()>,
}

fn draw(renderer: &mut Renderer, scene: &CaptionedScene, options: &Options) -> Drawn {
    let started = Instant::now();
    Ok((scene.draw(renderer, options)?, started.elapsed()))
}

impl PictureQueue {
    /// `own` is the first of the `devices`.
    pub fn new(own: &FrameRenderer, options: Options, devices: usize) -> Result<Self, Error> {
        let helpers = (1..devices).map(|_| {
            let mut renderer = Renderer::new(own.content.clone(), own.backend)?;
            let ((scenes, given), (drawn, pictures)) = (channel(), channel());
            let thread = std::thread::spawn(move || {
                let mut pictures = given.iter().map(|scene| draw(&mut renderer, &scene, &options));
                let _ = pictures.try_for_each(|picture| drawn.send(picture).ok());
            });
            Ok(Helper { scenes, pictures, thread })
        });
        let helpers = helpers.collect::<Result<_, Error>>()?;
        Ok(Self { options, helpers, waiting: VecDeque::new(), pushed: 0 })
    }

    pub fn has_room(&self) -> bool {
        self.waiting.len() < (self.helpers.len() + 1) * SCENES_PER_DEVICE
    }

    /// Adds the frame that was simulated last.
    pub fn push(&mut self, own: &FrameRenderer, simulation: &Simulation) {
        let scene = own.captioned_scene(simulation);
        self.waiting.push_back(match (self.pushed % (self.helpers.len() + 1)).checked_sub(1) {
            None => Waiting::Scene(Box::new(scene)),
            Some(helper) => {
                // A helper that has ended is reported when its picture is due.
                let _ = self.helpers[helper].scenes.send(scene);
                Waiting::Helper(helper)
            }
        });
        self.pushed += 1;
    }

    /// `None` if no frame is waiting.
    pub fn pop(&mut self, own: &mut FrameRenderer) -> Option<Drawn> {
        Some(match self.waiting.pop_front()? {
            Waiting::Scene(scene) => draw(&mut own.renderer, &scene, &self.options),
            Waiting::Helper(helper) => self.helpers[helper].pictures.recv().unwrap_or_else(|_| {
                let (adapter, cause) = (own.adapter().to_owned(), "its thread ended".to_owned());
                Err(Error::Adapter { adapter, cause })
            }),
        })
    }
}

impl Drop for PictureQueue {
    /// A driver may crash if the program exits while it is drawing.
    fn drop(&mut self) {
        for Helper { scenes, pictures, thread } in self.helpers.drain(..) {
            drop((scenes, pictures));
            let _ = thread.join();
        }
    }
}
