//! What things look like. The client reads no DAT files, and makes everything from tapered prisms.

use acreplay_protocol::{LandblockId, ObjectDescription, Weenie};
use glam::{Vec2, Vec3};

use crate::world::LANDBLOCK_SIDE;

const CREATURE_ITEM_TYPE: u32 = 0x10;
const TREES_A_LANDBLOCK: usize = 40;
/// Trees keep this many metres from the middle of a landblock, where towns tend to be.
const CLEARING: f32 = 45.0;

type Colour = [f32; 3];
const SKIN: Colour = [0.89, 0.70, 0.56];
const WOOD: Colour = [0.45, 0.31, 0.20];
const STONE: Colour = [0.55, 0.56, 0.60];

/// An upright prism with six sides, as the shader takes it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Prism {
    /// The middle of its base.
    pub(crate) at: Vec3,
    /// The radius at the bottom, the radius at the top, and the height.
    pub(crate) size: Vec3,
    pub(crate) colour: Colour,
    /// Radians, anticlockwise.
    pub(crate) turn: f32,
}

fn prism(at: [f32; 3], size: [f32; 3], colour: Colour) -> Prism {
    Prism { at: at.into(), size: size.into(), colour, turn: 0.0 }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Model {
    /// The setup's id chooses the colour.
    Figure {
        setup: u32,
    },
    Item {
        setup: u32,
    },
    Door,
    Lifestone,
    Portal,
}

impl Model {
    /// `None` for an object without a Setup, which has no looks.
    pub(crate) fn of(object: &ObjectDescription) -> Option<Self> {
        let setup = object.physics.fields.setup.filter(|setup| setup.0 != 0)?.0;
        Some(match object.weenie.description {
            bits if bits & Weenie::PORTAL != 0 => Self::Portal,
            bits if bits & Weenie::LIFESTONE != 0 => Self::Lifestone,
            bits if bits & Weenie::DOOR != 0 => Self::Door,
            _ if object.weenie.item_type == CREATURE_ITEM_TYPE => Self::Figure { setup },
            _ => Self::Item { setup },
        })
    }

    pub(crate) fn build(self) -> Vec<Prism> {
        match self {
            Self::Figure { setup } => {
                let clothes = bright_colour(setup);
                vec![
                    prism([-0.12, 0.0, 0.0], [0.08, 0.11, 0.75], WOOD),
                    prism([0.12, 0.0, 0.0], [0.08, 0.11, 0.75], WOOD),
                    prism([0.0, 0.0, 0.6], [0.3, 0.2, 0.4], clothes),
                    prism([0.0, 0.0, 1.0], [0.2, 0.27, 0.42], clothes),
                    prism([-0.33, 0.0, 0.8], [0.05, 0.08, 0.6], clothes),
                    prism([0.33, 0.0, 0.8], [0.05, 0.08, 0.6], clothes),
                    prism([0.0, 0.02, 1.44], [0.11, 0.15, 0.25], SKIN),
                    prism([0.0, 0.0, 1.69], [0.28, 0.0, 0.3], clothes),
                ]
            }
            Self::Item { setup } => vec![
                prism([0.0, 0.0, 0.0], [0.3, 0.4, 0.35], WOOD),
                prism([0.0, 0.0, 0.35], [0.4, 0.25, 0.25], bright_colour(setup)),
            ],
            Self::Door => {
                [-0.5, 0.0, 0.5].map(|x| prism([x, 0.0, 0.0], [0.28, 0.28, 2.3], WOOD)).into()
            }
            Self::Lifestone => vec![
                prism([0.0, 0.0, 0.0], [0.9, 0.6, 0.4], STONE),
                prism([0.0, 0.0, 0.6], [0.0, 0.5, 0.8], [0.4, 0.8, 1.6]),
                prism([0.0, 0.0, 1.4], [0.5, 0.0, 1.2], [0.4, 0.8, 1.6]),
            ],
            Self::Portal => vec![
                prism([-1.4, 0.0, 0.0], [0.35, 0.2, 3.4], STONE),
                prism([1.4, 0.0, 0.0], [0.35, 0.2, 3.4], STONE),
                prism([0.0, 0.0, 0.2], [0.0, 1.0, 1.5], [1.2, 0.5, 1.7]),
                prism([0.0, 0.0, 1.7], [1.0, 0.0, 1.5], [1.2, 0.5, 1.7]),
            ],
        }
    }
}

/// The same trees on every visit, standing at height 0.
pub(crate) fn scenery(block: LandblockId) -> Vec<Prism> {
    let mut random = fastrand::Rng::with_seed(block.get().into());
    let corner = Vec2::new(block.x().into(), block.y().into()) * LANDBLOCK_SIDE;
    let mut prisms = Vec::new();
    for _ in 0..TREES_A_LANDBLOCK {
        let spot = Vec2::new(random.f32(), random.f32()) * LANDBLOCK_SIDE;
        if spot.distance(Vec2::splat(LANDBLOCK_SIDE / 2.0)) > CLEARING {
            let (Vec2 { x, y }, height) = (corner + spot, 6.0 + 6.0 * random.f32());
            let leaves = [0.13 + 0.15 * random.f32(), 0.38 + 0.1 * random.f32(), 0.2];
            prisms.push(prism([x, y, 0.0], [0.4, 0.3, 2.0], WOOD));
            prisms.push(prism([x, y, 1.6], [height * 0.3, 0.0, height], leaves));
        }
    }
    prisms
}

/// One of a few colours, always the same for one number.
pub(crate) fn bright_colour(number: u32) -> Colour {
    const COLOURS: [Colour; 7] = [
        [0.90, 0.35, 0.25],
        [0.25, 0.45, 0.90],
        [0.65, 0.40, 0.90],
        [0.95, 0.75, 0.25],
        [0.30, 0.80, 0.55],
        [1.00, 0.50, 0.15],
        [0.30, 0.75, 0.90],
    ];
    COLOURS[number as usize % COLOURS.len()]
}
