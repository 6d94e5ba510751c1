//! Finds objects that the acdream rules keep after the server has forgotten them.

use acreplay_protocol::CellId;
use acreplay_sim::{EventId, EventKind, FrameNumber, ObjectView, Rules, Simulation, Surroundings};

use super::object::now;
use super::{Explanation, History, in_order};

/// Adds a note if the object has been out of view for 25 s since the server last spoke of it.
pub(super) fn note_forgotten(
    into: &mut Explanation,
    simulation: &Simulation,
    history: &(impl History + ?Sized),
    object: &ObjectView,
) {
    if simulation.settings().rules == Rules::Retail {
        return;
    }
    if let Some((since, event)) = long_absence(simulation, history, object) {
        let forgotten = since.0 + Simulation::FORGET_AFTER_FRAMES;
        let text = format!(
            "it went out of view at frame {since}, so the server and today's clients have \
             forgotten it since frame {forgotten}, as `--rules retail` would show"
        );
        into.note_about(event, text);
    }
}

/// The frame and event with which the object went out of view for too long.
fn long_absence(
    simulation: &Simulation,
    history: &(impl History + ?Sized),
    object: &ObjectView,
) -> Option<(FrameNumber, EventId)> {
    let holders = std::iter::successors(Some(object.clone()), |it| simulation.object(it.parent?));
    let holder = holders.last().filter(|holder| !holder.is_player)?;
    let (cell, now) = (object.cell?, now(simulation));
    let is_long = |(since, _): &(FrameNumber, EventId), until: FrameNumber| {
        until.0 - since.0 >= Simulation::FORGET_AFTER_FRAMES
    };
    let mut player: Option<CellId> = None;
    let mut around: Option<Surroundings> = None;
    let mut absence = None;
    for event in in_order(history).take_while(|event| event.frame <= now) {
        match event.kind {
            // The object has not moved since the last of these, so its present cell is the one.
            EventKind::Message { guid, .. } if guid == Some(holder.guid) => absence = None,
            EventKind::PlayerMoved { cell, .. } => player = Some(cell),
            EventKind::StreamCenter { surroundings, .. } => around = Some(surroundings),
            _ => continue,
        }
        if player.is_some_and(|from| !simulation.is_in_view(cell, from, around)) {
            absence.get_or_insert((event.frame, event.id));
        } else {
            absence.take_if(|absence| !is_long(absence, event.frame));
        }
    }
    absence.filter(|absence| is_long(absence, now))
}
