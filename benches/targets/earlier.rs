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
    // It takes a third of a second, so a few rounds would be mostly noise.
    let [then, now] = side_by_side(41, [replay(0, &usual), replay(1, &usual)])?;
    speed_up("The crowd", [&then, &now]);
    let costs = side_by_side(
        7,
        [replay(0, &usual), replay(1, &usual), replay(0, &large), replay(1, &large)],
    )?;
    for (build, name) in ["earlier", "this"].iter().enumerate() {
        let (less, more) = (&costs[build], &costs[build + 2]);
        row(
            &format!("20,000 objects ÷ 2,000, {name} build"),
            more.seconds / less.seconds,
            format!("{more}; {less}"),
        );
    }

    let (storm, pictures) =
        (record(&fixtures.join("storm.scenario.toml"))?, folder.join("storm.png"));
    let render = |build: usize, flags: &str| {
        let words = "{} render {} -o {} --force --range 7202..24482 --size 640x360";
        Program::new(&format!("{words} {flags}"), &[builds[build], &storm[build], &pictures])
    };
    let [then, now] = side_by_side(3, [0, 1].map(|build| render(build, "--every 48")))?;
    speed_up("360 pictures of the storm at 640x360", [&then, &now]);
    let one_at_a_time = [render(0, "--every 144"), render(1, "--every 144 --jobs 1")];
    let [then, now] = side_by_side(3, one_at_a_time)?;
    speed_up("120 of them, one at a time", [&then, &now]);

    let (large, session) = (folder.join("large.pcap"), folder.join("large.acr"));
    inputs::repeat(capture, 500_000_000, &large)?;
    let import = |build| {
        Program::new("taskset -c 0 {} import {} -o {} --force --no-run", &[build, &large, &session])
    };
    let [then, now] = side_by_side(3, builds.map(import))?;
    speed_up("Import of 500 MB on one core", [&then, &now]);
    Ok(())
}
