//! Expectations about one object: whether it is known and drawn, where it is, and by when.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;

use acreplay_content::terrain::BLOCK_SIZE;
use acreplay_fixtures::typed::unknown;
use acreplay_protocol::{CellId, Guid};
use acreplay_replayer::state::{ClientStates, ObjectState, StateOptions};
use acreplay_replayer::{Moment, Replayer};
use acreplay_sim::{EventKind, FrameNumber};

use super::Result;
use super::judge::Miss;
use super::modelled::located;
use super::table::{Parsed, Table};

/// A client's latest state says nothing of a moment that is more frames later than this.
const OLDEST_STATE: u64 = 2 * FrameNumber::PER_SECOND;

#[derive(Clone, Debug)]
pub(super) struct ObjectClaim {
    /// A name, which several may have, or a guid.
    name: String,
    guid: Option<Guid>,
    by: Moment,
    until: Option<Moment>,
    known: bool,
    drawn: Option<bool>,
    cell: Option<CellId>,
    position: [Option<f32>; 3],
    within: f32,
}

impl ObjectClaim {
    pub(super) const KEYS: [&str; 10] =
        ["name", "guid", "by", "at", "until", "known", "drawn", "cell", "position", "within"];

    pub(super) fn parse(table: Table) -> Parsed<Self> {
        let guid = table.parse::<Guid>("guid")?;
        let name = match (table.parse::<String>("name")?, guid) {
            (Some(name), None) => name,
            (None, Some(guid)) => guid.to_string(),
            _ => return Err(table.mistake("give either a `name` or a `guid`")),
        };
        let by = match (table.parse("by")?, table.parse("at")?) {
            (Some(moment), None) | (None, Some(moment)) => moment,
            _ => {
                return Err(table.mistake(
                    "say when it must hold, as in by = \"teleport:1+3s\" or by = \"end\"",
                ));
            }
        };
        let mut position = [None; 3];
        if let Some(axes) = table.child("position")? {
            let axes = axes.only(&["x", "y", "z"])?;
            position = [axes.metres("x")?, axes.metres("y")?, axes.metres("z")?];
        }
        let (known, drawn, cell) =
            (table.flag("known")?, table.flag("drawn")?, table.parse("cell")?);
        let has_place = cell.is_some() || position != [None; 3];
        if known.or(drawn).is_none() && !has_place {
            return Err(
                table.mistake("this expects nothing; give `known`, `drawn`, `cell` or `position`")
            );
        } else if known == Some(false) && (drawn == Some(true) || has_place) {
            return Err(table.mistake("an object that is not known is neither drawn nor anywhere"));
        }
        let within = table.metres("within")?.unwrap_or(StateOptions::default().distance);
        Ok(Self {
            name,
            guid,
            by,
            until: table.parse("until")?,
            known: known != Some(false),
            drawn,
            cell,
            position,
            within,
        })
    }

    pub(super) fn expected(&self) -> String {
        let [x, y, z] = self.position;
        let mut state = ObjectState::default();
        (state.known, state.drawn, state.cell) = (self.known, self.drawn, self.cell);
        (state.x, state.y, state.z) = (x, y, z);
        format!(
            "{state}{}",
            x.or(y).or(z).map(|_| format!(", within {} m", self.within)).unwrap_or_default()
        )
    }

    /// In the model, or in a client's states.
    pub(super) fn judge(
        &self,
        replayer: &Replayer,
        client: Option<&ClientStates>,
    ) -> Result<Option<Miss>> {
        let until = self.until.as_ref().unwrap_or(&self.by);
        let frames =
            match (located(replayer.frame_at(&self.by))?, located(replayer.frame_at(until))?) {
                (Ok(by), Ok(until)) if by <= until => by.0..=until.0,
                (Err(why), _) | (_, Err(why)) => return Ok(Some(Miss::unknown(&why))),
                _ => return Ok(Some(Miss::unknown("`until` comes before `by`"))),
            };
        let guids = match self.guids(replayer)? {
            Ok(guids) => guids,
            Err(why) => return Ok(Some(Miss::unknown(&why))),
        };
        if let Some(states) = client {
            return Ok(self.in_client(states, &guids, &frames));
        }
        let mut replay = replayer.start();
        for frame in frames {
            let simulation = replay.run_to(FrameNumber(frame))?;
            let states = guids.iter().map(|guid| ObjectState::in_model(simulation, *guid));
            if let Some(miss) = self.miss(states.collect(), frame) {
                return Ok(Some(miss));
            }
        }
        Ok(None)
    }

    /// A misspelt name or guid would pass wherever the object must be absent.
    fn guids(&self, replayer: &Replayer) -> Result<Result<BTreeSet<Guid>, String>> {
        let (mut replay, mut guids, mut names) =
            (replayer.start(), BTreeSet::new(), BTreeSet::new());
        while let Some(events) = replay.step()? {
            for event in events {
                if let EventKind::ObjectCreated { guid, name, .. } = &event.kind {
                    let is_meant =
                        self.guid.map_or(name.eq_ignore_ascii_case(&self.name), |it| it == *guid);
                    guids.extend(is_meant.then_some(*guid));
                    names.insert(name.clone());
                }
            }
        }
        let names = Vec::from_iter(names.iter().map(|name| &**name));
        Ok(if guids.is_empty() { Err(unknown("object", &self.name, &names)) } else { Ok(guids) })
    }

    fn in_client(
        &self,
        states: &ClientStates,
        guids: &BTreeSet<Guid>,
        frames: &RangeInclusive<u64>,
    ) -> Option<Miss> {
        let latest = |frame: u64| {
            states.frames().rfind(|it| *it <= frame).filter(|it| frame - it <= OLDEST_STATE)
        };
        let (Some(first), Some(_)) = (latest(*frames.start()), latest(*frames.end())) else {
            let frame =
                [*frames.start(), *frames.end()].into_iter().find(|it| latest(*it).is_none());
            let why = format!(
                "the client sent no state probe in the 2 s up to frame {}",
                frame.unwrap_or(0)
            );
            return Some(Miss::unknown(&why));
        };
        let mut later = states.iter().filter(|state| state.frame >= first).map(|state| {
            let listed = guids.iter().map(|guid| ObjectState::in_client(&state, *guid));
            (state.frame, self.miss(listed.collect(), state.frame))
        });
        let (frame, miss) = later.find(|(frame, miss)| frame > frames.end() || miss.is_some())?;
        let mut miss = miss.filter(|_| frame <= *frames.end())?;
        if let Some((frame, _)) = later.find(|(_, miss)| miss.is_none()) {
            miss.found += &format!("; it holds on frame {frame} ({})", FrameNumber(frame).clock());
        }
        Some(miss)
    }

    /// Of several objects with the name, one must fit. If they must be absent or unseen, all must.
    fn miss(&self, states: Vec<ObjectState>, frame: u64) -> Option<Miss> {
        let fits = Vec::from_iter(states.iter().map(|state| self.fits(state)));
        let is_negative = !self.known || self.drawn == Some(false);
        let holds = fits.contains(&Ok(true))
            && (!is_negative
                || states.iter().zip(&fits).all(|(state, fits)| !state.known || *fits == Ok(true)));
        let wrong = states.iter().zip(&fits).filter(|(_, fits)| !holds && **fits != Ok(true));
        Some(match wrong.max_by_key(|(state, _)| state.known)? {
            (_, Err(key)) => {
                Miss::unknown(&format!("the client's probes do not give `{key}` for it"))
            }
            (state, _) => {
                Miss::new(state.to_string(), None).at(Some(frame), "where it was looked at")
            }
        })
    }

    /// An error is a key that the state lacks.
    fn fits(&self, state: &ObjectState) -> Result<bool, &'static str> {
        if !(self.known && state.known) {
            return Ok(self.known == state.known);
        }
        if self.drawn.is_some() && Some(state.drawn.ok_or("drawn")?) != self.drawn {
            return Ok(false);
        }
        let cell = self
            .cell
            .map(|wanted| state.cell.ok_or("cell").map(|found| (wanted, found)))
            .transpose()?;
        if self.position == [None; 3] {
            return Ok(cell.is_none_or(|(wanted, found)| wanted == found));
        }
        // With a position, the cell says only which landblock that counts from.
        let blocks = cell.map(|(wanted, found)| (wanted.landblock(), found.landblock()));
        let apart = |of: fn(acreplay_protocol::LandblockId) -> u8| {
            blocks.map_or(0.0, |(wanted, found)| {
                (f32::from(of(found)) - f32::from(of(wanted))) * BLOCK_SIZE
            })
        };
        let found = [
            (state.x, "x", apart(|it| it.x())),
            (state.y, "y", apart(|it| it.y())),
            (state.z, "z", 0.0),
        ];
        let mut squares = 0.0;
        for (wanted, (found, key, offset)) in self.position.into_iter().zip(found) {
            if let Some(wanted) = wanted {
                squares += (found.ok_or(key)? + offset - wanted).powi(2);
            }
        }
        Ok(squares.sqrt() <= self.within)
    }
}

impl fmt::Display for ObjectClaim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} by {}", self.name, self.by)?;
        self.until.iter().try_for_each(|until| write!(f, " until {until}"))
    }
}
