//! The tiers of the landblocks around the player.

use std::collections::BTreeMap;
use std::sync::Arc;

use acreplay_content::{LandBlockInfo, RecordId};
use acreplay_protocol::{CellId, LandblockId};

use super::layout::is_dungeon;
use crate::{EventId, EventKind, Simulation, Surroundings, Tier, TierReason};

/// A block leaves a tier only this far beyond its radius, so that walking along an edge is calm.
pub(super) const MARGIN: u8 = 2;
const LAST_BLOCK: u8 = 254;

#[derive(Clone, Debug, Default)]
pub(crate) struct Streaming {
    center: Option<(LandblockId, Surroundings)>,
    /// Shared with snapshots until the player changes block.
    tiers: Arc<BTreeMap<LandblockId, Tier>>,
    /// The latest change of centre.
    pub(crate) cause: Option<EventId>,
}

impl Streaming {
    pub(crate) fn center(&self) -> Option<(LandblockId, Surroundings)> {
        self.center
    }

    pub(crate) fn surroundings(&self) -> Option<Surroundings> {
        self.center.map(|(_, surroundings)| surroundings)
    }

    pub(crate) fn tier(&self, block: LandblockId) -> Tier {
        self.tiers.get(&block).copied().unwrap_or(Tier::Unloaded)
    }

    pub(crate) fn loaded(&self) -> impl Iterator<Item = (LandblockId, Tier)> {
        self.tiers.iter().map(|(block, tier)| (*block, *tier))
    }
}

/// In id order, and cut off at the edge of the world.
pub(crate) fn blocks_around(center: LandblockId, radius: u8) -> impl Iterator<Item = LandblockId> {
    let span = move |middle: u8| {
        middle.saturating_sub(radius)..=middle.saturating_add(radius).min(LAST_BLOCK.max(middle))
    };
    span(center.x()).flat_map(move |x| span(center.y()).map(move |y| LandblockId::new(x, y)))
}

impl Simulation {
    /// Call when the player has moved. `arrived` is for a login or a teleport.
    pub(crate) fn stream(&mut self, cell: CellId, arrived: bool, cause: EventId) {
        let landblock = cell.landblock();
        let surroundings = self.surroundings_of(cell, arrived, cause);
        if self.streaming.center.replace((landblock, surroundings))
            == Some((landblock, surroundings))
        {
            return;
        }
        let event = self.journal.emit(cause, EventKind::StreamCenter { landblock, surroundings });
        if surroundings == Surroundings::Landscape {
            let tiers = self.tiers_around(landblock);
            self.change_tiers(tiers, TierReason::WithinRadius, TierReason::BeyondMargin, event);
        } else {
            let tiers = BTreeMap::from([(landblock, Tier::Near)]);
            self.change_tiers(tiers, TierReason::Dungeon, TierReason::Collapsed, event);
        }
    }

    pub(crate) fn unload_everything(&mut self, reason: TierReason, cause: EventId) {
        self.streaming.center = None;
        self.change_tiers(BTreeMap::new(), reason, reason, cause);
    }

    fn surroundings_of(&mut self, cell: CellId, arrived: bool, cause: EventId) -> Surroundings {
        if !cell.is_indoors() {
            return Surroundings::Landscape;
        }
        let Some(terrain) = self.library.terrain(cell.landblock(), &mut self.journal, cause) else {
            // An id alone does not tell a dungeon from a building, but nobody walks into a dungeon.
            let guessed =
                arrived || self.streaming.surroundings() == Some(Surroundings::GuessedDungeon);
            return if guessed { Surroundings::GuessedDungeon } else { Surroundings::Landscape };
        };
        let info = if terrain.has_info { terrain.id.block_info() } else { RecordId::NONE };
        let info = self.library.get::<LandBlockInfo>(info, &mut self.journal, cause);
        if is_dungeon(&terrain, info.as_deref()) {
            Surroundings::Dungeon
        } else {
            Surroundings::Landscape
        }
    }

    fn tiers_around(&self, center: LandblockId) -> BTreeMap<LandblockId, Tier> {
        let (near, far) = (self.settings.near_radius, self.settings.far_radius);
        let tiers = blocks_around(center, far + MARGIN).filter_map(|block| {
            let offset = block.x().abs_diff(center.x()).max(block.y().abs_diff(center.y()));
            let held = self.streaming.tier(block);
            let within = |tier, radius| offset <= radius + if held >= tier { MARGIN } else { 0 };
            let mut radii = [(Tier::Near, near), (Tier::Far, far)].into_iter();
            radii.find(|&(tier, radius)| within(tier, radius)).map(|(tier, _)| (block, tier))
        });
        tiers.collect()
    }

    /// Blocks go down before any goes up.
    fn change_tiers(
        &mut self,
        tiers: BTreeMap<LandblockId, Tier>,
        up: TierReason,
        down: TierReason,
        cause: EventId,
    ) {
        let before = self.streaming.clone();
        (self.streaming.tiers, self.streaming.cause) = (Arc::new(tiers), Some(cause));
        let after = self.streaming.clone();
        for (landblock, from) in before.loaded() {
            let to = after.tier(landblock);
            if to < from {
                let kind =
                    EventKind::BlockTier { landblock, from, to, reason: down, skipped: None };
                let event = self.journal.emit(cause, kind);
                if from == Tier::Near {
                    self.drop_entities(landblock, event);
                    self.unload_statics(landblock, event);
                }
            }
        }
        for (landblock, to) in after.loaded() {
            let from = before.tier(landblock);
            if to > from {
                let skipped = (to == Tier::Near).then(|| self.spawns_outside(landblock));
                let kind = EventKind::BlockTier { landblock, from, to, reason: up, skipped };
                let event = self.journal.emit(cause, kind);
                let terrain = self.library.terrain(landblock, &mut self.journal, event);
                if to == Tier::Near {
                    if let Some(terrain) = terrain {
                        self.load_statics(landblock, &terrain, event);
                    }
                    self.rehydrate(landblock, event);
                }
            }
        }
    }
}
