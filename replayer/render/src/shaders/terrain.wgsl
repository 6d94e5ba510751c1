// Terrain: a base texture under up to five masked layers.

// Cells of one texture skip the layer loop, which costs a software rasteriser dearly.
override LAYERED: bool = false;

@group(1) @binding(0) var grounds: texture_2d_array<f32>;
@group(1) @binding(1) var ground_sampler: sampler;
@group(1) @binding(2) var masks: texture_2d_array<f32>;
@group(1) @binding(3) var mask_sampler: sampler;

// A layer is a word: bytes of tiling, ground and mask, two bits of quarter turns, a water bit.
// The word 0 ends the list.
struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) layers: vec3u,
    @location(4) more_layers: vec3u,
}

struct Ground {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    // The light in the faithful profile, else the normal.
    @location(1) shade: vec3f,
    @location(2) from_eye: vec3f,
    @location(3) @interpolate(flat, either) layers: vec3u,
    @location(4) @interpolate(flat, either) more_layers: vec3u,
    @location(5) @interpolate(flat, either) id: u32,
}

fn ground(vertex: Vertex, instance: Instance, shade: vec3f) -> Ground {
    let position = place(instance, vertex.position);
    return Ground(
        globals.to_clip * vec4f(position, 1.0),
        vertex.uv,
        shade,
        position - globals.eye,
        vertex.layers,
        vertex.more_layers,
        instance.id_lamps.x,
    );
}

// The layer's colour, with alpha 1 if it is water.
fn layer_color(layer: u32, uv: vec2f, dx: vec2f, dy: vec2f) -> vec4f {
    let tiling = f32(layer & 0xFFu);
    let index = (layer >> 8u) & 0xFFu;
    let color = textureSampleGrad(grounds, ground_sampler, uv * tiling, index, dx * tiling, dy * tiling);
    return vec4f(color.rgb, f32((layer >> 26u) & 1u));
}

fn merged(in: Ground) -> vec4f {
    let dx = dpdx(in.uv);
    let dy = dpdy(in.uv);
    var color = layer_color(in.layers.x, in.uv, dx, dy);
    if LAYERED {
        var layer = in.layers.y;
        var waiting = vec4u(in.layers.z, in.more_layers);
        loop {
            var uv = select(in.uv, vec2f(1.0 - in.uv.y, in.uv.x), (layer & (1u << 24u)) != 0u);
            uv = select(uv, 1.0 - uv, (layer & (1u << 25u)) != 0u);
            let kept = textureSampleGrad(masks, mask_sampler, uv, (layer >> 16u) & 0xFFu, dx, dy).a;
            color = mix(layer_color(layer, in.uv, dx, dy), color, kept);
            layer = waiting.x;
            waiting = vec4u(waiting.yzw, 0u);
            if layer == 0u {
                break;
            }
        }
    }
    return color;
}

@vertex
fn faithful_vertex(vertex: Vertex, instance: Instance) -> Ground {
    return ground(vertex, instance, saturate(globals.terrain_ambient + sunlight(vertex.normal)));
}

@fragment
fn faithful_fragment(in: Ground) -> @location(0) vec4f {
    return vec4f(fogged(merged(in).rgb * in.shade, in.from_eye, 1.0), 1.0);
}

@vertex
fn enhanced_vertex(vertex: Vertex, instance: Instance) -> Ground {
    return ground(vertex, instance, vertex.normal);
}

// The slope of one wave train. Whole waves fit a landblock and a minute, so the pattern never jumps.
fn wave(at: vec2f, per_block: vec2f, per_minute: f32) -> vec2f {
    let turns = dot(at, per_block) / 192.0 + globals.seconds * per_minute / 60.0;
    return normalize(per_block) * cos(fract(turns) * 6.2831853);
}

fn water(color: vec3f, position: vec3f, from_eye: vec3f, sun: f32) -> vec3f {
    let swell = wave(position.xy, vec2f(13.0, 7.0), 7.0) + wave(position.xy, vec2f(-9.0, 19.0), 9.0);
    let at = position.xy + swell * 0.7;
    let ripple = wave(at, vec2f(61.0, -37.0), 23.0) + wave(at, vec2f(-29.0, -83.0), 29.0)
        + 0.6 * wave(at, vec2f(149.0, 67.0), 41.0) + 0.6 * wave(at, vec2f(-131.0, 113.0), 37.0);
    // Ripples smaller than a pixel would only flicker.
    let nearness = 1.0 / (1.0 + dot(from_eye, from_eye) / 6000.0);
    let normal = normalize(vec3f(swell * 0.015 + ripple * 0.035 * nearness, 1.0));
    let view = normalize(from_eye);
    let mirrored = 0.04 + 0.66 * pow(1.0 - saturate(-dot(view, normal)), 5.0);
    let glint = pow(saturate(dot(reflect(view, normal), unit(globals.sun))), 90.0);
    let shine = globals.sun_color * glint * sun * length(globals.sun) * 1.5;
    return mix(color * (1.0 + normal.x + normal.y), globals.fog_color.rgb, mirrored) + shine;
}

@fragment
fn enhanced_fragment(in: Ground) -> @location(0) vec4f {
    let surface = merged(in);
    let position = in.from_eye + globals.eye;
    let normal = unit(in.shade);
    let sun = in_sun(position, normal);
    let lit = surface.rgb * saturate(globals.terrain_ambient + sunlight(normal) * sun);
    let color = mix(lit, water(lit, position, in.from_eye, sun), surface.a);
    return vec4f(fogged(color, in.from_eye, 1.0), 1.0);
}

@vertex
fn id_vertex(vertex: Vertex, instance: Instance) -> Ground {
    return ground(vertex, instance, vertex.normal);
}

// A block's water has the id after its land.
@fragment
fn id_fragment(in: Ground) -> @location(0) u32 {
    return in.id + u32(merged(in).a > 0.5);
}
