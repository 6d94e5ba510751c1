//! Finding out that an address is really there, before anything else is sent to it.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddr;

use acreplay_protocol::{ConnectRequest, Flags, Outbound, Packet, Sender};

use crate::login;

/// Past this, the oldest unanswered offer is forgotten.
const MOST_OFFERS: usize = 16;

pub(crate) struct Offer {
    pub(crate) client: SocketAddr,
    pub(crate) request: ConnectRequest,
    pub(crate) account: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct Handshakes {
    offers: VecDeque<Offer>,
}

impl Handshakes {
    /// The ConnectRequest that answers a login. Any password will do.
    pub(crate) fn offer(&mut self, from: SocketAddr, login: &[u8], time: f64) -> Option<Vec<u8>> {
        let packet = Packet::parse(login).ok().filter(|packet| packet.key() == 0)?;
        let account = login::account(packet.optional(Flags::LOGIN_REQUEST)?)?.to_vec();
        // A client that repeats its login may yet answer the first offer.
        let earlier = self.take(|offer| offer.client == from);
        let request = earlier.map(|offer| offer.request).unwrap_or_else(|| ConnectRequest {
            server_time: time,
            cookie: random(),
            client_id: 1,
            server_seed: random() as u32,
            client_seed: random() as u32,
        });
        self.offers.truncate(MOST_OFFERS - 1);
        self.offers.push_front(Offer { client: from, request, account });
        Some(Outbound::new(Sender::Server, request).connect_request())
    }

    /// The offer that this datagram takes up.
    pub(crate) fn accept(&mut self, from: SocketAddr, response: &[u8]) -> Option<Offer> {
        let cookie = Packet::parse(response).ok()?.optional(Flags::CONNECT_RESPONSE)?;
        self.take(|offer| offer.client == from && offer.request.cookie.to_le_bytes() == cookie)
    }

    fn take(&mut self, wanted: impl Fn(&Offer) -> bool) -> Option<Offer> {
        self.offers.remove(self.offers.iter().position(wanted)?)
    }
}

/// The standard library keys its hashers from the system's generator.
fn random() -> u64 {
    RandomState::new().hash_one(())
}
