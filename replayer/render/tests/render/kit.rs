//! Small records and scenes, and a renderer to draw them with.

use std::sync::Arc;

use acreplay_content::terrain::TerrainWord;
use acreplay_content::*;
use acreplay_protocol::{Guid, LandblockId};
use acreplay_render::{Backend, Camera, Error, Options, Picture, Pose, Renderer, Size};
use acreplay_sim::{
    Entity, Fog, FrameNumber, ObjectKind, Owner, Part, Scene, SceneBlock, Tier, Viewer,
};
use glam::{Vec2, Vec3, vec2, vec3};

pub(crate) const HOME: LandblockId = LandblockId::new(0, 0);
/// The colour of the fog in [`scene`], and so of whatever is left uncovered.
pub(crate) const BACKGROUND: [u8; 3] = [40, 80, 120];
pub(crate) const SIDE: u32 = 64;

/// Hands out ids as records are added.
#[derive(Default)]
pub(crate) struct Records {
    pub(crate) all: Vec<Record>,
    count: u32,
}

impl Records {
    pub(crate) fn add<T: Into<Record>>(
        &mut self,
        kind: u32,
        make: impl FnOnce(RecordId) -> T,
    ) -> RecordId {
        self.count += 1;
        let id = RecordId(kind << 24 | self.count);
        self.all.push(make(id).into());
        id
    }

    pub(crate) fn texture(&mut self, image: RenderSurface) -> RecordId {
        let render_surfaces = vec![self.add(0x06, |id| RenderSurface { id, ..image })];
        self.add(0x05, |id| SurfaceTexture { id, render_surfaces, ..Default::default() })
    }

    /// A texture from rows of `0xAARRGGBB`.
    pub(crate) fn argb(&mut self, side: i32, texel: impl Fn(i32, i32) -> u32) -> RecordId {
        let data = (0..side * side).flat_map(|at| texel(at % side, at / side).to_le_bytes());
        self.texture(image(PixelFormat::A8R8G8B8, side, data.collect()))
    }

    pub(crate) fn surface(&mut self, surface: Surface) -> RecordId {
        self.add(0x08, |id| Surface { id, ..surface })
    }

    /// A square 2 m across, upright and facing south, changed by `change`.
    pub(crate) fn panel_with(
        &mut self,
        surface: Surface,
        change: impl FnOnce(&mut GfxObj),
    ) -> RecordId {
        let (vertices, polygon) = square();
        let mut model = GfxObj {
            surfaces: vec![self.surface(surface)],
            vertices,
            drawing: Some(Faces { polygons: vec![polygon], ..Default::default() }),
            ..Default::default()
        };
        change(&mut model);
        self.add(0x01, |id| GfxObj { id, ..model })
    }

    pub(crate) fn panel(&mut self, surface: Surface) -> RecordId {
        self.panel_with(surface, |_| {})
    }

    /// A Region in which each listed terrain type has one colour, and a height byte is metres.
    /// The masks let a layer through in the north-west quarter, the west half, and for roads the
    /// westmost quarter.
    pub(crate) fn region(&mut self, grounds: &[(u32, u32)]) {
        let mut mask = |corner_mask, covered: fn(i32, i32) -> bool| {
            let data = (0..256).map(|at| if covered(at % 16, at / 16) { 0 } else { 255 });
            let image = image(PixelFormat::LandscapeAlpha, 16, data.collect());
            vec![AlphaMap { corner_mask, surface_texture: self.texture(image) }]
        };
        let mut region = Region { id: RecordId::REGION, ..Default::default() };
        region.height_table = (0..=255u8).map(f32::from).collect();
        let merge = &mut region.terrain.tex_merge;
        merge.corners = mask(8, |x, y| x < 8 && y < 8);
        merge.sides = mask(9, |x, _| x < 8);
        merge.roads = mask(9, |x, _| x < 4);
        for &(terrain_type, rgb) in grounds {
            let surface_texture = self.argb(4, |_, _| rgb);
            let texture =
                TerrainTex { terrain_type, surface_texture, tiling: 2, ..Default::default() };
            merge.textures.push(texture);
        }
        self.all.push(region.into());
    }

    /// `None`, and the test is skipped, without a graphics adapter.
    pub(crate) fn renderer(&self) -> Option<Renderer> {
        match Renderer::new(Content::from_records(self.all.clone()), Backend::Auto) {
            Err(error @ Error::NoAdapter { .. }) => {
                acreplay_testkit::skip(&error.to_string());
                None
            }
            other => Some(other.unwrap()),
        }
    }
}

pub(crate) fn image(format: PixelFormat, side: i32, data: Vec<u8>) -> RenderSurface {
    RenderSurface { format, width: side, height: side, data, ..Default::default() }
}

pub(crate) fn square() -> (Vertices, Polygon) {
    let corners = [vec2(0.0, 1.0), vec2(1.0, 1.0), vec2(1.0, 0.0), vec2(0.0, 0.0)];
    let vertex = |uv: Vec2| Vertex {
        position: vec3(uv.x * 2.0 - 1.0, 0.0, 1.0 - uv.y * 2.0),
        normal: Vec3::NEG_Y,
        uvs: vec![uv],
    };
    let polygon = Polygon {
        corners: vec![0, 1, 2, 3],
        front_uv: vec![0; 4],
        back_surface: -1,
        ..Default::default()
    };
    ((0..).zip(corners.map(vertex)).collect(), polygon)
}

pub(crate) fn polygon(model: &mut GfxObj) -> &mut Polygon {
    &mut model.drawing.as_mut().unwrap().polygons[0]
}

pub(crate) fn solid(rgb: u32) -> Surface {
    Surface { flags: Surface::SOLID, color: Color::rgb(rgb), ..Default::default() }
}

pub(crate) fn textured(surface_texture: RecordId, flags: u32) -> Surface {
    Surface { flags: Surface::IMAGE | flags, surface_texture, ..Default::default() }
}

/// Full white ambient light, no sun, fog that starts far away, and a block of land.
/// Land is only drawn if the records have a Region.
pub(crate) fn scene() -> Scene {
    let mut scene = Scene::empty(FrameNumber(0), HOME);
    scene.lighting.sun = Vec3::ZERO;
    scene.lighting.ambient_level = 1.0;
    scene.lighting.fog = Some(fog(5000.0, 6000.0));
    scene.blocks = vec![block(HOME, |_, _| (0, TerrainWord::default()))];
    scene
}

pub(crate) fn fog(start: f32, end: f32) -> Fog {
    let mut fog = Fog::default();
    (fog.color, fog.start, fog.end) = (Vec3::from(BACKGROUND.map(f32::from)) / 255.0, start, end);
    fog
}

/// From each vertex's height and word.
pub(crate) fn block(
    id: LandblockId,
    vertex: impl Fn(usize, usize) -> (u8, TerrainWord),
) -> SceneBlock {
    let terrain = LandBlock {
        id: RecordId(id.get()),
        has_info: false,
        terrain: std::array::from_fn(|at| vertex(at / 9, at % 9).1.pack()),
        height: std::array::from_fn(|at| vertex(at / 9, at % 9).0),
    };
    SceneBlock::new(id, Tier::Near, Some(Arc::new(terrain)))
}

pub(crate) fn owner(number: u32) -> Owner {
    Owner::Object(Guid(number))
}

pub(crate) fn part(mesh: RecordId, at: Vec3) -> Part {
    Part::new(mesh, Frame::at(at))
}

pub(crate) fn entity(number: u32, part: Part) -> Entity {
    let mut entity = Entity::new(owner(number), ObjectKind::Static, part.frame);
    entity.parts = Some(vec![part]);
    entity
}

/// [`scene`] with one object at the origin.
pub(crate) fn showing(mesh: RecordId) -> Scene {
    let mut scene = scene();
    scene.entities.push(entity(1, part(mesh, Vec3::ZERO)));
    scene
}

/// Object 1, outdoors, facing north.
pub(crate) fn viewer(at: Vec3) -> Viewer {
    let mut viewer = Viewer::default();
    (viewer.guid, viewer.frame) = (Some(Guid(1)), Frame::at(at));
    (viewer.cell, viewer.sees_outside) = (HOME.cell(1), true);
    viewer
}

pub(crate) fn options(camera: Camera) -> Options {
    let mut options = Options::default();
    (options.size, options.camera, options.ids) = (Size::new(SIDE, SIDE).unwrap(), camera, true);
    options
}

/// With a field of view of 90 degrees, so that the picture is twice as wide as the distance.
pub(crate) fn from(position: Vec3, heading: f32, pitch: f32) -> Options {
    let mut pose = Pose::new(position, heading, pitch);
    pose.fov = 90.0;
    options(Camera::Fixed(pose))
}

/// A panel at the origin fills the picture exactly.
pub(crate) fn facing_panel() -> Options {
    from(Vec3::NEG_Y, 0.0, 0.0)
}

/// Allows the one step by which drivers round differently.
#[track_caller]
pub(crate) fn check_at(picture: &Picture, (x, y): (u32, u32), expected: [u8; 3]) {
    let found = picture.pixels.at(x, y).unwrap();
    let close = found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 1);
    assert!(close, "pixel {x},{y} is {found:?}, expected {expected:?}");
}

#[track_caller]
pub(crate) fn check(picture: &Picture, expected: [u8; 3]) {
    check_at(picture, (SIDE / 2, SIDE / 2), expected);
}
