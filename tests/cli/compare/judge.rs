//! `bisect --judge state`, `crash` and `frame-times`, and noise, with the example client.

use std::path::Path;

use serde_json::Value;

use super::repository::{Repository, write_script};
use super::words;
use crate::example::{SCENARIO, example_client};
use crate::sandbox::{Ran, Sandbox};

fn with_bug() -> Option<(Sandbox, String)> {
    let sandbox = Sandbox::new();
    sandbox.record("bug.acr", SCENARIO);
    Some((sandbox, example_client()?))
}

fn write_client(folder: &Path, first: &str, client: &str, flags: &str) {
    write_script(&folder.join("run-client.sh"), &format!("{first}\n'{client}' --blind {flags}"));
}

fn step(sandbox: &Sandbox, flags: &str) -> Ran {
    sandbox.run(&words(&format!("bisect bug.acr {flags} -- ./run-client.sh")))
}

/// What git prints as it follows the manual to the commit with that fault.
fn bisected(fault: &str) -> Option<String> {
    let (sandbox, client) = with_bug()?;
    let history = Repository::new(&sandbox, "", |folder, faulty| {
        write_client(folder, "", &client, if faulty { fault } else { "" });
    });
    Some(history.follow_manual("State, crashes and frame times", &[]))
}

#[test]
fn git_finds_the_commit_that_loses_objects_at_a_teleport() {
    let Some(said) = bisected("--fault=lost-objects") else { return };
    assert!(said.contains("0x80000001 \"Guard\" is missing in the client, as is 1 more"), "{said}");
    assert!(said.contains("the server sends 0xF745 CreateObject for 0x80000001"), "{said}");
}

#[test]
fn git_finds_the_commit_that_crashes_on_one_script() {
    let Some(said) = bisected("--fault=crash-on-script") else { return };
    assert!(said.contains("bad: the client crashed on frame 420 (7.00s)"), "{said}");
    assert!(said.contains("frame 420: 0xF755 PlayScriptType 0x80000002 Explode"), "{said}");
}

#[test]
fn crashes_and_hangs_are_told_from_refusals() {
    let Some((sandbox, client)) = with_bug() else { return };
    for (first, flags, judge, code, kind, signal, why) in [
        ("", "--fault=hang-on-teleport", "crash", 1, "hang", 0, "its state probes stopped"),
        ("", "--fault=deadlock", "crash", 1, "hang", 0, "deadlock"),
        ("echo last words >&2; kill -SEGV $$", "", "crash", 1, "crash", 11, "SIGSEGV"),
        ("sh -c 'kill -ABRT $$'", "", "crash", 1, "crash", 6, "as a shell does for signal 6"),
        ("exit 9", "", "crash", 125, "", 0, "never entered the world"),
        ("", "--log-off-at=1", "crash", 125, "", 0, "before the end"),
        ("", "--fault=crash-on-script", "state", 125, "crash", 0, "crashed on frame 420"),
        ("unset ACREPLAY_PROBE", "", "state", 125, "", 0, "sent no state probe"),
    ] {
        write_client(&sandbox.path(""), first, &client, flags);
        let ran = step(&sandbox, &format!("--lockstep --json --judge {judge}"));
        let report: Value = serde_json::from_str(&ran.stdout).unwrap();
        let crash = &report["crash"];
        let found =
            (ran.code, crash["kind"].as_str().unwrap_or(""), crash["signal"].as_i64().unwrap_or(0));
        assert!(
            found == (code, kind, signal) && report["reason"].as_str().unwrap().contains(why),
            "{first}{flags}: {report:#}"
        );
        assert_eq!(crash["stderr"][0] == "last words", first.contains("last words"));
    }
}

#[test]
fn what_the_baseline_has_wrong_is_excused() {
    let Some((sandbox, client)) = with_bug() else { return };
    write_client(&sandbox.path(""), "", &client, "--fault=lost-objects");
    assert_eq!(step(&sandbox, "--lockstep --judge state").code, 1);
    let baseline = step(&sandbox, "--lockstep --judge state --baseline");
    assert!(baseline.code == 0 && baseline.stderr.contains("steps will excuse"), "{baseline:#?}");
    assert_eq!(step(&sandbox, "--json").code, 0);
}

/// The times are made up, so that nothing here depends on the machine. `$slow` is every tenth frame.
const WRITE_TIMES: &str = "echo >> starts; slow=$(sed -n \"$(wc -l < starts)p\" slow)
awk -v slow=$slow 'BEGIN { print \"timestamp_ms,cpu_us\"; for (n = 0; n < 60000; n++) print n \",\" (n % 10 ? 10 : slow) * 1000 }' > \"$ACREPLAY_FRAME_TIMES\"
unset ACREPLAY_FRAME_TIMES";

#[test]
fn a_difference_within_the_noise_is_never_bad() {
    let Some((sandbox, client)) = with_bug() else { return };
    write_client(&sandbox.path(""), WRITE_TIMES, &client, "");
    let run = |flags: &str, slow: &str| {
        std::fs::write(sandbox.path("starts"), "").unwrap();
        std::fs::write(sandbox.path("slow"), slow.replace(' ', "\n")).unwrap();
        let ran = step(&sandbox, flags);
        (ran.code, std::fs::read(sandbox.path("starts")).unwrap().len(), ran.stdout)
    };
    // The middle run is the measure, 20 ms, and the noise is 5 ms. So 24 is good, and over 39 bad.
    assert_eq!(run("--baseline --judge frame-times --range ..30", "25 20 19").0, 0);
    for (flags, slow, code, runs, words) in [
        ("--force", "24", 0, 1, "good"),
        ("--force", "2000 20", 0, 2, "good"),
        (
            "--force",
            "38 38 38",
            125,
            3,
            "unclear, after 3 runs: p95 of the frame time was 20.0 ms and is 38.0 ms",
        ),
        ("--force", "2000 4000 3000", 125, 3, "unclear"),
        (
            "--force",
            "2000 2000 2000",
            1,
            3,
            "bad: p95 of the frame time was 20.0 ms and is 2000.0 ms",
        ),
        ("--runs 2", "20 20", 0, 2, "after 2 runs"),
        ("--percentiles p50", "2000", 0, 1, "good"),
    ] {
        let (found, starts, said) = run(flags, slow);
        assert!(
            (found, starts) == (code, runs) && said.contains(words),
            "{slow}: {found}, {starts}, {said}"
        );
    }
}

#[test]
fn a_step_repeats_a_modelled_baseline_and_outlives_its_page() {
    let sandbox = super::recorded();
    sandbox.ok(&words("bisect s.acr --baseline --judge events"));
    for _ in 0..2 {
        let ran = sandbox.run(&words("bisect s.acr --seed 5 --html page.html"));
        assert!(ran.code == 1 && ran.stdout.contains("bad: the runs part on"), "{ran:#?}");
    }
    let ran = sandbox.run(&words("bisect s.acr --html nowhere/page.html"));
    assert!(ran.code == 0 && ran.stderr.contains("no page is written"), "{ran:#?}");
}
