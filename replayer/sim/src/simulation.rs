//! The whole client, a frame at a time.

use std::sync::Arc;

use acreplay_content::{Content, RecordId, RecordKey};
use acreplay_protocol::{Message, Sender};

use crate::calendar::Calendar;
use crate::clock::Clock;
use crate::journal::Journal;
use crate::land::{Layouts, Streaming};
use crate::library::Library;
use crate::objects::{HeldMessages, ObjectTable, Player, View};
use crate::schedule::ActorSchedule;
use crate::silence::LastHeard;
use crate::sky::Sky;
use crate::{Digests, Event, FrameNumber, Settings, SettingsError};

/// Something that a datagram brought.
#[derive(Clone, Debug)]
pub struct Input {
    /// The datagram's index in its session.
    pub datagram: u64,
    pub sender: Sender,
    pub payload: Payload,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Payload {
    /// The server time in a TimeSync or a ConnectRequest.
    Time(f64),
    Message(Message),
}

/// A clone is a snapshot. It shares whatever neither copy changes afterwards.
#[derive(Clone, Debug)]
pub struct Simulation {
    pub(crate) settings: Settings,
    pub(crate) journal: Journal,
    pub(crate) library: Library,
    pub(crate) clock: Clock,
    pub(crate) sky: Sky,
    pub(crate) objects: ObjectTable,
    pub(crate) held: HeldMessages,
    /// The messages applied on the last frame.
    pub(crate) applied: Vec<Arc<Message>>,
    pub(crate) player: Player,
    pub(crate) view: View,
    pub(crate) streaming: Streaming,
    pub(crate) layouts: Layouts,
    pub(crate) schedule: ActorSchedule,
    pub(crate) last_heard: LastHeard,
    pub(crate) frames: u64,
}

impl Simulation {
    pub fn new(content: Content, settings: Settings) -> Result<Self, SettingsError> {
        let library = Library::new(content);
        let region = library.region().map(|region| &**region);
        let sky = Sky::new(region);
        settings.check(sky.description.day_groups.len())?;
        Ok(Self {
            settings,
            journal: Journal::default(),
            clock: Clock::new(Calendar::of(region)),
            sky,
            library,
            objects: ObjectTable::default(),
            held: HeldMessages::default(),
            applied: Vec::new(),
            player: Player::default(),
            view: View::default(),
            streaming: Streaming::default(),
            layouts: Layouts::default(),
            schedule: ActorSchedule::default(),
            last_heard: None,
            frames: 0,
        })
    }

    /// Simulates the next frame, given what arrived since the one before, and returns its events.
    pub fn step(&mut self, inputs: impl IntoIterator<Item = Input>) -> &[Event] {
        let now = FrameNumber(self.frames);
        self.frames += 1;
        self.journal.now = now;
        self.journal.events.clear();
        self.applied.clear();
        for input in inputs {
            self.receive(input);
        }
        self.follow_silence();
        if let Some(time) = self.settings.override_time.filter(|time| time.frame == now) {
            self.clock.override_time(time.fraction, &mut self.journal);
        }
        self.held.expire(&mut self.journal);
        self.forget_unseen_objects();
        self.flag_stuck_teleport();
        self.start_or_stop_sky();
        if now.is_update() {
            self.update_sky();
            self.update_actors();
        }
        &self.journal.events
    }

    fn receive(&mut self, Input { datagram, sender, payload }: Input) {
        match payload {
            Payload::Time(time) => {
                let first = self.clock.cause().is_none();
                self.clock.sync(datagram, sender, time, &self.settings, &mut self.journal);
                // The calendar is the first thing that the Region is needed for.
                if let Some(cause) = self.clock.cause().filter(|_| first) {
                    let problem = self.library.region.clone().err();
                    let region = RecordKey::portal(RecordId::REGION);
                    self.library.note(region, problem.as_ref(), &mut self.journal, cause);
                }
            }
            Payload::Message(message) => self.receive_message(datagram, sender, message),
        }
    }

    /// How many frames have been simulated. The state is that of the last of them.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// The events of the last frame.
    pub fn events(&self) -> &[Event] {
        &self.journal.events
    }

    pub fn digests(&self) -> Digests {
        self.journal.digests
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Every record asked for so far, and whether it resolved.
    pub fn records(&self) -> impl Iterator<Item = (RecordKey, bool)> {
        self.library.asked()
    }
}
