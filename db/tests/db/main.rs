//! The session file, through its public interface and through plain SQLite.

// A panic in a test's helper is that test's failure.
#![allow(clippy::unwrap_used, clippy::panic)]

mod damage;
mod live;
mod runs;
mod traffic;

use std::path::{Path, PathBuf};

use acreplay_db::*;

/// A path for a session, alone in its folder.
struct Place {
    folder: tempfile::TempDir,
    path: PathBuf,
}

impl Place {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: folder.path().join("100% #1.acr"), folder }
    }

    /// A finished session with one chunk of datagrams for each batch.
    fn with(batches: &[&[Datagram]]) -> Self {
        let place = Self::new();
        let mut writer = SessionWriter::create(&place.path, &new_session()).unwrap();
        for batch in batches {
            append(&mut writer, batch);
        }
        writer.finish(&Outcome::default()).unwrap();
        place
    }

    fn open(&self) -> Session {
        Session::open(&self.path).unwrap()
    }

    fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(&self.path).unwrap()
    }

    fn files(&self) -> usize {
        self.folder.path().read_dir().unwrap().count()
    }
}

fn new_session() -> NewSession {
    NewSession::new(Source::Capture, UnixMicros(1_485_000_000_000_000))
}

fn datagrams(count: u64) -> Vec<Datagram> {
    let datagram = |index| Datagram {
        index,
        time: Micros(index * 1000),
        sender: if index % 3 == 0 { Sender::Client } else { Sender::Server },
        client: "127.0.0.1:12345".parse().unwrap(),
        server: "[2001:db8::1]:9001".parse().unwrap(),
        bytes: index.to_le_bytes().repeat(index as usize % 9),
    };
    (0..count).map(datagram).collect()
}

fn append(writer: &mut SessionWriter, datagrams: &[Datagram]) {
    for it in datagrams {
        let index = writer.datagram(it.time, it.sender, it.client, it.server, &it.bytes);
        assert_eq!(index.unwrap(), it.index);
    }
    writer.flush().unwrap();
}

fn all<T>(items: impl Iterator<Item = Result<T>>) -> Vec<T> {
    items.collect::<Result<_>>().unwrap()
}

fn event(id: u64, details: &str) -> Event {
    let (frame, cause) = (id / 2, id.checked_sub(3));
    Event { id, frame, cause, kind: "script".to_owned(), details: details.to_owned() }
}

fn modelled() -> NewRun {
    NewRun::new("model", RunSource::Modelled)
}

fn refusal(path: &Path) -> String {
    let message = Session::open(path).unwrap_err().to_string();
    assert!(message.starts_with(path.to_str().unwrap()), "{message}");
    message
}
