//! From a texture's id to its texels, through palettes and the server's recolouring.

use std::sync::Arc;

use acreplay_content::{Color, Palette, PixelFormat, RecordId, RenderSurface, SurfaceTexture};

use super::image::{Image, Texel};
use super::sources::Reader;
use crate::gpu::{Gpu, texture_bytes};

/// In a paletted clip map, this many indices at the start are holes.
const CLIPPED_INDICES: usize = 8;
/// Retail has this many mipmap levels for a compressed image, and one for any other.
const DXT_LEVELS: u32 = 4;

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
    pub(super) fn image(&self, reader: &mut Reader) -> Result<(Image, PixelFormat), RecordId> {
        let _span = tracing::debug_span!("decode_texture", id = %self.texture).entered();
        let stored = stored_image(self.texture, reader)?;
        let palette = match stored.format {
            PixelFormat::P8 | PixelFormat::Index16 => self.colors(reader, stored.palette)?,
            _ => Vec::new(),
        };
        Ok((Image::decode(&stored, &palette).ok_or(stored.id)?, stored.format))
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

pub(super) fn stored_image(
    texture: RecordId,
    reader: &mut Reader,
) -> Result<Arc<RenderSurface>, RecordId> {
    let images = &reader.get::<SurfaceTexture>(texture)?.render_surfaces;
    // The sharpest image is often only in the high-resolution file, which few people have.
    let found = images.iter().find_map(|&id| reader.get::<RenderSurface>(id).ok());
    found.ok_or(images.last().copied().unwrap_or(texture))
}

/// An image on the adapter.
pub(crate) struct Texture {
    clamping: wgpu::BindGroup,
    repeating: wgpu::BindGroup,
    pub(super) bytes: u64,
    pub(crate) is_paletted: bool,
    /// The record whose absence made this a placeholder.
    pub(crate) unresolved: Option<RecordId>,
}

impl Texture {
    /// A clip map has only retail's mipmaps, since its holes would grow with each further one.
    pub(super) fn new(
        gpu: &Gpu,
        image: Result<(Image, PixelFormat), RecordId>,
        is_clipped: bool,
    ) -> Self {
        let unresolved = image.as_ref().err().copied();
        let (image, format) =
            image.unwrap_or_else(|_| (Image::unresolved(), PixelFormat::A8R8G8B8));
        let levels = match format {
            _ if !is_clipped => u32::MAX,
            PixelFormat::Dxt1 | PixelFormat::Dxt3 | PixelFormat::Dxt5 => DXT_LEVELS,
            _ => 1,
        };
        let view = gpu.texture(image.width, image.height, None, levels);
        gpu.upload(&view, 0, image);
        Self {
            clamping: gpu.bind_texture(&view, false),
            repeating: gpu.bind_texture(&view, true),
            bytes: texture_bytes(&view),
            is_paletted: matches!(format, PixelFormat::P8 | PixelFormat::Index16),
            unresolved,
        }
    }

    pub(crate) fn binding(&self, repeats: bool) -> wgpu::BindGroup {
        if repeats { self.repeating.clone() } else { self.clamping.clone() }
    }
}
