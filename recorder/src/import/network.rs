//! From a captured frame to the UDP datagrams in it.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::net::{IpAddr, SocketAddr};

use acreplay_db::UnixMicros;
use acreplay_protocol::{Flags, Header, Packet};
use etherparse::{LaxNetSlice, LaxSlicedPacket, TransportSlice, UdpSlice};

use super::container::{Frame, Link};
use super::fragments::{Fragment, Fragments};
use super::link::{self, Payload};

/// Room for any packet of the game's. Buffers of one size are reused while they are still in the
/// processor's cache.
const LEAST_CAPACITY: usize = 512;

pub(super) struct Captured {
    /// Which of the files it is from.
    pub(super) file: usize,
    pub(super) time: UnixMicros,
    pub(super) from: SocketAddr,
    pub(super) to: SocketAddr,
    pub(super) bytes: Vec<u8>,
}

/// What a capture file held.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Contents {
    pub packets: u64,
    /// Including the game's.
    pub(crate) udp: u64,
    pub(crate) tcp: u64,
    pub(crate) icmp: u64,
    pub(crate) other: u64,
    /// Fragments of UDP datagrams, other than the one that completed each.
    pub(crate) ip_fragments: u64,
    /// Packets that shared a frame with an earlier one.
    pub(crate) coalesced: u64,
    pub(crate) encrypted_wifi: u64,
    /// Packets by link type, for the link types that cannot be read.
    pub(crate) unsupported_link_types: BTreeMap<u16, u64>,
    /// UDP datagrams that the capture's snap length cut short.
    pub(crate) cut_short: u64,
    /// UDP datagrams stored without a time. Each takes that of the one before.
    pub(crate) without_time: u64,
    pub(crate) game_datagrams: u64,
}

/// Reads the frames of one file.
#[derive(Default)]
pub(super) struct FrameReader {
    pub(super) contents: Contents,
    /// The times of the first and the latest frame.
    pub(super) first: Option<UnixMicros>,
    pub(super) latest: UnixMicros,
    /// The datagrams found and not yet taken.
    pub(super) found: VecDeque<Captured>,
    fragments: Fragments,
}

impl FrameReader {
    /// Counts a frame, and adds its UDP datagrams to `found`.
    pub(super) fn read(&mut self, frame: &Frame<'_>) {
        self.contents.packets += 1;
        self.latest = frame.time.unwrap_or(self.latest);
        self.first.get_or_insert(self.latest);
        let link_type = match frame.link {
            Link::Type(link_type) => link_type,
            Link::Udp { from, to } => return self.add(from, to, frame.bytes),
        };
        let udp_before = self.contents.udp;
        match link::payload(link_type, frame.bytes) {
            Payload::Packet(packet) => self.read_packet(&packet),
            Payload::Several(packets) => {
                self.contents.coalesced += packets.len() as u64 - 1;
                packets.iter().for_each(|packet| self.read_packet(packet));
            }
            Payload::EncryptedWifi => self.contents.encrypted_wifi += 1,
            Payload::Other => self.contents.other += 1,
            Payload::UnsupportedLinkType => {
                *self.contents.unsupported_link_types.entry(link_type).or_default() += 1;
            }
        }
        if frame.time.is_none() {
            self.contents.without_time += self.contents.udp - udp_before;
        }
    }

    fn read_packet(&mut self, packet: &LaxSlicedPacket<'_>) {
        let hosts = packet.net.as_ref().and_then(addresses);
        if let Some((hosts, fragment)) = hosts.zip(packet.net.as_ref().and_then(Fragment::of)) {
            let whole = self.fragments.add(self.latest, hosts, &fragment);
            return match whole.as_deref().map(UdpSlice::from_slice_lax) {
                Some(Ok(udp)) => self.read_udp(hosts, &udp),
                _ => self.contents.ip_fragments += 1,
            };
        }
        match (hosts, &packet.transport) {
            (Some(hosts), Some(TransportSlice::Udp(udp))) => self.read_udp(hosts, udp),
            (_, Some(TransportSlice::Tcp(_))) => self.contents.tcp += 1,
            (_, Some(TransportSlice::Icmpv4(_) | TransportSlice::Icmpv6(_))) => {
                self.contents.icmp += 1;
            }
            _ => self.contents.other += 1,
        }
    }

    fn read_udp(&mut self, (from, to): (IpAddr, IpAddr), udp: &UdpSlice<'_>) {
        self.contents.cut_short += u64::from(usize::from(udp.length()) > udp.slice().len());
        let from = SocketAddr::new(from, udp.source_port());
        self.add(from, SocketAddr::new(to, udp.destination_port()), udp.payload());
    }

    fn add(&mut self, from: SocketAddr, to: SocketAddr, payload: &[u8]) {
        self.contents.udp += 1;
        for (number, part) in split_coalesced(payload).enumerate() {
            self.contents.coalesced += u64::from(number > 0);
            let mut bytes = Vec::with_capacity(part.len().max(LEAST_CAPACITY));
            bytes.extend_from_slice(part);
            self.found.push_back(Captured { file: 0, time: self.latest, from, to, bytes });
        }
    }
}

impl Contents {
    /// How many packets there are once fragments are joined and coalesced ones are split.
    pub(super) fn whole_packets(&self) -> u64 {
        self.packets + self.coalesced - self.ip_fragments
    }

    /// Such as `3 of unsupported link type 253 (Linux netlink)`, for each such link type.
    pub(super) fn unsupported(&self) -> impl Iterator<Item = String> {
        self.unsupported_link_types.iter().map(|(link_type, count)| {
            let name = match link_type {
                189 | 220 | 249 => " (USB)",
                239 => " (netfilter log)",
                253 => " (Linux netlink)",
                258 => " (Apple PKTAP)",
                _ => "",
            };
            format!("{count} of unsupported link type {link_type}{name}")
        })
    }
}

/// `12 packets: 9 UDP, 3 TCP`
impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} packet{}", self.packets, if self.packets == 1 { "" } else { "s" })?;
        let kinds = [
            (self.udp, "UDP"),
            (self.tcp, "TCP"),
            (self.icmp, "ICMP"),
            (self.ip_fragments, "IP fragments"),
            (self.encrypted_wifi, "encrypted Wi-Fi"),
            (self.other, "other"),
        ];
        let kinds = kinds.iter().filter(|(count, _)| *count > 0);
        let kinds = kinds.map(|(count, kind)| format!("{count} {kind}"));
        let parts: Vec<_> = kinds.chain(self.unsupported()).collect();
        if parts.is_empty() { Ok(()) } else { write!(f, ": {}", parts.join(", ")) }
    }
}

/// Splits a UDP payload into game packets if it holds several, as it does when the network card
/// joins or has yet to split them (GRO, GSO). Any other payload is given whole.
fn split_coalesced(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    let first_packet = |bytes: &[u8]| {
        let header = Header::parse(bytes).ok().filter(|header| header.flags != Flags::default())?;
        let length = Header::SIZE + usize::from(header.size);
        Packet::parse(bytes.get(..length)?).is_ok().then_some(length)
    };
    let second_at = Header::parse(rest).map(|header| Header::SIZE + usize::from(header.size));
    let second = second_at.ok().and_then(|at| rest.get(at..));
    let is_coalesced = second.and_then(first_packet).is_some();
    let mut is_first = true;
    std::iter::from_fn(move || {
        if !std::mem::take(&mut is_first) && rest.is_empty() {
            return None;
        }
        let length = is_coalesced.then(|| first_packet(rest)).flatten();
        rest.split_off(..length.unwrap_or(rest.len()))
    })
}

fn addresses(net: &LaxNetSlice<'_>) -> Option<(IpAddr, IpAddr)> {
    match net {
        LaxNetSlice::Ipv4(ip) => {
            Some((ip.header().source().into(), ip.header().destination().into()))
        }
        LaxNetSlice::Ipv6(ip) => {
            Some((ip.header().source().into(), ip.header().destination().into()))
        }
        LaxNetSlice::Arp(_) => None,
    }
}
