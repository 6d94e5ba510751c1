//! Numbers, text and ids.

use encoding_rs::WINDOWS_1252;
use glam::{Quat, Vec2, Vec3};

use super::{Codec, Count, Layout, Step, fields, layout};
use crate::{RecordId, RecordKey};

macro_rules! little_endian {
    ($($number:ty),+) => {$(
        impl Layout for $number {
            fn layout(&mut self, codec: &mut Codec) -> Step {
                let mut bytes = self.to_le_bytes();
                codec.raw(&mut bytes)?;
                *self = Self::from_le_bytes(bytes);
                Ok(())
            }
        }
    )+};
}

little_endian!(u8, u16, u32, i16, i32, f32, f64);
layout!(Vec2: x, y);
layout!(Vec3: x, y, z);

impl Layout for Quat {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        fields!(codec, self: w, x, y, z);
        Ok(())
    }
}

impl Layout for bool {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        let mut number = u32::from(*self);
        number.layout(codec)?;
        *self = number != 0;
        Ok(())
    }
}

/// An id in a field always names a record of the portal file.
impl Layout for RecordId {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        codec.refer(RecordKey::portal(*self));
        self.0.layout(codec)
    }
}

impl Layout for String {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        const LONG: usize = 0xFFFF;
        let (bytes, _, unmappable) = WINDOWS_1252.encode(self);
        if unmappable {
            return Err(codec.fault(format!("{self:?} cannot be written in Windows-1252")));
        }
        let mut bytes = bytes.into_owned();
        let mut length = codec.count(Count::U16, bytes.len().min(LONG))?;
        if length == LONG {
            length = codec.count(Count::U32, bytes.len())?;
        }
        codec.blob(length, &mut bytes)?;
        *self = WINDOWS_1252.decode_without_bom_handling(&bytes).0.into_owned();
        codec.align()
    }
}

impl Codec<'_> {
    /// A flags word made of `(bit, is_set)` pairs: writes them, or returns which were read.
    pub(crate) fn flags<const N: usize>(&mut self, bits: [(u32, bool); N]) -> Step<[bool; N]> {
        let word = bits.iter().filter(|(_, is_set)| *is_set).fold(0, |word, (bit, _)| word | bit);
        let word: u32 = self.derived("flags", word)?;
        Ok(bits.map(|(bit, _)| word & bit != 0))
    }

    /// An id stored as a u16 above `base`.
    pub(crate) fn half_id(&mut self, base: u32, id: &mut RecordId) -> Step {
        let low = self.above(base, 0xFFFF, *id)?;
        id.0 = base + u32::from(self.derived("id", low as u16)?);
        Ok(())
    }

    /// An id stored as its distance above `base`, in 15 bits or, after a set top bit, in 30.
    pub(crate) fn short_id(&mut self, base: u32, id: &mut RecordId) -> Step {
        let distance = self.above(base, 0x3FFF_FFFF, *id)?;
        let first = if distance < 0x8000 { distance } else { 0x8000 | distance >> 16 };
        let first = u32::from(self.derived("id", first as u16)?);
        id.0 = base
            + match first & 0x8000 {
                0 => first,
                _ => (first & 0x3FFF) << 16 | u32::from(self.derived("id", distance as u16)?),
            };
        Ok(())
    }

    fn above(&mut self, base: u32, most: u32, id: RecordId) -> Step<u32> {
        if self.is_reading() {
            return Ok(0);
        }
        self.refer(RecordKey::portal(id));
        id.0.checked_sub(base).filter(|distance| *distance <= most).ok_or_else(|| {
            self.fault(format!("{id} is not in {}..={}", RecordId(base), RecordId(base + most)))
        })
    }
}
