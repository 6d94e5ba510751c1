//! From the handshake into the world, and out again.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use acreplay_protocol::kinds::{event, plain};
use acreplay_protocol::{GameEvent, Guid, Message, MessageKind, Other};
use anyhow::{Context, Result, bail};

use crate::net::{ACCOUNT, Network};

const LOG_OFF_LIMIT: Duration = Duration::from_secs(45);

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Phase {
    #[default]
    CharacterScreen,
    WaitingForServer,
    /// The client is not in the world before the server has described the player.
    WaitingForDescription(Instant),
    InWorld,
    LoggingOff(Instant),
    LoggedOff,
}

#[derive(Default)]
pub(crate) struct Login {
    pub(crate) phase: Phase,
    data_files_checked: bool,
    /// The first character of the list.
    character: Option<Guid>,
    /// Game events are held until their stamps are contiguous, starting from 0 or 1.
    held_events: BTreeMap<u32, MessageKind>,
    last_event: u32,
}

impl Login {
    pub(crate) fn receive(&mut self, message: &Message, net: &Network, now: Instant) -> Result<()> {
        match message.kind() {
            plain::DataFileCheck => {
                let (english, files_listed) = (1u32, 0u32);
                let body = [english.to_le_bytes(), files_listed.to_le_bytes()].concat();
                send(net, plain::DataFileCheckResponse, body);
            }
            plain::DataFileEnd => {
                self.data_files_checked = true;
                send(net, plain::DataFileEnd, Vec::new());
            }
            plain::CharacterList => {
                let first = first_character(&message.encode());
                self.character = Some(first.context("the account has no character")?);
            }
            plain::EnterWorldReady if self.phase == Phase::WaitingForServer => {
                send(
                    net,
                    plain::EnterWorld,
                    [self.character_bytes(), wire_string(ACCOUNT)].concat(),
                );
                self.phase = Phase::WaitingForDescription(now);
            }
            plain::LogOff if matches!(self.phase, Phase::LoggingOff(_)) => {
                self.phase = Phase::LoggedOff
            }
            plain::LogOff => *self = Self { data_files_checked: true, ..Self::default() },
            kind @ (plain::CharacterError | plain::AccountBooted) => {
                bail!("the server refused us ({kind})")
            }
            _ => {}
        }
        if let Message::GameEvent(event) = message {
            self.receive_event(event);
        }
        Ok(())
    }

    fn receive_event(&mut self, event: &GameEvent) {
        self.held_events.insert(event.sequence, MessageKind::Event(event.event_type()));
        while let Some(next) = self.held_events.first_entry()
            && *next.key() <= self.last_event + 1
        {
            self.last_event = self.last_event.max(*next.key());
            let describes_player = next.remove() == event::PlayerDescription;
            if describes_player && matches!(self.phase, Phase::WaitingForDescription(_)) {
                self.phase = Phase::InWorld;
            }
        }
    }

    /// Asks to enter the world, once the server has listed a character.
    pub(crate) fn choose_character(&mut self, net: &Network) {
        let ready = self.data_files_checked && self.character.is_some();
        if ready && self.phase == Phase::CharacterScreen {
            send(net, plain::EnterWorldRequest, Vec::new());
            self.phase = Phase::WaitingForServer;
        }
    }

    pub(crate) fn log_off(&mut self, net: &Network, now: Instant) {
        self.phase = match self.phase {
            Phase::InWorld => {
                send(net, plain::LogOff, self.character_bytes());
                Phase::LoggingOff(now)
            }
            Phase::LoggingOff(since) => Phase::LoggingOff(since),
            _ => Phase::LoggedOff,
        };
    }

    pub(crate) fn check_limits(&self, enter_limit: Duration, now: Instant) -> Result<()> {
        match self.phase {
            Phase::WaitingForDescription(since) if now - since > enter_limit => {
                let held = self.held_events.len();
                bail!("no PlayerDescription came ({held} game events wait for an earlier one)")
            }
            Phase::LoggingOff(since) if now - since > LOG_OFF_LIMIT => {
                bail!("the server did not answer our log-off")
            }
            _ => Ok(()),
        }
    }

    fn character_bytes(&self) -> Vec<u8> {
        self.character.unwrap_or_default().0.to_le_bytes().to_vec()
    }
}

fn first_character(list: &[u8]) -> Option<Guid> {
    let [_opcode, _, count, guid, ..] = list.as_chunks().0 else { return None };
    (u32::from_le_bytes(*count) > 0).then(|| Guid(u32::from_le_bytes(*guid)))
}

fn wire_string(text: &str) -> Vec<u8> {
    let mut bytes = [&(text.len() as u16).to_le_bytes(), text.as_bytes()].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

fn send(net: &Network, kind: MessageKind, body: Vec<u8>) {
    net.send(&Message::Other(Other { opcode: kind.opcode(), body }));
}
