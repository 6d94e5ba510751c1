//! Counts, lists and maps. Memory grows only as items are read, never from a count.

use std::collections::BTreeMap;
use std::fmt::Debug;

use super::{Codec, Layout, Step};

/// The most items in one list or map.
pub(crate) const MAX_ITEMS: usize = 1 << 20;

/// How a count is stored.
#[derive(Clone, Copy)]
pub(crate) enum Count {
    U8,
    U16,
    U32,
    /// One, two or four bytes, told apart by the top bits of the first.
    Varint,
}

impl Codec<'_> {
    /// Writes `count`, or returns the one read.
    pub(crate) fn count(&mut self, stored: Count, count: usize) -> Step<usize> {
        let most = match stored {
            Count::U8 => 0xFF,
            Count::U16 => 0xFFFF,
            Count::U32 => 0xFFFF_FFFF,
            Count::Varint => 0x3FFF_FFFF,
        };
        if count > most {
            return Err(self.fault(format!("{count} items are more than the {most} that fit")));
        }
        Ok(match stored {
            Count::U8 => self.derived("count", count as u8)?.into(),
            Count::U16 => self.derived("count", count as u16)?.into(),
            Count::U32 => self.derived("count", count as u32)? as usize,
            Count::Varint => self.varint(count)?,
        })
    }

    fn varint(&mut self, count: usize) -> Step<usize> {
        let (first, second) = match count {
            0..0x80 => (count, 0),
            0x80..0x4000 => (0x80 | count >> 8, count & 0xFF),
            _ => (0xC0 | count >> 24, count >> 16 & 0xFF),
        };
        let first = self.count(Count::U8, first)?;
        if first < 0x80 {
            return Ok(first);
        }
        let high = (first & 0x3F) << 8 | self.count(Count::U8, second)?;
        if first < 0xC0 {
            return Ok(high);
        }
        Ok(high << 16 | self.count(Count::U16, count & 0xFFFF)?)
    }

    /// `count` items with no prefix, each walked by `walk`.
    pub(crate) fn each<T: Default>(
        &mut self,
        count: usize,
        items: &mut Vec<T>,
        mut walk: impl FnMut(&mut T, &mut Self) -> Step,
    ) -> Step {
        if count > MAX_ITEMS {
            return Err(self.fault(format!("a count of {count} is over the limit of {MAX_ITEMS}")));
        }
        if !self.is_reading() && items.len() != count {
            return Err(self.fault(format!("{} items where {count} belong", items.len())));
        }
        // Every item takes at least one byte.
        if let Some(left) = self.input.map(<[u8]>::len).filter(|left| *left < count) {
            return Err(
                self.fault(format!("a count of {count} cannot fit in the {left} bytes left"))
            );
        }
        for index in 0..count {
            if index == items.len() {
                items.push(T::default());
            }
            walk(&mut items[index], self)
                .map_err(|fault| fault.under(format_args!("[{index}]")))?;
        }
        items.shrink_to_fit();
        Ok(())
    }

    /// `count` items with no prefix.
    pub(crate) fn items<T: Layout>(
        &mut self,
        name: &str,
        count: usize,
        items: &mut Vec<T>,
    ) -> Step {
        self.named(name, |codec| codec.each(count, items, T::layout))
    }

    /// A count, then that many items.
    pub(crate) fn list<T: Layout>(
        &mut self,
        name: &str,
        stored: Count,
        items: &mut Vec<T>,
    ) -> Step {
        let count = self.named(name, |codec| codec.count(stored, items.len()))?;
        self.items(name, count, items)
    }

    /// A u32 count, then keys and values, each value walked by `walk`.
    pub(crate) fn map<K: Layout + Ord + Debug, V: Default>(
        &mut self,
        map: &mut BTreeMap<K, V>,
        mut walk: impl FnMut(&mut V, &mut Self) -> Step,
    ) -> Step {
        let count = self.count(Count::U32, map.len())?;
        let mut pairs: Vec<(K, V)> = std::mem::take(map).into_iter().collect();
        self.each(count, &mut pairs, |(key, value), codec| {
            codec.named("key", |codec| key.layout(codec))?;
            walk(value, codec)
        })?;
        for (key, value) in pairs {
            if map.contains_key(&key) {
                return Err(self.fault(format!("the key {key:?} occurs twice")));
            }
            map.insert(key, value);
        }
        Ok(())
    }

    /// A value that is stored only if `present`.
    pub(crate) fn optional<T: Default>(
        &mut self,
        name: &str,
        present: bool,
        value: &mut Option<T>,
        walk: impl FnOnce(&mut T, &mut Self) -> Step,
    ) -> Step {
        if !present {
            return Ok(());
        }
        self.named(name, |codec| walk(value.get_or_insert_default(), codec))
    }

    /// `length` plain bytes.
    pub(crate) fn blob(&mut self, length: usize, bytes: &mut Vec<u8>) -> Step {
        self.require(length)?;
        if self.is_reading() {
            *bytes = vec![0; length];
        }
        self.raw(bytes)
    }

    pub(crate) fn array<T: Layout>(&mut self, name: &str, items: &mut [T]) -> Step {
        self.named(name, |codec| items.iter_mut().try_for_each(|item| item.layout(codec)))
    }
}

impl<T: Layout> Layout for Vec<T> {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        let count = codec.count(Count::U32, self.len())?;
        codec.each(count, self, T::layout)
    }
}

impl<K: Layout + Ord + Debug, V: Layout> Layout for BTreeMap<K, V> {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        codec.map(self, V::layout)
    }
}
