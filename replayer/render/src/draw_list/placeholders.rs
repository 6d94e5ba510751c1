//! What is drawn where the content has nothing: shapes by kind, on a reference grid.

use acreplay_content::{Color, Frame, RecordId, Surface};
use acreplay_sim::ObjectKind;
use glam::{Affine3A, Vec3};

use super::models::{color, placement};
use super::{DrawListBuilder, Layer, lamps, standpoint};
use crate::assets::{Blend, GRID_SQUARE, Mesh, Paint, Shape};
use crate::gpu::{Depth, Draw, Instance, Technique};
use crate::overlay::Label;
use crate::{Region, Shown};

/// One object without a model.
pub(super) struct Placeholder<'a> {
    pub(super) shown: Shown,
    pub(super) kind: ObjectKind,
    pub(super) name: &'a str,
    pub(super) missing: RecordId,
    pub(super) frame: Frame,
    pub(super) scale: f32,
}

pub(super) fn looks(kind: ObjectKind) -> (Shape, Color) {
    let (shape, rgb) = match kind {
        ObjectKind::Player => (Shape::Figure, 0x4D9DFF),
        ObjectKind::Npc => (Shape::Figure, 0xFFD23F),
        ObjectKind::Creature => (Shape::Beast, 0xF0603C),
        ObjectKind::Corpse => (Shape::Mound, 0xB8B0A8),
        ObjectKind::Door => (Shape::Slab, 0xA9764A),
        ObjectKind::Portal => (Shape::Ring, 0xB565FF),
        ObjectKind::Lifestone => (Shape::Crystal, 0x45E0F0),
        ObjectKind::Container => (Shape::Chest, 0xD9A05B),
        ObjectKind::Missile => (Shape::Dart, 0xFFFFFF),
        ObjectKind::Item => (Shape::Gem, 0x5FDB7A),
        _ => (Shape::Chest, 0xE04FD0),
    };
    (shape, Color::rgb(rgb))
}

impl DrawListBuilder<'_> {
    /// Returns whether it is visible.
    pub(super) fn add_placeholder(&mut self, object: &Placeholder) -> bool {
        let (shape, tint) = looks(object.kind);
        let Some(mesh) = self.assets.shape(shape) else { return false };
        // A server scales some markers down to nothing and some effects up to houses.
        let transform =
            placement(Vec3::ZERO, object.frame, Vec3::splat(object.scale.clamp(0.5, 3.0)));
        let bounds = mesh.bounds.placed(&transform);
        if !self.view.sees(bounds) || bounds.gap(self.view.eye) < 0.0 {
            return false;
        }
        let subject = self.number(object.shown);
        let instance = Instance {
            tint: color(tint),
            glow: Vec3::splat(0.42),
            lamps: lamps::HEADLAMP,
            ..plain(transform, subject)
        };
        let draw = self.whole(&mesh, Paint::White, Depth::World);
        if self.shadows.is_some() {
            self.queue.casters.push(draw.clone(), instance);
        }
        self.queue.layer(self.layer).solid.push(draw, instance);
        self.stats.placeholders += 1;
        self.stats.unresolved.extend(object.missing.some());

        let top = mesh.triangles.as_flattened().iter().map(|corner| corner.z).fold(0.0, f32::max);
        let anchor = self.view.project(transform.transform_point3(Vec3::Z * top));
        if let Some(anchor) = anchor.filter(|_| !object.name.is_empty()) {
            let color = [tint.r, tint.g, tint.b];
            self.labels.push(Label { text: object.name.to_owned(), color, anchor, subject });
        }
        true
    }

    /// The grid lies at the player's height, and behind everything so that it hides nothing below.
    pub(super) fn add_floor(&mut self) {
        let scene = self.scene;
        let here = scene.blocks.iter().find(|block| block.id == scene.origin);
        let has_ground = match scene.viewer.filter(|_| !self.visibility.outdoors) {
            Some(viewer) => self.visibility.room(viewer.cell).is_some(),
            None => here.is_some_and(|block| block.terrain.is_some()),
        };
        let Some(mesh) = (!has_ground).then(|| self.assets.shape(Shape::Floor)).flatten() else {
            return;
        };
        let centre = (self.view.eye / GRID_SQUARE).round() * GRID_SQUARE;
        let centre = centre.with_z(standpoint::subject(self.assets, scene).origin.z);
        let number = self.number(Shown::region(Region::Terrain));
        let instance = Instance {
            glow: self.ambient.max(Vec3::splat(0.6)),
            sun: f32::from(self.visibility.outdoors),
            ..plain(Affine3A::from_translation(centre), number)
        };
        let draw = self.whole(&mesh, Paint::Grid, Depth::Backdrop);
        self.queue
            .layer(self.portals.outside().unwrap_or(Layer::Within))
            .layers
            .push((draw, instance));
    }

    fn whole(&mut self, mesh: &Mesh, paint: Paint, depth: Depth) -> Draw {
        Draw {
            technique: Technique::Opaque,
            depth,
            textures: self.assets.texture(paint).binding(true),
            geometry: mesh.geometry.clone(),
            indices: 0..mesh.triangles.len() as u32 * 3,
        }
    }
}

fn plain(transform: Affine3A, number: u32) -> Instance {
    Instance {
        tint: Vec3::ONE,
        alpha: 1.0,
        blend: Blend::of(&Surface::default(), 0.0).factors(),
        diffuse: 1.0,
        fog: 1.0,
        ..Instance::at(transform, number)
    }
}
