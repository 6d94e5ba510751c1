//! Draws egui's triangles in the window. egui-wgpu would bring in a second version of wgpu.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use egui::epaint::{ImageDelta, Primitive, Vertex};
use egui::{ClippedPrimitive, ImageData, TextureId, TexturesDelta, pos2};
use wgpu::CurrentSurfaceTexture::{Lost, Outdated, Suboptimal, Success, Validation};
use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

pub(crate) struct Screen {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    textures: HashMap<TextureId, (wgpu::Texture, wgpu::BindGroup)>,
    /// The first error that the device reported. Left alone, wgpu would panic with it.
    failure: Arc<OnceLock<String>>,
}

impl Screen {
    pub(crate) fn open(
        window: Arc<Window>,
        display: OwnedDisplayHandle,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        let mut descriptor =
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display));
        descriptor.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(descriptor);
        let surface = instance.create_surface(window)?;
        let wanted = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let limits =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&limits))?;
        let failure = Arc::new(OnceLock::new());
        let [on_error, on_loss] = [Arc::clone(&failure), Arc::clone(&failure)];
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            _ = on_error.set(error.to_string())
        }));
        device.set_device_lost_callback(move |_, cause| {
            _ = on_loss.set(format!("the device was lost ({cause})"))
        });

        // The first frame configures it, since no window has this size.
        let mut config =
            surface.get_default_config(&adapter, 0, 0).ok_or("no adapter can draw to it")?;
        let mut formats = surface.get_capabilities(&adapter).formats.into_iter();
        config.format = formats
            .find(|it| matches!(it, Bgra8Unorm | Rgba8Unorm))
            .ok_or("it has no 8-bit format")?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let linear = wgpu::FilterMode::Linear;
        let sampler = wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        };
        let (pipeline, sampler) =
            (pipeline(&device, config.format), device.create_sampler(&sampler));
        Ok(Self {
            surface,
            config,
            device,
            queue,
            pipeline,
            sampler,
            textures: HashMap::new(),
            failure,
        })
    }

    pub(crate) fn largest_texture(&self) -> usize {
        self.device.limits().max_texture_dimension_2d as usize
    }

    /// As when a driver is reset.
    pub(crate) fn lose_device(&self) {
        self.device.destroy();
    }

    /// After an error it is of no more use.
    pub(crate) fn paint(
        &mut self,
        size: [u32; 2],
        scale: f32,
        primitives: &[ClippedPrimitive],
        textures: &TexturesDelta,
    ) -> Result<(), String> {
        for (id, deltas) in &textures.set {
            deltas.iter().for_each(|delta| self.upload(*id, delta));
        }
        let size = size.map(|side| side.min(self.largest_texture() as u32));
        if !size.contains(&0) {
            self.present(size, scale, primitives)?;
        }
        self.textures.retain(|id, _| !textures.free.contains(id));
        self.check()
    }

    fn check(&self) -> Result<(), String> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    fn upload(&mut self, id: TextureId, delta: &ImageDelta) {
        let ImageData::Color(image) = &delta.image;
        let [width, height] = image.resolution().map(|side| side as u32);
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        if delta.is_whole() {
            let texture = self.device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: Rgba8Unorm,
                usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
                view_formats: &[],
                texture_binding_view_dimension: None,
            });
            let view = texture.create_view(&Default::default());
            let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.pipeline.get_bind_group_layout(0),
                entries: &[
                    wgpu::BindGroupEntry {
                        binding: 0,
                        resource: wgpu::BindingResource::TextureView(&view),
                    },
                    wgpu::BindGroupEntry {
                        binding: 1,
                        resource: wgpu::BindingResource::Sampler(&self.sampler),
                    },
                ],
            });
            self.textures.insert(id, (texture, group));
        }
        let Some((texture, _)) = self.textures.get(&id) else { return };
        let [x, y] = delta.pos.unwrap_or_default().map(|it| it as u32);
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x, y, z: 0 },
                ..texture.as_image_copy()
            },
            image.as_raw(),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width * 4), ..Default::default() },
            size,
        );
    }

    /// `create_buffer_init` would panic on a lost device.
    fn buffer(&self, usage: wgpu::BufferUsages, bytes: &[u8]) -> wgpu::Buffer {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes.len().max(4) as u64,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }

    fn present(
        &mut self,
        size: [u32; 2],
        scale: f32,
        primitives: &[ClippedPrimitive],
    ) -> Result<(), String> {
        let (mut vertices, mut indices, mut draws) = (Vec::new(), Vec::new(), Vec::new());
        let [width, height] = size.map(|side| side as f32);
        for ClippedPrimitive { clip_rect, primitive, .. } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let (base, first) = (vertices.len() as u32, indices.len() as u32);
            indices.extend(mesh.indices.iter().map(|index| base + index));
            vertices.extend(mesh.vertices.iter().map(|&vertex| {
                let pixel = vertex.pos * scale;
                Vertex {
                    pos: pos2(2.0 * pixel.x / width - 1.0, 1.0 - 2.0 * pixel.y / height),
                    ..vertex
                }
            }));
            let corners = [clip_rect.min, clip_rect.max]
                .map(|it| (it * scale).round().clamp(pos2(0.0, 0.0), pos2(width, height)));
            draws.push((mesh.texture_id, corners, first..indices.len() as u32));
        }
        let vertices = self.buffer(wgpu::BufferUsages::VERTEX, bytemuck::cast_slice(&vertices));
        let indices = self.buffer(wgpu::BufferUsages::INDEX, bytemuck::cast_slice(&indices));
        self.check()?;
        let Some(frame) = self.next_frame(size)? else { return Ok(()) };

        let (view, mut encoder) = (
            frame.texture.create_view(&Default::default()),
            self.device.create_command_encoder(&Default::default()),
        );
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        for (texture, [low, high], indices) in draws {
            if let Some((_, group)) =
                self.textures.get(&texture).filter(|_| low.x < high.x && low.y < high.y)
            {
                pass.set_scissor_rect(
                    low.x as u32,
                    low.y as u32,
                    (high.x - low.x) as u32,
                    (high.y - low.y) as u32,
                );
                pass.set_bind_group(0, group, &[]);
                pass.draw_indexed(indices, 0, 0..1);
            }
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }

    /// `None` while the window cannot be seen.
    fn next_frame(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>, String> {
        let mut is_stale = size != [self.config.width, self.config.height];
        [self.config.width, self.config.height] = size;
        for _ in 0..2 {
            if is_stale {
                self.surface.configure(&self.device, &self.config);
                self.check()?;
            }
            match self.surface.get_current_texture() {
                Success(frame) | Suboptimal(frame) => return Ok(Some(frame)),
                Outdated => is_stale = true,
                Lost | Validation => return Err("its surface was lost".to_owned()),
                _ => break,
            }
        }
        Ok(None)
    }
}

fn pipeline(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let module = device.create_shader_module(wgpu::include_wgsl!("screen.wgsl"));
    let vertices = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
    };
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: Some("vertex"),
            compilation_options: Default::default(),
            buffers: &[Some(vertices)],
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: Some("fragment"),
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
