//! A strict game client, run as a process of its own: this test binary, started again.
//!
//! It connects to `ACREPLAY_HOST` and `ACREPLAY_PORT`, and panics at a wrong checksum or at anything
//! out of order. It prints `create GUID` for each create, and `done` when the server disconnects.
//! [`SETTINGS`] holds words for what else it does:
//!
//! | Word | The client |
//! |---|---|
//! | `drop=N` | drops every Nth packet, resends too, and asks again |
//! | `pes=N` | prints N `[pes] fire` lines for each script request |
//! | `leave=N` | disconnects after N creates |
//! | `shy` | never chooses its character |
//! | `clock` | prints `clock SECONDS` for each sync |

mod wire;

use std::collections::BTreeMap;
use std::io::Write;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use wire::{Keys, bytes_of, half, word};

pub(crate) const SETTINGS: &str = "ACREPLAY_TEST_CLIENT";
const ASK_EVERY: Duration = Duration::from_millis(50);
const GIVE_UP_AFTER: Duration = Duration::from_secs(60);

/// What follows `--`.
pub(crate) fn command() -> Vec<String> {
    let program = std::env::current_exe().unwrap().display().to_string();
    [&program, "serve::client::main", "--exact", "--ignored", "--nocapture"]
        .map(String::from)
        .into()
}

#[test]
#[ignore = "the test client's entry point, which other tests start"]
fn main() {
    let (Ok(host), Ok(port)) = (std::env::var("ACREPLAY_HOST"), std::env::var("ACREPLAY_PORT"))
    else {
        return;
    };
    // Ends the line that the test harness may have begun.
    say(format_args!(""));
    Client::connect(SocketAddr::new(host.parse().unwrap(), port.parse().unwrap())).play();
}

fn say(line: std::fmt::Arguments<'_>) {
    writeln!(std::io::stdout().lock(), "{line}").unwrap();
}

fn setting(name: &str) -> Option<u32> {
    let settings = std::env::var(SETTINGS).ok()?;
    let value = settings.split(' ').find_map(|word| word.strip_prefix(name))?;
    Some(value.strip_prefix('=').map_or(1, |number| number.parse().unwrap()))
}

struct Client {
    socket: UdpSocket,
    server: SocketAddr,
    own_keys: Keys,
    server_keys: Keys,
    sent: u32,
    /// The server's packets: how many came, the latest known of, and the latest used.
    arrivals: u32,
    latest: u32,
    in_order: u32,
    early: BTreeMap<u32, Vec<u8>>,
    asked: BTreeMap<u32, Instant>,
    messages: u32,
    parts: Vec<Vec<u8>>,
    events: u32,
    creates: u32,
    character: u32,
    done: bool,
}

impl Client {
    fn connect(server: SocketAddr) -> Self {
        let socket = UdpSocket::bind((server.ip(), 0)).unwrap();
        socket.set_read_timeout(Some(GIVE_UP_AFTER)).unwrap();
        let login = [
            &b"\x04\x001802\0\0"[..],
            &bytes_of(&[40, 2, 0, 0]),
            b"\x0A\0test-acct!\0\0\0\0\x08\0\0\0\x07hunter2",
        ];
        socket.send_to(&wire::packet(0, wire::LOGIN, &login.concat(), 0), server).unwrap();
        let mut request = [0; 52];
        assert_eq!(socket.recv_from(&mut request).unwrap(), (52, server));
        let expected = bytes_of(&[0, wire::CONNECT_REQUEST, wire::checksum(&request, 0)]);
        assert_eq!(request[..12], expected);
        let response = wire::packet(0, wire::CONNECT_RESPONSE, &request[28..36], 0);
        socket.send_to(&response, (server.ip(), server.port() + 1)).unwrap();
        socket.set_read_timeout(Some(ASK_EVERY)).unwrap();
        Self {
            socket,
            server,
            server_keys: Keys::new(word(&request, 40)),
            own_keys: Keys::new(word(&request, 44)),
            sent: 1,
            arrivals: 0,
            latest: 1,
            in_order: 1,
            early: BTreeMap::new(),
            asked: BTreeMap::new(),
            messages: 0,
            parts: Vec::new(),
            events: 0,
            creates: 0,
            character: 0,
            done: false,
        }
    }

    fn play(&mut self) {
        let (mut buffer, mut heard) = ([0; 2048], Instant::now());
        while !self.done {
            assert!(heard.elapsed() < GIVE_UP_AFTER, "the server fell silent");
            if let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
                assert_eq!(from.port(), self.server.port() + 1);
                heard = Instant::now();
                self.receive(&buffer[..length]);
            }
            self.ask_again();
        }
    }

    fn receive(&mut self, packet: &[u8]) {
        let (sequence, flags) = (word(packet, 0), word(packet, 4));
        assert_eq!(half(packet, 16), packet.len() - 20);
        let keyed = flags & wire::KEYED != 0;
        let key = if keyed { self.server_keys.of_sequence(sequence) } else { 0 };
        assert_eq!(word(packet, 8), wire::checksum(packet, key), "checksum of packet {sequence}");
        if flags & wire::RESEND == 0 {
            assert!(
                sequence >= self.latest + u32::from(keyed),
                "packet {sequence} is out of order"
            );
            self.latest = sequence;
        } else {
            assert!(self.asked.contains_key(&sequence), "packet {sequence} was not asked for");
        }
        self.arrivals += 1;
        let unlucky = setting("drop").is_some_and(|every| self.arrivals.is_multiple_of(every));
        // After a disconnect there is no one to ask.
        let dropped = unlucky && flags & wire::DISCONNECT == 0;
        if keyed && !dropped && sequence > self.in_order {
            self.early.insert(sequence, packet.to_vec());
        }
        while let Some(packet) = self.early.remove(&(self.in_order + 1)) {
            self.in_order += 1;
            self.read(&packet);
        }
        assert!(self.done || flags & wire::DISCONNECT == 0, "disconnected with packets missing");
        self.send_unkeyed(wire::ACK, &[self.in_order]);
    }

    fn ask_again(&mut self) {
        let missing = (self.in_order + 1..=self.latest).filter(|it| !self.early.contains_key(it));
        let due = missing.filter(|it| self.asked.get(it).is_none_or(|at| at.elapsed() > ASK_EVERY));
        let mut list: Vec<u32> = due.take(100).collect();
        self.asked.extend(list.iter().map(|sequence| (*sequence, Instant::now())));
        if !list.is_empty() {
            list.insert(0, list.len() as u32);
            self.send_unkeyed(wire::ASK_AGAIN, &list);
        }
    }

    fn read(&mut self, packet: &[u8]) {
        let (flags, body) = (word(packet, 4) & !(wire::KEYED | wire::RESEND), &packet[20..]);
        assert!(self.in_order > 2 || flags == wire::TIME_SYNC, "the clock must come first");
        match flags {
            wire::TIME_SYNC if setting("clock").is_some() => {
                say(format_args!("clock {}", f64::from_le_bytes(body.try_into().unwrap())));
            }
            wire::TIME_SYNC => {}
            wire::DISCONNECT => {
                say(format_args!("done"));
                self.done = true;
            }
            wire::FRAGMENTS => self.read_fragment(body),
            _ => panic!("unexpected flags {flags:#X}"),
        }
    }

    fn read_fragment(&mut self, fragment: &[u8]) {
        assert_eq!([word(fragment, 0), word(fragment, 4)], [self.messages, 0x8000_0000]);
        assert_eq!([half(fragment, 10), half(fragment, 12)], [fragment.len(), self.parts.len()]);
        self.parts.push(fragment[16..].to_vec());
        if self.parts.len() < half(fragment, 8) {
            return assert_eq!(fragment.len(), 16 + 448);
        }
        self.messages += 1;
        let message = std::mem::take(&mut self.parts).concat();
        self.act_on(&message);
    }

    fn act_on(&mut self, message: &[u8]) {
        match word(message, 0) {
            0xF7E5 => self.send_message(&bytes_of(&[0xF7E6, 1, 0])),
            0xF658 if setting("shy").is_none() => {
                assert!(message.windows(12).any(|bytes| bytes == b"\x0A\0test-acct!"));
                (self.character, self.events) = (word(message, 12), 0);
                self.send_message(&bytes_of(&[0xF7C8]));
            }
            0xF7DF => {
                let enter = bytes_of(&[0xF657, self.character]);
                self.send_message(&[&enter[..], b"\x0A\0test-acct!"].concat());
            }
            opcode @ (0xF746 | 0xF751) => {
                assert!(opcode == 0xF751 || word(message, 4) == self.character);
                self.send_message(&bytes_of(&[0xF7B1, self.sent, 0x00A1]));
            }
            0xF7B0 => {
                self.events += 1;
                assert_eq!(word(message, 8), self.events, "game events are out of order");
            }
            0xF745 => {
                say(format_args!("create {:#010X}", word(message, 4)));
                self.creates += 1;
                if setting("leave") == Some(self.creates) {
                    self.send_unkeyed(wire::DISCONNECT, &[]);
                    self.done = true;
                }
            }
            0xF754 | 0xF755 => {
                let (owner, script) = (word(message, 4), 0x3300_0000 | word(message, 8));
                let ids = format!("script={script:#010X} owner={owner:#010X}");
                for _ in 0..setting("pes").unwrap_or(0) {
                    say(format_args!("[pes] fire {ids} hook=CreateParticle"));
                }
            }
            _ => {}
        }
    }

    fn send_message(&mut self, message: &[u8]) {
        self.sent += 1;
        let (count_and_size, index_and_queue) = (1 | (16 + message.len() as u32) << 16, 3 << 16);
        let mut body = bytes_of(&[self.sent - 1, 0x0300_0000, count_and_size, index_and_queue]);
        body.extend(message);
        let key = self.own_keys.of_sequence(self.sent);
        self.send(&wire::packet(self.sent, wire::KEYED | wire::FRAGMENTS, &body, key));
    }

    fn send_unkeyed(&self, flag: u32, words: &[u32]) {
        self.send(&wire::packet(self.sent, flag, &bytes_of(words), 0));
    }

    fn send(&self, packet: &[u8]) {
        self.socket.send_to(packet, self.server).unwrap();
    }
}
