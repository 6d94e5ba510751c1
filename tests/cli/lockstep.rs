//! `--lockstep`, on the example client and on programs that are not ours.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::process::Command;

use acreplay_compare::image::Image;
use serde_json::json;

use crate::example::example_client;
use crate::sandbox::Sandbox;

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/lockstep");

/// Whether these programs are installed, and something can be drawn.
pub(crate) fn can_draw_with(programs: &[&str]) -> bool {
    programs.iter().chain(&["Xvfb"]).all(|it| acreplay_testkit::has_program(it))
        && crate::picture::has_adapter()
}

fn shots(sandbox: &Sandbox, flags: &str, client: &[&str]) -> Vec<Image> {
    let (code, report, said) = sandbox.serve(&format!("s.acr --lockstep --force {flags}"), client);
    assert_eq!((code, &report["lockstep"]["warnings"]), (0, &json!([])), "{said}");
    let paths =
        report["shots"].as_array().unwrap().iter().map(|it| sandbox.path(it.as_str().unwrap()));
    paths.map(|path| Image::read(&path).unwrap()).collect()
}

#[test]
fn the_example_draws_the_same_however_it_loads_and_whatever_is_skipped() {
    let (Some(client), true) = (example_client(), can_draw_with(&[])) else { return };
    let sandbox = Sandbox::for_example();
    let flags = "--range ..3s --patience 1s --shot-at 80 --shot-at 140";
    let first = shots(&sandbox, flags, &[&client]);
    assert!(first.len() == 2 && first[0] != first[1]);
    assert_eq!(shots(&sandbox, flags, &[&client, "--fault=slow-loading,more-randomness"]), first);
    assert_eq!(
        shots(
            &sandbox,
            &format!("{flags} --draw-all"),
            &["sh", "-c", "sleep 0.1; \"$0\" | cat", &client]
        ),
        first
    );

    // The horizon is on row 195, and nothing below it has changed.
    let changed = shots(&sandbox, flags, &[&client, "--fault=changed-sky"]);
    let [(sky, ground), (new_sky, new_ground)] =
        [&first[0], &changed[0]].map(|it| it.pixels().split_at(640 * 200));
    assert!(sky != new_sky && ground == new_ground);
}

#[test]
fn programs_that_are_not_ours_repeat_themselves() {
    if !can_draw_with(&["glxgears", "vkcube"]) {
        return;
    }
    let sandbox = Sandbox::for_example();
    for program in ["glxgears", "vkcube"] {
        let [first, second] =
            [(); 2].map(|()| shots(&sandbox, "--offline --shot-at 0 --shot-at 50", &[program]));
        assert!(first == second && first[0] != first[1], "{program}");
    }
}

#[test]
fn a_threaded_script_gives_the_picture_of_its_frame_however_long_it_loads() {
    if !can_draw_with(&["python3"]) {
        return;
    }
    let (sandbox, script) = (Sandbox::for_example(), format!("{FILES}/viewer.py"));
    let flags = "--offline --shot-at 0 --shot-at 1s --shot-at 2.5s";
    let [quick, slow] =
        ["0", "0.3"].map(|load| shots(&sandbox, flags, &["python3", &script, load]));
    assert_eq!(quick, slow);
    assert_eq!(Vec::from_iter(quick.iter().map(|it| it.pixels()[0][0])), [0, 100, 250]);
    let threads = |image: &Image| Vec::from_iter(image.pixels()[128 * 63..].iter().map(|it| it[0]));
    assert_ne!(threads(&quick[1]), threads(&quick[2]));
}

fn compile(sandbox: &Sandbox, flags: &[&str]) -> bool {
    let mut cc = Command::new("cc");
    cc.args([&format!("{FILES}/waits.c"), "-w", "-pthread", "-o", "waits"]).args(flags);
    acreplay_testkit::has_program("cc")
        && cc.current_dir(sandbox.path("")).status().unwrap().success()
}

#[test]
fn every_kind_of_wait_takes_its_time_on_the_virtual_clock() {
    let sandbox = Sandbox::for_example();
    assert!(compile(&sandbox, &[]));
    let [first, second] = [(); 2].map(|()| sandbox.serve("s.acr --lockstep", &["./waits"]).2);
    let lines = |said: &str, mark| {
        Vec::from_iter(said.lines().filter_map(|it| Some(it.strip_prefix(mark)?.to_owned())))
    };
    let expected = "spin 1.00, alarm 3.00, raw 4.00, timerfd 5.00, yield 6.00, cancel 7.00, select 9.00, receive 10.00";
    assert_eq!(lines(&first, "> ").join(", "), expected, "{first}");
    assert_eq!(lines(&first, "= "), lines(&second, "= "));
    assert!(lines(&first, "= ")[0].ends_with(" 5000000 1577836810"), "{first}");
}

#[test]
fn each_message_arrives_on_its_frame_and_the_clock_is_the_sessions() {
    let (Some(client), sandbox) = (example_client(), Sandbox::for_example()) else { return };
    let ran = sandbox.ok(&[
        "bisect",
        "s.acr",
        "--baseline",
        "--lockstep",
        "--",
        &client,
        "--blind",
        "--fault=slow-loading",
    ]);
    assert!(ran.stdout.contains("two runs agree"), "{ran:?}");
    // The teleport at 3 s, on a day of 7,620 s that was half over: 0.5 + 3 / 7,620.
    assert!(ran.stderr.contains("left portal space at time of day 0.5004"), "{ran:?}");
    let expected = "run = \"observed\"\n[[count]]\nhook = \"CreateParticleHook::Execute\"\nframes = [60, 120, 420]\n";
    std::fs::write(sandbox.path("s.expect.toml"), expected).unwrap();
    std::fs::remove_file(sandbox.path("s.scenario.toml")).unwrap();
    sandbox.ok(&["check", "s.acr"]);
}

#[test]
fn what_cannot_be_pinned_is_named() {
    let (Some(client), sandbox) = (example_client(), Sandbox::for_example()) else { return };
    assert!(compile(&sandbox, &["-static"]));
    for (flags, command, code, cause) in [
        ("", &["./waits"][..], 2, "waits is statically linked"),
        ("", &["sh", "-c", "STAY=1 ./waits; true"], 2, "waits is statically linked"),
        ("", &["env", "-u", "LD_PRELOAD", &client, "--blind"], 2, "may have cleared LD_PRELOAD"),
        (" --stall-limit 2s", &[&client, "--blind", "--fault=busy-wait"], 1, "a busy wait"),
        ("", &[&client, "--blind", "--fault=deadlock"], 1, "deadlock"),
        (" --shot-at 1s", &[&client, "--blind"], 1, "no picture of frame 60: it never presented"),
        (" --offline --login-limit 1s", &["sleep", "100"], 1, "never presented a picture"),
        ("", &["sh", "-c", "\"$0\" --blind & \"$0\" --blind", &client], 1, "a second process"),
    ] {
        let (found, _, said) = sandbox.serve(&format!("s.acr --lockstep{flags}"), command);
        assert!(found == code && said.contains(cause), "{command:?}: {found}, {said}");
    }
}
