//! Messages that a real client needs to enter the world, made up for a recording that lacks them.

use acreplay_protocol::kinds::event;
use acreplay_protocol::{
    CellId, DataId, EventBody, GameEvent, Guid, Message, ObjectDescription, ObjectStamps, Other,
    PhysicsFields, PhysicsState, PlayerStamps, Position, SetState, Stamp, Weenie,
};
use serde::Serialize;

use crate::login::{string, words};

/// For a recording that never names its player.
pub(super) const GUID: Guid = Guid(0x5000_0001);
pub(super) const NAME: &str = "Player";

const REPORT_COLLISIONS: u32 = 0x8;
const IGNORE_COLLISIONS: u32 = 0x10;
const VISIBLE_PLAYER: PhysicsState = PhysicsState(0x0040_0408);
/// More items than a player's main pack and body can hold.
const LONGEST_ITEM_LIST: usize = 1024;
const LOWEST_ITEM_GUID: u32 = 0x4000_0000;

/// Something that the recording lacks, and that is made up for the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, derive_more::Display)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Supplied {
    #[display("a PlayerDescription")]
    PlayerDescription,
    #[display("a PlayerCreate")]
    PlayerCreate,
    #[display("the player's CreateObject")]
    PlayerObject,
    #[display("a position in Holtburg")]
    PlayerPosition,
    #[display("contiguous event stamps")]
    EventStamps,
}

/// Describes a new character without spells or items.
pub(super) fn player_description(guid: Guid, name: &str) -> Message {
    const HAS_INTEGERS_AND_STRINGS: u32 = 0x11;
    const HAS_ATTRIBUTES_AND_SKILLS: u32 = 0x3;
    const HAS_SPELL_BARS_FILTERS_AND_MORE_OPTIONS: u32 = 0x460;
    let table = |entries: u32| entries | 32 << 16;
    let (creature, level, gender, heritage, name_key) = (0xA, 25, 113, 188, 1);
    let (has_health, all_nine, jump, run) = (1, 0x1FF, 22, 24);
    let (version, trained) = (1 << 16, 2);
    let (default_options, all_filters, more_default_options) = (0x50C4_A54A, 0x3FFF, 0x0094_8700);
    let (name, ..) = encoding_rs::WINDOWS_1252.encode(name);
    let body = [
        words(&[HAS_INTEGERS_AND_STRINGS, creature]),
        words(&[table(3), level, 1, gender, 1, heritage, 1]),
        words(&[table(1), name_key]),
        string(&name),
        words(&[HAS_ATTRIBUTES_AND_SKILLS, has_health, all_nine]),
        // Six attributes of 100, then the health, stamina and mana that they give.
        words(&[0, 100, 0].repeat(6)),
        words(&[50, 100, 100].map(|current| [0, 0, 0, current]).concat()),
        words(&[table(2)]),
        words(&[jump, run].map(|skill| [skill, version, trained, 0, 0, 0, 0, 0]).concat()),
        words(&[HAS_SPELL_BARS_FILTERS_AND_MORE_OPTIONS, default_options]),
        words(&[0; 8]),
        words(&[all_filters, more_default_options]),
        // The lengths of the lists of carried and of worn items.
        words(&[0, 0]),
    ];
    let body = EventBody::Other(Other {
        opcode: event::PlayerDescription.inner_type().unwrap_or_default(),
        body: body.concat(),
    });
    Message::GameEvent(GameEvent { guid, sequence: 0, body })
}

/// Removes items from the two lists that end the body of a PlayerDescription. The retail client
/// stays in portal space until every listed item has been created.
pub(super) fn retain_items(body: &mut Vec<u8>, keep: impl Fn(Guid) -> bool) -> Option<()> {
    let (all, []) = body.as_chunks::<4>() else { return None };
    let mut all: Vec<u32> = all.iter().copied().map(u32::from_le_bytes).collect();
    // The lists are found from the end, because the options ahead of them do not give their size.
    let mut pop_list = |width: usize| {
        let start = (0..=LONGEST_ITEM_LIST).rev().find_map(|count| {
            let start = all.len().checked_sub(1 + count * width)?;
            let mut guids = all[start + 1..].iter().step_by(width);
            (all[start] as usize == count && guids.all(|it| *it >= LOWEST_ITEM_GUID))
                .then_some(start)
        })?;
        let list = all.split_off(start);
        let kept: Vec<_> = list[1..].chunks(width).filter(|item| keep(Guid(item[0]))).collect();
        Some([vec![kept.len() as u32], kept.concat()].concat())
    };
    let (worn, carried) = (pop_list(3)?, pop_list(2)?);
    *body = words(&[all, carried, worn].concat());
    Some(())
}

/// The player's object as it was ahead of `news`, the messages about it. `reported` is the recorded
/// client's first position. Also returns whether any of them gave a position.
pub(super) fn player_object(
    guid: Guid,
    news: &[Message],
    reported: Option<(Position, PlayerStamps)>,
) -> (ObjectDescription, bool) {
    let mut object = human(guid);
    let mut stamps = ObjectStamps::default();
    if let Some((_, it)) = reported {
        (stamps.instance, stamps.server_control) = (it.instance, it.server_control);
        (stamps.teleport, stamps.force_position) = (it.teleport, it.force_position);
    }
    // Backwards, so that the first message of each kind has the last word.
    let mut position = None;
    for message in news.iter().rev() {
        let (pack, update) = match message {
            Message::UpdatePosition(it) => (Some(&it.pack), None),
            Message::PositionAndMovement(it) => (Some(&it.pack), Some(&it.update)),
            Message::MovementEvent(it) => (None, Some(&it.update)),
            _ => (None, None),
        };
        if let Some(pack) = pack {
            (position, stamps.instance) = (Some(pack.position), pack.instance);
            (stamps.position, stamps.teleport) = (before(pack.position_stamp), pack.teleport_stamp);
            stamps.force_position = before(pack.force_position_stamp);
        }
        if let Some(update) = update {
            stamps.movement = before(update.movement_stamp);
            stamps.server_control = update.server_control_stamp;
        }
        match message {
            Message::CreateObject(it) | Message::UpdateObject(it) => {
                (position, stamps) = (it.physics.fields.position, it.physics.stamps);
                object.clone_from(it);
            }
            Message::MovementEvent(it) => stamps.instance = it.instance,
            Message::SetState(it) => {
                (stamps.instance, stamps.state) = (it.instance, before(it.state_stamp));
            }
            Message::VectorUpdate(it) => {
                (stamps.instance, stamps.vector) = (it.instance, before(it.vector_stamp));
            }
            Message::ObjDescEvent(it) => {
                (stamps.instance, stamps.appearance) = (it.instance, before(it.appearance_stamp));
            }
            Message::PlayerTeleport(it) => stamps.teleport = before(it.teleport_stamp),
            _ => {}
        }
    }
    let position = reported.map(|(position, _)| position).or(position);
    let holtburg =
        Position { cell: CellId(0xA9B4_0019), origin: [84.0, 7.1, 94.005], ..Position::default() };
    (object.physics.state, object.physics.stamps) = (VISIBLE_PLAYER, stamps);
    object.physics.fields.position = position.or(Some(holtburg));
    object.physics.fields.children = None;
    (object, position.is_some())
}

/// A man without clothes, by the ids of the retail DATs.
fn human(guid: Guid) -> ObjectDescription {
    const CREATURE: u32 = 0x10;
    let mut object = ObjectDescription { guid, ..ObjectDescription::default() };
    object.physics.fields = PhysicsFields {
        setup: Some(DataId(0x0200_0001)),
        motion_table: Some(DataId(0x0900_0001)),
        sound_table: Some(DataId(0x2000_0001)),
        script_table: Some(DataId(0x3400_0004)),
        ..PhysicsFields::default()
    };
    object.weenie = Weenie {
        name: NAME.to_owned(),
        class_id: 1,
        icon: DataId(0x0600_1036),
        item_type: CREATURE,
        description: Weenie::PLAYER | Weenie::ATTACKABLE,
        ..Weenie::default()
    };
    (object.weenie.fields.item_slots, object.weenie.fields.pack_slots) = (Some(102), Some(7));
    object
}

/// Puts a visible player into portal space, where a client starts. Returns the message that shows
/// it again.
pub(super) fn hide(player: &mut ObjectDescription) -> Option<SetState> {
    let (state, stamps) = (player.physics.state, player.physics.stamps);
    if state.contains(PhysicsState::HIDDEN) {
        return None;
    }
    player.physics.state.0 =
        state.0 & !REPORT_COLLISIONS | IGNORE_COLLISIONS | PhysicsState::HIDDEN.0;
    player.physics.stamps.state = before(stamps.state);
    Some(SetState {
        guid: player.guid,
        state,
        instance: stamps.instance,
        state_stamp: stamps.state,
    })
}

fn before(stamp: Stamp) -> Stamp {
    Stamp(stamp.0.wrapping_sub(1))
}
