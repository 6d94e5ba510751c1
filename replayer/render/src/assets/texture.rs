//! From a texture's id to its texels, through palettes and the server's recolouring.

use acreplay_content::{Color, Palette, PixelFormat, RecordId, RenderSurface, SurfaceTexture};

use super::image::{Image, Texel};
use super::sources::Reader;
use crate::gpu::{Gpu, texture_bytes};

/// In a paletted clip map, this many indices at the start are holes.
const CLIPPED_INDICES: usize = 8;

/// Everything that a texture's texels depend on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Recipe {
    /// A SurfaceTexture.
    pub(crate) texture: RecordId,
    pub(crate) clipped: bool,
    /// In place of the image's own palette.
    pub(crate) palette: RecordId,
    /// Runs of other palettes laid over it, as the server sends them: the palette, then the offset
    /// and the length in eights of colours. Length 0 means 256.
    pub(crate) runs: Vec<(RecordId, u8, u8)>,
}

impl Recipe {
    /// The error is the record that is missing or unusable.
    pub(super) fn image(&self, reader: &mut Reader) -> Result<Image, RecordId> {
        let _span = tracing::debug_span!("decode_texture", id = %self.texture).entered();
        let texture = reader.get::<SurfaceTexture>(self.texture)?;
        // The sharpest image is often only in the high-resolution file, which few people have.
        let stored = (texture.render_surfaces.iter())
            .find_map(|&id| reader.get::<RenderSurface>(id).ok())
            .ok_or(texture.render_surfaces.last().copied().unwrap_or(self.texture))?;
        let palette = match stored.format {
            PixelFormat::P8 | PixelFormat::Index16 => self.colors(reader, stored.palette)?,
            _ => Vec::new(),
        };
        Image::decode(&stored, &palette).ok_or(stored.id)
    }

    fn colors(&self, reader: &mut Reader, own: RecordId) -> Result<Vec<Texel>, RecordId> {
        let mut palette = |id| reader.get::<Palette>(id);
        let mut colors = palette(self.palette.some().unwrap_or(own))?.colors.clone();
        for &(id, offset, length) in &self.runs {
            let length = if length == 0 { 256 } else { usize::from(length) };
            let source = palette(id)?;
            let pairs = colors.iter_mut().zip(&source.colors);
            pairs.skip(usize::from(offset) * 8).take(length * 8).for_each(|(to, from)| *to = *from);
        }
        if self.clipped {
            colors.iter_mut().take(CLIPPED_INDICES).for_each(|color| *color = Color::default());
        }
        Ok(colors.iter().map(|color| [color.r, color.g, color.b, color.a]).collect())
    }
}

/// An image on the adapter.
pub(crate) struct Texture {
    clamping: wgpu::BindGroup,
    repeating: wgpu::BindGroup,
    pub(super) bytes: u64,
    /// The record whose absence made this a placeholder.
    pub(crate) unresolved: Option<RecordId>,
}

impl Texture {
    pub(super) fn new(gpu: &Gpu, image: Result<Image, RecordId>) -> Self {
        let unresolved = image.as_ref().err().copied();
        let image = image.unwrap_or_else(|_| Image::unresolved());
        let view = gpu.texture(image.width, image.height, None);
        gpu.upload(&view, 0, image);
        Self {
            clamping: gpu.bind_texture(&view, false),
            repeating: gpu.bind_texture(&view, true),
            bytes: texture_bytes(&view),
            unresolved,
        }
    }

    pub(crate) fn binding(&self, repeats: bool) -> wgpu::BindGroup {
        if repeats { self.repeating.clone() } else { self.clamping.clone() }
    }
}
