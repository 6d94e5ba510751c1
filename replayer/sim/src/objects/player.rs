//! Who the player is and where, from both directions of traffic.

use acreplay_protocol::{
    ActionBody, Guid, PhysicsState, PlayerStamps, Position, PositionPack, Stamp,
};
use glam::Vec3;

use super::track::Track;
use super::{Applied, HeldMessages, ObjectTable, View};
use crate::actor::Intent;
use crate::place::{Place, vector};
use crate::{
    Arrival, Change, EventId, EventKind, FrameNumber, Ignored, Removal, Simulation, TierReason,
};

/// Retail's portal space lasted 7 to 9 s.
const STUCK_AFTER_FRAMES: u64 = 30 * FrameNumber::PER_SECOND;
/// For this long after the client's own report, the server's position is only a late echo of it.
const ECHO_FRAMES: u64 = 2 * FrameNumber::PER_SECOND;

#[derive(Clone, Debug, Default)]
pub(crate) struct Player {
    pub(crate) guid: Option<Guid>,
    /// Kept here as well as in the player's object, which a capture begun mid-play never creates.
    pub(crate) track: Option<Track>,
    pub(crate) portal_space: Option<PortalSpace>,
    /// The teleport stamp of the latest position.
    pub(super) teleport: Option<Stamp>,
    /// Stragglers from the last login must not bring the player back.
    pub(super) logged_off: bool,
    /// The capture has the keys that the client holds.
    pub(super) sends_keys: bool,
    pub(super) inferred: bool,
    client_reported: Option<FrameNumber>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PortalSpace {
    since: FrameNumber,
    event: EventId,
}

impl Player {
    pub(crate) fn is(&self, guid: Guid) -> bool {
        self.guid == Some(guid)
    }

    /// Whether a position's teleport stamp is newer than any so far.
    fn check_teleport(&mut self, stamp: Stamp) -> Result<bool, Ignored> {
        if self.teleport.is_some_and(|stored| stamp.is_older_than(stored)) {
            return Err(Ignored::OlderTeleport);
        }
        Ok(self.teleport.replace(stamp).is_some_and(|stored| stamp.is_newer_than(stored)))
    }
}

impl Simulation {
    pub(super) fn name_player(&mut self, guid: Guid, cause: EventId) -> Applied {
        if self.player.guid.is_some() && !self.player.inferred {
            return Err(Ignored::PlayerAlreadySet.into());
        }
        self.set_player(guid, false, cause);
        Ok(())
    }

    /// Every game event names the player, even in a capture that missed the login.
    pub(super) fn infer_player(&mut self, guid: Guid, cause: EventId) {
        if self.player.guid.is_none() && !self.player.logged_off && guid.0 != 0 {
            self.set_player(guid, true, cause);
        }
    }

    fn set_player(&mut self, guid: Guid, inferred: bool, cause: EventId) {
        let former = self.player.guid.replace(guid);
        (self.player.inferred, self.player.logged_off) = (inferred, false);
        let event = self.journal.emit(cause, EventKind::PlayerKnown { guid, inferred });
        if former == Some(guid) {
            return;
        }
        if let Some(former) = former {
            self.settle(former, event);
        }
        if self.objects.get(guid).is_some_and(|object| object.parent.is_some()) {
            self.leave_world(guid, Change::Orphaned, event);
        }
        match self
            .objects
            .get(guid)
            .and_then(|it| Some((it.track.as_ref()?.wire, it.stamps.teleport)))
        {
            Some((place, teleport)) => {
                self.player.teleport = Some(teleport);
                self.move_player(place, Arrival::Login, event);
            }
            // Its positions need no object any more.
            None => self.held.release(guid),
        }
    }

    pub(super) fn move_player(&mut self, place: Place, how: Arrival, cause: EventId) {
        let how = if self.player.track.is_none() { Arrival::Login } else { how };
        let event = self.journal.emit(cause, EventKind::PlayerMoved { cell: place.cell, how });
        let (ground, now) = (self.ground(place.cell, event), self.journal.now);
        let track = match (how, self.player.track.clone()) {
            (Arrival::Server, Some(mut track)) => {
                self.approach(self.player.guid.unwrap_or_default(), &mut track, place, ground);
                track
            }
            (Arrival::Client, Some(mut track)) => {
                track.report(place, ground, now);
                track
            }
            _ => Track::new(place, ground, now),
        };
        if self.viewer_place().is_some_and(|before| before.distance(&track.at(now)) > 1.0) {
            self.schedule.wake_all(now);
        }
        self.player.track = Some(track.clone());
        if let Some(guid) = self.player.guid {
            self.put_in_world(guid, track);
            self.file(guid);
        }
        self.stream(place.cell, matches!(how, Arrival::Login | Arrival::Teleport), event);
        self.look_around(event);
        if let Some(guid) = self.player.guid {
            self.settle(guid, event);
            self.replan(guid);
        }
    }

    pub(super) fn update_uncreated_player(
        &mut self,
        pack: &PositionPack,
        cause: EventId,
    ) -> Applied {
        let teleported = self.player.check_teleport(pack.teleport_stamp)?;
        self.follow_server(pack, teleported, false, cause)
    }

    pub(super) fn follow_server(
        &mut self,
        pack: &PositionPack,
        teleported: bool,
        forced: bool,
        cause: EventId,
    ) -> Applied {
        let mut place = Place::from(pack.position);
        let (now, before) = (self.journal.now, self.viewer_place());
        let how = if teleported {
            self.player.teleport = Some(pack.teleport_stamp);
            Arrival::Teleport
        } else if let Some(before) = before.filter(|_| forced) {
            place.frame.rotation = before.frame.rotation;
            Arrival::Forced
        } else if self.player.client_reported.is_some_and(|then| now.0 - then.0 < ECHO_FRAMES) {
            return Err(Ignored::ClientMovesItself.into());
        } else if before.is_some() && !pack.on_ground {
            return Err(Ignored::NotOnGround.into());
        } else {
            Arrival::Server
        };
        self.move_player(place, how, cause);
        Ok(())
    }

    pub(super) fn follow_client(&mut self, action: &ActionBody, cause: EventId) -> Applied {
        match action {
            ActionBody::AutonomousPosition(at) => {
                self.take_report(at.position, at.stamps, cause)?
            }
            ActionBody::MoveToState(keys) => {
                self.take_report(keys.at.position, keys.at.stamps, cause)?;
                if let Some(guid) = self.player.guid {
                    let run_rate = self.objects.get(guid).map_or(1.0, |object| object.run_rate);
                    self.player.sends_keys = true;
                    self.command(
                        guid,
                        Intent::from_keys(&keys.motion, run_rate),
                        None,
                        None,
                        cause,
                    );
                }
            }
            ActionBody::Jump(jump) => {
                self.take_report(jump.position, jump.stamps, cause)?;
                // The velocity of a jump is in the player's own frame.
                let velocity = Place::from(jump.position).frame.rotation * vector(jump.velocity);
                if let Some(guid) = self.player.guid {
                    self.launch(guid, velocity, Vec3::ZERO, None);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn take_report(&mut self, position: Position, stamps: PlayerStamps, cause: EventId) -> Applied {
        let teleported = self.player.check_teleport(stamps.teleport)?;
        self.player.client_reported = Some(self.journal.now);
        self.move_player(
            position.into(),
            if teleported { Arrival::Teleport } else { Arrival::Client },
            cause,
        );
        Ok(())
    }

    pub(super) fn enter_portal_space(&mut self, stamp: Stamp, cause: EventId) -> Applied {
        if self.player.teleport.is_some_and(|stored| stamp.is_older_than(stored)) {
            return Err(Ignored::OlderTeleport.into());
        }
        let event = self.journal.emit(cause, EventKind::TeleportStarted {});
        self.player.portal_space = Some(PortalSpace { since: self.journal.now, event });
        // Makes the destination a teleport even if it is the first position with a stamp.
        self.player.teleport.get_or_insert(Stamp(stamp.0.wrapping_sub(1)));
        Ok(())
    }

    pub(super) fn leave_portal_space(&mut self, state: PhysicsState, cause: EventId) {
        if let Some(portal) =
            self.player.portal_space.take_if(|_| !state.contains(PhysicsState::HIDDEN))
        {
            let frames = self.journal.now.0 - portal.since.0;
            self.journal.emit(cause, EventKind::TeleportFinished { frames });
        }
    }

    pub(crate) fn flag_stuck_teleport(&mut self) {
        if let Some(PortalSpace { since, event }) = self.player.portal_space
            && self.journal.now.0 - since.0 == STUCK_AFTER_FRAMES
        {
            self.journal.emit(event, EventKind::TeleportStuck { frames: STUCK_AFTER_FRAMES });
        }
    }

    /// The clock goes on.
    pub(super) fn log_off(&mut self, cause: EventId) {
        let event = self.journal.emit(cause, EventKind::LoggedOff {});
        for guid in self.objects.iter().map(|object| object.guid).collect::<Vec<_>>() {
            self.remove_object(guid, Removal::LoggedOff, event);
        }
        self.objects = ObjectTable::default();
        self.held = HeldMessages::default();
        self.view = View::default();
        self.player = Player { logged_off: true, ..Player::default() };
        self.sky.set_environs(0);
        self.unload_everything(TierReason::LoggedOff, event);
    }
}
