//! What to send to a client and when, worked out from a session before anyone connects.

mod alive;
mod clock;
mod delivered;
mod path;
mod stand_in;
mod visit;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use acreplay_content::Content;
use acreplay_db::{Datagram, Session};
use acreplay_protocol::kinds::plain;
use acreplay_protocol::{Decoder, Message, MessageKind, Opcode, Other, Sender};
use acreplay_recorder::route_of;
use acreplay_sim::{FrameNumber, Settings};

use self::alive::Alive;
pub(crate) use self::clock::Clock;
use self::clock::Syncs;
pub use self::delivered::Delivered;
pub use self::stand_in::Supplied;
use self::visit::Visit;
use crate::login::{self, Answer, Character};
use crate::{Error, Result};

const MOST_MEBIBYTES: usize = 1024;

/// Which part of a session to play.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// By default the session's window, or all of it.
    pub frames: Option<Range<FrameNumber>>,
    /// Leave the player to whoever is at the client, and do not move it along the recorded path.
    pub free_player: bool,
}

/// A session as one server's side of one connection, held in memory.
#[derive(Debug)]
pub struct Playlist {
    pub(crate) cues: Vec<Cue>,
    pub(crate) clock: Clock,
    frames: Range<FrameNumber>,
    supplied: BTreeSet<Supplied>,
}

/// In the order of their times, which count from the session's origin.
#[derive(Clone, Debug)]
pub(crate) struct Cue {
    pub(crate) at: Duration,
    pub(crate) step: Step,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Send(Vec<u8>),
    /// Names the client's account, so it is made when it is sent.
    CharacterList(Character),
    /// Until the client has sent this answer `times` times in all. Some send it early.
    Wait {
        answer: Answer,
        times: u64,
    },
}

impl Playlist {
    /// The settings' pins set the clock, and their rules decide what is alive where a range starts.
    pub fn new(
        session: &Session,
        content: &Content,
        settings: Settings,
        selection: &Selection,
    ) -> Result<Self> {
        let _span = tracing::info_span!("make playlist").entered();
        let facts = session.facts()?;
        let window = facts.window.as_ref().map(|it| FrameNumber(it.start)..FrameNumber(it.end));
        let all = FrameNumber(0)..FrameNumber(facts.frames());
        let Range { start, end } = selection.frames.clone().or(window).unwrap_or(all.clone());
        let end = end.min(all.end);
        if start >= end {
            return Err(Error::NoWorld { start, end });
        }

        let mut reader = Reader {
            start,
            free_player: selection.free_player,
            before_start: Some(Alive::new(content, settings)?),
            decoder: Decoder::new(),
            syncs: Syncs::default(),
            whereabouts: Whereabouts::Unknown,
            visits: Vec::new(),
            size: 0,
        };
        for datagram in session.datagrams() {
            let datagram = datagram?;
            if datagram.time.frame() >= end.0 && !reader.syncs.is_empty() {
                break;
            }
            reader.take(&datagram, end)?;
        }
        reader.reach_start();

        let mut supplied = BTreeSet::new();
        let cues = with_logins(reader.visits, &mut supplied);
        let first = cues.first().ok_or(Error::NoWorld { start, end })?.at;
        let clock = reader.syncs.into_clock(first..time_of(end), content, settings)?;
        Ok(Self { cues, clock, frames: frame_at(first)..end, supplied })
    }

    /// What is played. It starts no earlier than the player enters the world.
    pub fn frames(&self) -> Range<FrameNumber> {
        self.frames.clone()
    }

    /// What a client needs to enter the world and the session lacks, so that it is made up.
    pub fn supplied(&self) -> impl Iterator<Item = Supplied> {
        self.supplied.iter().copied()
    }

    /// Without a recorded clock, the client is told that it is 0.
    pub fn has_clock(&self) -> bool {
        self.clock.recorded
    }

    pub(crate) fn span(&self) -> Range<Duration> {
        let last = FrameNumber(self.frames.end.0 - 1);
        self.cues[0].at..time_of(last)
    }
}

pub(crate) fn time_of(frame: FrameNumber) -> Duration {
    Duration::from_micros(frame.micros())
}

pub(crate) fn frame_at(time: Duration) -> FrameNumber {
    FrameNumber::at_micros(time.as_micros() as u64)
}

/// Where the recorded client is.
#[derive(Clone, Copy, PartialEq)]
enum Whereabouts {
    /// A capture may begin at any point of play.
    Unknown,
    CharacterScreen,
    Entering,
    World,
}

impl Whereabouts {
    /// Goes by the message's kind, so that decoding more kinds changes nothing here.
    fn after(self, sender: Sender, kind: MessageKind) -> Self {
        match (sender, kind, self) {
            (Sender::Client, plain::EnterWorld, _) => Self::Entering,
            (Sender::Client, MessageKind::Plain(_), _) => self,
            (_, plain::LogOff, _) | (_, plain::CharacterList, Self::World) => Self::CharacterScreen,
            (_, plain::PlayerCreate, _) => Self::World,
            (.., Self::Unknown | Self::Entering) if is_about_world(kind) => Self::World,
            _ => self,
        }
    }
}

/// Game events and actions, and the messages about objects, the player and the weather.
fn is_about_world(kind: MessageKind) -> bool {
    kind.inner_type().is_some()
        || kind.is_about_object()
        || matches!(kind, plain::UpdateObject | plain::InventoryRemove | plain::GuidProperty)
        || matches!(kind, plain::AdminEnvirons | plain::PositionAndMovement | plain::ObjDescEvent)
}

struct Reader {
    start: FrameNumber,
    free_player: bool,
    before_start: Option<Alive>,
    decoder: Decoder,
    syncs: Syncs,
    whereabouts: Whereabouts,
    visits: Vec<Visit>,
    size: usize,
}

impl Reader {
    fn take(&mut self, datagram: &Datagram, end: FrameNumber) -> Result<()> {
        let (route, at) = (route_of(datagram), Duration::from_micros(datagram.time.0));
        let frame = frame_at(at);
        let decoded = self.decoder.decode(route, &datagram.bytes);
        if let Some(time) = decoded.time_sync.or(decoded.connect_time) {
            self.syncs.add(at, route.sender, time);
        }
        if frame >= self.start {
            self.reach_start();
        }
        for raw in decoded.messages.iter().filter(|_| frame < end) {
            let Some(kind) = raw.kind() else { continue };
            // What cannot be decoded here is sent all the same: the client may know better.
            let message = Message::decode(route.sender, &raw.bytes).unwrap_or_else(|_| {
                Message::Other(Other { opcode: Opcode::default(), body: Vec::new() })
            });
            let before = self.whereabouts;
            self.whereabouts = before.after(route.sender, message.kind());
            if let Some(alive) = &mut self.before_start {
                alive.take(datagram.index, frame, route.sender, message);
                continue;
            }
            self.change_visit(before, at);
            let left_out = route.sender == Sender::Server && login::is_made_up_instead(kind);
            if let Some(visit) = self.visits.last_mut().filter(|it| it.is_open() && !left_out) {
                visit.take(at, route.sender, message, &raw.bytes);
                self.size += raw.bytes.len() + size_of::<Cue>();
            }
        }
        if self.size > MOST_MEBIBYTES << 20 {
            return Err(Error::TooLarge { frame, limit: MOST_MEBIBYTES });
        }
        Ok(())
    }

    fn reach_start(&mut self) {
        let Some(alive) = self.before_start.take() else { return };
        let at = time_of(self.start);
        self.change_visit(Whereabouts::Unknown, at);
        if let Some(visit) = self.visits.last_mut() {
            alive.introduce(self.start, |sender, message| {
                let bytes = message.encode();
                visit.take(at, sender, message, &bytes);
            });
        }
    }

    fn change_visit(&mut self, before: Whereabouts, at: Duration) {
        use Whereabouts::{CharacterScreen, Entering, Unknown, World};
        let (leaves, enters) = match (before, self.whereabouts) {
            (World, Entering) => (true, true),
            (World | Entering, CharacterScreen) => (true, false),
            (Unknown | CharacterScreen, Entering | World) => (false, true),
            _ => (false, false),
        };
        if let Some(visit) = self.visits.last_mut().filter(|_| leaves) {
            visit.log_off(at);
        }
        if enters {
            self.visits.push(Visit::new(at, self.free_player));
        }
    }
}

/// Puts a login ahead of each visit, and numbers the waits.
fn with_logins(visits: Vec<Visit>, supplied: &mut BTreeSet<Supplied>) -> Vec<Cue> {
    let wait = |answer| Step::Wait { answer, times: 0 };
    let mut cues = Vec::new();
    let mut last = Duration::ZERO;
    for (character, visit) in visits.into_iter().filter_map(|visit| visit.finish(supplied)) {
        let mut steps = Vec::new();
        if cues.is_empty() {
            steps.push(Step::Send(login::data_file_check()));
            steps.push(wait(Answer::DataFilesChecked));
            steps.push(Step::Send(login::data_file_end()));
        }
        steps.extend([
            Step::CharacterList(character),
            Step::Send(login::world_name()),
            wait(Answer::CharacterChosen),
            Step::Send(login::enter_world_ready()),
            wait(Answer::EnteredWorld),
        ]);
        let at = visit.first().map_or(last, |cue| cue.at);
        cues.extend(steps.into_iter().map(|step| Cue { at, step }).chain(visit));
    }
    let mut waits = BTreeMap::new();
    for cue in &mut cues {
        // Opening a range puts its first messages at the very end of their frame.
        last = last.max(cue.at);
        cue.at = last;
        if let Step::Wait { answer, times } = &mut cue.step {
            *times = *waits.entry(*answer).and_modify(|count| *count += 1).or_insert(1);
        }
    }
    cues
}
