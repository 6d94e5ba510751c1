//! How something that a picture shows came to be there.

use acreplay_protocol::{CellId, LandblockId};
use acreplay_sim::{EventId, EventKind, Owner, Simulation, StaticKind, Tier};

use super::object::{label, now};
use super::{Chain, Decision, Dependence, Explanation, History, in_order, object};

/// What a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelContent {
    /// A particle, by the event that created its emitter.
    Particle(EventId),
    /// A server object, a static or a sky object.
    Model(Owner),
    /// The walls of an indoor cell.
    Room(CellId),
    Land(LandblockId),
    Water(LandblockId),
    /// The reference grid that stands in for land that the content lacks.
    Grid,
    /// Nothing covers the pixel.
    Background,
}

/// The summary is what the pixel shows: a phrase that follows "it shows".
pub fn pixel(
    simulation: &Simulation,
    history: &(impl History + ?Sized),
    content: PixelContent,
) -> Explanation {
    let mut explanation = Explanation::new(now(simulation), String::new());
    let latest = |wanted: &dyn Fn(&EventKind) -> bool| {
        let so_far = in_order(history).take_while(|event| event.frame <= now(simulation));
        so_far.filter(|event| wanted(&event.kind)).last().map(|event| event.id)
    };
    let statics_of = |block| {
        latest(
            &|kind| matches!(*kind, EventKind::BlockStatics { landblock, .. } if landblock == block),
        )
    };
    let (summary, event) = match content {
        PixelContent::Particle(created) => {
            (particle(simulation, created, &mut explanation), Some(created))
        }
        PixelContent::Model(Owner::Object(guid)) => {
            let mut explanation = object(simulation, history, guid);
            explanation.summary = format!("the object {}", label(simulation, guid));
            if explanation.decision == Some(Decision::Unresolved) {
                explanation.summary += ", as a placeholder, since the content lacks its Setup";
            }
            return explanation;
        }
        PixelContent::Model(owner @ Owner::Static { block, .. }) => {
            explanation.owner = Some(owner);
            (describe(simulation, owner), statics_of(block))
        }
        PixelContent::Model(sky @ Owner::Sky(_)) => {
            explanation.owner = Some(sky);
            note_sky(simulation, &mut explanation);
            let created = latest(
                &|kind| matches!(*kind, EventKind::SkyObjectCreated { owner, .. } if owner == sky),
            );
            (describe(simulation, sky), created)
        }
        PixelContent::Room(cell) => (format!("the room {cell}"), statics_of(cell.landblock())),
        PixelContent::Land(block) | PixelContent::Water(block) => {
            let loaded = latest(
                &|kind| matches!(*kind, EventKind::BlockTier { landblock, from: Tier::Unloaded, .. } if landblock == block),
            );
            (land(simulation, block, content == PixelContent::Water(block)), loaded)
        }
        PixelContent::Grid => {
            let streamed = latest(&|kind| matches!(kind, EventKind::StreamCenter { .. }));
            ("the grid that stands in for a place that the content lacks".to_owned(), streamed)
        }
        PixelContent::Background if simulation.sky().is_some_and(|sky| sky.running) => {
            note_sky(simulation, &mut explanation);
            let keyframe = latest(&|kind| matches!(kind, EventKind::SkyKeyframe { .. }));
            ("the colour of the fog, since nothing covers it".to_owned(), keyframe)
        }
        PixelContent::Background => {
            let stream = simulation.stream_center();
            let streamed =
                stream.and(latest(&|kind| matches!(kind, EventKind::StreamCenter { .. })));
            ("the background: nothing covers it, and the sky is not running".to_owned(), streamed)
        }
    };
    explanation.summary = summary;
    // An object that is missing from the picture leaves these in sight.
    if !matches!(content, PixelContent::Particle(_)) {
        explanation.dependence = Dependence::ON_SERVER;
    }
    explanation.chain = event.map(|event| Chain::behind(history, event)).unwrap_or_default();
    explanation
}

fn particle(simulation: &Simulation, created: EventId, into: &mut Explanation) -> String {
    let Some(emitter) = simulation.emitters().find(|emitter| emitter.created == created) else {
        return "a particle".to_owned();
    };
    into.owner = Some(emitter.owner);
    let (alive, born) = (emitter.particles, emitter.births);
    let stopped = if emitter.stopped { ", and it has stopped" } else { "" };
    into.note(format!("the emitter's particles: {alive} alive of {born} born{stopped}"));
    if matches!(emitter.owner, Owner::Sky(_)) {
        note_sky(simulation, into);
    }
    format!("a particle from emitter {} of {}", emitter.id, describe(simulation, emitter.owner))
}

fn describe(simulation: &Simulation, owner: Owner) -> String {
    let (block, index) = match owner {
        Owner::Object(guid) => return label(simulation, guid),
        Owner::Sky(_) => return format!("the sky object {owner}"),
        Owner::Static { block, index } => (block, index),
    };
    let loaded = simulation.scene().blocks.into_iter().find(|loaded| loaded.id == block);
    let placed = loaded.and_then(|it| it.layout?.statics.get(index as usize).cloned());
    let Some(placed) = placed else { return owner.to_string() };
    let kind = match placed.kind {
        StaticKind::Building => "a building".to_owned(),
        StaticKind::Fixture => "a fixture".to_owned(),
        StaticKind::Furnishing(cell) => format!("a furnishing of {cell}"),
        _ => "scenery".to_owned(),
    };
    format!("{owner}, {kind} with model {}", placed.model)
}

fn land(simulation: &Simulation, block: LandblockId, is_water: bool) -> String {
    match simulation.scene().blocks.into_iter().find(|loaded| loaded.id == block) {
        Some(loaded) if loaded.terrain.is_some() => {
            let what = if is_water { "water" } else { "terrain" };
            format!("the {what} of landblock {block}, which is {}", loaded.tier)
        }
        _ => format!("landblock {block}, which the content lacks"),
    }
}

fn note_sky(simulation: &Simulation, into: &mut Explanation) {
    if let Some(sky) = simulation.sky() {
        into.note(format!(
            "it is {:.4} of day {}, whose day group is {}, {:?}",
            sky.day_fraction, sky.day, sky.day_group, sky.day_group_name
        ));
    }
}
