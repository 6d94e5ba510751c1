//! The order of drawing.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};

use super::portals::Layer;
use crate::gpu::{Depth, Draw, DrawList, Instance, Technique};

/// Draws that can go in any order, so that all instances of one become one call.
#[derive(Default)]
pub(super) struct Batches {
    numbers: HashMap<Draw, usize>,
    /// In order of first appearance.
    batches: Vec<(Draw, Vec<Instance>)>,
}

impl Batches {
    pub(super) fn push(&mut self, draw: Draw, instance: Instance) {
        let number = *self.numbers.entry(draw).or_insert_with_key(|draw| {
            self.batches.push((draw.clone(), Vec::new()));
            self.batches.len() - 1
        });
        self.batches[number].1.push(instance);
    }

    fn append(&self, technique: Technique, list: &mut DrawList) {
        for (draw, instances) in self.batches.iter().filter(|(draw, _)| draw.technique == technique)
        {
            list.extend(draw, instances);
        }
    }
}

/// The draws of one [`Layer`].
#[derive(Default)]
pub(super) struct Draws {
    pub(super) solid: Batches,
    /// With the distance from the eye.
    pub(super) see_through: Vec<(f32, Draw, Instance)>,
    /// Behind or over the world, in the order given.
    pub(super) layers: Vec<(Draw, Instance)>,
}

impl Draws {
    fn append_layers(&self, depth: Depth, list: &mut DrawList) {
        for (draw, instance) in self.layers.iter().filter(|(draw, _)| draw.depth == depth) {
            list.extend(draw, &[*instance]);
        }
    }

    /// The retail client draws the sky first. Drawing it only where nothing opaque came before
    /// gives the same pixels and spares a software rasteriser half its work.
    fn append_solid(&self, with_sky: bool, list: &mut DrawList) {
        for technique in [
            Technique::Opaque,
            Technique::PlainTerrain,
            Technique::LayeredTerrain,
            Technique::Detail,
        ] {
            self.solid.append(technique, list);
        }
        if with_sky {
            self.append_layers(Depth::Backdrop, list);
        }
        self.solid.append(Technique::Cutout, list);
        self.solid.append(Technique::PalettedCutout, list);
    }

    fn append(&mut self, with_sky: bool, list: &mut DrawList) {
        self.append_solid(with_sky, list);
        // Farthest first. The sort is stable, so ties stay in the scene's order.
        self.see_through.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, draw, instance) in &self.see_through {
            list.extend(draw, &[*instance]);
        }
        self.append_layers(Depth::Foreground, list);
    }
}

/// Draws that write only depth, where there is anything for them to cover.
#[derive(Default)]
pub(super) struct Masks {
    /// The doors that are looked in through, and the way out behind them.
    pub(super) doors: Option<Draw>,
    pub(super) far_exits: Option<Draw>,
    /// The whole screen and then the ways out, for a camera that looks out of a room.
    pub(super) screen: Option<Draw>,
    pub(super) exits: Option<Draw>,
}

#[derive(Default)]
pub(super) struct Queue {
    layers: [Draws; 3],
    pub(super) casters: Batches,
}

impl Queue {
    pub(super) fn layer(&mut self, layer: Layer) -> &mut Draws {
        &mut self.layers[layer as usize]
    }

    /// The picture's draws, and the shadow map's.
    ///
    /// Rooms and terrain overlap, as in a cellar. So what is seen through a portal is drawn first,
    /// and the portal then takes its true depth, which keeps out all that lies behind it.
    pub(super) fn finish(mut self, masks: &Masks) -> (DrawList, DrawList) {
        let (mut list, mut casters) = (DrawList::default(), DrawList::default());
        let mask = |draw: &Option<Draw>, list: &mut DrawList| {
            let instance = Instance {
                alpha: 1.0,
                tint: Vec3::ONE,
                blend: [1.0, 0.0, 1.0, 0.0],
                ..Instance::at(Affine3A::IDENTITY, 0)
            };
            draw.iter().for_each(|draw| list.extend(draw, &[instance]));
        };
        // The land shows through a house that has two doors, so it must come before the rooms too.
        let sees_through = masks.far_exits.is_some();
        if sees_through {
            self.layer(Layer::Outside).append_solid(true, &mut list);
            mask(&masks.doors.clone().map(Draw::resetting), &mut list);
            mask(&masks.far_exits, &mut list);
        }
        self.layer(Layer::Beyond).append(true, &mut list);
        mask(&masks.doors, &mut list);
        self.layer(Layer::Outside).append(!sees_through, &mut list);
        mask(&masks.screen.clone().map(Draw::resetting), &mut list);
        mask(&masks.exits, &mut list);
        self.layer(Layer::Within).append(true, &mut list);

        for technique in [Technique::Opaque, Technique::Cutout, Technique::PalettedCutout] {
            self.casters.append(technique, &mut casters);
        }
        (list, casters)
    }
}

impl Draw {
    /// The same shape, writing the far depth.
    fn resetting(self) -> Self {
        Self { technique: Technique::Reset, depth: Depth::Backdrop, ..self }
    }
}
