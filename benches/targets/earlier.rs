//! This build beside an earlier one, taking turns. Each replays the run that it stored itself.

use std::path::Path;

use anyhow::Result;

use crate::inputs::{self, Crowd};
use crate::measure::{Cost, Program, side_by_side};
use crate::row;

fn speed_up(what: &str, [then, now]: [&Cost; 2]) {
    row(&format!("{what}, times as fast"), then.seconds / now.seconds, format!("{then}; {now}"));
}

pub(crate) fn measure(
    earlier: &Path,
    capture: &Path,
    fixtures: &Path,
    folder: &Path,
) -> Result<()> {
    let builds = [earlier, Path::new(env!("CARGO_BIN_EXE_acreplay"))];
    let record = |scenario: &Path| -> Result<[_; 2]> {
        let stem = scenario.file_stem().unwrap_or_default().display();
        let sessions = [0, 1].map(|build| folder.join(format!("{stem}-{build}.acr")));
        for (build, session) in builds.iter().zip(&sessions) {
            Program::new("{} scenario {} -o {}", &[build, scenario, session]).output()?;
        }
        Ok(sessions)
    };
    let replay = |build: usize, sessions: &[std::path::PathBuf; 2]| {
        Program::new("{} replay {}", &[builds[build], &sessions[build]])
    };
    let [usual, large] =
        [2000, 20_000].map(|objects| record(&Crowd::scenario(objects, 120, folder)?));
    let (usual, large) = (usual?, large?);
    let costs = side_by_side(
        5,
        [replay(0, &usual), replay(1, &usual), replay(0, &large), replay(1, &large)],
    )?;
    speed_up("The crowd", [&costs[0], &costs[1]]);
    for (build, name) in ["earlier", "this"].iter().enumerate() {
        let (less, more) = (&costs[build], &costs[build + 2]);
        row(
            &format!("20,000 objects ÷ 2,000, {name} build"),
            more.seconds / less.seconds,
            format!("{more}; {less}"),
        );
    }

    let (storm, sheet) = (record(&fixtures.join("storm.scenario.toml"))?, folder.join("storm.png"));
    let render = |build: usize| {
        let words = "{} render {} -o {} --force --range 7300..7500 --every 1 --size 640x360 --json";
        Program::new(words, &[builds[build], &storm[build], &sheet])
    };
    let mut rates = [const { Vec::new() }; 2];
    for build in [0, 1].repeat(5) {
        let report: serde_json::Value = serde_json::from_slice(&render(build).output()?)?;
        rates[build].push(1000.0 / report["frame_time_ms"]["p50"].as_f64().unwrap_or(f64::NAN));
    }
    let [then, now] = rates.map(|mut rates| {
        rates.sort_by(f64::total_cmp);
        rates[rates.len() / 2]
    });
    row("The storm at 640x360, times as fast", now / then, format!("{then:.1}; {now:.1} a second"));

    let (large, session) = (folder.join("large.pcap"), folder.join("large.acr"));
    inputs::repeat(capture, 500_000_000, &large)?;
    let import = |build| {
        Program::new("taskset -c 0 {} import {} -o {} --force --no-run", &[build, &large, &session])
    };
    let [then, now] = side_by_side(3, builds.map(import))?;
    speed_up("Import of 500 MB on one core", [&then, &now]);
    Ok(())
}
