//! Takes names, chat and addresses out of datagrams. Lengths and checksum states are kept.
//!
//! It works from what is known to be harmless: a message that the simulation does not read loses
//! its whole body, whatever that held.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::Range;

use acreplay_db::Datagram;
use acreplay_protocol::{
    ActionBody, Decoder, EventBody, Flags, Fragment, GameAction, GameEvent, Message, MessageId,
    MessageKind, Packet, Sender,
};
use acreplay_recorder::route_of;

use crate::Result;

/// The block set aside for benchmarks, which no real host has.
const FIRST_STAND_IN: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 1);
/// Where the address lies in each optional header that has a sockaddr.
const HEADER_ADDRESSES: [(Flags, Range<usize>); 2] =
    [(Flags::LOGON_SERVER_ADDRESS, 4..8), (Flags::REFERRAL, 12..16)];

#[derive(Default)]
pub(super) struct Anonymizer {
    /// What each fragment of a long message becomes, by its message, index and data.
    fragments: BTreeMap<(MessageId, usize, Vec<u8>), Vec<u8>>,
    addresses: BTreeMap<IpAddr, Ipv4Addr>,
}

impl Anonymizer {
    /// Reads the datagrams that it will be applied to, since a name can straddle two.
    pub(super) fn of(datagrams: impl Iterator<Item = Result<Datagram>>) -> Result<Self> {
        let (mut anonymizer, mut decoder) = (Self::default(), Decoder::new());
        for datagram in datagrams {
            let datagram = datagram?;
            let route = route_of(&datagram);
            let messages = decoder.decode(route, &datagram.bytes).messages;
            for message in
                messages.iter().filter(|message| message.bytes.len() > Fragment::MAX_DATA)
            {
                let clean = anonymous(route.sender, &message.bytes);
                let parts =
                    message.bytes.chunks(Fragment::MAX_DATA).zip(clean.chunks(Fragment::MAX_DATA));
                for (index, (part, clean)) in parts.enumerate() {
                    anonymizer.fragments.insert((message.id, index, part.to_vec()), clean.to_vec());
                }
            }
        }
        Ok(anonymizer)
    }

    /// The recorder has already blanked any datagram that is no packet.
    pub(super) fn apply(&mut self, datagram: &mut Datagram) {
        let sender = route_of(datagram).sender;
        datagram.client = self.stand_in(datagram.client);
        datagram.server = self.stand_in(datagram.server);
        let original = datagram.bytes.clone();
        let Ok(packet) = Packet::parse(&original) else { return };
        for (flag, address) in HEADER_ADDRESSES {
            if let Some(header) = packet.optional_range(flag) {
                datagram.bytes[header][address].fill(0);
            }
        }
        for fragment in packet.fragments() {
            let (header, data) = (fragment.header, &mut datagram.bytes[fragment.range()]);
            match self.fragments.get(&(header.id, header.index.into(), fragment.data.to_vec())) {
                _ if header.count == 1 => data.copy_from_slice(&anonymous(sender, fragment.data)),
                Some(clean) => data.copy_from_slice(clean),
                None => data.fill(0),
            }
        }
        // It parsed before, and no length has changed.
        let _ = Packet::sign(&mut datagram.bytes, packet.key());
    }

    /// Ports stay, because they tell the connections apart.
    fn stand_in(&mut self, address: SocketAddr) -> SocketAddr {
        let next =
            Ipv4Addr::from_bits(FIRST_STAND_IN.to_bits().wrapping_add(self.addresses.len() as u32));
        SocketAddr::from((*self.addresses.entry(address.ip()).or_insert(next), address.port()))
    }
}

/// As long as the original.
fn anonymous(sender: Sender, original: &[u8]) -> Vec<u8> {
    let mut clean = match Message::decode(sender, original).ok().filter(is_simulated) {
        Some(mut message) => {
            if let Message::CreateObject(object) | Message::UpdateObject(object) = &mut message {
                let (digits, weenie) = (format!("{:08X}", object.guid.0), &mut object.weenie);
                // As many of the guid's last digits as fit, so that objects can be told apart.
                for name in
                    [Some(&mut weenie.name), weenie.fields.plural.as_mut()].into_iter().flatten()
                {
                    let length = name.chars().count();
                    *name = format!("{:.<length$}", &digits[digits.len().saturating_sub(length)..]);
                }
            }
            message.encode()
        }
        None => original.iter().copied().take(header_length(original)).collect(),
    };
    clean.resize(original.len(), 0);
    clean
}

/// How many bytes of a message say what kind it is.
pub(super) fn header_length(message: &[u8]) -> usize {
    match MessageKind::of(message) {
        Some(MessageKind::Event(_)) => 16,
        Some(MessageKind::Action(_)) => 12,
        _ => 4,
    }
}

/// Of these, only an object's description has any text.
pub(super) fn is_simulated(message: &Message) -> bool {
    !matches!(
        message,
        Message::Other(_)
            | Message::ServerText(_)
            | Message::WorldName(_)
            | Message::GameEvent(GameEvent { body: EventBody::Other(_), .. })
            | Message::GameAction(GameAction { body: ActionBody::Other(_), .. })
    )
}
