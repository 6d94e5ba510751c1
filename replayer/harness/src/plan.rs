//! What to serve to a client, and what came of it.

use std::net::SocketAddr;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use acreplay_db::Micros;
use acreplay_serve::{Ending, Options, Playback, Playlist, Report, Server};
use acreplay_sim::FrameNumber;
use serde::Serialize;

use crate::crash::{Hang, ProbeWatch};
use crate::{Client, Crash, Error, Launch, Observed, Result, TrafficRecorder, real_time};

/// How long a client has to exit after it is disconnected, and again after it is asked to.
pub(crate) const TIME_TO_EXIT: Duration = Duration::from_secs(2);

#[cfg(target_os = "linux")]
const HAS_LOCKSTEP: bool = cfg!(all(target_arch = "x86_64", target_env = "gnu"));
const OTHER_SYSTEM: &str = "it needs x86-64 Linux. On Windows, run acreplay and a Linux build of the \
    client in WSL2. Or leave it out and use --preset, whose script ties a screenshot to a frame";

/// Says where lockstep will run on this machine, or fails with the reason why it will not.
pub fn try_lockstep() -> Result<String> {
    #[cfg(target_os = "linux")]
    if HAS_LOCKSTEP {
        return crate::lockstep::try_here();
    }
    Err(Error::NoLockstep(OTHER_SYSTEM.to_owned()))
}

/// It can be run any number of times.
pub struct Plan {
    pub listen: SocketAddr,
    /// `None` for a viewer that never logs in, which needs lockstep.
    pub playlist: Option<Playlist>,
    pub frames: Range<FrameNumber>,
    pub options: Options,
    pub launch: Launch,
    pub lockstep: Option<Lockstep>,
}

#[derive(Clone, Copy, Debug)]
pub struct Lockstep {
    /// Frame times are taken only then.
    pub draws_all: bool,
    /// The real time for which the client may run without waiting.
    pub stall_limit: Duration,
}

#[non_exhaustive]
pub struct Served {
    pub ending: Ending,
    pub report: Report,
    /// Its frames are those of the recorded traffic if there is any, or else the served session's.
    pub observed: Observed,
    /// Why the client is stuck, or a shot is missing, and what to try.
    pub problem: Option<String>,
    /// Nothing is wrong but that a shot is missing.
    pub lacks_shot: bool,
    pub crash: Option<Crash>,
    /// Why the client's file of frame times cannot be used.
    pub bad_frame_times: Option<String>,
    pub lockstep: Option<LockstepReport>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct LockstepReport {
    /// The client's clock on the first frame. Runs are comparable if this is the same.
    pub anchor_s: f64,
    /// Frames on the client's clock, with those of its login.
    pub frames: u64,
    /// How many it presented.
    pub pictures: u64,
    /// What may differ from run to run, or from build to build.
    pub warnings: Vec<String>,
}

pub fn shot_name(frame: FrameNumber) -> String {
    format!("frame-{:06}", frame.0)
}

/// A plan whose ports are open.
pub struct Ready<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) server: Option<Server<'a>>,
    pub client: Client,
    pub traffic: Option<TrafficRecorder>,
    probes: ProbeWatch,
}

impl Plan {
    pub fn prepare(&self) -> Result<Ready<'_>> {
        let (mut options, mut launch) = (self.options.clone(), self.launch.clone());
        if self.lockstep.is_some() {
            (options.lockstep, options.packet_gap) = (true, Duration::ZERO);
            (options.login_limit, options.time_limit) = (None, None);
            (launch.unattended, launch.lockstep) = (true, true);
        } else {
            options.pauses.extend(&launch.shots);
            launch.frame_times = !launch.command.is_empty();
        }
        let server = self.playlist.as_ref().map(|it| Server::bind(self.listen, it, &options));
        Ok(Ready {
            plan: self,
            server: server.transpose()?,
            client: Client::new(launch)?,
            traffic: None,
            probes: ProbeWatch::default(),
        })
    }
}

impl Ready<'_> {
    pub fn address(&self) -> Option<SocketAddr> {
        self.server.as_ref().map(Server::address)
    }

    /// Starts the client, serves until the end or until `stop` is set, and stops the client.
    /// `steer` is called before each turn. It may show the playback, pause it or end it.
    pub fn run(
        self,
        stop: &AtomicBool,
        steer: &mut dyn FnMut(&mut Playback<'_>),
    ) -> Result<Served> {
        match self.plan.lockstep {
            None => real_time::run(self, stop, steer),
            #[cfg(target_os = "linux")]
            Some(settings) if HAS_LOCKSTEP => crate::lockstep::run(self, settings, stop, steer),
            Some(_) => Err(Error::NoLockstep(OTHER_SYSTEM.to_owned())),
        }
    }

    /// Sends and receives what is due at `now`. Says whether there was anything.
    pub(crate) fn exchange(&mut self, now: Duration, room: usize) -> Result<bool> {
        let Some(server) = &mut self.server else { return Ok(false) };
        let exchanged = server.exchange_at_most(now, room);
        for (route, datagram) in &exchanged {
            self.traffic.iter_mut().try_for_each(|it| it.record(now, *route, datagram))?;
        }
        let (report, observer) = (server.playback().report(), self.client.observer());
        if report.ending.is_some() || report.logged_off {
            observer.stop_states();
        } else if report.left_loading_screen {
            self.probes.look(now, report.frame, observer.state_lines());
        }
        let served = report.frame;
        if let Some(time) = self.time(served, now) {
            self.client.observer().set_clock(time, 0.0);
        }
        Ok(!exchanged.is_empty())
    }

    /// The time of the observed run, while `served` is being played at `now`.
    pub(crate) fn time(&self, served: FrameNumber, now: Duration) -> Option<Micros> {
        self.traffic.as_ref().map_or(Some(Micros(served.micros())), |it| it.time(now))
    }

    pub(crate) fn finish(
        self,
        mut report: Report,
        problem: Option<String>,
        hang: Option<Hang>,
    ) -> Result<Served> {
        let (mut ending, observed) =
            (report.ending.unwrap_or(Ending::Stopped), self.client.finish());
        self.traffic.map(TrafficRecorder::finish).transpose()?;
        let hang = hang.or(self.probes.hang);
        // What goes wrong as a client shuts down is no result of the session.
        let is_over = ending == Ending::Stopped || report.logged_off;
        let crash =
            Crash::of(self.plan.playlist.as_ref(), &report, &observed, hang).filter(|_| !is_over);
        if ending == Ending::Played
            && crash.as_ref().is_some_and(|it| it.kind == crate::CrashKind::Hang)
        {
            (ending, report.ending) = (Ending::Stuck, Some(Ending::Stuck));
        }
        Ok(Served {
            ending,
            report,
            observed,
            problem,
            lacks_shot: false,
            crash,
            bad_frame_times: None,
            lockstep: None,
        })
    }
}
