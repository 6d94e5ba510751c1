//! From a captured frame to the UDP datagram in it.

use std::collections::BTreeMap;
use std::fmt;
use std::net::{IpAddr, SocketAddr};

use acreplay_db::UnixMicros;
use etherparse::{EtherType, LaxNetSlice, LaxSlicedPacket, TransportSlice};

use super::container::{Frame, Link};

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
    /// Packets by link type, for the link types that cannot be read.
    pub(crate) unsupported_link_types: BTreeMap<u16, u64>,
    /// UDP datagrams that the capture's snap length cut short.
    pub(crate) cut_short: u64,
    /// UDP datagrams stored without a time. Each takes that of the one before.
    pub(crate) without_time: u64,
    pub(crate) game_datagrams: u64,
}

impl Contents {
    /// Counts a frame, and returns its source, destination and payload if it is UDP.
    pub(super) fn take<'a>(
        &mut self,
        frame: &Frame<'a>,
    ) -> Option<(SocketAddr, SocketAddr, &'a [u8])> {
        self.packets += 1;
        let link_type = match frame.link {
            Link::Type(link_type) => link_type,
            Link::Udp { from, to } => {
                self.udp += 1;
                return Some((from, to, frame.bytes));
            }
        };
        let Ok(sliced) = slice(link_type, frame.bytes) else {
            *self.unsupported_link_types.entry(link_type).or_default() += 1;
            return None;
        };
        let (net, transport) = sliced.map_or((None, None), |packet| (packet.net, packet.transport));
        match (net.and_then(addresses), transport) {
            (Some((from, to)), Some(TransportSlice::Udp(udp))) => {
                self.udp += 1;
                self.cut_short += u64::from(usize::from(udp.length()) > udp.slice().len());
                self.without_time += u64::from(frame.time.is_none());
                let from = SocketAddr::new(from, udp.source_port());
                return Some((from, SocketAddr::new(to, udp.destination_port()), udp.payload()));
            }
            (_, Some(TransportSlice::Tcp(_))) => self.tcp += 1,
            (_, Some(TransportSlice::Icmpv4(_) | TransportSlice::Icmpv6(_))) => self.icmp += 1,
            _ => self.other += 1,
        }
        None
    }

    /// Such as `3 of unsupported link type 253 (Linux netlink)`, for each such link type.
    pub(super) fn unsupported(&self) -> impl Iterator<Item = String> {
        self.unsupported_link_types.iter().map(|(link_type, count)| {
            let name = match link_type {
                9 | 50 | 51 => " (PPP)",
                105 | 119 | 127 | 163 => " (Wi-Fi in monitor mode)",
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
        let kinds =
            [(self.udp, "UDP"), (self.tcp, "TCP"), (self.icmp, "ICMP"), (self.other, "other")];
        let kinds = kinds.iter().filter(|(count, _)| *count > 0);
        let kinds = kinds.map(|(count, kind)| format!("{count} {kind}"));
        let parts: Vec<_> = kinds.chain(self.unsupported()).collect();
        if parts.is_empty() { Ok(()) } else { write!(f, ": {}", parts.join(", ")) }
    }
}

struct UnsupportedLinkType;

/// Slices leniently, because aclog writes an IP length of 0.
fn slice(link_type: u16, bytes: &[u8]) -> Result<Option<LaxSlicedPacket<'_>>, UnsupportedLinkType> {
    let ip = |header: usize| LaxSlicedPacket::from_ip(bytes.get(header..)?).ok();
    let typed = |type_at: usize, header: usize| {
        let ether_type = u16::from_be_bytes(*bytes.get(type_at..)?.first_chunk()?);
        Some(LaxSlicedPacket::from_ether_type(EtherType(ether_type), bytes.get(header..)?))
    };
    Ok(match link_type {
        // BSD loopback
        0 | 108 => ip(4),
        // Ethernet
        1 => typed(12, 14),
        // Raw IP
        12 | 14 | 101 | 228 | 229 => ip(0),
        // Linux cooked, versions 1 and 2
        113 => typed(14, 16),
        276 => typed(0, 20),
        _ => return Err(UnsupportedLinkType),
    })
}

fn addresses(net: LaxNetSlice<'_>) -> Option<(IpAddr, IpAddr)> {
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
