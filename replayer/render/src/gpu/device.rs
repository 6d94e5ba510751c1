//! The adapter, and the few ways in which the renderer puts data on it.

use std::sync::{Arc, OnceLock};

use wgpu::util::DeviceExt;

use super::layout::Bindings;
use crate::assets::Image;
use crate::{Backend, Error};

pub(crate) struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) bindings: Bindings,
    pub(crate) name: String,
    /// The first error that the device reported. Left alone, wgpu would panic with it.
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    pub(crate) fn open(backend: Backend) -> Result<Self, Error> {
        let _span = tracing::info_span!("open_adapter").entered();
        let choices: &[wgpu::Backends] = match backend {
            Backend::Auto => &[wgpu::Backends::PRIMARY, wgpu::Backends::GL],
            Backend::Vulkan => &[wgpu::Backends::VULKAN],
            Backend::Gl => &[wgpu::Backends::GL],
            Backend::Dx12 => &[wgpu::Backends::DX12],
            Backend::Metal => &[wgpu::Backends::METAL],
        };
        let adapter =
            choices.iter().copied().find_map(find_adapter).ok_or(Error::NoAdapter { backend })?;
        let info = adapter.get_info();
        let name = format!("{} ({}, {})", info.name, info.backend, info.driver_info);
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
        Ok(Self { bindings: Bindings::new(&device), device, queue, name, failure })
    }

    /// The most pixels or texels along one side of anything on this adapter.
    pub(crate) fn side_limit(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |cause| Err(self.failed(cause)))
    }

    pub(crate) fn failed(&self, cause: impl ToString) -> Error {
        Error::Adapter { adapter: self.name.clone(), cause: cause.to_string() }
    }

    pub(super) fn buffer(
        &self,
        usage: wgpu::BufferUsages,
        items: &[impl bytemuck::Pod],
    ) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(items);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    /// An empty colour texture with a full set of mipmaps; an array if `layers` is given.
    pub(crate) fn texture(
        &self,
        width: u32,
        height: u32,
        layers: Option<u32>,
    ) -> wgpu::TextureView {
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: layers.unwrap_or(1) };
        let dimension = layers.map(|_| wgpu::TextureViewDimension::D2Array);
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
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

fn find_adapter(backends: wgpu::Backends) -> Option<wgpu::Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        // The same in debug and release builds, so that both compile the same shaders.
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let request = instance.request_adapter(&wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    });
    pollster::block_on(request).ok()
}
