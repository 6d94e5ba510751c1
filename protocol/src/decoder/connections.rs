//! Which connection a datagram belongs to. A server owns two consecutive ports for each.

use std::net::SocketAddr;

use super::Route;
use super::gaps::Sequences;
use crate::keys::KeyWindow;
use crate::reassembly::Reassembly;
use crate::{ConnectRequest, Recent, Sender};

/// Retail kept three open. Past this, the one idle for longest is forgotten.
const MOST_CONNECTIONS: usize = 16;

/// One direction of a connection.
#[derive(Clone, Default)]
pub(super) struct Stream {
    /// Known only when the handshake was captured.
    pub(super) keys: Option<Box<KeyWindow>>,
    pub(super) packets: Recent,
    pub(super) sequences: Sequences,
    pub(super) reassembly: Reassembly,
}

#[derive(Clone)]
struct Connection {
    client: SocketAddr,
    /// With the lower of its two ports.
    server: SocketAddr,
    cookie: Option<u64>,
    /// The client has asked to log in since the server's last request.
    logging_in: bool,
    from_client: Stream,
    from_server: Stream,
    last_use: u64,
}

impl Connection {
    fn carries(&self, route: &Route) -> bool {
        route.server.port().wrapping_sub(self.server.port()) <= 1
            && self.server.ip() == route.server.ip()
            && self.client == route.client
    }
}

#[derive(Clone, Default)]
pub(super) struct Connections {
    open: Vec<Connection>,
    uses: u64,
}

impl Connections {
    pub(super) fn note_login(&mut self, route: &Route) {
        for open in self.open.iter_mut().filter(|open| open.carries(route)) {
            open.logging_in = true;
            // The numbers start again, even if the server's answer is not captured.
            open.from_client.sequences = Sequences::default();
            open.from_server.sequences = Sequences::default();
        }
    }

    /// Starts afresh, unless the server is only repeating an unanswered request. Both directions
    /// start with `sequences`.
    pub(super) fn connect(
        &mut self,
        route: &Route,
        request: &ConnectRequest,
        sequences: Sequences,
    ) {
        let cookie = Some(request.cookie);
        let repeats = |open: &Connection| open.cookie == cookie && !open.logging_in;
        if self.open.iter().any(|open| open.carries(route) && repeats(open)) {
            return;
        }
        self.open.retain(|open| !open.carries(route));
        let index = self.add(route.client, route.server);
        let connection = &mut self.open[index];
        connection.cookie = cookie;
        connection.from_client.keys = Some(Box::new(KeyWindow::new(request.client_seed)));
        connection.from_server.keys = Some(Box::new(KeyWindow::new(request.server_seed)));
        connection.from_client.sequences = sequences.clone();
        connection.from_server.sequences = sequences;
    }

    pub(super) fn stream(&mut self, route: &Route) -> &mut Stream {
        // Where two pairs of ports overlap, the one known from a handshake is right.
        let candidates = self.open.iter().enumerate().filter(|(_, open)| open.carries(route));
        let found = candidates.max_by_key(|(_, open)| open.cookie.is_some());
        let index = found.map(|(index, _)| index).unwrap_or_else(|| {
            // Pairs start at even ports by custom. A wrong guess only splits the two directions.
            self.add(route.client, SocketAddr::new(route.server.ip(), route.server.port() & !1))
        });
        self.uses += 1;
        let connection = &mut self.open[index];
        connection.last_use = self.uses;
        match route.sender {
            Sender::Client => &mut connection.from_client,
            Sender::Server => &mut connection.from_server,
        }
    }

    fn add(&mut self, client: SocketAddr, server: SocketAddr) -> usize {
        if self.open.len() == MOST_CONNECTIONS {
            let idlest = self.open.iter().map(|open| open.last_use).min();
            self.open.retain(|open| Some(open.last_use) != idlest);
        }
        self.open.push(Connection {
            client,
            server,
            cookie: None,
            logging_in: false,
            from_client: Stream::default(),
            from_server: Stream::default(),
            last_use: self.uses,
        });
        self.open.len() - 1
    }
}
