//! One frame as plain data, for whatever draws it.
//!
//! Positions are metres from the south-west corner of [`Scene::origin`]; x is east, y north and
//! z up. Colours run from 0 to 1 and are the bytes of the records scaled, with no gamma step.
//! Numbers come from captures and game data, so any of them may be huge or not a number.

use std::collections::BTreeMap;
use std::sync::Arc;

use acreplay_content::terrain::BLOCK_SIZE;
use acreplay_content::{Building, EnvCell, Frame, LandBlock, RecordId};
use acreplay_protocol::{Appearance, CellId, Guid, LandblockId};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{EventId, FrameNumber, Owner};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    pub frame: FrameNumber,
    /// The player's landblock.
    pub origin: LandblockId,
    /// `None` until the player's position is known.
    pub viewer: Option<Viewer>,
    pub lighting: Lighting,
    /// In drawing order. Empty in a dungeon.
    pub sky: Vec<SkyModel>,
    /// Every loaded block, in id order.
    pub blocks: Vec<SceneBlock>,
    /// Server objects and animated statics that are drawn, in owner order.
    pub entities: Vec<Entity>,
    /// In the order of owner, emitter and slot.
    pub particles: Vec<Particle>,
    /// Each live emitter's owner and place, in the order of their owners.
    #[doc(hidden)]
    pub emitters: Vec<(Owner, Vec3)>,
    /// The UV offset of each scrolling GfxObj. All its instances share it.
    pub uv_offsets: BTreeMap<RecordId, Vec2>,
}

impl Scene {
    /// Nothing but the default light.
    pub fn empty(frame: FrameNumber, origin: LandblockId) -> Self {
        Self {
            frame,
            origin,
            viewer: None,
            lighting: Lighting::default(),
            sky: Vec::new(),
            blocks: Vec::new(),
            entities: Vec::new(),
            particles: Vec::new(),
            emitters: Vec::new(),
            uv_offsets: BTreeMap::new(),
        }
    }

    /// Where the south-west corner of `block` is in this scene.
    pub fn corner_of(&self, block: LandblockId) -> Vec3 {
        block_offset(self.origin, block)
    }
}

pub(crate) fn block_offset(from: LandblockId, to: LandblockId) -> Vec3 {
    let metres = |from: u8, to: u8| (f32::from(to) - f32::from(from)) * BLOCK_SIZE;
    Vec3::new(metres(from.x(), to.x()), metres(from.y(), to.y()), 0.0)
}

/// The player. The camera is not on the wire.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Viewer {
    pub guid: Option<Guid>,
    /// At the feet, facing +y.
    pub frame: Frame,
    pub cell: CellId,
    /// The loaded blocks have collapsed to this one, whose terrain is not drawn.
    pub in_dungeon: bool,
    /// Outdoors, or in a cell that the content does not seal off from the outside.
    pub sees_outside: bool,
}

/// The light outdoors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Lighting {
    /// Toward the sun. Its length is the sun's brightness.
    pub sun: Vec3,
    /// Before brightness, as is `ambient_color`.
    pub sun_color: Vec3,
    pub ambient_color: Vec3,
    /// What terrain gets. Objects get [`Lighting::object_ambient_level`].
    pub ambient_level: f32,
    pub fog: Option<Fog>,
}

impl Lighting {
    /// The ambient level plus a fifth of the sun's brightness.
    pub fn object_ambient_level(&self) -> f32 {
        self.ambient_level + 0.2 * self.sun.length()
    }
}

impl Default for Lighting {
    /// The light of a day group without keyframes.
    fn default() -> Self {
        Self {
            sun: Vec3::new(0.5, 0.0, 0.8),
            sun_color: Vec3::ONE,
            ambient_color: Vec3::ONE,
            ambient_level: 0.3,
            fog: None,
        }
    }
}

/// Linear in the distance from the eye.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fog {
    pub color: Vec3,
    pub start: f32,
    pub end: f32,
    /// The server has overridden the fog, which then covers the sky too.
    pub overridden: bool,
}

/// One posed GfxObj.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    pub mesh: RecordId,
    /// Its position among the Setup's parts, which appearance changes refer to.
    pub index: usize,
    pub frame: Frame,
    pub scale: Vec3,
    pub material: Material,
}

impl Part {
    pub fn new(mesh: RecordId, frame: Frame) -> Self {
        Self { mesh, index: 0, frame, scale: Vec3::ONE, material: Material::default() }
    }
}

/// What the server, a hook or a sky keyframe has set. `None` leaves the Surface's own value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Alpha is multiplied by 1 minus this.
    pub translucency: f32,
    pub luminosity: Option<f32>,
    pub diffuse: Option<f32>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SkyModel {
    pub owner: Owner,
    pub parts: Vec<Part>,
    /// Drawn over the landscape instead of behind it, as rain is.
    pub after_landscape: bool,
    /// It stands at the player's feet, and is to be drawn, with its particles, around the camera.
    pub follows_camera: bool,
}

impl SkyModel {
    pub fn new(owner: Owner, parts: Vec<Part>, after_landscape: bool) -> Self {
        Self { owner, parts, after_landscape, follows_camera: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Unloaded,
    /// Terrain only.
    Far,
    /// Terrain, statics and render entities.
    Near,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneBlock {
    pub id: LandblockId,
    pub tier: Tier,
    /// `None` if the content lacks the block.
    pub terrain: Option<Arc<LandBlock>>,
    /// For a Near block that the content has.
    pub layout: Option<Arc<Layout>>,
}

impl SceneBlock {
    /// With nothing standing in it.
    pub fn new(id: LandblockId, tier: Tier, terrain: Option<Arc<LandBlock>>) -> Self {
        Self { id, tier, terrain, layout: None }
    }
}

/// What stands in a block. It depends on the content alone, so it may be cached by the block's id.
/// Its frames are relative to the block.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Layout {
    pub statics: Vec<StaticModel>,
    /// In id order.
    pub cells: Vec<Arc<EnvCell>>,
    /// For their doors. They are among the statics too.
    pub buildings: Vec<Building>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StaticModel {
    /// A GfxObj or a Setup.
    pub model: RecordId,
    pub kind: StaticKind,
    pub frame: Frame,
    pub scale: f32,
    /// At rest. `None` if the content lacks the model.
    pub parts: Option<Vec<Part>>,
    /// It has a default animation or script, and is drawn from [`Scene::entities`] instead.
    pub animated: bool,
}

impl StaticModel {
    /// At its own size, and still.
    pub fn new(model: RecordId, kind: StaticKind, frame: Frame, parts: Option<Vec<Part>>) -> Self {
        Self { model, kind, frame, scale: 1.0, parts, animated: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StaticKind {
    Building,
    /// Placed by hand, outdoors.
    Fixture,
    /// Scattered by rule.
    Scenery,
    /// Belongs to this EnvCell.
    Furnishing(CellId),
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entity {
    pub owner: Owner,
    /// From the capture; empty for a static.
    pub name: Arc<str>,
    pub kind: ObjectKind,
    pub cell: CellId,
    /// The Setup, whose lights are placed by `frame`.
    pub model: RecordId,
    pub lights_on: bool,
    pub frame: Frame,
    pub scale: f32,
    /// Whether another object holds it.
    pub held: bool,
    /// With the appearance's part changes applied. `None` if the content lacks the model: draw a
    /// placeholder.
    pub parts: Option<Vec<Part>>,
    /// For its palette and texture changes.
    pub appearance: Arc<Appearance>,
}

impl Entity {
    /// A nameless placeholder.
    pub fn new(owner: Owner, kind: ObjectKind, frame: Frame) -> Self {
        Self {
            owner,
            name: Arc::default(),
            kind,
            cell: CellId::default(),
            model: RecordId::NONE,
            lights_on: true,
            frame,
            scale: 1.0,
            held: false,
            parts: None,
            appearance: Arc::default(),
        }
    }
}

/// What an object is, as far as its description says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ObjectKind {
    Player,
    Creature,
    /// A creature that cannot be attacked, such as a vendor.
    Npc,
    Corpse,
    Door,
    Portal,
    Lifestone,
    Container,
    Missile,
    Item,
    Static,
}

/// Billboarding comes from the mesh's DegradeInfo and blending from its Surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    pub owner: Owner,
    /// The event that created its emitter.
    pub emitter: EventId,
    pub part: Part,
}

impl Particle {
    pub fn new(owner: Owner, emitter: EventId, part: Part) -> Self {
        Self { owner, emitter, part }
    }
}
