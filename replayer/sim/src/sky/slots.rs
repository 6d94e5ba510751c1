//! The sky objects of a day group at one time of day.

use acreplay_content::{DayGroup, Frame, RecordId, SkyObject};
use glam::{Quat, Vec3};

use super::keyframes::Bracket;
use crate::place::{Place, heading, lerp};
use crate::{Limit, Material, Rules};

const WEATHER_HEIGHT: f32 = -120.0;

/// One position in the day group's list.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slot {
    /// With the model it has now, which is none while it is not shown.
    pub(crate) object: SkyObject,
    pub(crate) material: Material,
    heading: f32,
    angle: f32,
}

impl Slot {
    pub(crate) fn has(&self, property: u32) -> bool {
        self.object.properties & property != 0
    }

    /// An object survives, even into another day group, while these stay the same.
    pub(super) fn identity(&self) -> Option<(RecordId, u32)> {
        Some((self.object.model.some()?, self.object.properties))
    }

    pub(crate) fn place(&self, viewer: &Place, rules: Rules) -> Place {
        let at = viewer.frame.origin;
        let origin = match (self.has(SkyObject::WEATHER), self.has(SkyObject::FOLLOWS_HEIGHT)) {
            (true, true) => at,
            (true, false) => at.with_z(WEATHER_HEIGHT),
            (false, _) if rules.sky_follows_camera() => at,
            (false, _) => Vec3::ZERO,
        };
        let rotation = Quat::from_rotation_y(-self.angle.to_radians()) * heading(self.heading);
        Place { cell: viewer.cell, frame: Frame { origin, rotation } }
    }
}

/// Fills `slots` with what the group shows at `fraction`. `earlier` lends its materials, because a
/// value that no keyframe writes keeps its setting.
pub(super) fn evaluate(
    slots: &mut Vec<Slot>,
    earlier: &[Slot],
    group: &DayGroup,
    fraction: f32,
    bracket: Option<Bracket>,
    weather: bool,
) {
    slots.clear();
    let objects = group.objects.iter().take(Limit::SkyObjects.cap());
    slots.extend(objects.map(|object| in_window(object, fraction)));
    let (from, to, weight) = bracket.map_or((&[][..], &[][..], 0.0), |bracket| {
        let of = |index: usize| &group.keyframes[index].replacements[..];
        (of(bracket.from), of(bracket.to), bracket.weight)
    });
    for replacement in from {
        if let Some(slot) = slots.get_mut(replacement.object_index as usize) {
            slot.object.model = replacement.model.some().unwrap_or(slot.object.model);
            if replacement.rotate != 0.0 {
                slot.heading = replacement.rotate;
            }
        }
    }
    for (index, slot) in slots.iter_mut().enumerate() {
        if slot.has(SkyObject::WEATHER) && !weather {
            slot.object.model = RecordId::NONE;
        }
        if let Some(same) = earlier.get(index).filter(|it| it.identity() == slot.identity()) {
            slot.material = same.material;
        }
    }
    for a in from {
        let Some(b) = to.iter().find(|b| b.object_index == a.object_index) else { continue };
        let Some(Slot { material, .. }) = slots.get_mut(a.object_index as usize) else { continue };
        let percent = |a: f32, b: f32| lerp(a, b, weight) * 0.01;
        if a.luminosity > 0.0 && b.luminosity > 0.0 {
            material.luminosity = Some(percent(a.luminosity, b.luminosity));
        }
        if a.max_bright > 0.0 && b.max_bright > 0.0 {
            material.diffuse = Some(percent(a.max_bright, b.max_bright));
        }
        if a.transparent >= 0.0 && b.transparent >= 0.0 {
            material.translucency = percent(a.transparent, b.transparent);
        }
    }
}

/// A window does not wrap past midnight.
fn in_window(object: &SkyObject, fraction: f32) -> Slot {
    let mut slot = Slot { object: *object, angle: object.begin_angle, ..Slot::default() };
    let (begin, end) = (object.begin_time, object.end_time);
    if begin != end {
        slot.angle = lerp(object.begin_angle, object.end_angle, (fraction - begin) / (end - begin));
        if !(begin < fraction && fraction < end) {
            slot.object.model = RecordId::NONE;
        }
    }
    slot
}
