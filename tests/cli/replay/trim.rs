use acreplay_db::Session;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Without what tells one file from another.
fn story(sandbox: &Sandbox, session: &str, range: &str) -> Vec<Value> {
    let mut events = sandbox.replayed_events(&[session, "--range", range]);
    events.retain(|event| event["kind"] != "unresolved");
    for event in &mut events {
        let fields = event.as_object_mut().unwrap();
        fields.retain(|name, _| !["id", "cause", "datagram", "name"].contains(&name.as_str()));
    }
    events
}

fn fixture(name: &str) -> Sandbox {
    let path = acreplay_testkit::workspace().join(format!("fixtures/{name}.scenario.toml"));
    Sandbox::with_scenario(&std::fs::read_to_string(path).unwrap())
}

/// apitrace 901: a trimmed trace loses state.
#[test]
fn a_trim_begun_mid_script_has_the_same_frames_events_and_counts() {
    let sandbox = fixture("storm");
    let range = "18001..18601";
    let trimmed = sandbox.json(&["trim", "s.acr", "--range", range, "-o", "cut.acr"]);
    assert!(
        trimmed["earlier_datagrams_kept"].as_u64().unwrap() * 4
            < trimmed["earlier_datagrams"].as_u64().unwrap()
    );
    let expected = story(&sandbox, "s.acr", range);
    assert_eq!(story(&sandbox, "cut.acr", ".."), expected);

    let report = sandbox.json(&["replay", "cut.acr"]);
    let calls = expected.iter().filter(|event| event["kind"] == "call_pes").count();
    assert_eq!(report["window"], json!({"start": 18_001, "end": 18_601}));
    assert_eq!(
        (&report["hooks"]["GameSky::Draw"], &report["hooks"]["GameSky::UseTime"]),
        (&json!(600), &json!(300))
    );
    assert_eq!((&report["hooks"]["CPhysicsObj::CallPES"], calls > 5), (&json!(calls), true));
    assert_eq!((&report["stored_run"], &report["teleports"]), (&json!("matches"), &json!(0)));
    assert_eq!(sandbox.json(&["stats", "cut.acr"])["rates"]["GameSky::Draw"]["per_minute"], 3600.0);
    let rate = "select cast(per_minute as int) from hook_counts where hook = 'GameSky::Draw'";
    assert!(sandbox.ok(&["sql", "cut.acr", rate]).stdout.trim_end().ends_with(" 3600"));
    sandbox.ok(&["verify", "cut.acr"]);
    assert!(
        sandbox.refused(&["events", "cut.acr", "--range", "5.."]).contains("frames 18001..18601")
    );

    sandbox.ok(&["trim", "cut.acr", "--range", "start+1s..", "-o", "again.acr"]);
    assert_eq!(story(&sandbox, "again.acr", ".."), story(&sandbox, "s.acr", "18061..18601"));
    assert!(
        sandbox
            .refused(&["trim", "s.acr", "--range", range, "-o", "s.acr", "--force"])
            .contains("is an input")
    );
}

#[test]
fn a_trim_and_a_packed_session_have_the_same_pixels() {
    let sandbox = fixture("spell-fight");
    sandbox.ok(&["trim", "s.acr", "--range", "10.2s..11s", "-o", "cut.acr"]);
    sandbox.ok(&["content", "export", "dats"]);
    std::fs::copy(sandbox.path("s.acr"), sandbox.path("packed.acr")).unwrap();
    sandbox.ok(&["pack", "packed.acr", "--dats", "dats"]);
    sandbox.ok(&["trim", "packed.acr", "--range", "10.2s..11s", "-o", "packed-cut.acr"]);
    assert_eq!(sandbox.json(&["replay", "packed-cut.acr"])["content"], "packed");

    let mut pictures = Vec::new();
    for session in ["s.acr", "cut.acr", "packed.acr", "packed-cut.acr"] {
        let ran = sandbox.run(&[
            "render", session, "--at", "10.3s", "--size", "160x90", "-o", "x.png", "--force",
        ]);
        if ran.stderr.contains("no graphics adapter") {
            return acreplay_testkit::skip("there is no graphics adapter");
        }
        assert_eq!(ran.code, 0, "{ran:?}");
        let file = std::io::BufReader::new(std::fs::File::open(sandbox.path("x.png")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        pictures.push(pixels);
    }
    assert!(pictures.iter().all(|pixels| *pixels == pictures[0]));
}

#[test]
fn an_anonymized_trim_of_a_real_capture_keeps_the_story_and_no_text_or_address() {
    let Some(sandbox) = Sandbox::with_capture("retail-academy") else { return };
    let range = "68900..70000";
    sandbox.ok(&["trim", "s.acr", "--range", range, "--anonymize", "-o", "cut.acr"]);
    assert_eq!(story(&sandbox, "cut.acr", ".."), story(&sandbox, "s.acr", range));
    assert_eq!(sandbox.json(&["info", "cut.acr"])["checksums"]["bad"], 0);

    let [whole, cut] = ["s.acr", "cut.acr"].map(|name| {
        Session::open(sandbox.path(name))
            .unwrap()
            .datagrams()
            .map(Result::unwrap)
            .collect::<Vec<_>>()
    });
    let holds = |datagrams: &[acreplay_db::Datagram], secret: &[u8]| {
        datagrams.iter().any(|it| it.bytes.windows(secret.len()).any(|bytes| bytes == secret))
    };
    let referred = whole.iter().rev().find_map(|it| match it.server.ip() {
        std::net::IpAddr::V4(ip) => Some(ip.octets()).filter(|octets| holds(&whole, octets)),
        std::net::IpAddr::V6(_) => None,
    });
    for secret in [&b"HeroHer"[..], b"text ", b"Olthoi", b"Door", &referred.unwrap()] {
        assert!(
            holds(&whole, secret) && !holds(&cut, secret),
            "{:?}",
            String::from_utf8_lossy(secret)
        );
    }
    let addresses = |datagrams: &[acreplay_db::Datagram]| {
        datagrams
            .iter()
            .flat_map(|it| [it.client.ip(), it.server.ip()])
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert!(addresses(&whole).is_disjoint(&addresses(&cut)));
}
