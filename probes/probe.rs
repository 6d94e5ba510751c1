//! Sends hook and state probes to acreplay. Does nothing unless `ACREPLAY_PROBE` is set.

use std::net::{SocketAddr, UdpSocket};
use std::sync::LazyLock;

pub struct Object {
    pub guid: u32,
    /// It would be drawn if the camera looked at it.
    pub drawn: bool,
    /// 0 for an object without a position of its own.
    pub cell: u32,
    /// In metres from the south-west corner of the cell's landblock.
    pub at: [f32; 3],
}

/// Says that a hook fired. A count of 0 says that it is measured, in case it never does.
pub fn hook(name: &str, count: u32) {
    send(&format!(r#"{{"hook":"{name}","count":{count}}}"#));
}

/// Lists every object that the client knows. Call it a few times a second, from one thread.
pub fn state(objects: impl IntoIterator<Item = Object>) {
    let json = |Object { guid, drawn, cell, at: [x, y, z] }| {
        format!(r#"{{"guid":{guid},"drawn":{drawn},"cell":{cell},"x":{x},"y":{y},"z":{z}}}"#)
    };
    let mut objects = objects.into_iter().map(json).peekable();
    let mut more = SOCKET.is_some();
    while more {
        let part = objects.by_ref().take(40).collect::<Vec<_>>().join(",");
        more = objects.peek().is_some();
        send(&format!(r#"{{"objects":[{part}],"more":{more}}}"#));
    }
}

static SOCKET: LazyLock<Option<UdpSocket>> = LazyLock::new(|| {
    let target: SocketAddr = std::env::var("ACREPLAY_PROBE").ok()?.parse().ok()?;
    let socket = UdpSocket::bind(if target.is_ipv4() { "0.0.0.0:0" } else { "[::]:0" }).ok()?;
    socket.connect(target).ok().map(|()| socket)
});

fn send(line: &str) {
    let _ = SOCKET.as_ref().map(|socket| socket.send(line.as_bytes()));
}
