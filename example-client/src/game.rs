//! Everything that happens in a frame, apart from drawing it.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use acreplay_protocol::{ActionBody, GameAction, Guid, Message, Stamp};
use anyhow::Result;

use crate::clock::Clock;
use crate::effects::Effects;
use crate::faults::{self, Fault};
use crate::frame_times::FrameTimes;
use crate::loader::{Asset, Loader, scenery_around};
use crate::login::{Login, Phase};
use crate::net::{Event, Network};
use crate::options::Options;
use crate::probe;
use crate::world::{Object, World, corner_of};

const EXPLODE: u32 = 0x05;
const CREATE_PARTICLE: &str = "CreateParticleHook::Execute";
const STATE_PROBE_EVERY: Duration = Duration::from_millis(250);

/// The loading screen, which the player is behind at login and during a teleport.
#[derive(Clone, Copy)]
enum PortalSpace {
    Login,
    Teleport(Stamp),
}

pub(crate) struct Game<'a> {
    pub(crate) options: &'a Options,
    pub(crate) clock: Clock,
    pub(crate) world: World,
    pub(crate) effects: Effects,
    pub(crate) loader: Loader,
    network: Network,
    login: Login,
    frame_times: Option<FrameTimes>,
    frames: u64,
    last_state_probe: Option<Instant>,
    portal_space: Option<PortalSpace>,
    first_arrival: Option<Instant>,
    actions_sent: u32,
}

impl<'a> Game<'a> {
    pub(crate) fn start(options: &'a Options) -> Result<Self> {
        if options.has(Fault::MoreRandomness) {
            faults::take_randomness();
        }
        probe::hook(CREATE_PARTICLE, 0);
        Ok(Self {
            options,
            clock: Clock::default(),
            world: World::default(),
            effects: Effects::default(),
            loader: Loader::start(options)?,
            network: Network::connect((options.host, options.port).into())?,
            login: Login::default(),
            frame_times: options.frame_times.as_deref().map(FrameTimes::create).transpose()?,
            frames: 0,
            last_state_probe: None,
            portal_space: Some(PortalSpace::Login),
            first_arrival: None,
            actions_sent: 0,
        })
    }

    pub(crate) fn is_loading(&self) -> bool {
        self.portal_space.is_some()
    }

    /// The time since the player first left portal space.
    pub(crate) fn time_played(&self, now: Instant) -> Option<Duration> {
        Some(now - self.first_arrival?)
    }

    pub(crate) fn log_off(&mut self, now: Instant) {
        self.login.log_off(&self.network, now);
    }

    /// Breaks when the client should exit.
    pub(crate) fn update(&mut self, now: Instant) -> Result<ControlFlow<()>> {
        self.frames += 1;
        self.frame_times.iter_mut().try_for_each(|times| times.start_frame(now))?;
        while let Some(event) = self.network.next_event() {
            match event {
                Event::Message(message) => self.receive(&message, now)?,
                Event::TimeSync { server_time, arrival } => self.clock.sync(server_time, arrival),
                Event::Disconnected => return Ok(self.exit("the server closed the connection")),
                Event::Failed(error) => return Err(error),
            }
            if self.login.phase == Phase::LoggedOff {
                break;
            }
        }
        if self.options.log_off_at.is_some_and(|at| self.time_played(now) >= Some(at)) {
            self.log_off(now);
        }
        if self.login.phase == Phase::LoggedOff {
            return Ok(self.exit("logged off"));
        }
        self.login.check_limits(self.options.enter_limit, now)?;
        self.loader.collect_finished();
        if self.loader.request(Asset::StartUpData) {
            self.login.choose_character(&self.network);
        }
        if self.load_scenery() && self.has_arrived() && !self.options.has(Fault::StuckLoading) {
            self.leave_portal_space(now);
        }
        self.world.forget_distant_objects(now);
        self.effects.remove_finished(now);
        self.send_state_probe(now);
        if self.options.has(Fault::SlowFrames) && self.frames.is_multiple_of(10) {
            faults::slow_down_frame(now);
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Whether an object is drawn when the camera looks at it.
    pub(crate) fn draws(&self, object: &Object) -> bool {
        let is_loaded = |model| self.loader.is_loaded(Asset::Model(model));
        !self.is_loading() && self.world.shows(object) && object.model.is_some_and(is_loaded)
    }

    fn send_state_probe(&mut self, now: Instant) {
        let is_due = self.last_state_probe.is_none_or(|last| now - last >= STATE_PROBE_EVERY);
        if !is_due || self.login.phase != Phase::InWorld {
            return;
        }
        self.last_state_probe = Some(now);
        probe::state(self.world.objects.iter().map(|(guid, object)| {
            let cell = object.position.map(|position| position.cell).unwrap_or_default();
            let at = object.pose(now).map(|pose| pose.at - corner_of(cell)).unwrap_or_default();
            probe::Object { guid: guid.0, drawn: self.draws(object), cell: cell.0, at: at.into() }
        }));
    }

    fn exit(&self, reason: &str) -> ControlFlow<()> {
        eprintln!("example-client: {reason}; {} objects known", self.world.objects.len());
        ControlFlow::Break(())
    }

    fn receive(&mut self, message: &Message, now: Instant) -> Result<()> {
        let was_in_world = self.login.phase == Phase::InWorld;
        self.login.receive(message, &self.network, now)?;
        if !was_in_world && self.login.phase == Phase::InWorld {
            self.enter_world();
        }
        self.world.receive(message, now);
        match message {
            Message::CreateObject(object) | Message::UpdateObject(object) => {
                if self.options.verbose {
                    eprintln!("example-client: create {} {:?}", object.guid, object.weenie.name);
                }
                if let Some(model) = self.world.objects[&object.guid].model {
                    self.loader.request(Asset::Model(model));
                }
            }
            Message::PlayerTeleport(teleport) => {
                self.portal_space = Some(PortalSpace::Teleport(teleport.teleport_stamp));
                if self.options.has(Fault::LostObjects) {
                    self.world.objects.retain(|guid, _| *guid == self.world.player_guid);
                }
                if self.options.has(Fault::HangOnTeleport) {
                    faults::hang();
                }
            }
            Message::PlayScriptType(it) => self.play_script(it.guid, it.script_type, now),
            Message::PlayScriptId(it) => self.play_script(it.guid, it.script.0, now),
            Message::LogOff if self.login.phase != Phase::LoggedOff => {
                (self.world, self.portal_space) = (World::default(), Some(PortalSpace::Login));
            }
            _ => {}
        }
        Ok(())
    }

    fn enter_world(&self) {
        eprintln!("example-client: entered the world");
        if self.options.has(Fault::BusyWait) {
            faults::busy_wait();
        }
        if self.options.has(Fault::Deadlock) {
            faults::deadlock();
        }
    }

    fn play_script(&mut self, owner: Guid, script: u32, now: Instant) {
        let crashes = script == EXPLODE && self.options.has(Fault::CrashOnScript);
        assert!(!crashes, "cannot play Explode on {owner}");
        if let Some(pose) = self.world.objects.get(&owner).and_then(|object| object.pose(now)) {
            if self.options.verbose {
                eprintln!("example-client: script {script:#04X} on {owner}");
            }
            self.effects.play(script, pose.at, now);
            probe::hook(CREATE_PARTICLE, 1);
        }
    }

    /// Asks for the scenery around the player. True once all of it is there.
    fn load_scenery(&mut self) -> bool {
        let Some(cell) = self.world.player_cell() else { return false };
        scenery_around(cell.landblock()).filter(|asset| !self.loader.request(*asset)).count() == 0
    }

    /// Whether the player is in portal space, and the server has said where it comes out.
    fn has_arrived(&self) -> bool {
        let (Some(portal_space), Some(stamps)) = (self.portal_space, self.world.player_stamps())
        else {
            return false;
        };
        self.login.phase == Phase::InWorld
            && match portal_space {
                PortalSpace::Login => true,
                PortalSpace::Teleport(stamp) => !stamps.teleport.is_older_than(stamp),
            }
    }

    fn leave_portal_space(&mut self, now: Instant) {
        self.portal_space = None;
        self.first_arrival.get_or_insert(now);
        self.actions_sent += 1;
        let action = GameAction { sequence: self.actions_sent, body: ActionBody::LoginComplete };
        self.network.send(&Message::GameAction(action));
        eprintln!(
            "example-client: left portal space at time of day {:.4}",
            self.clock.day_fraction(now)
        );
    }
}
