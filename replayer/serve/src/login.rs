//! The made-up messages that lead a client from its handshake into the world.

use acreplay_protocol::kinds::{action, plain};
use acreplay_protocol::{Guid, Message, MessageKind, WorldName};

const CHARACTER_SLOTS: u32 = 11;
/// Keeps a name's length within the two bytes that announce it.
const LONGEST_NAME: usize = 255;

/// Something from the client that the server waits for or acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Answer {
    DataFilesChecked,
    CharacterChosen,
    EnteredWorld,
    LeftPortalSpace,
    LoggedOff,
}

impl Answer {
    pub(crate) fn of(client_message: MessageKind) -> Option<Self> {
        Some(match client_message {
            plain::DataFileCheckResponse => Self::DataFilesChecked,
            plain::EnterWorldRequest => Self::CharacterChosen,
            plain::EnterWorld => Self::EnteredWorld,
            plain::LogOff => Self::LoggedOff,
            action::LoginComplete => Self::LeftPortalSpace,
            _ => return None,
        })
    }
}

/// Whether a recorded server message belongs to the login or the character screen, or would throw
/// the client out.
pub(crate) fn is_made_up_instead(kind: MessageKind) -> bool {
    matches!(kind, plain::CharacterCreateResponse | plain::EnterWorldReady)
        || matches!(kind, plain::AccountBanned | plain::AccountBooted)
        || (plain::DeleteCharacter..=plain::CharacterError).contains(&kind)
        || (plain::WorldName..=plain::DataFileEnd).contains(&kind)
}

#[derive(Clone, Debug)]
pub(crate) struct Character {
    pub(crate) guid: Guid,
    pub(crate) name: String,
}

impl Character {
    pub(crate) fn list(&self, account: &[u8]) -> Vec<u8> {
        let (name, _, _) = encoding_rs::WINDOWS_1252.encode(&self.name);
        let (characters, deletion_time, deleted_characters) = (1, 0, 0);
        let (uses_turbine_chat, has_expansion) = (1, 1);
        [
            words(&[plain::CharacterList.opcode().0, 0, characters, self.guid.0]),
            string(&name),
            words(&[deletion_time, deleted_characters, CHARACTER_SLOTS]),
            string(account),
            words(&[uses_turbine_chat, has_expansion]),
        ]
        .concat()
    }
}

pub(crate) fn data_file_check() -> Vec<u8> {
    words(&[plain::DataFileCheck.opcode().0, 1, 1, 1, 2, 0, 1])
}

pub(crate) fn data_file_end() -> Vec<u8> {
    words(&[plain::DataFileEnd.opcode().0])
}

pub(crate) fn world_name() -> Vec<u8> {
    Message::WorldName(WorldName { players: 1, limit: 1, name: "acreplay".to_owned() }).encode()
}

pub(crate) fn enter_world_ready() -> Vec<u8> {
    words(&[plain::EnterWorldReady.opcode().0])
}

/// The account in the body of a LoginRequest, without the secret that launchers append to it.
pub(crate) fn account(login: &[u8]) -> Option<&[u8]> {
    const OFFSET: usize = 24;
    let (length, text) = login.get(OFFSET..)?.split_first_chunk()?;
    text.get(..u16::from_le_bytes(*length).into())?.split(|byte| *byte == b':').next()
}

pub(crate) fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub(crate) fn string(text: &[u8]) -> Vec<u8> {
    let text = &text[..text.len().min(LONGEST_NAME)];
    let mut bytes = [&(text.len() as u16).to_le_bytes(), text].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}
