//! Whether capture files belong together: parts of one capture, or copies of the same traffic.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::IpAddr;

use acreplay_protocol::{Flags, Header, Route};
use xxhash_rust::xxh3::xxh3_64;

use super::network::Captured;

const SECOND: i64 = 1_000_000;
/// A file that starts this soon after another's last packet may be the next part of one capture.
const LONGEST_PAUSE_BETWEEN_PARTS: i64 = 60 * SECOND;
/// A connection may go on in another file after this long, with any number of packets missing.
const LONGEST_HOLE: i64 = 3600 * SECOND;
/// After longer, up to a day, its sequence numbers must go on from within `NEAR`.
const LONGEST_PAUSE: i64 = 24 * 3600 * SECOND;
const NEAR: u32 = 256;
/// Past these, packets are forgotten, and further directions of a file are not followed.
const MOST_PACKETS: usize = 16_384;
const MOST_DIRECTIONS: usize = 64;
/// Two copies of the same traffic may differ in one packet of this many, through damage.
const PACKETS_PER_DIFFERENCE: u64 = 50;

#[derive(Clone, Copy)]
struct Numbered {
    time: i64,
    sequence: u32,
    sender_id: u16,
}

/// The game traffic of one file.
#[derive(Default)]
struct Summary {
    /// The times of its first and last game datagram.
    span: Option<(i64, i64)>,
    servers: BTreeSet<IpAddr>,
    /// The first and last numbered packet on each route. The first is `None` after a handshake.
    directions: BTreeMap<Route, (Option<Numbered>, Numbered)>,
    has_handshake: bool,
}

/// How many packets with the same route and number two files both hold.
#[derive(Clone, Copy, Default)]
struct Overlap {
    same: u64,
    different: u64,
}

pub(super) struct Relations {
    files: Vec<Summary>,
    /// By route and number, the file that last held a packet and a hash of its body.
    packets: HashMap<(Route, u32), (usize, u64)>,
    overlaps: BTreeMap<(usize, usize), Overlap>,
}

impl Relations {
    pub(super) fn new(files: usize) -> Self {
        let files = (0..files).map(|_| Summary::default()).collect();
        Self { files, packets: HashMap::new(), overlaps: BTreeMap::new() }
    }

    pub(super) fn note(&mut self, route: Route, captured: &Captured) {
        let Captured { file, time, ref bytes, .. } = *captured;
        let (true, Ok(header)) = (self.files.len() > 1, Header::parse(bytes)) else { return };
        let (summary, time) = (&mut self.files[file], time.0);
        let (start, end) = summary.span.unwrap_or((time, time));
        summary.span = Some((start.min(time), end.max(time)));
        let is_handshake = header.flags.has(Flags::LOGIN_REQUEST | Flags::CONNECT_REQUEST);
        summary.has_handshake |= is_handshake;
        if is_handshake || self.packets.len() == MOST_PACKETS {
            self.packets.clear();
        }
        if summary.directions.len() < MOST_DIRECTIONS || summary.directions.contains_key(&route) {
            summary.servers.insert(route.server.ip());
            if header.sequence != 0 {
                let Header { sequence, sender_id, .. } = header;
                let packet = Numbered { time, sequence, sender_id };
                let first = (!summary.has_handshake).then_some(packet);
                summary.directions.entry(route).or_insert((first, packet)).1 = packet;
            }
        }
        if header.sequence != 0 && header.flags.has(Flags::KEYED | Flags::FRAGMENTS) {
            let body = xxh3_64(&bytes[Header::SIZE..]);
            let earlier = self.packets.insert((route, header.sequence), (file, body));
            if let Some((other, other_body)) = earlier.filter(|(other, _)| *other != file) {
                let overlap = self.overlaps.entry((file.min(other), file.max(other))).or_default();
                overlap.same += u64::from(body == other_body);
                overlap.different += u64::from(body != other_body);
            }
        }
    }

    /// Two files that do not belong together, the earlier first. `spans` has the times of each
    /// file's first and last packet of any kind.
    pub(super) fn unrelated(&self, spans: &[(i64, i64)]) -> Option<(usize, usize)> {
        let contradict = |it: &Overlap| it.different * PACKETS_PER_DIFFERENCE > it.same;
        if let Some((pair, _)) = self.overlaps.iter().find(|(_, overlap)| contradict(overlap)) {
            return Some(*pair);
        }
        let mut order: Vec<_> =
            (0..self.files.len()).filter(|file| self.files[*file].span.is_some()).collect();
        order.sort_by_key(|file| self.files[*file].span);
        (1..order.len()).find_map(|place| {
            let mut earlier = order[..place].iter().rev();
            let belongs = earlier.any(|earlier| self.belong(*earlier, order[place], spans));
            (!belongs).then(|| (order[place - 1], order[place]))
        })
    }

    fn belong(&self, earlier: usize, later: usize, spans: &[(i64, i64)]) -> bool {
        let (a, b) = (&self.files[earlier], &self.files[later]);
        if self.overlaps.contains_key(&(earlier.min(later), earlier.max(later))) {
            return true;
        }
        let mut shared = b.directions.iter().filter_map(|(route, (first, _))| {
            a.directions.get(route).map(|(_, last)| (*last, *first))
        });
        let is_simultaneous = a.span.zip(b.span).is_some_and(|(a, b)| b.0 < a.1);
        let same_server = !a.servers.is_disjoint(&b.servers);
        if is_simultaneous && shared.clone().next().is_none() {
            // One file for each direction or interface.
            return same_server;
        }
        let mut pairs = shared.clone().filter_map(|(last, first)| Some((last, first?))).peekable();
        if pairs.peek().is_some() {
            return pairs.all(|(last, first)| goes_on(last, first));
        }
        // The later file starts a new connection, as when the player logs in again.
        let is_next_part = spans[later].0 - spans[earlier].1 <= LONGEST_PAUSE_BETWEEN_PARTS;
        let is_mixed = is_simultaneous && shared.next().is_some();
        same_server && is_next_part && !is_mixed
    }
}

/// Whether `first` can follow `last` on one connection. Either may be a late resend.
fn goes_on(last: Numbered, first: Numbered) -> bool {
    let pause = first.time - last.time;
    let is_near = first.sequence.abs_diff(last.sequence) <= NEAR;
    first.sender_id == last.sender_id
        && match is_near {
            true => pause <= LONGEST_PAUSE,
            false => first.sequence > last.sequence && (0..=LONGEST_HOLE).contains(&pause),
        }
}
