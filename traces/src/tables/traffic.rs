//! What went over the wire.

use acreplay_db::{Datagram, Micros, Sender};
use acreplay_protocol::layout::is_confirmed;
use acreplay_protocol::{Checksum, Decoded, Decoder, Header};
use acreplay_recorder::route_of;
use acreplay_replayer::fields;

use super::{Cell, Column, EachRow, FILE, FRAME, TIME, Table, id, integer, real, text};
use crate::{Result, Selection};

const SENDER: Column = text("sender", "`client` or `server`");

pub(super) const PACKETS: Table = Table {
    name: "packets",
    row: "a datagram",
    indexed: &["datagram"],
    read: packets,
    columns: &[
        integer("datagram", "Its place in the session, from 0"),
        FRAME,
        TIME,
        SENDER,
        text("client", "The client's address and port"),
        text("server", "The server's address and port"),
        integer("size", "Bytes of UDP payload"),
        integer("sequence", "From its header"),
        id("flags", "From its header, such as `0x00000006`"),
        text("checksum", "`good`, `bad` or `unverifiable`; NULL for a malformed packet"),
        integer("resend", "1 if it is flagged as sent again"),
        integer("duplicate", "1 if the same packet came before"),
        integer("message_count", "How many messages it completed"),
        text("problem", "What is wrong with it, or NULL"),
        FILE,
    ],
};

pub(super) const MESSAGES: Table = Table {
    name: "messages",
    row: "a whole message, counted once however often it was sent",
    indexed: &["id", "datagram", "guid"],
    read: messages,
    columns: &[
        integer("id", "Its place among the messages, from 1"),
        integer("datagram", "The datagram that completed it"),
        FRAME,
        TIME,
        SENDER,
        id("opcode", "Such as `0xF745`"),
        id("type", "For a game event or game action, such as `0x0022`; otherwise NULL"),
        id("name", "Of the type, or else of the opcode, such as `CreateObject`; NULL if unknown"),
        integer("queue", "From its fragments"),
        integer("size", "In bytes"),
        id("guid", "The `guid` among its fields or in a game event's header, or NULL"),
        text("fields", "A JSON object; NULL where the layout is not known"),
        text("problem", "Why it does not fit its layout to the last byte, or NULL"),
        Column { name: "bytes", holds: super::ColumnType::Blob, meaning: "From its opcode on" },
        integer("confirmed", "1 if a real capture has confirmed its layout"),
        FILE,
    ],
};

pub(super) const CLOCK_SYNCS: Table = Table {
    name: "clock_syncs",
    row: "a TimeSync from either side",
    indexed: &["datagram"],
    read: clock_syncs,
    columns: &[
        integer("datagram", "The datagram that carried it"),
        FRAME,
        TIME,
        SENDER,
        real("server_time", "The game's clock, in seconds"),
        FILE,
    ],
};

/// The cells `datagram`, `frame`, `time_s` and `sender`.
fn arrival(index: u64, time: Micros, sender: Sender) -> [Cell; 4] {
    let sender = if sender == Sender::Client { "client" } else { "server" };
    [index.into(), time.frame().into(), time.seconds().into(), sender.into()]
}

/// Goes through every datagram, since a message may begin before the range.
pub(super) fn decode(
    selection: &Selection,
    mut each: impl FnMut(&Datagram, &Decoded<'_>, bool) -> Result<()>,
) -> Result<()> {
    let (mut decoder, frames) = (Decoder::new(), selection.frames());
    for datagram in selection.session.datagrams() {
        let datagram = datagram?;
        let decoded = decoder.decode(route_of(&datagram), &datagram.bytes);
        each(&datagram, &decoded, frames.contains(&datagram.time.frame()))?;
    }
    Ok(())
}

fn packets(selection: &Selection, each: EachRow<'_>) -> Result<()> {
    decode(selection, |datagram, decoded, selected| {
        if !selected {
            return Ok(());
        }
        let header = Header::parse(&datagram.bytes).ok();
        let checksum = match decoded.checksum {
            Checksum::Good => Some("good"),
            Checksum::Bad => Some("bad"),
            Checksum::Unverifiable => Some("unverifiable"),
            Checksum::Absent => None,
        };
        let mut row = Vec::from(arrival(datagram.index, datagram.time, datagram.sender));
        row.extend([
            Cell::text(datagram.client),
            Cell::text(datagram.server),
            datagram.bytes.len().into(),
            header.map(|header| u64::from(header.sequence)).into(),
            header.map(|header| Cell::text(header.flags)).into(),
            checksum.into(),
            decoded.resend.into(),
            decoded.duplicate.into(),
            decoded.messages.len().into(),
            decoded.problems.first().map(Cell::text).into(),
        ]);
        each(&row)
    })
}

fn messages(selection: &Selection, each: EachRow<'_>) -> Result<()> {
    let mut number = 0u64;
    decode(selection, |datagram, decoded, selected| {
        for raw in &decoded.messages {
            number += 1;
            if !selected {
                continue;
            }
            let (fields, problem) = fields::json(route_of(datagram).sender, &raw.bytes);
            let guid = fields.as_ref().and_then(|fields| fields["guid"].as_str()).map(Cell::text);
            let kind = raw.kind();
            // An earlier release may have stored credentials.
            let mut bytes = raw.bytes.to_vec();
            acreplay_recorder::redact_message(&mut bytes);
            let mut row = vec![number.into()];
            row.extend(arrival(datagram.index, datagram.time, datagram.sender));
            row.extend([
                kind.map(|kind| Cell::text(kind.opcode())).into(),
                kind.and_then(|kind| kind.inner_type()).map(Cell::text).into(),
                kind.and_then(|kind| kind.name()).into(),
                u64::from(raw.queue).into(),
                raw.bytes.len().into(),
                guid.into(),
                fields.map(Cell::text).into(),
                problem.map(Cell::text).into(),
                Cell::Bytes(bytes),
                kind.is_some_and(is_confirmed).into(),
            ]);
            each(&row)?;
        }
        Ok(())
    })
}

fn clock_syncs(selection: &Selection, each: EachRow<'_>) -> Result<()> {
    for sync in selection.session.clock_syncs() {
        let sync = sync?;
        if selection.frames().contains(&sync.time.frame()) {
            let mut row = Vec::from(arrival(sync.datagram, sync.time, sync.sender));
            row.push(sync.server_time.into());
            each(&row)?;
        }
    }
    Ok(())
}
