//! The totals of a run, all derived from its events.

use std::collections::{BTreeMap, BTreeSet};

use acreplay_protocol::Guid;
use acreplay_protocol::kinds::plain;
use acreplay_sim::{Event, EventId, EventKind, NoScript, Rehydration, Trigger};
use serde::Serialize;

use crate::{Burst, BurstFinder, Replay};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    pub objects: Objects,
    pub teleports: u64,
    /// The player entered portal space and was never seen to leave it.
    pub teleports_unfinished: u64,
    pub script_requests: ScriptRequests,
    pub emitters: Emitters,
    /// By decision. The spawns outside each loading block are counted too.
    pub rehydration: BTreeMap<Rehydration, u64>,
    /// Without one, no landscape loads and the sky never runs.
    pub player_position_known: bool,
    /// Distinct ids that the content lacks, or has damaged.
    pub unresolved_records: u64,
    pub damaged_records: u64,
    pub undecodable_messages: u64,
    pub limits_reached: u64,
    pub events: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Objects {
    /// Guids that a create message named.
    pub distinct: u64,
    pub known_at_end: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ScriptRequests {
    /// Whether or not their object exists.
    pub total: u64,
    /// Those that came to no script of the content.
    pub unresolved: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Emitters {
    pub created: u64,
    pub bursts: Vec<Burst>,
}

#[derive(Default)]
pub(crate) struct Tally {
    summary: Summary,
    created: BTreeSet<Guid>,
    bursts: BurstFinder,
    first: Option<EventId>,
}

impl Tally {
    /// An event before a trim's window is not `counted`.
    pub(crate) fn observe(&mut self, event: &Event, counted: bool) {
        self.bursts.observe(event);
        self.summary.player_position_known |= matches!(event.kind, EventKind::PlayerMoved { .. });
        if counted {
            self.first.get_or_insert(event.id);
            self.count(event);
        }
    }

    fn count(&mut self, event: &Event) {
        let Self { summary, created, .. } = self;
        let requests = &mut summary.script_requests;
        let mut decided =
            |decision, spawns| *summary.rehydration.entry(decision).or_default() += spawns;
        summary.events += 1;
        match event.kind {
            EventKind::Message { message: plain::CreateObject, guid, .. } => {
                created.extend(guid);
            }
            EventKind::Message { message: plain::PlayScriptId | plain::PlayScriptType, .. } => {
                requests.total += 1;
                requests.unresolved += 1;
            }
            EventKind::ScriptQueued { trigger: Trigger::Request, .. }
            | EventKind::ScriptRefused {
                trigger: Trigger::Request,
                reason: NoScript::Empty | NoScript::NoEntity | NoScript::Limit,
                ..
            } => requests.unresolved = requests.unresolved.saturating_sub(1),
            EventKind::TeleportStarted { .. } => {
                summary.teleports += 1;
                summary.teleports_unfinished += 1;
            }
            EventKind::TeleportFinished { .. } => {
                summary.teleports_unfinished = summary.teleports_unfinished.saturating_sub(1);
            }
            EventKind::EmitterCreated { .. } => summary.emitters.created += 1,
            EventKind::Rehydration { decision, .. } => decided(decision, 1),
            EventKind::BlockTier { skipped: Some(skipped), .. } => {
                decided(Rehydration::NoWorldMesh, skipped.no_world_mesh as u64);
                decided(Rehydration::Player, skipped.player as u64);
                decided(Rehydration::OtherLandblock, skipped.other_landblock as u64);
            }
            EventKind::Unresolved { damage: Some(_), .. } => summary.damaged_records += 1,
            EventKind::LimitReached { .. } => summary.limits_reached += 1,
            _ => {}
        }
    }

    pub(crate) fn finish(self, replay: &Replay) -> Summary {
        let Self { mut summary, created, bursts, first } = self;
        let simulation = replay.simulation();
        for decision in Rehydration::ALL {
            summary.rehydration.entry(*decision).or_default();
        }
        let known_at_end = simulation.gauges().objects as u64;
        summary.objects = Objects { distinct: created.len() as u64, known_at_end };
        summary.emitters.bursts = bursts
            .bursts()
            .iter()
            .filter(|burst| first.is_some_and(|first| burst.first >= first))
            .copied()
            .collect();
        summary.unresolved_records =
            simulation.records().filter(|(_, found)| !found).count() as u64;
        summary.undecodable_messages = replay.undecodable_messages();
        summary
    }
}
