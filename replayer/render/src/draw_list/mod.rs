//! From a scene to an ordered list of draws: camera, culling, light, batching and sorting.
//! Every order here follows from the scene alone, never from what is cached.

mod billboard;
mod lamps;
mod land;
mod markers;
mod models;
mod outline;
mod placeholders;
mod portals;
mod queue;
mod standpoint;
mod things;
mod visibility;

use acreplay_sim::{Owner, Scene};
use glam::{Mat4, Vec2, Vec3};

use self::portals::{Layer, Portals};
use self::queue::{Masks, Queue};
use self::visibility::Visibility;
use crate::assets::{Assets, Paint};
use crate::camera::{Frustum, View};
use crate::gpu::{Depth, Draw, DrawList, Geometry, Globals, Lamp, Technique, Vertex};
use crate::overlay::{Label, Marker};
use crate::{Camera, Hidden, Options, Overlay, Pose, Profile, Region, Set, Shown, Stats};

/// The ambient light in a cell that is sealed off from the outside.
const SEALED_AMBIENT: Vec3 = Vec3::splat(0.2);

pub(crate) struct Plan {
    pub(crate) pose: Pose,
    pub(crate) globals: Globals,
    pub(crate) lamps: Vec<Lamp>,
    pub(crate) list: DrawList,
    pub(crate) casters: DrawList,
    /// What each id number stands for.
    pub(crate) subjects: Vec<Shown>,
    pub(crate) labels: Vec<Label>,
    pub(crate) markers: Vec<Marker>,
    pub(crate) stats: Stats,
}

struct DrawListBuilder<'a> {
    assets: &'a mut Assets,
    scene: &'a Scene,
    visibility: &'a Visibility<'a>,
    portals: &'a Portals<'a>,
    /// Of what is being added.
    layer: Layer,
    /// Whether the sky's light and fog reach the camera.
    has_daylight: bool,
    view: View,
    shadows: Option<Frustum>,
    hidden: Set<Hidden>,
    /// The object that the camera is inside of.
    unseen: Option<Owner>,
    ambient: Vec3,
    lamps: Vec<Lamp>,
    queue: Queue,
    subjects: Vec<Shown>,
    labels: Vec<Label>,
    stats: Stats,
}

pub(crate) fn plan(assets: &mut Assets, scene: &Scene, options: &Options) -> Plan {
    let _span = tracing::info_span!("plan").entered();
    let visibility = Visibility::new(scene, options.camera);
    let (pose, unseen) = standpoint::choose(assets, scene, &visibility, options.camera);
    let corner = pose.landblock.map_or(Vec3::ZERO, |block| scene.corner_of(block));
    let view = View::new(&pose, corner, options.size);
    let portals = Portals::find(assets, scene, &visibility, &view);
    let in_dungeon = scene.viewer.is_some_and(|viewer| viewer.in_dungeon);
    let has_daylight =
        portals.camera_room.map_or(visibility.outdoors, |room| room.sees_outside && !in_dungeon);
    let light = &scene.lighting;
    let casts_shadows = options.profile == Profile::Enhanced && portals.sees_outside;
    // Close to the player, crisp shadows matter more than distant ones.
    let is_close = matches!(options.camera, Camera::Follow | Camera::Ground);
    let shadow_reach = if is_close { 40.0 } else { 100.0 };
    let mut builder = DrawListBuilder {
        lamps: lamps::gather(assets.content(), scene, &visibility, view.eye),
        shadows: view.shadow_frustum(light.sun, shadow_reach).filter(|_| casts_shadows),
        ambient: match has_daylight {
            true => light.ambient_color * light.object_ambient_level(),
            false => SEALED_AMBIENT,
        },
        assets,
        scene,
        visibility: &visibility,
        portals: &portals,
        layer: Layer::Outside,
        has_daylight,
        view,
        hidden: options.hidden,
        unseen,
        queue: Queue::default(),
        subjects: vec![Shown::region(Region::Sky)],
        labels: Vec::new(),
        stats: Stats::default(),
    };
    let (shows, is_top) = (|it| !options.hidden.has(it), options.camera == Camera::Top);
    if shows(Hidden::Objects) {
        builder.add_entities();
        builder.add_layouts();
    }
    if shows(Hidden::Terrain) {
        builder.add_land();
    }
    // Weather and fog would hide what the top camera is for.
    if !is_top {
        builder.add_sky();
    }
    if shows(Hidden::Terrain) {
        builder.add_floor();
    }
    builder.add_particles();

    let mut overlays = options.overlays;
    if is_top && !overlays.has(Overlay::Objects) {
        overlays.toggle(Overlay::Objects);
    }
    let (mut globals, masks, markers) =
        (builder.globals(), builder.masks(), builder.markers(overlays));
    if is_top {
        globals.fog_per_metre = 0.0;
    }
    let DrawListBuilder { lamps, queue, subjects, mut labels, mut stats, .. } = builder;
    // Markers name them already.
    labels.retain(|_| !overlays.has(Overlay::Objects));
    let (list, casters) = queue.finish(&masks);
    stats.draw_calls = list.calls() + casters.calls();
    stats.triangles = list.triangles() + casters.triangles();
    Plan { pose, globals, lamps, list, casters, subjects, labels, markers, stats }
}

impl DrawListBuilder<'_> {
    /// The id number for `shown`. Consecutive parts of one thing share theirs.
    fn number(&mut self, shown: Shown) -> u32 {
        if self.subjects.last() != Some(&shown) {
            self.subjects.push(shown);
        }
        self.subjects.len() as u32 - 1
    }

    fn masks(&mut self) -> Masks {
        let Portals { doors, exits, far_exits, camera_room, .. } = self.portals;
        let screen = Vec::from_iter((!exits.is_empty()).then(|| self.view.screen()));
        let mut mask = |polygons: &[Vec<Vec3>]| {
            let fans = polygons
                .iter()
                .flat_map(|it| it[1..].windows(2).flat_map(|pair| [it[0], pair[0], pair[1]]));
            let vertices = Vec::from_iter(fans.map(|position| Vertex {
                position,
                normal: Vec3::Z,
                uv: Vec2::ZERO,
            }));
            let indices = 0..vertices.len() as u32;
            (!indices.is_empty()).then(|| Draw {
                technique: Technique::Mask,
                depth: Depth::World,
                textures: self.assets.texture(Paint::White).binding(true),
                geometry: Geometry::new(
                    &self.assets.gpu,
                    &vertices,
                    &Vec::from_iter(indices.clone()),
                ),
                indices,
            })
        };
        // From inside a room, the land behind another house is not worth drawing twice.
        let far_exits = mask(if camera_room.is_none() { far_exits } else { &[] });
        Masks { doors: mask(doors), far_exits, screen: mask(&screen), exits: mask(exits) }
    }

    fn globals(&self) -> Globals {
        let light = &self.scene.lighting;
        let fog = light.fog.filter(|fog| self.has_daylight || fog.overridden);
        let minute = 60 * acreplay_sim::FrameNumber::PER_SECOND;
        Globals {
            to_clip: self.view.frustum.to_clip,
            // Without shadows the map is empty, and any projection will do.
            to_shadow: (self.shadows.as_ref()).map_or(Mat4::IDENTITY, |shadows| shadows.to_clip),
            eye: self.view.eye,
            seconds: acreplay_sim::FrameNumber(self.scene.frame.0 % minute).seconds() as f32,
            sun: light.sun,
            sun_color: light.sun_color,
            terrain_ambient: light.ambient_color * light.ambient_level,
            fog_color: fog.map_or(Vec3::ZERO, |fog| fog.color).extend(1.0).into(),
            fog_start: fog.map_or(0.0, |fog| fog.start),
            fog_per_metre: fog.map_or(0.0, |fog| 1.0 / (fog.end - fog.start).max(0.001)),
            padding: 0.0,
        }
    }
}
