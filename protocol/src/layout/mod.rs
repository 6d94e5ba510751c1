//! Any known message as named fields, each with its bytes. A replay never needs this.

mod read;
mod table;

use std::ops::Range;

use self::table::TABLE;
use crate::MessageKind;

/// A message, read by its layout.
#[derive(Clone, Debug, PartialEq)]
pub struct Dissection {
    /// Those before the problem, if there is one.
    pub fields: Vec<Field>,
    /// Why the layout does not fit to the last byte, with the offset.
    pub problem: Option<String>,
    /// Whether a real capture has had a message that fits this layout.
    pub is_confirmed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// In a list, the index. In a hash table, the key.
    pub name: String,
    /// From the start of the opcode.
    pub bytes: Range<usize>,
    pub value: Value,
    /// The name of the number, or those of its bits.
    pub label: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Integer(i128),
    Single(f32),
    Double(f64),
    Bool(bool),
    Guid(u32),
    /// A record, a cell or flags, which are shown in hex.
    Id(u32),
    Text(String),
    Bytes(Vec<u8>),
    Group(Vec<Field>),
    List(Vec<Field>),
}

/// `None` if the kind of message is not known.
pub fn dissect(message: &[u8]) -> Option<Dissection> {
    let kind = MessageKind::of(message)?;
    let layout = TABLE.messages.get(&kind)?;
    let header = kind.inner_type().and(TABLE.messages.get(&MessageKind::Plain(kind.opcode())));
    let (fields, problem) =
        read::message(message, header.map_or(&[], |it| &it.items), &layout.items);
    Some(Dissection { fields, problem, is_confirmed: layout.is_confirmed })
}

pub fn is_confirmed(kind: MessageKind) -> bool {
    TABLE.messages.get(&kind).is_some_and(|layout| layout.is_confirmed)
}
