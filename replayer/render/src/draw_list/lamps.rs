//! The lights of Setups and the player's own, which act only indoors.

use acreplay_content::{Content, Frame, RecordId, Setup};
use acreplay_sim::{ObjectKind, Scene, StaticKind};
use glam::Vec3;

use super::models::{color, placement};
use super::visibility::Visibility;
use crate::camera::Bounds;
use crate::gpu::Lamp;

/// Chooses the first lamp, which rides over the camera so that placeholders always have a shape.
pub(super) const HEADLAMP: [u8; 8] = 1u64.to_le_bytes();
/// As in the shaders.
const FIRST_STATIC: usize = 8;
const IS_ROOM: u64 = 1 << 63;
const MOST_ON_AN_OBJECT: usize = 8;
/// Of a lamp's falloff.
const REACH: f32 = 1.5;

/// The headlamp; the dynamic lamps nearest the player, up to the first static one; and the static
/// lamps nearest the player.
pub(super) fn gather(
    content: &Content,
    scene: &Scene,
    visibility: &Visibility,
    eye: Vec3,
) -> Vec<Lamp> {
    let of = |model: RecordId, corner: Vec3, frame: Frame, scale: f32| -> Vec<Lamp> {
        let transform = placement(corner, frame, Vec3::splat(scale));
        let setup = content.get::<Setup>(model).ok();
        let lamps = setup.iter().flat_map(|setup| setup.lights.values()).map(|light| Lamp {
            position: transform.transform_point3(light.frame.origin),
            range: light.falloff,
            color: color(light.color),
            intensity: light.intensity,
        });
        lamps.collect()
    };
    let player = scene.viewer.map(|viewer| viewer.frame.origin);
    let own = player.map(|feet| Lamp {
        position: feet + Vec3::Z * 2.0,
        range: 10.0,
        color: Vec3::ONE,
        intensity: 2.25,
    });
    let (mut dynamic, mut fixed) = (Vec::from_iter(own), Vec::new());
    for (_, corner, layout) in visibility.layouts().filter(|(.., layout)| !layout.cells.is_empty())
    {
        for model in &layout.statics {
            if matches!(model.kind, StaticKind::Furnishing(_)) && visibility.sees_static(model) {
                fixed.extend(of(model.model, corner, model.frame, model.scale));
            }
        }
    }
    for entity in &scene.entities {
        if entity.lights_on && entity.cell.is_indoors() && visibility.sees_cell(entity.cell) {
            let lamps = if entity.kind == ObjectKind::Static { &mut fixed } else { &mut dynamic };
            lamps.extend(of(entity.model, Vec3::ZERO, entity.frame, entity.scale));
        }
    }
    let distance = |lamp: &Lamp| lamp.position.distance(player.unwrap_or(eye));
    for lamps in [&mut dynamic, &mut fixed] {
        lamps.retain(|lamp| {
            lamp.range > 0.0 && lamp.intensity.is_finite() && lamp.position.is_finite()
        });
        lamps.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    }
    let position = eye + Vec3::new(4.0, -2.0, 12.0);
    dynamic.insert(0, Lamp { position, range: 1e6, color: Vec3::ONE, intensity: 0.65 });
    dynamic.resize(FIRST_STATIC, Lamp::default());
    dynamic.into_iter().chain(fixed).take(Lamp::LIMIT).collect()
}

/// A bit for each lamp that lights something. A room has all that reach it. An object has eight at
/// most: the dynamic ones, and then the nearest.
pub(super) fn chosen(lamps: &[Lamp], bounds: Bounds, is_room: bool) -> [u8; 8] {
    let reaches = |lamp: &Lamp| lamp.range > 0.0 && bounds.gap(lamp.position) < lamp.range * REACH;
    let mut numbers = Vec::from_iter((1..lamps.len()).filter(|number| reaches(&lamps[*number])));
    if !is_room {
        let rank = |number: &usize| {
            if *number < FIRST_STATIC { f32::MIN } else { bounds.gap(lamps[*number].position) }
        };
        numbers.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        numbers.truncate(MOST_ON_AN_OBJECT);
    }
    numbers
        .iter()
        .fold(if is_room { IS_ROOM } else { 0 }, |bits, number| bits | 1 << number)
        .to_le_bytes()
}
