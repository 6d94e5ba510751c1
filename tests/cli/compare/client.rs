//! `bisect` over another client: the test client of `serve`, started by a script that also leaves a
//! screenshot.

use std::path::Path;

use acreplay_compare::image::Image;
use acreplay_render::Size;

use super::repository::{Repository, write_script};
use super::{CREATE_PARTICLE, words};
use crate::sandbox::{Ran, Sandbox};
use crate::serve::client;

/// Ten script requests.
const SCENARIO: &str = r#"
length = 30
player = { position = { landblock = 0xA9B4, x = 96, y = 96 } }
step = [{ at = 2, every = 2, repeat = 10, do = "play", type = "HealthUpRed" }]
"#;
const SHOOT: &str = "cp town.png \"$ACREPLAY_SCREENSHOTS\"";

fn with_bug() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.record("bug.acr", SCENARIO);
    sandbox
}

/// `first` runs before the client connects.
fn write_client(folder: &Path, settings: &str, first: &str) {
    let command: Vec<_> = client::command().iter().map(|word| format!("'{word}'")).collect();
    let start = format!("{}=\"{settings}\" exec {}", client::SETTINGS, command.join(" "));
    write_script(&folder.join("run-client.sh"), &format!("{first}\n{start}"));
}

/// Grey, under 280 rows of sky.
fn write_screenshot(folder: &Path, sky: u8) {
    let color = |_, y| if y < 280 { [90, 140, sky] } else { [100; 3] };
    let image = Image::from_fn(Size::new(16, 720).unwrap(), color);
    std::fs::write(folder.join("town.png"), image.to_png().unwrap()).unwrap();
}

fn step(sandbox: &Sandbox, flags: &str) -> Ran {
    sandbox.run(&words(&format!("bisect bug.acr {flags} -- ./run-client.sh")))
}

#[test]
fn git_finds_the_commit_that_changed_a_clients_count() {
    let sandbox = with_bug();
    let history = Repository::new(&sandbox, "", |folder, faulty| {
        write_client(folder, if faulty { "pes=1" } else { "pes=2" }, SHOOT);
        write_screenshot(folder, 220);
    });
    let said = history.follow_manual("Another client", &[]);
    assert!(said.contains(&format!("bad: {CREATE_PARTICLE} was 20 and is 10")), "{said}");
    assert!(!said.contains("warning"), "{said}");
    assert_eq!(sandbox.json(&words("info bug.acr"))["runs"].as_array().unwrap().len(), 2);
}

#[test]
fn git_finds_the_commit_that_changed_a_clients_sky() {
    let sandbox = with_bug();
    let history = Repository::new(&sandbox, "", |folder, faulty| {
        write_client(folder, "", SHOOT);
        write_screenshot(folder, if faulty { 200 } else { 220 });
    });
    let said = history.follow_manual("Another client", &[]);
    assert!(
        said.contains("bad: town.png, sky: 100.00% (4480 of 4480 pixels, by up to 20)"),
        "{said}"
    );
}

#[test]
fn a_client_that_cannot_be_judged_is_skipped() {
    let (sandbox, shots) = (with_bug(), "--screenshots shots");
    let folder = sandbox.path("");
    write_screenshot(&folder, 220);
    write_client(&folder, "pes=2", SHOOT);
    assert_eq!(step(&sandbox, &format!("{shots} --baseline")).code, 0);
    let torn = "head -c 60 town.png > shots/town.png";
    for (settings, first, flags, code, why) in [
        ("pes=2", SHOOT, shots, 0, "pictures: 1)"),
        // The picture of the step before is still in the folder.
        ("pes=2", "", shots, 125, "town.png: B has no such picture"),
        ("pes=1", "", shots, 1, "was 20 and is 10"),
        ("pes=2", torn, shots, 125, "not a whole PNG"),
        ("", SHOOT, shots, 125, "was not reported"),
        ("pes=2", "exit 9", shots, 125, "never entered the world: it ended with exit status: 9"),
        ("pes=2 leave=1", SHOOT, shots, 125, "client_left"),
        ("shy", "", "--judge counts --login-limit 300ms", 125, "never entered the world"),
        ("pes=2", "", "--judge counts --time-limit 0", 125, "the time limit passed"),
        ("pes=2", SHOOT, "--speed 1", 128, "pass --screenshots DIR"),
        ("pes=2", SHOOT, "--judge counts --speed 2", 128, "speed was 1.0 and is 2.0"),
        ("pes=2", SHOOT, "--judge counts --pin-time 0.5", 128, "pin_time was null and is 0.5"),
    ] {
        write_client(&folder, settings, first);
        let ran = step(&sandbox, flags);
        let said = format!("{}{}", ran.stdout, ran.stderr);
        assert!(ran.code == code && said.contains(why), "{settings}, {first}, {flags}: {ran:#?}");
    }
}

#[test]
fn the_baseline_warns_of_a_noisy_client_and_refuses_a_mute_one() {
    let sandbox = with_bug();
    write_client(&sandbox.path(""), "", "");
    let mute = step(&sandbox, "--baseline");
    assert!(mute.code == 128 && mute.stderr.contains("reported no hook"), "{mute:#?}");

    write_client(&sandbox.path(""), "pes=$(($(wc -l < starts)))", "echo >> starts");
    let noisy = step(&sandbox, "--baseline");
    let warning = noisy.stderr.lines().find(|line| line.starts_with("warning: the client differs"));
    assert!(
        noisy.code == 0 && warning.is_some_and(|it| it.contains("was 10 and is 20")),
        "{noisy:#?}"
    );
}

/// The commits between differ in how long they load, and in how much randomness they ask for.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn git_finds_the_commit_that_changed_only_a_moving_sky_in_lockstep() {
    let (Some(client), true) =
        (crate::example::example_client(), crate::lockstep::can_draw_with(&[]))
    else {
        return;
    };
    let sandbox = Sandbox::new();
    sandbox.record("bug.acr", crate::example::SCENARIO);
    let history = Repository::new(&sandbox, "", |folder, faulty| {
        let slower = "grep -q v1.0 build.sh || set -- --fault=slow-loading,more-randomness";
        let fault = if faulty { "--fault=changed-sky" } else { "" };
        write_script(
            &folder.join("run-client.sh"),
            &format!("{slower}\nexec '{client}' \"$@\" {fault}"),
        );
    });
    let said = history.follow_manual("A client in lockstep", &[]);
    assert!(said.contains("two runs agree") && said.contains("bad: frame-000090.png"), "{said}");
    assert!(said.contains("where the model, from its own camera, draws the sky object"), "{said}");
}
