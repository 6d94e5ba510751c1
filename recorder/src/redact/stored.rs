//! Finds credentials in a session that was stored under older redaction rules, and masks them.

use std::collections::{BTreeMap, BTreeSet};

use acreplay_db::{self as db, Datagram, Session};
use acreplay_protocol::{Decoder, Fragment, MessageId, Packet};

use super::secrets::{is_harmless, redact_message};
use crate::route_of;

/// The messages of a session that still hold a password or an account name.
#[derive(Clone, Default)]
#[doc(hidden)]
pub struct StoredSecrets {
    /// Ids repeat from one connection to the next.
    messages: BTreeMap<MessageId, Vec<Masked>>,
    datagrams: BTreeSet<u64>,
}

#[derive(Clone)]
struct Masked {
    original: Vec<u8>,
    masked: Vec<u8>,
}

impl StoredSecrets {
    /// Reads all of the session's traffic.
    pub fn find(session: &Session) -> db::Result<Self> {
        let _span = tracing::info_span!("find stored secrets").entered();
        let (mut found, mut decoder) = (Self::default(), Decoder::new());
        for datagram in session.datagrams() {
            let datagram = datagram?;
            for message in decoder.decode(route_of(&datagram), &datagram.bytes).messages {
                if is_harmless(&message.bytes) {
                    continue;
                }
                let (original, mut masked) = (message.bytes.to_vec(), message.bytes.to_vec());
                redact_message(&mut masked);
                if masked != original {
                    found.messages.entry(message.id).or_default().push(Masked { original, masked });
                    found.datagrams.insert(datagram.index);
                }
            }
        }
        Ok(found)
    }

    /// The datagrams that complete such a message, in order.
    pub fn datagrams(&self) -> &BTreeSet<u64> {
        &self.datagrams
    }

    /// Masks every copy of their fragments, and signs the packet again with its own key.
    pub fn remove_from(&self, datagram: &mut Datagram) {
        let Ok(packet) = Packet::parse(&datagram.bytes) else { return };
        let masked = |fragment: Fragment<'_>| {
            let messages = self.messages.get(&fragment.header.id)?;
            Some((fragment.range(), messages.iter().find_map(|it| it.part_for(&fragment))?))
        };
        let (edits, key) =
            (packet.fragments().filter_map(masked).collect::<Vec<_>>(), packet.key());
        for (range, part) in edits {
            datagram.bytes[range].copy_from_slice(part);
            // It parsed before, and no length has changed.
            let _ = Packet::sign(&mut datagram.bytes, key);
        }
    }
}

impl Masked {
    /// `None` if the fragment belongs to another message with the same id.
    fn part_for(&self, fragment: &Fragment<'_>) -> Option<&[u8]> {
        let (index, length) = (fragment.header.index, fragment.data.len());
        let start = if index + 1 == fragment.header.count {
            self.original.len().checked_sub(length)?
        } else {
            usize::from(index) * length
        };
        let range = start..start + length;
        (self.original.get(range.clone())? == fragment.data).then(|| &self.masked[range])
    }
}
