//! Records turned into things on the adapter, made when first drawn and dropped when left behind.

mod blend;
mod cache;
mod image;
mod merge;
mod mesh;
mod room_shape;
mod shapes;
mod sources;
mod terrain;
mod texture;

use std::sync::Arc;

use acreplay_content::{
    Content, DegradeInfo, EnvCell, Environment, GfxObj, LandBlock, PixelFormat, RecordId, Region,
    Surface,
};
use acreplay_protocol::LandblockId;
use glam::Vec3;

pub(crate) use self::blend::Blend;
use self::cache::Cache;
pub(crate) use self::image::Image;
pub(crate) use self::mesh::Mesh;
use self::mesh::MeshBuilder;
pub(crate) use self::room_shape::RoomShape;
pub(crate) use self::shapes::{GRID_SQUARE, Shape};
use self::sources::Sources;
use self::terrain::{Land, Terrain};
pub(crate) use self::texture::{Recipe, Texture};
use crate::gpu::Gpu;

/// A player who stays in one block still sees things come and go.
const PICTURES_BETWEEN_SWEEPS: u32 = 600;

/// A GfxObj, ready to draw.
pub(crate) struct Model {
    /// `None` if it has no visible polygon, as with the anchor of an effect.
    pub(crate) mesh: Option<Mesh>,
    pub(crate) surfaces: Vec<RecordId>,
    pub(crate) degrade: Option<Arc<DegradeInfo>>,
    pub(crate) sort_centre: Vec3,
    /// It is the shell of a building, with doorways.
    pub(crate) has_portals: bool,
}

/// `None` has nothing to draw. The error is the Environment that is missing or lacks the room.
type RoomMesh = Result<Option<Arc<Mesh>>, RecordId>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Paint {
    White,
    Grid,
    Unresolved(RecordId),
    Stored(Recipe),
}

pub(crate) struct Assets {
    pub(crate) gpu: Gpu,
    sources: Sources,
    pub(crate) region: Option<Arc<Region>>,
    terrain: Option<Terrain>,
    lands: Cache<RecordId, Arc<Land>>,
    models: Cache<RecordId, Option<Arc<Model>>>,
    rooms: Cache<(RecordId, u16), RoomMesh>,
    room_shapes: Cache<(RecordId, u16), Option<Arc<RoomShape>>>,
    base_palettes: Cache<RecordId, Option<RecordId>>,
    shapes: Cache<Shape, Option<Arc<Mesh>>>,
    surfaces: Cache<RecordId, Option<Arc<Surface>>>,
    textures: Cache<Paint, Arc<Texture>>,
    /// The origin at the last sweep, and the pictures drawn since.
    swept: Option<(LandblockId, u32)>,
}

impl Assets {
    pub(crate) fn new(gpu: Gpu, content: Content) -> Self {
        Self {
            gpu,
            region: content.get(RecordId::REGION).ok(),
            sources: Sources { content, used: Default::default() },
            terrain: None,
            lands: Cache::new(),
            models: Cache::new(),
            rooms: Cache::new(),
            room_shapes: Cache::new(),
            base_palettes: Cache::new(),
            shapes: Cache::new(),
            surfaces: Cache::new(),
            textures: Cache::new(),
            swept: None,
        }
    }

    /// Call before each picture. On entering a block, drops what the stay in the last did not use.
    pub(crate) fn arrive(&mut self, origin: LandblockId) {
        self.sources.used.clear();
        if let Some((block, pictures)) = &mut self.swept
            && *block == origin
            && *pictures < PICTURES_BETWEEN_SWEEPS
        {
            *pictures += 1;
            return;
        }
        self.swept = Some((origin, 0));
        self.lands.sweep();
        self.models.sweep();
        self.rooms.sweep();
        self.room_shapes.sweep();
        self.base_palettes.sweep();
        self.shapes.sweep();
        self.surfaces.sweep();
        self.textures.sweep();
    }

    /// The size in bytes of each mesh and texture on the adapter.
    pub(crate) fn sizes(&self) -> impl Iterator<Item = u64> {
        let models = self.models.values().flatten().filter_map(|model| model.mesh.as_ref());
        let others = self.rooms.values().flatten().chain(self.shapes.values()).flatten();
        let meshes = models.chain(others.map(Arc::as_ref)).map(|mesh| &mesh.geometry);
        (meshes.chain(self.lands.values().map(|land| &land.geometry)))
            .map(|geometry| geometry.bytes())
            .chain(self.textures.values().map(|texture| texture.bytes))
            .chain(self.terrain.iter().map(Terrain::bytes))
    }

    pub(crate) fn content(&self) -> &Content {
        &self.sources.content
    }

    /// Of the meshes, textures and land asked for since [`Assets::arrive`].
    pub(crate) fn content_hash(&self) -> u64 {
        self.sources.hash()
    }

    pub(crate) fn land(&mut self, block: &LandBlock) -> Option<Arc<Land>> {
        let Self { gpu, sources, region, terrain, lands, .. } = self;
        let region = region.as_ref()?;
        Some(lands.get(block.id, sources, |_, reader| {
            let terrain = terrain.get_or_insert_with(|| Terrain::new(gpu, reader, region.clone()));
            Arc::new(terrain.land(gpu, reader, block))
        }))
    }

    /// `None` if the content lacks it.
    pub(crate) fn model(&mut self, id: RecordId) -> Option<Arc<Model>> {
        self.models.get(id, &mut self.sources, |_, reader| {
            let record = reader.get::<GfxObj>(id).ok()?;
            Some(Arc::new(Model {
                mesh: MeshBuilder::of_model(&record).finish(&self.gpu),
                surfaces: record.surfaces.clone(),
                sort_centre: record.sort_centre,
                has_portals: record
                    .drawing
                    .iter()
                    .flat_map(|it| &it.tree.nodes)
                    .any(|it| !it.portals.is_empty()),
                degrade: record.degrade_info.some().and_then(|id| reader.get(id).ok()),
            }))
        })
    }

    pub(crate) fn room(&mut self, cell: &EnvCell) -> RoomMesh {
        self.rooms.get(
            (cell.environment, cell.room_key),
            &mut self.sources,
            |&(id, key), reader| {
                let environment = reader.get::<Environment>(id)?;
                let room = environment.rooms.get(&key.into()).ok_or(id)?;
                Ok(MeshBuilder::of_room(room).finish(&self.gpu).map(Arc::new))
            },
        )
    }

    /// `None` if the content lacks the room, or it has no vertex.
    pub(crate) fn room_shape(&mut self, cell: &EnvCell) -> Option<Arc<RoomShape>> {
        self.room_shapes.get(
            (cell.environment, cell.room_key),
            &mut self.sources,
            |&(id, key), reader| RoomShape::new(reader.get(id).ok()?, key).map(Arc::new),
        )
    }

    /// That of the first paletted surface of a mesh's nearest level of detail.
    pub(crate) fn base_palette(&mut self, mesh: RecordId) -> Option<RecordId> {
        self.base_palettes.get(mesh, &mut self.sources, |_, reader| {
            let own = reader.get::<GfxObj>(mesh).ok()?;
            let levels = own.degrade_info.some().and_then(|id| reader.get::<DegradeInfo>(id).ok());
            let nearest =
                levels.and_then(|it| reader.get::<GfxObj>(it.levels.first()?.gfxobj).ok());
            nearest.unwrap_or(own).surfaces.iter().find_map(|id| {
                let surface = reader.get::<Surface>(*id).ok().filter(|it| it.is_textured())?;
                texture::stored_image(surface.surface_texture, reader).ok()?.palette.some()
            })
        })
    }

    pub(crate) fn shape(&mut self, shape: Shape) -> Option<Arc<Mesh>> {
        self.shapes
            .get(shape, &mut self.sources, |_, _| shape.build().finish(&self.gpu).map(Arc::new))
    }

    pub(crate) fn surface(&mut self, id: RecordId) -> Option<Arc<Surface>> {
        self.surfaces.get(id, &mut self.sources, |_, reader| reader.get(id).ok())
    }

    pub(crate) fn texture(&mut self, paint: Paint) -> Arc<Texture> {
        self.textures.get(paint, &mut self.sources, |paint, reader| {
            let plain = |image| Ok((image, PixelFormat::A8R8G8B8));
            let image = match paint {
                Paint::White => plain(Image::from_fn(1, 1, |_, _| [255; 4])),
                Paint::Grid => plain(shapes::grid()),
                Paint::Unresolved(id) => Err(*id),
                Paint::Stored(recipe) => recipe.image(reader),
            };
            Arc::new(Texture::new(
                &self.gpu,
                image,
                matches!(paint, Paint::Stored(it) if it.clipped),
            ))
        })
    }
}
