//! Guesses at which datagrams before a window still matter within it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use acreplay_protocol::{Flags, Guid, MessageKind, Opcode, Packet};
use acreplay_sim::{Arrival, Change, Event, EventKind, FrameNumber, Removal};

use crate::{Replayer, Result};

/// Longer than any motion coasts, and than most effects last.
const RECENT_FRAMES: u64 = 12 * FrameNumber::PER_SECOND;
/// How many datagrams later another fragment or copy of a message is still looked for.
const FRAGMENT_REACH: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Keep {
    /// What describes the living objects, the latest of each kind of news, and all that is recent.
    Latest,
    /// Also their older motions and script requests.
    Motions,
    /// All that the simulation heard, of dead objects too.
    Heard,
    Everything,
}

impl Keep {
    pub(super) const IN_TURN: [Self; 4] =
        [Self::Latest, Self::Motions, Self::Heard, Self::Everything];

    /// The least generous cut that keeps an old, superseded message of this kind.
    fn for_old(kind: MessageKind) -> Self {
        match kind {
            MessageKind::Plain(Opcode(0xF748 | 0xF750)) | MessageKind::Action(Opcode(0xF753)) => {
                Self::Heard
            }
            MessageKind::Plain(Opcode(0xF619 | 0xF74C | 0xF74E | 0xF754 | 0xF755))
            | MessageKind::Action(_) => Self::Motions,
            _ => Self::Latest,
        }
    }
}

/// A message or a clock sync that the simulation heard before the window.
struct Heard {
    datagram: u64,
    kind: Option<MessageKind>,
    guid: Option<Guid>,
    kept_from: Keep,
    ignored: bool,
    /// For a motion, the latest positions of its object and of the player, whom it may turn to.
    starts_from: [Option<u64>; 2],
}

/// A turn leaves its heading until the next position, so it matters for that long.
#[derive(Default)]
struct Moves {
    /// A datagram.
    position: Option<u64>,
    /// Indexes into `heard`.
    motions_since: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Survey {
    heard: Vec<Heard>,
    /// Indexes into `heard`, for the present life of each object.
    lives: BTreeMap<Guid, Vec<usize>>,
    /// By object, with the player under `None`.
    moves: BTreeMap<Option<Guid>, Moves>,
    player: Option<Guid>,
    handshakes: Vec<u64>,
    /// Datagrams are kept whole, so keeping one can call for others.
    companions: BTreeSet<(u64, u64)>,
    /// With one datagram beyond the window, which keeps the session that long.
    window: Range<u64>,
}

impl Survey {
    pub(super) fn of(replayer: &Replayer, window: &Range<FrameNumber>) -> Result<Self> {
        let mut survey = Self::default();
        let mut replay = replayer.start();
        for frame in 0..window.start.0 {
            let recent = window.start.0 - frame <= RECENT_FRAMES;
            replay.step()?.unwrap_or_default().iter().for_each(|event| survey.hear(event, recent));
        }
        survey.keep_latest_of_each_kind();
        survey.link_fragments(replayer, window)?;
        Ok(survey)
    }

    /// What a message leads to follows it directly, so the last one heard is what an event is about.
    fn hear(&mut self, event: &Event, recent: bool) {
        if let Some(datagram) = event.datagram {
            let (kind, guid) = match event.kind {
                EventKind::Message { message, guid, .. } => (Some(message), guid),
                _ => (None, None),
            };
            if let Some(guid) = guid {
                self.lives.entry(guid).or_default().push(self.heard.len());
            }
            let kept_from = kind.filter(|_| !recent).map_or(Keep::Latest, Keep::for_old);
            self.heard.push(Heard {
                datagram,
                kind,
                guid,
                kept_from,
                ignored: false,
                starts_from: [None; 2],
            });
        }
        self.follow_motion(event);
        let Some(latest) = self.heard.last_mut() else { return };
        match event.kind {
            EventKind::MessageIgnored { .. } => latest.ignored = true,
            EventKind::StreamCenter { .. }
            | EventKind::ObjectView { .. }
            | EventKind::EntityBuilt { .. }
            | EventKind::ObjectUpdated { change: Change::Teleport, .. }
            | EventKind::PlayerMoved {
                how: Arrival::Login | Arrival::Teleport | Arrival::Forced,
                ..
            } => {
                latest.kept_from = Keep::Latest;
            }
            EventKind::ObjectRemoved {
                guid,
                reason: Removal::Deleted | Removal::InventoryRemoved,
                ..
            } => {
                let removal = latest.datagram;
                for index in self.lives.remove(&guid).unwrap_or_default() {
                    let dead = &mut self.heard[index];
                    (dead.kept_from, dead.ignored) = (Keep::Heard, true);
                    // Should the create stay for the sake of its datagram, the delete must too.
                    if dead.kind == Some(MessageKind::Plain(Opcode(0xF745))) {
                        self.companions.insert((dead.datagram, removal));
                    }
                }
            }
            _ => {}
        }
    }

    fn follow_motion(&mut self, event: &Event) {
        let Some(latest) = self.heard.len().checked_sub(1) else { return };
        let who = |guid: Guid| Some(guid).filter(|guid| self.player != Some(*guid));
        let moved = match event.kind {
            EventKind::PlayerKnown { guid, .. } => return self.player = Some(guid),
            EventKind::PlayerMoved { .. } => None,
            EventKind::ObjectUpdated { guid, cell: Some(_), .. } => who(guid),
            EventKind::ObjectUpdated { guid, change: Change::Movement, .. } => {
                let position = |who| self.moves.get(&who).and_then(|moves| moves.position);
                self.heard[latest].starts_from = [who(guid), None].map(position);
                return self.moves.entry(who(guid)).or_default().motions_since.push(latest);
            }
            _ => return,
        };
        let position = Some(self.heard[latest].datagram);
        self.moves.insert(moved, Moves { position, motions_since: Vec::new() });
    }

    fn keep_latest_of_each_kind(&mut self) {
        for &motion in self.moves.values().flat_map(|moves| &moves.motions_since) {
            if !self.heard[motion].ignored {
                self.heard[motion].kept_from = Keep::Latest;
            }
        }
        let mut seen = BTreeSet::new();
        for heard in self.heard.iter_mut().rev().filter(|heard| !heard.ignored) {
            if seen.insert((heard.guid, heard.kind)) {
                heard.kept_from = Keep::Latest;
            }
        }
    }

    /// A fragment needs the earlier ones of its message, and a copy must not become an original.
    fn link_fragments(&mut self, replayer: &Replayer, window: &Range<FrameNumber>) -> Result<()> {
        let mut latest = BTreeMap::new();
        for datagram in replayer.session().datagrams() {
            let datagram = datagram?;
            let (index, frame) = (datagram.index, FrameNumber::at_micros(datagram.time.0));
            self.window.end = index + 1;
            if frame < window.start {
                self.window.start = index + 1;
            } else if frame >= window.end {
                break;
            }
            let Ok(packet) = Packet::parse(&datagram.bytes) else { continue };
            if packet
                .header()
                .flags
                .has(Flags::LOGIN_REQUEST | Flags::WORLD_LOGIN_REQUEST | Flags::CONNECT_REQUEST)
            {
                self.handshakes.push(index);
            }
            for fragment in packet.fragments() {
                let id = (datagram.sender as u8, datagram.server.ip(), fragment.header.id);
                self.companions.extend(latest.insert(id, index).map(|earlier| (index, earlier)));
            }
            if index.is_multiple_of(FRAGMENT_REACH) {
                latest.retain(|_, earlier| *earlier + FRAGMENT_REACH > index);
            }
        }
        Ok(())
    }

    pub(super) fn first_in_window(&self) -> u64 {
        self.window.start
    }

    pub(super) fn select(&self, keep: Keep) -> BTreeSet<u64> {
        if keep == Keep::Everything {
            return (0..self.window.end).collect();
        }
        let heard = self.heard.iter().filter(|heard| heard.kept_from <= keep);
        let heard =
            heard.flat_map(|heard| heard.starts_from.into_iter().flatten().chain([heard.datagram]));
        let mut pending: Vec<u64> =
            heard.chain(self.handshakes.iter().copied()).chain(self.window.clone()).collect();
        let mut kept = BTreeSet::new();
        while let Some(datagram) = pending.pop() {
            if kept.insert(datagram) {
                pending.extend(
                    self.companions.range((datagram, 0)..=(datagram, u64::MAX)).map(|it| it.1),
                );
            }
        }
        kept
    }
}
