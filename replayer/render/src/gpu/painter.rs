//! Plays a list of draws into pixels or ids.

use std::collections::HashMap;
use std::ops::Range;

use super::pipelines::{Pass, Pipelines};
use super::targets::Target;
use super::{Geometry, Globals, Gpu, Instance, Lamp, Technique};
use crate::{Error, Profile, Size};

pub(crate) const SHADOW_MAP_SIDE: u32 = 2048;

/// Where triangles sort against the world.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Depth {
    /// Behind everything, whatever their distance.
    Backdrop,
    World,
    /// Over everything.
    Foreground,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Draw {
    pub(crate) technique: Technique,
    pub(crate) depth: Depth,
    pub(crate) textures: wgpu::BindGroup,
    pub(crate) geometry: Geometry,
    pub(crate) indices: Range<u32>,
}

/// Draws in order. Neighbours that differ only in their instance become one call.
#[derive(Default)]
pub(crate) struct DrawList {
    calls: Vec<(Draw, Range<u32>)>,
    instances: Vec<Instance>,
}

impl DrawList {
    pub(crate) fn extend(&mut self, draw: &Draw, instances: &[Instance]) {
        let start = self.instances.len() as u32;
        self.instances.extend_from_slice(instances);
        let end = self.instances.len() as u32;
        match self.calls.last_mut() {
            Some((last, instances)) if last == draw => instances.end = end,
            _ => self.calls.push((draw.clone(), start..end)),
        }
    }

    pub(crate) fn calls(&self) -> usize {
        self.calls.len()
    }

    pub(crate) fn triangles(&self) -> usize {
        self.calls.iter().map(|(draw, instances)| draw.indices.len() / 3 * instances.len()).sum()
    }
}

pub(crate) struct Painter {
    pipelines: Pipelines,
    targets: HashMap<Pass, Target>,
    globals: wgpu::Buffer,
    globals_group: wgpu::BindGroup,
    shadow_sampler: wgpu::Sampler,
    background: wgpu::Color,
}

impl Painter {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let globals = gpu.buffer(
            wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            &[0u8; size_of::<Globals>() + Lamp::LIMIT * size_of::<Lamp>()],
        );
        Self {
            pipelines: Pipelines::new(gpu),
            targets: HashMap::new(),
            globals_group: gpu.bind(&gpu.bindings.globals, &[globals.as_entire_binding()]),
            globals,
            shadow_sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            background: wgpu::Color::BLACK,
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.globals.size() + self.targets.values().map(Target::bytes).sum::<u64>()
    }

    /// Sets what the following passes share. Pixels that nothing covers get the fog's colour.
    pub(crate) fn start(&mut self, gpu: &Gpu, globals: &Globals, lamps: &[Lamp]) {
        let bytes = [bytemuck::bytes_of(globals), bytemuck::cast_slice(lamps)].concat();
        gpu.queue.write_buffer(&self.globals, 0, &bytes);
        let [r, g, b, a] = globals.fog_color.map(f64::from);
        self.background = wgpu::Color { r, g, b, a };
    }

    /// The scene's RGBA pixels. Only the enhanced profile looks at `casters`.
    pub(crate) fn colors(
        &mut self,
        gpu: &Gpu,
        size: Size,
        profile: Profile,
        list: &DrawList,
        casters: &DrawList,
    ) -> Result<Vec<u8>, Error> {
        if profile == Profile::Faithful {
            return self.paint(gpu, Pass::Faithful, size, list);
        }
        self.paint(gpu, Pass::Shadow, Size::square(SHADOW_MAP_SIDE), casters)?;
        self.paint(gpu, Pass::Enhanced, size, list)
    }

    pub(crate) fn ids(
        &mut self,
        gpu: &Gpu,
        size: Size,
        list: &DrawList,
    ) -> Result<Vec<u32>, Error> {
        Ok(bytemuck::pod_collect_to_vec(&self.paint(gpu, Pass::Id, size, list)?))
    }

    fn paint(
        &mut self,
        gpu: &Gpu,
        pass: Pass,
        size: Size,
        list: &DrawList,
    ) -> Result<Vec<u8>, Error> {
        let _span = tracing::info_span!("paint", calls = list.calls()).entered();
        if self.targets.get(&pass).is_none_or(|target| target.size != size) {
            self.targets.insert(pass, Target::new(gpu, pass, size));
        }
        let target = &self.targets[&pass];
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let clear = if pass == Pass::Id { wgpu::Color::TRANSPARENT } else { self.background };
        let mut commands = target.begin(&mut encoder, clear);
        commands.set_bind_group(0, &self.globals_group, &[]);
        if pass == Pass::Enhanced {
            let resources = [
                wgpu::BindingResource::TextureView(&self.targets[&Pass::Shadow].depth),
                wgpu::BindingResource::Sampler(&self.shadow_sampler),
            ];
            commands.set_bind_group(2, &gpu.bind(&gpu.bindings.shadow, &resources), &[]);
        }
        if !list.instances.is_empty() {
            let instances = gpu.buffer(wgpu::BufferUsages::VERTEX, &list.instances);
            commands.set_vertex_buffer(1, instances.slice(..));
        }
        let mut last: Option<&Draw> = None;
        for (draw, instances) in &list.calls {
            if last.is_none_or(|last| last.technique != draw.technique) {
                commands.set_pipeline(self.pipelines.get(gpu, pass, draw.technique));
            }
            if last.is_none_or(|last| last.depth != draw.depth) {
                let (far, near) = match draw.depth {
                    Depth::Backdrop => (0.0, 0.0),
                    Depth::World => (0.0, 1.0),
                    Depth::Foreground => (1.0, 1.0),
                };
                let (width, height) = (size.width() as f32, size.height() as f32);
                commands.set_viewport(0.0, 0.0, width, height, far, near);
            }
            if last.is_none_or(|last| last.geometry != draw.geometry) {
                commands.set_vertex_buffer(0, draw.geometry.vertices.slice(..));
                let indices = draw.geometry.indices.slice(..);
                commands.set_index_buffer(indices, wgpu::IndexFormat::Uint32);
            }
            commands.set_bind_group(1, &draw.textures, &[]);
            commands.draw_indexed(draw.indices.clone(), 0, instances.clone());
            last = Some(draw);
        }
        drop(commands);
        target.finish(gpu, encoder)
    }
}
