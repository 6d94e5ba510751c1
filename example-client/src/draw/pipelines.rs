//! The three things that are drawn: the backdrop, prisms and particles.

use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, vertex_attr_array};

use super::Scene;

const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// Six sides of two triangles each, and six triangles on top.
const PRISM_VERTICES: u32 = 6 * 9;

pub(super) struct Pipelines {
    backdrop: wgpu::RenderPipeline,
    prism: wgpu::RenderPipeline,
    particle: wgpu::RenderPipeline,
}

impl Pipelines {
    pub(super) fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let module = device.create_shader_module(wgpu::include_wgsl!("shader.wgsl"));
        let pipeline = |name: &str, attributes: &[wgpu::VertexAttribute], solid: bool| {
            let instances = wgpu::VertexBufferLayout {
                array_stride: attributes.iter().map(|attribute| attribute.format.size()).sum(),
                step_mode: wgpu::VertexStepMode::Instance,
                attributes,
            };
            let blend = (!solid).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: None,
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(&format!("{name}_vertex")),
                    compilation_options: Default::default(),
                    buffers: (!attributes.is_empty()).then_some(Some(instances)).as_slice(),
                },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(&format!("{name}_fragment")),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
                }),
                primitive: wgpu::PrimitiveState {
                    cull_mode: Some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(solid),
                    depth_compare: Some(wgpu::CompareFunction::LessEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let prism =
            vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32];
        let particle = vertex_attr_array![0 => Float32x3, 1 => Float32x3];
        Self {
            backdrop: pipeline("backdrop", &[], true),
            prism: pipeline("prism", &prism, true),
            particle: pipeline("particle", &particle, false),
        }
    }

    /// Gives the commands that draw `scene` into `target`.
    pub(super) fn draw(
        &self,
        device: &wgpu::Device,
        scene: &Scene,
        target: &wgpu::Texture,
        depth: &wgpu::Texture,
    ) -> wgpu::CommandEncoder {
        let buffer = |usage, contents: &[u8]| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let globals = buffer(BufferUsages::UNIFORM, bytemuck::bytes_of(&scene.globals));
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = begin_pass(&mut encoder, target, depth);
        for (pipeline, vertices, instances, bytes) in [
            (&self.backdrop, 3, 1, &[][..]),
            (&self.prism, PRISM_VERTICES, scene.prisms.len(), bytemuck::cast_slice(&scene.prisms)),
            (&self.particle, 6, scene.particles.len(), bytemuck::cast_slice(&scene.particles)),
        ] {
            if instances == 0 {
                continue;
            }
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry {
                    binding: 0,
                    resource: globals.as_entire_binding(),
                }],
            });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            if !bytes.is_empty() {
                pass.set_vertex_buffer(0, buffer(BufferUsages::VERTEX, bytes).slice(..));
            }
            pass.draw(0..vertices, 0..instances as u32);
        }
        drop(pass);
        encoder
    }
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &wgpu::Texture,
    depth: &wgpu::Texture,
) -> wgpu::RenderPass<'a> {
    let clear = wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth.create_view(&Default::default()),
            depth_ops: Some(clear),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

pub(super) fn depth_texture(
    device: &wgpu::Device,
    config: &wgpu::SurfaceConfiguration,
) -> wgpu::Texture {
    texture(device, config, DEPTH_FORMAT, wgpu::TextureUsages::empty())
}

/// A texture of the window's size to draw into.
pub(super) fn texture(
    device: &wgpu::Device,
    config: &wgpu::SurfaceConfiguration,
    format: wgpu::TextureFormat,
    other_uses: wgpu::TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: config.width, height: config.height, ..Default::default() },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | other_uses,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}
