//! Where credentials lie in logins and messages. What cannot be followed is blanked.

use std::ops::Range;

use acreplay_protocol::MessageKind;
use acreplay_protocol::kinds::{action, event, plain};

/// Replaces each byte of an account name or a password.
const MASK: u8 = b'*';
const LOGIN_TYPES: [u32; 3] = [1, 2, 0x4000_0002];
/// The string properties of an appraisal that name the account of a scribe and of a house's owner.
const SCRIBE_ACCOUNT: u32 = 23;
const OWNER_ACCOUNT: u32 = 41;
/// A chat command whose name holds one of these takes a password or an account.
const SECRET_COMMANDS: [&str; 5] = ["passw", "account", "ban", "boot", "finger"];

/// Keeps the client version, the length and the login type, each only if it is what it should be.
pub(super) fn redact_login(login: &mut [u8]) {
    let kept = match &*login {
        [4, 0, a, b, c, d, 0, 0, rest @ ..] if is_number(&[*a, *b, *c, *d]) => {
            match rest.as_chunks().0 {
                [length, kind, ..]
                    if u32::from_le_bytes(*length) as usize == rest.len() - 4
                        && LOGIN_TYPES.contains(&u32::from_le_bytes(*kind)) =>
                {
                    16
                }
                _ => 8,
            }
        }
        _ => 0,
    };
    login[kept..].fill(0);
}

fn is_number(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit)
}

/// Masks the credentials in a whole message.
pub fn redact_message(message: &mut [u8]) {
    let Some((body, walk)) = layout(message) else { return };
    if walk(&mut Walker { message, offset: body }).is_none() {
        message[body..].fill(0);
    }
}

/// `parts` starts with the first fragment, and has gaps after it.
pub(super) fn redact_incomplete(parts: &mut [u8]) {
    if MessageKind::of(parts).is_none() {
        parts.fill(0);
    } else if let Some((body, _)) = layout(parts) {
        parts[body..].fill(0);
    }
}

/// Whether a message's first fragment shows that no part of it holds credentials.
pub(super) fn is_harmless(start: &[u8]) -> bool {
    MessageKind::of(start).is_some() && layout(start).is_none()
}

type Walk = fn(&mut Walker<'_>) -> Option<()>;

/// For a message that may hold credentials: where its body starts, and how to mask them.
fn layout(message: &[u8]) -> Option<(usize, Walk)> {
    Some(match MessageKind::of(message)? {
        plain::DeleteCharacter | plain::CreateCharacter => (4, |walker| walker.mask_string()),
        plain::EnterWorld => (4, enter_world),
        plain::CharacterList => (4, character_list),
        // Restoring a character names its account, and an inscription its scribe's.
        plain::RestoreCharacter | plain::AccountList => (4, |_| None),
        event::Inscription => (16, |_| None),
        event::BookData => (16, book),
        event::BookPage => (16, |walker| walker.skip(8).and_then(|()| page(walker))),
        event::Appraisal => (16, appraisal),
        event::SquelchList => (16, squelch_list),
        action::Talk => (12, talk),
        _ => return None,
    })
}

fn enter_world(walker: &mut Walker<'_>) -> Option<()> {
    walker.skip(4)?;
    walker.mask_string()?;
    walker.end()
}

fn character_list(walker: &mut Walker<'_>) -> Option<()> {
    walker.skip(4)?;
    for _list in 0..2 {
        for _character in 0..walker.word()? {
            walker.skip(4)?;
            walker.string()?;
            walker.skip(4)?;
        }
    }
    walker.skip(4)?;
    walker.mask_string()?;
    walker.skip(8)?;
    walker.end()
}

fn talk(walker: &mut Walker<'_>) -> Option<()> {
    let range = walker.string()?;
    let text = &mut walker.message[range];
    if let Some(start) = secret_arguments(text) {
        text.iter_mut().skip(start).for_each(|byte| *byte = MASK);
    }
    walker.end()
}

/// Where the arguments start, if the text is a command that takes a password or an account.
///
/// It takes whatever either server would run. ACE skips spaces and a second `@` or `/` before the
/// name, and runs what follows `sudo`. GDLE skips spaces before the prefix, filters out characters
/// that cannot be printed, allows quotation marks around a word, and once took `!` as a prefix.
fn secret_arguments(text: &[u8]) -> Option<usize> {
    let mut end = text.iter().position(u8::is_ascii_graphic)?;
    if !b"@/!".contains(&text[end]) {
        return None;
    }
    loop {
        let start = end + text[end..].iter().position(u8::is_ascii_alphanumeric)?;
        let ends_word = |byte: &u8| byte.is_ascii_whitespace() || b"\"\xA0".contains(byte);
        end = start + text[start..].iter().position(ends_word)?;
        let printable = text[start..end].iter().filter(|byte| byte.is_ascii_graphic());
        let name: String = printable.map(|byte| char::from(byte.to_ascii_lowercase())).collect();
        if name != "sudo" {
            return SECRET_COMMANDS.iter().any(|word| name.contains(word)).then_some(end + 1);
        }
    }
}

fn book(walker: &mut Walker<'_>) -> Option<()> {
    walker.skip(16)?;
    (0..walker.word()?).try_for_each(|_| page(walker))
}

/// The author's guid, name and account; a version, two switches, and the text if the first is on.
fn page(walker: &mut Walker<'_>) -> Option<()> {
    walker.skip(4)?;
    walker.string()?;
    walker.mask_string()?;
    let [_version, has_text, _ignore_author] = [walker.word()?, walker.word()?, walker.word()?];
    if has_text != 0 {
        walker.string()?;
    }
    Some(())
}

fn appraisal(walker: &mut Walker<'_>) -> Option<()> {
    let [_guid, tables, _success] = [walker.word()?, walker.word()?, walker.word()?];
    // Tables of integers, long integers, booleans and floats come before that of strings.
    for (table, entry_size) in [(0x1, 8), (0x2000, 12), (0x2, 8), (0x4, 12)] {
        if tables & table != 0 {
            let entries = walker.table_length()?;
            walker.skip(entries * entry_size)?;
        }
    }
    if tables & 0x8 != 0 {
        for _ in 0..walker.table_length()? {
            match walker.word()? {
                SCRIBE_ACCOUNT | OWNER_ACCOUNT => walker.mask_string()?,
                _ => walker.string().map(drop)?,
            }
        }
    }
    Some(())
}

/// Starts with a table from account name to guid.
fn squelch_list(walker: &mut Walker<'_>) -> Option<()> {
    (0..walker.table_length()?).try_for_each(|_| walker.mask_string().and_then(|()| walker.skip(4)))
}

/// Steps through a message. Each step gives `None` where the message does not fit its layout.
struct Walker<'a> {
    message: &'a mut [u8],
    offset: usize,
}

impl Walker<'_> {
    fn take(&mut self, length: usize) -> Option<Range<usize>> {
        let end = self.offset.checked_add(length).filter(|end| *end <= self.message.len())?;
        Some(std::mem::replace(&mut self.offset, end)..end)
    }

    fn skip(&mut self, length: usize) -> Option<()> {
        self.take(length).map(drop)
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let range = self.take(N)?;
        self.message[range].try_into().ok()
    }

    fn word(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// A table starts with its length and its bucket count, 16 bits each.
    fn table_length(&mut self) -> Option<usize> {
        Some(self.word()? as usize & 0xFFFF)
    }

    fn string(&mut self) -> Option<Range<usize>> {
        let length = match u16::from_le_bytes(self.array()?) {
            0xFFFF => self.word()? as usize,
            length => length.into(),
        };
        let text = self.take(length)?;
        self.offset = self.offset.next_multiple_of(4).min(self.message.len());
        Some(text)
    }

    fn mask_string(&mut self) -> Option<()> {
        let text = self.string()?;
        self.message[text.end..self.offset].fill(0);
        self.message[text].fill(MASK);
        Some(())
    }

    fn end(&self) -> Option<()> {
        (self.offset == self.message.len()).then_some(())
    }
}
