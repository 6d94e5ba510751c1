//! Sessions that are damaged, or made to do harm.

use std::fs;

use acreplay_db::{Micros, NewSession, Outcome, Sender, SessionWriter, Source, UnixMicros};
use acreplay_protocol::{ConnectRequest, Outbound};
use rusqlite::Connection;

use super::words;
use crate::sandbox::Sandbox;

/// Writes `s.acr` with a chunk for each batch, a second apart, over IPv6.
fn session(batches: impl IntoIterator<Item = Vec<Vec<u8>>>) -> Sandbox {
    let (sandbox, new) = (Sandbox::new(), NewSession::new(Source::Capture, UnixMicros(0)));
    let mut writer = SessionWriter::create(sandbox.path("s.acr"), &new).unwrap();
    let [client, server] = ["[::1]:50000", "[::1]:9000"].map(|it| it.parse().unwrap());
    for (second, batch) in (0..).zip(batches) {
        for bytes in batch {
            let time = Micros(second * 1_000_000);
            writer.datagram(time, Sender::Server, client, server, &bytes).unwrap();
        }
        writer.flush().unwrap();
    }
    writer.finish(&Outcome::default()).unwrap();
    sandbox
}

#[test]
fn verify_names_the_chunk_with_a_flipped_byte_and_the_others_still_export() {
    let mut server = Outbound::new(acreplay_protocol::Sender::Server, ConnectRequest::default());
    let mut batch = |length| (0..length).flat_map(|n| server.message(&[n, 0xF7, 0, 0])).collect();
    let sandbox = session([batch(3), batch(5), batch(7)]);
    let db = Connection::open(sandbox.path("s.acr")).unwrap();
    let mut data: Vec<u8> =
        db.query_row("SELECT data FROM chunks WHERE id = 2", [], |row| row.get(0)).unwrap();
    data[20] ^= 1;
    db.execute("UPDATE chunks SET data = ? WHERE id = 2", [data]).unwrap();

    let named = "chunk 2 (datagrams 3 to 7) is damaged";
    let verified = sandbox.run(&["verify", "s.acr"]);
    assert!(verified.code == 1 && verified.stdout.starts_with(named), "{verified:#?}");
    assert!(sandbox.refused(&["replay", "s.acr"]).contains(named));
    for output in ["rest.pcapng", "rest.json", "rest --format csv"] {
        let ran = sandbox.ok(&words(&format!("export s.acr --json -o {output}")));
        assert!(ran.stdout.contains(named) && ran.stderr.contains(named), "{ran:#?}");
    }
    let packets = fs::read_to_string(sandbox.path("rest/packets.csv")).unwrap();
    assert_eq!(packets.lines().count(), 1 + 3 + 7);
    let back = sandbox.json(&words("import rest.pcapng -o rest.acr"));
    assert_eq!(back["messages"]["server"], 3 + 7);
    assert_eq!(back["clients"][0]["server"], "[::1]:9000");
}

#[test]
fn a_flood_of_messages_in_one_frame_is_refused() {
    let mut server = Outbound::new(acreplay_protocol::Sender::Server, ConnectRequest::default());
    let sandbox = session([(0..=500_000).flat_map(|_| server.message(&[0; 4])).collect()]);
    let said = sandbox.refused(&["replay", "s.acr"]);
    assert!(said.contains("s.acr: frame 0 has more than the limit of 500000"), "{said}");
}

/// rerun 6410: a newer recording is refused clearly.
#[test]
fn a_session_from_a_newer_version_is_refused_by_every_command_and_left_alone() {
    let sandbox = session([]);
    let newer = acreplay_db::FORMAT_VERSION + 1;
    let db = Connection::open(sandbox.path("s.acr")).unwrap();
    db.pragma_update(None, "user_version", newer).unwrap();
    let before = fs::read(sandbox.path("s.acr")).unwrap();
    for line in [
        "info s.acr",
        "verify s.acr",
        "compact s.acr",
        "replay s.acr --save",
        "stats s.acr",
        "events s.acr",
        "why s.acr --event 1",
        "tui s.acr",
        "render s.acr --at 0 -o a.png",
        "export s.acr -o a.pcapng",
        "sql s.acr values(1)",
        "diff s.acr",
        "trim s.acr --range .. -o a.acr",
        "attach s.acr --probe s.acr",
        "serve s.acr --listen 0",
    ] {
        let said = sandbox.refused(&words(line));
        assert!(said.contains(&format!("s.acr: session format {newer} is newer")), "{said}");
    }
    assert_eq!(fs::read(sandbox.path("s.acr")).unwrap(), before);
}
