//! `cargo bench -p acreplay-tui`: the first screen, seeking and memory on a busy 4-hour session,
//! and how indexing grows with teleports. `ACREPLAY_BENCH_EARLIER` may name this program as an
//! earlier commit built it, to run beside it on the same sessions.

use std::io::{Write, stdout};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use acreplay_db::Session;
use acreplay_fixtures::Scenario;
use acreplay_replayer::{Choices, Replayer};
use acreplay_tui::{Graphics, Options, Workbench};
use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const FRAMES: u64 = 4 * 3600 * 60;
const SEEKS: u64 = 400;
const EARLIER: &str = "ACREPLAY_BENCH_EARLIER";
const SESSION: &str = "ACREPLAY_BENCH_SESSION";

/// A crowd of 40 that casts and moves among 200 things, and a round trip every 20 minutes.
const SCENARIO: &str = r#"
length = "4h"
clock = { day = 39757, fraction = 0.6 }
player = { position = { landblock = 0xA9B4, x = 96, y = 76 } }
object = [
  { name = "Guard", kind = "creature", setup = "figure", motion_table = "figure-motions", script_table = "spells", position = { x = 90, y = 90 }, count = 40 },
  { name = "Chest", setup = "chest", position = { x = 60, y = 60 }, count = 200 },
]
step = [
  { at = "1s", every = "5s", do = "play", type = "Launch" },
  { at = "2s", every = "1m", object = "Guard", do = "play", type = "AttribUpYellow" },
  { at = "3s", every = "20s", object = "Guard", do = "move", to = { x = 90, y = 90 } },
  { at = "13s", every = "20s", object = "Guard", do = "move", to = { x = 100, y = 95 } },
  { at = "18m", every = "20m", do = "teleport", to = { landblock = 0xB5B4, x = 60, y = 95 } },
  { at = "19m", every = "20m", do = "teleport", to = { landblock = 0xA9B4, x = 96, y = 76 } },
]
"#;

fn main() -> Result {
    if let Some(session) = std::env::var_os(SESSION) {
        return measure(session.as_ref());
    }
    let folder = tempfile::tempdir()?;
    let programs = Vec::from_iter(
        std::env::var_os(EARLIER).map(Into::into).into_iter().chain([std::env::current_exe()?]),
    );
    for (name, scenario) in [
        ("4 hours", SCENARIO.to_owned()),
        ("200 teleports", teleports(200)),
        ("2000 teleports", teleports(2000)),
    ] {
        let session = folder.path().join(format!("{name}.acr"));
        Scenario::parse(name, &scenario)?.record(&session)?;
        for program in &programs {
            writeln!(stdout(), "\n{name}, by {}", program.display())?;
            // In a process of its own, whose peak memory is not that of the recording.
            let status = Command::new(program).env(SESSION, &session).status()?;
            if !status.success() {
                return Err(status.to_string().into());
            }
        }
    }
    Ok(())
}

/// One every 5 s, each to a new place with 30 new objects. None is ever deleted.
fn teleports(count: u32) -> String {
    let mut text = format!("length = '{}s'\n", count * 5 + 5);
    text += "player = { position = { landblock = 0xA9B4, x = 96, y = 76 } }\n";
    for number in 0..count {
        let (block, at) = (((10 + number % 45 * 5) << 8) + 10 + number / 45 * 5, number * 5 + 1);
        let place = format!("{{ landblock = {block}, x = 96, y = 96, z = 0 }}");
        text += &format!(
            "[[object]]\nname = 'G{number}'\nsetup = 'chest'\ncount = 30\nat_login = false\nposition = {place}\n\
 [[step]]\nat = '{at}s'\ndo = 'teleport'\nto = {place}\n\
 [[step]]\nat = '{}s'\ndo = 'create'\nobject = 'G{number}'\n",
            at + 1
        );
    }
    text
}

/// Returns how long the keys and the screen after them took.
fn press(workbench: &mut Workbench, keys: &str) -> Duration {
    let start = Instant::now();
    for key in keys.chars() {
        let code = if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) };
        workbench.handle(&Event::Key(code.into()));
    }
    workbench.draw(&mut Buffer::empty(Rect::new(0, 0, 160, 48)));
    start.elapsed()
}

fn report(what: &str, mut times: Vec<Duration>) -> Result {
    times.sort();
    let [median, p99, worst] = [50, 99, 100].map(|it| times[(times.len() * it).div_ceil(100) - 1]);
    Ok(writeln!(stdout(), "{what:<16} median {median:.1?}, p99 {p99:.1?}, worst {worst:.1?}")?)
}

fn measure(session: &Path) -> Result {
    let start = Instant::now();
    let mut options = Options::default();
    options.graphics = Graphics::Off;
    let replayer = Replayer::new(Session::open(session)?, &Choices::default())?;
    let mut workbench = Workbench::new(replayer, options)?;
    press(&mut workbench, "");
    writeln!(stdout(), "{:<16} {:.1?}", "first screen", start.elapsed())?;

    while let Some(wait) = workbench.next_update() {
        std::thread::sleep(wait);
        workbench.update(Instant::now())?;
        press(&mut workbench, "");
    }
    writeln!(stdout(), "{:<16} {:.1?}", "indexed", start.elapsed())?;

    // A large prime scatters them over the session.
    let seek = |number: u64| press(&mut workbench, &format!(":{}\n", number * 524_287 % FRAMES));
    report("seek", (1..=SEEKS).map(seek).collect())?;
    report("frame back", (0..SEEKS).map(|_| press(&mut workbench, "h")).collect())?;
    report(
        "change of tab",
        "234567891".chars().map(|it| press(&mut workbench, &it.to_string())).collect(),
    )?;
    report("why an object", (0..20).map(|_| press(&mut workbench, "5j\n")).collect())?;

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    Ok(writeln!(stdout(), "{:<16} {}", "peak memory", peak.unwrap_or("unknown").trim())?)
}
