//! A session as a list of whole messages, any of which can be left out.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, SocketAddr};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use acreplay_db::{Facts, Micros, NewSession, SessionWriter};
use acreplay_protocol::kinds::{action, event, plain};
use acreplay_protocol::{ConnectRequest, Guid, Message, MessageKind, Outbound, Route, Sender};
use acreplay_recorder::Recorder;
use acreplay_sim::FrameNumber;

use super::Size;
use crate::{Replayer, Result, Traffic};

/// What [`Messages::without_idle_time`] leaves of a pause.
const LONGEST_PAUSE: u64 = 2 * FrameNumber::PER_SECOND;
/// The time that a client gets between its login and a range that has been moved there.
const LEAD: u64 = FrameNumber::PER_SECOND;

#[derive(Clone)]
pub(super) struct Item {
    /// Its place in the first list.
    pub(super) number: usize,
    pub(super) object: Option<Guid>,
    frame: u64,
    sender: Sender,
    content: Content,
    /// A client needs it to enter the world, or to come out of portal space.
    is_needed: bool,
}

#[derive(Clone)]
enum Content {
    Sync(f64),
    Message(Arc<[u8]>),
}

#[derive(Clone)]
pub(super) struct Messages {
    items: Vec<Item>,
    players: BTreeSet<Guid>,
    window: Range<u64>,
}

impl Item {
    fn kind(&self) -> Option<MessageKind> {
        if let Content::Message(bytes) = &self.content { MessageKind::of(bytes) } else { None }
    }
}

impl Messages {
    pub(super) fn of(replayer: &Replayer) -> Result<Self> {
        let window = replayer.window().start.0..replayer.window().end.0;
        let (mut items, mut players) = (Vec::new(), BTreeSet::new());
        for arrival in Traffic::new(replayer.session()) {
            let arrival = arrival?;
            let (frame, sender) = (arrival.frame().0, arrival.sender);
            let sync = arrival.server_time.map(|time| (Content::Sync(time), None));
            let messages = arrival.messages.into_iter().map(|raw| {
                let message = Message::decode(sender, &raw.bytes).ok();
                if let Some(Message::PlayerCreate(it)) = &message {
                    players.insert(it.guid);
                }
                (
                    Content::Message(raw.bytes.into()),
                    message.as_ref().and_then(acreplay_sim::subject),
                )
            });
            for (content, object) in sync.into_iter().chain(messages).filter(|_| frame < window.end)
            {
                items.push(Item {
                    number: items.len(),
                    object,
                    frame,
                    sender,
                    content,
                    is_needed: false,
                });
            }
        }
        let first_sync = items.iter().position(|it| matches!(it.content, Content::Sync(_)));
        for item in &mut items {
            item.is_needed = match item.kind() {
                Some(plain::PlayerCreate | event::PlayerDescription | action::LoginComplete) => {
                    true
                }
                Some(plain::CreateObject | plain::SetState) => {
                    item.object.is_some_and(|it| players.contains(&it))
                }
                _ => Some(item.number) == first_sync,
            };
        }
        Ok(Self { items, players, window })
    }

    pub(super) fn size(&self) -> Size {
        let created = self.items.iter().filter(|it| it.kind() == Some(plain::CreateObject));
        Size {
            frames: self.window.end - self.window.start,
            objects: BTreeSet::from_iter(created.map(|it| it.object)).len(),
            messages: self.items.iter().filter_map(Item::kind).count(),
        }
    }

    /// Those that any message is about, but for the player.
    pub(super) fn other_objects(&self) -> Vec<Guid> {
        let all = BTreeSet::from_iter(self.items.iter().filter_map(|it| it.object));
        all.difference(&self.players).copied().collect()
    }

    /// The numbers of the messages and syncs that may go.
    pub(super) fn removable(&self) -> Vec<usize> {
        self.items.iter().filter(|it| !it.is_needed).map(|it| it.number).collect()
    }

    pub(super) fn without(&self, is_gone: impl Fn(&Item) -> bool) -> Self {
        let mut rest = self.clone();
        rest.items.retain(|item| !is_gone(item));
        rest
    }

    /// What came before the window comes on frame 0, and the window soon after.
    pub(super) fn moved_to_frame_zero(&self) -> Option<Self> {
        let shift = self.window.start.checked_sub(LEAD).filter(|shift| *shift > 0)?;
        let mut moved = Self { window: 0..self.window.end - shift, ..self.clone() };
        for item in &mut moved.items {
            item.frame = if item.frame < self.window.start { 0 } else { item.frame - shift };
        }
        Some(moved)
    }

    pub(super) fn without_idle_time(&self) -> Option<Self> {
        let (mut shorter, mut last, mut shift) = (self.clone(), self.window.start, 0);
        for item in shorter.items.iter_mut().filter(|it| it.frame >= self.window.start) {
            shift += (item.frame - last).saturating_sub(LONGEST_PAUSE);
            last = item.frame;
            item.frame = last - shift;
        }
        shift += (self.window.end - last).saturating_sub(LONGEST_PAUSE);
        shorter.window.end -= shift;
        (shift > 0).then_some(shorter)
    }

    /// Writes them as one new connection, so that what is left out is no lost packet.
    pub(super) fn write(&self, original: &Facts, path: &Path) -> Result<()> {
        let mut new = NewSession::new(original.source, original.origin);
        new.window = Some(self.window.clone()).filter(|window| window.start > 0);
        let mut recorder = Recorder::new(SessionWriter::create(path, &new)?);
        let mut record = |frame: u64, sender, port, bytes: &[u8]| {
            let [client, server] =
                [50_000, port].map(|it| SocketAddr::from((Ipv4Addr::LOCALHOST, it)));
            recorder.record(
                Micros(FrameNumber(frame).micros()),
                Route { sender, client, server },
                bytes,
            )
        };

        let start = self.items.first().map_or(0, |item| item.frame);
        let clock = |item: &Item| match item.content {
            Content::Sync(time) => Some(time - (item.frame - start) as f64 / 60.0),
            Content::Message(_) => None,
        };
        let server_time = self.items.iter().find_map(clock).unwrap_or_default();
        let handshake =
            ConnectRequest { server_time, cookie: 1, client_id: 1, server_seed: 1, client_seed: 2 };
        let [mut client, mut server] =
            [Sender::Client, Sender::Server].map(|it| Outbound::new(it, handshake));
        record(start, Sender::Client, 9000, &Outbound::login_request("", "").unwrap_or_default())?;
        record(start, Sender::Server, 9000, &server.connect_request())?;
        record(start, Sender::Client, 9001, &client.connect_response())?;
        for Item { frame, sender, content, .. } in &self.items {
            let (from, port) =
                if *sender == Sender::Client { (&mut client, 9000) } else { (&mut server, 9001) };
            let datagrams = match content {
                Content::Sync(time) => vec![from.time_sync(*time)],
                Content::Message(bytes) => from.message(bytes),
            };
            datagrams.iter().try_for_each(|it| record(*frame, *sender, port, it))?;
        }
        record(self.window.end - 1, Sender::Client, 9000, &client.ack(server.sequence()))?;
        recorder.finish(&[])?;
        Ok(())
    }
}
