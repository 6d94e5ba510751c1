//! Splits the files of a collection between machines.

use std::str::FromStr;

use xxhash_rust::xxh3::xxh3_64;

/// One part of N, written `I/N` and counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Shard {
    number: u64,
    count: u64,
}

impl Shard {
    /// By its name alone, so that machines agree without talking, and a new file moves no other.
    pub(super) fn has(self, file: &str) -> bool {
        xxh3_64(file.as_bytes()) % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('/');
        match parts.map(|(number, count)| (number.trim().parse(), count.trim().parse())) {
            Some((Ok(number), Ok(count))) if (1..=count).contains(&number) => {
                Ok(Self { number, count })
            }
            _ => Err("expected I/N with I from 1 to N, such as 1/4"),
        }
    }
}
