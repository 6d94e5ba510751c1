//! One stay in the world, from choosing a character to logging off.

use std::time::Duration;

use acreplay_protocol::kinds::event;
use acreplay_protocol::{
    ActionBody, GameEvent, Guid, Message, MessageKind, Opcode, PlayerCreate, Sender,
};

use super::path::{Passed, Path};
use super::{Cue, Step};
use crate::login::{Answer, Character};

const EVENT_SEQUENCE: std::ops::Range<usize> = 8..12;
/// How far an event is moved ahead to put it in order. Further back, the count began anew.
const FURTHEST_IN_EVENTS: usize = 256;
const FURTHEST_IN_TIME: Duration = Duration::from_secs(10);
/// For a recording that never names its player.
const STAND_IN: Guid = Guid(0x5000_0001);

pub(super) struct Visit {
    entered: Duration,
    cues: Vec<Cue>,
    /// Each game event's place in `cues`, and its recorded sequence.
    events: Vec<(usize, u32)>,
    player: Option<Guid>,
    /// By a PlayerCreate, rather than by the guid that every game event carries.
    player_announced: bool,
    name: Option<String>,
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
            name: None,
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
        if action.body == ActionBody::LoginComplete {
            self.cues.push(portal_wait(at));
        } else if let (Some(path), Some(player)) = (&mut self.path, self.player) {
            for message in path.follow(at, player, &action.body) {
                self.send(at, message.encode());
            }
        }
    }

    fn pass_on(&mut self, at: Duration, mut message: Message, bytes: &[u8]) {
        match &message {
            Message::PlayerCreate(PlayerCreate { guid }) if !self.player_announced => {
                (self.player, self.player_announced) = (Some(*guid), true);
            }
            Message::GameEvent(GameEvent { guid, .. }) if guid.0 != 0 => {
                self.player.get_or_insert(*guid);
            }
            Message::CreateObject(object) if Some(object.guid) == self.player => {
                self.name = Some(object.weenie.name.clone());
            }
            _ => {}
        }
        if let Some(MessageKind::Event(kind)) = MessageKind::of(bytes) {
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
    fn add_event(&mut self, at: Duration, kind: Opcode, bytes: &[u8]) {
        let sequence = bytes[EVENT_SEQUENCE].try_into().map_or(0, u32::from_le_bytes);
        // It shows nothing, and gromnie panics on an empty one.
        if MessageKind::Event(kind) == event::AllegianceUpdate {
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

    /// `None` if the server sent nothing.
    pub(super) fn finish(mut self) -> Option<(Character, Vec<Cue>)> {
        self.cues.iter().find(|cue| matches!(cue.step, Step::Send(_)))?;
        for (&(index, _), sequence) in self.events.iter().zip(1u32..) {
            if let Step::Send(bytes) = &mut self.cues[index].step {
                bytes[EVENT_SEQUENCE].copy_from_slice(&sequence.to_le_bytes());
            }
        }
        let guid = self.player.unwrap_or(STAND_IN);
        if !self.player_announced {
            let step = Step::Send(Message::PlayerCreate(PlayerCreate { guid }).encode());
            self.cues.splice(..0, [Cue { at: self.entered, step }, portal_wait(self.entered)]);
        }
        let name = self.name.unwrap_or_else(|| "Player".to_owned());
        Some((Character { guid, name }, self.cues))
    }

    fn send(&mut self, at: Duration, bytes: Vec<u8>) {
        self.cues.push(Cue { at, step: Step::Send(bytes) });
    }
}

fn portal_wait(at: Duration) -> Cue {
    Cue { at, step: Step::Wait { answer: Answer::LeftPortalSpace, times: 0 } }
}
