// x is east, y north and z up, in metres from the player's feet. Colours are sRGB.

struct Globals {
    to_screen: mat4x4f,
    from_screen: mat4x4f,
    zenith: vec3f,
    horizon: vec3f,
    light: vec3f,
    sun: vec3f,
    drift: f32,
    eye: vec3f,
    aspect: f32,
    origin: vec3f,
    backdrop: f32,
}
@group(0) @binding(0) var<uniform> globals: Globals;

const INDOORS = 1.0;
const PORTAL_SPACE = 2.0;
const SIGHT = 170.0;
const TAU = 6.2831853;

// From 0 to 1, repeating every 256 cells.
fn random(cell: vec2f) -> f32 {
    let wrapped = vec2u(vec2i(cell) & vec2i(255));
    var bits = (wrapped.x * 0x9E3779B1u) ^ (wrapped.y * 0x85EBCA77u);
    bits = (bits ^ (bits >> 15u)) * 0x2C1B3C6Du;
    return f32(bits >> 8u) / 16777216.0;
}

fn noise(at: vec2f) -> f32 {
    let cell = floor(at);
    let weight = smoothstep(vec2f(0.0), vec2f(1.0), at - cell);
    let south = mix(random(cell), random(cell + vec2f(1.0, 0.0)), weight.x);
    let north = mix(random(cell + vec2f(0.0, 1.0)), random(cell + 1.0), weight.x);
    return mix(south, north, weight.y);
}

fn fogged(colour: vec3f, distance: f32) -> vec3f {
    let sight = select(SIGHT, 45.0, globals.backdrop == INDOORS);
    return mix(colour, globals.horizon, smoothstep(0.0, sight, distance));
}

// The backdrop: one triangle that covers the screen.

struct Ray {
    @builtin(position) position: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn backdrop_vertex(@builtin(vertex_index) index: u32) -> Ray {
    let position = vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index & 2u) * 2.0 - 1.0, 1.0, 1.0);
    let far = globals.from_screen * position;
    return Ray(position, far.xyz / far.w - globals.eye);
}

@fragment
fn backdrop_fragment(in: Ray) -> @location(0) vec4f {
    let ray = normalize(in.direction);
    // One pattern serves the ground, the clouds and the tunnel, which keeps software drivers quick.
    let distance = globals.eye.z / max(-ray.z, 0.001);
    var at = (globals.origin.xy + globals.eye.xy + ray.xy * distance) * 0.25;
    if globals.backdrop == PORTAL_SPACE {
        at = normalize(ray.xz) * 3.0 + 0.4 / length(ray.xz) + globals.drift * 32.0;
    } else if ray.z > 0.0 {
        at = ray.xy / (ray.z + 0.15) * 1.5 + vec2f(globals.drift, 0.0);
    }
    let pattern = noise(at) * 0.7 + noise(at * 3.0) * 0.3;

    if globals.backdrop == PORTAL_SPACE {
        return vec4f(vec3f(0.9, 0.5, 1.8) * pattern * length(ray.xz), 1.0);
    }
    if ray.z <= 0.0 {
        return vec4f(fogged(ground(at, pattern) * globals.light, distance), 1.0);
    }
    return vec4f(sky(ray, pattern), 1.0);
}

fn ground(at: vec2f, pattern: f32) -> vec3f {
    if globals.backdrop == INDOORS {
        return vec3f(0.25 + 0.15 * random(floor(at * 3.0)) + 0.1 * pattern);
    }
    return mix(vec3f(0.24, 0.43, 0.18), vec3f(0.48, 0.60, 0.26), pattern);
}

fn sky(ray: vec3f, pattern: f32) -> vec3f {
    var colour = mix(globals.horizon, globals.zenith, min(sqrt(ray.z) * 1.4, 1.0));
    if globals.backdrop == INDOORS {
        return colour;
    }
    let night = saturate(-globals.sun.z * 5.0);
    let star = random(floor(ray.xy / (1.0 + ray.z) * 500.0 + ray.z * 300.0));
    colour += night * saturate((star - 0.997) * 300.0) * saturate(ray.z * 6.0);
    // The moon stands opposite the sun.
    let nearness = dot(ray, globals.sun);
    colour += smoothstep(0.9990, 0.9993, abs(nearness));
    colour += vec3f(0.4, 0.25, 0.1) * smoothstep(0.9, 1.0, nearness);
    let cover = smoothstep(0.5, 0.8, pattern) * saturate(ray.z * 7.0);
    return mix(colour, mix(globals.horizon, globals.light, 0.7), cover * 0.9);
}

// Prisms.

struct Shaded {
    @builtin(position) position: vec4f,
    @location(0) colour: vec3f,
}

@vertex
fn prism_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) at: vec3f,
    @location(1) size: vec3f,
    @location(2) colour: vec3f,
    @location(3) turn: f32,
) -> Shaded {
    // For each corner: which edge of the side, whether at the top, and whether on the rim.
    var corners = array(
        vec3f(0, 0, 1), vec3f(1, 0, 1), vec3f(1, 1, 1),
        vec3f(0, 0, 1), vec3f(1, 1, 1), vec3f(0, 1, 1),
        vec3f(0, 1, 1), vec3f(1, 1, 1), vec3f(0, 1, 0),
    );
    let corner = corners[index % 9u];
    let side = f32(index / 9u);
    let radius = mix(size.x, size.y, corner.y) * corner.z;
    let place = at + vec3f(around(turn + (side + corner.x) * TAU / 6.0) * radius, size.z * corner.y);
    let outwards = vec3f(around(turn + (side + 0.5) * TAU / 6.0) * size.z, size.x - size.y);
    let normal = select(normalize(outwards), vec3f(0, 0, 1), index % 9u >= 6u);
    let brightness = 0.7 + 0.35 * dot(normal, globals.sun * sign(globals.sun.z));
    let seen = fogged(colour * globals.light * brightness, distance(place, globals.eye));
    return Shaded(globals.to_screen * vec4f(place, 1.0), seen);
}

fn around(angle: f32) -> vec2f {
    return vec2f(cos(angle), sin(angle));
}

@fragment
fn prism_fragment(in: Shaded) -> @location(0) vec4f {
    return vec4f(in.colour, 1.0);
}

// Particles.

struct Dot {
    @builtin(position) position: vec4f,
    @location(0) colour: vec3f,
    @location(1) corner: vec2f,
}

@vertex
fn particle_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) at: vec3f,
    @location(1) colour: vec3f,
) -> Dot {
    var corners = array(
        vec2f(-1, -1), vec2f(1, -1), vec2f(1, 1), vec2f(-1, -1), vec2f(1, 1), vec2f(-1, 1),
    );
    let offset = corners[index] * vec2f(1.0 / globals.aspect, 1.0) * 0.3;
    return Dot(globals.to_screen * vec4f(at, 1.0) + vec4f(offset, 0, 0), colour, corners[index]);
}

// An alpha of 0 adds the colour to what is there.
@fragment
fn particle_fragment(in: Dot) -> @location(0) vec4f {
    let glow = saturate(1.0 - length(in.corner));
    return vec4f(in.colour * glow * glow, 0.0);
}
