//! The sockets of a playback.

use std::collections::VecDeque;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use acreplay_protocol::{Route, Sender};
use acreplay_recorder::bind_port_pair;

use crate::{Ending, Error, Options, Playback, Playlist, Result};

/// Keeps a flood from holding up the sending.
const MOST_READ_IN_A_TURN: usize = 1024;

/// Listens from the moment that it is made, so a client may be started at once.
pub struct Server<'a> {
    sockets: [(UdpSocket, SocketAddr); 2],
    buffer: Vec<u8>,
    /// What the client's socket had no room for.
    unsent: VecDeque<(Route, Vec<u8>)>,
    /// For [`Server::turn`] only.
    started: Instant,
    playback: Playback<'a>,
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
        let playback = Playback::new(playlist, options, sockets[0].1);
        Ok(Self {
            sockets,
            buffer: vec![0; 1 << 16],
            unsent: VecDeque::new(),
            started: Instant::now(),
            playback,
        })
    }

    /// The address to give a client.
    pub fn address(&self) -> SocketAddr {
        self.sockets[0].1
    }

    pub fn playback(&mut self) -> &mut Playback<'a> {
        &mut self.playback
    }

    #[deprecated(note = "renamed to `playback`")]
    pub fn performance(&mut self) -> &mut Playback<'a> {
        self.playback()
    }

    /// [`Server::exchange`] in real time, for about 2 ms. Call it until it gives the ending, also
    /// after [`Playback::end`]. `tap` sees each datagram to and from the client.
    pub fn turn(&mut self, mut tap: impl FnMut(Route, &[u8])) -> Option<Ending> {
        std::thread::sleep(Duration::from_millis(2));
        self.exchange(self.started.elapsed()).iter().for_each(|(route, bytes)| tap(*route, bytes));
        self.playback.report().ending
    }

    /// Reads what has arrived, and sends what is due at `now`, without waiting. Returns the
    /// datagrams to and from the client. Call it once more after [`Playback::end`].
    pub fn exchange(&mut self, now: Duration) -> Vec<(Route, Vec<u8>)> {
        self.exchange_at_most(now, usize::MAX)
    }

    /// Sends no more than `room` datagrams. The rest wait for the next call.
    #[doc(hidden)]
    pub fn exchange_at_most(&mut self, now: Duration, room: usize) -> Vec<(Route, Vec<u8>)> {
        let mut exchanged = Vec::new();
        for (socket, server) in &self.sockets {
            // An error is an empty socket, or Windows saying that a send found no one listening.
            for _ in 0..MOST_READ_IN_A_TURN {
                let Ok((length, client)) = socket.recv_from(&mut self.buffer) else { break };
                let route = Route { sender: Sender::Client, client, server: *server };
                if self.playback.receive(now, route, &self.buffer[..length]) {
                    exchanged.push((route, self.buffer[..length].to_vec()));
                }
            }
        }
        self.unsent.extend(self.playback.poll(now));
        // A send that fails is a lost packet, which the client asks for again.
        exchanged.extend(self.unsent.drain(..room.min(self.unsent.len())).filter(
            |(route, datagram)| {
                let (socket, _) = &self.sockets[usize::from(route.server != self.sockets[0].1)];
                socket.send_to(datagram, route.client).is_ok()
            },
        ));
        exchanged
    }
}
