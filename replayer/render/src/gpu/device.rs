//! The device, and the few ways in which the renderer puts data on it.

use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use super::adapter;
use super::layout::Bindings;
use crate::assets::Image;
use crate::{Backend, Error};

/// How often a wait asks whether the device has finished.
const POLL_INTERVAL: Duration = Duration::from_micros(500);
const POLLS_PER_PROBE: u64 = 200;

pub(crate) struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(super) bindings: Bindings,
    pub(crate) name: String,
    /// The first error that the device reported. Left alone, wgpu would panic with it.
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    pub(crate) fn open(backend: Backend) -> Result<Self, Error> {
        let _span = tracing::info_span!("open_adapter").entered();
        let adapter = adapter::find(backend)?;
        let name = adapter::name(&adapter);
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request)
            .map_err(|cause| Error::Adapter { adapter: name.clone(), cause: cause.to_string() })?;
        let failure = Arc::new(OnceLock::new());
        let reported = Arc::clone(&failure);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            reported.get_or_init(|| error.to_string());
        }));
        let reported = Arc::clone(&failure);
        device.set_device_lost_callback(move |_, message| {
            reported.get_or_init(|| lost(&message));
        });
        Ok(Self { bindings: Bindings::new(&device), device, queue, name, failure })
    }

    /// The most pixels or texels along one side of anything on this adapter.
    pub(crate) fn side_limit(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |cause| Err(self.failed(cause)))
    }

    fn failed(&self, cause: impl ToString) -> Error {
        Error::Adapter { adapter: self.name.clone(), cause: cause.to_string() }
    }

    /// A buffer that holds `items`. `create_buffer_init` would panic on a lost device.
    pub(super) fn buffer(
        &self,
        usage: wgpu::BufferUsages,
        items: &[impl bytemuck::Pod],
    ) -> wgpu::Buffer {
        let contents: &[u8] = bytemuck::cast_slice(items);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (contents.len() as u64).next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT),
            usage,
            mapped_at_creation: !contents.is_empty(),
        });
        if !contents.is_empty() {
            match buffer.get_mapped_range_mut(..) {
                Ok(mut mapped) => mapped.slice(..contents.len()).copy_from_slice(contents),
                Err(cause) => _ = self.failure.get_or_init(|| lost(&cause.to_string())),
            }
            buffer.unmap();
        }
        buffer
    }

    /// Waits for the submitted work, then maps a buffer and gives its bytes. `Device::poll` panics
    /// if the device is lost meanwhile, so empty submissions do the polling.
    pub(super) fn map(&self, buffer: &wgpu::Buffer) -> Result<wgpu::BufferView, Error> {
        let (sender, receiver) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |mapped| _ = sender.send(mapped));
        let mut polls = 0;
        loop {
            self.queue.submit([]);
            self.check()?;
            if let Ok(mapped) = receiver.try_recv() {
                let on_loss = |cause: &dyn ToString| self.failed(lost(&cause.to_string()));
                mapped.map_err(|cause| on_loss(&cause))?;
                return buffer.get_mapped_range(..).map_err(|cause| on_loss(&cause));
            }
            std::thread::sleep(POLL_INTERVAL);
            polls += 1;
            if polls % POLLS_PER_PROBE == 0 {
                // A destroyed device reports nothing until it is asked for a buffer.
                self.buffer(wgpu::BufferUsages::MAP_WRITE, &[0u32]);
            }
        }
    }

    /// An empty colour texture with mipmaps up to `levels`; an array if `layers` is given.
    pub(crate) fn texture(
        &self,
        width: u32,
        height: u32,
        layers: Option<u32>,
        levels: u32,
    ) -> wgpu::TextureView {
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: layers.unwrap_or(1) };
        let dimension = layers.map(|_| wgpu::TextureViewDimension::D2Array);
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: size.max_mips(wgpu::TextureDimension::D2).min(levels),
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: dimension,
        });
        texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
    }

    /// Fills one layer of a texture, and its mipmaps, from an image of the same size.
    pub(crate) fn upload(&self, view: &wgpu::TextureView, layer: u32, mut image: Image) {
        let texture = view.texture();
        for mip_level in 0..texture.mip_level_count() {
            if mip_level > 0 {
                image = image.halved();
            }
            self.queue.write_texture(
                wgpu::TexelCopyTextureInfo {
                    mip_level,
                    origin: wgpu::Origin3d { x: 0, y: 0, z: layer },
                    ..texture.as_image_copy()
                },
                image.texels.as_flattened(),
                wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(image.width * 4),
                    ..Default::default()
                },
                wgpu::Extent3d { width: image.width, height: image.height, ..Default::default() },
            );
        }
    }

    pub(super) fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[wgpu::BindingResource],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources.iter().cloned())
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }
}

/// What a texture of four bytes to a sample occupies.
pub(crate) fn texture_bytes(view: &wgpu::TextureView) -> u64 {
    let texture = view.texture();
    let texels = (0..texture.mip_level_count())
        .map(|level| texture.size().mip_level_size(level, wgpu::TextureDimension::D2))
        .map(|size| u64::from(size.width * size.height) * u64::from(size.depth_or_array_layers));
    texels.sum::<u64>() * u64::from(texture.sample_count()) * 4
}

fn lost(detail: &str) -> String {
    format!("the device was lost ({detail}). Try again, or choose another with --adapter")
}
