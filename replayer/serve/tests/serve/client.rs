//! A client without sockets, and the sessions that are played to it.

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::time::Duration;

use acreplay_content::Content;
use acreplay_content::world::BuiltIn;
use acreplay_db::{Micros, NewSession, Outcome, Session, SessionWriter, Source, UnixMicros};
use acreplay_fixtures::Scenario;
use acreplay_protocol::{
    ActionBody, Checksum, ConnectRequest, Decoder, Flags, GameAction, Guid, Message,
    ObjectDescription, Opcode, Outbound, Packet, Route, Sender,
};
use acreplay_recorder::{ImportOptions, Recorder, import, route_of};
use acreplay_serve::{Options, Playback, Playlist, Selection, Speed};
use acreplay_sim::{FrameNumber, Input, Payload, Settings, Simulation};
use tempfile::TempDir;

pub(crate) const fn address(port: u16) -> SocketAddr {
    SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::LOCALHOST, port))
}

pub(crate) const LOGIN: Route =
    Route { sender: Sender::Client, client: address(50_000), server: address(9000) };
pub(crate) const WORLD: Route = Route { server: address(9001), ..LOGIN };
const TICK: Duration = Duration::from_millis(5);

pub(crate) struct Recording {
    pub(crate) session: Session,
    pub(crate) content: Content,
    _folder: TempDir,
}

impl Recording {
    pub(crate) fn scenario(text: &str) -> Self {
        Self::made_by(BuiltIn::with_land(), |path| {
            Scenario::parse("test", text).unwrap().record(path).unwrap();
        })
    }

    pub(crate) fn capture(name: &str) -> Option<Self> {
        let capture = acreplay_testkit::shared(&format!("captures/{name}.pcap"))?;
        Some(Self::made_by(BuiltIn::sky_only(), |path| {
            import(&[capture], path, &ImportOptions::default(), &mut |_| ()).unwrap();
        }))
    }

    /// A capture of these messages from the server, a second apart from 0 s on.
    pub(crate) fn of(messages: &[Message]) -> Self {
        Self::made_by(BuiltIn::with_land(), |path| {
            let new = NewSession::new(Source::Scenario, UnixMicros(0));
            let mut recorder = Recorder::new(SessionWriter::create(path, &new).unwrap());
            let mut server = Outbound::new(Sender::Server, ConnectRequest::default());
            let route = Route { sender: Sender::Server, ..WORLD };
            for (message, second) in messages.iter().zip(0..) {
                for datagram in server.message(&message.encode()) {
                    recorder.record(Micros(second * 1_000_000), route, &datagram).unwrap();
                }
            }
            recorder.finish(&[]).unwrap();
        })
    }

    pub(crate) fn with_window(&self, window: std::ops::Range<u64>) -> Self {
        Self::made_by(BuiltIn::with_land(), |path| {
            let mut new = NewSession::new(Source::Scenario, UnixMicros(0));
            new.window = Some(window);
            let mut writer = SessionWriter::create(path, &new).unwrap();
            for it in self.session.datagrams().map(Result::unwrap) {
                writer.datagram(it.time, it.sender, it.client, it.server, &it.bytes).unwrap();
            }
            writer.finish(&Outcome::default()).unwrap();
        })
    }

    fn made_by(world: BuiltIn, write: impl FnOnce(&std::path::Path)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("session.acr");
        write(&path);
        Self {
            session: Session::open(path).unwrap(),
            content: Content::new(world),
            _folder: folder,
        }
    }

    pub(crate) fn playlist(&self) -> Playlist {
        self.pinned(Settings::default())
    }

    pub(crate) fn pinned(&self, settings: Settings) -> Playlist {
        Playlist::new(&self.session, &self.content, settings, &Selection::default()).unwrap()
    }

    pub(crate) fn frames(&self, start: u64, end: u64) -> acreplay_serve::Result<Playlist> {
        let mut selection = Selection::default();
        selection.frames = Some(FrameNumber(start)..FrameNumber(end));
        Playlist::new(&self.session, &self.content, Settings::default(), &selection)
    }

    /// The recorded client after the frames before `end`.
    pub(crate) fn simulated(&self, end: u64) -> Simulation {
        let (mut decoder, mut inputs) = (Decoder::new(), Vec::new());
        for datagram in self.session.datagrams().map(Result::unwrap) {
            let route = route_of(&datagram);
            for raw in decoder.decode(route, &datagram.bytes).messages {
                let payload = Payload::Message(Message::decode(route.sender, &raw.bytes).unwrap());
                inputs.push((datagram.time.frame(), route.sender, payload));
            }
        }
        self.simulate(inputs, end)
    }

    /// A client that got these messages, each on a frame of its own.
    pub(crate) fn simulated_from(&self, heard: &[(Duration, Message)]) -> Simulation {
        let payloads = heard.iter().map(|(_, message)| Payload::Message(message.clone()));
        let inputs = payloads.zip(0..).map(|(payload, frame)| (frame, Sender::Server, payload));
        self.simulate(inputs.collect(), heard.len() as u64)
    }

    pub(crate) fn simulate(&self, inputs: Vec<(u64, Sender, Payload)>, end: u64) -> Simulation {
        let mut simulation = Simulation::new(self.content.clone(), Settings::default()).unwrap();
        let mut inputs = inputs.into_iter().peekable();
        for frame in 0..end {
            let due = std::iter::from_fn(|| inputs.next_if(|(on, ..)| *on <= frame));
            simulation.step(due.map(|(_, sender, payload)| Input { datagram: 0, sender, payload }));
        }
        simulation
    }
}

pub(crate) fn at_speed(factor: f64) -> Options {
    let mut options = Options::default();
    options.speed = Speed::new(factor).unwrap();
    options
}

pub(crate) struct TestClient<'a> {
    pub(crate) server: Playback<'a>,
    pub(crate) now: Duration,
    pub(crate) outbound: Option<Outbound>,
    pub(crate) packets: Vec<(Duration, Vec<u8>)>,
    pub(crate) messages: Vec<(Duration, Message)>,
    pub(crate) syncs: Vec<(Duration, f64)>,
    /// The server's messages that it does not answer.
    pub(crate) deaf_to: Vec<u32>,
    /// It acknowledges each packet, or else only once a second.
    pub(crate) acknowledges_each: bool,
    pub(crate) silent: bool,
    decoder: Decoder,
    latest: u32,
}

impl<'a> TestClient<'a> {
    /// It has sent its login.
    pub(crate) fn new(playlist: &'a Playlist, options: &Options) -> Self {
        let mut client = Self {
            server: Playback::new(playlist, options, LOGIN.server),
            now: Duration::ZERO,
            outbound: None,
            packets: Vec::new(),
            messages: Vec::new(),
            syncs: Vec::new(),
            deaf_to: Vec::new(),
            acknowledges_each: false,
            silent: false,
            decoder: Decoder::new(),
            latest: 1,
        };
        client.send(LOGIN, &Outbound::login_request("tester:secret", "password").unwrap());
        client
    }

    pub(crate) fn to_the_end(playlist: &'a Playlist, speed: f64) -> Self {
        let mut client = Self::new(playlist, &at_speed(speed));
        client.listen(600.0);
        assert_eq!(client.server.report().ending, Some(acreplay_serve::Ending::Played));
        client
    }

    pub(crate) fn send(&mut self, route: Route, datagram: &[u8]) {
        if !self.silent {
            self.server.receive(self.now, route, datagram);
        }
    }

    /// Sends a keyed packet that holds one optional header.
    pub(crate) fn send_header(&mut self, flag: Flags, words: &[u32]) {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let (packet, key) = self.outbound.as_mut().unwrap().next_packet();
        self.send(LOGIN, &packet.optional(flag, &bytes).sign(key).unwrap());
    }

    /// For so many seconds, or until the end.
    pub(crate) fn listen(&mut self, seconds: f64) {
        let until = self.now + Duration::from_secs_f64(seconds);
        while self.now < until && self.server.report().ending.is_none() {
            self.now += TICK;
            for (route, datagram) in self.server.poll(self.now) {
                self.hear(route, datagram);
            }
            if self.now.subsec_millis() == 0 {
                self.acknowledge();
            }
        }
    }

    fn acknowledge(&mut self) {
        if let Some(ack) = self.outbound.as_ref().map(|outbound| outbound.ack(self.latest)) {
            self.send(LOGIN, &ack);
        }
    }

    fn hear(&mut self, route: Route, datagram: Vec<u8>) {
        self.packets.push((self.now, datagram.clone()));
        let (packet, decoded) =
            (Packet::parse(&datagram).unwrap(), self.decoder.decode(route, &datagram));
        assert_eq!((route.client, decoded.checksum), (LOGIN.client, Checksum::Good));
        if let Some(request) = packet.connect_request() {
            assert_eq!(route.server, LOGIN.server);
            let response = self.outbound.insert(Outbound::new(Sender::Client, request));
            let response = response.connect_response();
            return self.send(WORLD, &response);
        }
        assert_eq!(route.server, WORLD.server);
        self.latest = self.latest.max(packet.header().sequence);
        self.syncs.extend(decoded.time_sync.map(|time| (self.now, time)));
        for raw in decoded.messages {
            let message = Message::decode(Sender::Server, &raw.bytes).unwrap();
            self.answer(message.opcode());
            self.messages.push((self.now, message));
        }
        if self.acknowledges_each {
            self.acknowledge();
        }
    }

    fn answer(&mut self, Opcode(opcode): Opcode) {
        let done = GameAction { sequence: 1, body: ActionBody::LoginComplete };
        let answer = match opcode {
            _ if self.deaf_to.contains(&opcode) => return,
            0xF7E5 => 0xF7E6u32.to_le_bytes().to_vec(),
            0xF658 => 0xF7C8u32.to_le_bytes().to_vec(),
            0xF7DF => 0xF657u32.to_le_bytes().to_vec(),
            0xF746 | 0xF751 => Message::GameAction(done).encode(),
            _ => return,
        };
        for datagram in self.outbound.as_mut().unwrap().message(&answer) {
            self.send(LOGIN, &datagram);
        }
    }

    /// The first description that it got of an object.
    pub(crate) fn created(&self, guid: Guid) -> ObjectDescription {
        let found = self.messages.iter().find_map(|(_, message)| match message {
            Message::CreateObject(object) if object.guid == guid => Some((**object).clone()),
            _ => None,
        });
        found.unwrap()
    }

    /// When each message of one opcode came, in seconds.
    pub(crate) fn times_of(&self, opcode: u32) -> Vec<f64> {
        let found = self.messages.iter().filter(|(_, message)| message.opcode().0 == opcode);
        found.map(|(when, _)| when.as_secs_f64()).collect()
    }

    pub(crate) fn flagged(&self, flag: Flags) -> Vec<Packet<'_>> {
        let packets = self.packets.iter().map(|(_, bytes)| Packet::parse(bytes).unwrap());
        packets.filter(|packet| packet.header().flags.has(flag)).collect()
    }
}

/// A minute in which a guard's script plays every 250 ms from 5 s on, 40 times.
pub(crate) const SCRIPTS: &str = r#"
length = "1m"
clock = { server_time = 1000000 }
player = { name = "Zoë", position = { landblock = 0xA9B4, x = 96, y = 96 } }
object = [{ name = "Guard", position = { x = 100, y = 96 } }]
step = [{ at = "5s", every = "250ms", repeat = 40, object = "Guard", do = "play", type = "HealthUpRed" }]
"#;
