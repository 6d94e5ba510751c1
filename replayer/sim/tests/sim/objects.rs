use acreplay_protocol::*;
use acreplay_sim::{Limit, Settings};

use crate::records::*;
use crate::rig::*;
use crate::wire::*;

/// Object A is 10 m east of the player, with every stamp at 5 but its instance.
fn with_a() -> Rig {
    let mut rig = Rig::at_home(vec![figure()], Settings::default());
    rig.send(described(0, 5, 10.0)).step();
    rig
}

fn described(instance: u16, others: u16, x: f32) -> Message {
    create(A, beside_home(x, 0.0), |it| {
        let stamps = &mut it.physics.stamps;
        stamps.instance = Stamp(instance);
        (stamps.position, stamps.movement, stamps.state) =
            (Stamp(others), Stamp(others), Stamp(others));
        (stamps.vector, stamps.appearance, stamps.server_control) =
            (Stamp(others), Stamp(others), Stamp(others));
        it.weenie.name = format!("at {x}");
    })
}

fn wire_x(rig: &Rig) -> f32 {
    rig.sim.object(A).unwrap().position.unwrap().x
}

/// What became of one message.
fn outcome(message: Message) -> String {
    let mut rig = with_a();
    let before = rig.events.len();
    rig.send(message).step();
    let event = &rig.events[before + 1];
    let detail = event["reason"].as_str().or(event["change"].as_str()).unwrap_or_default();
    format!("{} {detail}", event["kind"].as_str().unwrap()).trim().to_owned()
}

#[test]
fn the_staleness_rules() {
    let to = beside_home(20.0, 0.0);
    let pickup = |stamp| {
        Message::PickupEvent(PickupEvent {
            guid: A,
            instance: Stamp(0),
            position_stamp: Stamp(stamp),
        })
    };
    let vector = |stamp| {
        Message::VectorUpdate(VectorUpdate {
            guid: A,
            vector_stamp: Stamp(stamp),
            ..Default::default()
        })
    };
    let looks = |stamp| {
        Message::ObjDescEvent(ObjDescEvent {
            guid: A,
            appearance_stamp: Stamp(stamp),
            ..Default::default()
        })
    };
    let moves = |stamp, control| {
        let (movement_stamp, server_control_stamp) = (Stamp(stamp), Stamp(control));
        let update = MovementUpdate { movement_stamp, server_control_stamp, ..Default::default() };
        Message::MovementEvent(MovementEvent { guid: A, instance: Stamp(0), update })
    };
    let stale = "message_ignored stale_stamp";
    let cases = [
        (position(A, to, 6, |_| {}), "object_updated position"),
        (position(A, to, 5, |_| {}), stale),
        (position(A, to, 0x8004, |_| {}), "object_updated position"),
        (position(A, to, 0x8005, |_| {}), stale),
        (position(A, to, 6, |it| it.on_ground = false), "message_ignored not_on_ground"),
        (
            position(A, to, 6, |it| (it.on_ground, it.teleport_stamp) = (false, Stamp(1))),
            "object_updated teleport",
        ),
        (
            position(A, to, 6, |it| it.teleport_stamp = Stamp(0xFFFF)),
            "message_ignored older_teleport",
        ),
        (position(A, to, 6, |it| it.instance = Stamp(0xFFFF)), "message_ignored older_instance"),
        (position(A, to, 6, |it| it.instance = Stamp(1)), "message_held"),
        (position(B, to, 6, |_| {}), "message_held"),
        (described(0, 5, 20.0), "object_updated description"),
        (described(1, 0, 20.0), "object_removed replaced"),
        (described(0xFFFF, 9, 20.0), "message_ignored older_instance"),
        (delete(A, 0), "object_removed deleted"),
        (delete(A, 0xFFFF), "message_ignored older_instance"),
        (delete(PLAYER, 0), "message_ignored is_player"),
        (pickup(6), "object_updated pickup"),
        (pickup(5), stale),
        (parent(PLAYER, A, 6), "object_updated parent"),
        (parent(PLAYER, A, 5), stale),
        (parent(B, A, 6), "message_held"),
        (parent(A, A, 6), "message_ignored parent_loop"),
        (state(A, PhysicsState::HIDDEN, 6), "object_updated hidden"),
        (state(A, PhysicsState::HIDDEN, 5), stale),
        (vector(6), "object_updated vector"),
        (vector(4), stale),
        (looks(6), "object_updated appearance"),
        (looks(5), stale),
        (moves(6, 5), "object_updated movement"),
        (moves(5, 6), stale),
        (moves(6, 4), "message_ignored older_server_control"),
        (play(B, 1), "message_held"),
        (Message::Sound(Sound { guid: A, ..Sound::default() }), "sound"),
        (Message::PlayerCreate(PlayerCreate { guid: A }), "message_ignored player_already_set"),
        (Message::InventoryRemove(InventoryRemove { guid: A }), "object_removed inventory_removed"),
    ];
    for (message, expected) in cases {
        assert_eq!(outcome(message.clone()), expected, "{message:?}");
    }
}

#[test]
fn a_second_create_of_one_instance_goes_by_each_stamp() {
    let mut rig = with_a();
    rig.send(described(0, 5, 20.0)).step();
    assert_eq!((wire_x(&rig), &*rig.sim.object(A).unwrap().name), (10.0, "at 20"));
    assert_eq!(wire_x(rig.send(described(0, 6, 30.0)).step()), 30.0);
    assert_eq!(rig.list("entity_built", &["guid"]), ["0x50000001", "0x8000000A"]);
}

#[test]
fn update_object_creates_anew_whatever_the_stamps() {
    let Message::CreateObject(description) = described(0xFFFF, 0, 40.0) else { unreachable!() };
    let mut rig = with_a();
    assert_eq!(wire_x(rig.send(Message::UpdateObject(description)).step()), 40.0);
    assert_eq!(rig.list("object_removed", &["reason"]), ["replaced"]);
}

#[test]
fn held_messages_apply_in_order_after_their_create() {
    let mut rig = with_a();
    let later = |x, stamp| position(A, beside_home(x, 0.0), stamp, |it| it.instance = Stamp(1));
    rig.send(later(60.0, 2)).send(later(50.0, 1)).step();
    assert_eq!(wire_x(&rig), 10.0);
    assert_eq!(wire_x(rig.send(described(1, 0, 20.0)).step()), 60.0);
    assert_eq!(rig.chain("message_ignored"), ["message_ignored", "message_held", "message"]);
}

#[test]
fn held_messages_are_capped() {
    let mut rig = with_a();
    for _ in 0..Limit::HeldMessages.cap() + 2 {
        rig.send(play(B, 1));
    }
    assert_eq!(rig.step().list("limit_reached", &["limit"]), ["held_messages"; 2]);
}

#[test]
fn a_child_waits_for_its_parent_follows_it_and_leaves_with_it() {
    let mut rig = Rig::at_home(vec![figure()], Settings::default());
    rig.send(create(B, home(), held_by(A))).step();
    assert_eq!(rig.presence(B), "unknown");
    rig.send(create(A, beside_home(10.0, 0.0), |it| it.physics.fields.scale = Some(2.0))).step();
    // The hand is 2 m up and 1 m ahead, at twice the size.
    near(rig.origin(B), [10.0, 2.0, 4.0]);

    rig.send(position(A, east(9), 1, |_| {})).step();
    assert_eq!([A, B].map(|guid| rig.presence(guid)), ["block_not_near"; 2]);
    rig.send(position(A, home(), 2, |_| {})).send(state(A, PhysicsState::HIDDEN, 1)).step();
    assert_eq!([A, B].map(|guid| rig.presence(guid)), ["hidden"; 2]);
    assert_eq!(rig.send(delete(A, 0)).step().presence(B), "no_position");
}

#[test]
fn a_position_detaches_a_child() {
    let mut rig = with_a();
    rig.send(parent(PLAYER, A, 6)).step();
    assert_eq!(rig.sim.object(A).unwrap().parent, Some(PLAYER));
    rig.send(create(B, home(), held_by(A)))
        .send(parent(B, A, 7))
        .send(parent(A, PLAYER, 1))
        .send(position(A, beside_home(3.0, 0.0), 7, |_| {}))
        .step();
    assert_eq!(rig.list("message_ignored", &["reason"]), ["parent_loop", "is_player"]);
    assert_eq!((rig.sim.object(A).unwrap().parent, rig.origin(A).x), (None, 3.0));
}

#[test]
fn into_a_container_and_out_again() {
    let mut rig = with_a();
    let put = PutInContainer { item: A, container: PLAYER, ..PutInContainer::default() };
    assert_eq!(rig.send(event(EventBody::PutInContainer(put))).step().presence(A), "in_container");
    assert_eq!(rig.sim.object(A).unwrap().container, Some(PLAYER));

    rig.send(event(EventBody::Wield(Wield { item: A, slot_mask: 1 }))).step();
    let object = rig.sim.object(A).unwrap();
    assert_eq!(
        (object.container, object.wielder, &*rig.presence(A)),
        (None, Some(PLAYER), "no_position")
    );

    let property = GuidProperty { guid: A, key: GuidProperty::CONTAINER, value: B, stamp: 0 };
    assert_eq!(rig.send(Message::GuidProperty(property)).step().presence(A), "in_container");
    assert_eq!(rig.send(event(EventBody::ItemDropped(A))).step().presence(A), "no_position");
    // A dropped item is still falling when its position comes.
    rig.send(position(A, home(), 6, |it| it.on_ground = false)).step();
    assert_eq!(rig.presence(A), "drawn");
}

#[test]
fn an_unknown_setup_is_a_placeholder_and_no_setup_is_nothing() {
    let mut rig = with_a();
    rig.send(create(B, home(), |it| it.physics.fields.setup = Some(DataId(0x0200_0099))));
    rig.send(create(Guid(3), home(), |it| it.physics.fields.setup = None)).step();
    assert_eq!(
        [A, B, Guid(3)].map(|guid| rig.presence(guid)),
        ["drawn", "placeholder", "no_setup"]
    );
    assert!(rig.entity(B).unwrap().parts.is_none());
    assert!(rig.list("unresolved", &["record"]).contains(&"0x02000099".to_owned()));
}

#[test]
fn an_appearance_replaces_parts_until_the_next() {
    let wear = |stamp, parts| {
        let appearance = Appearance { parts, ..Appearance::default() };
        Message::ObjDescEvent(ObjDescEvent {
            guid: A,
            appearance,
            instance: Stamp(0),
            appearance_stamp: Stamp(stamp),
        })
    };
    let first_mesh = |rig: &Rig| rig.entity(A).unwrap().parts.unwrap()[0].mesh.0;
    let mut rig = with_a();
    rig.send(wear(6, vec![PartChange { part: 0, model: DataId(0x0100_0077) }])).step();
    assert_eq!(first_mesh(&rig), 0x0100_0077);
    assert!(rig.sim.records().any(|(key, _)| key.id.0 == 0x0100_0077), "`pack` would miss it");
    assert_eq!(first_mesh(rig.send(wear(7, vec![])).step()), MESH.0);
}
