//! What a served client comes to know, against what the recorded one knew.

use acreplay_protocol::{
    CellId, Flags, Guid, Message, MovementKind, ObjectDescription, Position, Stamp, VectorUpdate,
};
use acreplay_serve::{Error, Playlist, Selection};
use acreplay_sim::{Settings, Simulation};

use crate::client::{Recording, SCRIPTS, TestClient};

fn fixture(name: &str) -> Recording {
    let path = acreplay_testkit::workspace().join(format!("fixtures/{name}.scenario.toml"));
    Recording::scenario(&std::fs::read_to_string(path).unwrap())
}

fn objects(simulation: &Simulation) -> Vec<String> {
    let line = |it: acreplay_sim::ObjectView| {
        let holders = (it.parent, it.container, it.wielder);
        format!("{:?}", (it.guid, it.is_player, it.name, it.cell, it.position, holders, it.state))
    };
    simulation.objects().map(line).collect()
}

#[track_caller]
fn check_range(recording: &Recording, start: u64, end: u64) {
    let playlist = recording.frames(start, end).unwrap();
    let client = TestClient::to_the_end(&playlist, 1000.0);
    let (served, recorded) = (recording.simulated_from(&client.messages), recording.simulated(end));
    let (served, recorded) = (objects(&served), objects(&recorded));
    assert!(!recorded.is_empty());
    let only =
        |a: &[String], b: &[String]| Vec::from_iter(a.iter().filter(|it| !b.contains(it)).cloned());
    assert_eq!(only(&served, &recorded), only(&recorded, &served), "frames {start}..{end}");
}

#[test]
fn a_range_of_a_scenario_ends_with_the_recorded_world() {
    for name in ["dungeon-round-trip", "spell-fight"] {
        let recording = fixture(name);
        let frames = recording.session.facts().unwrap().frames();
        let third = frames / 3;
        for (start, end) in
            [(0, frames), (third, third + 1), (third, 2 * third), (frames - 1, frames)]
        {
            check_range(&recording, start, end);
        }
    }
}

#[test]
fn a_range_of_a_retail_capture_ends_with_the_recorded_world() {
    let Some(recording) = Recording::capture("retail-academy") else { return };
    for (start, end) in [(0, 79_620), (30_000, 30_001), (45_000, 60_000), (70_000, 79_620)] {
        check_range(&recording, start, end);
    }
}

#[test]
fn retails_connections_become_one_with_its_events_in_order() {
    let Some(recording) = Recording::capture("retail-academy") else { return };
    let playlist = recording.playlist();
    assert!(playlist.frames().start.0 > 5 * 3600, "character creation is skipped");
    let client = TestClient::to_the_end(&playlist, 1000.0);
    let counts =
        [0xF745, 0xF746, 0xF751, 0xF755, 0xF643, 0xF7DF].map(|it| client.times_of(it).len());
    assert_eq!(counts, [334, 1, 3, 62, 0, 1]);
    assert!(client.flagged(Flags::REFERRAL | Flags::SERVER_SWITCH).is_empty());
    let events = Vec::from_iter(client.messages.iter().filter_map(|(_, message)| match message {
        Message::GameEvent(event) => Some(event),
        _ => None,
    }));
    assert_eq!(events[0].event_type().0, 0x0013);
    assert!(events.len() > 730 && events.iter().zip(1..).all(|(it, number)| it.sequence == number));
}

#[test]
fn a_capture_begun_in_play_gets_a_player_and_a_clock() {
    let Some(recording) = Recording::capture("ace-midplay-spells") else { return };
    let playlist = recording.playlist();
    let client = TestClient::to_the_end(&playlist, 1000.0);
    let Message::PlayerCreate(player) = &client.messages[6].1 else { panic!() };
    assert_eq!(Some(player.guid), recording.simulated(3000).player());
    assert_eq!(client.times_of(0xF755).len(), 515);
    assert!(client.syncs[0].1 > 2e8);
}

const WALK: &str = r#"
length = "40s"
player = { position = { landblock = 0xA9B4, x = 96, y = 96 } }
step = [
    { at = "1s", do = "run", to = { x = 116, y = 96 } },
    { at = "15s", do = "teleport", to = { landblock = 0xAAB4, x = 20, y = 20 } },
    { at = "30s", do = "run", to = { x = 20, y = 10 } },
]
"#;

#[test]
fn the_player_is_moved_and_turned_along_the_recorded_path() {
    let recording = Recording::scenario(WALK);
    for second in [3, 10, 28, 40] {
        check_range(&recording, 0, second * 60);
    }
    let playlist = recording.playlist();
    let messages = TestClient::to_the_end(&playlist, 100.0).messages;
    let headings = messages.iter().filter_map(|(_, message)| match message {
        Message::MovementEvent(event) => match event.update.movement.kind {
            MovementKind::TurnToHeading(turn) => Some(turn.heading.round() as u32 % 360),
            _ => None,
        },
        _ => None,
    });
    assert_eq!(Vec::from_iter(headings), [0, 90, 0, 180]);
}

#[test]
fn a_free_player_is_only_teleported() {
    let Recording { session, content, .. } = &Recording::scenario(WALK);
    let mut selection = Selection::default();
    selection.free_player = true;
    let playlist = Playlist::new(session, content, Settings::default(), &selection).unwrap();
    assert_eq!(TestClient::to_the_end(&playlist, 100.0).times_of(0xF748).len(), 1);
}

#[test]
fn a_second_login_is_led_through_the_character_list_again() {
    let again = r#"step = [{ at = "1s", do = "log_off" }, { at = "3s", do = "log_in" }, "#;
    let recording = Recording::scenario(&SCRIPTS.replace("step = [", again));
    let playlist = recording.playlist();
    let client = TestClient::to_the_end(&playlist, 100.0);
    let opcodes = client.messages.iter().map(|(_, message)| message.opcode().0);
    let login = Vec::from_iter(opcodes.filter(|it| [0xF653, 0xF658, 0xF7DF, 0xF746].contains(it)));
    assert_eq!(login, [0xF658, 0xF7DF, 0xF746, 0xF653, 0xF658, 0xF7DF, 0xF746]);
    check_range(&recording, 0, 600);
    check_range(&recording, 90, 600);
    assert!(matches!(recording.frames(90, 120), Err(Error::NoWorld { .. })));
}

#[test]
fn a_sessions_window_is_what_is_served() {
    let playlist = Recording::scenario(SCRIPTS).with_window(6 * 60..7 * 60).playlist();
    let client = TestClient::to_the_end(&playlist, 1.0);
    assert_eq!([0xF745, 0xF755].map(|opcode| client.times_of(opcode).len()), [2, 4]);
}

/// The client holds an update that comes ahead of its object, and applies it after the create.
#[test]
fn a_range_starts_with_an_update_that_came_ahead_of_its_object() {
    let guid = Guid(0x8000_0001);
    let mut object = ObjectDescription { guid, ..ObjectDescription::default() };
    object.physics.fields.position =
        Some(Position { cell: CellId(0xA9B4_0001), ..Default::default() });
    let vector = |stamp, speed| {
        Message::VectorUpdate(VectorUpdate {
            guid,
            velocity: [0.0; 3],
            angular_velocity: [0.0, 0.0, speed],
            instance: Stamp(0),
            vector_stamp: Stamp(stamp),
        })
    };
    let create = Message::CreateObject(Box::new(object));
    let recording = Recording::of(&[vector(2, 3.0), create, vector(1, 5.0), vector(1, 5.0)]);
    let playlist = recording.frames(150, 160).unwrap();
    let served = TestClient::to_the_end(&playlist, 1.0).created(guid).physics;
    assert_eq!(
        (served.fields.angular_velocity, served.stamps.vector),
        (Some([0.0, 0.0, 3.0]), Stamp(2))
    );
}
