//! A packet's flags, and the optional header that each announces.

use std::ops::BitOr;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flags(pub u32);
crate::ids::hex_text!(Flags, 8, Flags);

impl Flags {
    pub const RETRANSMISSION: Self = Self(0x1);
    /// The checksum is combined with the connection's next key.
    pub const KEYED: Self = Self(0x2);
    pub const FRAGMENTS: Self = Self(0x4);
    pub const SERVER_SWITCH: Self = Self(0x100);
    pub const LOGON_SERVER_ADDRESS: Self = Self(0x200);
    const EMPTY: Self = Self(0x400);
    pub const REFERRAL: Self = Self(0x800);
    pub const REQUEST_RETRANSMIT: Self = Self(0x1000);
    pub const REJECT_RETRANSMIT: Self = Self(0x2000);
    pub const ACK: Self = Self(0x4000);
    pub const DISCONNECT: Self = Self(0x8000);
    pub const LOGIN_REQUEST: Self = Self(0x1_0000);
    pub const WORLD_LOGIN_REQUEST: Self = Self(0x2_0000);
    pub const CONNECT_REQUEST: Self = Self(0x4_0000);
    pub const CONNECT_RESPONSE: Self = Self(0x8_0000);
    pub(crate) const NET_ERROR: Self = Self(0x10_0000);
    pub const NET_ERROR_DISCONNECT: Self = Self(0x20_0000);
    pub(crate) const COMMAND: Self = Self(0x40_0000);
    pub const TIME_SYNC: Self = Self(0x100_0000);
    pub const ECHO_REQUEST: Self = Self(0x200_0000);
    pub const ECHO_RESPONSE: Self = Self(0x400_0000);
    pub const FLOW: Self = Self(0x800_0000);

    /// Whether any of `flags` is set.
    pub const fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    /// Each set flag, lowest first: the order of the optional headers.
    pub(super) fn each(self) -> impl Iterator<Item = Self> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let lowest = left & left.wrapping_neg();
            left ^= lowest;
            (lowest != 0).then_some(Self(lowest))
        })
    }

    /// The size of this one flag's header, which starts `rest`. `None` for an unknown flag.
    pub(super) fn header_size(self, rest: &[u8]) -> Option<usize> {
        Some(match self {
            Self::RETRANSMISSION | Self::KEYED | Self::FRAGMENTS => 0,
            Self::EMPTY | Self::DISCONNECT => 0,
            Self::ACK | Self::ECHO_REQUEST => 4,
            Self::FLOW => 6,
            Self::SERVER_SWITCH | Self::WORLD_LOGIN_REQUEST | Self::CONNECT_RESPONSE => 8,
            Self::NET_ERROR | Self::NET_ERROR_DISCONNECT | Self::COMMAND => 8,
            Self::TIME_SYNC | Self::ECHO_RESPONSE => 8,
            Self::LOGON_SERVER_ADDRESS => 16,
            Self::REFERRAL | Self::CONNECT_REQUEST => 32,
            Self::REQUEST_RETRANSMIT | Self::REJECT_RETRANSMIT => {
                let sequences = rest.first_chunk().map_or(0, |count| u32::from_le_bytes(*count));
                (sequences as usize).saturating_add(1).saturating_mul(4)
            }
            Self::LOGIN_REQUEST => rest.len(),
            _ => return None,
        })
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
