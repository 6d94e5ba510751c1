use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, PI};

use acreplay_content::{CreateParticle, Frame, HookKind, ParticleEmitterInfo, ParticleType};
use acreplay_protocol::Quaternion;
use acreplay_sim::{Part, Settings};
use glam::Vec3;

use crate::records::*;
use crate::rig::*;
use crate::wire::*;

/// The parent is at (10, 0, 0), turned a quarter to the left: R takes (x, y, z) to (-y, x, z). The
/// hook's origin is (1, 0, 0), so P + O is (10, 1, 0).
fn start(part: i32, change: impl FnOnce(&mut ParticleEmitterInfo)) -> Rig {
    let hook = CreateParticle { part, offset: Frame::at(Vec3::X), ..particles(0) };
    let records = vec![figure(), script(1, &[(0.0, HookKind::CreateParticle(hook))]), info(change)];
    let mut place = beside_home(10.0, 0.0);
    place.rotation = Quaternion { w: FRAC_1_SQRT_2, x: 0.0, y: 0.0, z: FRAC_1_SQRT_2 };
    let mut rig = Rig::at_home(records, Settings::default());
    rig.send(create(A, place, |_| {})).send(play(A, 1));
    rig
}

fn at_two_seconds(change: impl FnOnce(&mut ParticleEmitterInfo)) -> Vec<Part> {
    start(-1, change).run_to(120).sim.scene().particles.iter().map(|it| it.part).collect()
}

fn moving(kind: ParticleType, [a, b, c]: [[f32; 3]; 3]) -> Vec<Part> {
    at_two_seconds(|it| {
        (it.particle_type, it.a, it.b, it.c) = (kind, a.into(), b.into(), c.into());
        it.initial_particles = 50;
    })
}

#[test]
fn every_type_is_where_its_formula_puts_it() {
    use ParticleType::*;
    // At t = 2: A t is (2, 4, 6), or (-4, 2, 6) turned; B t²/2 is (8, 0, -2), or (0, 8, -2) turned.
    let abc = [[1.0, 2.0, 3.0], [4.0, 0.0, -1.0], [0.0; 3]];
    let cases = [
        (Still, abc, [10.0, 1.0, 0.0]),
        (LocalVelocity, abc, [6.0, 3.0, 6.0]),
        (ParabolicLVGA, abc, [14.0, 3.0, 4.0]),
        (ParabolicLVGAGR, abc, [14.0, 3.0, 4.0]),
        (ParabolicLVLA, abc, [6.0, 11.0, 4.0]),
        (ParabolicLVLALR, abc, [6.0, 11.0, 4.0]),
        (ParabolicGVGA, abc, [20.0, 5.0, 4.0]),
        (ParabolicGVGAGR, abc, [20.0, 5.0, 4.0]),
        (GlobalVelocity, abc, [12.0, 5.0, 6.0]),
        // (-4, 2, 6) + (5 cos π, 6 sin π/2, 7 cos 2π)
        (Swarm, [abc[0], [FRAC_PI_2, FRAC_PI_4, PI], [5.0, 6.0, 7.0]], [1.0, 9.0, 13.0]),
        // With C at 0, D is 0: (0, 0, 3) t + B t²
        (Explode, abc, [26.0, 1.0, 2.0]),
        // O becomes (0, 3, 0); O + O cos 2π/3 + B t²
        (Implode, [[PI / 3.0, 0.0, 0.0], abc[1], [2.0, 3.0, 4.0]], [26.0, 1.5, -4.0]),
    ];
    for (kind, vectors, expected) in cases {
        let found = moving(kind, vectors)[0].frame.origin;
        assert!(found.abs_diff_eq(expected.into(), 1e-3), "{kind:?}: {found}");
    }
}

#[test]
fn an_explosion_flies_out_at_the_speed_of_a_x_in_the_plane_of_c() {
    let parts = moving(ParticleType::Explode, [[3.0, 9.0, 0.0], [0.0; 3], [5.0, 1.0, 0.0]]);
    let flights: Vec<Vec3> =
        parts.iter().map(|it| it.frame.origin - Vec3::new(10.0, 1.0, 0.0)).collect();
    for flight in &flights {
        near(Vec3::new(flight.length(), 0.0, flight.z), [6.0, 0.0, 0.0]);
    }
    assert!(flights.iter().any(|it| it.x > 3.0) && flights.iter().any(|it| it.x < -3.0));
}

#[test]
fn three_types_spin_from_the_parents_orientation() {
    use ParticleType::*;
    // C t is a quarter turn about x, or about y once it is turned. R then applies to the result.
    let cases = [
        (ParabolicLVGAGR, [1.0, 0.0, 0.0]),
        (ParabolicGVGAGR, [1.0, 0.0, 0.0]),
        (ParabolicLVLALR, [0.0, 1.0, 0.0]),
        (ParabolicLVGA, [0.0, 0.0, 1.0]),
    ];
    for (kind, up) in cases {
        near(
            moving(kind, [[0.0; 3], [0.0; 3], [FRAC_PI_4, 0.0, 0.0]])[0].frame.rotation * Vec3::Z,
            up,
        );
    }
}

#[test]
fn scale_and_translucency_run_over_the_lifespan() {
    let part = at_two_seconds(|it| {
        (it.lifespan, it.start_scale, it.final_scale, it.start_trans, it.final_trans) =
            (8.0, 2.0, 50.0, 0.2, 1.0);
    })[0];
    // The final scale is clamped to 10.
    close(part.scale.x, 4.0);
    close(part.material.translucency, 0.4);
    assert!(at_two_seconds(|it| (it.start_trans, it.final_trans) = (1.0, 1.0)).is_empty());
}

#[test]
fn offsets_lie_across_their_direction_and_draws_stay_in_bounds() {
    let parts = at_two_seconds(|it| {
        (it.initial_particles, it.offset_dir, it.min_offset, it.max_offset) =
            (100, Vec3::Z, 2.0, 3.0);
        (it.particle_type, it.a, it.min_a, it.max_a) =
            (ParticleType::GlobalVelocity, Vec3::Z, 1.0, 2.0);
    });
    let spread = |value: fn(Vec3) -> f32| {
        let values = parts.iter().map(|it| value(it.frame.origin - Vec3::new(10.0, 1.0, 0.0)));
        (values.clone().fold(f32::MAX, f32::min), values.fold(f32::MIN, f32::max))
    };
    assert!(matches!(spread(|it| it.truncate().length()), (1.999..2.1, 2.9..3.001)));
    assert!(matches!(spread(|it| it.z), (2.0..2.2, 3.8..4.0)));
}

#[test]
fn a_particle_follows_its_part_only_if_it_is_parent_local() {
    for (parent_local, x) in [(false, 10.0), (true, 15.0)] {
        let mut rig = start(1, |it| it.parent_local = parent_local);
        rig.step().send(position(A, beside_home(15.0, 0.0), 1, |_| {})).run_to(60);
        near(rig.sim.scene().particles[0].part.frame.origin, [x, 1.0, 2.0]);
    }
}
