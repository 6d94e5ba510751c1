//! What each fuzz target does with its input, and the inputs that it starts from.
//!
//! A target panics on a fault. It returns whether the input was sound, so that a test can tell that
//! its seeds get past the parser.

// A panic is how a fuzzer hears of a fault.
#![allow(clippy::unwrap_used, clippy::panic)]

mod game_data;
mod logs;
mod sessions;
mod traffic;

use std::io::Cursor;
use std::path::PathBuf;

use acreplay_content::{DatRole, DatWriter};
use acreplay_db::Session;
use acreplay_fixtures::Scenario;
use acreplay_replayer::{Choices, ContentChoice, Replayer, RunOptions};

pub use self::game_data::{dat, record};
pub use self::logs::log;
pub use self::sessions::{chunk, session};
pub use self::traffic::{capture, message, packet};

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: [Target; 8] = [
    Target { name: "capture", run: capture, seeds: traffic::captures },
    Target { name: "packet", run: packet, seeds: traffic::packets },
    Target { name: "message", run: message, seeds: traffic::messages },
    Target { name: "dat", run: dat, seeds: game_data::dats },
    Target { name: "record", run: record, seeds: game_data::records },
    Target { name: "session", run: session, seeds: sessions::sessions },
    Target { name: "chunk", run: chunk, seeds: sessions::chunks },
    Target { name: "log", run: log, seeds: logs::logs },
];

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn file(&self, name: &str, bytes: &[u8]) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    /// On an empty DAT, because generating the built-in world would take most of the fuzzer's time.
    fn replayer(&self, session: Session) -> acreplay_replayer::Result<Replayer> {
        let empty = DatWriter::new(Cursor::new(Vec::new()), DatRole::Portal).unwrap().finish();
        self.file(DatRole::Portal.file_name(), empty.unwrap().get_ref());
        let mut choices = Choices::default();
        choices.content = ContentChoice::Dats(self.path(""));
        Replayer::new(session, &choices)
    }

    /// A few seconds with most kinds of message, and a stored run.
    fn seed_session(&self) -> Session {
        let (path, text) = (
            self.path("seed.acr"),
            include_str!("../../../tests/kept/format-1/steps.scenario.toml"),
        );
        let scenario = Scenario::parse("seed.scenario.toml", text).unwrap();
        scenario.record(&path).unwrap();
        let replayer = self.replayer(Session::open(&path).unwrap()).unwrap();
        replayer.run(&RunOptions::saving("modelled"), drop).unwrap();
        Session::open(path).unwrap()
    }
}

#[test]
fn every_target_takes_its_seeds_and_refuses_nonsense() {
    for Target { name, run, seeds } in TARGETS {
        let seeds = seeds();
        assert!(!seeds.is_empty() && seeds.iter().all(|seed| run(seed)), "{name}");
        assert!(!run(&[0xF7; 3]), "{name}");
    }
}
