//! A particle's path: a closed form of its age.

use std::f32::consts::PI;

use acreplay_content::{Frame, ParticleEmitterInfo, ParticleType};
use glam::{Quat, Vec3};
use libm::{cosf, sinf};

use crate::place::{EPSILON, lerp};
use crate::random::Random;
use crate::{Material, Part};

/// The first draw of a birth, in seconds.
pub(super) fn lifespan(info: &ParticleEmitterInfo, random: &mut Random) -> f64 {
    (info.lifespan + f64::from(random.signed()) * info.lifespan_rand).max(0.0)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Path {
    lifespan: f32,
    /// At birth and at death.
    translucency: (f32, f32),
    scale: (f32, f32),
    offset: Vec3,
    a: Vec3,
    b: Vec3,
    c: Vec3,
}

impl Path {
    /// Makes a birth's draws in the client's order. `parent` is the parent's rotation at birth.
    pub(super) fn draw(
        info: &ParticleEmitterInfo,
        hook_origin: Vec3,
        parent: Quat,
        mut random: Random,
    ) -> Self {
        let lifespan = lifespan(info, &mut random) as f32;
        let mut vary = |value: f32, by: f32, low: f32, high: f32| {
            (value + random.signed() * by).clamp(low, high)
        };
        let last = vary(info.final_trans, info.trans_rand, 0.0, 1.0);
        let translucency = (vary(info.start_trans, info.trans_rand, 0.0, 1.0), last);
        let last = vary(info.final_scale, info.scale_rand, 0.1, 10.0);
        let scale = (vary(info.start_scale, info.scale_rand, 0.1, 10.0), last);
        let mut c = info.c * random.between(info.min_c, info.max_c);
        let mut b = info.b * random.between(info.min_b, info.max_b);
        let mut a = info.a * random.between(info.min_a, info.max_a);
        let mut offset = parent * (hook_origin + scatter(info, &mut random));
        match info.particle_type {
            ParticleType::LocalVelocity
            | ParticleType::ParabolicLVGA
            | ParticleType::ParabolicLVGAGR
            | ParticleType::Swarm => a = parent * a,
            ParticleType::ParabolicLVLA => (a, b) = (parent * a, parent * b),
            ParticleType::ParabolicLVLALR => (a, b, c) = (parent * a, parent * b, parent * c),
            ParticleType::Implode => offset *= c,
            ParticleType::Explode => {
                let (alpha, beta) = (random.between(-PI, PI), random.between(-PI, PI));
                let toward =
                    Vec3::new(cosf(alpha) * cosf(beta), sinf(alpha) * cosf(beta), sinf(beta));
                c = direction(c * toward).unwrap_or_default();
            }
            _ => {}
        }
        Self { lifespan, translucency, scale, offset, a, b, c }
    }

    fn displacement(&self, kind: ParticleType, t: f32) -> Vec3 {
        let Self { a, b, c, offset, .. } = *self;
        match kind {
            ParticleType::Still | ParticleType::Other(_) => Vec3::ZERO,
            ParticleType::LocalVelocity | ParticleType::GlobalVelocity => a * t,
            ParticleType::ParabolicLVGA
            | ParticleType::ParabolicLVGAGR
            | ParticleType::ParabolicLVLA
            | ParticleType::ParabolicLVLALR
            | ParticleType::ParabolicGVGA
            | ParticleType::ParabolicGVGAGR => a * t + b * (t * t / 2.0),
            ParticleType::Swarm => {
                a * t + c * Vec3::new(cosf(b.x * t), sinf(b.y * t), cosf(b.z * t))
            }
            ParticleType::Explode => (c * a.x + Vec3::Z * a.z) * t + b * (t * t),
            ParticleType::Implode => offset * cosf(a.x * t) + b * (t * t),
        }
    }

    pub(super) fn part_at(&self, age: f32, parent: Frame, info: &ParticleEmitterInfo) -> Part {
        let origin = parent.origin + self.offset + self.displacement(info.particle_type, age);
        let rotation = match info.particle_type {
            ParticleType::ParabolicLVGAGR
            | ParticleType::ParabolicLVLALR
            | ParticleType::ParabolicGVGAGR => {
                parent.rotation * Quat::from_scaled_axis(self.c * age)
            }
            _ => Quat::IDENTITY,
        };
        let life = (age / self.lifespan).min(1.0);
        let translucency = lerp(self.translucency.0, self.translucency.1, life);
        Part {
            scale: Vec3::splat(lerp(self.scale.0, self.scale.1, life)),
            material: Material { translucency, ..Material::default() },
            ..Part::new(info.hardware_gfxobj, Frame { origin, rotation })
        }
    }
}

/// The offset lies across `offset_dir`, not along it.
fn scatter(info: &ParticleEmitterInfo, random: &mut Random) -> Vec3 {
    let (z, y, x) = (random.signed(), random.signed(), random.signed());
    let any = Vec3::new(x, y, z);
    direction(any - info.offset_dir * info.offset_dir.dot(any))
        .map_or(Vec3::ZERO, |across| across * random.between(info.min_offset, info.max_offset))
}

fn direction(vector: Vec3) -> Option<Vec3> {
    let length = vector.length();
    (length >= EPSILON).then(|| vector / length)
}
