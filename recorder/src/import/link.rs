//! From a captured frame to the IP packets in it.

use etherparse::{EtherType, LaxSlicedPacket};

const PPPOE_SESSION: EtherType = EtherType(0x8864);
const PPPOE_HEADER: usize = 6;
/// The LLC and SNAP headers that lead a Wi-Fi payload. An EtherType follows.
const SNAP: [u8; 6] = [0xAA, 0xAA, 0x03, 0, 0, 0];
/// CCMP and TKIP put this many bytes ahead of the payload, and some drivers decrypt and leave them.
const CIPHER_HEADER: usize = 8;

/// What a frame holds. Packets are sliced leniently, because aclog writes an IP length of 0.
#[expect(clippy::large_enum_variant, reason = "a box would cost an allocation for each packet")]
pub(super) enum Payload<'a> {
    Packet(LaxSlicedPacket<'a>),
    /// The packets of an aggregated Wi-Fi frame (A-MSDU).
    Several(Vec<LaxSlicedPacket<'a>>),
    EncryptedWifi,
    Other,
    UnsupportedLinkType,
}

pub(super) fn payload(link_type: u16, frame: &[u8]) -> Payload<'_> {
    let after = |header: usize| frame.get(header..);
    let word = |at: usize| after(at)?.first_chunk::<4>().copied();
    let found = match link_type {
        // BSD loopback
        0 | 108 => after(4).and_then(ip),
        // Ethernet. Windows' pktmon gives Wi-Fi frames this label too.
        1 => wifi(frame)
            .filter(|found| !matches!(found, Payload::EncryptedWifi))
            .or_else(|| typed(frame, 12, 14).map(Payload::Packet)),
        // PPP, PPP in HDLC framing, and PPPoE without an Ethernet header
        9 | 50 => ppp(frame).map(Payload::Packet),
        51 => after(PPPOE_HEADER).and_then(ppp).map(Payload::Packet),
        // Raw IP
        12 | 14 | 101 | 228 | 229 => ip(frame),
        // Linux cooked, versions 1 and 2
        113 => typed(frame, 14, 16).map(Payload::Packet),
        276 => typed(frame, 0, 20).map(Payload::Packet),
        // Wi-Fi: bare, and behind a radiotap, Prism or AVS header that gives its own length
        105 => wifi(frame),
        127 => radiotap(frame).and_then(wifi),
        119 => word(4).and_then(|length| after(u32::from_le_bytes(length) as usize)).and_then(wifi),
        163 => word(4).and_then(|length| after(u32::from_be_bytes(length) as usize)).and_then(wifi),
        _ => Some(Payload::UnsupportedLinkType),
    };
    found.unwrap_or(Payload::Other)
}

fn ip(bytes: &[u8]) -> Option<Payload<'_>> {
    LaxSlicedPacket::from_ip(bytes).ok().map(Payload::Packet)
}

fn big_endian(bytes: &[u8], at: usize) -> Option<u16> {
    bytes.get(at..)?.first_chunk().copied().map(u16::from_be_bytes)
}

/// The packet behind a header that names its EtherType, and behind any VLAN tags and PPPoE.
fn typed(frame: &[u8], type_at: usize, header: usize) -> Option<LaxSlicedPacket<'_>> {
    let ether_type = EtherType(big_endian(frame, type_at)?);
    let packet = LaxSlicedPacket::from_ether_type(ether_type, frame.get(header..)?);
    if packet.net.is_some() {
        return Some(packet);
    }
    let pppoe = packet.ether_payload().filter(|inner| inner.ether_type == PPPOE_SESSION)?;
    ppp(pppoe.payload.get(PPPOE_HEADER..)?)
}

fn ppp(frame: &[u8]) -> Option<LaxSlicedPacket<'_>> {
    // 0x21 is IPv4 and 0x57 is IPv6. The address, the control and the leading zero are optional.
    match frame.strip_prefix(&[0xFF, 0x03]).unwrap_or(frame) {
        [0, 0x21 | 0x57, ip @ ..] | [0x21 | 0x57, ip @ ..] => LaxSlicedPacket::from_ip(ip).ok(),
        _ => None,
    }
}

/// The Wi-Fi frame behind a radiotap header. `None` if the radio received it damaged.
fn radiotap(frame: &[u8]) -> Option<&[u8]> {
    const BAD_CHECK_SEQUENCE: u8 = 0x40;
    let length = u16::from_le_bytes(*frame.get(2..)?.first_chunk()?);
    let (header, rest) = frame.split_at_checked(length.into())?;
    // Words say which fields are present, and the top bit of each announces another word. The
    // flags are the second field, after an aligned 8-byte timer.
    let words = header.get(4..)?.as_chunks::<4>().0;
    let fields = 8 + 4 * words.iter().position(|word| word[3] & 0x80 == 0)?;
    let (has_timer, has_flags) = (words[0][0] & 1 != 0, words[0][0] & 2 != 0);
    let flags = header.get(if has_timer { fields.next_multiple_of(8) + 8 } else { fields });
    (!has_flags || flags? & BAD_CHECK_SEQUENCE == 0).then_some(rest)
}

/// The payload of an 802.11 data frame.
fn wifi(frame: &[u8]) -> Option<Payload<'_>> {
    let &[kind, flags] = frame.first_chunk()?;
    let has_qos = match kind {
        0x08 => false,
        0x88 => true,
        _ => return None,
    };
    let (is_protected, has_ht_control) = (flags & 0x40 != 0, has_qos && flags & 0x80 != 0);
    // A frame between two access points has a fourth address.
    let addressed = if flags & 0x03 == 0x03 { 30 } else { 24 };
    let is_aggregate = has_qos && frame.get(addressed)? & 0x80 != 0;
    let header = addressed + 2 * usize::from(has_qos) + 4 * usize::from(has_ht_control);
    // Some drivers pad the header to whole words.
    let starts = [header, header.next_multiple_of(4)];
    let after_cipher =
        starts.map(|start| start + CIPHER_HEADER).into_iter().filter(|_| is_protected);
    let mut bodies = starts.into_iter().chain(after_cipher).filter_map(|start| frame.get(start..));
    let found = bodies.find_map(|body| {
        snap(body).map(Payload::Packet).or_else(|| is_aggregate.then(|| aggregate(body))?)
    });
    found.or(is_protected.then_some(Payload::EncryptedWifi))
}

fn snap(body: &[u8]) -> Option<LaxSlicedPacket<'_>> {
    typed(body.strip_prefix(&SNAP)?, 0, 2)
}

/// Each part has two addresses, a length and its payload, and is padded to whole words.
fn aggregate(mut body: &[u8]) -> Option<Payload<'_>> {
    let mut packets = Vec::new();
    while let Some(end) = big_endian(body, 12).map(|length| 14 + usize::from(length))
        && let Some(part) = body.get(14..end)
    {
        packets.extend(snap(part));
        body = body.get(end.next_multiple_of(4)..).unwrap_or_default();
    }
    (!packets.is_empty()).then_some(Payload::Several(packets))
}
