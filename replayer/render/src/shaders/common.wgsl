// Colours are bytes scaled to 0..1 throughout: there is no gamma step.

struct Lamp {
    position: vec3f,
    range: f32,
    color: vec3f,
    intensity: f32,
}

// Lamp 0 is for placeholders, and has no falloff. The dynamic lamps follow it.
const FIRST_STATIC_LAMP = 8u;

struct Globals {
    to_clip: mat4x4f,
    to_shadow: mat4x4f,
    eye: vec3f,
    seconds: f32,
    // Towards the sun; its length is the brightness.
    sun: vec3f,
    sun_color: vec3f,
    fog_start: f32,
    terrain_ambient: vec3f,
    fog_per_metre: f32,
    fog_color: vec4f,
    lamps: array<Lamp, 48>,
}

struct Instance {
    @location(6) row_x: vec4f,
    @location(7) row_y: vec4f,
    @location(8) row_z: vec4f,
    @location(9) tint: vec4f,
    // Source factor x + y * alpha; the destination is kept by 1 - (z + w * alpha).
    @location(10) blend: vec4f,
    // Ambient plus emitted light, and the share of other light that is reflected.
    @location(11) glow_diffuse: vec4f,
    @location(12) scroll_sun_fog: vec4f,
    // The id, then a bit for each lamp that lights it.
    @location(13) id_lamps: vec3u,
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(2) @binding(0) var shadow_map: texture_depth_2d;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;

fn place(instance: Instance, position: vec3f) -> vec3f {
    let point = vec4f(position, 1.0);
    return vec3f(dot(instance.row_x, point), dot(instance.row_y, point), dot(instance.row_z, point));
}

// Retail meshes hold zero normals, which get no directed light.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-30));
}

fn sunlight(normal: vec3f) -> vec3f {
    return globals.sun_color * max(dot(normal, globals.sun), 0.0);
}

fn fogged(color: vec3f, from_eye: vec3f, strength: f32) -> vec3f {
    let fog = saturate((length(from_eye) - globals.fog_start) * globals.fog_per_metre);
    return mix(color, globals.fog_color.rgb, fog * strength);
}

// 1 in the sun, 0 in shadow. Shadows fade out towards the edge of the map.
fn in_sun(position: vec3f, normal: vec3f) -> f32 {
    let side = f32(textureDimensions(shadow_map).x);
    let texel = 2.0 / (side * length(transpose(globals.to_shadow)[0].xyz));
    // Off the surface by the width of the filter, so that it does not shadow itself.
    let lifted = position + normal * texel * 1.6;
    let seen = (globals.to_shadow * vec4f(lifted, 1.0)).xyz + vec3f(0.0, 0.0, 0.0001);
    let uv = seen.xy * vec2f(0.5, -0.5) + 0.5;
    let reach = vec2f(0.5 / side);
    let across = vec2f(reach.x, -reach.y);
    let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + reach, seen.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv - reach, seen.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + across, seen.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv - across, seen.z);
    let edge = smoothstep(0.8, 1.0, max(abs(seen.x), abs(seen.y)));
    return mix(lit * 0.25, 1.0, max(edge, step(seen.z, 0.0)));
}
