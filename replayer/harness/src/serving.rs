//! Plays a session to a client, turn by turn.

use std::time::Duration;

use acreplay_db::Micros;
use acreplay_serve::{Ending, Playback, Report, Server};

use crate::{Client, Clock, Observed, Result, TrafficRecorder};

/// How long a client that was disconnected has to exit by itself.
const TIME_TO_EXIT: Duration = Duration::from_secs(2);

#[non_exhaustive]
pub struct Served {
    pub ending: Ending,
    pub report: Report,
    /// Its frames are those of the recorded traffic if there is any, or else the served session's.
    pub observed: Observed,
}

/// Starts the client, serves until the playback ends or the client exits, and stops the client.
/// `steer` is called before each turn. It may show the playback, pause it or end it.
pub fn serve(
    mut server: Server<'_>,
    mut client: Client,
    clock: &mut dyn Clock,
    mut traffic: Option<TrafficRecorder>,
    mut steer: impl FnMut(&mut Playback<'_>),
) -> Result<Served> {
    client.start(server.address())?;
    loop {
        steer(server.playback());
        if client.wait(Duration::ZERO).is_some() {
            server.playback().end(Ending::ClientLeft);
        }
        let now = clock.advance()?;
        for (route, datagram) in server.exchange(now) {
            traffic.iter_mut().try_for_each(|it| it.record(now, route, &datagram))?;
        }
        let report = server.playback().report().clone();
        let served = Micros(report.frame.micros());
        if let Some(time) = traffic.as_ref().map_or(Some(served), |it| it.time(now)) {
            client.observer().set_clock(time, 0.0);
        }
        if let Some(ending) = report.ending {
            client.wait(TIME_TO_EXIT);
            let observed = client.finish();
            traffic.map(TrafficRecorder::finish).transpose()?;
            return Ok(Served { ending, report, observed });
        }
    }
}
