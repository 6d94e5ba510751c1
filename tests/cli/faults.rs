//! Every writing command, on a bad day.

mod damage;
#[cfg(unix)]
mod unix;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use acreplay_db::{NewSession, SessionWriter, Source, UnixMicros};

use crate::sandbox::Sandbox;

const SCENARIO: &str = r#"
length = "20s"
settings = { near_radius = 0, far_radius = 0 }
player = { position = { landblock = 0xA9B4, x = 96, y = 76 } }
step = [{ at = "1s", every = "1s", do = "play", script = "heal" }]
"#;

/// Each command, and the file that it writes. `record` and `serve` need a game: see their own tests.
const WRITERS: &[(&str, &str)] = &[
    ("demo --headless -o new.acr", "new.acr"),
    ("scenario s.scenario.toml -o new.acr", "new.acr"),
    ("import s.pcapng -o new.acr", "new.acr"),
    ("import s.pcapng -o s.acr --force", "s.acr"),
    ("trim s.acr --range 5s..9s -o new.acr", "new.acr"),
    ("export s.acr -o new.json.gz", "new.json.gz"),
    ("export s.acr -o new.pcapng", "new.pcapng"),
    ("export s.acr --format csv -o new", "new"),
    ("content export new/world", "new/world"),
    ("cdb-script -o new.cdb", "new.cdb"),
    ("diff s.acr --no-pictures --html new.html", "new.html"),
    ("render s.acr --at 2s --size 64x64 -o new.png", "new.png"),
    ("render s.acr --range 0..4 --size 64x64 -o new", "new"),
    ("render s.acr --range 0..4 --size 64x64 -o new.apng", "new.apng"),
    ("check s.acr --junit new.xml", "new.xml"),
    ("check s.acr --bless --seed 3", "s.expect.toml"),
    ("replay s.acr --save", "s.acr"),
    ("attach s.acr --probe probes.jsonl", "s.acr"),
    ("compact s.acr", "s.acr"),
    ("pack s.acr --dats world", "s.acr"),
    ("render s.acr --at 2s --size 64x64 --save", "s.acr"),
    ("bisect s.acr --baseline --judge counts --seed 3", "s.acr"),
];

type Files = BTreeMap<PathBuf, Option<Vec<u8>>>;

/// A folder with every input that the writers need.
struct Desk {
    sandbox: Sandbox,
    inputs: Files,
    can_draw: bool,
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

impl Desk {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        fs::write(sandbox.path("s.scenario.toml"), SCENARIO).unwrap();
        fs::write(sandbox.path("probes.jsonl"), r#"{"hook": "a", "frame": 9}"#).unwrap();
        for line in [
            "scenario s.scenario.toml -o s.acr",
            "export s.acr -o s.pcapng",
            "content export world",
            "check s.acr --bless",
        ] {
            sandbox.ok(&words(line));
        }
        let can_draw = crate::picture::has_adapter();
        Self { inputs: files(&sandbox.path("")), sandbox, can_draw }
    }

    /// Each starts from the inputs alone.
    fn each_writer(&self, mut check: impl FnMut(&str, &str)) {
        for (line, output) in WRITERS {
            if self.can_draw || !line.starts_with("render") {
                check(line, output);
                self.restore();
            }
        }
    }

    fn changes(&self) -> Vec<PathBuf> {
        let now = files(&self.sandbox.path(""));
        let paths = now.keys().chain(self.inputs.keys().filter(|path| !now.contains_key(*path)));
        paths.filter(|path| now.get(*path) != self.inputs.get(*path)).cloned().collect()
    }

    fn restore(&self) {
        for path in self.changes().iter().rev() {
            match self.inputs.get(path) {
                Some(bytes) => fs::write(path, bytes.as_ref().unwrap()),
                None if path.is_dir() => fs::remove_dir(path),
                None => fs::remove_file(path),
            }
            .unwrap();
        }
    }
}

/// At any depth. A folder has no bytes.
fn files(folder: &Path) -> Files {
    let mut found = Files::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files(&path));
        }
        found.insert(path.clone(), fs::read(path).ok());
    }
    found
}

/// mcap 1474: a repair exits 0, and its output is unreadable.
#[test]
fn every_writer_writes_its_output_alone_and_every_session_passes_verify() {
    let desk = Desk::new();
    desk.each_writer(|line, output| {
        desk.sandbox.ok(&words(line));
        let (path, changes) = (desk.sandbox.path(output), desk.changes());
        let belongs = |changed: &PathBuf| changed.starts_with(&path) || path.starts_with(changed);
        assert!(changes.contains(&path) && changes.iter().all(belongs), "{line}: {changes:?}");
        if output.ends_with(".acr") {
            desk.sandbox.ok(&["verify", output]);
        }
    });
}

#[test]
fn writers_at_the_same_time_each_add_their_run_or_say_that_the_session_is_busy() {
    let sandbox = Desk::new().sandbox;
    let lines = ["replay s.acr --save", "attach s.acr --probe probes.jsonl", "compact s.acr"];
    let start = |line: &str| {
        let mut command = sandbox.command(&words(line));
        command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let writers: Vec<_> = lines.repeat(3).into_iter().map(|line| (line, start(line))).collect();
    let mut runs = 1;
    for (line, writer) in writers {
        let ended = writer.wait_with_output().unwrap();
        let said = String::from_utf8_lossy(&ended.stderr);
        assert!(ended.status.success() || said.contains("another program"), "{line}: {said}");
        runs += u64::from(ended.status.success() && !line.starts_with("compact"));
    }
    assert!(runs > 1);
    assert_eq!(sandbox.json(&["verify", "s.acr"])["runs"], runs);
}

#[test]
fn not_even_force_replaces_a_recording_or_an_input() {
    let desk = Desk::new();
    for line in ["diff s.acr --html s.acr", "export s.acr -o t.json --profile-trace s.acr"] {
        let said = desk.sandbox.refused(&words(&format!("{line} --force")));
        assert!(said.contains("s.acr is an input") && desk.changes().is_empty(), "{said}");
    }
    let new = NewSession::new(Source::Live, UnixMicros(0));
    let _recording = SessionWriter::create_live(desk.sandbox.path("live.acr"), &new).unwrap();
    let said = desk.sandbox.refused(&words("import s.pcapng -o live.acr --force"));
    assert!(said.contains("live.acr: another program is using"), "{said}");
    assert_eq!(desk.sandbox.json(&["info", "live.acr"])["source"], "live");
}
