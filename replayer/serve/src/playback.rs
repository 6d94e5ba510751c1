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
/// The least that a client is kept after the end, so that a crash on the last message is seen.
const SHORTEST_LINGER: Duration = Duration::from_millis(500);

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
    disconnected: bool,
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
            disconnected: false,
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

    /// In lockstep: whether the client is waiting for [`Playback::enter_world`].
    #[doc(hidden)]
    pub fn asks_to_enter(&self) -> bool {
        self.playhead.asks_to_enter && !self.report.logged_in
    }

    #[doc(hidden)]
    pub fn enter_world(&mut self, now: Duration) {
        self.playhead.enter_world();
        self.acknowledged = now;
    }

    /// Disconnects the client. That still counts as played if everything had been sent to a client
    /// that was in the world and alive.
    pub fn end(&mut self, ending: Ending) {
        let is_alive = match ending {
            Ending::ClientLeft => true,
            Ending::ClientSilent => false,
            _ => self.is_heard_after_end(Duration::ZERO),
        };
        let is_played = is_alive && self.all_sent.is_some() && self.report.left_loading_screen;
        self.close(if is_played { Ending::Played } else { ending });
    }

    /// The client's process has ended, before or after the playback. A failure is never counted as
    /// played, unless it came after the client's log-off or after our disconnect.
    pub fn client_exited(&mut self, succeeded: bool) {
        if succeeded || self.report.logged_off {
            return self.end(Ending::ClientLeft);
        }
        let left = self.link.as_ref().is_some_and(|link| link.client_left && !self.disconnected);
        if left && self.report.ending == Some(Ending::Played) {
            self.report.ending = Some(Ending::ClientLeft);
        }
        self.close(Ending::ClientLeft);
    }

    fn is_heard_after_end(&self, by: Duration) -> bool {
        let times = self.link.as_ref().map(|link| link.heard).zip(self.all_sent);
        times.is_some_and(|(heard, all_sent)| heard > all_sent.saturating_add(by))
    }

    fn close(&mut self, ending: Ending) {
        if self.report.ending.is_some() {
            return;
        }
        self.report.ending = Some(ending);
        let last_packets =
            self.link.as_mut().filter(|link| !link.client_left).map(Link::disconnect);
        self.disconnected = last_packets.is_some();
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
        } else if let Some(answers) = self.link.as_mut().map(Link::flush) {
            // Some clients ignore a disconnect, and log off when they are asked to exit.
            self.post(answers);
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
            let is_ready = link.is_idle() && link.logged_off.is_none();
            if !(is_ready && self.playhead.feed(link, now, &mut self.report)) {
                break;
            }
        }
        let is_finishing = self.playhead.phase(&self.report) == Phase::Finishing;
        if is_finishing && link.is_idle() && self.all_sent.is_none() {
            self.all_sent = Some(now);
            // One more packet to acknowledge, which shows that the client is still alive.
            link.time_sync(self.playhead.game_time());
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
        let is_answered = |asked| link.is_all_acknowledged() || now - asked >= FINAL_WAIT;
        if link.client_left || link.logged_off.is_some_and(is_answered) {
            return Some(Ending::ClientLeft);
        }
        if now - link.heard >= self.options.silence_limit {
            return Some(Ending::ClientSilent);
        }
        let linger = self.options.linger.max(SHORTEST_LINGER);
        let lingered = (now - self.all_sent?).checked_sub(linger)?;
        let never_acknowledges = lingered >= FINAL_WAIT && self.is_heard_after_end(linger);
        let is_in_world = self.report.left_loading_screen;
        let ending = if is_in_world { Ending::Played } else { Ending::StillLoading };
        (link.is_all_acknowledged() || never_acknowledges).then_some(ending)
    }

    fn post(&mut self, datagrams: Vec<Vec<u8>>) {
        let Some(client) = self.report.client else { return };
        let server = SocketAddr::new(self.address.ip(), self.address.port().wrapping_add(1));
        self.report.packets += datagrams.len() as u64;
        let route = Route { sender: Sender::Server, client, server };
        self.outbox.extend(datagrams.into_iter().map(|datagram| (route, datagram)));
    }
}
