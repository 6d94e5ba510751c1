//! Objects and their positions, as the messages give them. No replay is needed.

use acreplay_db::Datagram;
use acreplay_protocol::{ActionBody, Guid, Message, Position};
use acreplay_recorder::route_of;

use super::traffic::decode;
use super::{Cell, EachRow, FILE, FRAME, TIME, Table, id, integer, real, text};
use crate::{Result, Selection};

pub(super) const OBJECTS: Table = Table {
    name: "objects",
    row: "a CreateObject or an UpdateObject, so an object may have several",
    indexed: &["guid", "message"],
    read: objects,
    columns: &[
        integer("message", "Its `id` in `messages`"),
        FRAME,
        TIME,
        id("guid", "The object"),
        text("name", "As the server gives it"),
        integer("class_id", "Its weenie class"),
        id("setup", "Its model, or NULL"),
        id("container", "What it lies in, or NULL"),
        id("parent", "What holds it, or NULL"),
        id("cell", "Where it stands; NULL if it is not in the world"),
        real("x", "Metres east in its landblock, or NULL"),
        real("y", "Metres north, or NULL"),
        real("z", "Metres up, or NULL"),
        FILE,
    ],
};

pub(super) const POSITIONS: Table = Table {
    name: "positions",
    row: "a position that either side sent",
    indexed: &["guid", "message"],
    read: positions,
    columns: &[
        integer("message", "Its `id` in `messages`"),
        FRAME,
        TIME,
        id("guid", "The object; NULL for the client's own until the player's guid is known"),
        text("sender", "`client` or `server`"),
        id("cell", "Where it stands"),
        real("x", "Metres east in its landblock"),
        real("y", "Metres north"),
        real("z", "Metres up"),
        FILE,
    ],
};

/// Also gives the cells `message`, `frame` and `time_s`, and the player's guid.
fn each_message(
    selection: &Selection,
    mut each: impl FnMut([Cell; 3], &Datagram, Option<Guid>, Message) -> Result<()>,
) -> Result<()> {
    let (mut number, mut player) = (0u64, None);
    decode(selection, |datagram, decoded, selected| {
        for raw in &decoded.messages {
            number += 1;
            let Ok(message) = Message::decode(route_of(datagram).sender, &raw.bytes) else {
                continue;
            };
            match &message {
                Message::PlayerCreate(create) => player = Some(create.guid),
                Message::GameEvent(event) => player = Some(event.guid),
                _ if selected => {
                    let time = datagram.time;
                    let start = [number.into(), time.frame().into(), time.seconds().into()];
                    each(start, datagram, player, message)?;
                }
                _ => {}
            }
        }
        Ok(())
    })
}

fn place(position: Option<Position>) -> [Cell; 4] {
    // Through its shortest text, so that 0.1 does not become 0.10000000149.
    let metres =
        |axis: usize| position.and_then(|it| it.origin[axis].to_string().parse::<f64>().ok());
    let [x, y, z] = [0, 1, 2].map(|axis| metres(axis).filter(|it| it.is_finite()).into());
    [position.map(|it| Cell::text(it.cell)).into(), x, y, z]
}

fn objects(selection: &Selection, each: EachRow<'_>) -> Result<()> {
    each_message(selection, |start, _, _, message| {
        let (Message::CreateObject(object) | Message::UpdateObject(object)) = message else {
            return Ok(());
        };
        let (physics, weenie) = (&object.physics.fields, &object.weenie);
        let mut row = Vec::from(start);
        row.extend([
            Cell::text(object.guid),
            Cell::text(&weenie.name),
            u64::from(weenie.class_id).into(),
            physics.setup.map(Cell::text).into(),
            weenie.fields.container.map(Cell::text).into(),
            physics.parent.map(|it| Cell::text(it.guid)).into(),
        ]);
        row.extend(place(physics.position));
        each(&row)
    })
}

fn positions(selection: &Selection, each: EachRow<'_>) -> Result<()> {
    each_message(selection, |start, datagram, player, message| {
        let (guid, position) = match message {
            Message::CreateObject(it) | Message::UpdateObject(it) => {
                (Some(it.guid), it.physics.fields.position)
            }
            Message::UpdatePosition(it) => (Some(it.guid), Some(it.pack.position)),
            Message::PositionAndMovement(it) => (Some(it.guid), Some(it.pack.position)),
            Message::GameAction(action) => match action.body {
                ActionBody::AutonomousPosition(it) => (player, Some(it.position)),
                ActionBody::MoveToState(it) => (player, Some(it.at.position)),
                ActionBody::Jump(it) => (player, Some(it.position)),
                _ => (None, None),
            },
            _ => (None, None),
        };
        if position.is_none() {
            return Ok(());
        }
        let mut row = Vec::from(start);
        row.extend([guid.map(Cell::text).into(), Cell::text(route_of(datagram).sender)]);
        row.extend(place(position));
        each(&row)
    })
}
