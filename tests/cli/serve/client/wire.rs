//! Packets, checksums and keys, written apart from the protocol crate so that they can judge it.

use std::num::Wrapping as W;

pub(super) const RESEND: u32 = 0x1;
pub(super) const KEYED: u32 = 0x2;
pub(super) const FRAGMENTS: u32 = 0x4;
pub(super) const ASK_AGAIN: u32 = 0x1000;
pub(super) const ACK: u32 = 0x4000;
pub(super) const DISCONNECT: u32 = 0x8000;
pub(super) const LOGIN: u32 = 0x1_0000;
pub(super) const CONNECT_REQUEST: u32 = 0x4_0000;
pub(super) const CONNECT_RESPONSE: u32 = 0x8_0000;
pub(super) const TIME_SYNC: u32 = 0x100_0000;

pub(super) fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap())
}

pub(super) fn half(bytes: &[u8], at: usize) -> usize {
    usize::from(bytes[at]) + 256 * usize::from(bytes[at + 1])
}

pub(super) fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().copied().flat_map(u32::to_le_bytes).collect()
}

fn hash(bytes: &[u8]) -> W<u32> {
    let whole = bytes.len() / 4 * 4;
    let shift = |at: usize| if at < whole { 8 * (at % 4) } else { 24 - 8 * (at % 4) };
    let terms = bytes.iter().enumerate().map(|(at, byte)| W(u32::from(*byte) << shift(at)));
    terms.sum::<W<u32>>() + W((bytes.len() as u32) << 16)
}

/// Of a packet that holds optional headers or one fragment, as all of `serve`'s must.
pub(super) fn checksum(packet: &[u8], key: u32) -> u32 {
    let head = hash(&[&packet[..8], &bytes_of(&[0xBADD_70DD]), &packet[12..20]].concat());
    let body = match word(packet, 4) & FRAGMENTS {
        0 => hash(&packet[20..]),
        _ => hash(&packet[20..36]) + hash(&packet[36..]),
    };
    (head + (body ^ W(key))).0
}

pub(super) fn packet(sequence: u32, flags: u32, body: &[u8], key: u32) -> Vec<u8> {
    let (client_id, size_and_iteration) = (1, body.len() as u32 | 1 << 16);
    let mut packet = bytes_of(&[sequence, flags, 0, client_id, size_and_iteration]);
    packet.extend(body);
    let sum = checksum(&packet, key);
    packet.splice(8..12, sum.to_le_bytes());
    packet
}

/// ISAAC. It keeps every key, because a resend uses its old one.
pub(super) struct Keys {
    table: Vec<W<u32>>,
    a: W<u32>,
    b: W<u32>,
    c: W<u32>,
    keys: Vec<u32>,
}

impl Keys {
    pub(super) fn new(seed: u32) -> Self {
        let mut v = [W(0x9E37_79B9u32); 8];
        let mut table = vec![W(0); 256];
        // Four rounds with nothing to add, then two walks over the table.
        for round in 0..4 + 64 {
            let group = (round >= 4).then(|| (round - 4) % 32 * 8);
            group.into_iter().for_each(|at| (0..8).for_each(|i| v[i] += table[at + i]));
            for (i, left) in [11, -2, 8, -16, 10, -4, 8, -9i32].into_iter().enumerate() {
                let (by, next) = (left.unsigned_abs() as usize, v[(i + 1) % 8]);
                v[i] ^= if left > 0 { next << by } else { next >> by };
                v[(i + 3) % 8] += v[i];
                v[(i + 1) % 8] += v[(i + 2) % 8];
            }
            group.into_iter().for_each(|at| table[at..at + 8].copy_from_slice(&v));
        }
        Self { table, a: W(seed), b: W(seed), c: W(seed), keys: Vec::new() }
    }

    pub(super) fn of_sequence(&mut self, sequence: u32) -> u32 {
        let number = sequence as usize - 2;
        while self.keys.len() <= number {
            self.c += 1;
            self.b += self.c;
            let round: Vec<u32> = (0..256).map(|i| self.step(i)).collect();
            self.keys.extend(round.iter().rev());
        }
        self.keys[number]
    }

    fn step(&mut self, i: usize) -> u32 {
        let x = self.table[i];
        self.a ^= match i % 4 {
            0 => self.a << 13,
            1 => self.a >> 6,
            2 => self.a << 2,
            _ => self.a >> 16,
        };
        self.a += self.table[(i + 128) % 256];
        self.table[i] = self.table[(x.0 >> 2 & 255) as usize] + self.a + self.b;
        self.b = self.table[(self.table[i].0 >> 10 & 255) as usize] + x;
        self.b.0
    }
}

#[test]
fn the_test_client_agrees_with_a_packet_of_a_real_server() {
    let words = [2, 0x0100_0002, 0x2A3B_A5BF, 0xD952_000B, 0x0001_0008, 0x52A2_4C75, 0x41B0_BCD9];
    let key = Keys::new(0x0B9F_BBC8).of_sequence(2);
    assert_eq!(checksum(&bytes_of(&words), key), words[2]);
    assert_eq!(Keys::new(0x1234_5678).of_sequence(2 + 256), 0xA608_787A);
}
