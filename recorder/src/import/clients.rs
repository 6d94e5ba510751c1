//! Tells one client that reconnected from two clients.

use std::collections::BTreeMap;
use std::net::{AddrParseError, IpAddr, SocketAddr};
use std::str::FromStr;

use acreplay_protocol::{Flags, Header, Route, Sender};

/// How many addresses are told apart. Real captures have a handful.
const MOST_ADDRESSES: usize = 4096;

/// Picks a client out of a capture: one socket, or every port of a host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClientAddress {
    ip: IpAddr,
    port: Option<u16>,
}

impl FromStr for ClientAddress {
    type Err = AddrParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let socket = |socket: SocketAddr| Self { ip: socket.ip(), port: Some(socket.port()) };
        text.parse().map(|ip| Self { ip, port: None }).or_else(|_| text.parse().map(socket))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, derive_more::Display)]
#[non_exhaustive]
#[display("{address}: {datagrams} datagrams, server {server}")]
pub struct ClientSeen {
    pub address: SocketAddr,
    /// The first server that it spoke with.
    pub(crate) server: SocketAddr,
    pub(crate) datagrams: u64,
}

pub(super) struct Clients<'a> {
    wanted: &'a [ClientAddress],
    seen: BTreeMap<SocketAddr, ClientSeen>,
    /// The host of the client being imported, and the sockets it has sent from, the latest last.
    host: Option<IpAddr>,
    sockets: Vec<SocketAddr>,
    pub(super) several: bool,
}

impl<'a> Clients<'a> {
    pub(super) fn new(wanted: &'a [ClientAddress]) -> Self {
        Self { wanted, seen: BTreeMap::new(), host: None, sockets: Vec::new(), several: false }
    }

    fn is_named(&self, ip: IpAddr, port: Option<u16>) -> bool {
        self.wanted.contains(&ClientAddress { ip, port })
    }

    /// Whether the options allow this client.
    pub(super) fn wants(&self, client: SocketAddr) -> bool {
        let ports = [Some(client.port()), None];
        self.wanted.is_empty() || ports.into_iter().any(|port| self.is_named(client.ip(), port))
    }

    /// Notes a datagram, and returns whether it is to be imported.
    pub(super) fn admit(&mut self, route: Route, datagram: &[u8]) -> bool {
        let Route { sender, client, server } = route;
        if self.seen.len() < MOST_ADDRESSES || self.seen.contains_key(&client) {
            let first = ClientSeen { address: client, server, datagrams: 0 };
            self.seen.entry(client).or_insert(first).datagrams += 1;
        }
        if self.is_named(client.ip(), Some(client.port())) {
            return true;
        }
        if self.several || !self.wants(client) {
            return false;
        }
        self.several = *self.host.get_or_insert(client.ip()) != client.ip()
            && !self.is_named(client.ip(), None);
        // After a reconnection the server goes on sending to the old socket, which may also say
        // goodbye. Anything else from it means that two clients are running.
        let goodbye =
            |header: Header| header.flags.has(Flags::DISCONNECT | Flags::NET_ERROR_DISCONNECT);
        if sender == Sender::Client
            && self.sockets.last() != Some(&client)
            && !Header::parse(datagram).is_ok_and(goodbye)
        {
            self.several |= self.sockets.contains(&client) || self.sockets.len() == MOST_ADDRESSES;
            self.sockets.push(client);
        }
        !self.several
    }

    /// Busiest first.
    pub(super) fn seen(&self) -> Vec<ClientSeen> {
        let mut seen: Vec<_> = self.seen.values().copied().collect();
        seen.sort_by_key(|client| std::cmp::Reverse(client.datagrams));
        seen
    }
}
