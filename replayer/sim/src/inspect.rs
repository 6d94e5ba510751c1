//! The state of the current frame, for tools that show it. Looking changes nothing.

use std::sync::Arc;

use acreplay_content::RecordId;
use acreplay_protocol::{CellId, Guid, LandblockId, PhysicsState};
use glam::Vec3;
use serde::Serialize;

use crate::objects::Object;
use crate::{
    Date, EmitterId, EventId, FrameNumber, Lighting, NoEntity, ObjectKind, Owner, Simulation,
    Surroundings, Tier,
};

/// How much is alive. Cheap enough to read on every frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Gauges {
    pub objects: usize,
    pub emitters: usize,
    pub particles: usize,
    /// Objects, statics and sky objects that have a render entity.
    pub actors: usize,
    /// How often any of those has been updated so far: a measure of the work done.
    pub updates: u64,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ObjectView {
    pub guid: Guid,
    pub name: Arc<str>,
    pub kind: ObjectKind,
    pub is_player: bool,
    pub setup: Option<RecordId>,
    /// Its own, or that of whatever holds it.
    pub cell: Option<CellId>,
    /// The latest from the wire, relative to the landblock.
    pub position: Option<Vec3>,
    pub parent: Option<Guid>,
    pub container: Option<Guid>,
    pub wielder: Option<Guid>,
    pub state: PhysicsState,
    pub presence: Presence,
    /// The event that `presence` follows from.
    pub decided_by: EventId,
    /// Under the retail rules, while it is out of view.
    pub forgotten_at: Option<FrameNumber>,
}

/// Whether a known object is in the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Presence {
    Drawn,
    /// The content lacks its Setup.
    Placeholder,
    /// By its state or a NoDraw hook, or by those of whatever holds it.
    Hidden,
    #[serde(untagged)]
    NoEntity(NoEntity),
}

#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct EmitterView {
    pub owner: Owner,
    pub id: EmitterId,
    pub info: RecordId,
    pub created: EventId,
    pub since: FrameNumber,
    pub particles: usize,
    pub births: u64,
    pub stopped: bool,
    pub in_range: bool,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SkyView {
    pub server_time: f64,
    pub day: i64,
    /// With the pin or the override applied.
    pub day_fraction: f32,
    pub date: Date,
    pub day_group: usize,
    pub day_group_name: String,
    /// False without a landscape, as in a dungeon.
    pub running: bool,
    pub lighting: Lighting,
}

impl Simulation {
    pub fn gauges(&self) -> Gauges {
        let shared = &self.schedule.shared;
        Gauges {
            objects: self.objects.len(),
            emitters: shared.emitters,
            particles: shared.particles,
            actors: self.schedule.len(),
            updates: shared.updates,
        }
    }

    pub fn player(&self) -> Option<Guid> {
        self.player.guid
    }

    pub fn in_portal_space(&self) -> bool {
        self.player.portal_space.is_some()
    }

    /// In guid order.
    pub fn objects(&self) -> impl Iterator<Item = ObjectView> {
        self.objects.iter().map(|object| self.view_of(object))
    }

    pub fn object(&self, guid: Guid) -> Option<ObjectView> {
        self.objects.get(guid).map(|object| self.view_of(object))
    }

    /// Where an object's motion has taken it, relative to the landblock of its latest position.
    #[doc(hidden)]
    pub fn shown_position(&self, guid: Guid) -> Option<Vec3> {
        let own = self.objects.get(guid)?.track.as_ref();
        let track = self.player.track.as_ref().filter(|_| self.player.is(guid)).or(own)?;
        let place = track.at(self.journal.now);
        let from = self.objects.get(guid)?.cell?.landblock();
        Some(place.frame.origin + crate::scene::block_offset(from, place.cell.landblock()))
    }

    fn view_of(&self, object: &Object) -> ObjectView {
        let guid = object.guid;
        let placeholder =
            self.schedule.get(Owner::Object(guid)).is_some_and(|it| it.model.is_unresolved());
        let (presence, decided_by) = match (object.withheld, self.hiding(guid)) {
            (Some(reason), _) => (Presence::NoEntity(reason), object.entity_event),
            (None, Some(event)) => (Presence::Hidden, event),
            (None, None) if placeholder => (Presence::Placeholder, object.entity_event),
            (None, None) => (Presence::Drawn, object.entity_event),
        };
        ObjectView {
            guid,
            name: object.name.clone(),
            kind: object.kind,
            is_player: self.player.is(guid),
            setup: object.body.setup,
            cell: object.cell,
            position: object.track.as_ref().map(|track| track.wire.frame.origin),
            parent: object.parent.map(|parent| parent.guid),
            container: object.container,
            wielder: object.wielder,
            state: object.state,
            presence,
            decided_by,
            forgotten_at: object.forgotten_at,
        }
    }

    /// The event that hides an object or whatever holds it.
    pub(crate) fn hiding(&self, guid: Guid) -> Option<EventId> {
        self.objects.lineage(guid).find_map(|object| {
            let by_hook =
                self.schedule.get(Owner::Object(object.guid)).and_then(|it| it.look.hidden_by);
            object.is_hidden().then_some(object.state_event).or(by_hook)
        })
    }

    /// In the order of their owners, then of their creation.
    pub fn emitters(&self) -> impl Iterator<Item = EmitterView> {
        self.schedule.range(..).flat_map(|actor| actor.emitters()).map(|emitter| EmitterView {
            owner: emitter.spec.owner,
            id: emitter.spec.id,
            info: emitter.spec.info.id,
            created: emitter.spec.created,
            since: emitter.started,
            particles: emitter.live,
            births: emitter.births,
            stopped: emitter.stopped.is_some(),
            in_range: emitter.out_of_range_since.is_none(),
        })
    }

    /// The player's landblock, once it is known.
    pub fn stream_center(&self) -> Option<(LandblockId, Surroundings)> {
        self.streaming.center()
    }

    /// The loaded blocks, in id order.
    pub fn tiers(&self) -> impl Iterator<Item = (LandblockId, Tier)> {
        self.streaming.loaded()
    }

    /// `None` until the first clock sync.
    pub fn sky(&self) -> Option<SkyView> {
        let time = self.time_of_day()?;
        let day_group = self.day_group_index(time.day);
        Some(SkyView {
            server_time: self.clock.server_time(self.journal.now, &self.settings)?,
            day: time.day,
            day_fraction: time.fraction,
            date: self.clock.calendar.date(time, self.library.region().map(|region| &**region)),
            day_group,
            day_group_name: self.sky.description.day_groups[day_group].name.clone(),
            running: self.sky.running.is_some(),
            lighting: self.lighting(),
        })
    }
}
