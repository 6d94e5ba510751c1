//! Random streams that are local to whatever draws from them.
//!
//! SplitMix64, written out so that no library's upgrade can change a stored run's digest.

use crate::Owner;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Random(u64);

/// Folds `value` into `state`.
pub(crate) const fn mix(state: u64, value: u64) -> u64 {
    let mut z = (state ^ value).wrapping_add(GOLDEN_GAMMA);
    z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

const GOLDEN_GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;

impl Random {
    pub(crate) fn of(seed: u64, owner: Owner) -> Self {
        let (class, number) = match owner {
            Owner::Object(guid) => (0, u64::from(guid.0)),
            Owner::Static { block, index } => (1, u64::from(block.get()) << 32 | u64::from(index)),
            Owner::Sky(slot) => (2, u64::from(slot)),
        };
        Self(mix(0, seed)).branch(class).branch(number)
    }

    /// An independent stream. This one does not advance.
    pub(crate) const fn branch(self, identity: u64) -> Self {
        Self(mix(self.0, identity))
    }

    /// Uniform from 0 up to 1.
    pub(crate) fn unit(&mut self) -> f32 {
        let bits = mix(self.0, 0) >> 40;
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA);
        bits as f32 / (1 << 24) as f32
    }

    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + self.unit() * (high - low)
    }

    pub(crate) fn signed(&mut self) -> f32 {
        self.between(-1.0, 1.0)
    }
}

/// A retail hash as a number from 0 up to 1.
pub(crate) fn unit(hash: u32) -> f64 {
    f64::from(hash) / 4_294_967_296.0
}
