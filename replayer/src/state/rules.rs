//! Decides which objects of one state differ from the model's.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use acreplay_content::terrain::BLOCK_SIZE;
use acreplay_protocol::{CellId, Guid};
use glam::Vec3;

use super::model::{Changes, Known, Model, Place};
use super::{ClientState, ClientStates, Mismatch, MismatchKind, ProbedObject, StateOptions};
use crate::{Choices, Replayer, Result};

pub(super) struct Finding {
    pub(super) guid: Guid,
    pub(super) kind: MismatchKind,
    /// For a misplaced object with coordinates: metres from the nearest place that would do.
    pub(super) distance: Option<f32>,
}

pub(super) struct Rules<'a> {
    replayer: &'a Replayer,
    states: &'a ClientStates,
    options: &'a StateOptions,
    excused: BTreeMap<(Guid, MismatchKind), Vec<&'a Mismatch>>,
    start: u64,
    model: Model,
    /// The model under the retail rules, by which the server forgets objects too. It is started
    /// only when an object is missing or not drawn.
    server: Option<Model>,
}

impl<'a> Rules<'a> {
    pub(super) fn new(
        replayer: &'a Replayer,
        states: &'a ClientStates,
        start: u64,
        options: &'a StateOptions,
    ) -> Self {
        let model = Model::new(replayer.start(), start, states.frames().collect());
        let mut excused = BTreeMap::<_, Vec<_>>::new();
        options
            .excused
            .iter()
            .for_each(|it| excused.entry((it.guid, it.kind)).or_default().push(it));
        Self { replayer, states, options, excused, start, model, server: None }
    }

    /// Gives what differs, the worst first, and how many objects either side has. States must come
    /// in order.
    pub(super) fn apply(&mut self, state: &ClientState) -> Result<(Vec<Finding>, usize)> {
        let slack = self.options.loading_frames;
        let frames = state.frame.saturating_sub(slack)..=state.frame.saturating_add(slack);
        self.model.cover(&frames)?;

        let unlisted = self.model.objects.iter().filter(|(guid, changes)| {
            !state.objects.contains_key(guid) && is_known_throughout(changes, &frames)
        });
        let missing =
            Vec::from_iter(unlisted.map(|(guid, _)| Finding::new(*guid, MismatchKind::Missing)));
        let objects = state.objects.len() + missing.len();
        let listed = state.objects.iter();
        let listed = listed.filter_map(|(guid, it)| self.check(*guid, it, state.frame, &frames));
        let mut findings: Vec<Finding> = missing.into_iter().chain(listed).collect();
        // The client has not had its time to load yet.
        let is_early = state.frame < self.start.saturating_add(slack);
        findings.retain(|finding| {
            let mut excuses = self.excused.get(&(finding.guid, finding.kind)).into_iter().flatten();
            let is_near = |it: &&Mismatch| {
                it.first_frame.0 <= *frames.end() && *frames.start() <= it.last_frame.0
            };
            let is_ignored = self.options.ignored.contains(&finding.kind);
            !(is_early && finding.is_absence() || is_ignored || excuses.any(is_near))
        });
        if findings.iter().any(Finding::is_absence) {
            self.excuse_forgotten(&mut findings, &frames)?;
        }
        findings.sort_by_key(|finding| (finding.kind, finding.guid));
        Ok((findings, objects))
    }

    /// A client may forget what the server has forgotten, since the server will create it again.
    fn excuse_forgotten(
        &mut self,
        findings: &mut Vec<Finding>,
        frames: &RangeInclusive<u64>,
    ) -> Result<()> {
        let mut server = match self.server.take() {
            Some(server) => server,
            None => {
                let retail =
                    Choices { rules: Some(acreplay_sim::Rules::Retail), ..Choices::default() };
                let replay = self.replayer.with(&retail)?.start();
                Model::new(replay, self.start, self.states.frames().collect())
            }
        };
        server.cover(frames)?;
        let is_kept = |changes| is_known_throughout(changes, frames);
        findings.retain(|it| !it.is_absence() || server.objects.get(&it.guid).is_some_and(is_kept));
        self.server = Some(server);
        Ok(())
    }

    fn check(
        &self,
        guid: Guid,
        listed: &ProbedObject,
        frame: u64,
        frames: &RangeInclusive<u64>,
    ) -> Option<Finding> {
        let never_known = Changes::default();
        let changes = self.model.objects.get(&guid).unwrap_or(&never_known);
        let known = changes.during(frames).flatten();
        if known.clone().next().is_none() {
            // `serve` makes up the player's body for a capture that began too late to hold it.
            let is_player = self.model.player.during(frames).any(|player| player == Some(guid));
            return (!is_player).then(|| Finding::new(guid, MismatchKind::Extra));
        }
        // Clients differ in what they draw behind the loading screen, and where they put it.
        if self.model.in_portal_space.during(frames).any(|is_loading| is_loading) {
            return None;
        }
        // An object that is about to be created, or was just removed, is not drawn.
        let mut drawn = changes.during(frames).map(|known| known.is_some_and(|it| it.drawn));
        if let Some(says) = listed.drawn.filter(|says| !drawn.any(|drawn| drawn == *says)) {
            let kind = if says { MismatchKind::Drawn } else { MismatchKind::NotDrawn };
            return Some(Finding::new(guid, kind));
        }
        let now = changes.at(frame)?.place?;
        // What is picked up or dropped on these frames may be anywhere.
        let places = known.map(|known| known.place).collect::<Option<Vec<Place>>>()?;
        let distance = match (listed.cell, listed.x.or(listed.y).or(listed.z)) {
            (Some(cell), None) if places.iter().all(|place| place.cell != cell) => None,
            (_, None) => return None,
            (cell, Some(_)) => {
                let distance = distance(listed, cell.unwrap_or(now.cell), &places);
                Some(Some(distance).filter(|distance| *distance > self.options.distance)?)
            }
        };
        Some(Finding { guid, kind: MismatchKind::Misplaced, distance })
    }
}

fn is_known_throughout(changes: &Changes<Option<Known>>, frames: &RangeInclusive<u64>) -> bool {
    changes.during(frames).all(|known| known.is_some())
}

impl Finding {
    fn is_absence(&self) -> bool {
        matches!(self.kind, MismatchKind::Missing | MismatchKind::NotDrawn)
    }

    fn new(guid: Guid, kind: MismatchKind) -> Self {
        Self { guid, kind, distance: None }
    }
}

/// How far the client's object is from the model's path, along the axes that the client gives.
/// The path includes each position from the wire, where a client that predicts no motion stays.
fn distance(listed: &ProbedObject, cell: CellId, places: &[Place]) -> f32 {
    let given = [listed.x, listed.y, listed.z];
    let point = Vec3::from(given.map(Option::unwrap_or_default));
    let axes = Vec3::from(given.map(|axis| f32::from(u8::from(axis.is_some()))));
    let corner = |cell: CellId| {
        Vec3::new(cell.landblock().x().into(), cell.landblock().y().into(), 0.0) * BLOCK_SIZE
    };
    let path: Vec<Vec3> = (places.iter())
        .flat_map(|it| [it.reported, it.shown].map(|at| at + (corner(it.cell) - corner(cell))))
        .map(|at| (at - point) * axes)
        .collect();
    let from_origin = |&[from, to]: &[Vec3; 2]| {
        let along = -from.dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
        from.lerp(to, along.clamp(0.0, 1.0)).length()
    };
    path.array_windows().map(from_origin).fold(f32::INFINITY, f32::min)
}
