//! How an emitter gives birth, and how its particles move.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::RecordId;
use crate::codec::{layout, open_enum};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ParticleEmitterInfo {
    pub id: RecordId,
    /// Stored, and ignored by the client.
    pub unused: u32,
    pub emitter_type: EmitterType,
    pub particle_type: ParticleType,
    /// For the software renderer, which is gone.
    pub software_gfxobj: RecordId,
    /// The mesh that is drawn.
    pub hardware_gfxobj: RecordId,
    /// Seconds or metres between births.
    pub birthrate: f64,
    pub max_particles: i32,
    pub initial_particles: i32,
    pub total_particles: i32,
    pub total_seconds: f64,
    pub lifespan: f64,
    pub lifespan_rand: f64,
    pub offset_dir: Vec3,
    pub min_offset: f32,
    pub max_offset: f32,
    pub a: Vec3,
    pub min_a: f32,
    pub max_a: f32,
    pub b: Vec3,
    pub min_b: f32,
    pub max_b: f32,
    pub c: Vec3,
    pub min_c: f32,
    pub max_c: f32,
    pub start_scale: f32,
    pub final_scale: f32,
    pub scale_rand: f32,
    pub start_trans: f32,
    pub final_trans: f32,
    pub trans_rand: f32,
    /// Whether live particles follow their parent.
    pub parent_local: bool,
}
layout!(record ParticleEmitterInfo:
    unused, emitter_type, particle_type, software_gfxobj, hardware_gfxobj, birthrate,
    max_particles, initial_particles, total_particles, total_seconds, lifespan, lifespan_rand,
    offset_dir, min_offset, max_offset, a, min_a, max_a, b, min_b, max_b, c, min_c, max_c,
    start_scale, final_scale, scale_rand, start_trans, final_trans, trans_rand, parent_local
);

open_enum! {
    EmitterType: u32 {
        ByTime = 1,
        ByDistance = 2,
    }
}

open_enum! {
    /// In the parabolic names, L is local, G global, V velocity, A acceleration and R rotation.
    ParticleType: u32 {
        Still = 1,
        LocalVelocity = 2,
        ParabolicLVGA = 3,
        ParabolicLVGAGR = 4,
        Swarm = 5,
        Explode = 6,
        Implode = 7,
        ParabolicLVLA = 8,
        ParabolicLVLALR = 9,
        ParabolicGVGA = 10,
        ParabolicGVGAGR = 11,
        GlobalVelocity = 12,
    }
}
