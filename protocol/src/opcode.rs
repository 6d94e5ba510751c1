//! What kind of message this is, and its name.

use std::fmt;

use crate::codec::Reader;
use crate::ids::hex_text;

/// The number that leads a message, or the type of a game event or game action.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub u32);
hex_text!(Opcode, 4, Opcode);

impl Opcode {
    pub(crate) const GAME_EVENT: Self = Self(0xF7B0);
    pub(crate) const GAME_ACTION: Self = Self(0xF7B1);

    /// Its name as a message's opcode.
    pub(crate) fn name(self) -> Option<&'static str> {
        self.find_in(crate::names::MESSAGES)
    }

    pub(crate) fn event_name(self) -> Option<&'static str> {
        self.find_in(crate::names::EVENTS)
    }

    pub fn action_name(self) -> Option<&'static str> {
        self.find_in(crate::names::ACTIONS)
    }

    fn find_in(self, names: &[(u32, &'static str)]) -> Option<&'static str> {
        names.iter().find(|(number, _)| *number == self.0).map(|(_, name)| *name)
    }
}

/// An opcode together with its number space: events and actions reuse the messages' numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MessageKind {
    Plain(Opcode),
    Event(Opcode),
    Action(Opcode),
}

impl MessageKind {
    /// Looks at the first bytes only. `None` if they do not reach the opcode or the type.
    pub fn of(message: &[u8]) -> Option<Self> {
        let opcode_at = |offset| Reader::new(message.get(offset..)?).read().ok();
        match opcode_at(0)? {
            Opcode::GAME_EVENT => opcode_at(12).map(Self::Event),
            Opcode::GAME_ACTION => opcode_at(8).map(Self::Action),
            opcode => Some(Self::Plain(opcode)),
        }
    }

    /// The number that leads the message.
    pub fn opcode(self) -> Opcode {
        match self {
            Self::Plain(opcode) => opcode,
            Self::Event(_) => Opcode::GAME_EVENT,
            Self::Action(_) => Opcode::GAME_ACTION,
        }
    }

    /// The type of a game event or a game action.
    pub fn inner_type(self) -> Option<Opcode> {
        match self {
            Self::Plain(_) => None,
            Self::Event(inner) | Self::Action(inner) => Some(inner),
        }
    }

    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Plain(opcode) => opcode.name(),
            Self::Event(opcode) => opcode.event_name(),
            Self::Action(opcode) => opcode.action_name(),
        }
    }
}

/// `0xF745 CreateObject`, or `0xF7B0/0x0022 PutInContainer` for an event.
impl fmt::Display for MessageKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.opcode())?;
        if let Some(inner) = self.inner_type() {
            write!(f, "/{inner}")?;
        }
        self.name().map_or(Ok(()), |name| write!(f, " {name}"))
    }
}
