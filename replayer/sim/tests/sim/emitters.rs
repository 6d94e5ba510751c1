use acreplay_content::*;
use glam::Vec3;

use crate::records::*;
use crate::rig::*;
use crate::scripts::playing;
use crate::wire::*;

fn emitting(change: impl FnOnce(&mut ParticleEmitterInfo)) -> Rig {
    playing(vec![script(1, &[(0.0, emit(0))]), info(change)])
}

/// Births so far and live particles, of the first emitter.
fn census(rig: &mut Rig, frame: u64) -> (u64, usize) {
    let emitter = rig.run_to(frame).sim.emitters().next().unwrap();
    assert_eq!(emitter.particles, rig.sim.gauges().particles);
    (emitter.births, emitter.particles)
}

#[test]
fn by_time_a_birth_needs_more_than_the_birthrate_and_comes_once_an_update() {
    // Exactly 0.1 s is not more than 0.1 s, so those come every 8 frames.
    for (birthrate, births) in [(0.0, 60), (0.05, 30), (0.1, 15), (0.99, 2)] {
        let mut rig = emitting(|it| (it.birthrate, it.initial_particles) = (birthrate, 0));
        assert_eq!(census(&mut rig, 120).0, births, "{birthrate}");
    }
}

#[test]
fn a_full_emitter_waits_for_a_death() {
    let mut rig = emitting(|it| {
        (it.birthrate, it.max_particles, it.initial_particles, it.lifespan) = (0.0, 3, 2, 1.0)
    });
    let counts = [0, 2, 58, 60, 62, 64].map(|frame| census(&mut rig, frame));
    assert_eq!(counts, [(2, 2), (3, 3), (3, 3), (4, 2), (5, 2), (6, 3)]);
}

#[test]
fn by_distance_a_birth_needs_movement() {
    let mut rig = emitting(|it| {
        (it.emitter_type, it.birthrate, it.initial_particles) = (EmitterType::ByDistance, 2.0, 0)
    });
    assert_eq!(census(&mut rig, 600).0, 0);
    for (count, x) in (1..).zip([1.5, 2.5, 4.0, 5.0]) {
        rig.send(teleport(beside_home(x, 0.0), count)).step().step();
    }
    let trail: Vec<_> = rig.sim.scene().particles.iter().map(|it| it.part.frame.origin.x).collect();
    assert_eq!(trail, [2.5, 5.0]);
}

#[test]
fn a_finite_emitter_stops_and_is_removed_once_empty() {
    let mut by_count =
        emitting(|it| (it.birthrate, it.total_particles, it.lifespan) = (0.0, 4, 1.0));
    assert_eq!(
        by_count.run_to(200).list("emitter_stopped", &["frame", "reason"]),
        ["6 total_particles"]
    );
    assert_eq!(by_count.list("emitter_removed", &["frame", "reason", "births"]), ["66 finished 4"]);

    let mut by_age = emitting(|it| (it.total_seconds, it.lifespan) = (1.0, 0.5));
    assert_eq!(
        by_age.run_to(200).list("emitter_stopped", &["frame", "reason"]),
        ["62 total_seconds"]
    );
    assert_eq!(by_age.frames_of("emitter_removed"), [64]);
}

#[test]
fn ids_decide_what_is_replaced_blocked_stopped_and_destroyed() {
    let blocking = |id| HookKind::CreateBlockingParticle(particles(id));
    let (stop, destroy) = (
        |emitter_id| HookKind::StopParticle { emitter_id },
        |emitter_id| HookKind::DestroyParticle { emitter_id },
    );
    let hooks = [
        emit(0),
        blocking(0),
        emit(1),
        emit(1),
        blocking(1),
        blocking(2),
        stop(0),
        destroy(0),
        stop(1),
        destroy(2),
    ];
    let mut rig =
        playing(vec![script(1, &hooks.map(|hook| (0.0, hook))), info(|it| it.lifespan = 1.0)]);
    rig.run_to(100);
    let created = [
        "0xFFFF0000 false",
        "0xFFFF0001 true",
        "0x00000001 false",
        "0x00000001 false",
        "0x00000002 true",
    ];
    assert_eq!(rig.list("emitter_created", &["emitter", "blocking"]), created);
    assert_eq!(rig.list("emitter_refused", &["reason"]), ["blocked"]);
    let removed = ["0 0x00000001 replaced", "0 0x00000002 destroyed", "60 0x00000001 finished"];
    assert_eq!(rig.list("emitter_removed", &["frame", "emitter", "reason"]), removed);
}

#[test]
fn creation_needs_the_record_and_a_mesh() {
    let mut missing = playing(vec![script(1, &[(0.0, emit(0))])]);
    assert_eq!(missing.step().list("emitter_refused", &["reason"]), ["unresolved"]);
    let mut meshless = emitting(|it| it.hardware_gfxobj = RecordId::NONE);
    assert_eq!(meshless.step().list("emitter_refused", &["reason"]), ["no_mesh"]);
}

#[test]
fn a_particle_flood_is_capped() {
    let mut rig = emitting(|it| (it.max_particles, it.initial_particles) = (i32::MAX, i32::MAX));
    assert_eq!(census(&mut rig, 10).1, 2000);
    assert_eq!(rig.list("limit_reached", &["limit"]), ["emitter_particles"]);
}

/// Object A, at home, runs the emitter.
fn watched(mut records: Vec<Record>) -> Rig {
    records.extend([figure(), script(1, &[(0.0, emit(0))])]);
    let mut rig = Rig::at_home(records, Default::default());
    rig.send(create(A, home(), |_| {})).send(play(A, 1));
    rig
}

#[test]
fn the_draw_distance_comes_from_the_meshs_levels() {
    let cases: [(&[f32], f32); 4] =
        [(&[], 100.0), (&[30.0], 30.0), (&[30.0, 60.0], 30.0), (&[30.0, 60.0, 90.0], 60.0)];
    for (levels, expected) in cases {
        let id = if levels.is_empty() { RecordId::NONE } else { RecordId(0x1100_0001) };
        let mut records =
            vec![info(|_| {}), GfxObj { id: MESH, degrade_info: id, ..GfxObj::default() }.into()];
        let levels =
            levels.iter().map(|&max| DegradeLevel { max, ..DegradeLevel::default() }).collect();
        records.extend(id.some().map(|id| DegradeInfo { id, levels }.into()));
        let mut rig = watched(records);
        for (count, distance, shown) in [(1, expected - 1.0, 1), (2, expected + 1.0, 0)] {
            rig.send(teleport(beside_home(distance, 0.0), count)).step().step();
            assert_eq!(rig.sim.scene().particles.len(), shown, "{distance}");
        }
    }
}

#[test]
fn out_of_range_a_persistent_emitter_freezes_and_a_finite_one_ages() {
    let away = |total_seconds| {
        let rising = info(|it| {
            (it.particle_type, it.a, it.birthrate, it.lifespan) =
                (ParticleType::GlobalVelocity, Vec3::Z, 0.99, 5.0);
            it.total_seconds = total_seconds;
        });
        let mut rig = watched(vec![rising]);
        rig.run_to(89)
            .send(teleport(beside_home(150.0, 0.0), 1))
            .run_to(689)
            .send(teleport(home(), 2));
        let counts = census(&mut rig, 690);
        assert_eq!(rig.list("emitter_range", &["frame", "in_range"]), ["90 false", "690 true"]);
        (counts, rig.sim.scene().particles.first().map(|it| it.part.frame.origin.z))
    };
    assert_eq!(away(0.0), ((2, 2), Some(1.5)));
    assert_eq!(away(60.0), ((12, 0), None));
}

#[test]
fn one_extra_emitter_changes_no_other() {
    let particles_of = |hooks: &[(f64, HookKind)]| {
        let scattered = info(|it| {
            (it.birthrate, it.max_offset, it.lifespan, it.lifespan_rand) = (0.1, 5.0, 1.0, 0.5)
        });
        let mut rig = playing(vec![script(1, hooks), scattered]);
        rig.run_to(200)
            .sim
            .scene()
            .particles
            .iter()
            .map(|it| it.part.frame.origin)
            .collect::<Vec<_>>()
    };
    let alone = particles_of(&[(0.0, emit(0))]);
    let higher =
        HookKind::CreateParticle(CreateParticle { offset: Frame::at(Vec3::Z), ..particles(0) });
    let joined = particles_of(&[(0.0, higher), (0.0, emit(0))]);
    assert!(alone.len() > 3 && joined.len() > alone.len() && joined.ends_with(&alone));
    // An exact twin scatters in its own way.
    let twins = particles_of(&[(0.0, emit(0)), (0.0, emit(0))]);
    assert!(twins.starts_with(&alone) && !alone.contains(&twins[alone.len()]));
}
