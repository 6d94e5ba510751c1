use acreplay_content::Content;
use acreplay_sim::Scene;

use crate::assets::Assets;
use crate::gpu::{Gpu, Painter};
use crate::overlay::place_labels;
use crate::{Backend, Error, IdBuffer, Options, Picture, Pixels, stage};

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

    pub fn draw(&mut self, scene: &Scene, options: &Options) -> Result<Picture, Error> {
        let _span = tracing::info_span!("draw", frame = scene.frame.0).entered();
        let (size, limit) = (options.size, self.assets.gpu.side_limit());
        if size.width().max(size.height()) > limit {
            return Err(Error::TooLarge { size, limit });
        }
        self.assets.arrive(scene.origin);
        let plan = stage::plan(&mut self.assets, scene, options);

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
