//! The statics, buildings, scenery and cells of a block.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use acreplay_content::terrain::{CELL_SIZE, CELLS_PER_SIDE};
use acreplay_content::{
    Content, EnvCell, Frame, LandBlock, LandBlockInfo, RecordId, RecordKey, RecordType, Unresolved,
};
use acreplay_protocol::{CellId, LandblockId};
use glam::Vec3;

use super::scenery::scatter;
use super::streaming::MARGIN;
use crate::actor::{Actor, Fetch, Model};
use crate::library::Library;
use crate::place::Place;
use crate::{
    EventId, EventKind, Layout, Limit, Owner, Simulation, StaticKind, StaticModel, Subsystem, Tier,
};

/// A heuristic, with exceptions in the retail world.
pub(super) fn is_dungeon(terrain: &LandBlock, info: Option<&LandBlockInfo>) -> bool {
    // The north-west corner of the world has flat islands with cells.
    let [x, y, ..] = terrain.id.0.to_be_bytes();
    (x >= 8 || y <= 0xF7)
        && terrain.height.iter().all(|height| *height == 0)
        && info.is_some_and(|info| info.cell_count > 0 && info.buildings.is_empty())
}

fn outdoor_cell(block: LandblockId, at: Vec3) -> CellId {
    let along = |metres: f32| ((metres / CELL_SIZE) as usize).min(CELLS_PER_SIDE - 1);
    block.cell((along(at.x) * CELLS_PER_SIDE + along(at.y) + 1) as u16)
}

/// A cache that all snapshots share. A layout depends on the content alone, and comes with the
/// records that it took, so a hit and a miss leave the same trace.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layouts(Arc<Mutex<BTreeMap<RecordId, Arc<Surveyed>>>>);

#[derive(Debug)]
pub(crate) struct Surveyed {
    pub(crate) layout: Arc<Layout>,
    records: BTreeMap<RecordKey, Option<Unresolved>>,
    overflowed: bool,
}

impl Simulation {
    /// The cache holds up to twice the blocks that can be Near, and then drops those that are not.
    pub(crate) fn surveyed(&self, terrain: &LandBlock) -> Arc<Surveyed> {
        let mut cache = self.layouts.0.lock().unwrap_or_else(PoisonError::into_inner);
        let side = 2 * usize::from(self.settings.near_radius + MARGIN) + 1;
        if cache.len() >= 2 * side * side {
            cache.retain(|id, _| self.streaming.tier(CellId(id.0).landblock()) == Tier::Near);
        }
        cache.entry(terrain.id).or_insert_with(|| Arc::new(survey(terrain, &self.library))).clone()
    }
}

/// What stands in a block. `None` if the content lacks the block.
pub fn layout_of(content: &Content, block: LandblockId) -> Option<Arc<Layout>> {
    let terrain = content.get::<LandBlock>(RecordId(block.get())).ok()?;
    Some(survey(&terrain, &Library::new(content.clone())).layout)
}

pub(super) struct Surveyor<'a> {
    content: &'a Content,
    records: BTreeMap<RecordKey, Option<Unresolved>>,
    statics: Vec<StaticModel>,
    overflowed: bool,
}

impl Fetch for Surveyor<'_> {
    fn fetch<T: RecordType>(&mut self, id: RecordId) -> Option<Arc<T>> {
        let record = self.content.get::<T>(id.some()?);
        self.records.insert(T::key(id), record.as_ref().err().cloned());
        record.ok()
    }
}

impl Surveyor<'_> {
    pub(super) fn place(&mut self, id: RecordId, kind: StaticKind, frame: Frame, scale: f32) {
        if self.statics.len() >= Limit::BlockStatics.cap() {
            self.overflowed = true;
            return;
        }
        let model = Model::load(id, self);
        let defaults = model.setup().map(|setup| [setup.default_animation, setup.default_script]);
        let animated = defaults.into_iter().flatten().any(|id| !id.is_none());
        let parts = model.parts(model.rest(None), frame, scale);
        self.statics.push(StaticModel { model: id, kind, frame, scale, parts, animated });
    }
}

fn survey(terrain: &LandBlock, library: &Library) -> Surveyed {
    let content = &library.content;
    let mut surveyor =
        Surveyor { content, records: BTreeMap::new(), statics: Vec::new(), overflowed: false };
    let info = terrain
        .has_info
        .then(|| surveyor.fetch::<LandBlockInfo>(terrain.id.block_info()))
        .flatten();
    let mut cells = Vec::new();
    if let Some(info) = &info {
        for building in &info.buildings {
            surveyor.place(building.model, StaticKind::Building, building.frame, 1.0);
        }
        for fixture in &info.statics {
            surveyor.place(fixture.model, StaticKind::Fixture, fixture.frame, 1.0);
        }
        cells.extend(
            content.cells_of(terrain.id).into_iter().filter_map(|id| surveyor.fetch::<EnvCell>(id)),
        );
    }
    for cell in &cells {
        for furnishing in &cell.statics {
            let kind = StaticKind::Furnishing(CellId(cell.id.0));
            surveyor.place(furnishing.model, kind, furnishing.frame, 1.0);
        }
    }
    if let Some(region) = library.region().filter(|_| !is_dungeon(terrain, info.as_deref())) {
        let buildings = info.as_ref().map_or(&[][..], |info| &info.buildings);
        scatter(terrain, region, buildings, &mut surveyor);
    }
    let Surveyor { records, statics, overflowed, .. } = surveyor;
    let buildings = info.map(|info| info.buildings.clone()).unwrap_or_default();
    Surveyed { layout: Arc::new(Layout { statics, cells, buildings }), records, overflowed }
}

impl Simulation {
    /// Only a static with a default animation or script becomes an actor.
    pub(super) fn load_statics(&mut self, block: LandblockId, terrain: &LandBlock, cause: EventId) {
        let surveyed = self.surveyed(terrain);
        let Layout { statics, cells, .. } = &*surveyed.layout;
        let kind = EventKind::BlockStatics {
            landblock: block,
            statics: statics.len(),
            cells: cells.len(),
        };
        let event = self.journal.emit(cause, kind);
        self.journal
            .fold(Subsystem::Streaming, statics.iter().flat_map(|it| it.frame.origin.to_array()));
        for (key, problem) in &surveyed.records {
            self.library.note(*key, problem.as_ref(), &mut self.journal, event);
        }
        if surveyed.overflowed {
            self.journal.limit(event, None, Limit::BlockStatics);
        }
        for (index, placed) in (0..).zip(statics).filter(|(_, placed)| placed.animated) {
            let cell = match placed.kind {
                StaticKind::Furnishing(cell) => cell,
                _ => outdoor_cell(block, placed.frame.origin),
            };
            let mut actor = Actor::new(
                Owner::Static { block, index },
                placed.model,
                &mut self.context(),
                event,
            );
            actor.fixed = Some(Box::new(Place { cell, frame: placed.frame }));
            actor.look.scale = placed.scale;
            actor.start(None, &mut self.context(), event);
            self.schedule.add(actor, self.journal.now);
        }
    }

    pub(super) fn unload_statics(&mut self, block: LandblockId, cause: EventId) {
        let all = Owner::Static { block, index: 0 }..=Owner::Static { block, index: u32::MAX };
        for owner in self.schedule.range(all).map(|actor| actor.owner).collect::<Vec<_>>() {
            self.dismiss(owner, cause);
        }
    }
}
