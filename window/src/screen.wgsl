// egui's triangles. Colours are premultiplied bytes throughout, so a picture keeps its pixels.

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var image_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn vertex(@location(0) clip: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Corner {
    return Corner(vec4f(clip, 0.0, 1.0), uv, color);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    return in.color * textureSample(image, image_sampler, in.uv);
}
