//! Puts the scene of the current frame together. It changes nothing, so no digest can notice it.

use std::collections::BTreeMap;

use acreplay_content::{EnvCell, LandBlock, RecordId, SkyObject};
use acreplay_protocol::LandblockId;
use glam::Vec2;

use crate::actor::Actor;
use crate::place::Place;
use crate::{
    Entity, ObjectKind, Owner, Scene, SceneBlock, Simulation, SkyModel, Surroundings, Tier, Viewer,
};

impl Simulation {
    pub fn scene(&self) -> Scene {
        let viewer = self.viewer_place();
        let origin = viewer.map_or(LandblockId::new(0, 0), |viewer| viewer.cell.landblock());
        let mut scene = Scene::empty(self.journal.now, origin);
        scene.lighting = self.lighting();
        let Some(viewer) = viewer else { return scene };

        let in_dungeon = self.streaming.surroundings() != Some(Surroundings::Landscape);
        let cell = self.library.content.get::<EnvCell>(RecordId(viewer.cell.0));
        let sees_outside = !in_dungeon && cell.map_or(true, |cell| cell.sees_outside);
        let (guid, Place { cell, frame }) = (self.player.guid, viewer);
        scene.viewer = Some(Viewer { guid, frame, cell, in_dungeon, sees_outside });
        scene.lighting.fog = scene.lighting.fog.filter(|fog| fog.overridden || !in_dungeon);
        scene.blocks =
            self.streaming.loaded().map(|(id, tier)| self.scene_block(id, tier)).collect();
        let mut scrolling = self.schedule.shared.scrolling.clone();
        for actor in self.schedule.range(..) {
            if let Some(place) = self.place_of(actor.owner, &viewer) {
                self.add_actor(&mut scene, &mut scrolling, actor, &place);
            }
        }
        let phase =
            |rate: f32| (f64::from(rate) * self.journal.now.seconds()).rem_euclid(1.0) as f32;
        let moving = scrolling.into_iter().filter(|(_, velocity)| *velocity != Vec2::ZERO);
        scene.uv_offsets = moving.map(|(mesh, velocity)| (mesh, velocity.map(phase))).collect();
        scene
    }

    fn scene_block(&self, id: LandblockId, tier: Tier) -> SceneBlock {
        let terrain = self.library.content.get::<LandBlock>(RecordId(id.get())).ok();
        let near = terrain.as_ref().filter(|_| tier == Tier::Near);
        let layout = near.map(|terrain| self.surveyed(terrain).layout.clone());
        SceneBlock { id, tier, terrain, layout }
    }

    fn add_actor(
        &self,
        scene: &mut Scene,
        scrolling: &mut BTreeMap<RecordId, Vec2>,
        actor: &Actor,
        place: &Place,
    ) {
        let (owner, now) = (actor.owner, self.journal.now);
        let frame = actor.turned(place, now).frame_from(scene.origin);
        let drawn = actor.look.hidden_by.is_none();
        let entity = |kind| Entity {
            cell: place.cell,
            model: actor.model_id,
            lights_on: actor.look.lights_on,
            scale: actor.look.scale,
            parts: actor.parts(frame, now),
            ..Entity::new(owner, kind, frame)
        };
        match owner {
            Owner::Static { .. } => {
                scene.entities.extend(drawn.then(|| entity(ObjectKind::Static)))
            }
            Owner::Object(guid) => {
                let object = self.objects.get(guid).filter(|_| self.hiding(guid).is_none());
                scene.entities.extend(object.map(|object| Entity {
                    name: object.name.clone(),
                    held: object.parent.is_some(),
                    appearance: object.appearance.clone(),
                    ..entity(object.kind)
                }));
            }
            Owner::Sky(index) => {
                let Some(slot) = self.sky.slots.get(index as usize) else { return };
                let after_landscape = slot.has(SkyObject::AFTER_LANDSCAPE);
                let fogged_out = scene.lighting.fog.is_some_and(|fog| fog.overridden);
                if (after_landscape && (place.cell.is_indoors() || !self.settings.weather))
                    || (slot.has(SkyObject::HIDDEN_BY_FOG_OVERRIDE) && fogged_out)
                {
                    return;
                }
                let mut parts = actor.parts(frame, now).filter(|_| drawn).unwrap_or_default();
                for part in &mut parts {
                    let (own, set) = (&mut part.material, slot.material);
                    own.translucency = own.translucency.max(set.translucency);
                    (own.luminosity, own.diffuse) =
                        (set.luminosity.or(own.luminosity), set.diffuse.or(own.diffuse));
                    if slot.object.tex_velocity != Vec2::ZERO {
                        scrolling.insert(part.mesh, slot.object.tex_velocity);
                    }
                }
                let follows_camera =
                    self.settings.rules.sky_follows_camera() && !slot.has(SkyObject::WEATHER);
                scene.sky.push(SkyModel { owner, parts, after_landscape, follows_camera });
            }
        }
        for emitter in actor.emitters() {
            let parent = actor.part_place(emitter.spec.part, place, now);
            scene.emitters.push((owner, parent.frame_from(scene.origin).origin));
            scene.particles.extend(emitter.particles(parent, scene.origin, now));
        }
    }
}
