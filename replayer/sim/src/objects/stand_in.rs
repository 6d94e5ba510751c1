//! A player to look at in a capture begun mid-play, which never creates one and may never say
//! where it is. It exists only in a scene, so no event or digest knows of it.

use acreplay_content::{Frame, LandBlock, RecordId};
use acreplay_protocol::LandblockId;
use glam::Vec3;

use crate::place::Place;
use crate::{Arrival, Entity, EventId, ObjectKind, Owner, Scene, Simulation};

/// Where it stands if nothing has a position: the middle of Holtburg.
const DEFAULT_BLOCK: LandblockId = LandblockId::new(0xA9, 0xB4);
const DEFAULT_CELL: u16 = 0x25;
const MIDDLE: f32 = 100.0;
/// From an object that it is put beside.
const STEP_BACK: Vec3 = Vec3::new(0.0, -2.0, 0.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandIn {
    /// Where the traffic says that the player is.
    InPlace,
    /// The traffic has not said so far.
    PlaceGuessed,
}

impl Simulation {
    /// As [`Simulation::scene`], with a placeholder for a player whose login was missed.
    #[doc(hidden)]
    pub fn scene_with_stand_in(&self) -> (Scene, Option<StandIn>) {
        let missed_login = match self.player.guid {
            Some(guid) => self.player.inferred && self.objects.get(guid).is_none(),
            None => self.player.track.is_some(),
        };
        if !missed_login {
            return (self.scene(), None);
        }
        let (mut scene, kind) = match self.player.track {
            Some(_) => (self.scene(), StandIn::InPlace),
            None => (self.with_player_at(self.guessed_place()).scene(), StandIn::PlaceGuessed),
        };
        if let Some(viewer) = scene.viewer {
            let owner = Owner::Object(viewer.guid.unwrap_or_default());
            let entity = Entity::new(owner, ObjectKind::Player, viewer.frame);
            let entity = Entity { name: "Stand-in player".into(), cell: viewer.cell, ..entity };
            scene.entities.insert(scene.entities.partition_point(|it| it.owner < owner), entity);
        }
        (scene, Some(kind))
    }

    /// Beside the object that was last created or built.
    fn guessed_place(&self) -> Place {
        let placed = self.objects.iter().filter(|it| it.parent.is_none() && it.cell.is_some());
        let newest = placed.filter_map(|it| Some((it.entity_event, it.track.as_ref()?.wire)));
        if let Some((_, Place { cell, frame })) = newest.max_by_key(|it| it.0) {
            return Place { cell, frame: Frame::at(frame.origin + STEP_BACK) };
        }
        let block = self.library.content.get::<LandBlock>(RecordId(DEFAULT_BLOCK.get())).ok();
        let land = block.zip(self.library.region());
        let height =
            land.map(|(it, region)| it.ground(&region.height_table, MIDDLE, MIDDLE).height);
        let origin = Vec3::new(MIDDLE, MIDDLE, height.unwrap_or_default());
        Place { cell: DEFAULT_BLOCK.cell(DEFAULT_CELL), frame: Frame::at(origin) }
    }

    fn with_player_at(&self, place: Place) -> Self {
        let mut copy = self.clone();
        copy.move_player(place, Arrival::Login, EventId(1));
        copy.start_or_stop_sky();
        copy.update_sky();
        copy
    }
}
