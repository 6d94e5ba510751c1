//! What is sent is what is decoded, through loss, reordering and damage.

use acreplay_protocol::*;
use proptest::prelude::*;

/// A server and a decoder that has seen its handshake.
struct Link {
    server: Outbound,
    decoder: Decoder,
    port: u16,
}

impl Link {
    fn new() -> Self {
        Self::on(9000, Decoder::new())
    }

    fn on(port: u16, decoder: Decoder) -> Self {
        let seed = u32::from(port);
        let handshake = ConnectRequest { cookie: 1, server_seed: seed, ..Default::default() };
        let mut link = Self { server: Outbound::new(Sender::Server, handshake), decoder, port };
        link.decoder.decode(route(port), &link.server.connect_request());
        link
    }

    fn hear<'a>(&mut self, datagram: &'a [u8]) -> Decoded<'a> {
        self.decoder.decode(route(self.port + 1), datagram)
    }

    fn messages<'a>(&mut self, datagrams: impl IntoIterator<Item = &'a Vec<u8>>) -> Vec<Vec<u8>> {
        let heard = datagrams.into_iter().flat_map(|datagram| self.hear(datagram).messages);
        heard.map(|message| message.bytes.into_owned()).collect()
    }

    fn totals(&self) -> &SenderTotals {
        &self.decoder.totals().server
    }
}

fn route(port: u16) -> Route {
    let (client, server) = (([10, 0, 0, 1], 50_000).into(), ([10, 0, 0, 2], port).into());
    Route { sender: Sender::Server, client, server }
}

fn message(length: usize, salt: usize) -> Vec<u8> {
    (0..length).map(|index| ((index + salt) % 251) as u8).collect()
}

/// ACE 496: large messages garbled.
#[test]
fn every_order_of_three_fragments_plus_a_duplicate_gives_one_message() {
    let orders = (0..81).map(|n| [n % 3, n / 3 % 3, n / 9 % 3, n / 27]);
    let orders: Vec<_> = orders.filter(|order| (0..3).all(|part| order.contains(&part))).collect();
    assert_eq!(orders.len(), 36);
    for order in orders {
        let mut link = Link::new();
        let parts = link.server.message(&message(1000, 0));
        assert_eq!(link.messages(order.map(|part| &parts[part])), [message(1000, 0)], "{order:?}");
        let totals = link.totals();
        assert_eq!((totals.duplicate_fragments, totals.incomplete_messages), (1, 0));
        assert_eq!(totals.good_checksums, 5);
    }
}

/// ACE 2903: a bad fragment reads past the end.
#[test]
fn a_datagram_cut_at_any_byte_is_a_counted_problem() {
    let mut link = Link::new();
    let (packet, key) = link.server.next_packet();
    let packet = packet.optional(Flags::REQUEST_RETRANSMIT, &[1, 0, 0, 0, 9, 0, 0, 0]);
    let single = FragmentHeader { count: 1, ..FragmentHeader::default() };
    let whole = packet.optional(Flags::FLOW, &[0; 6]).fragment(single, &message(50, 0));
    let whole = whole.sign(key).unwrap();
    for length in 0..whole.len() {
        let mut cut = whole[..length].to_vec();
        assert!(matches!(link.hear(&cut).problems[..], [Problem::Malformed(_)]), "{length}");
        // With the size field mended, the cut reaches the optional headers and the fragment.
        if let Some(size) = length.checked_sub(Header::SIZE) {
            cut[16] = size as u8;
            assert_eq!(link.hear(&cut).problems.len(), 1, "{length}");
        }
    }
    assert_eq!(link.totals().problems as usize, 2 * whole.len() - Header::SIZE);
    assert_eq!(link.messages([&whole]), [message(50, 0)]);
}

#[test]
fn a_checksum_is_good_bad_or_unverifiable() {
    let mut link = Link::new();
    let mut sync = link.server.time_sync(5.0);
    assert_eq!(Decoder::new().decode(route(9001), &sync).checksum, Checksum::Unverifiable);
    assert_eq!(link.hear(&sync).checksum, Checksum::Good);
    sync[20] ^= 1;
    assert_eq!(link.hear(&sync).checksum, Checksum::Bad);
}

#[test]
fn keys_are_followed_across_a_gap_and_back_to_a_resend() {
    let mut link = Link::new();
    let sent: Vec<_> = (0..3000).map(|n| link.server.time_sync(n.into())).collect();
    let late = Outbound::resend(&sent[2000]).unwrap();
    for datagram in [&sent[0], &sent[2998], &late, &sent[2999]] {
        let decoded = link.hear(datagram);
        assert_eq!((decoded.checksum, decoded.duplicate), (Checksum::Good, false));
    }
    let again = link.hear(&late);
    assert_eq!((again.resend, again.duplicate, again.time_sync), (true, true, None));
}

#[test]
fn connections_on_neighbouring_ports_keep_their_own_keys_and_fragments() {
    for first_port in [9000, 9001] {
        let mut first = Link::on(first_port, Decoder::new());
        let mut second = Link::on(first_port + 2, first.decoder.clone());
        let a = first.server.message(&message(600, 1));
        let b = second.server.message(&message(600, 2));
        let mut heard = Vec::new();
        for (port, datagram) in [(1, &a[0]), (3, &b[1]), (3, &b[0]), (1, &a[1])] {
            let decoded = second.decoder.decode(route(first_port + port), datagram);
            assert_eq!(decoded.checksum, Checksum::Good);
            heard.extend(decoded.messages.into_iter().map(|message| message.bytes));
        }
        assert_eq!(heard, [message(600, 2), message(600, 1)]);
    }
}

#[test]
fn only_a_new_cookie_or_a_new_login_starts_a_connection_afresh() {
    let mut link = Link::new();
    let sent = link.server.message(&message(8, 0));
    assert_eq!(link.messages(&sent).len(), 1);
    link.decoder.decode(route(9000), &link.server.connect_request());
    assert_eq!(link.messages(&sent).len(), 0);
    let fresh = Outbound::new(Sender::Server, ConnectRequest { cookie: 2, ..Default::default() });
    link.decoder.decode(route(9000), &fresh.connect_request());
    assert_eq!(link.messages(&sent).len(), 1);
    let login = Outbound::login_request("a", "b").unwrap();
    link.decoder.decode(Route { sender: Sender::Client, ..route(9000) }, &login);
    link.decoder.decode(route(9000), &fresh.connect_request());
    assert_eq!(link.messages(&sent).len(), 1);
}

#[test]
fn keyed_acks_with_sequence_zero_and_surplus_bytes_are_accepted() {
    let mut link = Link::new();
    for announced_size in [4, 8, 8] {
        let (_, key) = link.server.next_packet();
        let packet = PacketBuilder::new(Header { flags: Flags::KEYED, ..Header::default() });
        let mut ack = packet.optional(Flags::ACK, &[1, 0, 0, 0]).sign(key).unwrap();
        ack.extend([9; 4]);
        ack[16] = announced_size;
        Packet::sign(&mut ack, key).unwrap();
        let decoded = link.hear(&ack);
        assert_eq!((decoded.checksum, decoded.duplicate), (Checksum::Good, false));
    }
}

#[test]
fn a_clock_that_is_not_a_number_is_a_problem() {
    let mut link = Link::new();
    let sync = link.server.time_sync(f64::NAN);
    let decoded = link.hear(&sync);
    assert_eq!((decoded.time_sync, decoded.problems.len()), (None, 1));
}

#[test]
fn only_the_latest_256_incomplete_messages_are_waited_for() {
    let mut link = Link::new();
    let sent: Vec<_> = (0..300).map(|n| link.server.message(&message(500, n))).collect();
    link.messages(sent.iter().map(|parts| &parts[0]));
    assert_eq!(link.totals().incomplete_messages, 300);
    assert_eq!(link.messages(sent.iter().rev().map(|parts| &parts[1])).len(), 256);
}

proptest! {
    #![proptest_config(acreplay_testkit::seeded(128))]

    #[test]
    fn shuffled_datagrams_give_each_message_once(
        lengths in prop::collection::vec(16..1500usize, 1..8),
        order in Just((0..64).collect::<Vec<usize>>()).prop_shuffle(),
    ) {
        let mut link = Link::new();
        let mut sent: Vec<_> = lengths.iter().enumerate().map(|(n, len)| message(*len, n)).collect();
        let datagrams: Vec<_> = sent.iter().flat_map(|bytes| link.server.message(bytes)).collect();
        let mut heard = link.messages(order.iter().map(|n| &datagrams[n % datagrams.len()]));
        sent.sort();
        heard.sort();
        prop_assert_eq!(heard, sent);
        prop_assert_eq!(link.totals().problems, 0);
    }

    #[test]
    fn a_changed_byte_is_never_called_good(at in 0..96usize, change in 1..=255u8) {
        let mut link = Link::new();
        let mut datagram = link.server.message(&message(60, 0)).remove(0);
        datagram[at] ^= change;
        prop_assert_ne!(link.hear(&datagram).checksum, Checksum::Good);
    }
}
