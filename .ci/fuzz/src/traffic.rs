//! Captures, packets and messages.

use std::net::SocketAddr;
use std::sync::LazyLock;

use acreplay_content::Content;
use acreplay_content::world::BuiltIn;
use acreplay_db::Session;
use acreplay_protocol::{Decoder, Message, Packet, Route, Sender};
use acreplay_recorder::{ImportOptions, import, route_of};
use acreplay_replayer::Traffic;
use acreplay_sim::{Input, Payload, Settings, Simulation};

use crate::Folder;

/// Whatever imports is a sound session.
pub fn capture(input: &[u8]) -> bool {
    let folder = Folder::new();
    let (capture, session) = (folder.file("capture", input), folder.path("s.acr"));
    let imported = import(&[capture], &session, &ImportOptions::default(), drop).is_ok();
    assert!(!imported || Session::open(session).unwrap().verify().unwrap().damage.is_empty());
    imported
}

pub(crate) fn captures() -> Vec<Vec<u8>> {
    let (folder, mut capture) = (Folder::new(), Vec::new());
    acreplay_traces::write_pcapng(&folder.seed_session().into(), &mut capture).unwrap();
    vec![capture]
}

/// The input is a series of items, each behind its sender and a 16-bit length.
fn items(mut input: &[u8]) -> impl Iterator<Item = (Sender, &[u8])> {
    std::iter::from_fn(move || {
        let (&[sender, low, high], rest) = input.split_first_chunk()?;
        let item;
        (item, input) = rest.split_at(rest.len().min(u16::from_le_bytes([low, high]).into()));
        Some((if sender & 1 == 0 { Sender::Client } else { Sender::Server }, item))
    })
}

fn item(sender: Sender, bytes: &[u8]) -> Vec<u8> {
    let sender = [u8::from(sender == Sender::Server)];
    [&sender[..], &(bytes.len() as u16).to_le_bytes(), bytes].concat()
}

/// Every datagram is counted once, and a packet can be signed with any key.
pub fn packet(input: &[u8]) -> bool {
    let at = |port: u16| SocketAddr::from(([127, 0, 0, 1], port));
    let (mut decoder, mut count, mut sound) = (Decoder::new(), 0, true);
    for (sender, datagram) in items(input) {
        let route = Route { sender, client: at(50_000), server: at(9000) };
        sound &= decoder.decode(route, datagram).problems.is_empty();
        count += 1;
        let mut signed = datagram.to_vec();
        if Packet::sign(&mut signed, 7).is_ok() {
            assert_eq!(Packet::parse(&signed).unwrap().key(), 7);
        }
    }
    assert_eq!(decoder.totals().client.datagrams + decoder.totals().server.datagrams, count);
    sound
}

pub(crate) fn packets() -> Vec<Vec<u8>> {
    let folder = Folder::new();
    let datagrams = folder.seed_session().datagrams().map(Result::unwrap);
    vec![datagrams.flat_map(|it| item(route_of(&it).sender, &it.bytes)).collect()]
}

/// What decodes can be encoded, and the simulation can take and show it.
pub fn message(input: &[u8]) -> bool {
    static WORLD: LazyLock<Content> = LazyLock::new(|| Content::new(BuiltIn::with_land()));
    let mut settings = Settings::default();
    (settings.near_radius, settings.far_radius) = (0, 1);
    let (mut simulation, mut sound) = (Simulation::new(WORLD.clone(), settings).unwrap(), true);
    for (datagram, (sender, bytes)) in (0..).zip(items(input)) {
        // No message is read from eight bytes of a client's, so they stand for its clock.
        let payload = match (sender, bytes.try_into().map(f64::from_le_bytes)) {
            (Sender::Client, Ok(time)) if time.is_finite() => Payload::Time(time),
            _ => {
                acreplay_protocol::layout::dissect(bytes);
                let Ok(message) = Message::decode(sender, bytes) else {
                    sound = false;
                    continue;
                };
                let encoded = message.encode();
                assert_eq!(Message::decode(sender, &encoded).unwrap().encode(), encoded);
                Payload::Message(message)
            }
        };
        for event in simulation.step([Input { datagram, sender, payload }]) {
            assert!(!event.kind.to_string().is_empty());
        }
    }
    for _ in 0..30 {
        simulation.step([]);
    }
    std::hint::black_box((simulation.scene(), simulation.sky(), simulation.objects().count()));
    sound
}

pub(crate) fn messages() -> Vec<Vec<u8>> {
    let (folder, mut seed) = (Folder::new(), Vec::new());
    for arrival in Traffic::new(&folder.seed_session()).map(Result::unwrap) {
        let time = arrival.server_time.map(|time| item(Sender::Client, &time.to_le_bytes()));
        let messages = arrival.messages.iter().map(|it| item(arrival.sender, &it.bytes));
        seed.extend(time.into_iter().chain(messages).flatten());
    }
    vec![seed]
}
