//! The sockets and the clock of a performance.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use acreplay_protocol::{Route, Sender};
use acreplay_recorder::bind_port_pair;

use crate::{Ending, Error, Options, Performance, Playlist, Result};

/// How late a message may be for want of looking.
const TURN: Duration = Duration::from_millis(2);
/// Keeps a flood from holding up the sending.
const MOST_READ_IN_A_TURN: usize = 1024;

/// Listens from the moment that it is made, so a client may be started at once.
pub struct Server<'a> {
    sockets: [(UdpSocket, SocketAddr); 2],
    buffer: Vec<u8>,
    started: Instant,
    performance: Performance<'a>,
}

impl<'a> Server<'a> {
    /// Takes the port of `address` and the one after it. Port 0 finds a free pair.
    pub fn bind(address: SocketAddr, playlist: &'a Playlist, options: &Options) -> Result<Self> {
        let prepare = |socket: UdpSocket| {
            socket.set_nonblocking(true)?;
            socket.local_addr().map(|address| (socket, address))
        };
        let sockets = bind_port_pair(address)
            .and_then(|[first, second]| Ok([prepare(first)?, prepare(second)?]))
            .map_err(|source| Error::Listen { address, source })?;
        let performance = Performance::new(playlist, options, sockets[0].1);
        Ok(Self { sockets, buffer: vec![0; 1 << 16], started: Instant::now(), performance })
    }

    /// The address to give a client.
    pub fn address(&self) -> SocketAddr {
        self.sockets[0].1
    }

    pub fn performance(&mut self) -> &mut Performance<'a> {
        &mut self.performance
    }

    /// Serves for about 2 ms. Call it until it gives the ending, also after [`Performance::end`].
    /// `tap` sees each datagram to and from the client.
    pub fn turn(&mut self, mut tap: impl FnMut(Route, &[u8])) -> Option<Ending> {
        std::thread::sleep(TURN);
        let now = self.started.elapsed();
        for (socket, server) in &self.sockets {
            // An error is an empty socket, or Windows saying that a send found no one listening.
            for _ in 0..MOST_READ_IN_A_TURN {
                let Ok((length, client)) = socket.recv_from(&mut self.buffer) else { break };
                let route = Route { sender: Sender::Client, client, server: *server };
                if self.performance.receive(now, route, &self.buffer[..length]) {
                    tap(route, &self.buffer[..length]);
                }
            }
        }
        for (route, datagram) in self.performance.poll(now) {
            let (socket, _) = &self.sockets[usize::from(route.server != self.address())];
            // A send that fails is a lost packet, which the client asks for again.
            if socket.send_to(&datagram, route.client).is_ok() {
                tap(route, &datagram);
            }
        }
        self.performance.report().ending
    }
}
