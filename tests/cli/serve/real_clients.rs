//! What a strict client needs of `serve`, with the example client at the other end.

use serde_json::json;

use crate::example::example_client;
use crate::sandbox::Sandbox;

#[test]
fn it_enters_the_world_from_a_scenario_a_trim_and_a_capture_begun_in_play() {
    let (Some(client), sandbox) = (example_client(), Sandbox::for_example()) else { return };
    sandbox.ok(&["trim", "s.acr", "--range", "5s..", "--anonymize", "-o", "trim.acr"]);
    let mut cases =
        vec![("s.acr", json!(["player_description"])), ("trim.acr", json!(["player_description"]))];
    if let Some(capture) = acreplay_testkit::shared("captures/ace-midplay-spells.pcap") {
        sandbox.ok(&["import", capture.to_str().unwrap(), "-o", "midplay.acr", "--no-run"]);
        let supplied = json!([
            "player_description",
            "player_create",
            "player_object",
            "player_position",
            "event_stamps"
        ]);
        cases.push(("midplay.acr", supplied));
    }
    for (session, supplied) in cases {
        let (code, report, said) =
            sandbox.serve(&format!("{session} --speed 100"), &[&client, "--blind"]);
        assert_eq!(
            (code, &report["supplied"], &report["left_loading_screen"]),
            (0, &supplied, &json!(true)),
            "{said}"
        );
        assert!(
            said.contains("note: supplying what the session lacks: a PlayerDescription"),
            "{said}"
        );
    }
}

#[test]
fn a_log_off_is_answered_and_only_a_client_that_played_is_reported_so() {
    let (Some(client), sandbox) = (example_client(), Sandbox::for_example()) else { return };
    for (flags, arguments, ending, words) in [
        ("s.acr", "--log-off-at=0.1", "client_left", "example-client: logged off"),
        (
            "s.acr --speed 100 --patience 200ms",
            "--fault=stuck-loading",
            "still_loading",
            "entered the world",
        ),
        // The script is on the last frame, so the client dies after everything was sent.
        (
            "s.acr --range 5s..421 --speed 100",
            "--fault=crash-on-script",
            "client_left",
            "cannot play Explode",
        ),
    ] {
        let (code, report, said) = sandbox.serve(flags, &[&client, "--blind", arguments]);
        assert_eq!((code, &report["ending"]), (1, &json!(ending)), "{said}");
        assert!(said.contains(words), "{said}");
    }
}

#[cfg(unix)]
#[test]
fn a_wrappers_children_are_stopped_with_it() {
    let (Some(client), sandbox) = (example_client(), Sandbox::for_example()) else { return };
    // One child ignores the request to end, and another has left its parent.
    let wrapper = "(trap '' TERM; exec sleep 300) & echo $! > pids; (sleep 300 & echo $! >> pids); \"$0\" --blind; wait";
    assert_eq!(sandbox.serve("s.acr --speed 100", &["sh", "-c", wrapper, &client]).0, 0);
    let pids = std::fs::read_to_string(sandbox.path("pids")).unwrap();
    assert_eq!(pids.lines().count(), 2);
    for pid in pids.lines() {
        let listed =
            std::process::Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap();
        assert!(matches!(listed.stdout.trim_ascii(), [] | [b'Z', ..]), "{pid} is running");
    }
}

/// The stand-in follows OpenAC's script as its documentation describes it.
#[cfg(unix)]
#[test]
fn a_preset_gives_its_files_and_ties_a_screenshot_to_a_paused_frame() {
    let (Some(client), sandbox) = (example_client(), Sandbox::for_example()) else { return };
    let stand_in = r#"
        cp "$2" session.json; env > variables; cd "$OPENAC_AUTOMATION_ARTIFACT_DIR"
        while read -r verb first second _; do
            case $verb in
                wait) until [ -e "signals/$second.signal" ]; do sleep 0.05; done ;;
                screenshot) printf '%sIEND\256\102\140\202' "$first" > "$first.png" ;;
            esac
        done < "$OPENAC_UI_PROBE_SCRIPT" &
        exec "$0" --blind"#;
    sandbox.ok(&["content", "export", "da\"ts"]);
    let flags = "s.acr --speed 100 --preset openac --pin-time 0.25 --shot-at 2s --shot-at 1s --screenshots shots";
    let (code, report, said) =
        sandbox.serve(&format!("{flags} --dats da\"ts"), &["sh", "-c", stand_in, &client]);
    assert_eq!(
        (code, &report["shots"]),
        (0, &json!(["shots/frame-000060.png", "shots/frame-000120.png"])),
        "{said}"
    );
    assert!(said.contains("paused on frame 60") && said.contains("paused on frame 120"), "{said}");
    let read = |name| std::fs::read(sandbox.path(name)).unwrap();
    assert!(read("shots/frame-000120.png").starts_with(b"frame-000120"));
    let config: serde_json::Value = serde_json::from_slice(&read("session.json")).unwrap();
    let endpoint = &config["sessions"][0]["endpoint"];
    assert_eq!(
        report["address"],
        format!("{}:{}", endpoint["host"].as_str().unwrap(), endpoint["port"])
    );
    assert!(config["process"]["content"]["datDirectory"].as_str().unwrap().ends_with("/da\"ts"));
    let variables = String::from_utf8(read("variables")).unwrap();
    assert!(
        variables.contains("OPENAC_WORLD_TIME=0.25\n") && !variables.contains("OPENAC_DAY_GROUP")
    );

    assert!(sandbox.serve(flags, &["true"]).2.contains("exists; pass --force"));
    assert!(
        sandbox.serve("s.acr --preset openac", &["true"]).2.contains("the preset needs {dats}")
    );
}

#[test]
fn a_preset_can_be_copied_and_a_mistake_in_one_is_named() {
    let sandbox = Sandbox::for_example();
    for name in ["openac", "acdream", "dereth"] {
        let copy = sandbox.ok(&["preset", name]).stdout.replace('\n', "\r\n");
        std::fs::write(sandbox.path("mine.toml"), format!("\u{FEFF}{copy}")).unwrap();
        let said = sandbox.serve("s.acr --preset mine.toml", &["./no-such-client"]).2;
        assert!(said.contains("cannot start") || said.contains("needs {dats}"), "{said}");
    }
    for (text, cause) in [
        ("\narguments = [\"{prot}\"]", "line 2: unknown placeholder `prot`"),
        ("argument = []", "line 1: unknown field `argument`"),
        ("[files]\n\"../x\" = \"\"", "within the preset's folder"),
    ] {
        std::fs::write(sandbox.path("mine.toml"), text).unwrap();
        let (code, _, said) = sandbox.serve("s.acr --preset mine.toml", &["client"]);
        assert!(code == 2 && said.contains(cause), "{said}");
    }
    assert!(sandbox.serve("s.acr --shot-at 1s", &["client"]).2.contains("needs --lockstep"));
}
