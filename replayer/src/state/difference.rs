//! The first object on which a client and the model part, and why the model has it so.

use std::fmt;

use acreplay_protocol::{CellId, Guid};
use acreplay_sim::{Change, Event, EventKind, FrameNumber, Owner, Simulation};
use serde::Serialize;

use super::model::Known;
use super::rules::Finding;
use super::{ClientState, MismatchKind, ProbedObject};
use crate::why::{self, Decision, Explanation};
use crate::{Replayer, Result};

/// One side's account of an object. `None` is unknown, or does not apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ObjectState {
    pub known: bool,
    pub drawn: Option<bool>,
    pub cell: Option<CellId>,
    pub x: Option<f32>,
    pub y: Option<f32>,
    pub z: Option<f32>,
}

impl ObjectState {
    pub fn in_model(simulation: &Simulation, guid: Guid) -> Self {
        let Some(Known { drawn, place }) = Known::of(simulation, guid) else {
            return Self::default();
        };
        let [x, y, z] = [0, 1, 2].map(|axis| place.map(|place| place.shown[axis]));
        Self { known: true, drawn: Some(drawn), cell: place.map(|place| place.cell), x, y, z }
    }

    pub fn in_client(state: &ClientState, guid: Guid) -> Self {
        state.objects.get(&guid).map_or_else(Self::default, |listed| {
            let ProbedObject { drawn, cell, x, y, z, .. } = *listed;
            Self { known: true, drawn, cell, x, y, z }
        })
    }
}

/// Such as `drawn, in 0xA9B40019 at 84.0, 12.0, 62.0`.
impl fmt::Display for ObjectState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match (self.known, self.drawn) {
            (false, _) => "not known",
            (true, None) => "known",
            (true, Some(true)) => "drawn",
            (true, Some(false)) => "known and not drawn",
        })?;
        if let Some(cell) = self.cell {
            write!(f, ", in {cell}")?;
        }
        if self.x.or(self.y).or(self.z).is_some() {
            let metres = |axis: Option<f32>| axis.map_or("?".to_owned(), |it| format!("{it:.1}"));
            write!(f, " at {}", [self.x, self.y, self.z].map(metres).join(", "))?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StateDifference {
    /// That of the first state that differs.
    pub frame: FrameNumber,
    /// That of the state before it, which agreed.
    pub previous_frame: Option<FrameNumber>,
    pub guid: Guid,
    /// `None` if the model has never known the object.
    pub name: Option<String>,
    pub kind: MismatchKind,
    /// How many more objects differ in the same way in this state.
    pub others: usize,
    pub model: ObjectState,
    pub client: ObjectState,
    /// In metres, for a misplaced object whose coordinates the client gave.
    pub distance: Option<f32>,
    /// Why the model draws the object or does not, as [`why::object`] says.
    pub decision: Option<Decision>,
    /// The same as a sentence.
    pub decision_text: String,
    /// The event behind the model's side, back to its packet. For a missing object that is its
    /// creation, and for a misplaced one its latest position.
    pub cause: Explanation,
    /// The start of the player's latest teleport.
    pub teleport_frame: Option<FrameNumber>,
}

impl StateDifference {
    pub(super) fn explain(
        replayer: &Replayer,
        state: &ClientState,
        &Finding { guid, kind, distance }: &Finding,
        previous_frame: Option<FrameNumber>,
        others: usize,
    ) -> Result<Self> {
        let (mut replay, mut events) = (replayer.start(), Vec::new());
        while replay.simulation().frames() <= state.frame
            && let Some(more) = replay.step()?
        {
            events.extend_from_slice(more);
        }
        let (simulation, history) = (replay.simulation(), &events[..]);
        let decided = why::object(simulation, history, guid);
        let is_player = simulation.player() == Some(guid);
        let behind = history.iter().rfind(|event| is_behind(event, kind, guid, is_player));
        let mut cause = (behind.and_then(|event| why::event(history, event.id)))
            .unwrap_or_else(|| decided.clone());
        cause.find_packet(replayer.session(), history)?;

        let name = history.iter().rev().find_map(|event| match &event.kind {
            EventKind::ObjectCreated { guid: it, name, .. } if *it == guid => {
                Some(name.to_string())
            }
            _ => None,
        });
        let teleport =
            history.iter().rfind(|it| matches!(it.kind, EventKind::TeleportStarted { .. }));
        Ok(Self {
            frame: FrameNumber(state.frame),
            previous_frame,
            guid,
            name,
            kind,
            others,
            model: ObjectState::in_model(simulation, guid),
            client: ObjectState::in_client(state, guid),
            distance,
            decision: decided.decision,
            decision_text: decided.summary,
            cause,
            teleport_frame: teleport.map(|event| event.frame),
        })
    }

    /// Such as `0x80000003 "Barrel" is missing in the client, as are 4 more`.
    pub fn headline(&self) -> String {
        let name = self.name.as_ref().map(|name| format!(" {name:?}")).unwrap_or_default();
        let mut text = format!("{}{name} is {} in the client", self.guid, self.kind.phrase());
        text.extend(self.distance.map(|metres| format!(", by {metres:.1} m")));
        match self.others {
            0 => text,
            1 => text + ", as is 1 more",
            others => format!("{text}, as are {others} more"),
        }
    }

    /// What led to the model's side, nearest first, and last the packet.
    pub fn causes(&self) -> Vec<String> {
        let links = self.cause.chain.links().iter();
        let mut causes: Vec<_> = links.map(|it| format!("{it} (frame {})", it.frame())).collect();
        causes.extend(self.cause.packet.as_ref().map(|packet| {
            let (datagram, seconds) = (packet.datagram, packet.time_s);
            format!("datagram {datagram} brought that {} at {seconds:.3} s", packet.message)
        }));
        causes
    }

    /// Says when the two last agreed, and when the player last teleported.
    pub fn circumstances(&self) -> String {
        let at = |frame: FrameNumber| format!("frame {frame} ({})", frame.clock());
        let mut text = match self.previous_frame {
            Some(frame) => format!("the state before, of {}, agreed", at(frame)),
            None => "it is the client's first state".to_owned(),
        };
        text.extend(
            self.teleport_frame.map(|it| format!("; the last teleport began at {}", at(it))),
        );
        text
    }
}

/// Whether an event could be the one that the client has missed. The decision to draw an object,
/// or to remove it, is found by [`why::object`].
fn is_behind(event: &Event, kind: MismatchKind, guid: Guid, is_player: bool) -> bool {
    let is_own = event.kind.owner() == Some(Owner::Object(guid));
    match (kind, &event.kind) {
        (
            MismatchKind::Missing | MismatchKind::Misplaced,
            EventKind::ObjectCreated { .. }
            | EventKind::ObjectUpdated { change: Change::Description, .. },
        )
        | (
            MismatchKind::Misplaced,
            EventKind::ObjectUpdated { change: Change::Position | Change::Teleport, .. },
        ) => is_own,
        (MismatchKind::Misplaced, EventKind::PlayerMoved { .. }) => is_player,
        _ => false,
    }
}

/// The headline, and under it both sides and the causes of the model's.
impl fmt::Display for StateDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "At frame {} ({}), {}", self.frame, self.frame.clock(), self.headline())?;
        writeln!(f, "  client  {}\n  model   {}", self.client, self.model)?;
        writeln!(f, "            {}", self.decision_text)?;
        self.causes().iter().try_for_each(|cause| writeln!(f, "            because {cause}"))?;
        writeln!(f, "  {}", self.circumstances())
    }
}
