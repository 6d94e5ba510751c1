//! The columns of datagrams and clock syncs.

use std::collections::HashMap;
use std::net::SocketAddr;

use super::{Codec, ColumnReader, ColumnWriter, Decoded};
use crate::{ClockSync, Datagram, Micros, Sender};

pub(crate) struct DatagramRef<'a> {
    pub(crate) time: Micros,
    pub(crate) sender: Sender,
    pub(crate) client: SocketAddr,
    pub(crate) server: SocketAddr,
    pub(crate) bytes: &'a [u8],
}

impl<'a> From<&'a Datagram> for DatagramRef<'a> {
    fn from(Datagram { time, sender, client, server, bytes, .. }: &'a Datagram) -> Self {
        Self { time: *time, sender: *sender, client: *client, server: *server, bytes }
    }
}

const TIME: usize = 0;
const LANE: usize = 1;
const LENGTH: usize = 2;
const SEQUENCE: usize = 3;
const FLAGS: usize = 4;
const CHECKSUM: usize = 5;
const COUNTERS: usize = 6;
/// The client's; the server's is the next.
const BODY: usize = 7;

/// The size of a game packet's header, whose fields each get a column. Any bytes survive the split.
const HEAD: usize = 20;

/// One direction between two addresses.
type Route = (Sender, SocketAddr, SocketAddr);

struct Lane {
    route: Route,
    previous: [u8; HEAD],
}

#[derive(Default)]
pub(crate) struct Datagrams {
    time: u64,
    lanes: Vec<Lane>,
    /// The two most recent lanes: nearly every datagram is on one of them.
    recent: [usize; 2],
    numbers: HashMap<Route, usize>,
}

/// What the header's sequence and its last four 16-bit fields are expected to be.
fn predicted(previous: &[u8; HEAD], length: usize) -> (u32, [u16; 4]) {
    let field = |at: usize| u16::from_le_bytes([previous[at], previous[at + 1]]);
    let sequence = u32::from_le_bytes([previous[0], previous[1], previous[2], previous[3]]);
    (sequence, [field(12), field(14), (length - HEAD) as u16, field(18)])
}

impl Datagrams {
    fn write_lane(&mut self, route: Route, to: &mut ColumnWriter) -> usize {
        let (sender, client, server) = route;
        let recent = &mut self.recent[sender as usize];
        if self.lanes.get(*recent).is_none_or(|lane| lane.route != route) {
            *recent = *self.numbers.entry(route).or_insert(self.lanes.len());
        }
        to.number(LANE, *recent as u64);
        if *recent == self.lanes.len() {
            to.number(LANE, sender as u64);
            to.name(LANE, &client.to_string());
            to.name(LANE, &server.to_string());
            self.lanes.push(Lane { route, previous: [0; HEAD] });
        }
        *recent
    }

    fn read_lane(&mut self, from: &mut ColumnReader) -> Decoded<&mut Lane> {
        let number = usize::try_from(from.number(LANE)?).unwrap_or(usize::MAX);
        if number == self.lanes.len() {
            let route = (read_sender(from, LANE)?, read_address(from)?, read_address(from)?);
            self.lanes.push(Lane { route, previous: [0; HEAD] });
        }
        self.lanes.get_mut(number).ok_or_else(|| format!("lane {number} is not defined"))
    }
}

fn read_sender(from: &mut ColumnReader, column: usize) -> Decoded<Sender> {
    Ok(if from.flag(column)? { Sender::Server } else { Sender::Client })
}

fn read_address(from: &mut ColumnReader) -> Decoded<SocketAddr> {
    from.name(LANE)?.1.parse().map_err(|error| format!("{error}"))
}

impl Codec for Datagrams {
    const STREAM: &'static str = "datagrams";
    type Item = Datagram;
    type Input<'a> = DatagramRef<'a>;

    fn write(&mut self, datagram: DatagramRef, to: &mut ColumnWriter) {
        let DatagramRef { time, sender, client, server, bytes } = datagram;
        to.number(TIME, time.0.wrapping_sub(self.time));
        self.time = time.0;
        let lane = self.write_lane((sender, client, server), to);
        to.number(LENGTH, bytes.len() as u64);
        let Some((head, body)) = bytes.split_first_chunk::<HEAD>() else {
            return to.bytes(BODY + sender as usize, bytes);
        };
        let previous = std::mem::replace(&mut self.lanes[lane].previous, *head);
        let (sequence, counters) = predicted(&previous, bytes.len());
        let found = u32::from_le_bytes([head[0], head[1], head[2], head[3]]);
        to.signed(SEQUENCE, found.wrapping_sub(sequence).cast_signed().into());
        to.bytes(FLAGS, &head[4..8]);
        to.bytes(CHECKSUM, &head[8..12]);
        for (found, expected) in head[12..].as_chunks().0.iter().zip(counters) {
            let change = u16::from_le_bytes(*found).wrapping_sub(expected);
            to.signed(COUNTERS, change.cast_signed().into());
        }
        to.bytes(BODY + sender as usize, body);
    }

    fn read(&mut self, index: u64, from: &mut ColumnReader) -> Decoded<Datagram> {
        let time = self.time.checked_add(from.number(TIME)?).filter(|time| *time <= Micros::MAX.0);
        self.time = time.ok_or("a time is out of range")?;
        let time = Micros(self.time);
        let lane = self.read_lane(from)?;
        let (sender, client, server) = lane.route;
        let length = from.number(LENGTH)?;
        let length = u16::try_from(length).map_err(|_| format!("a datagram of {length} bytes"))?;
        let length = usize::from(length);
        let mut bytes = Vec::with_capacity(length);
        if length >= HEAD {
            let (sequence, counters) = predicted(&lane.previous, length);
            bytes.extend(sequence.wrapping_add(from.signed(SEQUENCE)? as u32).to_le_bytes());
            bytes.extend(from.array::<4>(FLAGS)?);
            bytes.extend(from.array::<4>(CHECKSUM)?);
            for expected in counters {
                bytes.extend(expected.wrapping_add(from.signed(COUNTERS)? as u16).to_le_bytes());
            }
            lane.previous.copy_from_slice(&bytes);
        }
        let rest = (length - bytes.len()) as u64;
        bytes.extend_from_slice(from.bytes(BODY + sender as usize, rest)?);
        Ok(Datagram { index, time, sender, client, server, bytes })
    }
}

#[derive(Default)]
pub(crate) struct ClockSyncs;

impl Codec for ClockSyncs {
    const STREAM: &'static str = "clock_syncs";
    type Item = ClockSync;
    type Input<'a> = &'a ClockSync;

    fn write(&mut self, sync: &ClockSync, to: &mut ColumnWriter) {
        to.delta(0, sync.datagram);
        to.delta(1, sync.time.0);
        to.number(2, sync.sender as u64);
        to.delta(3, sync.server_time.to_bits());
    }

    fn read(&mut self, _: u64, from: &mut ColumnReader) -> Decoded<ClockSync> {
        Ok(ClockSync {
            datagram: from.delta(0)?,
            time: Micros(from.delta(1)?),
            sender: read_sender(from, 2)?,
            server_time: f64::from_bits(from.delta(3)?),
        })
    }
}
