//! Joins the IPv4 and IPv6 fragments of a UDP datagram.

use std::collections::VecDeque;
use std::net::IpAddr;

use acreplay_db::UnixMicros;
use etherparse::defrag::IpDefragBuf;
use etherparse::{IpFragOffset, IpNumber, Ipv6ExtensionSlice, LaxNetSlice};

/// Datagrams that wait for a fragment, each of up to 64 KiB. Past this, the oldest is given up.
const MOST_WAITING: usize = 64;
/// After this many microseconds, a sender may have used the same id for another datagram.
const LONGEST_WAIT: u64 = 5_000_000;

pub(super) struct Fragment<'a> {
    id: u32,
    offset: IpFragOffset,
    more: bool,
    bytes: &'a [u8],
}

impl<'a> Fragment<'a> {
    /// `None` unless the packet is a fragment of UDP.
    pub(super) fn of(net: &LaxNetSlice<'a>) -> Option<Self> {
        let payload = net.ip_payload_ref()?;
        if !payload.fragmented || payload.ip_number != IpNumber::UDP {
            return None;
        }
        let (id, offset, more) = match net {
            LaxNetSlice::Ipv4(ip) => {
                let header = ip.header();
                (header.identification().into(), header.fragments_offset(), header.more_fragments())
            }
            LaxNetSlice::Ipv6(ip) => {
                ip.extensions().clone().into_iter().find_map(|it| match it {
                    Ipv6ExtensionSlice::Fragment(it) => {
                        Some((it.identification(), it.fragment_offset(), it.more_fragments()))
                    }
                    _ => None,
                })?
            }
            LaxNetSlice::Arp(_) => return None,
        };
        Some(Self { id, offset, more, bytes: payload.payload })
    }
}

struct Partial {
    /// The source, the destination and the id.
    key: (IpAddr, IpAddr, u32),
    started: UnixMicros,
    buffer: IpDefragBuf,
}

#[derive(Default)]
pub(super) struct Fragments {
    waiting: VecDeque<Partial>,
}

impl Fragments {
    /// Returns the datagram, with its UDP header, once it is whole.
    pub(super) fn add(
        &mut self,
        time: UnixMicros,
        (from, to): (IpAddr, IpAddr),
        fragment: &Fragment<'_>,
    ) -> Option<Vec<u8>> {
        self.waiting.retain(|partial| partial.started.0.abs_diff(time.0) <= LONGEST_WAIT);
        let key = (from, to, fragment.id);
        let place = self.waiting.iter().position(|partial| partial.key == key);
        let mut partial = place.and_then(|place| self.waiting.remove(place)).unwrap_or_else(|| {
            let buffer = IpDefragBuf::new(IpNumber::UDP, Vec::new(), Vec::new());
            Partial { key, started: time, buffer }
        });
        // Fragments that contradict each other give no datagram.
        partial.buffer.add(fragment.offset, fragment.more, fragment.bytes).ok()?;
        if partial.buffer.is_complete() {
            return Some(partial.buffer.take_bufs().0);
        }
        if self.waiting.len() == MOST_WAITING {
            self.waiting.pop_front();
        }
        self.waiting.push_back(partial);
        None
    }
}
