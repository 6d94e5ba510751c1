//! Messages, briefly.

use acreplay_protocol::*;

use crate::records::{FIGURE, TABLE};

pub(crate) const PLAYER: Guid = Guid(0x5000_0001);
pub(crate) const A: Guid = Guid(0x8000_000A);
pub(crate) const B: Guid = Guid(0x8000_000B);
pub(crate) const HOME: LandblockId = LandblockId::new(0xA9, 0xB4);

pub(crate) fn at(cell: u32, x: f32, y: f32) -> Position {
    Position { cell: CellId(cell), origin: [x, y, 0.0], ..Position::default() }
}

pub(crate) fn home() -> Position {
    east(0)
}

/// The corner of the block so many east of home.
pub(crate) fn east(blocks: u8) -> Position {
    at(LandblockId::new(HOME.x() + blocks, HOME.y()).cell(1).0, 0.0, 0.0)
}

pub(crate) fn beside_home(x: f32, y: f32) -> Position {
    Position { origin: [x, y, 0.0], ..home() }
}

pub(crate) fn dungeon() -> Position {
    at(0x0125_0100, 10.0, -10.0)
}

pub(crate) fn create(
    guid: Guid,
    position: Position,
    change: impl FnOnce(&mut ObjectDescription),
) -> Message {
    let mut description = ObjectDescription { guid, ..ObjectDescription::default() };
    let fields = &mut description.physics.fields;
    fields.position = Some(position);
    fields.setup = Some(DataId(FIGURE.0));
    fields.script_table = Some(DataId(TABLE.0));
    change(&mut description);
    Message::CreateObject(description.into())
}

pub(crate) fn held_by(parent: Guid) -> impl FnOnce(&mut ObjectDescription) {
    move |it| it.physics.fields.parent = Some(Attachment { guid: parent, location: 1 })
}

pub(crate) fn position(
    guid: Guid,
    position: Position,
    stamp: u16,
    change: impl FnOnce(&mut PositionPack),
) -> Message {
    let mut pack = PositionPack {
        position,
        on_ground: true,
        position_stamp: Stamp(stamp),
        ..PositionPack::default()
    };
    change(&mut pack);
    Message::UpdatePosition(UpdatePosition { guid, pack })
}

/// The player's `count`th teleport.
pub(crate) fn teleport(to: Position, count: u16) -> Message {
    position(PLAYER, to, count, |pack| pack.teleport_stamp = Stamp(count))
}

pub(crate) fn action(body: ActionBody) -> Message {
    Message::GameAction(GameAction { sequence: 0, body })
}

pub(crate) fn report(position: Position, teleports: u16) -> Message {
    let stamps = PlayerStamps { teleport: Stamp(teleports), ..PlayerStamps::default() };
    action(ActionBody::AutonomousPosition(PlayerPosition { position, stamps, contact: 1 }))
}

pub(crate) fn event(body: EventBody) -> Message {
    Message::GameEvent(GameEvent { guid: PLAYER, sequence: 0, body })
}

pub(crate) fn delete(guid: Guid, instance: u16) -> Message {
    Message::DeleteObject(DeleteObject { guid, instance: Stamp(instance) })
}

pub(crate) fn state(guid: Guid, state: PhysicsState, stamp: u16) -> Message {
    Message::SetState(SetState { guid, state, instance: Stamp(0), state_stamp: Stamp(stamp) })
}

pub(crate) fn parent(parent: Guid, child: Guid, stamp: u16) -> Message {
    let child_position_stamp = Stamp(stamp);
    Message::ParentEvent(ParentEvent {
        parent,
        child,
        location: 1,
        child_position_stamp,
        ..ParentEvent::default()
    })
}

pub(crate) fn movement(guid: Guid, stamp: u16, kind: MovementKind) -> Message {
    let movement = Movement { kind, ..Movement::default() };
    let update =
        MovementUpdate { movement_stamp: Stamp(stamp), movement, ..MovementUpdate::default() };
    Message::MovementEvent(MovementEvent { guid, instance: Stamp(0), update })
}

pub(crate) fn play(guid: Guid, script: u32) -> Message {
    Message::PlayScriptId(PlayScriptId {
        guid,
        script: DataId(crate::records::script_id(script).0),
    })
}

pub(crate) fn play_type(guid: Guid, script_type: u32, intensity: f32) -> Message {
    Message::PlayScriptType(PlayScriptType { guid, script_type, intensity })
}
