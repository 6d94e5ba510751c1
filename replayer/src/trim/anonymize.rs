//! Takes names, chat and addresses out of datagrams. Lengths and checksum states are kept.
//!
//! A message whose kind is not in [`HARMLESS`] loses its whole body, whatever that held.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::Range;

use acreplay_db::Datagram;
use acreplay_protocol::kinds::{action, event, plain};
use acreplay_protocol::{
    Decoder, Flags, Fragment, Message, MessageId, MessageKind, Packet, Sender,
};
use acreplay_recorder::route_of;

use crate::Result;

/// The block set aside for benchmarks, which no real host has.
const FIRST_STAND_IN: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 1);
/// Where the address lies in each optional header that has a sockaddr.
const HEADER_ADDRESSES: [(Flags, Range<usize>); 2] =
    [(Flags::LOGON_SERVER_ADDRESS, 4..8), (Flags::REFERRAL, 12..16)];

/// The kinds that keep their bodies. Of these, only an object's description has any text.
#[rustfmt::skip]
const HARMLESS: &[MessageKind] = &[
    plain::CreateObject, plain::UpdateObject, plain::DeleteObject, plain::InventoryRemove,
    plain::UpdatePosition, plain::PositionAndMovement, plain::MovementEvent, plain::VectorUpdate,
    plain::ObjDescEvent, plain::ParentEvent, plain::PickupEvent, plain::SetState,
    plain::GuidProperty, plain::Sound, plain::PlayScriptId, plain::PlayScriptType,
    plain::PlayerCreate, plain::PlayerTeleport, plain::LogOff, plain::AdminEnvirons,
    event::PutInContainer, event::Wield, event::InventoryRemove, event::ItemDropped,
    event::ContainerClosed, event::ContainerContents,
    action::LoginComplete, action::Jump, action::MoveToState, action::AutonomousPosition,
];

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
    let mut clean = match harmless(sender, original) {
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

/// The message, if its kind is listed and it decodes. Some opcodes travel both ways, with other
/// bodies, and a client's actions are all that it sends of those listed.
pub(super) fn harmless(sender: Sender, bytes: &[u8]) -> Option<Message> {
    let kind = MessageKind::of(bytes).filter(|kind| HARMLESS.contains(kind))?;
    let is_from_its_sender = matches!(kind, MessageKind::Action(_)) == (sender == Sender::Client);
    Message::decode(sender, bytes).ok().filter(|_| is_from_its_sender)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_that_is_not_listed_is_blanked() {
        let known = [plain::ALL, event::ALL, action::ALL].concat().into_iter().map(|it| it.0);
        let unknown = [MessageKind::Plain, MessageKind::Event, MessageKind::Action]
            .map(|space| space(acreplay_protocol::Opcode(0x7777)));
        let mut blanked = 0;
        for kind in known.chain(unknown) {
            let words = match kind {
                MessageKind::Plain(opcode) => vec![opcode.0],
                MessageKind::Event(inner) => vec![kind.opcode().0, 1, 1, inner.0],
                MessageKind::Action(inner) => vec![kind.opcode().0, 1, inner.0],
            };
            let mut message: Vec<u8> = words.iter().flat_map(|it| it.to_le_bytes()).collect();
            let header = message.len();
            // It decodes as a text where one comes first, and a header never reaches its letters.
            message.extend(b"\x12\0............secret\0\0\0\0");
            for sender in [Sender::Client, Sender::Server] {
                let is_own = matches!(kind, MessageKind::Action(_)) == (sender == Sender::Client);
                if !(HARMLESS.contains(&kind) && is_own) {
                    let clean = anonymous(sender, &message);
                    assert_eq!(clean[..header], message[..header], "{kind}");
                    assert!(clean[header_length(&message)..].iter().all(|it| *it == 0), "{kind}");
                    blanked += 1;
                }
            }
        }
        assert!(blanked > 300, "{blanked}");
        // No listed kind is kept as it came: each is decoded, so its fields are known.
        for kind in HARMLESS {
            let word = |opcode: acreplay_protocol::Opcode| opcode.0.to_le_bytes().to_vec();
            let (sender, gap) = match kind {
                MessageKind::Plain(_) => (Sender::Server, 0),
                MessageKind::Event(_) => (Sender::Server, 8),
                MessageKind::Action(_) => (Sender::Client, 4),
            };
            let inner = kind.inner_type().map(word).unwrap_or_default();
            let bytes = [word(kind.opcode()), vec![0; gap], inner, vec![0; 400]].concat();
            let shown = format!("{:?}", Message::decode(sender, &bytes));
            assert!(!shown.contains("Other(Other"), "{kind}");
        }
    }
}
