//! A UDP proxy that records what passes through it.
//!
//! The threads that forward never touch the disk. They leave copies in a [`Backlog`], which one
//! other thread empties into the session.

mod backlog;
mod forward;
mod store;

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::path::Path;
use std::sync::Arc;

use acreplay_db::{self as db, Micros, NewSession, SessionWriter, Source, Totals};

use self::backlog::Backlog;
use self::forward::Forwarding;
use self::store::Storing;
use crate::udp::{bind_port_pair, next_port};
use crate::{Observer, Recorder};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProxyError {
    #[error("cannot listen on {address} and the next port: {cause}")]
    Listen { address: SocketAddr, cause: io::Error },
    #[error("cannot forward to {address}: {cause}")]
    Server { address: SocketAddr, cause: String },
    #[error("cannot start the proxy")]
    Start(#[from] io::Error),
    #[error(transparent)]
    Session(#[from] db::Error),
}

/// How a recording stands.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ProxyStatus {
    /// Since the first datagram.
    pub time: Micros,
    /// Every datagram that came to be forwarded.
    pub seen: u64,
    /// Those that will never be in the session.
    pub not_stored: u64,
    pub totals: Totals,
}

/// Open ports. What arrives waits in them until [`Proxy::record`].
pub struct Proxy {
    address: SocketAddr,
    ports: [UdpSocket; 2],
    server: [SocketAddr; 2],
}

impl Proxy {
    /// Each address is the first of two consecutive ports. Listening on port 0 finds a free pair.
    pub fn bind(listen: SocketAddr, server: SocketAddr) -> Result<Self, ProxyError> {
        let refuse = |cause: &str| ProxyError::Server { address: server, cause: cause.to_owned() };
        if server.port() == 0 || server.ip().is_unspecified() {
            return Err(refuse("give the address and port that the client would connect to"));
        }
        let second = next_port(server).map_err(|error| refuse(&error.to_string()))?;
        let is_here = listen.ip().is_unspecified() && server.ip().is_loopback();
        if (is_here || listen.ip() == server.ip()) && listen.port().abs_diff(server.port()) <= 1 {
            return Err(refuse(&format!("its two ports overlap the proxy's own, from {listen}")));
        }
        let ports = bind_port_pair(listen)
            .map_err(|cause| ProxyError::Listen { address: listen, cause })?;
        Ok(Self { address: ports[0].local_addr()?, ports, server: [server, second] })
    }

    /// Where to point the client.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Starts forwarding, and recording to `session`, which must not exist. The first datagram
    /// starts the clock of `observer`.
    pub fn record(self, session: &Path, observer: &Observer) -> Result<Recording, ProxyError> {
        let new = NewSession::new(Source::Live, backlog::wall_clock());
        let recorder = Recorder::live(SessionWriter::create_live(session, &new)?);
        let backlog = Arc::new(Backlog::default());
        let storing = Storing::start(recorder, Arc::clone(&backlog), observer.clone())?;
        let forwarding = Forwarding::start(self.ports, self.server, Arc::clone(&backlog))?;
        Ok(Recording { forwarding, storing, backlog })
    }
}

/// A proxy at work. Dropping it leaves the session unfinished, as a crash does.
pub struct Recording {
    forwarding: Forwarding,
    storing: Storing,
    backlog: Arc<Backlog>,
}

/// How a recording ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Recorded {
    pub status: ProxyStatus,
    /// Every warning, including those already shown. The session keeps them too.
    pub warnings: Vec<String>,
    /// Why the session could not be finished. It still holds what was stored before.
    pub failure: Option<db::Error>,
}

impl Recording {
    pub fn status(&self) -> ProxyStatus {
        self.backlog.status()
    }

    /// The warnings so far, oldest first.
    pub fn warnings(&self) -> Vec<String> {
        self.backlog.warnings()
    }

    /// Forwards what has already arrived, closes the ports and finishes the session.
    pub fn finish(self) -> Recorded {
        drop(self.forwarding);
        let failure = self.storing.finish().err();
        Recorded { status: self.backlog.status(), warnings: self.backlog.warnings(), failure }
    }
}
