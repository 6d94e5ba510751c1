//! What kind of message this is, and its name.

use std::fmt;

use crate::codec::Reader;
use crate::ids::hex_text;
use crate::kinds::{action, event, plain};

/// The number that leads a message, or the type of a game event or game action.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub u32);
hex_text!(Opcode, 4, Opcode);

impl Opcode {
    pub fn action_name(self) -> Option<&'static str> {
        MessageKind::Action(self).name()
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
        match Self::Plain(opcode_at(0)?) {
            plain::GameEvent => opcode_at(12).map(Self::Event),
            plain::GameAction => opcode_at(8).map(Self::Action),
            kind => Some(kind),
        }
    }

    /// The number that leads the message.
    pub fn opcode(self) -> Opcode {
        match self {
            Self::Plain(opcode) => opcode,
            Self::Event(_) => plain::GameEvent.opcode(),
            Self::Action(_) => plain::GameAction.opcode(),
        }
    }

    /// The type of a game event or a game action.
    pub fn inner_type(self) -> Option<Opcode> {
        match self {
            Self::Plain(_) => None,
            Self::Event(inner) | Self::Action(inner) => Some(inner),
        }
    }

    /// Whether it tells the client about an object in the world, and so comes from a server.
    #[doc(hidden)]
    pub fn is_about_object(self) -> bool {
        (plain::CreateObject..=plain::PlayerTeleport).contains(&self)
            || matches!(self, plain::PlayScriptId | plain::PlayScriptType)
    }

    pub fn name(self) -> Option<&'static str> {
        let mut all = [plain::ALL, event::ALL, action::ALL].into_iter().flatten();
        all.find(|(kind, _)| *kind == self).map(|(_, name)| *name)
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
