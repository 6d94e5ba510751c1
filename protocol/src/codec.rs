//! The primitives that messages are made of. Everything is little-endian.

use encoding_rs::WINDOWS_1252;

use crate::{CellId, DataId, Flags, Guid, Opcode, PhysicsState, Stamp};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MessageError {
    #[error("{needed} bytes are needed at offset {offset}, but only {left} are left")]
    CutShort { offset: usize, needed: usize, left: usize },
    #[error("unknown {what} {found:#X} before offset {offset}")]
    Unknown { what: &'static str, found: u32, offset: usize },
}

pub(crate) type Result<T, E = MessageError> = std::result::Result<T, E>;

/// A value with one layout on the wire.
pub(crate) trait Wire: Sized {
    fn read(input: &mut Reader<'_>) -> Result<Self>;
    fn write(&self, out: &mut Vec<u8>);
}

pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, offset: 0 }
    }

    pub(crate) fn read<T: Wire>(&mut self) -> Result<T> {
        T::read(self)
    }

    pub(crate) fn read_if<T: Wire>(&mut self, present: bool) -> Result<Option<T>> {
        present.then(|| self.read()).transpose()
    }

    /// Grows with the items really there, so a huge count costs nothing.
    pub(crate) fn read_many<T: Wire>(&mut self, count: u32) -> Result<Vec<T>> {
        (0..count).map(|_| self.read()).collect()
    }

    pub(crate) fn take(&mut self, needed: usize) -> Result<&'a [u8]> {
        let (offset, left) = (self.offset, self.rest.len());
        let cut_short = MessageError::CutShort { offset, needed, left };
        let (taken, rest) = self.rest.split_at_checked(needed).ok_or(cut_short)?;
        (self.rest, self.offset) = (rest, offset + needed);
        Ok(taken)
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Padding that would end the message may be missing.
    pub(crate) fn align(&mut self) -> Result<()> {
        let padding = self.offset.next_multiple_of(4) - self.offset;
        self.take(padding.min(self.rest.len())).map(drop)
    }

    pub(crate) fn unknown(&self, what: &'static str, found: u32) -> MessageError {
        MessageError::Unknown { what, found, offset: self.offset }
    }
}

pub(crate) fn align(out: &mut Vec<u8>) {
    out.resize(out.len().next_multiple_of(4), 0);
}

pub(crate) fn write_all<'a, T: Wire + 'a>(
    items: impl IntoIterator<Item = &'a T>,
    out: &mut Vec<u8>,
) {
    items.into_iter().for_each(|item| item.write(out));
}

/// `bit` if `set`, else 0.
pub(crate) fn flag(set: bool, bit: u32) -> u32 {
    if set { bit } else { 0 }
}

macro_rules! wire_numbers {
    ($($number:ty),*) => {$(
        impl Wire for $number {
            fn read(input: &mut Reader<'_>) -> Result<Self> {
                let mut bytes = [0; size_of::<Self>()];
                bytes.copy_from_slice(input.take(size_of::<Self>())?);
                Ok(Self::from_le_bytes(bytes))
            }

            fn write(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}
wire_numbers!(u8, u16, u32, u64, i32, f32, f64);

macro_rules! wire_newtypes {
    ($($name:ident),*) => {$(
        impl Wire for $name {
            fn read(input: &mut Reader<'_>) -> Result<Self> {
                input.read().map(Self)
            }

            fn write(&self, out: &mut Vec<u8>) {
                self.0.write(out);
            }
        }
    )*};
}
wire_newtypes!(Guid, CellId, DataId, Flags, Opcode, PhysicsState, Stamp);

impl Wire for bool {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        Ok(input.read::<u8>()? != 0)
    }

    fn write(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }
}

impl Wire for [f32; 3] {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        Ok([input.read()?, input.read()?, input.read()?])
    }

    fn write(&self, out: &mut Vec<u8>) {
        write_all(self, out);
    }
}

/// A `u32` count, then the items.
impl<T: Wire> Wire for Vec<T> {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let count = input.read()?;
        input.read_many(count)
    }

    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u32).write(out);
        write_all(self, out);
    }
}

impl<T: Wire> Wire for Box<T> {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        input.read().map(Box::new)
    }

    fn write(&self, out: &mut Vec<u8>) {
        T::write(self, out);
    }
}

/// In place of a string's length: a `u32` length follows.
const LONG_STRING: u16 = 0xFFFF;

impl Wire for String {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let length = match input.read::<u16>()? {
            LONG_STRING => input.read::<u32>()? as usize,
            length => length.into(),
        };
        let (text, _) = WINDOWS_1252.decode_without_bom_handling(input.take(length)?);
        input.align()?;
        Ok(text.into_owned())
    }

    fn write(&self, out: &mut Vec<u8>) {
        let (bytes, _, _) = WINDOWS_1252.encode(self);
        let short = u16::try_from(bytes.len()).unwrap_or(LONG_STRING);
        short.write(out);
        if short == LONG_STRING {
            (bytes.len() as u32).write(out);
        }
        out.extend_from_slice(&bytes);
        align(out);
    }
}

/// A number stored as its distance from `BASE`, in two bytes if it is small and else in four.
pub(crate) struct Packed<const BASE: u32>(pub(crate) DataId);

impl<const BASE: u32> Wire for Packed<BASE> {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let mut value = u32::from(input.read::<u16>()?);
        if value & 0x8000 != 0 {
            value = (value & 0x7FFF) << 16 | u32::from(input.read::<u16>()?);
        }
        // A distance of 0 stands for no record at all.
        Ok(Self(DataId(if value == 0 { 0 } else { value + BASE })))
    }

    fn write(&self, out: &mut Vec<u8>) {
        let value = self.0.0.checked_sub(BASE).unwrap_or(self.0.0);
        // The shortest form, as ACE writes it. Retail turns to the long one from 0x4000 on.
        if value > 0x7FFF {
            ((value >> 16) as u16 | 0x8000).write(out);
        }
        (value as u16).write(out);
    }
}

impl<const BASE: u32> From<DataId> for Packed<BASE> {
    fn from(id: DataId) -> Self {
        Self(id)
    }
}

impl<const BASE: u32> From<Packed<BASE>> for DataId {
    fn from(packed: Packed<BASE>) -> Self {
        packed.0
    }
}

/// Declares structs whose fields follow one another on the wire.
/// `field: T as W` gives a field the layout of `W`, and `=> align` pads after it.
macro_rules! wire_struct {
    ($($(#[$meta:meta])* pub struct $name:ident {
        $($(#[$doc:meta])* pub $field:ident: $type:ty $(as $layout:ty)? $(=> $align:ident)?,)*
    })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl $crate::codec::Wire for $name {
            fn read(input: &mut $crate::codec::Reader<'_>) -> $crate::codec::Result<Self> {
                $(
                    let $field = $crate::codec::read_as!(input $(, $layout)?);
                    $(input.$align()?;)?
                )*
                Ok(Self { $($field),* })
            }

            fn write(&self, out: &mut Vec<u8>) {
                $(
                    $crate::codec::write_as!(&self.$field, out $(, $layout)?);
                    $($crate::codec::$align(out);)?
                )*
            }
        }
    )*};
}

/// Declares a struct of optional fields, each on the wire only if its bit is set in a flag word.
macro_rules! flagged_struct {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[$doc:meta])* $bit:literal => pub $field:ident: Option<$type:ty> $(as $layout:ty)?,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
        pub struct $name {$(
            $(#[$doc])*
            #[serde(skip_serializing_if = "Option::is_none")]
            pub $field: Option<$type>,
        )*}

        impl $name {
            fn flags(&self) -> u64 {
                0 $(| if self.$field.is_some() { $bit } else { 0 })*
            }

            fn read_flagged(
                flags: u64,
                input: &mut $crate::codec::Reader<'_>,
            ) -> $crate::codec::Result<Self> {
                Ok(Self {$(
                    $field: match flags & $bit {
                        0 => None,
                        _ => Some($crate::codec::read_as!(input $(, $layout)?)),
                    },
                )*})
            }

            fn write_flagged(&self, out: &mut Vec<u8>) {$(
                if let Some(value) = &self.$field {
                    $crate::codec::write_as!(value, out $(, $layout)?);
                }
            )*}
        }
    };
}

macro_rules! read_as {
    ($input:ident) => {
        $input.read()?
    };
    ($input:ident, $layout:ty) => {
        $input.read::<$layout>()?.into()
    };
}

macro_rules! write_as {
    ($value:expr, $out:ident) => {
        $crate::codec::Wire::write($value, $out)
    };
    ($value:expr, $out:ident, $layout:ty) => {
        $crate::codec::Wire::write(&<$layout>::from(*$value), $out)
    };
}

pub(crate) use {flagged_struct, read_as, wire_struct, write_as};
