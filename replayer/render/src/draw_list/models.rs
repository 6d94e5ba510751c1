//! One posed mesh: its level of detail, surfaces, light and place in the order.

use acreplay_content::{Color, DegradeMode, Frame, RecordId, Surface};
use acreplay_protocol::Appearance;
use acreplay_sim::{Material, ObjectKind, Part};
use glam::{Affine3A, Quat, Vec2, Vec3};

use super::placeholders::Placeholder;
use super::{DrawListBuilder, billboard, lamps};
use crate::Shown;
use crate::assets::{Blend, Mesh, Paint, Recipe};
use crate::gpu::{Depth, Draw, Instance, Technique};

/// What the parts of one thing have in common.
#[derive(Clone, Copy)]
pub(super) struct Thing<'a> {
    pub(super) shown: Shown,
    /// What the frames of its parts are relative to.
    pub(super) corner: Vec3,
    pub(super) depth: Depth,
    pub(super) indoors: bool,
    pub(super) appearance: Option<&'a Appearance>,
    /// The player never has a coarser mesh.
    pub(super) is_player: bool,
    pub(super) detail: Option<Detail>,
}

/// Which of the Region's terrain textures gives its detail texture. Retail draws no other.
#[derive(Clone, Copy)]
pub(super) enum Detail {
    Building = 1,
    Room = 2,
}

impl Thing<'_> {
    pub(super) fn new(shown: Shown) -> Self {
        Self {
            shown,
            corner: Vec3::ZERO,
            depth: Depth::World,
            indoors: false,
            appearance: None,
            is_player: false,
            detail: None,
        }
    }
}

/// One use of a mesh.
#[derive(Default)]
pub(super) struct Placed {
    pub(super) transform: Affine3A,
    pub(super) material: Material,
    pub(super) scroll: Vec2,
    /// Its position among the parts of its Setup.
    pub(super) index: usize,
    /// Whether the server's palette changes are for it.
    pub(super) is_recoloured: bool,
}

pub(super) fn placement(corner: Vec3, frame: Frame, scale: Vec3) -> Affine3A {
    Affine3A::from_scale_rotation_translation(scale, unit(frame.rotation), corner + frame.origin)
}

pub(super) fn transform(corner: Vec3, part: &Part) -> Affine3A {
    placement(corner, part.frame, part.scale)
}

fn unit(rotation: Quat) -> Quat {
    glam::Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

pub(super) fn color(color: Color) -> Vec3 {
    Vec3::new(color.r.into(), color.g.into(), color.b.into()) / 255.0
}

impl DrawListBuilder<'_> {
    /// Returns whether any part is visible.
    pub(super) fn add_parts(&mut self, thing: &Thing, parts: &[Part]) -> bool {
        parts.iter().fold(false, |visible, part| self.add_part(thing, part) | visible)
    }

    pub(super) fn add_part(&mut self, thing: &Thing, part: &Part) -> bool {
        if part.material.translucency >= 1.0 || part.mesh.is_none() {
            return false;
        }
        let Some(mut model) = self.assets.model(part.mesh) else {
            return self.add_missing_part(thing, part, part.mesh);
        };
        let to_eye = self.view.eye - (thing.corner + part.frame.origin);
        let centre = transform(thing.corner, part).transform_point3(model.sort_centre);
        // The sky is far away by design.
        let distance = if thing.depth == Depth::World {
            centre.distance(self.view.eye) / part.scale.z.abs()
        } else {
            0.0
        };
        let level = model.degrade.as_ref().and_then(|info| match thing.is_player {
            true => info.levels.first(),
            false => billboard::level(info, distance),
        });
        let (drawn, mode) =
            level.map_or((part.mesh, DegradeMode::Plain), |it| (it.gfxobj, it.mode));
        if drawn.is_none() {
            return false;
        } else if drawn != part.mesh {
            let Some(coarser) = self.assets.model(drawn) else {
                return self.add_missing_part(thing, part, drawn);
            };
            model = coarser;
        }
        let Some(mesh) = &model.mesh else { return false };
        let rotation = billboard::turned(mode, unit(part.frame.rotation), mesh.front, to_eye);
        let scroll = self.scene.uv_offsets.get(&part.mesh).filter(|offset| offset.is_finite());
        let placed = Placed {
            transform: placement(thing.corner, Frame { rotation, ..part.frame }, part.scale),
            material: part.material,
            scroll: scroll.copied().unwrap_or_default(),
            index: part.index,
            is_recoloured: thing.appearance.filter(|it| it.base_palette.0 != 0).is_some_and(
                |appearance| {
                    self.assets.base_palette(part.mesh) == Some(RecordId(appearance.base_palette.0))
                },
            ),
        };
        self.add_mesh(thing, mesh, &model.surfaces, &placed)
    }

    fn add_missing_part(&mut self, thing: &Thing, part: &Part, missing: RecordId) -> bool {
        if thing.depth != Depth::World {
            self.stats.unresolved.insert(missing);
            return false;
        }
        let frame = Frame { origin: thing.corner + part.frame.origin, ..part.frame };
        let (shown, kind) = (thing.shown, ObjectKind::Static);
        self.add_placeholder(&Placeholder { shown, kind, name: "", missing, frame, scale: 0.5 })
    }

    /// Returns whether it is visible. One that is not may still cast a shadow.
    pub(super) fn add_mesh(
        &mut self,
        thing: &Thing,
        mesh: &Mesh,
        surfaces: &[RecordId],
        placed: &Placed,
    ) -> bool {
        let bounds = mesh.bounds.placed(&placed.transform);
        let in_world = thing.depth == Depth::World;
        let visible = self.view.sees(bounds);
        let casts = in_world
            && !thing.indoors
            && self.shadows.as_ref().is_some_and(|shadows| shadows.touches(bounds));
        if !(visible || casts) || !placed.transform.is_finite() {
            return false;
        }
        let fogged = in_world || self.scene.lighting.fog.is_some_and(|fog| fog.overridden);
        let shared = Instance {
            diffuse: placed.material.diffuse.unwrap_or(1.0),
            scroll: placed.scroll,
            sun: f32::from(!thing.indoors),
            lamps: if thing.indoors {
                lamps::chosen(&self.lamps, bounds, thing.shown.cell.is_some())
            } else {
                [0; 8]
            },
            ..Instance::at(placed.transform, self.number(thing.shown))
        };
        let stand_in = Surface::default();
        for piece in &mesh.pieces {
            let id = surfaces.get(piece.slot).copied().unwrap_or_default();
            let surface = self.assets.surface(id);
            let (surface, paint) = match &surface {
                Some(surface) => (&**surface, paint(surface, thing.appearance, placed)),
                None => (&stand_in, Paint::Unresolved(id)),
            };
            let mut blend = Blend::of(surface, placed.material.translucency);
            blend.fogged &= fogged;
            if blend.opacity <= 0.0 {
                continue;
            }
            let tint = if paint == Paint::White { color(surface.color) } else { Vec3::ONE };
            let texture = self.assets.texture(paint);
            self.stats.unresolved.extend(texture.unresolved.and_then(RecordId::some));
            let instance = Instance {
                tint,
                alpha: blend.opacity,
                blend: blend.factors(),
                glow: self.ambient + placed.material.luminosity.unwrap_or(surface.luminosity),
                fog: f32::from(blend.fogged),
                ..shared
            };
            let draw = Draw {
                technique: blend.technique(texture.is_paletted),
                depth: thing.depth,
                textures: texture.binding(piece.repeats),
                geometry: mesh.geometry.clone(),
                indices: piece.indices.clone(),
            };
            if casts && blend.is_solid() {
                self.queue.casters.push(draw.clone(), instance);
            }
            if let Some(detail) =
                thing.detail.filter(|_| visible && draw.technique == Technique::Opaque)
            {
                self.add_detail(detail, &draw, instance);
            }
            let queue = self.queue.layer(self.layer);
            match (visible, in_world, blend.is_solid()) {
                (false, ..) => {}
                (_, false, _) => queue.layers.push((draw, instance)),
                (_, _, true) => queue.solid.push(draw, instance),
                (_, _, false) => {
                    let distance = bounds.centre.distance(self.view.eye);
                    queue.see_through.push((distance, draw, instance));
                }
            }
        }
        visible
    }

    /// Draws a piece a second time, with a finer grain.
    fn add_detail(&mut self, detail: Detail, piece: &Draw, instance: Instance) {
        let textures = self.assets.region.iter().flat_map(|it| &it.terrain.tex_merge.textures);
        let own = textures.map(|it| (it.detail_texture, it.detail_tiling)).nth(detail as usize);
        let Some((texture, tiling)) = own.filter(|(id, _)| !id.is_none()) else { return };
        let texture = self.assets.texture(Paint::Stored(Recipe { texture, ..Recipe::default() }));
        if let Some(missing) = texture.unresolved {
            return self.stats.unresolved.extend(missing.some());
        }
        let draw =
            Draw { technique: Technique::Detail, textures: texture.binding(true), ..piece.clone() };
        let (scroll, blend) = (Vec2::splat(tiling as f32), [1.0, 0.0, 0.0, 1.0]);
        let instance = Instance { tint: Vec3::ONE, fog: 0.0, scroll, blend, ..instance };
        self.queue.layer(self.layer).solid.push(draw, instance);
    }
}

/// The texture of a surface, after the server's changes to its part.
fn paint(surface: &Surface, appearance: Option<&Appearance>, placed: &Placed) -> Paint {
    if !surface.is_textured() {
        return Paint::White;
    }
    let mut recipe = Recipe {
        texture: surface.surface_texture,
        clipped: surface.has(Surface::CLIP_MAP),
        palette: surface.palette,
        runs: Vec::new(),
    };
    if let Some(appearance) = appearance {
        let change = (appearance.textures.iter()).rfind(|change| {
            usize::from(change.part) == placed.index && change.old.0 == recipe.texture.0
        });
        recipe.texture = change.map_or(recipe.texture, |change| RecordId(change.new.0));
    }
    if let Some(appearance) = appearance.filter(|_| placed.is_recoloured) {
        recipe.palette = RecordId(appearance.base_palette.0);
        let runs = appearance.palettes.iter();
        recipe.runs = runs.map(|run| (RecordId(run.palette.0), run.offset, run.length)).collect();
    }
    Paint::Stored(recipe)
}
