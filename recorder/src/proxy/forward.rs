//! Passing datagrams on, unchanged and at once.

use std::collections::hash_map::{Entry, HashMap};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use acreplay_protocol::{Route, Sender};

use super::backlog::Backlog;
use crate::udp::{self, Listener};

const MOST_CLIENTS: usize = 256;
/// A server has forgotten a client that is silent for this long.
const GONE_AFTER: Duration = Duration::from_secs(120);

/// Dropping it forwards what has already arrived, and closes every port.
pub(super) struct Forwarding {
    listeners: Vec<Listener>,
}

#[derive(Clone)]
struct Ends {
    /// The first stands for the server's first port, and the second for its second.
    ports: [Arc<UdpSocket>; 2],
    server: [SocketAddr; 2],
    backlog: Arc<Backlog>,
}

/// The server knows each client by the socket that speaks for it.
struct Upstream {
    socket: Arc<UdpSocket>,
    last_use: Instant,
    listener: Listener,
}

#[derive(Default)]
struct Upstreams(HashMap<SocketAddr, Upstream>);

impl Forwarding {
    pub(super) fn start(
        ports: [UdpSocket; 2],
        server: [SocketAddr; 2],
        backlog: Arc<Backlog>,
    ) -> io::Result<Self> {
        let ends = Ends { ports: ports.map(Arc::new), server, backlog };
        let upstreams = Arc::new(Mutex::new(Upstreams::default()));
        let listeners = ends.ports.iter().zip(server).map(|(port, server)| {
            let (ends, upstreams) = (ends.clone(), Arc::clone(&upstreams));
            Listener::start(Arc::clone(port), move |datagram, client| {
                let mut upstreams = upstreams.lock().unwrap_or_else(PoisonError::into_inner);
                let route = Route { sender: Sender::Client, client, server };
                match upstreams.socket_for(client, &ends) {
                    Ok(socket) => ends.pass(socket, route, datagram),
                    Err(error) => ends.backlog.warn(format!("a client was turned away: {error}")),
                }
            })
        });
        Ok(Self { listeners: listeners.collect::<io::Result<_>>()? })
    }
}

impl Drop for Forwarding {
    fn drop(&mut self) {
        self.listeners.iter().for_each(Listener::ask_to_stop);
    }
}

impl Ends {
    /// The copy is made first, so that an answer can never be stored ahead of its question.
    fn pass(&self, socket: &UdpSocket, route: Route, datagram: &[u8]) {
        self.backlog.push(route, datagram);
        let to = if route.sender == Sender::Client { route.server } else { route.client };
        if let Err(error) = socket.send_to(datagram, to) {
            self.backlog.warn(format!("cannot send to {to}: {error}"));
        }
    }

    fn open_upstream(&self, client: SocketAddr) -> io::Result<Upstream> {
        let local: IpAddr = match self.server[0].ip() {
            IpAddr::V4(server) if server.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(server) if server.is_loopback() => Ipv6Addr::LOCALHOST.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let (socket, ends) = (Arc::new(udp::bind((local, 0).into())?), self.clone());
        let listener = Listener::start(Arc::clone(&socket), move |datagram, server| {
            let route = Route { sender: Sender::Server, client, server };
            let stray = "dropped datagrams that came from an address other than the server's";
            match ends.server.iter().position(|known| *known == server) {
                Some(port) => ends.pass(&ends.ports[port], route, datagram),
                None => ends.backlog.warn(stray.to_owned()),
            }
        })?;
        Ok(Upstream { socket, last_use: Instant::now(), listener })
    }
}

impl Upstreams {
    fn socket_for(&mut self, client: SocketAddr, ends: &Ends) -> io::Result<&UdpSocket> {
        if self.0.len() == MOST_CLIENTS && !self.0.contains_key(&client) {
            let gone = self.0.extract_if(|_, upstream| upstream.last_use.elapsed() > GONE_AFTER);
            let gone = Self(gone.collect());
            if gone.0.is_empty() {
                return Err(io::Error::other(format!("{MOST_CLIENTS} addresses are the limit")));
            }
            // Closing them takes a moment, which the game must not wait for.
            std::thread::Builder::new().spawn(move || drop(gone))?;
        }
        let upstream = match self.0.entry(client) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(ends.open_upstream(client)?),
        };
        upstream.last_use = Instant::now();
        Ok(&upstream.socket)
    }
}

impl Drop for Upstreams {
    fn drop(&mut self) {
        self.0.values().for_each(|upstream| upstream.listener.ask_to_stop());
    }
}
