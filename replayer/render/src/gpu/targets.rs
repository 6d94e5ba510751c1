//! The textures that a pass draws into, and the way back to main memory.

use super::pipelines::Pass;
use super::{Gpu, texture_bytes};
use crate::{Error, Size};

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub(super) struct Target {
    pub(super) size: Size,
    pub(super) depth: wgpu::TextureView,
    color: Option<Color>,
}

struct Color {
    view: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    read_back: wgpu::Buffer,
}

impl Target {
    pub(super) fn new(gpu: &Gpu, pass: Pass, size: Size) -> Self {
        let attachment = |format, sample_count, usage| {
            let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d {
                    width: size.width(),
                    height: size.height(),
                    depth_or_array_layers: 1,
                },
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
                texture_binding_view_dimension: None,
            });
            texture.create_view(&Default::default())
        };
        let (samples, drawn_only) = (pass.samples(), wgpu::TextureUsages::empty());
        let color = pass.format().map(|format| Color {
            view: attachment(format, 1, wgpu::TextureUsages::COPY_SRC),
            multisampled: (samples > 1).then(|| attachment(format, samples, drawn_only)),
            read_back: gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: u64::from(row_bytes(size)) * u64::from(size.height()),
                usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
                mapped_at_creation: false,
            }),
        });
        let depth_usage =
            if pass == Pass::Shadow { wgpu::TextureUsages::TEXTURE_BINDING } else { drawn_only };
        Self { size, depth: attachment(DEPTH_FORMAT, samples, depth_usage), color }
    }

    pub(super) fn bytes(&self) -> u64 {
        let color = self.color.as_ref().map_or(0, |color| {
            let multisampled = color.multisampled.as_ref().map_or(0, texture_bytes);
            texture_bytes(&color.view) + multisampled + color.read_back.size()
        });
        color + texture_bytes(&self.depth)
    }

    pub(super) fn begin<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        clear: wgpu::Color,
    ) -> wgpu::RenderPass<'e> {
        let store = wgpu::StoreOp::Store;
        let color = self.color.as_ref().map(|color| {
            Some(wgpu::RenderPassColorAttachment {
                view: color.multisampled.as_ref().unwrap_or(&color.view),
                depth_slice: None,
                resolve_target: color.multisampled.as_ref().map(|_| &color.view),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(clear), store },
            })
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: color.as_slice(),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }

    /// Runs the commands, and returns the colour they leave: four bytes a pixel, top row first.
    pub(super) fn finish(
        &self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
    ) -> Result<Vec<u8>, Error> {
        let Some(Color { view, read_back, .. }) = &self.color else {
            gpu.queue.submit([encoder.finish()]);
            return Ok(Vec::new());
        };
        let stride = row_bytes(self.size);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        encoder.copy_texture_to_buffer(
            view.texture().as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: read_back, layout },
            view.texture().size(),
        );
        gpu.queue.submit([encoder.finish()]);
        gpu.check()?;

        let rows = gpu.map(read_back)?;
        let mut pixels = Vec::with_capacity(self.size.area() * 4);
        for row in rows.chunks_exact(stride as usize) {
            pixels.extend_from_slice(&row[..self.size.width() as usize * 4]);
        }
        drop(rows);
        read_back.unmap();
        Ok(pixels)
    }
}

fn row_bytes(size: Size) -> u32 {
    (size.width() * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}
