use acreplay_content::Content;
use acreplay_sim::Scene;

use crate::assets::Assets;
use crate::gpu::{Gpu, Painter};
use crate::overlay::{draw_markers, place_labels};
use crate::{Backend, Error, IdBuffer, Options, Picture, Pixels, draw_list};

/// Draws scenes that were simulated with one content. It can move to another thread.
pub struct Renderer {
    assets: Assets,
    painter: Painter,
}

impl Renderer {
    /// Fails if there is no graphics adapter, saying what to install.
    pub fn new(content: Content, backend: Backend) -> Result<Self, Error> {
        let gpu = Gpu::open(backend)?;
        Ok(Self { painter: Painter::new(&gpu), assets: Assets::new(gpu, content) })
    }

    /// The adapter's name, with its backend and driver.
    pub fn adapter(&self) -> &str {
        &self.assets.gpu.name
    }

    /// As when a driver is reset: every later picture fails.
    #[doc(hidden)]
    pub fn lose_device(&self) {
        self.assets.gpu.device.destroy();
    }

    pub fn draw(&mut self, scene: &Scene, options: &Options) -> Result<Picture, Error> {
        let _span = tracing::info_span!("draw", frame = scene.frame.0).entered();
        let (size, limit) = (options.size, self.assets.gpu.side_limit());
        if size.width().max(size.height()) > limit {
            return Err(Error::TooLarge { size, limit });
        }
        self.assets.gpu.check()?;
        self.assets.arrive(scene.origin);
        let plan = draw_list::plan(&mut self.assets, scene, options);

        let gpu = &self.assets.gpu;
        self.painter.start(gpu, &plan.globals, &plan.lamps);
        let rgba = self.painter.colors(gpu, size, options.profile, &plan.list, &plan.casters)?;
        let mut pixels = Pixels { size, rgba };
        let mut ids = None;
        if options.ids || !plan.labels.is_empty() {
            let numbers = self.painter.ids(gpu, size, &plan.list)?;
            let buffer = IdBuffer { size, numbers, subjects: plan.subjects };
            place_labels(&mut pixels, &buffer, plan.labels);
            ids = options.ids.then_some(buffer);
        }
        gpu.check()?;
        draw_markers(&mut pixels, &plan.markers);

        let mut stats = plan.stats;
        stats.gpu_resources = self.assets.sizes().count();
        stats.gpu_bytes = self.assets.sizes().sum::<u64>() + self.painter.bytes();
        Ok(Picture {
            pixels,
            ids,
            camera: plan.pose,
            content_hash: self.assets.content_hash(),
            stats,
        })
    }
}

#[cfg(test)]
mod tests {
    use acreplay_protocol::LandblockId;
    use acreplay_sim::FrameNumber;

    use super::*;
    use crate::{Profile, Size};

    /// Destroys the device once its queue has run dry `times` more times. wgpu calls back from
    /// within a submission, so the loss falls inside a picture. Another thread cannot do it:
    /// `destroy` panics while the drawing thread reads a buffer.
    fn lose_after(device: wgpu::Device, queue: wgpu::Queue, times: u32) {
        match times {
            0 => device.destroy(),
            _ => queue.clone().on_submitted_work_done(move || lose_after(device, queue, times - 1)),
        }
    }

    /// The loss comes before the first picture, and at each stage of it and of the next.
    #[test]
    fn a_lost_device_is_an_error_whenever_it_is_lost() {
        let scene = Scene::empty(FrameNumber(0), LandblockId::new(1, 1));
        let options = Options {
            size: Size::square(512),
            profile: Profile::Enhanced,
            ids: true,
            ..Options::default()
        };
        for backend in [Backend::Auto, Backend::Gl] {
            for times in 0..8 {
                let mut renderer = match Renderer::new(Content::from_records([]), backend) {
                    Ok(renderer) => renderer,
                    Err(_) if backend == Backend::Gl && !cfg!(target_os = "linux") => return,
                    Err(error) => return acreplay_testkit::skip(&error.to_string()),
                };
                let gpu = &renderer.assets.gpu;
                lose_after(gpu.device.clone(), gpu.queue.clone(), times);
                // Each picture waits for the queue at least once.
                let first = (0..=times).find_map(|_| renderer.draw(&scene, &options).err());
                for error in [first, renderer.draw(&scene, &options).err()] {
                    let error = error.expect("a lost device went on drawing");
                    assert!(matches!(error, Error::Adapter { .. }), "{error}");
                    let text = error.to_string();
                    assert!(text.contains("the device was lost"), "{backend:?}, {times}: {text}");
                }
            }
        }
    }
}
