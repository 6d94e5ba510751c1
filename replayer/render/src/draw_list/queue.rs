//! The order of drawing.

use std::collections::HashMap;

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

#[derive(Default)]
pub(super) struct Queue {
    pub(super) solid: Batches,
    pub(super) casters: Batches,
    /// With the distance from the eye.
    pub(super) see_through: Vec<(f32, Draw, Instance)>,
    /// Behind or over the world, in the order given.
    pub(super) layers: Vec<(Draw, Instance)>,
}

impl Queue {
    /// The picture's draws, and the shadow map's.
    pub(super) fn finish(mut self) -> (DrawList, DrawList) {
        let (mut list, mut casters) = (DrawList::default(), DrawList::default());
        let append_layers = |depth, list: &mut DrawList| {
            for (draw, instance) in self.layers.iter().filter(|(draw, _)| draw.depth == depth) {
                list.extend(draw, &[*instance]);
            }
        };
        // The retail client draws the sky first. Drawing it only where nothing opaque came before
        // gives the same pixels and spares a software rasteriser half its work.
        for technique in [Technique::Opaque, Technique::PlainTerrain, Technique::LayeredTerrain] {
            self.solid.append(technique, &mut list);
        }
        append_layers(Depth::Backdrop, &mut list);
        self.solid.append(Technique::Cutout, &mut list);
        // Farthest first. The sort is stable, so ties stay in the scene's order.
        self.see_through.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, draw, instance) in &self.see_through {
            list.extend(draw, &[*instance]);
        }
        append_layers(Depth::Foreground, &mut list);

        self.casters.append(Technique::Opaque, &mut casters);
        self.casters.append(Technique::Cutout, &mut casters);
        (list, casters)
    }
}
