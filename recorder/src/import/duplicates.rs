//! Recognises a datagram that was captured twice: on two interfaces, in two files, or on both sides
//! of a NAT, a container's bridge or a proxy, where its addresses differ.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;

use acreplay_db::UnixMicros;
use acreplay_protocol::{Flags, Header, Route};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// In microseconds. A datagram in the same slot as its like, or in the next, was captured twice.
/// The retail client really does repeat itself after 300 ms.
const SLOT: i64 = 50_000;
/// At least this many datagrams are remembered, and at most twice as many.
const REMEMBERED: usize = 4096;
/// Past this many addresses, all are forgotten and learnt again.
const MOST_ADDRESSES: usize = 4096;
/// How long two addresses count as one on the evidence of a login or a bare ack alone. A launcher
/// sends the same login to many servers.
const UNPROVEN_ALIAS_MICROS: i64 = 5_000_000;

/// What two captures of the same bytes show about their addresses.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    /// Only one connection can have sent these bytes.
    Proof,
    /// Two connections could by chance. It counts only on a route that is new.
    Hint,
    /// The retail client sends the same unnumbered packet to each of its servers at once.
    None,
}

impl Evidence {
    fn of(bytes: &[u8]) -> Self {
        let unique =
            Flags::KEYED | Flags::FRAGMENTS | Flags::CONNECT_REQUEST | Flags::CONNECT_RESPONSE;
        let login = Flags::LOGIN_REQUEST | Flags::WORLD_LOGIN_REQUEST;
        match Header::parse(bytes) {
            Ok(header) if header.flags.has(unique) => Self::Proof,
            Ok(header) if header.sequence != 0 || header.flags.has(login) => Self::Hint,
            _ => Self::None,
        }
    }
}

/// For an address, the one that the same socket was first seen under, and until when that holds.
#[derive(Default)]
struct Aliases(BTreeMap<SocketAddr, (SocketAddr, i64)>);

impl Aliases {
    fn first_name(&self, address: SocketAddr, time: UnixMicros) -> SocketAddr {
        self.0.get(&address).filter(|(_, until)| time.0 <= *until).map_or(address, |it| it.0)
    }

    fn add(&mut self, address: SocketAddr, first: SocketAddr, until: i64) {
        if self.0.len() >= MOST_ADDRESSES {
            self.0.clear();
        }
        let is_proven = |known: &(SocketAddr, i64)| known.1 > until;
        if address != first && !self.0.get(&address).is_some_and(is_proven) {
            self.0.insert(address, (first, until));
        }
    }

    /// A server owns two consecutive ports, and either may be the one seen.
    fn add_server(&mut self, address: SocketAddr, first: SocketAddr, until: i64) {
        let is_close = address.ip() == first.ip() && address.port().abs_diff(first.port()) <= 2;
        for step in (-1..=1).filter(|step| *step == 0 || !is_close) {
            let [address, first] = [address, first]
                .map(|it| SocketAddr::new(it.ip(), it.port().wrapping_add_signed(step)));
            self.add(address, first, until);
        }
    }
}

/// The datagrams seen, in order. Only the last few are near enough in time to be searched, and those
/// are in the processor's cache, which a hash map would not be.
#[derive(Default)]
struct Sightings {
    /// A hash of each one's bytes, and the latest slot up to it.
    hashes: Vec<(u64, i64)>,
    slots_and_routes: Vec<(i64, Route)>,
}

impl Sightings {
    fn last_near(&self, hash: u64, slot: i64) -> Option<&(i64, Route)> {
        let mut near = self.hashes.iter().rev().take_while(|(_, latest)| *latest >= slot - 1);
        self.slots_and_routes.iter().nth_back(near.position(|it| it.0 == hash)?)
    }

    fn add(&mut self, hash: u64, slot: i64, route: Route) {
        self.hashes.push((hash, self.hashes.last().map_or(slot, |last| last.1.max(slot))));
        self.slots_and_routes.push((slot, route));
    }

    fn clear(&mut self) {
        self.hashes.clear();
        self.slots_and_routes.clear();
    }
}

#[derive(Default)]
pub(super) struct Duplicates {
    /// The newer half comes first.
    recent: [Sightings; 2],
    clients: Aliases,
    servers: Aliases,
    hinted_routes: BTreeSet<(SocketAddr, SocketAddr)>,
}

impl Duplicates {
    /// Returns the datagram's route under the addresses first seen for its connection, and whether
    /// this is its first capture.
    pub(super) fn check(&mut self, time: UnixMicros, seen: Route, bytes: &[u8]) -> (Route, bool) {
        let route = Route {
            client: self.clients.first_name(seen.client, time),
            server: self.servers.first_name(seen.server, time),
            ..seen
        };
        let (evidence, slot) = (Evidence::of(bytes), time.0 / SLOT);
        let is_same_connection = match evidence {
            Evidence::Proof => true,
            Evidence::Hint => self.is_new(route),
            Evidence::None => false,
        };
        let port = if evidence == Evidence::None { route.server.port() } else { 0 };
        let hash = xxh3_64_with_seed(bytes, port.into());
        let earlier = self.recent.iter().find_map(|half| half.last_near(hash, slot)).filter(
            |(then, first)| {
                then.abs_diff(slot) <= 1
                    && first.sender == route.sender
                    && (is_same_connection || *first == route)
            },
        );
        let Some(&(_, first)) = earlier else {
            if self.recent[0].hashes.len() == REMEMBERED {
                self.recent.swap(0, 1);
                self.recent[0].clear();
            }
            self.recent[0].add(hash, slot, route);
            return (route, true);
        };
        if first != seen {
            let lasts = if evidence == Evidence::Proof { i64::MAX } else { UNPROVEN_ALIAS_MICROS };
            let until = time.0.saturating_add(lasts);
            self.clients.add(seen.client, first.client, until);
            self.servers.add_server(seen.server, first.server, until);
        }
        (first, false)
    }

    fn is_new(&mut self, route: Route) -> bool {
        if self.hinted_routes.len() == MOST_ADDRESSES {
            self.hinted_routes.clear();
        }
        self.hinted_routes.insert((route.client, route.server))
    }
}
