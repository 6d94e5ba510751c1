//! Every material: a Surface with its SurfaceTexture and RenderSurface, which share a number.

use glam::{Vec3, Vec4, vec2};

use super::catalog::Catalog;
use super::names;
use super::paint::clothes::{self, Weaver};
use super::paint::{Painter, building, ground, heavens, sprites};
use crate::{Color, PixelFormat, RecordId, RenderSurface, Surface, SurfaceTexture};

const BLEND: u32 = Surface::ALPHA;
const GLOW: u32 = Surface::ALPHA | Surface::ADDITIVE;

macro_rules! materials {
    ($($name:ident: $look:expr,)+) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(super) enum Material {
            $($name,)+
        }

        impl Material {
            const ALL: &[Self] = &[$(Self::$name,)+];

            fn look(self) -> Look {
                match self {
                    $(Self::$name => $look,)+
                }
            }
        }
    };
}

materials! {
    // These two come first because their textures have names.
    Tunic: woven(clothes::tunic),
    Mail: woven(clothes::mail),
    Face: woven(clothes::face),
    Skin: woven(clothes::skin),
    Cloth: woven(clothes::cloth),
    Trousers: woven(clothes::trousers),
    Leather: woven(clothes::leather),

    Grass: terrain(ground::grass),
    Meadow: terrain(ground::meadow),
    ForestFloor: terrain(ground::forest_floor),
    Sand: terrain(ground::sand),
    Rock: terrain(ground::rock).tiled(5.0),
    Snow: terrain(ground::snow),
    Shallows: terrain(ground::shallows),
    DeepSea: terrain(ground::deep_sea),
    Road: terrain(ground::road),
    CornerMask: mask(ground::corner_mask),
    SideMask: mask(ground::side_mask),
    StraightRoadMask: mask(ground::straight_road_mask),
    DiagonalRoadMask: mask(ground::diagonal_road_mask),
    RoadEndMask: mask(ground::road_end_mask),

    Bark: painted(64, ground::bark).tiled(1.5),
    Leaves: painted(128, ground::leaves).tiled(4.0),
    Sprig: painted(128, ground::sprig).blended(Surface::CLIP_MAP),
    Needles: painted(64, ground::needles).tiled(4.0),

    Stone: painted(128, building::stone).tiled(2.5),
    MossyStone: painted(128, building::mossy_stone).tiled(3.0),
    Cobbles: painted(128, building::cobbles).tiled(2.4),
    Flagstones: painted(128, building::flagstones).tiled(3.0),
    Beam: painted(64, building::beam).tiled(1.5),
    HalfTimber: painted(128, building::half_timber).tiled(2.5),
    Planks: painted(128, building::planks).tiled(1.6),
    Thatch: painted(128, building::thatch).tiled(3.0),
    Tiles: painted(128, building::tiles).tiled(3.0),
    Slates: painted(128, building::slates).tiled(3.0),
    Window: painted(32, building::window).shining(0.9),
    Door: painted(64, building::door),
    Sail: painted(64, building::sail),
    Banner: painted(128, building::banner),
    Crystal: painted(64, building::crystal).tiled(1.2).shining(0.6),
    Cinder: painted(64, building::cinder).tiled(0.8).shining(0.6),
    Iron: solid(0x38383E),
    Steel: solid(0xC8D0DC),
    Gold: solid(0xE0B040).shining(0.1),
    Ember: solid(0xFFB040).shining(1.0),

    DaySky: light(64, BLEND, heavens::day),
    TwilightSky: light(128, BLEND, heavens::twilight),
    NightSky: light(256, BLEND, heavens::night),
    FairClouds: painted(256, heavens::fair_clouds).blended(BLEND).tiled(1.0),
    HeavyClouds: painted(256, heavens::heavy_clouds).blended(BLEND).tiled(1.0),
    RainClouds: painted(256, heavens::rain_clouds).blended(BLEND).tiled(1.0),
    Scud: painted(64, heavens::scud).blended(BLEND),
    Shower: painted(64, heavens::shower).blended(BLEND),
    Rain: painted(256, heavens::rain).blended(BLEND).tiled(1.0).shining(0.3),
    Sun: light(64, GLOW, sprites::sun),
    PaleMoon: light(64, BLEND, heavens::pale_moon),
    RedMoon: light(64, BLEND, heavens::red_moon),
    Aurora: light(128, GLOW, heavens::aurora).tiled(1.0),
    Lightning: light(128, GLOW, heavens::lightning),
    Star: light(8, GLOW, |at| sprites::orb(at, 0xC8D8FF)),
    WarmHalo: light(64, GLOW, |at| sprites::halo(at, 0xC88440)),
    ColdHalo: light(64, GLOW, |at| sprites::halo(at, 0x5060A8)),

    BlueOrb: light(32, GLOW, |at| sprites::orb(at, 0x3888FF)),
    GreenOrb: light(32, GLOW, |at| sprites::orb(at, 0x30F080)),
    FireOrb: light(32, GLOW, |at| sprites::orb(at, 0xFF7018)),
    VioletOrb: light(32, GLOW, |at| sprites::orb(at, 0xA048FF)),
    GoldSpark: light(32, GLOW, |at| sprites::spark(at, 0xFFC040)),
    BlueSpark: light(32, GLOW, |at| sprites::spark(at, 0x60B0FF)),
    GoldSigil: light(128, GLOW, |at| sprites::sigil(at, 0xFFB030)),
    VioletSigil: light(128, GLOW, |at| sprites::sigil(at, 0x9050FF)),
    Vortex: light(128, GLOW, sprites::vortex),
    Rift: light(64, BLEND, sprites::rift),
    Flame: light(64, Surface::ADDITIVE, sprites::flame),
    Smoke: painted(32, sprites::smoke).blended(BLEND),
    Gloom: painted(32, sprites::gloom).blended(Surface::INVERSE_ALPHA),

    Doorway: invisible(),
    Lattice: woven(clothes::lattice).blended(Surface::CLIP_MAP),
}

/// Terrain textures are this many texels a side.
pub(super) const TERRAIN_SIZE: u32 = 256;

#[derive(Clone, Copy)]
enum Fill {
    Solid(u32),
    Painted(Painter, PixelFormat),
    Woven(Weaver),
}

#[derive(Clone, Copy)]
struct Look {
    fill: Fill,
    size: u32,
    flags: u32,
    luminosity: f32,
    tile: Option<f32>,
}

fn solid(colour: u32) -> Look {
    Look { fill: Fill::Solid(colour), size: 0, flags: Surface::SOLID, luminosity: 0.0, tile: None }
}

fn invisible() -> Look {
    solid(0).blended(Surface::TRANSLUCENT)
}

fn textured(size: u32, fill: Fill) -> Look {
    Look { fill, size, flags: Surface::IMAGE, ..solid(0) }
}

fn painted(size: u32, painter: Painter) -> Look {
    textured(size, Fill::Painted(painter, PixelFormat::R8G8B8))
}

fn light(size: u32, blend: u32, painter: Painter) -> Look {
    painted(size, painter).blended(blend).shining(1.0)
}

fn woven(weaver: Weaver) -> Look {
    textured(64, Fill::Woven(weaver))
}

fn terrain(painter: Painter) -> Look {
    textured(TERRAIN_SIZE, Fill::Painted(painter, PixelFormat::LandscapeRgb))
}

fn mask(painter: Painter) -> Look {
    textured(128, Fill::Painted(painter, PixelFormat::LandscapeAlpha))
}

impl Look {
    /// Repeats every so many metres, where other textures are stretched over their shape once.
    fn tiled(self, metres: f32) -> Self {
        Self { tile: Some(metres), ..self }
    }

    fn shining(self, luminosity: f32) -> Self {
        Self { luminosity, flags: self.flags | Surface::LUMINOUS, ..self }
    }

    fn blended(mut self, flags: u32) -> Self {
        if let Fill::Painted(_, format) = &mut self.fill {
            *format = PixelFormat::A8R8G8B8;
        }
        Self { flags: self.flags | flags, ..self }
    }

    fn image(self, id: RecordId) -> RenderSurface {
        let size = self.size;
        let texels = (0..size * size)
            .map(|index| (vec2((index % size) as f32, (index / size) as f32) + 0.5) / size as f32);
        let side = size as i32;
        let mut image = RenderSurface { id, width: side, height: side, ..RenderSurface::default() };
        match self.fill {
            Fill::Solid(_) => {}
            Fill::Woven(weaver) => {
                (image.format, image.palette) = (PixelFormat::Index16, names::BLUE);
                image.data = texels.flat_map(|at| u16::from(weaver(at)).to_le_bytes()).collect();
            }
            Fill::Painted(painter, format) => {
                image.format = format;
                for [r, g, b, a] in texels.map(painter).map(bytes) {
                    match format {
                        PixelFormat::LandscapeRgb => image.data.extend([r, g, b]),
                        PixelFormat::LandscapeAlpha => image.data.push(a),
                        PixelFormat::R8G8B8 => image.data.extend([b, g, r]),
                        _ => image.data.extend([b, g, r, a]),
                    }
                }
            }
        }
        image
    }
}

fn bytes(colour: Vec4) -> [u8; 4] {
    colour.to_array().map(|channel| (channel * 255.0 + 0.5) as u8)
}

pub(super) fn colour(rgb: Vec3) -> Color {
    let [r, g, b, a] = bytes(rgb.extend(1.0));
    Color { r, g, b, a }
}

impl Material {
    pub(super) fn surface(self) -> RecordId {
        RecordId(0x0800_F000 + self as u32)
    }

    pub(super) fn texture(self) -> RecordId {
        RecordId(names::TUNIC.0 + self as u32)
    }

    /// The metres in which the texture repeats, if it does.
    pub(super) fn tile(self) -> Option<f32> {
        self.look().tile
    }

    pub(super) fn record(self, id: RecordId) -> Surface {
        let Look { fill, flags, luminosity, .. } = self.look();
        let translucency = if flags & Surface::TRANSLUCENT == 0 { 0.0 } else { 1.0 };
        let surface =
            Surface { id, flags, translucency, luminosity, diffuse: 1.0, ..Surface::default() };
        match fill {
            Fill::Solid(colour) => Surface { color: Color::rgb(colour), ..surface },
            _ => Surface { surface_texture: self.texture(), ..surface },
        }
    }
}

pub(super) fn add(catalog: &mut Catalog) {
    for &material in Material::ALL {
        catalog.put(material.surface(), move |id| material.record(id));
        let look = material.look();
        if look.size > 0 {
            let image = RecordId(0x0600_F000 + material as u32);
            catalog.put(image, move |id| look.image(id));
            catalog.put(material.texture(), move |id| SurfaceTexture {
                id,
                category: 0,
                kind: 2,
                render_surfaces: vec![image],
            });
        }
    }
}
