//! A session's datagrams, decoded one at a time.

use std::ops::Range;

use acreplay_db::{Datagram, Items, Losses, Micros, Session};
use acreplay_protocol::{Checksum, Decoder, Header, Message, MessageError, RawMessage, Sender};
use acreplay_recorder::{decoder_for, losses_of, route_of};
use acreplay_sim::{FrameNumber, Input, Payload};

use crate::Result;

/// What one datagram brought.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Arrival {
    pub datagram: u64,
    pub time: Micros,
    pub sender: Sender,
    pub checksum: Checksum,
    pub(crate) header: Option<Header>,
    /// From a TimeSync or a ConnectRequest.
    pub server_time: Option<f64>,
    /// Those that it completed, in order and each once.
    pub messages: Vec<WholeMessage>,
}

/// Reassembled, and not yet decoded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WholeMessage {
    pub queue: u16,
    pub bytes: Box<[u8]>,
}

impl Arrival {
    pub fn frame(&self) -> FrameNumber {
        FrameNumber::at_micros(self.time.0)
    }

    /// What the simulation gets of it. A message that cannot be decoded is an error in its place.
    pub fn inputs(&self) -> impl Iterator<Item = std::result::Result<Input, MessageError>> {
        let &Self { datagram, sender, .. } = self;
        let time = self.server_time.map(|time| Ok(Payload::Time(time)));
        let messages = self.messages.iter().map(move |raw| Message::decode(sender, &raw.bytes));
        let payloads =
            time.into_iter().chain(messages.map(|message| message.map(Payload::Message)));
        payloads.map(move |payload| payload.map(|payload| Input { datagram, sender, payload }))
    }
}

/// In bounded memory. After `None`, asking again gives what a live recording has added since.
pub struct Traffic {
    datagrams: Items<Datagram>,
    decoder: Decoder,
}

impl Traffic {
    pub fn new(session: &Session) -> Self {
        Self::with_window(session, None)
    }

    /// Counts lost packets only from the start of a trim's `window`.
    pub(crate) fn with_window(session: &Session, window: Option<&Range<u64>>) -> Self {
        Self { datagrams: session.datagrams(), decoder: decoder_for(window) }
    }

    /// Among the datagrams read so far.
    pub(crate) fn losses(&self) -> Losses {
        losses_of(&self.decoder)
    }
}

impl Iterator for Traffic {
    type Item = Result<Arrival>;

    fn next(&mut self) -> Option<Self::Item> {
        let datagram = match self.datagrams.next()? {
            Ok(datagram) => datagram,
            Err(error) => return Some(Err(error.into())),
        };
        let route = route_of(&datagram);
        let decoded = self.decoder.decode_at(datagram.time.0, route, &datagram.bytes);
        let owned =
            |raw: RawMessage<'_>| WholeMessage { queue: raw.queue, bytes: raw.bytes.into() };
        Some(Ok(Arrival {
            datagram: datagram.index,
            time: datagram.time,
            sender: route.sender,
            checksum: decoded.checksum,
            header: Header::parse(&datagram.bytes).ok(),
            server_time: decoded.time_sync.or(decoded.connect_time),
            messages: decoded.messages.into_iter().map(owned).collect(),
        }))
    }
}
