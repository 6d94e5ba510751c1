//! The retail rule that an object is forgotten after 25 s out of view.
//!
//! No message says that an object has left view: the server runs the same timer on its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use acreplay_content::{EnvCell, RecordId};
use acreplay_protocol::{CellId, Guid, LandblockId};

use crate::land::blocks_around;
use crate::{EventId, EventKind, FrameNumber, Removal, Simulation, Surroundings};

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

impl View {
    /// When the next object is forgotten.
    pub(crate) fn next_due(&self) -> Option<FrameNumber> {
        self.forgetting.keys().next().map(|(frame, _)| *frame)
    }
}

impl Viewpoint {
    fn new(at: CellId, cell: Option<Arc<EnvCell>>, around: Option<Surroundings>) -> Self {
        let in_landscape = around == Some(Surroundings::Landscape);
        let sees_outside = cell.as_ref().map_or(in_landscape, |cell| cell.sees_outside);
        Self { block: at.landblock(), cell, sees_outside }
    }

    /// `record` reads `cell` from the content, and is called only if the answer depends on it.
    fn sees(&self, cell: CellId, record: impl FnOnce() -> Option<Arc<EnvCell>>) -> bool {
        let listed =
            |own: &EnvCell| own.id.0 == cell.0 || own.visible_cells.contains(&(cell.0 as u16));
        let indoors = self.cell.as_deref().map_or(!self.sees_outside, listed);
        if cell.landblock() == self.block && indoors {
            return true;
        }
        self.sees_outside
            && blocks_around(self.block, 1).any(|block| block == cell.landblock())
            && record().is_none_or(|cell| cell.sees_outside)
    }
}

impl Simulation {
    /// How long an object may be out of view before the server and the retail client forget it.
    #[doc(hidden)]
    pub const FORGET_AFTER_FRAMES: u64 = 25 * FrameNumber::PER_SECOND;

    /// Whether a player at `from` has `cell` in view, by the server's rule. It changes no state.
    #[doc(hidden)]
    pub fn is_in_view(&self, cell: CellId, from: CellId, around: Option<Surroundings>) -> bool {
        let record = |cell: CellId| {
            self.library.content.get::<EnvCell>(cell.is_indoors().then_some(RecordId(cell.0))?).ok()
        };
        Viewpoint::new(from, record(from), around).sees(cell, || record(cell))
    }

    fn env_cell(&mut self, cell: CellId, cause: EventId) -> Option<Arc<EnvCell>> {
        let id = cell.is_indoors().then_some(RecordId(cell.0))?;
        self.library.get(id, &mut self.journal, cause)
    }

    /// Call when the player has moved.
    pub(super) fn look_around(&mut self, cause: EventId) {
        let track =
            self.player.track.as_ref().filter(|_| self.settings.rules.forgets_unseen_objects());
        let Some(at) = track.map(|track| track.wire.cell) else { return };
        let new = Viewpoint::new(at, self.env_cell(at, cause), self.streaming.surroundings());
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
        self.view.from.clone().is_none_or(|from| from.sees(cell, || self.env_cell(cell, cause)))
    }

    /// Call when an object has moved. One that is nowhere, as in a pack, counts as in view.
    pub(super) fn check_view(&mut self, guid: Guid, cause: EventId) {
        let object = self.objects.get(guid);
        let Some(object) = object.filter(|_| self.settings.rules.forgets_unseen_objects()) else {
            return;
        };
        let cell = object.cell;
        let in_view =
            self.is_with_player(guid) || cell.is_none_or(|cell| self.can_see(cell, cause));
        self.set_in_view(guid, in_view, cause);
    }

    /// Call when a container is closed or gone. The server sends no delete for what was in it.
    pub(super) fn lose_sight_of_contents(&mut self, container: Guid, cause: EventId) {
        if self.settings.rules.forgets_unseen_objects() {
            for item in self.objects.contents(container).collect::<Vec<_>>() {
                self.set_in_view(item, self.player.is(item), cause);
            }
        }
    }

    /// Starts or stops an object's timer. One that is running already is left to run.
    fn set_in_view(&mut self, guid: Guid, in_view: bool, cause: EventId) {
        if self.objects.get(guid).is_none_or(|object| object.forgotten_at.is_none() == in_view) {
            return;
        }
        let event = self.journal.emit(cause, EventKind::ObjectView { guid, in_view });
        self.stop_forgetting(guid);
        if let Some(object) = self.objects.get_mut(guid).filter(|_| !in_view) {
            let deadline = FrameNumber(self.journal.now.0 + Self::FORGET_AFTER_FRAMES);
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
