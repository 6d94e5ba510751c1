//! How fast the demo's storm is drawn, and what a hundred teleports leave behind.
//!
//! `cargo bench --bench render`. CPU time, memory and load need Linux.

#![allow(clippy::print_stdout)]

use std::fmt::Write;
use std::fs::read_to_string;
use std::path::Path;
use std::time::Instant;

use acreplay_db::Session;
use acreplay_fixtures::Scenario;
use acreplay_render::{Backend, Options, Profile, Renderer};
use acreplay_replayer::{Choices, Replayer};
use acreplay_sim::FrameNumber;
use anyhow::Result;

const STORM: &str = include_str!("../fixtures/storm.scenario.toml");
/// Both stretches of the storm, around the trip to the outpost, every 2.4 s.
const PICTURES: u64 = 120;
const STEP: u64 = 144;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (storm, tour) = (folder.path().join("storm.acr"), folder.path().join("tour.acr"));
    Scenario::parse("storm", STORM)?.record(&storm)?;
    Scenario::parse("tour", &tour_scenario()?)?.record(&tour)?;

    first_picture(&storm)?;
    for (size, profile) in [
        ("640x360", Profile::Faithful),
        ("1280x720", Profile::Faithful),
        ("640x360", Profile::Enhanced),
    ] {
        frame_rate(&storm, size, profile)?;
    }
    teleports(&tour)?;
    let load = read_to_string("/proc/loadavg").unwrap_or_default();
    println!("load average {}", load.split(' ').next().unwrap_or_default());
    Ok(())
}

fn open(session: &Path) -> Result<(Replayer, Renderer)> {
    let replayer = Replayer::new(Session::open(session)?, &Choices::default())?;
    let renderer = Renderer::new(replayer.content().clone(), Backend::Auto)?;
    Ok((replayer, renderer))
}

/// Everything that `render --at burst:1+20s` does.
fn first_picture(session: &Path) -> Result<()> {
    let clock = Clock::start();
    let (replayer, mut renderer) = open(session)?;
    let frame = replayer.frame_at(&"burst:1+20s".parse()?)?;
    let picture = renderer.draw(&replayer.start().run_to(frame)?.scene(), &Options::default())?;
    picture.pixels.write_png(std::io::sink(), &[])?;
    println!("{}\nfirst picture: {}", renderer.adapter(), clock.each(1));
    Ok(())
}

/// Replays, draws and reads back.
fn frame_rate(session: &Path, size: &str, profile: Profile) -> Result<()> {
    let (replayer, mut renderer) = open(session)?;
    let mut options = Options::default();
    (options.size, options.profile) = (size.parse()?, profile);
    let start = replayer.frame_at(&"burst:1".parse()?)?;
    let mut replay = replayer.start();
    renderer.draw(&replay.run_to(start)?.scene(), &options)?;
    let (clock, mut times) = (Clock::start(), Vec::new());
    for number in 1..=PICTURES {
        let started = Instant::now();
        renderer.draw(&replay.run_to(FrameNumber(start.0 + number * STEP))?.scene(), &options)?;
        times.push(started.elapsed());
    }
    let rate = PICTURES as f64 / clock.wall.elapsed().as_secs_f64();
    times.sort();
    let p95 = times[times.len() * 95 / 100 - 1].as_millis();
    println!("{size} {profile}: {rate:.1} a second, each {}, p95 {p95} ms", clock.each(PICTURES));
    Ok(())
}

/// Every ten teleports end at the island, the outpost and the town, and the others go somewhere new.
/// The island is far from both, so the blocks still loaded in the town do not depend on the rest.
fn tour_scenario() -> Result<String> {
    let mut text = String::from(
        "length = \"510s\"\n[player]\nsetup = \"figure\"\nposition = { landblock = 0xA9B4, x = 96, y = 76 }\n",
    );
    for number in 1..=100 {
        let landblock = match number % 10 {
            0 => 0xA9B4,
            9 => 0xB5B4,
            8 => 0x9BB4,
            _ => (0xA9 + number * 7 % 19) << 8 | (0xAC + number * 5 % 17),
        };
        let to = format!("{{ landblock = {landblock}, x = 96, y = 76 }}");
        writeln!(text, "[[step]]\nat = \"{}s\"\ndo = \"teleport\"\nto = {to}", number * 5)?;
    }
    Ok(text)
}

fn teleports(session: &Path) -> Result<()> {
    let (replayer, mut renderer) = open(session)?;
    let mut replay = replayer.start();
    let mut options = Options::default();
    options.size = "640x360".parse()?;
    for number in 1..=100 {
        let frame = replayer.frame_at(&format!("teleport:{number}+4s").parse()?)?;
        let stats = renderer.draw(&replay.run_to(frame)?.scene(), &options)?.stats;
        if [10, 50, 100].contains(&number) {
            let status = read_to_string("/proc/self/status").unwrap_or_default();
            let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
            println!(
                "after {number} teleports: {} GPU resources, {} GPU bytes, process {}",
                stats.gpu_resources,
                stats.gpu_bytes,
                resident.map_or("unknown", str::trim)
            );
        }
    }
    Ok(())
}

struct Clock {
    wall: Instant,
    cpu: Option<f64>,
}

impl Clock {
    fn start() -> Self {
        Self { wall: Instant::now(), cpu: cpu_milliseconds() }
    }

    fn each(&self, count: u64) -> String {
        let wall = self.wall.elapsed().as_secs_f64() * 1000.0 / count as f64;
        let cpu = cpu_milliseconds().zip(self.cpu).map(|(now, then)| (now - then) / count as f64);
        format!("{wall:.1} ms, CPU {} ms", cpu.map_or("unknown".into(), |cpu| format!("{cpu:.1}")))
    }
}

/// Of all threads, from the user and system times in hundredths of a second.
fn cpu_milliseconds() -> Option<f64> {
    let stat = read_to_string("/proc/self/stat").ok()?;
    let times = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2);
    times.map(|ticks| Some(ticks.parse::<f64>().ok()? * 10.0)).sum()
}
