//! Putting a packet together.

use std::collections::BTreeMap;

use super::{Flags, FragmentHeader, Header, Packet, PacketError};
use crate::codec::Wire;

#[derive(Clone, Debug)]
#[must_use]
pub struct PacketBuilder {
    header: Header,
    optional: BTreeMap<Flags, Vec<u8>>,
    fragments: Vec<u8>,
}

impl PacketBuilder {
    /// The header's size and checksum are filled in later, and each part adds its flag.
    pub fn new(header: Header) -> Self {
        Self { header, optional: BTreeMap::new(), fragments: Vec::new() }
    }

    /// Adds the optional header of one flag. They may be added in any order.
    pub fn optional(mut self, flag: Flags, bytes: &[u8]) -> Self {
        self.header.flags = self.header.flags | flag;
        self.optional.insert(flag, bytes.to_vec());
        self
    }

    /// The header's size is filled in from `data`.
    pub fn fragment(mut self, header: FragmentHeader, data: &[u8]) -> Self {
        self.header.flags = self.header.flags | Flags::FRAGMENTS;
        let size = (FragmentHeader::SIZE + data.len()) as u16;
        FragmentHeader { size, ..header }.write(&mut self.fragments);
        self.fragments.extend_from_slice(data);
        self
    }

    /// `key` is 0 for an unkeyed packet. Fails if a part has the wrong size for its flag.
    pub fn sign(self, key: u32) -> Result<Vec<u8>, PacketError> {
        let parts = || self.optional.values().chain([&self.fragments]);
        let size: usize = parts().map(Vec::len).sum();
        let mut datagram = Vec::with_capacity(Header::SIZE + size);
        Header { size: size as u16, ..self.header }.write(&mut datagram);
        parts().for_each(|part| datagram.extend_from_slice(part));
        Packet::sign(&mut datagram, key)?;
        Ok(datagram)
    }
}
