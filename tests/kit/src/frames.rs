//! Capture files, and the Wi-Fi, PPP and fragmented forms that an IP packet may take in them.

/// Times in microseconds, with frames.
pub type Frames = Vec<(u64, Vec<u8>)>;

pub fn words(words: &[u32], big_endian: bool) -> Vec<u8> {
    words.iter().flat_map(|w| if big_endian { w.to_be_bytes() } else { w.to_le_bytes() }).collect()
}

pub fn pcap(link_type: u32, frames: &Frames, big_endian: bool, nanos: bool) -> Vec<u8> {
    let magic = if nanos { 0xA1B2_3C4D } else { 0xA1B2_C3D4 };
    let version = if big_endian { 0x2_0004 } else { 0x4_0002 };
    let mut file = words(&[magic, version, 0, 0, 65_535, link_type], big_endian);
    for (micros, frame) in frames {
        let fraction = (micros % 1_000_000) as u32 * if nanos { 1000 } else { 1 };
        let length = frame.len() as u32;
        file.extend(words(&[(micros / 1_000_000) as u32, fraction, length, length], big_endian));
        file.extend(frame);
    }
    file
}

/// The IPv4 packets of an aclog file, with the lengths that aclog leaves out.
pub fn aclog_packets(file: &[u8]) -> Frames {
    let (mut rest, mut packets) = (&file[24..], Vec::new());
    while let Some((header, after)) = rest.split_first_chunk::<16>() {
        let field = |at: usize| u64::from(u32::from_le_bytes(header.as_chunks().0[at]));
        let frame;
        (frame, rest) = after.split_at(field(2) as usize);
        let mut packet = frame[14..].to_vec();
        packet[2..4].copy_from_slice(&(frame.len() as u16 - 14).to_be_bytes());
        packets.push((field(0) * 1_000_000 + field(1), packet));
    }
    packets
}

/// IP packets of one version in each form: its name, its link type and its frames.
pub fn wrapped(packets: &Frames) -> Vec<(&'static str, u32, Frames)> {
    let is_v4 = packets[0].1[0] >> 4 == 4;
    let (ether_type, ppp) = if is_v4 { ([0x08, 0], [0, 0x21]) } else { ([0x86, 0xDD], [0, 0x57]) };
    let snap = [&[0xAA, 0xAA, 3, 0, 0, 0][..], &ether_type].concat();
    let wifi = |control: [u8; 2], extra: &[u8]| [&control[..], &[2; 22], extra, &snap].concat();
    let (data, qos) = (wifi([0x08, 0x01], &[]), wifi([0x88, 0x02], &[0, 0]));
    // With a timer, and flags that announce a frame check sequence.
    let radiotap = [&[0, 0, 18, 0, 3, 0, 0, 0][..], &[0xFF; 8], &[0x10, 2]].concat();
    let pppoe = [&[0x11, 0, 0, 1, 0, 0][..], &ppp].concat();
    let headers = [
        ("Wi-Fi", 105, data.clone()),
        ("Wi-Fi with four addresses, QoS and HT control", 105, wifi([0x88, 0x83], &[2; 12])),
        ("decrypted Wi-Fi with its cipher header", 105, wifi([0x08, 0x41], &[7; 8])),
        ("Wi-Fi labelled Ethernet", 1, qos.clone()),
        ("radiotap", 127, [radiotap, qos].concat()),
        ("Prism", 119, [words(&[0x44, 144], false), vec![0; 136], data.clone()].concat()),
        ("AVS", 163, [words(&[0x8021_1001, 64], true), vec![0; 56], data].concat()),
        ("PPPoE in a VLAN", 1, [&[2; 12][..], &[0x81, 0, 0, 7, 0x88, 0x64], &pppoe].concat()),
        ("bare PPPoE", 51, pppoe),
        ("PPP", 9, [[0xFF, 0x03], ppp].concat()),
    ];
    let each = |wrap: &dyn Fn(&[u8]) -> Vec<Vec<u8>>| -> Frames {
        let timed = |(time, packet): &(u64, Vec<u8>)| std::iter::repeat(*time).zip(wrap(packet));
        packets.iter().flat_map(timed).collect()
    };
    let aggregate = |packet: &[u8]| {
        // An ARP packet of 9 bytes and its padding come first.
        let arp = [&[2; 12][..], &[0, 9], &snap[..6], &[0x08, 0x06, 0], &[0]].concat();
        let length = (packet.len() as u16 + 8).to_be_bytes();
        vec![
            [&[0x88, 2][..], &[2; 22], &[0x80, 0], &arp, &[2; 12], &length, &snap, packet].concat(),
        ]
    };
    let framed = headers.map(|(name, link_type, header)| {
        (name, link_type, each(&|packet| vec![[&header, packet, &[0xEE; 4]].concat()]))
    });
    let others = [("A-MSDU", 105, each(&aggregate)), ("IP fragments", 101, each(&fragments))];
    framed.into_iter().chain(others).collect()
}

/// In parts of 200 bytes, the last one first.
fn fragments(packet: &[u8]) -> Vec<Vec<u8>> {
    let is_v4 = packet[0] >> 4 == 4;
    let (header, body) = packet.split_at(if is_v4 { 20 } else { 40 });
    let fragment = |(number, part): (usize, &[u8])| {
        let (offset, length) = (number as u16 * 200, part.len() as u16);
        let more = u16::from(usize::from(offset + length) < body.len());
        let mut header = header.to_vec();
        if is_v4 {
            header[2..4].copy_from_slice(&(20 + length).to_be_bytes());
            header[6..8].copy_from_slice(&((more << 13) | (offset / 8)).to_be_bytes());
        } else {
            header[4..6].copy_from_slice(&(8 + length).to_be_bytes());
            header[6] = 44;
            header.extend([[17, 0], (offset | more).to_be_bytes(), [0, 0], [0, 1]].as_flattened());
        }
        [&header, part].concat()
    };
    body.chunks(200).enumerate().rev().map(fragment).collect()
}
