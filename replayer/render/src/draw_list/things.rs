//! Walks the scene's objects, statics, rooms, sky and particles.

use std::collections::BTreeMap;

use acreplay_content::{EnvCell, Frame};
use acreplay_protocol::CellId;
use acreplay_sim::{ObjectKind, Owner, Particle, StaticKind};
use glam::Vec3;

use super::models::{Detail, Placed, Thing, placement};
use super::placeholders::Placeholder;
use super::{DrawListBuilder, Layer};
use crate::camera::Bounds;
use crate::gpu::Depth;
use crate::{Hidden, Region, Shown};

/// No static or room reaches this many metres from its origin. Culling by origin first spares
/// loading the meshes of what is behind the camera.
const LARGEST_STATIC: f32 = 120.0;

impl DrawListBuilder<'_> {
    pub(super) fn add_entities(&mut self) {
        let player = self.scene.viewer.and_then(|viewer| viewer.guid).map(Owner::Object);
        for entity in &self.scene.entities {
            let Some((layer, indoors)) =
                self.portals.layer_at(entity.cell, entity.frame.origin, self.visibility)
            else {
                self.stats.behind_portals.insert(entity.owner);
                continue;
            };
            if Some(entity.owner) == self.unseen {
                continue;
            }
            self.layer = layer;
            let shown = Shown::owned(Region::Object, entity.owner);
            let visible = if let Some(parts) = &entity.parts {
                let (appearance, is_player) =
                    (Some(&*entity.appearance), Some(entity.owner) == player);
                self.add_parts(
                    &Thing { indoors, appearance, is_player, ..Thing::new(shown) },
                    parts,
                )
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
            for room in &layout.cells {
                let Some(layer) = self.portals.layer_of_room(room, self.visibility) else {
                    continue;
                };
                self.layer = layer;
                let visible =
                    self.may_show(corner + room.position.origin) && self.add_room(corner, room);
                self.stats.visible_objects += usize::from(visible);
            }
            for (index, model) in (0..).zip(&layout.statics) {
                let origin = corner + model.frame.origin;
                let layer = match model.kind {
                    _ if model.animated || !self.may_show(origin) => None,
                    StaticKind::Furnishing(cell) => {
                        self.portals.layer_of_cell(cell, self.visibility)
                    }
                    _ => self.portals.outside(),
                };
                let Some(layer) = layer else { continue };
                self.layer = layer;
                let shown = Shown::owned(Region::Object, Owner::Static { block, index });
                let visible = if let Some(parts) = &model.parts {
                    let indoors = matches!(model.kind, StaticKind::Furnishing(_));
                    let detail = (model.kind == StaticKind::Building).then_some(Detail::Building);
                    self.add_parts(&Thing { corner, indoors, detail, ..Thing::new(shown) }, parts)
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
        let thing = Thing { indoors: true, detail: Some(Detail::Room), ..Thing::new(shown) };
        self.add_mesh(&thing, &mesh, &room.surfaces, &placed)
    }

    /// Each sky object in list order, followed by its particles from far to near.
    pub(super) fn add_sky(&mut self) {
        let scene = self.scene;
        self.layer = Layer::Outside;
        for model in scene.sky.iter().filter(|_| self.portals.sees_outside) {
            let depth = if model.after_landscape { Depth::Foreground } else { Depth::Backdrop };
            let feet =
                scene.viewer.filter(|_| model.follows_camera).map(|viewer| viewer.frame.origin);
            let corner = feet.map_or(Vec3::ZERO, |feet| self.view.eye - feet);
            let thing =
                Thing { depth, corner, ..Thing::new(Shown::owned(Region::Sky, model.owner)) };
            if !self.hidden.has(Hidden::Sky) {
                self.add_parts(&thing, &model.parts);
            }

            let mut particles: Vec<_> =
                scene.particles.iter().filter(|particle| particle.owner == model.owner).collect();
            let distance =
                |particle: &Particle| (corner + particle.part.frame.origin).distance(self.view.eye);
            particles.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
            for particle in particles {
                self.add_particle(particle, thing);
            }
        }
    }

    pub(super) fn add_particles(&mut self) {
        let owners = self.scene.entities.iter().map(|it| (it.owner, (it.cell, it.frame.origin)));
        let owners: BTreeMap<Owner, _> = owners.collect();
        let same_owner = self.scene.particles.chunk_by(|a, b| a.owner == b.owner);
        for particles in same_owner.filter(|it| !matches!(it[0].owner, Owner::Sky(_))) {
            let found = match owners.get(&particles[0].owner) {
                Some(&(cell, at)) => self.portals.layer_at(cell, at, self.visibility),
                // An owner that is hidden is not in the scene, and its particles are.
                None => (self.portals.layer_at(
                    self.scene.origin.cell(1),
                    particles[0].part.frame.origin,
                    self.visibility,
                ))
                .or(Some((Layer::Within, true))),
            };
            let Some((layer, indoors)) = found else { continue };
            self.layer = layer;
            let thing = Thing { indoors, ..Thing::new(Shown::region(Region::Effect)) };
            particles.iter().for_each(|particle| self.add_particle(particle, thing));
        }
    }

    fn add_particle(&mut self, particle: &Particle, thing: Thing) {
        if self.hidden.has(Hidden::Effects) {
            return;
        }
        let shown = Shown {
            emitter: Some(particle.emitter),
            ..Shown::owned(Region::Effect, particle.owner)
        };
        let visible = self.add_part(&Thing { shown, ..thing }, &particle.part);
        self.stats.visible_particles += usize::from(visible);
    }
}
