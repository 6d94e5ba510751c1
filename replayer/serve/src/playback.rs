//! One playing of a playlist to one client: datagrams in, datagrams out, and no I/O.

use std::net::SocketAddr;
use std::time::Duration;

use acreplay_protocol::{Route, Sender};

use crate::link::{Handshakes, Link};
use crate::playhead::Playhead;
use crate::{Ending, Options, Phase, Playlist, Report, Speed};

/// Also while waiting: gromnie sends nothing to a silent server.
const ACK_EVERY: Duration = Duration::from_secs(2);
/// At the end there is no later packet to show the client that it lost one.
const FINAL_ACK_EVERY: Duration = Duration::from_millis(200);
/// The retail client acknowledges every 2 s, and some clients never do.
const FINAL_WAIT: Duration = Duration::from_secs(5);

/// Every `now` is the time since serving began, and never goes back.
pub struct Playback<'a> {
    /// The lower of the two ports.
    address: SocketAddr,
    options: Options,
    playhead: Playhead<'a>,
    handshakes: Handshakes,
    link: Option<Link>,
    acknowledged: Duration,
    all_sent: Option<Duration>,
    outbox: Vec<(Route, Vec<u8>)>,
    report: Report,
}

impl<'a> Playback<'a> {
    pub fn new(playlist: &'a Playlist, options: &Options, address: SocketAddr) -> Self {
        Self {
            address,
            options: options.clone(),
            playhead: Playhead::new(playlist, options),
            handshakes: Handshakes::default(),
            link: None,
            acknowledged: Duration::ZERO,
            all_sent: None,
            outbox: Vec::new(),
            report: Report { frame: playlist.frames().start, ..Report::default() },
        }
    }

    pub fn report(&self) -> &Report {
        &self.report
    }

    pub fn phase(&self) -> Phase {
        match (self.report.ending, &self.link) {
            (Some(ending), _) => Phase::Ended(ending),
            (None, None) => Phase::Listening,
            (None, Some(_)) => self.playhead.phase(&self.report),
        }
    }

    #[deprecated(note = "renamed to `phase`")]
    pub fn stage(&self) -> Phase {
        self.phase()
    }

    pub fn speed(&self) -> Speed {
        self.playhead.speed
    }

    pub fn set_speed(&mut self, speed: Speed) {
        self.playhead.settle();
        self.playhead.speed = speed;
    }

    pub fn is_paused(&self) -> bool {
        self.playhead.paused
    }

    /// In a pause the link stays alive and the game clock is held. A login still goes ahead.
    pub fn set_paused(&mut self, paused: bool) {
        self.playhead.settle();
        self.playhead.paused = paused;
    }

    /// Disconnects the client. If everything had been sent, that still counts as played.
    pub fn end(&mut self, ending: Ending) {
        if self.report.ending.is_some() {
            return;
        }
        self.report.ending = Some(if self.all_sent.is_some() { Ending::Played } else { ending });
        let last_packets =
            self.link.as_mut().filter(|link| !link.client_left).map(Link::disconnect);
        self.post(last_packets.unwrap_or_default());
    }

    /// Returns whether the datagram was the client's or part of a handshake.
    pub fn receive(&mut self, now: Duration, route: Route, datagram: &[u8]) -> bool {
        let taken = match &mut self.link {
            Some(link) if link.route.client == route.client => {
                link.receive(datagram, now, &mut self.report);
                true
            }
            Some(_) => false,
            None => self.shake_hands(now, route, datagram).is_some(),
        };
        self.report.ignored += u64::from(!taken);
        taken
    }

    fn shake_hands(&mut self, now: Duration, route: Route, datagram: &[u8]) -> Option<()> {
        if route.server == self.address {
            let request =
                self.handshakes.offer(route.client, datagram, self.playhead.game_time())?;
            self.outbox.push((Route { sender: Sender::Server, ..route }, request));
        } else {
            let offer = self.handshakes.accept(route.client, datagram)?;
            let route = Route { server: self.address, ..route };
            self.link = Some(Link::new(offer, route, self.options.packet_gap, now));
            self.report.client = Some(route.client);
            self.acknowledged = now;
        }
        Some(())
    }

    /// What to send now. Call it at least every few milliseconds, and once more after the end.
    pub fn poll(&mut self, now: Duration) -> Vec<(Route, Vec<u8>)> {
        if self.report.ending.is_none() {
            self.play(now);
        }
        if let Some(ending) = self.ending(now) {
            self.end(ending);
        }
        std::mem::take(&mut self.outbox)
    }

    fn play(&mut self, now: Duration) {
        self.playhead.run_until(now, &self.report);
        let Some(link) = &mut self.link else { return };
        let mut datagrams = Vec::new();
        loop {
            datagrams.extend(std::iter::from_fn(|| link.pop(now, &mut self.report)));
            if !(link.is_idle() && self.playhead.feed(link, now, &mut self.report)) {
                break;
            }
        }
        if link.is_idle() && self.playhead.phase(&self.report) == Phase::Finishing {
            self.all_sent.get_or_insert(now);
        }
        let in_doubt = self.all_sent.is_some_and(|since| now - since < FINAL_WAIT);
        if now - self.acknowledged >= if in_doubt { FINAL_ACK_EVERY } else { ACK_EVERY } {
            self.acknowledged = now;
            datagrams.extend(link.acknowledge());
        }
        self.post(datagrams);
    }

    fn ending(&self, now: Duration) -> Option<Ending> {
        let passed = |limit: Option<Duration>| limit.is_some_and(|limit| now >= limit);
        if passed(self.options.login_limit) && !self.report.logged_in {
            return Some(Ending::LoginLimit);
        }
        if passed(self.options.time_limit) {
            return Some(Ending::TimeLimit);
        }
        let link = self.link.as_ref()?;
        if link.client_left {
            return Some(Ending::ClientLeft);
        }
        if now - link.heard >= self.options.silence_limit {
            return Some(Ending::ClientSilent);
        }
        let lingered = (now - self.all_sent?).checked_sub(self.options.linger)?;
        (link.is_all_acknowledged() || lingered >= FINAL_WAIT).then_some(Ending::Played)
    }

    fn post(&mut self, datagrams: Vec<Vec<u8>>) {
        let Some(client) = self.report.client else { return };
        let server = SocketAddr::new(self.address.ip(), self.address.port().wrapping_add(1));
        self.report.packets += datagrams.len() as u64;
        let route = Route { sender: Sender::Server, client, server };
        self.outbox.extend(datagrams.into_iter().map(|datagram| (route, datagram)));
    }
}
