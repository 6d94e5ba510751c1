//! Cutting a session down to a range of frames.
//!
//! A trim keeps the origin, the datagrams of the range, and the earlier messages that still matter.
//! Which those are is first guessed and then checked: a cut is accepted only if it replays to the
//! same events and scenes, and otherwise a more generous one is tried.

mod anonymize;
mod fragments;
mod selection;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use acreplay_db::{Datagram, NewSession, Session, SessionWriter};
use acreplay_recorder::{Recorder, route_of};
use acreplay_sim::{Entity, FrameNumber, Scene};
use serde::Serialize;

use self::anonymize::Anonymizer;
use self::fragments::Fragments;
use self::selection::{Keep, Survey};
use crate::{ContentOrigin, Error, Replayer, Result, RunComparison, RunFrame};

/// Scenes are compared on every frame for this long, while a lost position could still show, and
/// twice a second after that.
const SETTLING_FRAMES: u64 = 10 * FrameNumber::PER_SECOND;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TrimOptions {
    /// Replace names, chat and addresses, and leave packed game data out.
    pub anonymize: bool,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trimmed {
    pub window: Range<FrameNumber>,
    pub datagrams: u64,
    /// How many of those come before the window, and of how many.
    pub earlier_datagrams_kept: u64,
    pub earlier_datagrams: u64,
    pub packed_records: u64,
    /// The first frame that depends on something which a trim never keeps, such as an earlier login.
    pub differs_from: Option<FrameNumber>,
}

impl Replayer {
    /// Writes a new session, without runs, to `path`. Returns it ready to replay as this one does.
    pub fn trim(
        &self,
        window: Range<FrameNumber>,
        path: &Path,
        options: &TrimOptions,
    ) -> Result<(Self, Trimmed)> {
        let _span = tracing::info_span!("trim").entered();
        let survey = Survey::of(self, &window)?;
        let discard = || {
            std::fs::remove_file(path).map_err(|cause| Error::Io { path: path.to_owned(), cause })
        };
        let (fragments, mut kept, mut differs_from) = (survey.fragments(), BTreeSet::new(), None);
        for keep in Keep::IN_TURN {
            kept = survey.select(keep);
            let cut = self.write_cut(&window, self.kept(&kept, fragments), None, path)?;
            differs_from = self.first_difference(&cut, &window)?;
            tracing::debug!(?keep, datagrams = kept.len(), ?differs_from);
            drop(cut);
            discard()?;
            if differs_from.is_none() {
                break;
            }
        }

        let datagrams = || self.kept(&kept, fragments);
        let anonymizer = options.anonymize.then(|| Anonymizer::of(datagrams())).transpose()?;
        let cut = self.write_cut(&window, datagrams(), anonymizer, path)?;
        let copies_content = self.content_origin() == ContentOrigin::Packed && !options.anonymize;
        let trimmed = Trimmed {
            window,
            datagrams: kept.len() as u64,
            earlier_datagrams_kept: kept.range(..fragments.window.start).count() as u64,
            earlier_datagrams: fragments.window.start,
            packed_records: if copies_content { cut.pack(|_| {})?.records } else { 0 },
            differs_from,
        };
        Ok((cut, trimmed))
    }

    fn kept(
        &self,
        indexes: &BTreeSet<u64>,
        fragments: &Fragments,
    ) -> impl Iterator<Item = Result<Datagram>> {
        let datagrams = self.session().datagrams_from(indexes.first().copied().unwrap_or(0));
        let wanted =
            datagrams.filter(|it| it.as_ref().map_or(true, |it| indexes.contains(&it.index)));
        wanted.take(indexes.len()).map(|datagram| {
            let mut datagram = datagram?;
            fragments.strip(&mut datagram);
            Ok(datagram)
        })
    }

    fn write_cut(
        &self,
        window: &Range<FrameNumber>,
        datagrams: impl Iterator<Item = Result<Datagram>>,
        mut anonymizer: Option<Anonymizer>,
        path: &Path,
    ) -> Result<Self> {
        let facts = self.session().facts()?;
        let mut new = NewSession::new(facts.source, facts.origin);
        new.window = Some(window.start.0..window.end.0);
        let mut recorder = Recorder::new(SessionWriter::create(path, &new)?);
        for datagram in datagrams {
            let mut datagram = datagram?;
            if let Some(anonymizer) = &mut anonymizer {
                anonymizer.apply(&mut datagram);
            }
            recorder.record(datagram.time, route_of(&datagram), &datagram.bytes)?;
        }
        recorder.finish(&[])?;
        self.with_session(Session::open(path)?)
    }

    fn first_difference(
        &self,
        cut: &Self,
        window: &Range<FrameNumber>,
    ) -> Result<Option<FrameNumber>> {
        let (mut whole, mut cut, mut frame) = (self.start(), cut.start(), window.start);
        let mut comparison = RunComparison::of_events(window.start);
        while frame < window.end {
            let (ours, theirs) = (whole.run_to(frame)?, cut.run_to(frame)?);
            let looked_at =
                frame.0 - window.start.0 < SETTLING_FRAMES || frame.0.is_multiple_of(30);
            if comparison.frame(frame, [ours, theirs].map(RunFrame::of)).is_some()
                || (looked_at && !same_scene(&ours.scene(), &theirs.scene()))
            {
                return Ok(Some(frame));
            }
            frame = whole.next_busy_frame().min(cut.next_busy_frame()).max(frame.next());
        }
        Ok(None)
    }
}

fn same_scene(a: &Scene, b: &Scene) -> bool {
    let same_entity = |(a, b): (&Entity, &Entity)| {
        (a.owner, a.cell, a.frame, a.scale, a.lights_on)
            == (b.owner, b.cell, b.frame, b.scale, b.lights_on)
            && (&a.name, a.kind, &a.parts, &a.appearance)
                == (&b.name, b.kind, &b.parts, &b.appearance)
    };
    (a.viewer, a.lighting, &a.uv_offsets) == (b.viewer, b.lighting, &b.uv_offsets)
        && a.sky.iter().map(|it| &it.parts).eq(b.sky.iter().map(|it| &it.parts))
        && a.blocks.iter().map(|it| (it.id, it.tier)).eq(b.blocks.iter().map(|it| (it.id, it.tier)))
        && a.particles.iter().map(|it| it.part).eq(b.particles.iter().map(|it| it.part))
        && a.entities.len() == b.entities.len()
        && a.entities.iter().zip(&b.entities).all(same_entity)
}
