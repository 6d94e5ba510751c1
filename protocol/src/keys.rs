//! The keys that checksums are combined with: ISAAC, with the game's own seeding and output order.

use std::collections::VecDeque;

const WORDS: usize = 256;

#[derive(Clone)]
pub(crate) struct Keys {
    memory: [u32; WORDS],
    registers: [u32; 3],
    /// What is left of the latest round, taken from its end.
    round: Vec<u32>,
}

impl Keys {
    pub(crate) fn new(seed: u32) -> Self {
        let mut state = [0x9E37_79B9; 8];
        (0..4).for_each(|_| mix(&mut state));
        let mut memory = [0; WORDS];
        for _ in 0..2 {
            for group in memory.as_chunks_mut::<8>().0 {
                state = std::array::from_fn(|i| state[i].wrapping_add(group[i]));
                mix(&mut state);
                *group = state;
            }
        }
        Self { memory, registers: [seed; 3], round: Vec::new() }
    }

    pub(crate) fn next(&mut self) -> u32 {
        loop {
            match self.round.pop() {
                Some(key) => return key,
                None => self.run_round(),
            }
        }
    }

    fn run_round(&mut self) {
        let ([a, b, c], memory) = (&mut self.registers, &mut self.memory);
        *c = c.wrapping_add(1);
        *b = b.wrapping_add(*c);
        for i in 0..WORDS {
            let x = memory[i];
            *a ^= [*a << 13, *a >> 6, *a << 2, *a >> 16][i % 4];
            *a = a.wrapping_add(memory[i ^ 128]);
            let y = memory[(x >> 2) as usize % WORDS].wrapping_add(*a).wrapping_add(*b);
            memory[i] = y;
            *b = memory[(y >> 10) as usize % WORDS].wrapping_add(x);
            self.round.push(*b);
        }
    }
}

fn mix(state: &mut [u32; 8]) {
    for (i, shift) in [11, 2, 8, 16, 10, 4, 8, 9].into_iter().enumerate() {
        let [next, second, third] = [1, 2, 3].map(|step| (i + step) % 8);
        state[i] ^= if i % 2 == 0 { state[next] << shift } else { state[next] >> shift };
        state[third] = state[third].wrapping_add(state[i]);
        state[next] = state[next].wrapping_add(state[second]);
    }
}

/// How far past the newest key seen, or past a gap in the sequences, a key is looked for.
const AHEAD: usize = 256;
/// How many earlier keys a late packet may still use.
const BEHIND: usize = 2048;
/// The longest run of missing packets that the keys are followed across.
const LONGEST_GAP: usize = 65_536;
/// Looking across a gap is slow, so it is given up after this many misses in a row.
const GAP_ATTEMPTS: u8 = 8;

/// Follows a sender's keys through loss, reordering and resends.
#[derive(Clone)]
pub(crate) struct KeyWindow {
    keys: Keys,
    /// Up to and including the newest key seen.
    behind: VecDeque<u32>,
    ahead: VecDeque<u32>,
    newest_sequence: u32,
    gap_misses: u8,
}

impl KeyWindow {
    pub(crate) fn new(seed: u32) -> Self {
        let mut keys = Keys::new(seed);
        let ahead = (0..AHEAD).map(|_| keys.next()).collect();
        Self { keys, behind: VecDeque::new(), ahead, newest_sequence: 1, gap_misses: 0 }
    }

    /// Whether `key` is one of the sender's. `None` if its packet is too far on to tell.
    pub(crate) fn accepts(&mut self, key: u32, sequence: u32) -> Option<bool> {
        let distance = match self.ahead.iter().position(|ahead| *ahead == key) {
            Some(distance) => distance,
            None if self.behind.iter().rev().any(|behind| *behind == key) => return Some(true),
            None => {
                let gap = sequence.saturating_sub(self.newest_sequence) as usize;
                if gap < AHEAD {
                    return Some(false);
                }
                if gap > LONGEST_GAP || self.gap_misses == GAP_ATTEMPTS {
                    return None;
                }
                let mut scout = self.keys.clone();
                let Some(distance) = (0..gap).position(|_| scout.next() == key) else {
                    self.gap_misses += 1;
                    return Some(false);
                };
                AHEAD + distance
            }
        };
        for _ in 0..=distance {
            if self.behind.len() == BEHIND {
                self.behind.pop_front();
            }
            self.behind.extend(self.ahead.pop_front());
            self.ahead.push_back(self.keys.next());
        }
        self.newest_sequence = self.newest_sequence.max(sequence);
        self.gap_misses = 0;
        Some(true)
    }
}

#[test]
fn keys_match_the_published_values() {
    for (seed, expected) in [
        (0, [0x1826_00F3, 0x300B_4A8D, 0x301B_6622, 0xE76D_D339, 0x7A68_710F]),
        (0x1234_5678, [0xFDD4_AFEB, 0x3983_11D2, 0xC718_29A4, 0xDF7C_A7E9, 0xA608_787A]),
    ] {
        let mut keys = Keys::new(seed);
        let first: Vec<u32> = (0..257).map(|_| keys.next()).collect();
        assert_eq!([0, 1, 2, 255, 256].map(|index| first[index]), expected);
    }
}
