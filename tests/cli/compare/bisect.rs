//! `bisect` over content and over builds of acreplay.

use std::process::{Command, Stdio};

use serde_json::json;

use super::repository::{Repository, write_script};
use super::world::{self, Fault};
use super::{CREATE_PARTICLE, SCENARIO, recorded, words};
use crate::sandbox::Sandbox;

const CONTENT: &str = "Content under version control";
const ACREPLAY: &str = env!("CARGO_BIN_EXE_acreplay");

fn with_bug() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.record("bug.acr", SCENARIO);
    sandbox
}

fn content_history(sandbox: &Sandbox, fault: Fault) -> Repository<'_> {
    Repository::new(sandbox, "mkdir -p out\ncp data/*.dat out", |folder, faulty| {
        world::write(&folder.join("data"), faulty.then_some(fault).as_slice());
    })
}

#[test]
fn git_finds_the_commit_that_changed_a_count() {
    let sandbox = with_bug();
    let said = content_history(&sandbox, Fault::LostHook).follow_manual(CONTENT, &["render"]);
    assert!(said.contains(&format!("bad: {CREATE_PARTICLE} was ")), "{said}");
}

#[test]
fn git_finds_the_commit_that_changed_a_picture() {
    let sandbox = with_bug();
    if sandbox.draw("render bug.acr --at 0 --size 1x1 -o a.png").is_some() {
        let said = content_history(&sandbox, Fault::Texture).follow_manual(CONTENT, &[]);
        assert!(said.contains("bad: frame 240 follow 640x360 faithful, terrain: "), "{said}");
    }
}

/// Real builds would take minutes. Each of these is this acreplay with a setting built in.
#[test]
fn git_finds_the_build_of_acreplay_that_changed() {
    let sandbox = with_bug();
    write_script(&sandbox.path("bin/cargo"), "./build.sh");
    let build = "mkdir -p target/release\ncp main.sh target/release/acreplay";
    let history = Repository::new(&sandbox, build, |folder, faulty| {
        let setting = if faulty { "--pin-day-group 3" } else { "" };
        write_script(&folder.join("main.sh"), &format!("exec '{ACREPLAY}' \"$@\" {setting}"));
    });
    history.follow_manual("Another build of acreplay", &[]);
}

#[test]
fn a_build_that_replaces_this_program_judges_in_its_place() {
    let sandbox = recorded();
    write_script(&sandbox.path("next"), "echo the new build; exit 1");
    let line = format!("cp '{ACREPLAY}' own && ./own bisect s.acr --build 'mv next own'");
    let output =
        Command::new("sh").args(["-c", &line]).current_dir(sandbox.path("")).output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b"the new build\n"[..]));
}

#[test]
fn each_outcome_has_the_code_that_git_expects() {
    let sandbox = recorded();
    world::write(&sandbox.path("early"), &[Fault::Timing]);
    world::write(&sandbox.path("lost"), &[Fault::LostHook]);
    write_script(&sandbox.path("panics"), "exit 101");
    for (flags, code, words_said) in [
        ("s.acr", 0, "good: as the baseline"),
        ("s.acr --dats lost", 1, "bad: "),
        ("s.acr --dats lost --hook GameSky::Draw", 0, "(hooks: 1, pictures: 0)"),
        ("s.acr --dats early", 0, "the events differ"),
        ("s.acr --dats early --judge events", 1, "part on frame 240"),
        ("s.acr --build false", 125, "the build failed"),
        ("s.acr --dats gone", 125, "gone"),
        ("s.acr --acreplay panics", 125, "ended with exit status: 101"),
        ("s.acr --acreplay gone", 125, "cannot start gone"),
        ("s.acr --nonesuch", 128, "--nonesuch"),
        ("s.acr --seed many", 128, "--seed"),
        ("s.acr --judge pictures", 128, "has nothing that --judge names"),
        ("s.acr --screenshots shots", 128, "CLIENT"),
        ("s.acr -- target/debug/acreplay", 128, "--acreplay PROGRAM"),
        ("s.acr --build false -- client", 128, "has no baseline"),
        ("s.toml --build false", 128, "s.toml"),
    ] {
        let ran = sandbox.run(&words(&format!("bisect {flags}")));
        let said = format!("{}{}", ran.stdout, ran.stderr);
        assert!(ran.code == code && said.contains(words_said), "{flags}: {ran:#?}");
    }
}

#[test]
fn a_new_baseline_is_the_good_one_and_the_build_stays_out_of_the_json() {
    let sandbox = recorded();
    world::write(&sandbox.path("lost"), &[Fault::LostHook]);
    sandbox.ok(&words("bisect s.acr --dats lost --baseline"));
    let report = sandbox.json(&["bisect", "s.acr", "--dats", "lost", "--build", "echo building"]);
    assert_eq!(json!([report["verdict"], report["diff"]["a"]["run"]]), json!(["good", "baseline"]));

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut bad = sandbox.command(&words("bisect s.acr --no-dats"));
    assert_eq!(bad.stdout(Stdio::from(writer)).status().unwrap().code(), Some(1));
}
