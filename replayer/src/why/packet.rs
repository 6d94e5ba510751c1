//! The datagram that a chain starts with.

use std::fmt;
use std::net::SocketAddr;

use acreplay_db::Session;
use acreplay_protocol::{ActionBody, EventBody, Message, MessageKind, Sender};
use acreplay_recorder::route_of;
use acreplay_sim::{Event, EventId, EventKind};
use serde::Serialize;
use serde_json::Value;

use super::{Explanation, History};
use crate::stored::json_object;
use crate::{Arrival, Result, Traffic};

/// How much of a message's fields is printed. JSON has them all.
const FIELD_CHARACTERS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Packet {
    /// From 0. For a message in several fragments, the one that completed it.
    pub(crate) datagram: u64,
    pub(crate) time_s: f64,
    pub(crate) sender: Sender,
    pub(crate) from: SocketAddr,
    pub(crate) to: SocketAddr,
    pub(crate) size: usize,
    /// The message's name, or `TimeSync`.
    pub(crate) message: String,
    /// `None` where it is not certain which of the datagram's messages is meant.
    pub(crate) fields: Option<Value>,
}

impl Explanation {
    /// Reads the datagram that the chain starts with, which costs decoding all before it.
    pub fn find_packet(
        &mut self,
        session: &Session,
        history: &(impl History + ?Sized),
    ) -> Result<()> {
        let Some((root, index)) = self.chain.root().and_then(|it| Some((it, it.datagram?))) else {
            return Ok(());
        };
        let datagram = session.datagrams_from(index).next().transpose()?;
        let arrival =
            Traffic::new(session).find(|it| it.as_ref().map_or(true, |it| it.datagram == index));
        let Some((datagram, arrival)) = datagram.zip(arrival.transpose()?) else { return Ok(()) };
        let (message, fields) = match root.kind {
            EventKind::Message { message, .. } => {
                (message.to_string(), fields_behind(&arrival, root, history))
            }
            _ => (
                "TimeSync".to_owned(),
                Some(serde_json::json!({ "server_time": arrival.server_time })),
            ),
        };
        let sender = route_of(&datagram).sender;
        let (from, to) = match sender {
            Sender::Client => (datagram.client, datagram.server),
            Sender::Server => (datagram.server, datagram.client),
        };
        let (time_s, size) = (datagram.time.seconds(), datagram.bytes.len());
        self.packet =
            Some(Packet { datagram: index, time_s, sender, from, to, size, message, fields });
        Ok(())
    }
}

/// The fields of the message that `root` stands for. A datagram may complete several of one kind,
/// whose events come in the same order.
#[doc(hidden)]
pub fn fields_behind(
    arrival: &Arrival,
    root: &Event,
    history: &(impl History + ?Sized),
) -> Option<Value> {
    let EventKind::Message { message: kind, .. } = root.kind else { return None };
    let alike = |ids: &mut dyn Iterator<Item = u64>| {
        let events = ids.map_while(|id| history.event(EventId(id)));
        let same_frame = events.take_while(|event| event.frame == root.frame);
        let same_datagram = same_frame.filter(|event| event.datagram == root.datagram);
        same_datagram
            .filter(|it| matches!(it.kind, EventKind::Message { message, .. } if message == kind))
            .count()
    };
    let (before, after) = (alike(&mut (1..root.id.0).rev()), alike(&mut (root.id.0 + 1..)));
    let raw = arrival.messages.iter().filter(|raw| MessageKind::of(&raw.bytes) == Some(kind));
    let messages =
        Vec::from_iter(raw.filter(|raw| Message::decode(arrival.sender, &raw.bytes).is_ok()));
    let own = messages.get(before).filter(|_| messages.len() == before + 1 + after)?;
    crate::fields::json(arrival.sender, &own.bytes).0
}

/// A JSON object, which is empty for a message without fields. `None` for a message, a game event or
/// a game action of a kind that a replay does not read.
pub fn message_fields(message: &Message) -> Option<Value> {
    let is_known = match message {
        Message::GameEvent(event) => !matches!(event.body, EventBody::Other(_)),
        Message::GameAction(action) => !matches!(action.body, ActionBody::Other(_)),
        other => !matches!(other, Message::Other(_)),
    };
    let fields = || json_object(message).into_values().next().unwrap_or(serde_json::json!({}));
    is_known.then(fields)
}

impl fmt::Display for Packet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { datagram, time_s, sender, from, to, size, message, fields } = self;
        writeln!(
            f,
            "It starts with datagram {datagram} at {time_s:.6} s, {size} bytes from the {sender} \
             ({from} to {to}):"
        )?;
        let fields = fields.as_ref().map(Value::to_string).unwrap_or_default();
        match fields.char_indices().nth(FIELD_CHARACTERS) {
            Some((cut, _)) => writeln!(f, "  {message} {}...", &fields[..cut]),
            None => writeln!(f, "  {message} {fields}"),
        }
    }
}
