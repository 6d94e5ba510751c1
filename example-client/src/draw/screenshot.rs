//! Reading a picture back from the graphics device.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;

pub(super) fn save(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    texture: &wgpu::Texture,
    path: &Path,
) -> Result<()> {
    let (width, height) = (texture.width(), texture.height());
    let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(stride * height),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., |_| {});
    device.poll(wgpu::PollType::wait_indefinitely())?;

    let mut pixels = Vec::new();
    for row in buffer.get_mapped_range(..)?.chunks(stride as usize) {
        pixels.extend_from_slice(&row[..width as usize * 4]);
    }
    if texture.format() == wgpu::TextureFormat::Bgra8Unorm {
        pixels.chunks_mut(4).for_each(|pixel| pixel.swap(0, 2));
    }
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut png = png::Encoder::new(File::create(path)?, width, height);
    png.set_color(png::ColorType::Rgba);
    Ok(png.write_header()?.write_image_data(&pixels)?)
}
