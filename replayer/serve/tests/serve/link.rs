//! The handshake, the login, pacing and resends.

use std::time::Duration;

use acreplay_protocol::{Flags, Message, Outbound, Packet, Route, Sender};
use acreplay_serve::{Ending, Options, Phase, Playback};
use acreplay_sim::FrameNumber;
use proptest::prelude::*;

use crate::client::{LOGIN, Recording, SCRIPTS, TestClient, WORLD, address, at_speed};

const CROWD: &str = r#"
length = "2s"
player = { position = { landblock = 0xA9B4, x = 96, y = 96 } }
"#;

fn crowd(objects: usize) -> Recording {
    let object = "[[object]]\nname = \"Crate\"\nposition = { x = 100, y = 96 }\n";
    Recording::scenario(&format!("{CROWD}{}", object.repeat(objects)))
}

#[test]
fn the_login_is_made_up_for_the_account_and_the_recorded_character() {
    let playlist = Recording::scenario(SCRIPTS).playlist();
    let client = TestClient::to_the_end(&playlist, 100.0);
    let opcodes: Vec<u32> = client.messages.iter().map(|(_, it)| it.opcode().0).collect();
    assert_eq!(opcodes[..8], [0xF7E5, 0xF7EA, 0xF658, 0xF7E1, 0xF7DF, 0xF7B0, 0xF746, 0xF745]);
    let Message::PlayerCreate(player) = &client.messages[6].1 else { panic!() };
    let list = [
        &b"\x58\xF6\0\0\0\0\0\0\x01\0\0\0"[..],
        &player.guid.0.to_le_bytes(),
        b"\x03\0Zo\xEB\0\0\0\0\0\0\0\0\0\0\0\x0B\0\0\0\x06\0tester\x01\0\0\0\x01\0\0\0",
    ];
    assert_eq!(client.messages[2].1.encode(), list.concat());
    let first = client.flagged(Flags::KEYED)[0];
    // During the login the clock is early by the lead of 600 s and the patience of 10 s.
    assert_eq!((first.header().sequence, first.time_sync()), (2, Some(1_000_000.0 - 610.0)));
    assert_eq!(client.flagged(Flags::DISCONNECT).len(), 1);
}

#[test]
fn messages_keep_their_recorded_times_at_any_speed() {
    let playlist = Recording::scenario(SCRIPTS).playlist();
    for speed in [0.5, 1.0, 8.0] {
        let client = TestClient::to_the_end(&playlist, speed);
        let (entered, scripts) = (client.times_of(0xF74B)[0], client.times_of(0xF755));
        assert_eq!(scripts.len(), 40);
        for (index, time) in scripts.iter().enumerate() {
            let expected = (5.0 + 0.25 * index as f64) / speed;
            assert!((time - entered - expected).abs() < 0.011, "{speed}x: {index} at {time}");
        }
    }
}

#[test]
fn a_burst_is_spread_out() {
    let playlist = crowd(500).playlist();
    let creates = TestClient::to_the_end(&playlist, 1.0).times_of(0xF745);
    let took = creates[500] - creates[0];
    assert!((0.98..1.02).contains(&took), "501 creates took {took} s");
}

#[test]
fn a_client_that_acknowledges_each_packet_is_not_overrun() {
    let playlist = crowd(500).playlist();
    let mut client = TestClient::new(&playlist, &Options::default());
    client.acknowledges_each = true;
    client.listen(0.2);
    let before = client.flagged(Flags::KEYED).len();
    client.silent = true;
    client.listen(3.0);
    assert_eq!(client.flagged(Flags::KEYED).len() - before, 64);
    client.silent = false;
    client.listen(20.0);
    assert_eq!(client.times_of(0xF745).len(), 501);
}

/// ACE 1511: resend requests ignored.
#[test]
fn a_packet_that_is_asked_for_is_sent_again_even_if_it_was_acknowledged() {
    let playlist = Recording::scenario(SCRIPTS).playlist();
    let mut client = TestClient::new(&playlist, &Options::default());
    client.listen(3.0);
    client.send_header(Flags::REQUEST_RETRANSMIT, &[4, 5, 3, 0, 99_999]);
    client.listen(0.1);
    let (keyed, resent) = (client.flagged(Flags::KEYED), client.flagged(Flags::RETRANSMISSION));
    assert_eq!(resent.iter().map(|it| it.header().sequence).collect::<Vec<_>>(), [3, 5]);
    for again in resent {
        let first = keyed[again.header().sequence as usize - 2];
        let data = |packet: Packet<'_>| packet.fragments().next().unwrap().bytes.to_vec();
        assert_eq!((again.key(), data(again)), (first.key(), data(first)));
    }
    assert_eq!(client.server.report().resent, 2);
}

#[test]
fn a_packet_that_is_no_longer_kept_is_refused() {
    let many = SCRIPTS.replace(r#""250ms", repeat = 40"#, "1, repeat = 17000").replace("1m", "5m");
    let playlist = Recording::scenario(&many).playlist();
    let mut options = at_speed(1000.0);
    (options.packet_gap, options.linger) = (Duration::ZERO, Duration::from_secs(5));
    let mut client = TestClient::new(&playlist, &options);
    client.listen(1.0);
    client.send_header(Flags::REQUEST_RETRANSMIT, &[2, 7, 16_900]);
    client.listen(0.1);
    let refusal = client.flagged(Flags::REJECT_RETRANSMIT)[0];
    assert_eq!(refusal.optional(Flags::REJECT_RETRANSMIT).unwrap(), [1, 0, 0, 0, 7, 0, 0, 0]);
    assert_eq!(client.flagged(Flags::RETRANSMISSION)[0].header().sequence, 16_900);
}

#[test]
fn a_packet_lost_on_its_way_to_the_server_is_asked_for() {
    let playlist = Recording::scenario(SCRIPTS).playlist();
    let mut client = TestClient::new(&playlist, &Options::default());
    client.listen(0.5);
    let outbound = client.outbound.as_mut().unwrap();
    let (lost, sequence) = (outbound.time_sync(1.0), outbound.sequence());
    client.listen(2.0);
    let last = |client: &TestClient<'_>, flag| {
        client.flagged(flag).last().unwrap().optional(flag).unwrap().to_vec()
    };
    let request = [1u32.to_le_bytes(), sequence.to_le_bytes()].concat();
    assert_eq!(last(&client, Flags::REQUEST_RETRANSMIT), request);
    assert_eq!(last(&client, Flags::ACK), (sequence - 1).to_le_bytes());
    client.send(LOGIN, &Outbound::resend(&lost).unwrap());
    client.send_header(Flags::ECHO_REQUEST, &[1.5f32.to_bits()]);
    client.listen(2.0);
    assert_eq!(last(&client, Flags::ACK), (sequence + 1).to_le_bytes());
    assert_eq!(last(&client, Flags::ECHO_RESPONSE)[..4], 1.5f32.to_le_bytes());
}

#[test]
fn only_an_address_that_completed_the_handshake_is_answered() {
    let playlist = Recording::scenario(SCRIPTS).playlist();
    let mut server = Playback::new(&playlist, &Options::default(), LOGIN.server);
    let other = |route| Route { client: address(50_001), ..route };
    let login = Outbound::login_request("a", "b").unwrap();
    let mut now = Duration::ZERO;
    let mut answers = |route, datagram: &[u8]| {
        server.receive(now, route, datagram);
        now += Duration::from_secs(3);
        server.poll(now)
    };
    let offer = answers(LOGIN, &login).remove(0).1;
    assert!(offer.len() <= login.len());
    assert_eq!(answers(LOGIN, &login)[0].1, offer);
    let request = Packet::parse(&offer).unwrap().connect_request().unwrap();
    let response = Outbound::new(Sender::Client, request).connect_response();
    let guessed = acreplay_protocol::ConnectRequest { cookie: request.cookie ^ 1, ..request };
    assert_eq!(answers(WORLD, &Outbound::new(Sender::Client, guessed).connect_response()), []);
    assert_eq!(answers(other(WORLD), &response), []);
    assert_eq!(answers(LOGIN, &response), []);
    assert_ne!(answers(WORLD, &response), []);
    assert!(answers(other(LOGIN), &login).iter().all(|(route, _)| route.client == LOGIN.client));
    assert_eq!(server.report().ignored, 4);
}

#[test]
fn a_pause_sends_no_message_and_keeps_the_link_and_the_clock() {
    let playlist = Recording::scenario(SCRIPTS).playlist();
    let mut options = at_speed(4.0);
    options.pauses = vec![FrameNumber(6 * 60)];
    let mut client = TestClient::new(&playlist, &options);
    client.listen(3.0);
    let (acks, syncs) = (client.flagged(Flags::ACK).len(), client.syncs.len());
    client.listen(100.0);
    assert_eq!((client.server.phase(), client.server.report().frame.0), (Phase::Paused, 360));
    assert_eq!(client.times_of(0xF755).len(), 5);
    assert_eq!(client.flagged(Flags::ACK).len() - acks, 50);
    assert!(client.syncs.len() - syncs > 90);
    assert!(client.syncs[syncs..].iter().all(|(_, time)| *time == 1_000_006.0));
    client.server.set_paused(false);
    client.listen(0.51);
    assert_eq!(client.times_of(0xF755).len(), 5 + 8);
}

#[test]
fn a_client_that_never_leaves_portal_space_is_waited_for_once() {
    let teleports = r#"
        length = "30s"
        player = { position = { landblock = 0xA9B4, x = 96, y = 96 } }
        step = [{ at = "1s", every = "10s", repeat = 3, do = "teleport", to = { x = 9, y = 9 } }]"#;
    let playlist = Recording::scenario(teleports).playlist();
    let mut client = TestClient::new(&playlist, &at_speed(100.0));
    client.deaf_to = vec![0xF751];
    client.listen(60.0);
    let report = client.server.report();
    assert_eq!((report.ending, report.waits_timed_out), (Some(Ending::Played), 1));
    let teleports = client.times_of(0xF751);
    assert!(teleports[1] - teleports[0] > 10.0 && teleports[2] - teleports[1] < 0.2);
}

#[test]
fn each_ending_says_whether_the_client_logged_in() {
    type Prepare = fn(&mut Options, &mut Vec<u32>);
    type Act = fn(&mut TestClient<'_>);
    const LIMIT: Option<Duration> = Some(Duration::from_secs(30));
    let cases: [(Prepare, Act, Ending, bool); 6] = [
        (
            |it, deaf| (it.login_limit, *deaf) = (LIMIT, vec![0xF7DF]),
            |_| (),
            Ending::LoginLimit,
            false,
        ),
        (|it, deaf| (it.login_limit, *deaf) = (LIMIT, vec![0xF7E5]), |_| (), Ending::Played, true),
        (|it, _| it.time_limit = LIMIT, |_| (), Ending::TimeLimit, true),
        (|it, _| it.silence_limit /= 6, |it| it.silent = true, Ending::ClientSilent, true),
        (|_, _| (), |it| it.send_header(Flags::DISCONNECT, &[]), Ending::ClientLeft, true),
        (|_, _| (), |it| it.server.end(Ending::Stopped), Ending::Stopped, true),
    ];
    let playlist = Recording::scenario(SCRIPTS).playlist();
    for (prepare, act, ending, logged_in) in cases {
        let (mut options, mut deaf_to) = (Options::default(), Vec::new());
        prepare(&mut options, &mut deaf_to);
        let mut client = TestClient::new(&playlist, &options);
        client.deaf_to = deaf_to;
        client.listen(1.0);
        act(&mut client);
        client.listen(100.0);
        let report = client.server.report();
        assert_eq!((report.ending, report.logged_in), (Some(ending), logged_in));
    }
}

#[test]
fn odd_headers_from_the_client_cost_it_no_message() {
    let playlist = Recording::scenario(SCRIPTS).playlist();
    let word = prop_oneof![0..80u32, any::<u32>(), Just(u32::MAX)];
    let noise =
        prop::collection::vec((0..4usize, word, prop::collection::vec(any::<u8>(), 0..40)), 30);
    proptest!(acreplay_testkit::seeded(24), |(noise in noise)| {
        let mut client = TestClient::new(&playlist, &at_speed(20.0));
        for (kind, word, bytes) in noise {
            client.listen(0.02);
            match kind {
                0 => client.send_header(Flags::ACK, &[word]),
                1 => client.send_header(Flags::REQUEST_RETRANSMIT, &[1, word]),
                2 => client.send_header(Flags::ECHO_REQUEST, &[word]),
                _ => client.send(WORLD, &bytes),
            }
        }
        client.listen(30.0);
        prop_assert_eq!(client.server.report().ending, Some(Ending::Played));
        prop_assert_eq!(client.times_of(0xF755).len(), 40);
    });
}
