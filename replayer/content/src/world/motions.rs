//! The skeleton that figures and creatures share, and its animations.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, vec3};
use libm::{cosf, sinf};

use super::catalog::Catalog;
use super::mesh::pose;
use super::names;
use super::noise::{ease, mix};
use crate::{Animation, AnimationSpan, Frame, HookKind, MotionData, MotionTable, Pose, RecordId};

const TURN_RIGHT: u32 = 0x6500_000D;
const CAST: u32 = 0x4000_002B;
const WAVE: u32 = 0x1300_0087;
const FOOTSTEP: HookKind = HookKind::SoundTable { sound_type: 0x37 };

/// Metres a second, and radians a second.
const WALK_SPEED: f32 = 1.6;
const RUN_SPEED: f32 = 4.0;
const TURN_SPEED: f32 = 1.5;

pub(super) const FPS: f32 = 30.0;

/// The parts are hips, chest and head; the left and right upper arm and forearm; and the left and
/// right thigh and shin. Each has its origin at its joint, and limbs hang down from theirs.
pub(super) const PARENTS: [i32; 11] = [-1, 0, 1, 1, 3, 1, 5, 0, 7, 0, 9];
pub(super) const LEFT_FOREARM: i32 = 4;
pub(super) const RIGHT_FOREARM: i32 = 6;
pub(super) const UPPER_ARM: f32 = 0.29;
pub(super) const THIGH: f32 = 0.44;
const HIP_HEIGHT: f32 = 0.93;

/// Angles in degrees. Each limb, left then right, has a swing forward, a bend, and a spread outward.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    rise: f32,
    lean: f32,
    twist: f32,
    arms: [Vec3; 2],
    legs: [Vec3; 2],
}

impl Stance {
    fn toward(self, other: Self, weight: f32) -> Self {
        let limbs =
            |from: [Vec3; 2], to: [Vec3; 2]| [0, 1].map(|side| from[side].lerp(to[side], weight));
        Self {
            rise: mix(self.rise, other.rise, weight),
            lean: mix(self.lean, other.lean, weight),
            twist: mix(self.twist, other.twist, weight),
            arms: limbs(self.arms, other.arms),
            legs: limbs(self.legs, other.legs),
        }
    }

    pub(super) fn pose(self) -> Pose {
        let pitch = |degrees: f32| Quat::from_rotation_x(degrees.to_radians());
        let joint = |parent: Frame, offset: Vec3, turn: Quat| Frame {
            origin: parent.origin + parent.rotation * offset,
            rotation: parent.rotation * turn,
        };
        let twist = Quat::from_rotation_z(self.twist.to_radians());
        let hips = Frame::at(Vec3::Z * (HIP_HEIGHT + self.rise));
        let chest = joint(hips, Vec3::Z * 0.08, twist * pitch(-self.lean));
        let head = joint(chest, Vec3::Z * 0.5, twist.inverse() * pitch(self.lean * 0.6));
        let mut frames = vec![hips, chest, head];
        // Elbows bend forward and knees back.
        for (root, socket, length, fold, limbs) in [
            (chest, vec3(0.225, 0.0, 0.42), UPPER_ARM, 1.0, self.arms),
            (hips, vec3(0.095, 0.0, -0.02), THIGH, -1.0, self.legs),
        ] {
            for (side, angles) in [-1.0, 1.0].into_iter().zip(limbs) {
                let spread = Quat::from_rotation_y(-side * angles.z.to_radians());
                let upper = joint(root, socket.with_x(side * socket.x), pitch(angles.x) * spread);
                frames.extend([upper, joint(upper, Vec3::NEG_Z * length, pitch(fold * angles.y))]);
            }
        }
        pose(frames)
    }
}

/// Each of these gives the stance at a phase, in 0..1, of its motion.
pub(super) fn ready(phase: f32) -> Stance {
    let breath = sinf(phase * TAU);
    Stance {
        rise: 0.004 * breath,
        lean: 1.0 - breath,
        twist: 0.0,
        arms: [vec3(-4.0, 22.0 + 2.0 * breath, 9.0), vec3(2.0, 38.0 + 2.0 * breath, 11.0)],
        legs: [vec3(5.0, 5.0, 3.0), vec3(-2.0, 3.0, 4.0)],
    }
}

/// `effort` is 0 for a walk and 1 for a run.
fn stride(phase: f32, effort: f32) -> Stance {
    let sides = [phase * TAU, phase * TAU + PI];
    let leg = |angle: f32| {
        let lifted = cosf(angle + 0.45).max(0.0);
        let swing = mix(26.0, 42.0, effort) * sinf(angle) + mix(7.0, 16.0, effort);
        vec3(swing, mix(8.0, 22.0, effort) + mix(50.0, 85.0, effort) * lifted * lifted, 1.0)
    };
    let arm = |angle| vec3(-mix(18.0, 38.0, effort) * sinf(angle), mix(30.0, 75.0, effort), 9.0);
    Stance {
        rise: mix(0.022, -0.035, effort) * cosf(2.0 * sides[0]) - 0.025,
        lean: mix(3.0, 13.0, effort),
        twist: 7.0 * sinf(sides[0]),
        arms: sides.map(arm),
        legs: sides.map(leg),
    }
}

fn walk(phase: f32) -> Stance {
    stride(phase, 0.0)
}

fn run(phase: f32) -> Stance {
    stride(phase, 1.0)
}

fn turn(phase: f32) -> Stance {
    ready(0.0).toward(walk(phase), 0.4)
}

fn cast(phase: f32) -> Stance {
    let surge = 4.0 * sinf(phase * TAU);
    Stance {
        rise: -0.05,
        lean: 8.0,
        twist: -14.0,
        arms: [vec3(88.0 + surge, 12.0, 4.0), vec3(38.0 - surge, 30.0, 24.0)],
        legs: [vec3(28.0, 26.0, 5.0), vec3(-16.0, 6.0, 7.0)],
    }
}

fn wave(phase: f32) -> Stance {
    let mut raised = ready(0.0);
    raised.arms[0] = vec3(150.0, 20.0, 24.0 + 16.0 * sinf(phase * 3.0 * TAU));
    ready(0.0).toward(raised, ease(0.0, 0.2, phase) * ease(1.0, 0.8, phase))
}

/// An animation of `frames` poses, each made from its phase.
pub(super) fn animate(
    catalog: &mut Catalog,
    frames: u32,
    pose: impl Fn(f32) -> Pose + Send + Sync + 'static,
) -> RecordId {
    catalog.add(move |id| {
        let poses: Vec<_> = (0..frames).map(|frame| pose(frame as f32 / frames as f32)).collect();
        Animation { id, part_count: poses[0].frames.len() as u32, root_motion: Vec::new(), poses }
    })
}

/// The whole of an animation; backward if `fps` is negative.
pub(super) fn play(animation: RecordId, fps: f32) -> MotionData {
    let span = AnimationSpan { animation, low_frame: 0, high_frame: -1, fps };
    MotionData { animations: vec![span], ..MotionData::default() }
}

/// A table of one style.
pub(super) struct Motions {
    pub resting: u32,
    pub cycles: Vec<(u32, MotionData)>,
    /// From one motion to another.
    pub links: Vec<(u32, u32, MotionData)>,
}

impl Motions {
    pub(super) fn put(self, catalog: &mut Catalog, id: RecordId) {
        let style = MotionTable::NON_COMBAT;
        let key = |motion| MotionTable::motion_key(style, motion);
        let mut table = MotionTable {
            id,
            default_style: style,
            style_defaults: [(style, self.resting)].into(),
            cycles: self.cycles.into_iter().map(|(motion, data)| (key(motion), data)).collect(),
            modifiers: BTreeMap::new(),
            links: BTreeMap::new(),
        };
        for (from, to, data) in self.links {
            table.links.entry(key(from)).or_default().insert(to, data);
        }
        // Turning also adds to any other motion, with no animation of its own.
        if let Some(turning) = table.cycles.get(&key(TURN_RIGHT)) {
            let modifier = MotionData { omega: turning.omega, ..MotionData::default() };
            table.modifiers.insert(key(TURN_RIGHT), modifier);
        }
        catalog.put(id, move |_| table.clone());
    }
}

pub(super) fn add(catalog: &mut Catalog) {
    let resting = MotionTable::READY;
    let breathing = animate(catalog, 45, |phase| ready(phase).pose());
    let waving = animate(catalog, 48, |phase| wave(phase).pose());
    let mut motions = Motions {
        resting,
        cycles: vec![(resting, play(breathing, FPS / 2.0))],
        links: vec![(resting, WAVE, play(waving, FPS))],
    };
    for (motion, stance, frames, speed) in [
        (MotionTable::WALK, walk as fn(f32) -> Stance, 28, WALK_SPEED),
        (MotionTable::RUN, run, 20, RUN_SPEED),
        (TURN_RIGHT, turn, 24, 0.0),
        (CAST, cast, 24, 0.0),
    ] {
        let cycle = animate(catalog, frames, move |phase| {
            let mut pose = stance(phase).pose();
            if motion != CAST && (phase == 0.25 || phase == 0.75) {
                pose.hooks.push(FOOTSTEP.into());
            }
            pose
        });
        let velocity = (speed > 0.0).then_some(Vec3::Y * speed);
        let omega = (motion == TURN_RIGHT).then_some(Vec3::NEG_Z * TURN_SPEED);
        motions.cycles.push((motion, MotionData { velocity, omega, ..play(cycle, FPS) }));
        let start = animate(catalog, 6, move |phase| ready(0.0).toward(stance(0.0), phase).pose());
        motions.links.push((resting, motion, MotionData { velocity, omega, ..play(start, FPS) }));
        motions.links.push((motion, resting, play(start, -FPS)));
    }
    motions.put(catalog, names::FIGURE_MOTIONS);
}
