//! What must not stay in a session or reach a trim: passwords, old chat and earlier logins.

use acreplay_db::{Micros, NewSession, Outcome, Session, SessionWriter, Source, UnixMicros};
use acreplay_protocol::{
    ConnectRequest, Decoder, FragmentHeader, MessageId, MessageKind, Opcode, Outbound, Sender,
};
use acreplay_recorder::route_of;
use serde_json::json;

use crate::sandbox::Sandbox;

const DAY: u64 = 86_400;

/// Writes a session without redacting it, as a release with other rules would have.
struct Traffic {
    writer: SessionWriter,
    ends: [Outbound; 2],
    seconds: u64,
    port: u16,
    messages: u32,
}

impl Traffic {
    fn new(sandbox: &Sandbox) -> Self {
        let new = NewSession::new(Source::Capture, UnixMicros(0));
        let writer = SessionWriter::create(sandbox.path("s.acr"), &new).unwrap();
        let ends = [Sender::Client, Sender::Server].map(|it| Outbound::new(it, Default::default()));
        Self { writer, ends, seconds: 0, port: 50_000, messages: 1000 }
    }

    fn connect(&mut self, seconds: u64) {
        (self.seconds, self.port) = (seconds, self.port + 1);
        let seed = u32::from(self.port);
        let handshake =
            ConnectRequest { server_seed: seed, client_seed: !seed, ..Default::default() };
        self.ends = [Sender::Client, Sender::Server].map(|it| Outbound::new(it, handshake));
        self.store(Sender::Server, &self.ends[1].connect_request());
        self.sync(seconds);
    }

    fn sync(&mut self, seconds: u64) {
        self.seconds = seconds;
        let datagram = self.ends[1].time_sync(1e8 + seconds as f64);
        self.store(Sender::Server, &datagram);
    }

    /// Sends the messages in one packet, as real servers do.
    fn packet(&mut self, sender: Sender, messages: &[Vec<u8>]) {
        let (mut packet, key) = self.ends[usize::from(sender == Sender::Server)].next_packet();
        for message in messages {
            self.messages += 1;
            let id = MessageId { number: self.messages, upper: 0x8000_0000 };
            packet =
                packet.fragment(FragmentHeader { id, count: 1, ..Default::default() }, message);
        }
        self.store(sender, &packet.sign(key).unwrap());
    }

    fn store(&mut self, sender: Sender, bytes: &[u8]) {
        let sender = match sender {
            Sender::Client => acreplay_db::Sender::Client,
            Sender::Server => acreplay_db::Sender::Server,
        };
        let [client, server] = [self.port, 9000].map(|port| ([10, 0, 0, 1], port).into());
        let time = Micros(self.seconds * 1_000_000);
        self.writer.datagram(time, sender, client, server, bytes).unwrap();
    }

    /// A connection on which `name` enters the world, chats, and stands outdoors.
    fn play(&mut self, seconds: u64, guid: u32, name: &str) {
        self.connect(seconds);
        self.packet(Sender::Client, &[message(&[0xF657, guid], "xxxxxx")]);
        let event = |kind, text: &str| message(&[0xF7B0, guid, 0, kind], &format!("{text} {name}"));
        self.packet(Sender::Server, &[event(0x02BD, "tell to"), event(0x13, "description of")]);
        let chat = message(&[0xF7E0], &format!("chat of {name}"));
        self.packet(Sender::Server, &[chat, words(&[0xF746, guid])]);
        let [x, w] = [96.0_f32, 1.0].map(f32::to_bits);
        let position = [0xF7B1, 1, 0xF753, 0xA9B4_0025, x, x, 0, w, 0, 0, 0, 0, 0, 1];
        self.packet(Sender::Client, &[words(&position)]);
    }

    fn finish(self) {
        self.writer.finish(&Outcome::default()).unwrap();
    }
}

fn words(list: &[u32]) -> Vec<u8> {
    list.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Some words, then a string.
fn message(start: &[u32], text: &str) -> Vec<u8> {
    let mut bytes =
        [&words(start)[..], &(text.len() as u16).to_le_bytes(), text.as_bytes()].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

fn holds(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|at| at == text.as_bytes())
}

fn traffic_holds(sandbox: &Sandbox, session: &str, text: &str) -> bool {
    let session = Session::open(sandbox.path(session)).unwrap();
    session.datagrams().any(|datagram| holds(&datagram.unwrap().bytes, text))
}

fn kinds(sandbox: &Sandbox, session: &str) -> Vec<MessageKind> {
    let (mut decoder, mut kinds) = (Decoder::new(), Vec::new());
    for datagram in Session::open(sandbox.path(session)).unwrap().datagrams().map(Result::unwrap) {
        let messages = decoder.decode(route_of(&datagram), &datagram.bytes).messages;
        kinds.extend(messages.iter().filter_map(|message| message.kind()));
    }
    kinds
}

#[test]
fn a_password_that_an_earlier_release_stored_is_reported_left_out_of_copies_and_removed() {
    let sandbox = Sandbox::new();
    let mut traffic = Traffic::new(&sandbox);
    traffic.connect(0);
    // Text that does not compress stands in the file as it is.
    let secret = "Qz7#kV9w";
    traffic
        .packet(Sender::Client, &[message(&[0xF7B1, 1, 0x15], &format!("@sudo passwd {secret}"))]);
    traffic.sync(2);
    traffic.finish();
    let file = || std::fs::read(sandbox.path("s.acr")).unwrap();
    assert!(holds(&file(), secret));

    let said = sandbox.ok(&["verify", "s.acr"]).stderr;
    assert!(said.contains("in datagram 2; `acreplay compact s.acr` removes it"), "{said}");
    sandbox.ok(&["trim", "s.acr", "--range", "..", "-o", "cut.acr"]);
    assert!(traffic_holds(&sandbox, "cut.acr", "@sudo passwd ********"));
    sandbox.ok(&["export", "s.acr", "--format", "pcapng", "-o", "s.pcapng"]);
    let exported = std::fs::read(sandbox.path("s.pcapng")).unwrap();
    assert!(holds(&exported, "@sudo passwd ********") && !holds(&exported, secret));

    assert_eq!(sandbox.json(&["compact", "s.acr"])["secrets_removed"], 1);
    assert!(!holds(&file(), secret) && traffic_holds(&sandbox, "s.acr", "@sudo passwd ********"));
    assert_eq!(sandbox.ok(&["verify", "s.acr"]).stderr, "");
    let bad = "select count(*) from packets where checksum = 'bad'";
    assert!(sandbox.ok(&["sql", "s.acr", bad]).stdout.trim_end().ends_with(" 0"));
}

#[test]
fn a_trim_keeps_the_current_logins_description_and_no_old_chat_or_earlier_login() {
    let sandbox = Sandbox::new();
    let mut traffic = Traffic::new(&sandbox);
    traffic.play(0, 0x5000_0001, "First");
    traffic.play(10, 0x5000_0002, "Second");
    traffic.sync(41);
    traffic.packet(Sender::Server, &[message(&[0xF7E0], "within the range")]);
    traffic.seconds = 50;
    traffic.packet(Sender::Server, &[message(&[0xF7E0], "after the range")]);
    traffic.finish();

    let trimmed = sandbox.json(&["trim", "s.acr", "--range", "40s..45s", "-o", "cut.acr"]);
    assert_eq!(trimmed["differs_from"], json!(null));
    for kept in ["description of Second", "within the range"] {
        assert!(traffic_holds(&sandbox, "cut.acr", kept), "{kept}");
    }
    for gone in ["First", "chat of", "tell to", "after the range", "\x01\0\0\x50"] {
        assert!(
            traffic_holds(&sandbox, "s.acr", gone) && !traffic_holds(&sandbox, "cut.acr", gone),
            "{gone}"
        );
    }
    assert!(!kinds(&sandbox, "cut.acr").contains(&MessageKind::Plain(Opcode(0xF657))));
    assert_eq!(sandbox.json(&["info", "cut.acr"])["checksums"]["bad"], 0);
    assert_eq!(sandbox.json(&["replay", "cut.acr"])["hooks"]["GameSky::Draw"], 300);
}

#[test]
fn a_capture_that_spans_two_weeks_is_trimmed_and_a_longer_one_says_what_to_do() {
    let spanning = |days: u64| {
        let sandbox = Sandbox::new();
        let mut traffic = Traffic::new(&sandbox);
        traffic.play(0, 0x5000_0001, "First");
        traffic.play(days * DAY, 0x5000_0002, "Second");
        traffic.sync(days * DAY + 20);
        traffic.finish();
        sandbox
    };
    let sandbox = spanning(14);
    let range = format!("{}s..{}s", 14 * DAY + 5, 14 * DAY + 15);
    sandbox.ok(&["trim", "s.acr", "--range", &range, "-o", "cut.acr"]);
    assert!(!traffic_holds(&sandbox, "cut.acr", "First"));
    let draws = "select count from hook_totals where hook = 'GameSky::Draw'";
    let db = rusqlite::Connection::open(sandbox.path("cut.acr")).unwrap();
    assert_eq!(db.query_row(draws, [], |row| row.get::<_, i64>(0)), Ok(600));

    let sandbox = spanning(61);
    let said = sandbox.refused(&["trim", "s.acr", "--range", "..10s", "-o", "cut.acr"]);
    assert!(
        said.contains("61 days") && said.contains("Import its captures one at a time"),
        "{said}"
    );
}
