//! Network addresses as people type them.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

/// `HOST:PORT`, or a port alone for loopback. For clap's `value_parser`.
pub(crate) fn parse(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse() {
        return Ok(SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port));
    }
    let found = (text.to_socket_addrs())
        .map_err(|error| format!("{error}; expected HOST:PORT, as in 127.0.0.1:9000"))?;
    // `localhost` often gives ::1 first, and the game's servers listen on IPv4.
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "the host has no address".to_owned())
}
