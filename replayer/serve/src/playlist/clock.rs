//! The game clock to serve: the recorded one, or one that gives the pinned sky.

use std::ops::Range;
use std::time::Duration;

use acreplay_content::{Content, RecordId, Region};
use acreplay_protocol::Sender;
use acreplay_sim::{Input, Payload, Settings, Simulation};

use crate::{Error, Result};

/// The simulation takes no sync outside this.
const POSSIBLE_TIMES: Range<f64> = 0.0..1e12;
const DAYS_SEARCHED: u32 = 10_000;
/// Keeps a time that is meant to begin a day on that side of midnight.
const PAST_MIDNIGHT_SECONDS: f64 = 0.002;

#[derive(Clone, Copy, Debug)]
struct Sync {
    at: Duration,
    time: f64,
}

impl Sync {
    fn moved_to(self, at: Duration) -> Self {
        Self { at, time: (self.time + (at.as_secs_f64() - self.at.as_secs_f64())).max(0.0) }
    }
}

#[derive(Debug)]
pub(crate) struct Clock {
    /// Never empty.
    syncs: Vec<Sync>,
    pub(crate) running: bool,
    pub(super) recorded: bool,
}

impl Clock {
    /// The game time at a time of the session.
    pub(crate) fn time(&self, at: Duration) -> f64 {
        let sync = self.syncs[self.syncs_by(at).saturating_sub(1)];
        if self.running { sync.moved_to(at).time } else { sync.time }
    }

    /// How many syncs the recording has had by then.
    pub(crate) fn syncs_by(&self, at: Duration) -> usize {
        self.syncs.partition_point(|sync| sync.at <= at)
    }
}

/// The syncs of every connection.
#[derive(Default)]
pub(super) struct Syncs {
    all: Vec<Sync>,
    heard_server: bool,
}

impl Syncs {
    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// A client's sync is its own estimate: of use only until the server is heard.
    pub(super) fn add(&mut self, at: Duration, sender: Sender, time: f64) {
        if POSSIBLE_TIMES.contains(&time) && (sender == Sender::Server || !self.heard_server) {
            self.heard_server |= sender == Sender::Server;
            self.all.push(Sync { at, time });
        }
    }

    pub(super) fn into_clock(
        self,
        span: Range<Duration>,
        content: &Content,
        settings: Settings,
    ) -> Result<Clock> {
        let nearest = self.all.iter().rfind(|sync| sync.at <= span.start).or(self.all.first());
        let first =
            nearest.map_or(Sync { at: span.start, time: 0.0 }, |it| it.moved_to(span.start));
        let later = self.all.iter().filter(|sync| span.start < sync.at && sync.at < span.end);
        let mut syncs: Vec<Sync> = [first].into_iter().chain(later.copied()).collect();
        if settings.pin_time.is_some() || settings.pin_day_group.is_some() {
            syncs = Almanac::new(content, settings)?.pin(&syncs, span.end)?;
        }
        Ok(Clock { syncs, running: settings.pin_time.is_none(), recorded: !self.all.is_empty() })
    }
}

/// A client works out its sky from the time alone, so a pin is a matter of finding the right time.
struct Almanac {
    /// Without pins. It is asked what sky a time gives.
    simulation: Simulation,
    day_length: f64,
    pins: Settings,
}

impl Almanac {
    fn new(content: &Content, pins: Settings) -> Result<Self> {
        let region = content.get::<Region>(RecordId::REGION).ok();
        let length = region.map(|region| f64::from(region.day_length));
        let day_length = length.filter(|it| it.is_finite() && *it >= 1.0);
        let simulation = Simulation::new(content.clone(), Settings::default())?;
        Ok(Self { simulation, day_length: day_length.unwrap_or(Region::DERETH_DAY), pins })
    }

    fn pin(&mut self, recorded: &[Sync], end: Duration) -> Result<Vec<Sync>> {
        let mut pinned = Vec::new();
        let ends = recorded.iter().skip(1).map(|next| next.at).chain([end]);
        for (&sync, end) in recorded.iter().zip(ends) {
            let (fraction, _) = self.sky(sync.time);
            pinned.push(self.pinned(sync, fraction)?);
            // The next day may be of another group, so the clock is set again as it begins.
            let left = (1.0 - fraction) * self.day_length + PAST_MIDNIGHT_SECONDS;
            let midnight = Duration::try_from_secs_f64(left).map(|it| sync.at.saturating_add(it));
            if let Some(midnight) = midnight.ok().filter(|midnight| *midnight < end) {
                let sync = sync.moved_to(midnight);
                let (fraction, _) = self.sky(sync.time);
                pinned.push(self.pinned(sync, fraction)?);
            }
        }
        Ok(pinned)
    }

    /// On the recorded day or, for a day group, the first from then on that has it.
    fn pinned(&mut self, sync: Sync, fraction: f64) -> Result<Sync> {
        let (day, midnight) = (self.day_length, sync.time - fraction * self.day_length);
        let wanted = self.pins.pin_time.map_or(fraction, f64::from);
        let into_day = (wanted * day).clamp(PAST_MIDNIGHT_SECONDS, day - PAST_MIDNIGHT_SECONDS);
        let group = self.pins.pin_day_group;
        (0..DAYS_SEARCHED)
            .map(|days| midnight + f64::from(days) * day + into_day)
            .find(|time| *time >= 0.0 && group.is_none_or(|it| self.sky(*time).1 == it as usize))
            .map(|time| Sync { time, ..sync })
            .ok_or(Error::NoSuchDay { group: group.unwrap_or_default(), days: DAYS_SEARCHED })
    }

    /// The day fraction and the day group.
    fn sky(&mut self, time: f64) -> (f64, usize) {
        let payload = Payload::Time(time);
        self.simulation.step([Input { datagram: 0, sender: Sender::Server, payload }]);
        self.simulation.sky().map_or((0.0, 0), |sky| (sky.day_fraction.into(), sky.day_group))
    }
}
