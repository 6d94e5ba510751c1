//! What holds for any traffic and any content.

use std::collections::BTreeSet;

use acreplay_content::{HookKind, Record, SkyObject};
use acreplay_protocol::*;
use acreplay_sim::{Owner, Presence, Rules};
use proptest::prelude::*;
use proptest::sample::select;

use crate::records::*;
use crate::rig::*;
use crate::wire::*;

fn number() -> impl Strategy<Value = f32> + Clone {
    prop_oneof![6 => 0.0f32..2.0, 1 => select(vec![0.0, -1.0, 1e30, f32::NAN, f32::INFINITY, f32::NEG_INFINITY])]
}

fn hook() -> impl Strategy<Value = (f64, HookKind)> {
    let kinds = (0u32..3, number(), number()).prop_flat_map(|(id, a, b)| {
        select(vec![
            emit(id),
            HookKind::CreateBlockingParticle(particles(id)),
            HookKind::StopParticle { emitter_id: id },
            HookKind::DestroyParticle { emitter_id: id },
            call(id, a + 0.05),
            HookKind::Scale { end: a, seconds: b },
            HookKind::TransparentPart { part: id, start: a, end: b, seconds: b },
            HookKind::SetOmega { omega: [a, b, 0.0].into() },
            HookKind::DefaultScriptPart { part: id },
        ])
    });
    (number().prop_map(f64::from), kinds)
}

fn content() -> impl Strategy<Value = Vec<Record>> {
    let scripts = prop::collection::vec(prop::collection::vec(hook(), 0..4), 3);
    (scripts, [number(), number(), number(), number()], -1..4).prop_map(
        |(scripts, [a, b, c, d], count)| {
            let mut records = [crate::motion::walker(), dungeon_block()].concat();
            records.extend((0..).zip(&scripts).map(|(number, hooks)| script(number, hooks)));
            records.push(info(|it| {
                [it.birthrate, it.lifespan, it.lifespan_rand, it.total_seconds] =
                    [a, b, c, d].map(f64::from);
                (it.initial_particles, it.total_particles) = (count, count - 1);
            }));
            let object = SkyObject {
                model: FIGURE,
                pes: script_id(0),
                begin_time: a,
                end_time: b,
                ..SkyObject::default()
            };
            records.push(sky(
                vec![object],
                vec![keyframe(c, |it| it.dir_heading = a), keyframe(d, |_| {})],
            ));
            records
        },
    )
}

fn message() -> impl Strategy<Value = Message> {
    let guid = || select(vec![PLAYER, A, B, Guid(1), Guid(2)]);
    let cells = vec![
        0xA9B4_0001,
        0xA9B4_0100,
        0xAAB4_0001,
        0xB9B4_0001,
        0x0125_0100,
        0x0125_0102,
        u32::MAX,
        0,
    ];
    (guid(), guid(), select(cells), number(), 0u16..6, 0u16..2).prop_flat_map(
        |(one, other, cell, x, stamp, instance)| {
            let place = at(cell, x * 90.0, 0.0);
            let put = PutInContainer { item: one, container: other, ..PutInContainer::default() };
            let path =
                MoveTo { cell: place.cell, origin: place.origin, speed: x, ..MoveTo::default() };
            let walk =
                MotionState { forward: Some(5), forward_speed: Some(x), ..MotionState::default() };
            select(vec![
                create(one, place, |it| it.physics.stamps.instance = Stamp(instance)),
                create(one, place, |it| it.physics.fields.velocity = Some([x; 3])),
                create(one, place, held_by(other)),
                create(one, place, |it| {
                    it.physics.fields.children = Some(vec![Attachment { guid: other, location: 1 }])
                }),
                position(one, place, stamp, |it| it.teleport_stamp = Stamp(stamp / 2)),
                teleport(place, stamp),
                report(place, stamp),
                parent(one, other, stamp),
                delete(one, instance),
                state(one, PhysicsState(u32::from(instance) * 0x4000), stamp),
                event(EventBody::PutInContainer(put)),
                event(EventBody::ItemDropped(one)),
                event(EventBody::ContainerClosed(one)),
                event(EventBody::InventoryRemove(one)),
                movement(one, stamp, MovementKind::MoveToObject { target: other, path }),
                movement(
                    one,
                    stamp,
                    MovementKind::Motion { state: walk, commands: vec![], sticks_to: None },
                ),
                play(one, u32::from(stamp % 3)),
                play(PLAYER, u32::from(stamp % 3)),
                Message::PlayerCreate(PlayerCreate { guid: one }),
                if stamp == 0 { Message::LogOff } else { play(other, 0) },
            ])
        },
    )
}

fn check_consistency(rig: &Rig) {
    let (scene, gauges) = (rig.sim.scene(), rig.sim.gauges());
    let drawn: Vec<Owner> = scene.entities.iter().map(|entity| entity.owner).collect();
    let present = rig
        .sim
        .objects()
        .filter(|it| matches!(it.presence, Presence::Drawn | Presence::Placeholder));
    assert_eq!(drawn, present.map(|it| Owner::Object(it.guid)).collect::<Vec<_>>());
    assert_eq!(gauges.emitters, rig.sim.emitters().count());
    assert_eq!(gauges.particles, rig.sim.emitters().map(|it| it.particles).sum::<usize>());
    let near: BTreeSet<_> =
        rig.sim.tiers().filter(|it| it.1 == acreplay_sim::Tier::Near).map(|it| it.0).collect();
    for object in rig.sim.objects() {
        let has_entity = !matches!(object.presence, Presence::NoEntity(_));
        let loaded = object.cell.is_some_and(|cell| near.contains(&cell.landblock()));
        assert!(has_entity || !loaded, "{object:?} was not rehydrated");
        assert!(loaded || !has_entity, "{object:?} outlived its block");
    }
}

proptest! {
    #![proptest_config(acreplay_testkit::seeded(200))]

    #[test]
    fn any_traffic_keeps_the_books_straight_and_resumes_from_any_snapshot(
        records in content(),
        traffic in prop::collection::vec((message(), select(vec![0u64, 0, 1, 2, 15])), 1..40),
        snapshot_at in any::<prop::sample::Index>(),
        retail in any::<bool>(),
    ) {
        let settings = settings(|it| {
            it.rules = if retail { Rules::Retail } else { Rules::Acdream };
            (it.near_radius, it.far_radius) = (1, 1);
        });
        let (mut rig, mut unwatched) = (Rig::at_home(records.clone(), settings), Rig::at_home(records, settings));
        for (index, (message, pause)) in traffic.iter().enumerate() {
            if index == snapshot_at.index(traffic.len()) {
                unwatched.sim = rig.sim.clone();
            }
            for rig in [&mut rig, &mut unwatched] {
                rig.send(message.clone());
                (0..*pause).for_each(|_| _ = rig.step());
            }
            check_consistency(&rig);
        }
        prop_assert_eq!(rig.step().sim.digests(), unwatched.step().sim.digests());

        for (id, event) in (1u64..).zip(&rig.events) {
            let is_root = event["kind"] == "message" || event["kind"] == "clock_sync";
            prop_assert_eq!(&event["id"], id);
            prop_assert_eq!(event["cause"].as_u64().is_some_and(|cause| (1..id).contains(&cause)), !is_root);
        }
        let alive = rig.of_kind("emitter_created").count() - rig.of_kind("emitter_removed").count();
        prop_assert_eq!(alive, rig.sim.gauges().emitters);
    }
}
