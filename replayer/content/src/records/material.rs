//! Surfaces, textures and palettes.

use serde::{Serialize, Serializer};

use crate::codec::{Codec, Count, Layout, Step, fields, layout, open_enum};
use crate::{Color, RecordId};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Surface {
    /// Unlike other records, a Surface does not store its id.
    pub id: RecordId,
    pub flags: u32,
    /// Stored only if [`Surface::is_textured`], like `palette`.
    pub surface_texture: RecordId,
    /// None in retail, where the RenderSurface names the palette.
    pub palette: RecordId,
    /// Stored only without a texture.
    pub color: Color,
    pub translucency: f32,
    pub luminosity: f32,
    pub diffuse: f32,
}

/// The bits of `flags`.
impl Surface {
    pub const SOLID: u32 = 0x1;
    pub const IMAGE: u32 = 0x2;
    pub const CLIP_MAP: u32 = 0x4;
    pub const TRANSLUCENT: u32 = 0x10;
    pub(crate) const LUMINOUS: u32 = 0x40;
    pub const ALPHA: u32 = 0x100;
    pub const INVERSE_ALPHA: u32 = 0x200;
    pub const ADDITIVE: u32 = 0x1_0000;

    /// Whether any of `bits` is set.
    pub const fn has(&self, bits: u32) -> bool {
        self.flags & bits != 0
    }

    pub const fn is_textured(&self) -> bool {
        self.has(Self::IMAGE | Self::CLIP_MAP)
    }
}

impl Layout for Surface {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        fields!(codec, self: flags);
        if self.is_textured() {
            fields!(codec, self: surface_texture, palette);
        } else {
            fields!(codec, self: color);
        }
        fields!(codec, self: translucency, luminosity, diffuse);
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SurfaceTexture {
    pub id: RecordId,
    pub category: u32,
    /// 2 for a flat texture.
    pub kind: u8,
    /// Sharpest first. The first may exist only in the high-resolution file.
    pub render_surfaces: Vec<RecordId>,
}
layout!(record SurfaceTexture: category, kind, render_surfaces);

/// One image: a single mip level, top row first, with no row padding.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RenderSurface {
    pub id: RecordId,
    pub category: u32,
    /// 0 for a JPEG, like `height`.
    pub width: i32,
    pub height: i32,
    pub format: PixelFormat,
    /// Not checked against the size. Serializes as its length.
    #[serde(rename = "length", serialize_with = "length")]
    pub data: Vec<u8>,
    /// Stored only for `P8` and `Index16`.
    pub palette: RecordId,
}

fn length<S: Serializer>(data: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    data.len().serialize(serializer)
}

open_enum! {
    PixelFormat: u32 {
        /// Bytes B, G, R, A.
        A8R8G8B8 = 0x15,
        /// Bytes B, G, R.
        R8G8B8 = 0x14,
        R5G6B5 = 0x17,
        A4R4G4B4 = 0x1A,
        A8 = 0x1C,
        P8 = 0x29,
        Index16 = 0x65,
        /// Bytes R, G, B.
        LandscapeRgb = 0xF3,
        LandscapeAlpha = 0xF4,
        Jpeg = 0x1F4,
        Dxt1 = 0x3154_5844,
        Dxt3 = 0x3354_5844,
        Dxt5 = 0x3554_5844,
    }
}

impl Layout for RenderSurface {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        codec.own_id(&mut self.id)?;
        fields!(codec, self: category, width, height, format);
        codec.named("data", |codec| {
            let length = codec.count(Count::U32, self.data.len())?;
            codec.blob(length, &mut self.data)
        })?;
        if matches!(self.format, PixelFormat::P8 | PixelFormat::Index16) {
            fields!(codec, self: palette);
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Palette {
    pub id: RecordId,
    pub colors: Vec<Color>,
}
layout!(record Palette: colors);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PaletteSet {
    pub id: RecordId,
    pub palettes: Vec<RecordId>,
}
layout!(record PaletteSet: palettes);
