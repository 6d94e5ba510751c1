//! The retail rule that an object is forgotten after 25 s out of view.
//!
//! No message says that an object has left view: the server runs the same timer on its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use acreplay_content::{EnvCell, RecordId};
use acreplay_protocol::{CellId, Guid, LandblockId};

use crate::land::blocks_around;
use crate::{EventId, EventKind, FrameNumber, Removal, Simulation, Surroundings};

const FORGET_AFTER_FRAMES: u64 = 25 * FrameNumber::PER_SECOND;

#[derive(Clone, Debug, Default)]
pub(crate) struct View {
    from: Option<Viewpoint>,
    /// With the event that started each timer.
    forgetting: BTreeMap<(FrameNumber, Guid), EventId>,
}

#[derive(Clone, Debug, PartialEq)]
struct Viewpoint {
    block: LandblockId,
    /// The player's indoor cell, where the content has it.
    cell: Option<Arc<EnvCell>>,
    sees_outside: bool,
}

impl Simulation {
    fn env_cell(&mut self, cell: CellId, cause: EventId) -> Option<Arc<EnvCell>> {
        let id = cell.is_indoors().then_some(RecordId(cell.0))?;
        self.library.get(id, &mut self.journal, cause)
    }

    /// Call when the player has moved.
    pub(super) fn look_around(&mut self, cause: EventId) {
        let track =
            self.player.track.as_ref().filter(|_| self.settings.rules.forgets_unseen_objects());
        let Some(at) = track.map(|track| track.wire.cell) else { return };
        let cell = self.env_cell(at, cause);
        let in_landscape = self.streaming.surroundings() == Some(Surroundings::Landscape);
        let sees_outside = cell.as_ref().map_or(in_landscape, |cell| cell.sees_outside);
        let new = Viewpoint { block: at.landblock(), cell, sees_outside };
        let affected: BTreeSet<Guid> = match self.view.from.replace(new.clone()) {
            Some(old) if old == new => return,
            Some(old) => {
                let blocks = blocks_around(old.block, 1).chain(blocks_around(new.block, 1));
                blocks.flat_map(|block| self.objects.in_block(block)).collect()
            }
            None => self.objects.iter().map(|object| object.guid).collect(),
        };
        for guid in affected {
            self.check_view(guid, cause);
        }
    }

    fn can_see(&mut self, cell: CellId, cause: EventId) -> bool {
        let Some(from) = self.view.from.clone() else { return true };
        let listed =
            |own: &EnvCell| own.id.0 == cell.0 || own.visible_cells.contains(&(cell.0 as u16));
        let indoors = from.cell.as_deref().map_or(!from.sees_outside, listed);
        if cell.landblock() == from.block && indoors {
            return true;
        }
        from.sees_outside
            && blocks_around(from.block, 1).any(|block| block == cell.landblock())
            && self.env_cell(cell, cause).is_none_or(|cell| cell.sees_outside)
    }

    /// Call when an object has moved. One that is nowhere, as in a pack, is never forgotten.
    pub(super) fn check_view(&mut self, guid: Guid, cause: EventId) {
        let Some(object) = self.objects.get(guid).filter(|_| self.view.from.is_some()) else {
            return;
        };
        let (cell, was_in_view) = (object.cell, object.forgotten_at.is_none());
        let in_view =
            self.is_with_player(guid) || cell.is_none_or(|cell| self.can_see(cell, cause));
        if in_view == was_in_view {
            return;
        }
        let event = self.journal.emit(cause, EventKind::ObjectView { guid, in_view });
        self.stop_forgetting(guid);
        if let Some(object) = self.objects.get_mut(guid).filter(|_| !in_view) {
            let deadline = FrameNumber(self.journal.now.0 + FORGET_AFTER_FRAMES);
            object.forgotten_at = Some(deadline);
            self.view.forgetting.insert((deadline, guid), event);
        }
    }

    pub(super) fn stop_forgetting(&mut self, guid: Guid) {
        if let Some(deadline) = self.objects.get_mut(guid).and_then(|it| it.forgotten_at.take()) {
            self.view.forgetting.remove(&(deadline, guid));
        }
    }

    pub(crate) fn forget_unseen_objects(&mut self) {
        while let Some(timer) = self.view.forgetting.first_entry()
            && timer.key().0 <= self.journal.now
        {
            let ((_, guid), cause) = timer.remove_entry();
            self.remove_object(guid, Removal::Forgotten, cause);
        }
    }
}
