//! A burst of particles for each script that the server asks for.

use std::f32::consts::TAU;
use std::time::{Duration, Instant};

use glam::{Vec2, Vec3};

use crate::models::bright_colour;

const PARTICLES_A_BURST: usize = 48;
const LIFETIME: Duration = Duration::from_secs(2);
const GRAVITY: f32 = 1.2;

/// A glowing dot, as the shader takes it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Particle {
    pub(crate) at: Vec3,
    colour: Vec3,
}

struct Burst {
    began: Instant,
    origin: Vec3,
    colour: Vec3,
    velocities: [Vec3; PARTICLES_A_BURST],
}

#[derive(Default)]
pub(crate) struct Effects {
    bursts: Vec<Burst>,
}

impl Effects {
    pub(crate) fn play(&mut self, script: u32, origin: Vec3, now: Instant) {
        let mut random = fastrand::Rng::with_seed(getrandom::u64().unwrap_or_default());
        let velocities = std::array::from_fn(|_| {
            let outwards = Vec2::from_angle(random.f32() * TAU) * (0.3 + random.f32());
            outwards.extend(0.6 + 1.8 * random.f32())
        });
        let colour = bright_colour(script).into();
        self.bursts.push(Burst { began: now, origin: origin + Vec3::Z, colour, velocities });
    }

    pub(crate) fn remove_finished(&mut self, now: Instant) {
        self.bursts.retain(|burst| now - burst.began < LIFETIME);
    }

    pub(crate) fn particles(&self, now: Instant) -> impl Iterator<Item = Particle> {
        self.bursts.iter().flat_map(move |burst| {
            let age = (now - burst.began).as_secs_f32();
            let middle = burst.origin - Vec3::Z * GRAVITY * age * age / 2.0;
            let colour = burst.colour * 2.0 * (1.0 - age / LIFETIME.as_secs_f32());
            burst.velocities.map(|velocity| Particle { at: middle + velocity * age, colour })
        })
    }
}
