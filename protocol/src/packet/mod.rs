//! One datagram: a header, optional headers, then fragments of messages.

mod builder;
mod flags;

use std::ops::Range;

pub use builder::PacketBuilder;
pub use flags::Flags;

use crate::codec::{Reader, wire_struct};

/// holtburger's acks carry this many bytes that no flag announces and the checksum leaves out.
const ACK_SURPLUS: usize = 4;
/// Stands in for the checksum while the header is summed.
const CHECKSUM_PLACEHOLDER: u32 = 0xBADD_70DD;

wire_struct! {
    #[derive(Copy, Default)]
    pub struct Header {
        pub sequence: u32,
        pub flags: Flags,
        pub checksum: u32,
        pub sender_id: u16,
        pub clock: u16,
        /// Of everything after this header.
        pub size: u16,
        pub iteration: u16,
    }

    /// The server's answer to a login, which opens a connection.
    #[derive(Copy, Default)]
    pub struct ConnectRequest {
        pub server_time: f64,
        pub cookie: u64,
        pub client_id: u32,
        /// Seeds the keys of what the server sends.
        pub server_seed: u32,
        pub client_seed: u32,
    }

    /// Unique within one direction of a connection. Retail reuses `number` alone.
    #[derive(Copy, Default, Eq, PartialOrd, Ord, Hash)]
    pub struct MessageId {
        pub number: u32,
        pub upper: u32,
    }

    #[derive(Copy, Default)]
    pub struct FragmentHeader {
        pub id: MessageId,
        pub count: u16,
        /// Including this header.
        pub size: u16,
        pub index: u16,
        pub queue: u16,
    }
}

impl Header {
    pub const SIZE: usize = 20;
    pub const CHECKSUM: Range<usize> = 8..12;

    /// Reads a datagram's first 20 bytes, whatever follows them.
    pub fn parse(datagram: &[u8]) -> Result<Self, PacketError> {
        Reader::new(datagram).read().map_err(|_| PacketError::NoHeader { length: datagram.len() })
    }
}

impl FragmentHeader {
    pub const SIZE: usize = 16;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PacketError {
    #[error("{length} bytes are too few for a packet header")]
    NoHeader { length: usize },
    #[error("the header announces {announced} bytes, but {found} follow it")]
    WrongSize { announced: u16, found: usize },
    #[error("unknown flag {0}")]
    UnknownFlag(Flags),
    #[error("the optional header of flag {flag} at offset {offset} runs past the end")]
    OptionalHeaderCutShort { flag: Flags, offset: usize },
    #[error("the fragment at offset {offset} does not fit the {left} bytes that are left")]
    FragmentCutShort { offset: usize, left: usize },
    #[error("the fragment at offset {offset} has index {index} in a message of {count}")]
    FragmentIndex { offset: usize, index: u16, count: u16 },
    #[error("no flag accounts for the {count} bytes at offset {offset}")]
    Surplus { offset: usize, count: usize },
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Fragment<'a> {
    pub header: FragmentHeader,
    pub data: &'a [u8],
    /// Where `data` starts in the datagram.
    pub offset: usize,
    /// The header and the data, as they were sent.
    pub bytes: &'a [u8],
}

impl<'a> Fragment<'a> {
    /// The most data that a sender puts in one fragment.
    pub const MAX_DATA: usize = 448;

    fn parse(datagram: &'a [u8], offset: usize) -> Result<Self, PacketError> {
        let rest = &datagram[offset..];
        let cut_short = PacketError::FragmentCutShort { offset, left: rest.len() };
        let header: FragmentHeader = Reader::new(rest).read().map_err(|_| cut_short)?;
        let bytes = rest.get(..header.size.into()).ok_or(cut_short)?;
        let data = bytes.get(FragmentHeader::SIZE..).ok_or(cut_short)?;
        let FragmentHeader { index, count, .. } = header;
        if index >= count {
            return Err(PacketError::FragmentIndex { offset, index, count });
        }
        Ok(Self { header, data, offset: offset + FragmentHeader::SIZE, bytes })
    }

    /// Where `data` lies in the datagram.
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.data.len()
    }
}

/// A datagram whose parts are known to fill it exactly. Nothing is copied.
#[derive(Clone, Copy, Debug)]
pub struct Packet<'a> {
    header: Header,
    /// Without any surplus.
    bytes: &'a [u8],
    fragments_at: usize,
}

impl<'a> Packet<'a> {
    pub fn parse(datagram: &'a [u8]) -> Result<Self, PacketError> {
        let header = Header::parse(datagram)?;
        let (flags, found) = (header.flags, datagram.len() - Header::SIZE);
        let is_surplus =
            |count| count == ACK_SURPLUS && flags.has(Flags::ACK) && !flags.has(Flags::FRAGMENTS);
        let beyond = found.checked_sub(header.size.into());
        if !beyond.is_some_and(|count| count == 0 || is_surplus(count)) {
            return Err(PacketError::WrongSize { announced: header.size, found });
        }
        let mut offset = Header::SIZE;
        for flag in flags.each() {
            offset = optional_header(datagram, flag, offset)?.end;
        }
        let fragments_at = offset;
        while flags.has(Flags::FRAGMENTS) && offset < datagram.len() {
            offset = Fragment::parse(datagram, offset)?.range().end;
        }
        let count = datagram.len() - offset;
        if count != 0 && !is_surplus(count) {
            return Err(PacketError::Surplus { offset, count });
        }
        Ok(Self { header, bytes: &datagram[..offset], fragments_at })
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Where the optional header of one flag lies in the datagram.
    pub fn optional_range(&self, wanted: Flags) -> Option<Range<usize>> {
        if !self.header.flags.has(wanted) {
            return None;
        }
        let mut range = Header::SIZE..Header::SIZE;
        for flag in self.header.flags.each().take_while(|flag| *flag <= wanted) {
            range = optional_header(self.bytes, flag, range.end).ok()?;
        }
        Some(range)
    }

    /// The optional header of one flag.
    pub fn optional(&self, flag: Flags) -> Option<&'a [u8]> {
        self.bytes.get(self.optional_range(flag)?)
    }

    /// The game clock in seconds: the server's own, or the client's estimate of it.
    pub fn time_sync(&self) -> Option<f64> {
        Reader::new(self.optional(Flags::TIME_SYNC)?).read().ok()
    }

    pub fn connect_request(&self) -> Option<ConnectRequest> {
        Reader::new(self.optional(Flags::CONNECT_REQUEST)?).read().ok()
    }

    pub fn fragments(&self) -> impl Iterator<Item = Fragment<'a>> + use<'a> {
        let (bytes, mut offset) = (self.bytes, self.fragments_at);
        std::iter::from_fn(move || {
            let fragment = Fragment::parse(bytes, offset).ok()?;
            offset = fragment.range().end;
            Some(fragment)
        })
    }

    /// The key that explains this packet's checksum. It is 0 for a good unkeyed packet.
    pub fn key(&self) -> u32 {
        self.header.checksum.wrapping_sub(self.header_sum()) ^ self.body_sum()
    }

    /// Rewrites a datagram's checksum for `key`, as is needed after any edit.
    pub fn sign(datagram: &mut [u8], key: u32) -> Result<(), PacketError> {
        let packet = Packet::parse(datagram)?;
        let checksum = packet.header_sum().wrapping_add(packet.body_sum() ^ key);
        datagram[Header::CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
        Ok(())
    }

    /// Everything after the header.
    pub(crate) fn body(&self) -> &'a [u8] {
        &self.bytes[Header::SIZE..]
    }

    fn header_sum(&self) -> u32 {
        let as_sent = sum(&self.bytes[..Header::SIZE]);
        as_sent.wrapping_sub(self.header.checksum).wrapping_add(CHECKSUM_PLACEHOLDER)
    }

    fn body_sum(&self) -> u32 {
        // A fragment's header is whole words, so one sum equals the header's plus the data's.
        let optional = sum(&self.bytes[Header::SIZE..self.fragments_at]);
        self.fragments().fold(optional, |total, fragment| total.wrapping_add(sum(fragment.bytes)))
    }
}

fn optional_header(
    datagram: &[u8],
    flag: Flags,
    offset: usize,
) -> Result<Range<usize>, PacketError> {
    let rest = &datagram[offset..];
    let size = flag.header_size(rest).ok_or(PacketError::UnknownFlag(flag))?;
    if size > rest.len() {
        return Err(PacketError::OptionalHeaderCutShort { flag, offset });
    }
    Ok(offset..offset + size)
}

/// The length in the upper half, plus each little-endian word, plus the leftover bytes big-endian.
fn sum(bytes: &[u8]) -> u32 {
    let (words, leftover) = bytes.as_chunks::<4>();
    let mut last = [0; 4];
    last[..leftover.len()].copy_from_slice(leftover);
    let start = ((bytes.len() as u32) << 16).wrapping_add(u32::from_be_bytes(last));
    words.iter().fold(start, |total, word| total.wrapping_add(u32::from_le_bytes(*word)))
}

#[test]
fn leftover_bytes_are_summed_from_the_top() {
    assert_eq!(sum(&[1, 2, 3, 4, 5, 6, 7]), 0x0910_0901);
}
