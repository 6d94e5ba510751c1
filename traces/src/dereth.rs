//! The datagrams as one of Dereth's recordings: a line of JSON for each.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::net::SocketAddr;

use acreplay_db::Sender;
use serde_json::json;

use crate::{Result, Selection};

/// Of one host. Retail used 14.
const MOST_PORTS: usize = 64;

#[doc(hidden)]
pub struct DerethCounts {
    pub datagrams: u64,
    /// Dereth's own recordings have one.
    pub servers: usize,
}

/// A server's two ports are `pair` 0 and 1. A further server gets 2 and 3, and so on.
#[doc(hidden)]
pub fn write_dereth(selection: &Selection, out: &mut impl Write) -> Result<DerethCounts> {
    let _span = tracing::info_span!("write Dereth recording").entered();
    let (frames, mut ports) = (selection.frames(), BTreeSet::new());
    for datagram in selection.session.datagrams() {
        ports.insert(datagram?.server);
    }
    let (mut servers, mut start, mut datagrams) = (HashMap::new(), None, 0);
    for datagram in selection.session.datagrams() {
        let datagram = datagram?;
        // Servers on one host have neighbouring ports, two each.
        let server = datagram.server;
        let below = (0..server.port()).rev().map(|port| SocketAddr::new(server.ip(), port));
        let second = below.take(MOST_PORTS).take_while(|it| ports.contains(it)).count() % 2;
        let count = servers.len();
        let number = *servers.entry((server.ip(), server.port() - second as u16)).or_insert(count);
        let pair = 2 * number + second;
        if frames.contains(&datagram.time.frame()) {
            let micros = datagram.time.0 - *start.get_or_insert(datagram.time.0);
            let line = json!({
                "t": micros as f64 / 1e6,
                "dir": if datagram.sender == Sender::Client { "c2s" } else { "s2c" },
                "pair": pair,
                "len": datagram.bytes.len(),
                "data": hex::encode(&datagram.bytes),
            });
            writeln!(out, "{line}")?;
            datagrams += 1;
        }
    }
    Ok(DerethCounts { datagrams, servers: servers.len() })
}
