//! The lights of Setups, which act only indoors.

use acreplay_content::{Content, Frame, RecordId, Setup};
use acreplay_sim::{Scene, StaticKind};
use glam::Vec3;

use super::models::{color, placement};
use super::visibility::Visibility;
use crate::camera::Bounds;
use crate::gpu::Lamp;

/// Selects the first lamp, which rides over the camera so that placeholders always have a shape.
pub(super) const HEADLAMP: [u8; 8] = [1, 0, 0, 0, 0, 0, 0, 0];

/// The headlamp, then the lamps in view, nearest first.
pub(super) fn gather(
    content: &Content,
    scene: &Scene,
    visibility: &Visibility,
    eye: Vec3,
) -> Vec<Lamp> {
    let mut lamps = Vec::new();
    let mut add = |model: RecordId, corner: Vec3, frame: Frame, scale: f32| {
        let Ok(setup) = content.get::<Setup>(model) else { return };
        let transform = placement(corner, frame, Vec3::splat(scale));
        lamps.extend(setup.lights.values().map(|light| Lamp {
            position: transform.transform_point3(light.frame.origin),
            range: light.falloff,
            color: color(light.color),
            intensity: light.intensity,
        }));
    };
    for (_, corner, layout) in visibility.layouts().filter(|(.., layout)| !layout.cells.is_empty())
    {
        for model in &layout.statics {
            if matches!(model.kind, StaticKind::Furnishing(_)) && visibility.sees_static(model) {
                add(model.model, corner, model.frame, model.scale);
            }
        }
    }
    for entity in &scene.entities {
        if entity.lights_on && entity.cell.is_indoors() && visibility.sees_cell(entity.cell) {
            add(entity.model, Vec3::ZERO, entity.frame, entity.scale);
        }
    }
    lamps
        .retain(|lamp| lamp.range > 0.0 && lamp.intensity.is_finite() && lamp.position.is_finite());
    lamps.sort_by(|a, b| a.position.distance(eye).total_cmp(&b.position.distance(eye)));
    lamps.truncate(Lamp::LIMIT - 1);
    let position = eye + Vec3::new(4.0, -2.0, 12.0);
    lamps.insert(0, Lamp { position, range: 1e6, color: Vec3::ONE, intensity: 0.65 });
    lamps
}

/// The numbers of the eight lamps that reach `bounds` from closest by.
pub(super) fn nearest(lamps: &[Lamp], bounds: Bounds) -> [u8; 8] {
    let numbered = lamps.iter().zip(1..=u8::MAX).skip(1);
    let mut reaching: Vec<_> = numbered
        .filter(|(lamp, _)| bounds.gap(lamp.position) < lamp.range)
        .map(|(lamp, number)| (bounds.gap(lamp.position), number))
        .collect();
    reaching.sort_by(|a, b| a.0.total_cmp(&b.0));
    std::array::from_fn(|rank| reaching.get(rank).map_or(0, |&(_, number)| number))
}
