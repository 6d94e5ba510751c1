use acreplay_protocol::*;
use acreplay_sim::Settings;
use glam::Vec3;

use crate::records::*;
use crate::rig::*;
use crate::wire::*;

fn logged_in() -> Rig {
    let mut rig = Rig::at_home(vec![figure()], Settings::default());
    rig.step();
    rig
}

fn portal_space(stamp: u16) -> Message {
    Message::PlayerTeleport(PlayerTeleport { teleport_stamp: Stamp(stamp) })
}

fn viewer(rig: &Rig) -> Vec3 {
    rig.sim.scene().viewer.unwrap().frame.origin
}

#[test]
fn the_client_leads_and_the_server_fills_in() {
    let mut rig = logged_in();
    rig.send(report(beside_home(5.0, 0.0), 0)).send(position(
        PLAYER,
        beside_home(4.0, 0.0),
        1,
        |_| {},
    ));
    assert_eq!(viewer(rig.run_to(200)).x, 5.0);
    assert_eq!(rig.list("message_ignored", &["reason"]), ["client_moves_itself"]);
    rig.send(position(PLAYER, beside_home(9.0, 0.0), 2, |_| {}));
    assert_eq!(viewer(rig.run_to(300)).x, 9.0);
    assert_eq!(rig.list("player_moved", &["how"]), ["login", "client", "server"]);
}

#[test]
fn a_forced_position_snaps_and_keeps_the_heading() {
    let mut rig = logged_in();
    let turned = Position {
        rotation: Quaternion { w: 0.0, x: 0.0, y: 0.0, z: 1.0 },
        ..beside_home(7.0, 0.0)
    };
    rig.send(report(home(), 0))
        .send(position(PLAYER, turned, 1, |it| it.force_position_stamp = Stamp(1)));
    let frame = rig.step().sim.scene().viewer.unwrap().frame;
    assert_eq!((frame.origin.x, frame.rotation * Vec3::Y), (7.0, Vec3::Y));
}

#[test]
fn a_report_from_before_a_teleport_does_not_bring_the_player_back() {
    let mut rig = logged_in();
    rig.send(portal_space(1)).send(teleport(east(20), 1)).send(report(home(), 0));
    rig.send(state(PLAYER, PhysicsState::HIDDEN, 1)).run_to(420);
    assert!(rig.sim.in_portal_space());
    rig.send(state(PLAYER, PhysicsState::GRAVITY, 2)).send(portal_space(0)).step();
    assert_eq!(rig.sim.scene().origin, east(20).cell.landblock());
    assert_eq!(rig.list("teleport_finished", &["frames"]), ["420"]);
    assert_eq!(rig.list("message_ignored", &["reason"]), ["older_teleport"; 2]);
}

/// ACE 2070: stuck in portal space.
#[test]
fn a_teleport_that_never_completes_is_flagged() {
    let mut rig = logged_in();
    rig.send(portal_space(1)).run_to(4000);
    assert_eq!(rig.frames_of("teleport_stuck"), [1 + 30 * 60]);
    assert_eq!(rig.chain("teleport_stuck"), ["teleport_stuck", "teleport_started", "message"]);
}

#[test]
fn the_players_create_may_come_ahead_of_player_create() {
    let mut rig = Rig::new(vec![figure()], Settings::default());
    assert_eq!(rig.send(create(PLAYER, home(), |_| {})).step().presence(PLAYER), "block_not_near");
    rig.send(Message::PlayerCreate(PlayerCreate { guid: PLAYER })).step();
    assert_eq!((rig.presence(PLAYER).as_str(), rig.sim.scene().origin), ("drawn", HOME));
}

#[test]
fn a_session_that_begins_mid_play() {
    let mut rig = Rig::new(vec![figure()], Settings::default());
    rig.sync(0.0)
        .send(position(PLAYER, beside_home(5.0, 0.0), 40, |it| it.teleport_stamp = Stamp(3)))
        .step();
    assert!(rig.sim.scene().viewer.is_none());
    rig.send(event(EventBody::ContainerClosed(A))).step();
    assert_eq!(
        (rig.sim.player(), viewer(&rig).x, rig.sim.tiers().count()),
        (Some(PLAYER), 5.0, 17 * 17)
    );

    rig.send(portal_space(4))
        .send(teleport(dungeon(), 4))
        .send(state(PLAYER, PhysicsState::GRAVITY, 9))
        .step();
    assert_eq!(rig.list("player_moved", &["how"]), ["login", "teleport"]);
    assert_eq!((rig.sim.in_portal_space(), rig.sim.gauges().objects), (false, 0));
}

#[test]
fn a_second_login_starts_from_nothing() {
    let character_list = Message::Other(Other { opcode: Opcode(0xF658), body: Vec::new() });
    for leaving in [Message::LogOff, character_list] {
        let mut rig = logged_in();
        rig.send(create(A, home(), |_| {})).send(play(B, 1)).step();
        rig.send(leaving).send(report(home(), 0)).send(event(EventBody::ContainerClosed(A))).step();
        assert_eq!(
            (rig.sim.player(), rig.sim.gauges().actors, rig.sim.tiers().count()),
            (None, 0, 0)
        );

        rig.send(Message::PlayerCreate(PlayerCreate { guid: B }))
            .send(create(B, east(30), |_| {}))
            .step();
        assert_eq!(
            rig.sim.objects().map(|it| (it.guid, it.is_player)).collect::<Vec<_>>(),
            [(B, true)]
        );
        assert_eq!(rig.list("sky_state", &["running"]), ["true", "false", "true"]);
        assert_eq!(
            rig.of_kind("script_refused").count(),
            0,
            "a message of the first login was replayed"
        );
    }
}
