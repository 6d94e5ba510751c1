//! A simulation with every event kept, as JSON.

use acreplay_content::{Content, Record};
use acreplay_protocol::{Guid, Message, PlayerCreate, Position, Sender};
use acreplay_sim::{Entity, Input, Owner, Payload, Rules, Settings, Simulation};
use glam::Vec3;
use serde_json::Value;

use crate::records::{DAY, time_at};
use crate::wire::{self, PLAYER};

pub(crate) struct Rig {
    pub(crate) sim: Simulation,
    pub(crate) events: Vec<Value>,
    inputs: Vec<Input>,
}

pub(crate) fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

pub(crate) fn rules(rules: Rules) -> Settings {
    settings(|settings| settings.rules = rules)
}

impl Rig {
    pub(crate) fn new(records: Vec<Record>, settings: Settings) -> Self {
        let sim = Simulation::new(Content::from_records(records), settings).unwrap();
        Self { sim, events: Vec::new(), inputs: Vec::new() }
    }

    /// The player logs in at home at noon, on frame 0.
    pub(crate) fn at_home(records: Vec<Record>, settings: Settings) -> Self {
        let mut rig = Self::new(records, settings);
        rig.sync(time_at(DAY, 0.5)).log_in(wire::home());
        rig
    }

    pub(crate) fn log_in(&mut self, position: Position) -> &mut Self {
        self.send(Message::PlayerCreate(PlayerCreate { guid: PLAYER }));
        self.send(wire::create(PLAYER, position, |_| {}))
    }

    pub(crate) fn input(&mut self, sender: Sender, payload: Payload) -> &mut Self {
        self.inputs.push(Input { datagram: 0, sender, payload });
        self
    }

    pub(crate) fn sync(&mut self, time: f64) -> &mut Self {
        self.input(Sender::Server, Payload::Time(time))
    }

    /// Arrives on the next frame.
    pub(crate) fn send(&mut self, message: Message) -> &mut Self {
        let from_client = matches!(message, Message::GameAction(_));
        self.input(
            if from_client { Sender::Client } else { Sender::Server },
            Payload::Message(message),
        )
    }

    pub(crate) fn step(&mut self) -> &mut Self {
        let events = self.sim.step(self.inputs.drain(..));
        self.events.extend(events.iter().map(|event| serde_json::to_value(event).unwrap()));
        self
    }

    /// Until `frame` is the last one simulated.
    pub(crate) fn run_to(&mut self, frame: u64) -> &mut Self {
        while self.sim.frames() <= frame {
            self.step();
        }
        self
    }

    pub(crate) fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Value> {
        assert!(acreplay_sim::EventKind::NAMES.contains(&kind), "{kind}");
        self.events.iter().filter(move |event| event["kind"] == kind)
    }

    /// The named fields of each event of a kind, joined by spaces.
    pub(crate) fn list(&self, kind: &str, fields: &[&str]) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let line = |event: &Value| {
            fields.iter().map(|field| text(&event[field])).collect::<Vec<_>>().join(" ")
        };
        self.of_kind(kind).map(line).collect()
    }

    pub(crate) fn frames_of(&self, kind: &str) -> Vec<u64> {
        self.of_kind(kind).map(|event| event["frame"].as_u64().unwrap()).collect()
    }

    /// The kinds from the last event of a kind back to the start of its chain.
    pub(crate) fn chain(&self, kind: &str) -> Vec<&str> {
        let last = self.events.iter().rfind(|event| event["kind"] == kind);
        let causes =
            std::iter::successors(last, |it| self.events.get(it["cause"].as_u64()? as usize - 1));
        causes.map(|event| event["kind"].as_str().unwrap()).collect()
    }

    pub(crate) fn entity(&self, guid: Guid) -> Option<Entity> {
        self.sim.scene().entities.into_iter().find(|entity| entity.owner == Owner::Object(guid))
    }

    pub(crate) fn origin(&self, guid: Guid) -> Vec3 {
        self.entity(guid).unwrap().frame.origin
    }

    /// As in JSON, or `unknown`.
    pub(crate) fn presence(&self, guid: Guid) -> String {
        let name =
            |object: acreplay_sim::ObjectView| serde_json::to_value(object.presence).unwrap();
        self.sim
            .object(guid)
            .map(name)
            .map_or("unknown".into(), |name| name.as_str().unwrap().into())
    }
}

#[track_caller]
pub(crate) fn near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-3), "found {found}, expected {expected:?}");
}

#[track_caller]
pub(crate) fn close(found: f32, expected: f32) {
    assert!((found - expected).abs() < 1e-3, "found {found}, expected {expected}");
}
