//! Hook probes: a line of JSON over UDP for each hook that runs.

use std::net::{SocketAddr, UdpSocket};

use acreplay_protocol::Guid;
use anyhow::Result;

pub(crate) const CREATE_PARTICLE: &str = "CreateParticleHook::Execute";

/// Does nothing when no one listens.
pub(crate) struct Probes(Option<(UdpSocket, SocketAddr)>);

impl Probes {
    pub(crate) fn new(target: Option<SocketAddr>) -> Result<Self> {
        let Some(target) = target else { return Ok(Self(None)) };
        let probes = Self(Some((crate::net::bind_for(target)?, target)));
        // Says that the hook is measured, so that it counts as 0 and not as unknown if it never runs.
        probes.send(&format!(r#"{{"hook": "{CREATE_PARTICLE}", "count": 0}}"#));
        Ok(probes)
    }

    pub(crate) fn hook(&self, hook: &str, owner: Guid) {
        self.send(&format!(r#"{{"hook": "{hook}", "owner": "{owner}"}}"#));
    }

    fn send(&self, line: &str) {
        if let Some((socket, target)) = &self.0 {
            let _ = socket.send_to(line.as_bytes(), target);
        }
    }
}
