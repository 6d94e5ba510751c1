//! Which datagrams are taken, from whom, and at what time.

use acreplay_db::Sender;
use acreplay_recorder::ImportError;

use crate::capture::*;

const SECOND: i64 = 1_000_000;

fn merged(a: &[Sent], b: &[Sent]) -> Vec<Sent> {
    let mut all = [a, b].concat();
    all.sort_by_key(|one| one.micros);
    all
}

fn senders(imported: &Imported) -> Vec<Sender> {
    imported.datagrams.iter().map(|datagram| datagram.sender).collect()
}

#[test]
fn the_game_is_found_on_any_port_among_other_traffic() {
    // The client has the usual server port, and the server the higher one.
    let game = short_play("10.0.0.1:9000", "10.0.0.2:43211");
    let (from, to) = ("10.0.0.1:9001".parse().unwrap(), "10.0.0.9:9000".parse().unwrap());
    let noise = |n: usize| Sent { micros: game[n].micros, from, to, bytes: vec![n as u8; 19 + n] };
    let noise: Vec<_> = (0..game.len()).map(noise).collect();
    let found = imported(&merged(&game, &noise));
    assert_eq!(senders(&found), senders(&imported(&usual_play())));
    assert_eq!(found.facts.outcome.unwrap().totals.checksums.good, 23);
}

#[test]
fn without_a_handshake_or_a_telling_message_the_ports_decide() {
    let expected = &senders(&imported(&usual_play()))[3..];
    for (client, server) in
        [("10.0.0.1:2000", "10.0.0.2:9000"), ("10.0.0.1:50000", "10.0.0.2:7000")]
    {
        assert_eq!(senders(&imported(&short_play(client, server)[3..])), expected);
    }
}

#[test]
fn datagrams_captured_twice_count_once() {
    let sent = usual_play();
    let expected = imported(&sent).datagrams;
    for delay in [0, 30, 40_000] {
        let found = imported(&merged(&sent, &later(&sent, delay)));
        assert_eq!((&found.datagrams, found.report.captured_twice), (&expected, 23));
    }
    let overlapping = import_files(&[&plain_pcap(&sent[8..]), &plain_pcap(&sent[..15])], &[]);
    assert_eq!(overlapping.unwrap().datagrams, expected);
}

#[test]
fn two_clients_are_named_and_one_can_be_chosen() {
    let first = usual_play();
    for address in ["10.0.0.1:50001", "10.0.0.3:50000"] {
        // These two send the same bytes, which at the same time would be one client behind a NAT.
        let second = later(&short_play(address, "10.0.0.2:9000"), 100_007);
        let file = plain_pcap(&merged(&first, &second));
        let error = import_files(&[&file], &[]).unwrap_err();
        assert!(matches!(error, ImportError::SeveralClients(_)));
        for named in ["10.0.0.1:50000", address] {
            assert!(error.to_string().contains(&format!("{named}: 23 datagrams")), "{error}");
        }
        assert_eq!(
            import_files(&[&file], &[address]).unwrap().datagrams,
            imported(&second).datagrams
        );
        assert_eq!(import_files(&[&file], &["10.0.0.1"]).is_ok(), address.starts_with("10.0.0.3"));
        assert!(matches!(import_files(&[&file], &["10.9.9.9"]), Err(ImportError::NoSuchClient(_))));
    }
}

#[test]
fn a_client_that_reconnects_from_a_new_port_is_one_client() {
    let mut first = usual_play();
    // The server goes on sending to the old port for a while.
    first.extend(later(&first[3..4], 11 * SECOND));
    let second = later(&short_play("10.0.0.1:50001", "10.0.0.2:9000"), 10 * SECOND);
    let totals = imported(&merged(&first, &second)).facts.outcome.unwrap().totals;
    assert_eq!((totals.messages.server, totals.checksums.good), (10, 47));
}

#[test]
fn a_jump_in_time_is_taken_out_with_a_warning() {
    let sent = usual_play();
    for (jump, duration, warning) in [
        (-300_000, 4_100_000, None),
        (3600 * SECOND, 3_604_400_000, None),
        (
            7200 * SECOND,
            7_204_400_000,
            Some("a gap of 2.0 hours without game traffic starts 1.8 s"),
        ),
        (-3600 * SECOND, 4_200_000, Some("backwards by 3599.8 s at 1.8 s")),
        (730 * 86_400 * SECOND, 4_200_000, Some("ahead by 730.0 days at 1.8 s")),
    ] {
        let found = imported(&[&sent[..10], &later(&sent[10..], jump)].concat());
        assert_eq!((found.datagrams.len(), found.facts.duration.0), (23, duration));
        match (&found.report.warnings[..], warning) {
            ([], None) => {}
            ([said], Some(warning)) if said.contains(warning) => {}
            other => panic!("{other:?}"),
        }
    }
}
