//! Every figure of `docs/performance.md`, with each ratio measured side by side.
//!
//! `cargo bench --bench targets -- [CAPTURE...]`. The first capture is timed, and all are packed.
//! `--retail-size` measures only the rows about large DAT files, `--archive CAPTURE` those about many
//! captures, and `--against PROGRAM CAPTURE` those beside an earlier build.

#![allow(clippy::print_stdout)]

mod archive;
mod earlier;
mod inputs;
mod large_dats;
mod measure;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use acreplay_db::Session;
use anyhow::{Context, Result, ensure};

use self::inputs::Crowd;
use self::measure::{Program, side_by_side};

const IMPORT: &str = "acreplay import {} -o {} --force --no-run";

fn row(what: &str, figure: f64, behind: String) {
    let decimals = if figure < 20.0 { 2 } else { 0 };
    println!("| {what} | {figure:.decimals$} | {behind} |");
}

fn main() -> Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    // Cargo adds `--bench`.
    let given = std::env::args_os().skip(1).filter(|argument| argument != "--bench");
    let captures: Vec<PathBuf> = given.map(PathBuf::from).collect();
    let folder = tempfile::tempdir()?;
    let folder = folder.path();

    println!("| What | Measured | Behind it |\n|---|--:|---|");
    if captures.iter().any(|it| it.as_os_str() == "--retail-size") {
        return retail_size(&root.join("fixtures"), folder).map(|()| ExitCode::SUCCESS);
    }
    match &captures[..] {
        [flag, capture] if flag == Path::new("--archive") => {
            return archive::measure(capture, folder).map(|()| ExitCode::SUCCESS);
        }
        [flag, program, capture] if flag == Path::new("--against") => {
            return earlier::measure(program, capture, &root.join("fixtures"), folder)
                .map(|()| ExitCode::SUCCESS);
        }
        _ => {}
    }
    let mut results = vec![retail_size(&root.join("fixtures"), folder)];
    match captures.first() {
        Some(first) => results.extend([against_tshark(first, folder), large(first, folder)]),
        None => eprintln!("No capture was given, so import and file sizes are left out."),
    }
    results.extend([crowds(folder), cores(&root.join("fixtures"), folder)]);
    results.extend(captures.iter().map(|capture| sizes(capture, folder)));
    let failures: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    failures.iter().for_each(|failure| println!("Not measured: {failure:#}"));
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn retail_size(fixtures: &Path, folder: &Path) -> Result<()> {
    let (dats, session, picture) =
        (folder.join("dats"), folder.join("trip.acr"), folder.join("a.png"));
    large_dats::write(&dats)?;
    let scenario = fixtures.join("dungeon-round-trip.scenario.toml");
    Program::new("acreplay scenario {} -o {}", &[&scenario, &session]).output()?;
    let render = |at: &str| {
        let words = format!("acreplay render {{}} --dats {{}} -o {{}} --force --at {at}");
        Program::new(&words, &[&session, &dats, &picture])
    };
    let doctor = Program::new("acreplay doctor --dats {}", &[&dats]);
    let costs = side_by_side(3, [render("2s"), render("13s"), doctor])?;
    let names = ["First picture of a town", "First picture of a dungeon of 568 cells", "`doctor`"];
    for (what, cost) in names.iter().zip(costs) {
        row(&format!("{what}, from DATs of retail's size, s"), cost.seconds, cost.to_string());
    }
    Ok(std::fs::remove_dir_all(dats)?)
}

fn against_tshark(capture: &Path, folder: &Path) -> Result<()> {
    let (bare, whole) = (folder.join("bare.acr"), folder.join("whole.acr"));
    Program::new("acreplay import {} -o {}", &[capture, &whole]).output()?;
    let [tshark, import, replay] = side_by_side(
        11,
        [
            Program::new("tshark -n -r {}", &[capture]),
            Program::new(IMPORT, &[capture, &bare]),
            Program::new("acreplay replay {}", &[&whole]),
        ],
    )?;
    for (what, cost) in [("`import --no-run`", import), ("`replay`", replay)] {
        let ratio = cost.seconds / tshark.seconds;
        row(&format!("{what} ÷ `tshark -n -r`"), ratio, format!("{cost}; {tshark}"));
    }
    Ok(())
}

fn large(capture: &Path, folder: &Path) -> Result<()> {
    let (large, session) = (folder.join("large.pcap"), folder.join("large.acr"));
    let laps = inputs::repeat(capture, 500_000_000, &large)
        .with_context(|| format!("cannot repeat {}", capture.display()))?;
    let stored = |capture: &Path| -> Result<u64> {
        Program::new(IMPORT, &[capture, &session]).output()?;
        Ok(Session::open(&session)?.facts()?.datagrams)
    };
    // Laps that were dropped as duplicates would be quick for the wrong reason.
    ensure!(stored(capture)? * laps == stored(&large)?, "some laps were left out");
    let [import, tcpdump] = side_by_side(
        3,
        [Program::new(IMPORT, &[&large, &session]), Program::new("tcpdump -n -r {}", &[&large])],
    )?;
    let (speed, what) = (megabytes(&large)? / import.seconds, "Import of 500 MB");
    row(&format!("{what}, MB/s"), speed, format!("{laps} laps"));
    row(&format!("{what}, MB of memory"), import.megabytes, String::new());
    let (ratio, behind) = (import.seconds / tcpdump.seconds, format!("{import}; {tcpdump}"));
    row(&format!("{what} ÷ `tcpdump -n -r`"), ratio, behind);
    Ok(())
}

fn crowds(folder: &Path) -> Result<()> {
    let shapes = [(200, 120), (2000, 120), (20_000, 120), (2000, 1200)];
    let [small, usual, large, long] =
        shapes.map(|(objects, seconds)| Crowd::record(objects, seconds, folder));
    let crowds @ [_, usual, _, long] = [&small?, &usual?, &large?, &long?];
    let costs = side_by_side(3, crowds.map(Crowd::replay))?;
    let speed = usual.seconds as f64 / costs[1].seconds;
    row("Replay of a crowd ÷ real time", speed, format!("{}; {}", costs[1], usual.load()?));
    for (what, less, more) in
        [("2,000 objects ÷ 200", 0, 1), ("20,000 objects ÷ 2,000", 1, 2), ("20 minutes ÷ 2", 1, 3)]
    {
        let (less, more) = (&costs[less], &costs[more]);
        let (ratio, behind) = (more.seconds / less.seconds, format!("{more}; {less}"));
        row(&format!("Replay of {what}"), ratio, behind);
    }
    let trace = folder.join("trace.json");
    let export =
        |it: &Crowd| Program::new("acreplay export {} -o {} --force", &[&it.session, &trace]);
    let [more, less] = side_by_side(1, [long, usual].map(export))?;
    let (ratio, behind) = (more.seconds / less.seconds, format!("{more}; {less}"));
    row("Chrome trace of 20 minutes ÷ 2", ratio, behind);
    Ok(())
}

fn cores(fixtures: &Path, folder: &Path) -> Result<()> {
    let suite = inputs::suite(fixtures, 5, folder)?;
    let on =
        |cores: &str| Program::new(&format!("taskset -c {cores} acreplay check {{}}"), &[&suite]);
    let [one, two] = side_by_side(7, [on("0"), on("0,1")])?;
    let (ratio, behind) = (one.seconds / two.seconds, format!("{one}; {two}"));
    row("`check` on 1 core ÷ on 2", ratio, behind);
    Ok(())
}

fn sizes(capture: &Path, folder: &Path) -> Result<()> {
    let (session, name) = (folder.join("sized.acr"), capture.file_stem().unwrap_or_default());
    let size_after = |words: &str, paths: &[&Path]| -> Result<f64> {
        Program::new(words, paths).output()?;
        Ok(session.metadata()?.len() as f64)
    };
    let packed = |words: &str| Program::new(words, &[capture]).output().map(|it| it.len() as f64);
    let with_run = size_after("acreplay import {} -o {} --force", &[capture, &session])?;
    let bare = size_after(IMPORT, &[capture, &session])?;
    let compacted = size_after("acreplay compact {}", &[&session])?;
    for (what, bytes, against) in [
        ("session ÷ `zstd -3`", bare, packed("zstd -3 -c {}")?),
        ("compacted ÷ `xz -9`", compacted, packed("xz -9 -c {}")?),
        ("run ÷ session", with_run - bare, bare),
    ] {
        let what = format!("{}: {what}", name.display());
        row(&what, bytes / against, format!("{bytes}; {against} bytes"));
    }
    Ok(())
}

fn megabytes(path: &Path) -> Result<f64> {
    Ok(path.metadata()?.len() as f64 / 1e6)
}
