//! One stay in the world, from choosing a character to logging off.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use acreplay_protocol::kinds::{event, plain};
use acreplay_protocol::{
    ActionBody, GameEvent, Guid, Message, MessageKind, PlayerCreate, PlayerStamps, Position, Sender,
};

use super::path::{Passed, Path, report_in};
use super::stand_in;
use super::{Cue, Step, Supplied};
use crate::login::{Answer, Character};

/// In a game event, and in a message about an object.
const GUID: Range<usize> = 4..8;
const EVENT_SEQUENCE: Range<usize> = 8..12;
const EVENT_HEADER: usize = 16;
/// How far an event is moved ahead to put it in order. Further back, the count began anew.
const FURTHEST_IN_EVENTS: usize = 256;
const FURTHEST_IN_TIME: Duration = Duration::from_secs(10);
/// A CreateObject of the player that comes later than this after its PlayerCreate is not the first.
const LONGEST_LOGIN: Duration = Duration::from_secs(10);
/// How long after the player a server is still creating what the player carries.
const LONGEST_INVENTORY: Duration = Duration::from_secs(1);

pub(super) struct Visit {
    entered: Duration,
    cues: Vec<Cue>,
    /// Each game event's place in `cues`, and its recorded sequence.
    events: Vec<(usize, u32)>,
    player: Option<Guid>,
    /// By a PlayerCreate, rather than by the guid that every game event carries.
    player_announced: bool,
    /// The first position that the recorded client reported.
    reported: Option<(Position, PlayerStamps)>,
    in_portal_space: bool,
    event_stamps: BTreeSet<u32>,
    path: Option<Path>,
    open: bool,
}

impl Visit {
    pub(super) fn new(entered: Duration, free_player: bool) -> Self {
        Self {
            entered,
            cues: Vec::new(),
            events: Vec::new(),
            player: None,
            player_announced: false,
            reported: None,
            in_portal_space: true,
            event_stamps: BTreeSet::new(),
            path: (!free_player).then(Path::default),
            open: true,
        }
    }

    pub(super) fn is_open(&self) -> bool {
        self.open
    }

    pub(super) fn take(&mut self, at: Duration, sender: Sender, message: Message, bytes: &[u8]) {
        match sender {
            Sender::Client => self.follow_client(at, &message),
            Sender::Server => self.pass_on(at, message, bytes),
        }
    }

    fn follow_client(&mut self, at: Duration, message: &Message) {
        let Message::GameAction(action) = message else { return };
        self.reported =
            self.reported.or(report_in(&action.body).map(|it| (it.position, it.stamps)));
        if action.body == ActionBody::LoginComplete {
            let step = std::mem::take(&mut self.in_portal_space).then(portal_wait);
            self.cues.extend(step.map(|step| Cue { at, step }));
        } else if let (Some(path), Some(player)) = (&mut self.path, self.player) {
            for message in path.follow(at, player, &action.body) {
                self.send(at, message.encode());
            }
        }
    }

    fn pass_on(&mut self, at: Duration, mut message: Message, bytes: &[u8]) {
        match &message {
            Message::PlayerCreate(_) if self.player_announced => return,
            Message::PlayerCreate(PlayerCreate { guid }) => {
                (self.player, self.player_announced) = (Some(*guid), true);
            }
            Message::GameEvent(GameEvent { guid, .. }) if guid.0 != 0 => {
                self.player.get_or_insert(*guid);
            }
            Message::PlayerTeleport(_) => self.in_portal_space = true,
            _ => {}
        }
        if let Some(kind @ MessageKind::Event(_)) = MessageKind::of(bytes) {
            return self.add_event(at, kind, bytes);
        }
        let passed = match (&mut self.path, self.player) {
            (Some(path), Some(player)) => path.pass(at, player, &mut message),
            _ => Passed::Unchanged,
        };
        match passed {
            Passed::Unchanged => self.send(at, bytes.to_vec()),
            Passed::Restamped => self.send(at, message.encode()),
            Passed::LeftOut => {}
        }
    }

    /// Long events are completed after later short ones, so they swap places to be in order.
    fn add_event(&mut self, at: Duration, kind: MessageKind, bytes: &[u8]) {
        let sequence = bytes[EVENT_SEQUENCE].try_into().map_or(0, u32::from_le_bytes);
        self.event_stamps.insert(sequence);
        // An anonymized session keeps only the header of a description.
        let is_blank =
            kind == event::PlayerDescription && bytes[EVENT_HEADER..].iter().all(|it| *it == 0);
        // An AllegianceUpdate shows nothing, and gromnie panics on an empty one.
        if kind == event::AllegianceUpdate || is_blank {
            return;
        }
        self.events.push((self.cues.len(), sequence));
        self.send(at, bytes.to_vec());
        for later in (1..self.events.len()).rev().take(FURTHEST_IN_EVENTS) {
            let [(first, ahead), (second, _)] = [self.events[later - 1], self.events[later]];
            if ahead <= sequence || at > self.cues[first].at + FURTHEST_IN_TIME {
                break;
            }
            (self.events[later - 1].1, self.events[later].1) = (sequence, ahead);
            if let Ok([first, second]) = self.cues.get_disjoint_mut([first, second]) {
                std::mem::swap(&mut first.step, &mut second.step);
            }
        }
    }

    pub(super) fn log_off(&mut self, at: Duration) {
        if std::mem::take(&mut self.open) && !self.cues.is_empty() {
            self.send(at, Message::LogOff.encode());
        }
    }

    /// Adds what a client needs to enter the world. `None` if the server sent nothing.
    pub(super) fn finish(
        mut self,
        supplied: &mut BTreeSet<Supplied>,
    ) -> Option<(Character, Vec<Cue>)> {
        self.cues.iter().find_map(Cue::bytes)?;
        let guid = self.player.unwrap_or(stand_in::GUID);
        let (name, created, shown) = self.create_player(guid, supplied);
        let described = self.find(event::PlayerDescription);
        let left = self.wait_for_login(created.max(described.unwrap_or(0)));
        if let Some(shown) = shown {
            self.insert(left + 1, Step::Send(shown.encode()));
        }
        if described.is_none() {
            supplied.insert(Supplied::PlayerDescription);
            self.insert(0, Step::Send(stand_in::player_description(guid, &name).encode()));
        }
        self.number_events(guid, supplied);
        Some((Character { guid, name }, self.cues))
    }

    /// Sees to a PlayerCreate and the player's CreateObject. Returns the player's name, the place
    /// of the later of the two, and what takes a made-up player out of portal space.
    fn create_player(
        &mut self,
        guid: Guid,
        supplied: &mut BTreeSet<Supplied>,
    ) -> (String, usize, Option<Message>) {
        let announced = self.find(plain::PlayerCreate).unwrap_or_else(|| {
            supplied.insert(Supplied::PlayerCreate);
            let step = Step::Send(Message::PlayerCreate(PlayerCreate { guid }).encode());
            self.cues.insert(0, Cue { at: self.entered, step });
            0
        });
        let deadline = self.cues[announced].at + LONGEST_LOGIN;
        let mut news = Vec::new();
        for (index, cue) in self.cues.iter().enumerate() {
            let Some(bytes) = cue.bytes() else { continue };
            if bytes.get(GUID) != Some(&guid.0.to_le_bytes())
                && cue.kind() != Some(plain::PlayerTeleport)
            {
                continue;
            }
            match Message::decode(Sender::Server, bytes) {
                Ok(Message::CreateObject(it)) if self.player_announced && cue.at <= deadline => {
                    return (it.weenie.name, index.max(announced), None);
                }
                message => news.extend(message),
            }
        }
        let (mut object, is_placed) = stand_in::player_object(guid, &news, self.reported);
        supplied.insert(Supplied::PlayerObject);
        supplied.extend((!is_placed).then_some(Supplied::PlayerPosition));
        let shown = stand_in::hide(&mut object).map(Message::SetState);
        let name = object.weenie.name.clone();
        self.insert(announced + 1, Step::Send(Message::CreateObject(Box::new(object)).encode()));
        (name, announced + 1, shown)
    }

    /// Sees to a wait for the client to leave the portal space of its login, which it cannot do
    /// before the cue at `ready`. Returns the wait's place.
    fn wait_for_login(&mut self, ready: usize) -> usize {
        let teleport = self.find(plain::PlayerTeleport).unwrap_or(self.cues.len());
        let recorded = self.cues[..teleport].iter().position(|cue| cue.bytes().is_none());
        match recorded {
            Some(wait) if wait > ready => return wait,
            Some(wait) => drop(self.cues.remove(wait)),
            None => {}
        }
        let ready = ready - usize::from(recorded.is_some());
        let until = self.cues[ready].at + LONGEST_INVENTORY;
        let inventory = self.cues[ready + 1..].iter().take_while(|cue| {
            cue.at <= until
                && matches!(cue.kind(), Some(plain::CreateObject | MessageKind::Event(_)))
        });
        let wait = ready + 1 + inventory.count();
        self.insert(wait, portal_wait());
        wait
    }

    /// A client holds an event until it has had every earlier one with the same guid.
    fn number_events(&mut self, player: Guid, supplied: &mut BTreeSet<Supplied>) {
        let first = self.event_stamps.first().map_or(0, |first| (*first).min(1));
        if !self.event_stamps.iter().copied().eq((first..).take(self.event_stamps.len())) {
            supplied.insert(Supplied::EventStamps);
        }
        let is_event = |cue: &&mut Cue| matches!(cue.kind(), Some(MessageKind::Event(_)));
        for (cue, sequence) in self.cues.iter_mut().filter(is_event).zip(1u32..) {
            let Step::Send(bytes) = &mut cue.step else { continue };
            bytes[EVENT_SEQUENCE].copy_from_slice(&sequence.to_le_bytes());
            if bytes[GUID] == [0; 4] {
                bytes[GUID].copy_from_slice(&player.0.to_le_bytes());
            }
        }
    }

    fn find(&self, kind: MessageKind) -> Option<usize> {
        self.cues.iter().position(|cue| cue.kind() == Some(kind))
    }

    /// At the time of the cue before it, or of the first.
    fn insert(&mut self, index: usize, step: Step) {
        let at = self.cues[index.saturating_sub(1)].at;
        self.cues.insert(index, Cue { at, step });
    }

    fn send(&mut self, at: Duration, bytes: Vec<u8>) {
        self.cues.push(Cue { at, step: Step::Send(bytes) });
    }
}

impl Cue {
    fn bytes(&self) -> Option<&[u8]> {
        if let Step::Send(bytes) = &self.step { Some(bytes) } else { None }
    }

    fn kind(&self) -> Option<MessageKind> {
        MessageKind::of(self.bytes()?)
    }
}

fn portal_wait() -> Step {
    Step::Wait { answer: Answer::LeftPortalSpace, times: 0 }
}
