//! Whether an object is drawn, and which decision is responsible.

use acreplay_protocol::Guid;
use acreplay_sim::{
    EventId, EventKind, FrameNumber, NoEntity, ObjectView, Owner, Presence, Removal, Simulation,
    Surroundings, Tier,
};
use serde::Serialize;

use super::forgotten::note_forgotten;
use super::life::Life;
use super::{Chain, Dependence, Explanation, History};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decision {
    /// It is in the scene, though the camera may not see it.
    Drawn,
    /// The content lacks its Setup, and a placeholder stands in for it.
    Unresolved,
    Hidden,
    InContainer,
    NoPosition,
    NoMesh,
    BlockNotNear,
    Collapsed,
    Deleted,
    Forgotten,
    LoggedOff,
    /// Its creation waits for that of its parent.
    Held,
    CreatedLater,
    NeverCreated,
}

/// The decision, the words for it, and the event that made it.
type Verdict = (Decision, String, Option<EventId>);

pub(super) fn now(simulation: &Simulation) -> FrameNumber {
    FrameNumber(simulation.frames().saturating_sub(1))
}

/// `0x80000001 "Guard"`, or the guid alone.
pub(super) fn label(simulation: &Simulation, guid: Guid) -> String {
    simulation.object(guid).map_or_else(|| guid.to_string(), |it| format!("{guid} {:?}", it.name))
}

/// Only a history that goes on to the end tells "created later" from "never created".
pub fn object(
    simulation: &Simulation,
    history: &(impl History + ?Sized),
    guid: Guid,
) -> Explanation {
    let life = Life::of(history, guid, now(simulation));
    let view = simulation.object(guid);
    let (decision, words, event) = match &view {
        Some(view) => known(simulation, view),
        None => unknown(&life),
    };
    let name = view.as_ref().map(|view| &view.name).or(life.name.as_ref());
    let name = name.map(|name| format!(" {name:?}")).unwrap_or_default();
    let mut explanation = Explanation::new(now(simulation), format!("{guid}{name} {words}"));
    explanation.owner = Some(Owner::Object(guid));
    explanation.drawn = Some(decision == Decision::Drawn);
    explanation.decision = Some(decision);
    explanation.chain = event.map(|event| Chain::behind(history, event)).unwrap_or_default();
    match &view {
        Some(view) => {
            note_state(&mut explanation, simulation, view, &life);
            note_forgotten(&mut explanation, simulation, history, view);
        }
        None if decision == Decision::CreatedLater => {}
        None => life.created_later.iter().for_each(|event| explanation.note_event(event)),
    }
    note_held(&mut explanation, &life);
    explanation.dependence = dependence(decision, &life);
    explanation
}

fn dependence(decision: Decision, life: &Life) -> Dependence {
    // A creation or a removal supersedes all that was said of the object before it.
    let since = life.removed.as_ref().map(|event| event.frame).or(life.created).unwrap_or_default();
    match decision {
        // These follow from where the player is, which either side may have said at any time.
        Decision::BlockNotNear | Decision::Collapsed | Decision::Forgotten => {
            let streamed = life.streamed.as_ref().map(|event| event.frame).unwrap_or_default();
            let since = Some(streamed.min(life.created.unwrap_or_default()));
            Dependence { server_since: since, client_since: since }
        }
        _ => Dependence { server_since: Some(since), client_since: None },
    }
}

fn known(simulation: &Simulation, view: &ObjectView) -> Verdict {
    let not_drawn = |decision, reason: &dyn std::fmt::Display| {
        (decision, format!("is not drawn: {reason}"), Some(view.decided_by))
    };
    let in_dungeon =
        simulation.stream_center().is_some_and(|(_, around)| around != Surroundings::Landscape);
    match view.presence {
        Presence::Placeholder => {
            let setup = view.setup.unwrap_or_default();
            let reason = format!("the content lacks its Setup {setup}, so a placeholder stands in");
            not_drawn(Decision::Unresolved, &reason)
        }
        Presence::Hidden => not_drawn(Decision::Hidden, &"it is hidden"),
        Presence::NoEntity(NoEntity::NoSetup) => not_drawn(Decision::NoMesh, &NoEntity::NoSetup),
        // The player may have entered or left a dungeon since the entity went.
        Presence::NoEntity(NoEntity::BlockNotNear | NoEntity::Collapsed) if in_dungeon => {
            not_drawn(Decision::Collapsed, &NoEntity::Collapsed)
        }
        Presence::NoEntity(NoEntity::BlockNotNear | NoEntity::Collapsed) => {
            not_drawn(Decision::BlockNotNear, &NoEntity::BlockNotNear)
        }
        Presence::NoEntity(reason) => match view.container {
            Some(container) => {
                let reason = format!("it is in the container {}", label(simulation, container));
                not_drawn(Decision::InContainer, &reason)
            }
            None => not_drawn(Decision::NoPosition, &reason),
        },
        _ => (Decision::Drawn, "is drawn".to_owned(), Some(view.decided_by)),
    }
}

fn unknown(life: &Life) -> Verdict {
    let (decision, reason, event) = if let Some(event) = &life.removed
        && let EventKind::ObjectRemoved { reason, .. } = event.kind
    {
        let (decision, verb) = match reason {
            Removal::Forgotten => (Decision::Forgotten, "forgotten"),
            Removal::LoggedOff => (Decision::LoggedOff, "removed"),
            _ => (Decision::Deleted, "removed"),
        };
        (decision, format!("it was {verb} at frame {}, as {reason}", event.frame), Some(event.id))
    } else if let Some((event, parent)) = life.held_creation {
        (Decision::Held, format!("its creation waits for that of {parent}"), Some(event))
    } else if let Some(event) = &life.created_later {
        let (frame, time) = (event.frame, event.frame.clock());
        let reason = format!("it is created only later, at frame {frame} ({time})");
        (Decision::CreatedLater, reason, Some(event.id))
    } else {
        let evidence = life.held.keys().next().copied().or(life.ignored.as_ref().map(|it| it.id));
        (Decision::NeverCreated, "it was never created".to_owned(), evidence)
    };
    (decision, format!("is not drawn: {reason}"), event)
}

fn note_state(into: &mut Explanation, simulation: &Simulation, view: &ObjectView, life: &Life) {
    if let Some(parent) = view.parent {
        into.note(format!("it is held by {}", label(simulation, parent)));
    } else if let Some(wielder) = view.wielder {
        into.note(format!("it is wielded by {}, and not attached", label(simulation, wielder)));
    } else if let Some((cell, at)) = view.cell.zip(view.position) {
        let place = format!("it is in {cell}, at {:.1}, {:.1}, {:.1}", at.x, at.y, at.z);
        match &life.moved {
            Some(it) => into.note_about(it.id, format!("{place}, as of frame {}", it.frame)),
            None => into.note(place),
        }
    }
    if matches!(into.decision, Some(Decision::BlockNotNear | Decision::Collapsed)) {
        note_streaming(into, simulation, view, life);
    }
    if let Some(frame) = view.forgotten_at {
        into.note(format!("it is out of view, and will be forgotten at frame {frame}"));
    }
    for event in life.ignored.iter().chain(&life.refused) {
        into.note_event(event);
    }
}

fn note_streaming(into: &mut Explanation, simulation: &Simulation, view: &ObjectView, life: &Life) {
    let Some(((center, around), streamed)) = simulation.stream_center().zip(life.streamed.as_ref())
    else {
        return into.note("the player has no position, so no landblock is loaded");
    };
    let since = format!("since frame {} the player is in {center}, {around}", streamed.frame);
    into.note_about(streamed.id, since);
    if let Some(block) = view.cell.map(|cell| cell.landblock())
        && around == Surroundings::Landscape
    {
        let loaded = simulation.tiers().find(|(loaded, _)| *loaded == block);
        let tier = loaded.map_or(Tier::Unloaded, |(_, tier)| tier);
        let offset = block.x().abs_diff(center.x()).max(block.y().abs_diff(center.y()));
        let radius = simulation.settings().near_radius;
        into.note(format!(
            "its landblock {block} is {tier}: it is {offset} away, and Near reaches {radius}"
        ));
    }
}

fn note_held(into: &mut Explanation, life: &Life) {
    if let Some((&oldest, waiting_for)) = life.held.first_key_value() {
        into.note_about(
            oldest,
            match life.held.len() {
                1 => format!("a message for it is held until {waiting_for} is created"),
                count => format!(
                    "{count} messages for it are held, the oldest until {waiting_for} is created"
                ),
            },
        );
    }
}
