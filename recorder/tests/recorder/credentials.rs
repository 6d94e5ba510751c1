//! No copy of an account name or a password is stored, and nothing else changes.

use acreplay_protocol::{Decoder, Header, Outbound, Packet, Sender};
use acreplay_recorder::route_of;
use proptest::prelude::*;

use crate::capture::*;

const ACCOUNT: &str = "acctacct";

fn play() -> Play {
    Play::login("10.0.0.1:50000", "10.0.0.2:9000")
}

fn numbers(list: &[u32]) -> Vec<u8> {
    words(list, false)
}

fn string(text: &str) -> Vec<u8> {
    let mut bytes = [&(text.len() as u16).to_le_bytes(), text.as_bytes()].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

pub(crate) fn character_list(characters: u32, account: &str) -> Vec<u8> {
    let character = [numbers(&[7]), string("Hero"), numbers(&[0])].concat();
    let list = character.repeat(characters as usize);
    [numbers(&[0xF658, 0, characters]), list, numbers(&[0, 11]), string(account), numbers(&[1, 1])]
        .concat()
}

fn talk(text: &str) -> Vec<u8> {
    [numbers(&[0xF7B1, 1, 0x15]), string(text)].concat()
}

fn stored_messages(imported: &Imported) -> Vec<Vec<u8>> {
    let mut decoder = Decoder::new();
    let decoded = imported.datagrams.iter().map(|one| decoder.decode(route_of(one), &one.bytes));
    decoded.flat_map(|one| one.messages).map(|message| message.bytes.into_owned()).collect()
}

fn stored(sender: Sender, message: &[u8]) -> Vec<u8> {
    let mut play = play();
    let end = if sender == Sender::Client { &mut play.client } else { &mut play.server };
    end.message(message).into_iter().for_each(|bytes| play.send(sender, bytes));
    let found = imported(&play.sent);
    assert_eq!(found.report.warnings, [""; 0]);
    stored_messages(&found).remove(0)
}

#[test]
fn only_the_secret_in_a_message_is_masked() {
    fn event(kind: u32, body: &[u32]) -> Vec<u8> {
        numbers(&[&[0xF7B0, 1, 2, kind], body].concat())
    }
    fn page(account: &str) -> Vec<u8> {
        let author = [numbers(&[7]), string("Hero"), string(account)].concat();
        [author, numbers(&[0xFFFF_0002, 1, 0]), string("Once")].concat()
    }
    type WithSecret = fn(&str) -> Vec<u8>;
    let cases: [(Sender, WithSecret); 11] = [
        (Sender::Server, |secret| character_list(2, secret)),
        (Sender::Client, |secret| [numbers(&[0xF657, 7]), string(secret)].concat()),
        (Sender::Client, |secret| [numbers(&[0xF655]), string(secret), numbers(&[3])].concat()),
        (Sender::Client, |secret| [numbers(&[0xF656]), string(secret), vec![5; 600]].concat()),
        (Sender::Client, |secret| talk(&format!("@passwd {secret}"))),
        (Sender::Client, |secret| talk(&format!(" /AccountCreate {secret}"))),
        (Sender::Client, |secret| talk(&format!("@set-accountpassword {secret}"))),
        (Sender::Server, |secret| {
            [event(0xB4, &[7, 9, 2, 99, 2]), page(secret), page(secret)].concat()
        }),
        (Sender::Server, |secret| [event(0xB8, &[7, 0]), page(secret)].concat()),
        (Sender::Server, |secret| {
            [event(0x1F4, &[0x10_0001]), string(secret), vec![7; 4]].concat()
        }),
        (Sender::Server, |secret| {
            [
                event(0xC9, &[7, 0x9, 1, 1, 5, 6, 2, 8]),
                string("Hero"),
                numbers(&[23]),
                string(secret),
            ]
            .concat()
        }),
    ];
    for (sender, message) in cases {
        assert_eq!(stored(sender, &message(ACCOUNT)), message("********"));
    }
    for text in ["what is my password", "@tell Hero, account closed"] {
        assert_eq!(stored(Sender::Client, &talk(text)), talk(text));
    }
}

#[test]
fn a_command_is_masked_in_every_spelling_that_a_server_runs() {
    for command in [
        "@sudo passwd ",
        "@ passwd ",
        "@  SUDO   Set-AccountPassword ",
        "@/passwd ",
        "@@sudo \"passwd\"",
        "  /\"passwd\"",
        "!passwd ",
        "\u{1}@pas\u{7}swd\t",
    ] {
        let found = stored(Sender::Client, &talk(&format!("{command}old new")));
        assert_eq!(found, talk(&format!("{command}*******")), "{command}");
    }
    for text in ["@sudo tele my account", "@sudo", "@", "sudo passwd is how", "@passwd"] {
        assert_eq!(stored(Sender::Client, &talk(text)), talk(text));
    }
}

#[test]
fn a_message_that_does_not_fit_its_layout_is_blanked() {
    let mut wrong_count = character_list(2, ACCOUNT);
    wrong_count[8] = 1;
    let mut wrong_length = [numbers(&[0xF657, 7]), string(ACCOUNT)].concat();
    wrong_length[8] = 1;
    for (sender, mut message) in [(Sender::Server, wrong_count), (Sender::Client, wrong_length)] {
        let found = stored(sender, &message);
        message[4..].fill(0);
        assert_eq!(found, message);
    }
}

#[test]
fn a_stored_login_does_not_depend_on_the_password() {
    type Damage = fn(&mut Vec<u8>);
    let damages: [(Damage, [u64; 3]); 5] = [
        (|_| (), [2, 0, 0]),
        (|login| login[8] ^= 1, [1, 1, 0]),
        (|login| login.truncate(login.len() - 1), [1, 0, 1]),
        (|login| login[7] = 0x80, [1, 0, 1]),
        (
            |login| {
                // The secret lies where the version should be.
                login[Header::SIZE..].reverse();
                Packet::sign(login, 0).unwrap();
            },
            [2, 0, 0],
        ),
    ];
    for (damage, good_bad_malformed) in damages {
        let [a, b] = ["s3cr3t", "hunter"].map(|password| {
            let mut play = play();
            play.sent[0].bytes = Outbound::login_request(ACCOUNT, password).unwrap();
            damage(&mut play.sent[0].bytes);
            imported(&play.sent)
        });
        assert_eq!(a.datagrams, b.datagrams);
        assert!(!a.holds("acct"));
        let client = &a.report.totals.client;
        let found = [client.good_checksums, client.bad_checksums, client.malformed_datagrams];
        assert_eq!(found, good_bad_malformed);
    }
    assert!(imported(&play().sent).holds("1802"));
}

#[test]
fn a_harmless_message_is_kept_whole_however_its_fragments_come() {
    let mut play = play();
    let [whole, headless, tailless] = [1, 2, 3].map(|fill| play.server.message(&[fill; 600]));
    for bytes in [&whole[1], &headless[1], &tailless[0], &whole[0], &whole[1]] {
        play.send(Sender::Server, bytes.clone());
    }
    let found = imported(&play.sent);
    let kept = (3..8).map(|n| found.datagrams[n].bytes == play.sent[n].bytes);
    assert_eq!(kept.collect::<Vec<_>>(), [true, false, true, true, true]);
}

proptest! {
    #![proptest_config(acreplay_testkit::seeded(100))]

    /// The account straddles the second and third fragments. Any of them may be resent, out of
    /// order, over a minute late or missing.
    #[test]
    fn no_copy_of_a_fragment_keeps_the_account(
        arrivals in prop::collection::vec((0..3usize, any::<bool>(), prop::bool::weighted(0.15)), 1..8),
    ) {
        let mut play = play();
        let parts = play.server.message(&character_list(54, &"acct".repeat(6)));
        prop_assert!(holds(&parts[1], "acct") && holds(&parts[2], "acct"));
        let mut delay = 0;
        for &(part, resent, late) in &arrivals {
            let bytes = if resent { Outbound::resend(&parts[part]).unwrap() } else { parts[part].clone() };
            play.send(Sender::Server, bytes);
            delay += if late { 61_000_000 } else { 0 };
            play.sent.last_mut().unwrap().micros += delay;
        }
        let found = imported(&play.sent);
        prop_assert!(!found.holds("ac") && !found.holds("ct"));
        let server = &found.report.totals.server;
        prop_assert_eq!(server.good_checksums as usize, 1 + arrivals.len());
        let whole = (0..3).all(|part| arrivals.iter().any(|arrival| arrival.0 == part));
        prop_assert_eq!((server.messages, server.incomplete_messages), (whole.into(), (!whole).into()));
        if whole && delay == 0 {
            prop_assert_eq!(stored_messages(&found), [character_list(54, &"*".repeat(24))]);
        }
    }
}
