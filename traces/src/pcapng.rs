//! The datagrams as a capture, behind made-up Ethernet headers.

use std::io::{self, Write};
use std::net::IpAddr;

use acreplay_db::{Datagram, Sender};
use acreplay_protocol::{Decoded, Decoder};
use acreplay_recorder::route_of;
use etherparse::PacketBuilder;

use crate::{Error, Result, Selection};

const SECTION_HEADER: u32 = 0x0A0D_0D0A;
const INTERFACE: u32 = 1;
const ENHANCED_PACKET: u32 = 6;
const BYTE_ORDER_MAGIC: u32 = 0x1A2B_3C4D;
const VERSION_1_0: u32 = 1;
const UNKNOWN_LENGTH: u32 = u32::MAX;
const ETHERNET: u32 = 1;
const NO_SNAP_LENGTH: u32 = 0;
const COMMENT: u16 = 1;
/// Locally administered, so they belong to no maker.
const CLIENT_MAC: [u8; 6] = [2, 0, 0, 0, 0, 1];
const SERVER_MAC: [u8; 6] = [2, 0, 0, 0, 0, 2];
const HOP_LIMIT: u8 = 64;
/// Keeps a comment within its 16-bit length.
const MESSAGES_NAMED: usize = 64;

/// Returns how many packets it wrote. Each has a comment that names its messages.
pub fn write_pcapng(selection: &Selection, out: &mut impl Write) -> Result<u64> {
    let _span = tracing::info_span!("write pcapng").entered();
    let (origin, frames) = (selection.session.facts()?.origin, selection.frames());
    let section = [BYTE_ORDER_MAGIC, VERSION_1_0, UNKNOWN_LENGTH, UNKNOWN_LENGTH];
    block(out, SECTION_HEADER, &section, &[], "Exported by acreplay, without credentials")?;
    block(out, INTERFACE, &[ETHERNET, NO_SNAP_LENGTH], &[], "The link and IP headers are made up")?;
    let (mut decoder, mut written) = (Decoder::new(), 0);
    for datagram in selection.session.datagrams() {
        let datagram = datagram?;
        let decoded = decoder.decode(route_of(&datagram), &datagram.bytes);
        if frames.contains(&datagram.time.frame()) {
            let packet = packet(&datagram)?;
            let time = datagram.time.0.saturating_add_signed(origin.0);
            let length = packet.len() as u32;
            let head = [0, (time >> 32) as u32, time as u32, length, length];
            block(out, ENHANCED_PACKET, &head, &packet, &comment(&datagram, &decoded))?;
            written += 1;
        }
    }
    Ok(written)
}

fn comment(datagram: &Datagram, decoded: &Decoded<'_>) -> String {
    let kinds = decoded.messages.iter().filter_map(|message| message.kind()).take(MESSAGES_NAMED);
    let sync = decoded.time_sync.map(|_| "TimeSync".to_owned());
    let parts = sync.into_iter().chain(kinds.map(|kind| kind.to_string()));
    let place = format!("datagram {}, frame {}", datagram.index, datagram.time.frame());
    parts.fold(place, |comment, part| comment + ", " + &part)
}

fn packet(datagram: &Datagram) -> Result<Vec<u8>> {
    let (client, server) = ((datagram.client, CLIENT_MAC), (datagram.server, SERVER_MAC));
    let ((from, from_mac), (to, to_mac)) =
        if datagram.sender == Sender::Client { (client, server) } else { (server, client) };
    let long = |address| match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().octets(),
        IpAddr::V6(address) => address.octets(),
    };
    let link = PacketBuilder::ethernet2(from_mac, to_mac);
    let network = match (from.ip(), to.ip()) {
        (IpAddr::V4(from), IpAddr::V4(to)) => link.ipv4(from.octets(), to.octets(), HOP_LIMIT),
        (from, to) => link.ipv6(long(from), long(to), HOP_LIMIT),
    };
    let mut packet = Vec::new();
    let built = network.udp(from.port(), to.port()).write(&mut packet, &datagram.bytes);
    built.map_err(|_| Error::Oversized { index: datagram.index, size: datagram.bytes.len() })?;
    Ok(packet)
}

fn block(
    out: &mut impl Write,
    kind: u32,
    head: &[u32],
    data: &[u8],
    comment: &str,
) -> io::Result<()> {
    let mut body: Vec<u8> = head.iter().flat_map(|word| word.to_le_bytes()).collect();
    let option = [COMMENT, comment.len() as u16].map(u16::to_le_bytes);
    let end_of_options = [0; 4];
    for part in [data, option.as_flattened(), comment.as_bytes(), &end_of_options] {
        body.extend(part);
        body.resize(body.len().next_multiple_of(4), 0);
    }
    let length = (body.len() as u32 + 12).to_le_bytes();
    out.write_all(&[&kind.to_le_bytes(), &length, &body[..], &length].concat())
}
