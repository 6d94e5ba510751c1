//! The data that the shaders read. Each struct mirrors one in `shaders/`, which says what it means.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec2, Vec3};
use wgpu::{BindingResource, BindingType, TextureViewDimension};

use super::Gpu;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct Vertex {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) uv: Vec2,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct TerrainVertex {
    pub(crate) vertex: Vertex,
    pub(crate) layers: [u32; 6],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Instance {
    pub(crate) rows: [[f32; 4]; 3],
    pub(crate) tint: Vec3,
    pub(crate) alpha: f32,
    pub(crate) blend: [f32; 4],
    pub(crate) glow: Vec3,
    pub(crate) diffuse: f32,
    pub(crate) scroll: Vec2,
    pub(crate) sun: f32,
    pub(crate) fog: f32,
    pub(crate) id: u32,
    pub(crate) lamps: [u8; 8],
}

impl Instance {
    pub(crate) fn at(transform: Affine3A, id: u32) -> Self {
        let [x, y, z, _] = Mat4::from(transform).transpose().to_cols_array_2d();
        Self { rows: [x, y, z], id, ..Self::default() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Lamp {
    pub(crate) position: Vec3,
    pub(crate) range: f32,
    pub(crate) color: Vec3,
    pub(crate) intensity: f32,
}

impl Lamp {
    /// How many follow the globals in their buffer.
    pub(crate) const LIMIT: usize = 48;
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Globals {
    pub(crate) to_clip: Mat4,
    pub(crate) to_shadow: Mat4,
    pub(crate) eye: Vec3,
    pub(crate) seconds: f32,
    pub(crate) sun: Vec3,
    pub(crate) padding: f32,
    pub(crate) sun_color: Vec3,
    pub(crate) fog_start: f32,
    pub(crate) terrain_ambient: Vec3,
    pub(crate) fog_per_metre: f32,
    pub(crate) fog_color: [f32; 4],
}

const TERRAIN_ATTRIBUTES: [wgpu::VertexAttribute; 5] = wgpu::vertex_attr_array![
    0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Uint32x3, 4 => Uint32x3];

pub(super) const VERTEX: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: TERRAIN_ATTRIBUTES.split_at(3).0,
};

pub(super) const TERRAIN_VERTEX: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<TerrainVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &TERRAIN_ATTRIBUTES,
};

pub(super) const INSTANCE: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Instance>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![
        6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4,
        10 => Float32x4, 11 => Float32x4, 12 => Float32x4, 13 => Uint32x3],
};

/// Indexed triangles on the adapter.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Geometry {
    pub(super) vertices: wgpu::Buffer,
    pub(super) indices: wgpu::Buffer,
}

impl Geometry {
    pub(crate) fn new(gpu: &Gpu, vertices: &[impl Pod], indices: &[u32]) -> Self {
        Self {
            vertices: gpu.buffer(wgpu::BufferUsages::VERTEX, vertices),
            indices: gpu.buffer(wgpu::BufferUsages::INDEX, indices),
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.vertices.size() + self.indices.size()
    }
}

/// The shaders' bind groups, and the samplers that go in them.
pub(super) struct Bindings {
    pub(super) globals: wgpu::BindGroupLayout,
    pub(super) model: wgpu::BindGroupLayout,
    pub(super) terrain: wgpu::BindGroupLayout,
    pub(super) shadow: wgpu::BindGroupLayout,
    repeating: wgpu::Sampler,
    clamping: wgpu::Sampler,
}

impl Bindings {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let group = |visibility, types: &[BindingType]| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility,
                ty,
                count: None,
            };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            })
        };
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let color = wgpu::TextureSampleType::Float { filterable: true };
        let array = texture(color, TextureViewDimension::D2Array);
        let depth = texture(wgpu::TextureSampleType::Depth, TextureViewDimension::D2);
        let filtering = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let comparing = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let sampler = |address_mode| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: address_mode,
                address_mode_v: address_mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            })
        };
        let fragment = wgpu::ShaderStages::FRAGMENT;
        Self {
            globals: group(wgpu::ShaderStages::VERTEX_FRAGMENT, &[uniform]),
            model: group(fragment, &[texture(color, TextureViewDimension::D2), filtering]),
            terrain: group(fragment, &[array, filtering, array, filtering]),
            shadow: group(fragment, &[depth, comparing]),
            repeating: sampler(wgpu::AddressMode::Repeat),
            clamping: sampler(wgpu::AddressMode::ClampToEdge),
        }
    }
}

impl Gpu {
    pub(crate) fn bind_texture(
        &self,
        texture: &wgpu::TextureView,
        repeats: bool,
    ) -> wgpu::BindGroup {
        let sampler = if repeats { &self.bindings.repeating } else { &self.bindings.clamping };
        let resources = [BindingResource::TextureView(texture), BindingResource::Sampler(sampler)];
        self.bind(&self.bindings.model, &resources)
    }

    pub(crate) fn bind_terrain(
        &self,
        grounds: &wgpu::TextureView,
        masks: &wgpu::TextureView,
    ) -> wgpu::BindGroup {
        let resources = [
            BindingResource::TextureView(grounds),
            BindingResource::Sampler(&self.bindings.repeating),
            BindingResource::TextureView(masks),
            BindingResource::Sampler(&self.bindings.clamping),
        ];
        self.bind(&self.bindings.terrain, &resources)
    }
}
