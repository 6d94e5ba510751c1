// Meshes: objects, rooms, particles and the sky.

// A texel with less alpha is a hole.
override LEAST_ALPHA: f32 = 0.0;
// A detail texture does not scroll. Its instance holds its tiling there instead.
override IS_DETAIL: bool = false;
override HAS_FOG: bool = true;
// A see-through surface owns a pixel of the id buffer if it supplies this much of its colour.
const NOTICEABLE = 0.1;

@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
}

fn uv_of(vertex: Vertex, instance: Instance) -> vec2f {
    let given = instance.scroll_sun_fog.xy;
    return select(vertex.uv + given, vertex.uv * given, IS_DETAIL);
}

fn turn(instance: Instance, normal: vec3f) -> vec3f {
    // The cofactors keep normals upright under uneven scale.
    let x = instance.row_x.xyz;
    let y = instance.row_y.xyz;
    let z = instance.row_z.xyz;
    return unit(vec3f(dot(cross(y, z), normal), dot(cross(z, x), normal), dot(cross(x, y), normal)));
}

// What a static lamp adds to a room. Retail bakes it into the vertices.
fn baked(lamp: Lamp, towards: vec3f, normal: vec3f) -> f32 {
    let d = length(towards);
    let facing = (dot(normal, towards) + d / 2.0) * 2.0 / 3.0;
    let falloff = select(d, d * d * d, d > 1.0);
    let reach = max(1.0 - d / (1.3 * lamp.range), 0.0);
    return saturate(reach * lamp.intensity * max(facing, 0.0) / max(falloff, 1e-6));
}

// Bit n of `chosen` stands for lamp n. Its highest bit says that the surface is a room's.
fn lamplight(chosen: vec2u, position: vec3f, normal: vec3f) -> vec3f {
    let is_room = (chosen.y >> 31u) != 0u;
    var light = vec3f(0.0);
    var left = vec2u(chosen.x, chosen.y & 0x7FFFFFFFu);
    for (var number = 0u; (left.x | left.y) != 0u; number++) {
        if (left.x & 1u) != 0u {
            let lamp = globals.lamps[number];
            let towards = lamp.position - position;
            let d = max(length(towards), 1e-6);
            var strength = lamp.intensity * max(dot(normal, towards) / d, 0.0);
            if is_room && number >= FIRST_STATIC_LAMP {
                strength = baked(lamp, towards, normal);
            } else if number > 0u {
                strength *= step(d, 1.5 * lamp.range) / d;
            }
            light += lamp.color * strength;
        }
        left = vec2u((left.x >> 1u) | (left.y << 31u), left.y >> 1u);
    }
    return light;
}

fn texel(uv: vec2f) -> vec4f {
    let color = textureSample(image, image_sampler, uv);
    if LEAST_ALPHA > 0.0 && color.a < LEAST_ALPHA {
        discard;
    }
    return color;
}

// Every blend mode, as a colour for the one fixed function `source + (1 - alpha) * destination`.
fn blended(color: vec3f, alpha: f32, blend: vec4f) -> vec4f {
    return vec4f(color * (blend.x + blend.y * alpha), blend.z + blend.w * alpha);
}

struct Lit {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) light: vec3f,
    @location(2) from_eye: vec3f,
    @location(3) @interpolate(flat, either) blend: vec4f,
    @location(4) @interpolate(flat, either) alpha_fog: vec2f,
}

@vertex
fn faithful_vertex(vertex: Vertex, instance: Instance) -> Lit {
    let position = place(instance, vertex.position);
    let normal = turn(instance, vertex.normal);
    let directed = sunlight(normal) * instance.scroll_sun_fog.z
        + lamplight(instance.id_lamps.yz, position, normal);
    let light = saturate(instance.glow_diffuse.rgb + directed * instance.glow_diffuse.w);
    return Lit(
        globals.to_clip * vec4f(position, 1.0),
        uv_of(vertex, instance),
        light * instance.tint.rgb,
        position - globals.eye,
        instance.blend,
        vec2f(instance.tint.a, instance.scroll_sun_fog.w),
    );
}

@fragment
fn faithful_fragment(in: Lit) -> @location(0) vec4f {
    let color = texel(in.uv);
    var seen = color.rgb * in.light;
    if HAS_FOG {
        seen = fogged(seen, in.from_eye, in.alpha_fog.y);
    }
    return blended(seen, color.a * in.alpha_fog.x, in.blend);
}

struct Unlit {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) normal: vec3f,
    @location(2) position: vec3f,
    @location(3) @interpolate(flat, either) blend: vec4f,
    @location(4) @interpolate(flat, either) tint: vec4f,
    @location(5) @interpolate(flat, either) glow_diffuse: vec4f,
    @location(6) @interpolate(flat, either) sun_fog: vec2f,
    @location(7) @interpolate(flat, either) lamps: vec2u,
}

@vertex
fn enhanced_vertex(vertex: Vertex, instance: Instance) -> Unlit {
    let position = place(instance, vertex.position);
    return Unlit(
        globals.to_clip * vec4f(position, 1.0),
        uv_of(vertex, instance),
        turn(instance, vertex.normal),
        position,
        instance.blend,
        instance.tint,
        instance.glow_diffuse,
        instance.scroll_sun_fog.zw,
        instance.id_lamps.yz,
    );
}

@fragment
fn enhanced_fragment(in: Unlit) -> @location(0) vec4f {
    let color = texel(in.uv);
    let normal = unit(in.normal);
    let directed = sunlight(normal) * in.sun_fog.x * in_sun(in.position, normal)
        + lamplight(in.lamps, in.position, normal);
    let light = saturate(in.glow_diffuse.rgb + directed * in.glow_diffuse.w) * in.tint.rgb;
    let seen = fogged(color.rgb * light, in.position - globals.eye, in.sun_fog.y);
    return blended(seen, color.a * in.tint.a, in.blend);
}

struct Outline {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn shadow_vertex(vertex: Vertex, instance: Instance) -> Outline {
    let position = vec4f(place(instance, vertex.position), 1.0);
    return Outline(globals.to_shadow * position, uv_of(vertex, instance));
}

@fragment
fn shadow_fragment(in: Outline) {
    _ = texel(in.uv);
}

struct Tagged {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) blend: vec4f,
    @location(2) @interpolate(flat, either) tint: vec4f,
    @location(3) @interpolate(flat, either) id: u32,
}

@vertex
fn id_vertex(vertex: Vertex, instance: Instance) -> Tagged {
    return Tagged(
        globals.to_clip * vec4f(place(instance, vertex.position), 1.0),
        uv_of(vertex, instance),
        instance.blend,
        instance.tint,
        instance.id_lamps.x,
    );
}

@fragment
fn id_fragment(in: Tagged) -> @location(0) u32 {
    let color = texel(in.uv) * in.tint;
    let supplied = blended(color.rgb, color.a, in.blend);
    if max(max(supplied.r, supplied.g), max(supplied.b, supplied.a)) < NOTICEABLE {
        discard;
    }
    return in.id;
}
