//! The graphics device and the window's surface.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use wgpu::CurrentSurfaceTexture::{Lost, Outdated, Suboptimal, Success};
use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
use winit::dpi::PhysicalSize;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::pipelines::{self, Pipelines};
use super::{Scene, screenshot};

pub(crate) struct Renderer {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
    depth: wgpu::Texture,
}

impl Renderer {
    /// `WGPU_BACKEND=gl` or `vulkan` chooses how it draws.
    pub(crate) fn new(window: Arc<Window>, display: OwnedDisplayHandle) -> Result<Self> {
        let size = window.inner_size();
        let descriptor =
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display));
        let instance = wgpu::Instance::new(descriptor);
        let surface = instance.create_surface(window)?;
        let wanted = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

        let config = surface.get_default_config(&adapter, size.width, size.height);
        let mut config = config.context("the graphics adapter cannot draw to this window")?;
        // The shader's colours are in sRGB already.
        let mut formats = surface.get_capabilities(&adapter).formats.into_iter();
        let format = formats.find(|format| matches!(format, Bgra8Unorm | Rgba8Unorm));
        config.format = format.context("the window has no 8-bit format")?;
        surface.configure(&device, &config);
        let pipelines = Pipelines::new(&device, config.format);
        let depth = pipelines::depth_texture(&device, &config);
        Ok(Self { surface, config, device, queue, pipelines, depth })
    }

    pub(crate) fn resize(&mut self, size: PhysicalSize<u32>) {
        let size = (size.width.max(1), size.height.max(1));
        if size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.surface.configure(&self.device, &self.config);
            self.depth = pipelines::depth_texture(&self.device, &self.config);
        }
    }

    pub(crate) fn aspect(&self) -> f32 {
        self.config.width as f32 / self.config.height as f32
    }

    pub(crate) fn present(&self, scene: &Scene) {
        match self.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => {
                let commands =
                    self.pipelines.draw(&self.device, scene, &frame.texture, &self.depth);
                self.queue.submit([commands.finish()]);
                self.queue.present(frame);
            }
            Outdated | Lost => self.surface.configure(&self.device, &self.config),
            _ => {}
        }
    }

    /// Draws the scene again, into a PNG file.
    pub(crate) fn save(&self, scene: &Scene, path: &Path) -> Result<()> {
        let readable = wgpu::TextureUsages::COPY_SRC;
        let target = pipelines::texture(&self.device, &self.config, self.config.format, readable);
        let commands = self.pipelines.draw(&self.device, scene, &target, &self.depth);
        self.queue.submit([commands.finish()]);
        screenshot::save(&self.device, &self.queue, &target, path)
    }
}
