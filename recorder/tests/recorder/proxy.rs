//! The proxy, between a client and a server on loopback.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use acreplay_db::{Datagram, Session};
use acreplay_protocol::{ConnectRequest, Decoder, Flags, Outbound, Sender};
use acreplay_recorder::{Observer, Proxy, Recording, bind_port_pair, route_of};

use crate::capture::*;
use crate::credentials::character_list;

const PATIENCE: Duration = Duration::from_secs(20);

struct Rig {
    folder: tempfile::TempDir,
    recording: Option<Recording>,
    proxy: SocketAddr,
    client: UdpSocket,
    server: [UdpSocket; 2],
    /// The client as the server knows it.
    upstream: SocketAddr,
    outbound: Outbound,
}

fn receive(socket: &UdpSocket, expected: &[u8]) -> SocketAddr {
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut buffer = vec![0; 1 << 16];
    let (length, from) = socket.recv_from(&mut buffer).unwrap();
    assert_eq!(buffer[..length], *expected);
    from
}

impl Rig {
    /// With the three datagrams of a handshake behind it.
    fn logged_in() -> Self {
        let anywhere = ([127, 0, 0, 1], 0).into();
        let (folder, server) = (tempfile::tempdir().unwrap(), bind_port_pair(anywhere).unwrap());
        let proxy = Proxy::bind(anywhere, server[0].local_addr().unwrap()).unwrap();
        let handshake = ConnectRequest { server_seed: 1, ..Default::default() };
        let mut rig = Self {
            proxy: proxy.address(),
            recording: Some(proxy.record(&folder.path().join("s.acr"), &Observer::new()).unwrap()),
            folder,
            client: UdpSocket::bind(anywhere).unwrap(),
            server,
            upstream: anywhere,
            outbound: Outbound::new(Sender::Server, handshake),
        };
        let first = rig.up(0, &Outbound::login_request("acctacct", "s3cr3t").unwrap());
        rig.upstream = first;
        rig.down(0, &rig.outbound.connect_request());
        assert_eq!(rig.up(1, &Outbound::new(Sender::Client, handshake).connect_response()), first);
        rig
    }

    fn up(&self, port: u16, bytes: &[u8]) -> SocketAddr {
        self.client.send_to(bytes, (self.proxy.ip(), self.proxy.port() + port)).unwrap();
        receive(&self.server[usize::from(port)], bytes)
    }

    fn down(&self, port: u16, bytes: &[u8]) {
        self.server[usize::from(port)].send_to(bytes, self.upstream).unwrap();
        assert_eq!(receive(&self.client, bytes).port(), self.proxy.port() + port);
    }

    fn stored(&self) -> Vec<Datagram> {
        let session = Session::open(self.folder.path().join("s.acr")).unwrap();
        session.datagrams().map(Result::unwrap).collect()
    }

    /// What a crash would leave, once the latest thing sent is in it.
    fn stored_after_a_sync(&mut self) -> Vec<Datagram> {
        let (sync, start) = (self.outbound.time_sync(1.0), Instant::now());
        self.down(1, &sync);
        loop {
            let stored = self.stored();
            if stored.iter().any(|datagram| datagram.bytes == sync) {
                return stored;
            }
            assert!(start.elapsed() < PATIENCE);
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn finish(&mut self) -> Vec<String> {
        let recorded = self.recording.take().unwrap().finish();
        assert!(recorded.failure.is_none());
        recorded.warnings
    }

    fn messages(&self) -> Vec<Vec<u8>> {
        let (mut decoder, stored) = (Decoder::new(), self.stored());
        let decoded = stored.iter().map(|one| decoder.decode(route_of(one), &one.bytes));
        decoded.flat_map(|one| one.messages).map(|message| message.bytes.into_owned()).collect()
    }
}

#[test]
fn anything_is_forwarded_unchanged_on_both_ports() {
    let mut rig = Rig::logged_in();
    for bytes in [&b""[..], b"s3cr3t, and no packet at all", &[7; 9000]] {
        for port in [0, 1] {
            rig.up(port, bytes);
            rig.down(port, bytes);
        }
    }
    assert_eq!(rig.finish(), ["malformed datagrams, stored without their bodies: 12"]);
    let (stored, first) = (rig.stored(), rig.server[0].local_addr().unwrap().port());
    let ports: Vec<_> = stored.iter().map(|one| one.server.port() - first).collect();
    assert_eq!(ports, [0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1]);
    assert_eq!((stored[0].time.0, stored[0].client), (0, rig.client.local_addr().unwrap()));
    assert!(!holds(&stored[0].bytes, "acct") && !holds(&stored[0].bytes, "s3cr3t"));
}

#[test]
fn a_referral_is_warned_of_once() {
    let mut rig = Rig::logged_in();
    let mut referral = [0; 32];
    referral[8..16].copy_from_slice(&[2, 0, 0x23, 0x2C, 127, 0, 0, 9]);
    for _ in 0..2 {
        let (packet, key) = rig.outbound.next_packet();
        rig.down(1, &packet.optional(Flags::REFERRAL, &referral).sign(key).unwrap());
    }
    let warnings = rig.finish();
    assert!(matches!(&warnings[..], [only] if only.contains("to 127.0.0.9:9004")), "{warnings:?}");
}

#[test]
fn a_lost_fragment_holds_back_only_what_may_be_secret_and_spoils_nothing() {
    let secret = |account: &str| character_list(54, &account.repeat(6));
    // The message, what should be stored of it, the fragment that is late, and how many wait for it.
    for (message, expected, late, waiting) in [
        (vec![7; 1000], vec![7; 1000], 1, 0),
        (vec![7; 1000], vec![7; 1000], 0, 2),
        (secret("acct"), secret("****"), 0, 2),
        (secret("acct"), secret("****"), 2, 2),
    ] {
        let mut rig = Rig::logged_in();
        let mut parts = rig.outbound.message(&message);
        let resent = Outbound::resend(&parts.remove(late)).unwrap();
        parts.iter().for_each(|part| rig.down(1, part));
        assert_eq!(rig.stored_after_a_sync().len(), 6 - waiting);
        rig.down(1, &resent);
        assert_eq!(rig.stored_after_a_sync().len(), 8);
        assert_eq!(rig.finish(), [""; 0]);
        assert_eq!(rig.messages(), [expected]);
        assert!(!rig.stored().iter().any(|datagram| holds(&datagram.bytes, "acct")));
    }
}
