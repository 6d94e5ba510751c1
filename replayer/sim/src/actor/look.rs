//! What hooks and the server have done to an actor's looks, and the timed hooks still at it.

use std::collections::BTreeMap;

use acreplay_content::RecordId;
use glam::{Quat, Vec3};

use crate::place::{EPSILON, lerp, spun};
use crate::{EventId, FrameNumber, Material, Part};

#[derive(Clone, Debug)]
pub(crate) struct Look {
    pub(crate) scale: f32,
    /// The server's value. A hook never goes below it.
    pub(crate) least_translucency: f32,
    /// A NoDraw hook in force.
    pub(crate) hidden_by: Option<EventId>,
    pub(crate) lights_on: bool,
    /// Empty until a hook writes one.
    materials: Vec<Material>,
    replaced: BTreeMap<usize, RecordId>,
    ramps: Vec<Ramp>,
    spin: Option<Box<Spin>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Property {
    Translucency,
    Luminosity,
    Diffuse,
    Scale,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ramp {
    pub(super) property: Property,
    /// `None` for all of them.
    pub(super) part: Option<usize>,
    pub(super) from: f32,
    pub(super) to: f32,
    pub(super) seconds: f32,
    pub(super) since: FrameNumber,
}

#[derive(Clone, Copy, Debug)]
struct Spin {
    omega: Vec3,
    since: FrameNumber,
    before: Quat,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            scale: 1.0,
            least_translucency: 0.0,
            hidden_by: None,
            lights_on: true,
            materials: Vec::new(),
            replaced: BTreeMap::new(),
            ramps: Vec::new(),
            spin: None,
        }
    }
}

impl Look {
    pub(super) fn ramps(&self) -> usize {
        self.ramps.len()
    }

    pub(super) fn start(&mut self, ramp: Ramp, parts: usize) {
        self.materials.resize(parts, Material::default());
        if ramp.seconds >= EPSILON {
            self.ramps.push(ramp);
        } else {
            self.write(&ramp, ramp.to);
        }
    }

    /// Newest first, so of two ramps on one property the older has the last word.
    pub(super) fn advance(&mut self, now: FrameNumber) {
        for index in (0..self.ramps.len()).rev() {
            let ramp = self.ramps[index];
            let progress = now.seconds_since(ramp.since) as f32 / ramp.seconds;
            if progress >= 1.0 {
                self.ramps.remove(index);
            }
            self.write(&ramp, lerp(ramp.from, ramp.to, progress.min(1.0)));
        }
    }

    fn write(&mut self, ramp: &Ramp, value: f32) {
        let set: fn(&mut Material, f32) = match ramp.property {
            Property::Scale => return self.scale = value,
            Property::Translucency => |material, value| material.translucency = value,
            Property::Luminosity => |material, value| material.luminosity = Some(value),
            Property::Diffuse => |material, value| material.diffuse = Some(value),
        };
        for (index, material) in self.materials.iter_mut().enumerate() {
            if ramp.part.is_none_or(|part| part == index) {
                set(material, value);
            }
        }
    }

    pub(super) fn replace(&mut self, part: usize, mesh: RecordId) {
        self.replaced.insert(part, mesh);
    }

    pub(super) fn restore_parts(&mut self) {
        self.replaced.clear();
    }

    pub(super) fn set_omega(&mut self, omega: Vec3, now: FrameNumber) {
        self.spin = Some(Box::new(Spin {
            omega,
            since: now,
            before: self.spin(now).unwrap_or_default().normalize(),
        }));
    }

    pub(super) fn spin(&self, now: FrameNumber) -> Option<Quat> {
        self.spin.as_ref().map(|spin| spun(spin.omega, now.seconds_since(spin.since)) * spin.before)
    }

    pub(super) fn dress(&self, part: &mut Part) {
        part.mesh = self.replaced.get(&part.index).copied().unwrap_or(part.mesh);
        part.material = self.materials.get(part.index).copied().unwrap_or_default();
        part.material.translucency = part.material.translucency.max(self.least_translucency);
    }
}
