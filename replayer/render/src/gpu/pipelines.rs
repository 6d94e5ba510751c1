//! Render pipelines, each compiled when it is first needed so that a first picture comes quickly.

use std::collections::HashMap;

use super::Gpu;
use super::layout::{INSTANCE, TERRAIN_VERTEX, VERTEX};
use super::targets::DEPTH_FORMAT;

const MODEL: &str =
    concat!(include_str!("../shaders/common.wgsl"), include_str!("../shaders/model.wgsl"));
const TERRAIN: &str =
    concat!(include_str!("../shaders/common.wgsl"), include_str!("../shaders/terrain.wgsl"));

/// What a pass over the scene produces.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pass {
    Faithful,
    Enhanced,
    Shadow,
    Id,
}

impl Pass {
    pub(super) fn samples(self) -> u32 {
        if self == Self::Enhanced { 4 } else { 1 }
    }

    pub(super) fn format(self) -> Option<wgpu::TextureFormat> {
        match self {
            Self::Faithful | Self::Enhanced => Some(wgpu::TextureFormat::Rgba8Unorm),
            Self::Shadow => None,
            Self::Id => Some(wgpu::TextureFormat::R32Uint),
        }
    }

    /// The shaders' entry points start with this.
    fn name(self) -> &'static str {
        match self {
            Self::Faithful => "faithful",
            Self::Enhanced => "enhanced",
            Self::Shadow => "shadow",
            Self::Id => "id",
        }
    }
}

/// How triangles meet what is already drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Technique {
    Opaque,
    /// Alpha-tested and blended; writes depth.
    Cutout,
    /// The same with a lower threshold.
    PalettedCutout,
    /// Writes only depth, from both sides.
    Mask,
    /// The same, whatever depth was there.
    Reset,
    /// Blended; leaves depth alone.
    Blended,
    /// The same without fog, as the sky is. That spares a software rasteriser a square root a pixel.
    Unfogged,
    /// Multiplies what is there by a grain; leaves depth alone.
    Detail,
    PlainTerrain,
    LayeredTerrain,
}

impl Technique {
    fn least_alpha(self) -> f64 {
        match self {
            Self::Cutout => 199.5 / 255.0,
            Self::PalettedCutout => 99.5 / 255.0,
            _ => 0.0,
        }
    }

    fn is_depth_only(self) -> bool {
        matches!(self, Self::Mask | Self::Reset)
    }
}

pub(super) struct Pipelines {
    model: wgpu::ShaderModule,
    terrain: wgpu::ShaderModule,
    compiled: HashMap<(Pass, Technique), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let module = |source: &'static str| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
        };
        Self { model: module(MODEL), terrain: module(TERRAIN), compiled: HashMap::new() }
    }

    pub(super) fn get(
        &mut self,
        gpu: &Gpu,
        pass: Pass,
        technique: Technique,
    ) -> &wgpu::RenderPipeline {
        self.compiled.entry((pass, technique)).or_insert_with(|| {
            let _span = tracing::info_span!("compile_pipeline", ?technique).entered();
            let bindings = &gpu.bindings;
            let (module, vertex, textures, constants) = match technique {
                Technique::PlainTerrain | Technique::LayeredTerrain => {
                    let layered = f64::from(technique == Technique::LayeredTerrain);
                    (&self.terrain, TERRAIN_VERTEX, &bindings.terrain, vec![("LAYERED", layered)])
                }
                _ => {
                    let is_detail = ("IS_DETAIL", f64::from(technique == Technique::Detail));
                    let has_fog = ("HAS_FOG", f64::from(technique != Technique::Unfogged));
                    (
                        &self.model,
                        VERTEX,
                        &bindings.model,
                        vec![("LEAST_ALPHA", technique.least_alpha()), is_detail, has_fog],
                    )
                }
            };
            let groups = [Some(&bindings.globals), Some(textures), Some(&bindings.shadow)];
            let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: if pass == Pass::Enhanced { &groups } else { &groups[..2] },
                ..Default::default()
            });
            let options =
                wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: None,
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(&format!("{}_vertex", pass.name())),
                    compilation_options: options.clone(),
                    buffers: &[Some(vertex), Some(INSTANCE)],
                },
                primitive: wgpu::PrimitiveState {
                    // A wall of one side still casts a shadow from behind.
                    cull_mode: (pass != Pass::Shadow && !technique.is_depth_only())
                        .then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(!matches!(
                        technique,
                        Technique::Blended | Technique::Unfogged | Technique::Detail
                    )),
                    // Depth runs from 1 at the eye to 0 far away, where floats are densest.
                    depth_compare: Some(match technique {
                        Technique::Reset => wgpu::CompareFunction::Always,
                        _ => wgpu::CompareFunction::GreaterEqual,
                    }),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: pass.samples(), ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(&format!("{}_fragment", pass.name())),
                    compilation_options: options,
                    targets: color_target(pass, technique).map(Some).as_slice(),
                }),
                multiview_mask: None,
                cache: None,
            })
        })
    }
}

fn color_target(pass: Pass, technique: Technique) -> Option<wgpu::ColorTargetState> {
    let blends = pass != Pass::Id
        && matches!(
            technique,
            Technique::Cutout
                | Technique::PalettedCutout
                | Technique::Blended
                | Technique::Unfogged
                | Technique::Detail
        );
    // The target starts opaque, and this function keeps it so.
    let mut function = wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING;
    if technique == Technique::Detail {
        function.color.src_factor = wgpu::BlendFactor::Dst;
    }
    let blend = blends.then_some(function);
    let write_mask =
        if technique.is_depth_only() { wgpu::ColorWrites::empty() } else { wgpu::ColorWrites::ALL };
    Some(wgpu::ColorTargetState { blend, write_mask, ..pass.format()?.into() })
}
