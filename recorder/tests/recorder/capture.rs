//! Generated game traffic, capture files to hold it, and what an import makes of them.

use std::net::SocketAddr;
use std::path::Path;

use acreplay_db::{Datagram, Session};
use acreplay_protocol::{ConnectRequest, Outbound, Sender};
use acreplay_recorder::{ImportError, ImportOptions, ImportReport, import};
pub(crate) use acreplay_testkit::frames::{Frames, pcap, words};
use etherparse::PacketBuilder;

pub(crate) const START: u64 = 1_700_000_000_000_000;

#[derive(Clone)]
pub(crate) struct Sent {
    pub(crate) micros: u64,
    pub(crate) from: SocketAddr,
    pub(crate) to: SocketAddr,
    pub(crate) bytes: Vec<u8>,
}

/// Both ends of a connection, and all that they have sent, 200 ms apart.
pub(crate) struct Play {
    pub(crate) client: Outbound,
    pub(crate) server: Outbound,
    pub(crate) sent: Vec<Sent>,
    client_address: SocketAddr,
    server_address: SocketAddr,
}

impl Play {
    pub(crate) fn login(client_address: &str, server_address: &str) -> Self {
        let handshake = ConnectRequest { server_seed: 1, client_seed: 2, ..Default::default() };
        let mut play = Self {
            client: Outbound::new(Sender::Client, handshake),
            server: Outbound::new(Sender::Server, handshake),
            sent: Vec::new(),
            client_address: client_address.parse().unwrap(),
            server_address: server_address.parse().unwrap(),
        };
        play.send(Sender::Client, Outbound::login_request("acctacct", "s3cr3t").unwrap());
        play.send_on(0, Sender::Server, play.server.connect_request());
        play.send_on(1, Sender::Client, play.client.connect_response());
        play
    }

    pub(crate) fn send(&mut self, sender: Sender, bytes: Vec<u8>) {
        self.send_on((sender == Sender::Server).into(), sender, bytes);
    }

    fn send_on(&mut self, port_step: u16, sender: Sender, bytes: Vec<u8>) {
        let server = (self.server_address.ip(), self.server_address.port() + port_step).into();
        let (from, to) = match sender {
            Sender::Client => (self.client_address, server),
            Sender::Server => (server, self.client_address),
        };
        self.sent.push(Sent { micros: START + 200_000 * self.sent.len() as u64, from, to, bytes });
    }
}

/// A login, then five rounds of a server sync, a two-part message and a client sync.
pub(crate) fn short_play(client_address: &str, server_address: &str) -> Vec<Sent> {
    let mut play = Play::login(client_address, server_address);
    for round in 1..=5 {
        let sync = play.server.time_sync(round.into());
        let message = play.server.message(&[round; 500]);
        [sync].into_iter().chain(message).for_each(|bytes| play.send(Sender::Server, bytes));
        let sync = play.client.time_sync(round.into());
        play.send(Sender::Client, sync);
    }
    play.sent
}

pub(crate) fn usual_play() -> Vec<Sent> {
    short_play("10.0.0.1:50000", "10.0.0.2:9000")
}

pub(crate) fn later(sent: &[Sent], micros: i64) -> Vec<Sent> {
    let shift = |one: &Sent| Sent { micros: one.micros.strict_add_signed(micros), ..one.clone() };
    sent.iter().map(shift).collect()
}

pub(crate) fn ip_packet(sent: &Sent) -> Vec<u8> {
    let ip = match (sent.from, sent.to) {
        (SocketAddr::V4(from), SocketAddr::V4(to)) => {
            PacketBuilder::ipv4(from.ip().octets(), to.ip().octets(), 64)
        }
        (SocketAddr::V6(from), SocketAddr::V6(to)) => {
            PacketBuilder::ipv6(from.ip().octets(), to.ip().octets(), 64)
        }
        _ => panic!("mixed address families"),
    };
    let mut packet = Vec::new();
    ip.udp(sent.from.port(), sent.to.port()).write(&mut packet, &sent.bytes).unwrap();
    packet
}

pub(crate) fn plain_pcap(sent: &[Sent]) -> Vec<u8> {
    pcap(101, &sent.iter().map(|one| (one.micros, ip_packet(one))).collect(), false, false)
}

#[derive(Debug)]
pub(crate) struct Imported {
    pub(crate) report: ImportReport,
    /// Read back from the session, so decompressed.
    pub(crate) datagrams: Vec<Datagram>,
    pub(crate) facts: acreplay_db::Facts,
}

impl Imported {
    pub(crate) fn holds(&self, text: &str) -> bool {
        self.datagrams.iter().any(|datagram| holds(&datagram.bytes, text))
    }
}

pub(crate) fn holds(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

pub(crate) fn import_paths(
    paths: &[impl AsRef<Path>],
    clients: &[&str],
) -> Result<Imported, ImportError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("session.acr");
    let mut options = ImportOptions::default();
    options.clients = clients.iter().map(|client| client.parse().unwrap()).collect();
    let report = import(paths, &path, &options, |_| ())?;
    let session = Session::open(&path).unwrap();
    let datagrams = session.datagrams().map(Result::unwrap).collect();
    let syncs = report.totals.client.time_syncs + report.totals.server.time_syncs;
    assert_eq!(session.clock_syncs().count() as u64, syncs);
    Ok(Imported { report, datagrams, facts: session.facts().unwrap() })
}

pub(crate) fn import_files(files: &[&[u8]], clients: &[&str]) -> Result<Imported, ImportError> {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..files.len()).map(|n| folder.path().join(format!("file{n}"))).collect();
    paths.iter().zip(files).for_each(|(path, bytes)| std::fs::write(path, bytes).unwrap());
    import_paths(&paths, clients)
}

pub(crate) fn imported(sent: &[Sent]) -> Imported {
    import_files(&[&plain_pcap(sent)], &[]).unwrap()
}
