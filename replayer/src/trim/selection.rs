//! Chooses the messages before a window that still matter within it.
//!
//! Only what the simulation heard since the player last logged off is ever chosen.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use acreplay_protocol::kinds::{action, event, plain};
use acreplay_protocol::{Guid, MessageKind, RawMessage, Sender};
use acreplay_sim::{Arrival, Change, Event, EventKind, FrameNumber, Removal, SyncDecision};

use super::anonymize::harmless;
use super::fragments::{Fragments, Need};
use crate::{Replayer, Result};

/// Longer than most effects last.
const RECENT_FRAMES: u64 = 12 * FrameNumber::PER_SECOND;
/// A sky that follows the camera has particles where the player stood, and they last longer.
const SKY_FRAMES: u64 = 90 * FrameNumber::PER_SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Keep {
    /// What describes the living objects, the latest of each kind of news, and all that is recent.
    Latest,
    /// Also their older motions and script requests, and the end of the player's way.
    Motions,
    /// All that the simulation heard, of dead objects too.
    Heard,
}

impl Keep {
    pub(super) const IN_TURN: [Self; 3] = [Self::Latest, Self::Motions, Self::Heard];

    /// The least generous cut that keeps a superseded message of this kind, so many frames old.
    fn for_superseded(kind: MessageKind, age: u64) -> Self {
        match kind {
            _ if age <= RECENT_FRAMES => Self::Latest,
            action::AutonomousPosition if age <= SKY_FRAMES => Self::Motions,
            plain::UpdatePosition | plain::Sound | action::AutonomousPosition => Self::Heard,
            plain::PositionAndMovement | plain::MovementEvent | plain::VectorUpdate => {
                Self::Motions
            }
            plain::PlayScriptId | plain::PlayScriptType | MessageKind::Action(_) => Self::Motions,
            _ => Self::Latest,
        }
    }
}

/// A message or a clock sync that the simulation heard before the window.
struct Heard {
    datagram: u64,
    frame: FrameNumber,
    kind: Option<MessageKind>,
    guid: Option<Guid>,
    kept_from: Keep,
    ignored: bool,
    /// For a motion, the latest positions of its object and of the player, whom it may turn to.
    starts_from: [Option<u64>; 2],
}

/// An object's motions since its last position. A trim keeps them, because a turn sets the heading.
#[derive(Default)]
struct Moves {
    /// A datagram.
    position: Option<u64>,
    /// Indexes into `heard`.
    motions_since: Vec<usize>,
}

/// A message, by the datagram that completed it and its kind.
type MessageAt = (u64, MessageKind);

/// What a window needs of the traffic before it.
pub(super) struct Survey {
    login: Login,
    fragments: Fragments,
    /// The datagram that completes the current login's PlayerDescription.
    player_description: Option<u64>,
}

/// What the simulation has heard since the player last logged off.
#[derive(Default)]
struct Login {
    heard: Vec<Heard>,
    /// Indexes into `heard`, for the present life of each object.
    lives: BTreeMap<Guid, Vec<usize>>,
    /// By object, with the player under `None`.
    moves: BTreeMap<Option<Guid>, Moves>,
    player: Option<Guid>,
    /// The message that named the player.
    named_by: Option<MessageAt>,
    /// The first datagram needs the second, which deletes an object that it creates.
    deletions: BTreeSet<(u64, u64)>,
    /// The datagram that ended the login before.
    since: u64,
    /// The messages that named that login's player and logged it off. Until the next player is
    /// named, the simulation ignores game events, and a trim needs these two to do the same.
    log_off: Vec<MessageAt>,
    clock: Syncs,
    /// As of this login's first message. The syncs before those have left no trace.
    clock_at_start: Syncs,
}

/// The datagrams that decide the state of the clock.
#[derive(Clone, Copy, Default)]
struct Syncs {
    followed: Option<u64>,
    from_server: Option<u64>,
}

impl Survey {
    pub(super) fn of(replayer: &Replayer, window: &Range<FrameNumber>) -> Result<Self> {
        let (mut login, mut replay) = (Login::default(), replayer.start());
        while replay.step_before(window.start)? {
            for event in replay.simulation().events() {
                login.hear(event, window.start.0 - event.frame.0);
            }
        }
        login.keep_latest_of_each_kind();

        let heard = login.heard.iter().filter_map(|it| Some((it.datagram, it.kind?)));
        let heard: BTreeSet<MessageAt> = heard.chain(login.log_off.iter().copied()).collect();
        let mut player_description = None;
        let need = |datagram: u64, sender: Sender, message: &RawMessage<'_>| match message.kind() {
            // The simulation does not read it, but a real client is not in the world without it.
            Some(event::PlayerDescription) if datagram >= login.since => {
                player_description = Some(datagram);
                Need::Whole
            }
            Some(kind) if heard.contains(&(datagram, kind)) => {
                // Any game event can name the player, even a tell.
                if harmless(sender, &message.bytes).is_some() { Need::Whole } else { Need::Header }
            }
            _ => Need::Nothing,
        };
        let fragments = Fragments::of(replayer.session(), window, need)?;
        Ok(Self { login, fragments, player_description })
    }

    pub(super) fn fragments(&self) -> &Fragments {
        &self.fragments
    }

    /// The indexes of the datagrams that a cut keeps.
    pub(super) fn select(&self, keep: Keep) -> BTreeSet<u64> {
        let Self { login, fragments, .. } = self;
        let heard = login.heard.iter().filter(|heard| heard.kept_from <= keep);
        let heard =
            heard.flat_map(|heard| heard.starts_from.into_iter().flatten().chain([heard.datagram]));
        let current = heard.chain(self.player_description).chain(fragments.window.clone());
        let mut kept = self.with_linked(current.collect());
        let handshakes = kept.iter().flat_map(|datagram| fragments.handshake_of(*datagram));
        kept.append(&mut handshakes.collect());

        // These may be from an earlier connection, whose handshake stays out.
        let Syncs { followed, from_server } = login.clock_at_start;
        let log_off = login.log_off.iter().filter(|_| keep > Keep::Latest).map(|it| it.0);
        kept.append(&mut self.with_linked(log_off.collect()));
        kept.extend([followed, from_server, fragments.following].into_iter().flatten());
        kept
    }

    fn with_linked(&self, mut pending: Vec<u64>) -> BTreeSet<u64> {
        let mut kept = BTreeSet::new();
        while let Some(datagram) = pending.pop() {
            if kept.insert(datagram) {
                for links in [&self.login.deletions, &self.fragments.links] {
                    pending
                        .extend(links.range((datagram, 0)..=(datagram, u64::MAX)).map(|it| it.1));
                }
            }
        }
        kept
    }
}

impl Login {
    /// What a message leads to follows it directly, so the last one heard is what an event is about.
    fn hear(&mut self, event: &Event, age: u64) {
        if self.follow_clock(event) {
            return;
        }
        if let Some(datagram) = event.datagram {
            let (kind, guid) = match event.kind {
                EventKind::Message { message, guid, .. } => (Some(message), guid),
                _ => (None, None),
            };
            if let Some(guid) = guid {
                self.lives.entry(guid).or_default().push(self.heard.len());
            }
            let kept_from = kind.map_or(Keep::Latest, |kind| Keep::for_superseded(kind, age));
            self.heard.push(Heard {
                datagram,
                frame: event.frame,
                kind,
                guid,
                kept_from,
                ignored: false,
                starts_from: [None; 2],
            });
        }
        self.follow_motion(event);
        let Some(latest) = self.heard.last_mut().filter(|it| it.frame == event.frame) else {
            return;
        };
        let (datagram, message) =
            (latest.datagram, latest.kind.map(|kind| (latest.datagram, kind)));
        match event.kind {
            EventKind::PlayerKnown { .. } => {
                latest.kept_from = Keep::Latest;
                self.named_by = message;
                self.log_off.clear();
            }
            EventKind::LoggedOff { .. } => {
                let log_off = self.named_by.into_iter().chain(message).collect();
                let (clock, clock_at_start) = (self.clock, self.clock);
                *self = Self { since: datagram, log_off, clock, clock_at_start, ..Self::default() };
            }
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
                for index in self.lives.remove(&guid).unwrap_or_default() {
                    let dead = &mut self.heard[index];
                    (dead.kept_from, dead.ignored) = (Keep::Heard, true);
                    // Should the create stay for the sake of its datagram, the delete must too.
                    if dead.kind == Some(plain::CreateObject) {
                        self.deletions.insert((dead.datagram, datagram));
                    }
                }
            }
            _ => {}
        }
    }

    /// Returns whether the event is a sync from before this login's first message.
    fn follow_clock(&mut self, event: &Event) -> bool {
        let EventKind::ClockSync { sender, decision, .. } = event.kind else { return false };
        if matches!(decision, SyncDecision::Set | SyncDecision::Followed) {
            self.clock.followed = event.datagram;
        }
        if sender == Sender::Server && decision != SyncDecision::Invalid {
            self.clock.from_server = event.datagram;
        }
        if self.heard.is_empty() {
            self.clock_at_start = self.clock;
        }
        self.heard.is_empty()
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
}
