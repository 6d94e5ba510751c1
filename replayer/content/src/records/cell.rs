//! The records of the cell file. Every frame here is relative to the landblock, and a 16-bit cell
//! number is the low half of an id in the same block.

use std::ops::RangeInclusive;

use serde::{Serialize, Serializer};

use crate::codec::{Codec, Count, Layout, Step, fields, layout};
use crate::{Frame, RecordId, RecordKey};

/// 9 by 9 vertices, at index `9 * x + y` from the south-west. See [`terrain`](crate::terrain).
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LandBlock {
    pub id: RecordId,
    /// Whether the block has a LandBlockInfo.
    pub has_info: bool,
    /// Packed [`TerrainWord`](crate::terrain::TerrainWord)s.
    #[serde(serialize_with = "as_slice")]
    pub terrain: [u16; 81],
    /// Indices into the Region's height table.
    #[serde(serialize_with = "as_slice")]
    pub height: [u8; 81],
}

fn as_slice<T: Serialize, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    items.serialize(serializer)
}

impl Default for LandBlock {
    fn default() -> Self {
        Self { id: RecordId::NONE, has_info: false, terrain: [0; 81], height: [0; 81] }
    }
}

impl Layout for LandBlock {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        codec.own_id(&mut self.id)?;
        fields!(codec, self: has_info);
        if self.has_info {
            codec.refer(RecordKey::cell(self.id.block_info()));
        }
        codec.array("terrain", &mut self.terrain)?;
        codec.array("height", &mut self.height)?;
        codec.align()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct LandBlockInfo {
    pub id: RecordId,
    /// Wrong in some retail blocks; [`Content::cells_of`](crate::Content::cells_of) is not.
    pub cell_count: u32,
    pub statics: Vec<Static>,
    pub buildings: Vec<Building>,
    pub restrictions: Option<Restrictions>,
}

impl Layout for LandBlockInfo {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        codec.own_id(&mut self.id)?;
        fields!(codec, self: cell_count, statics);
        refer_to_cells(EnvCell::NUMBERS.take(self.cell_count as usize), codec);
        let buildings = codec.count(Count::U16, self.buildings.len())?;
        let flags = codec.derived("flags", u16::from(self.restrictions.is_some()))?;
        codec.items("buildings", buildings, &mut self.buildings)?;
        codec.optional("restrictions", flags & 1 != 0, &mut self.restrictions, Layout::layout)
    }
}

fn refer_to_cells(numbers: impl Iterator<Item = u16>, codec: &mut Codec) {
    if codec.is_reading() {
        return;
    }
    for number in numbers.filter(|number| EnvCell::NUMBERS.contains(number)) {
        codec.refer(RecordKey::cell(codec.id().with_cell(number)));
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Static {
    /// A GfxObj or a Setup.
    pub model: RecordId,
    pub frame: Frame,
}
layout!(Static: model, frame);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Building {
    pub model: RecordId,
    pub frame: Frame,
    pub leaf_count: u32,
    pub doors: Vec<Door>,
}
layout!(Building: model, frame, leaf_count, doors);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Door {
    pub flags: u16,
    pub other_cell: u16,
    pub other_portal: u16,
    pub visible_cells: Vec<u16>,
}

impl Layout for Door {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        fields!(codec, self: flags, other_cell, other_portal);
        codec.list("visible_cells", Count::U16, &mut self.visible_cells)?;
        refer_to_cells(self.visible_cells.iter().copied().chain([self.other_cell]), codec);
        codec.align()
    }
}

/// The cells that a server object, such as a house, guards.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Restrictions {
    pub bucket_count: u16,
    pub cells: Vec<Restriction>,
}

impl Layout for Restrictions {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        let cells = codec.count(Count::U16, self.cells.len())?;
        fields!(codec, self: bucket_count);
        codec.items("cells", cells, &mut self.cells)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Restriction {
    pub cell: u32,
    pub restricting_object: u32,
}
layout!(Restriction: cell, restricting_object);

/// An indoor cell: one room of an Environment, placed and given surfaces.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct EnvCell {
    pub id: RecordId,
    pub sees_outside: bool,
    /// Whole ids, each in 0x0800xxxx.
    pub surfaces: Vec<RecordId>,
    /// A whole id in 0x0D00xxxx.
    pub environment: RecordId,
    pub room_key: u16,
    pub position: Frame,
    pub portals: Vec<CellPortal>,
    pub visible_cells: Vec<u16>,
    pub statics: Vec<Static>,
    pub restricting_object: Option<u32>,
}

impl EnvCell {
    /// The low halves of the ids of indoor cells.
    pub(crate) const NUMBERS: RangeInclusive<u16> = 0x0100..=0xFFFD;
}

impl Layout for EnvCell {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        codec.own_id(&mut self.id)?;
        let (statics, restricted);
        [self.sees_outside, statics, restricted] = codec.flags([
            (1, self.sees_outside),
            (2, !self.statics.is_empty()),
            (8, self.restricting_object.is_some()),
        ])?;
        codec.own_id(&mut self.id)?;
        let surfaces = codec.count(Count::U8, self.surfaces.len())?;
        let portals = codec.count(Count::U8, self.portals.len())?;
        let visible = codec.count(Count::U16, self.visible_cells.len())?;
        codec.named("surfaces", |codec| {
            codec.each(surfaces, &mut self.surfaces, |id, codec| codec.half_id(0x0800_0000, id))
        })?;
        codec.named("environment", |codec| codec.half_id(0x0D00_0000, &mut self.environment))?;
        fields!(codec, self: room_key, position);
        codec.items("portals", portals, &mut self.portals)?;
        codec.items("visible_cells", visible, &mut self.visible_cells)?;
        let neighbours = self.portals.iter().map(|portal| portal.other_cell);
        refer_to_cells(neighbours.chain(self.visible_cells.iter().copied()), codec);
        if statics {
            fields!(codec, self: statics);
        }
        codec.optional(
            "restricting_object",
            restricted,
            &mut self.restricting_object,
            Layout::layout,
        )
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CellPortal {
    /// 1 exact match, 2 side.
    pub flags: u16,
    pub polygon: u16,
    /// [`CellPortal::OUTDOORS`], or a cell number.
    pub other_cell: u16,
    pub other_portal: u16,
}
layout!(CellPortal: flags, polygon, other_cell, other_portal);

impl CellPortal {
    #[doc(hidden)]
    pub const OUTDOORS: u16 = 0xFFFF;
}
