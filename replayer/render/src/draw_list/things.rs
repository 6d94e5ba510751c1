//! Walks the scene's objects, statics, rooms, sky and particles.

use std::collections::BTreeSet;

use acreplay_content::{EnvCell, Frame};
use acreplay_protocol::CellId;
use acreplay_sim::{ObjectKind, Owner, Particle, StaticKind};
use glam::Vec3;

use super::DrawListBuilder;
use super::models::{Placed, Thing, placement};
use super::placeholders::Placeholder;
use crate::camera::Bounds;
use crate::gpu::Depth;
use crate::{Region, Shown};

/// No static or room reaches this many metres from its origin. Culling by origin first spares
/// loading the meshes of what is behind the camera.
const LARGEST_STATIC: f32 = 120.0;

impl DrawListBuilder<'_> {
    pub(super) fn add_entities(&mut self) {
        for entity in &self.scene.entities {
            if Some(entity.owner) == self.unseen || !self.visibility.sees_cell(entity.cell) {
                continue;
            }
            let shown = Shown::owned(Region::Object, entity.owner);
            let visible = if let Some(parts) = &entity.parts {
                let (indoors, appearance) = (entity.cell.is_indoors(), Some(&*entity.appearance));
                self.add_parts(&Thing { indoors, appearance, ..Thing::new(shown) }, parts)
            } else {
                self.add_placeholder(&Placeholder {
                    shown,
                    kind: entity.kind,
                    name: if entity.held { "" } else { &entity.name },
                    missing: entity.model,
                    frame: entity.frame,
                    scale: entity.scale,
                })
            };
            self.stats.visible_objects += usize::from(visible);
        }
    }

    pub(super) fn add_layouts(&mut self) {
        let mut layouts: Vec<_> = self.visibility.layouts().collect();
        // Nearest first, so that less of what is hidden gets shaded.
        layouts.sort_by(|a, b| a.1.length().total_cmp(&b.1.length()));
        for (block, corner, layout) in layouts {
            for room in layout.cells.iter().filter(|room| self.visibility.sees_room(room)) {
                let visible =
                    self.may_show(corner + room.position.origin) && self.add_room(corner, room);
                self.stats.visible_objects += usize::from(visible);
            }
            for (index, model) in (0..).zip(&layout.statics) {
                let origin = corner + model.frame.origin;
                if !(self.may_show(origin) && self.visibility.sees_static(model)) {
                    continue;
                }
                let shown = Shown::owned(Region::Object, Owner::Static { block, index });
                let visible = if let Some(parts) = &model.parts {
                    let indoors = matches!(model.kind, StaticKind::Furnishing(_));
                    self.add_parts(&Thing { corner, indoors, ..Thing::new(shown) }, parts)
                } else {
                    self.add_placeholder(&Placeholder {
                        shown,
                        kind: ObjectKind::Static,
                        name: &model.model.to_string(),
                        missing: model.model,
                        frame: Frame { origin, ..model.frame },
                        scale: model.scale,
                    })
                };
                self.stats.visible_objects += usize::from(visible);
            }
        }
    }

    fn may_show(&self, origin: Vec3) -> bool {
        self.view.frustum.touches(Bounds { centre: origin, radius: LARGEST_STATIC })
    }

    fn add_room(&mut self, corner: Vec3, room: &EnvCell) -> bool {
        let mesh = self.assets.room(room).unwrap_or_else(|missing| {
            self.stats.unresolved.insert(missing);
            None
        });
        let Some(mesh) = mesh else { return false };
        let shown = Shown { cell: Some(CellId(room.id.0)), ..Shown::region(Region::Object) };
        let placed =
            Placed { transform: placement(corner, room.position, Vec3::ONE), ..Placed::default() };
        self.add_mesh(&Thing { indoors: true, ..Thing::new(shown) }, &mesh, &room.surfaces, &placed)
    }

    /// Each sky object in list order, followed by its particles from far to near.
    pub(super) fn add_sky(&mut self) {
        let scene = self.scene;
        for model in scene.sky.iter().filter(|_| self.visibility.outdoors) {
            let depth = if model.after_landscape { Depth::Foreground } else { Depth::Backdrop };
            let shown = Shown::owned(Region::Sky, model.owner);
            self.add_parts(&Thing { depth, ..Thing::new(shown) }, &model.parts);
            let mut particles: Vec<_> =
                scene.particles.iter().filter(|particle| particle.owner == model.owner).collect();
            let distance = |particle: &Particle| particle.part.frame.origin.distance(self.view.eye);
            particles.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
            for particle in particles {
                self.add_particle(particle, depth, false);
            }
        }
    }

    pub(super) fn add_particles(&mut self) {
        let entities = self.scene.entities.iter();
        let indoors = entities.filter(|entity| entity.cell.is_indoors()).map(|entity| entity.owner);
        let indoors: BTreeSet<Owner> = indoors.collect();
        for particle in &self.scene.particles {
            if !matches!(particle.owner, Owner::Sky(_)) {
                let indoors = !self.visibility.outdoors || indoors.contains(&particle.owner);
                self.add_particle(particle, Depth::World, indoors);
            }
        }
    }

    fn add_particle(&mut self, particle: &Particle, depth: Depth, indoors: bool) {
        let shown = Shown {
            emitter: Some(particle.emitter),
            ..Shown::owned(Region::Effect, particle.owner)
        };
        let visible = self.add_part(&Thing { depth, indoors, ..Thing::new(shown) }, &particle.part);
        self.stats.visible_particles += usize::from(visible);
    }
}
