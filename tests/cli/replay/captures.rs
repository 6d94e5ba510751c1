use serde_json::{Value, json};

use crate::sandbox::Sandbox;

#[test]
fn every_capture_replays_to_an_independent_decoders_counts() {
    for name in
        ["retail-academy", "ace-loopback-login", "ace-split-1", "ace-split-2", "ace-midplay-spells"]
    {
        let Some(sandbox) = Sandbox::with_capture(name) else { return };
        let expected = acreplay_testkit::shared(&format!("captures/expected/{name}.json")).unwrap();
        let expected: Value = serde_json::from_slice(&std::fs::read(expected).unwrap()).unwrap();
        let report = sandbox.json(&["replay", "s.acr"]);

        let frames = (expected["duration_us"].as_u64().unwrap() * 60).div_ceil(1_000_000) + 1;
        let teleports = expected["server_to_client"]["opcodes"]["0xF751"].as_u64().unwrap_or(0);
        let requests = &expected["play_scripts"]["by_type_0xF755"];
        assert_eq!(report["frames"], frames, "{name}");
        assert_eq!(report["objects"]["distinct"], expected["distinct_created_guids"], "{name}");
        assert_eq!(
            (&report["teleports"], &report["teleports_unfinished"]),
            (&json!(teleports), &json!(0))
        );
        assert_eq!(report["script_requests"], json!({"total": requests, "unresolved": requests}));
        assert_eq!(
            (&report["stored_run"], &report["undecodable_messages"]),
            (&json!("matches"), &json!(0))
        );
        assert!(report["content_caveat"].as_str().unwrap().starts_with("no DATs"));

        let players = sandbox.replayed_events(&["s.acr", "--kind", "player_known"]);
        assert_eq!(
            players.last().map(|it| &it["guid"]),
            expected["game_event_guids"].get(0),
            "{name}"
        );
    }
}

#[test]
fn the_academy_is_a_dungeon_until_the_last_teleport() {
    let Some(sandbox) = Sandbox::with_capture("retail-academy") else { return };
    let events =
        sandbox.replayed_events(&["s.acr", "--kind", "stream_center,sky_state,teleport_finished"]);
    let of = |kind: &'static str| events.iter().filter(move |it| it["kind"] == kind);
    let centres: Vec<_> =
        of("stream_center").map(|it| json!([it["landblock"], it["surroundings"]])).collect();
    assert_eq!(
        centres,
        [json!(["0x7303FFFF", "guessed_dungeon"]), json!(["0x33D9FFFF", "landscape"])]
    );
    // Retail's portal space is known to have lasted 7 to 9 s.
    assert_eq!(
        of("teleport_finished")
            .filter(|it| (420..=540).contains(&it["frames"].as_u64().unwrap()))
            .count(),
        3
    );

    let outdoors = 79_620 - of("sky_state").next().unwrap()["frame"].as_u64().unwrap();
    assert_eq!(sandbox.json(&["stats", "s.acr"])["hooks"]["GameSky::Draw"], outdoors);
}

/// arkime 422: opens as pcap, not as pcapng. The recorder's tests cover every container.
#[test]
fn the_digest_does_not_depend_on_the_container_or_the_addresses() {
    let Some(sandbox) = Sandbox::with_capture("ace-split-2") else { return };
    let mut bytes =
        std::fs::read(acreplay_testkit::shared("captures/ace-split-2.pcap").unwrap()).unwrap();
    // Nanosecond times, an hour later, with the server on another pair of ports.
    bytes[..4].copy_from_slice(&0xA1B2_3C4Du32.to_le_bytes());
    let mut record = 24;
    while record < bytes.len() {
        let field = |at: usize| u32::from_le_bytes(bytes[record + at..][..4].try_into().unwrap());
        let (times, length) = ([field(0) + 3600, field(4) * 1000], field(8) as usize);
        bytes[record..][..8].copy_from_slice(times.map(u32::to_le_bytes).as_flattened());
        for port in bytes[record + 16 + 34..][..4].chunks_mut(2) {
            port[0] += 1;
        }
        record += 16 + length;
    }
    std::fs::write(sandbox.path("moved.pcap"), bytes).unwrap();
    sandbox.ok(&["import", "moved.pcap", "-o", "moved.acr", "--no-run"]);
    let [original, moved] =
        ["s.acr", "moved.acr"].map(|session| sandbox.json(&["replay", session]));
    assert_eq!((&moved["digest"], &moved["stored_run"]), (&original["digest"], &json!("none")));
    assert_eq!(moved["objects"]["distinct"], 136);
}
