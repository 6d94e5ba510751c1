//! Ids, stamps, and the layouts that no real capture here exercises.

use acreplay_protocol::*;
use proptest::prelude::*;

#[test]
fn ids_print_in_upper_case_and_parse_in_either() {
    assert_eq!("0x8000abcd".parse::<Guid>().unwrap().to_string(), "0x8000ABCD");
    for (text, [x, y]) in [
        ("0Xa9B40019", [0xA9, 0xB4]),
        ("0xA9B4", [0xA9, 0xB4]),
        ("a9b4", [0xA9, 0xB4]),
        ("0x0007", [0, 7]),
        ("0x00000007", [0, 0]),
        ("0x0000FFFF", [0, 0]),
    ] {
        assert_eq!(text.parse(), Ok(LandblockId::new(x, y)), "{text}");
    }
    assert_eq!(CellId(0xA9B4_0019).landblock().to_string(), "0xA9B4FFFF");
    assert_eq!(MessageKind::Event(Opcode(0x22)).to_string(), "0xF7B0/0x0022 PutInContainer");
    for bad in ["", "0x", "0x100000000", "door"] {
        assert!(bad.parse::<DataId>().is_err(), "{bad}");
    }
}

#[test]
fn stamps_wrap_and_equal_is_not_newer() {
    for (stored, new, newer) in [
        (5, 5, false),
        (5, 6, true),
        (6, 5, false),
        (0xFFFF, 0, true),
        (0, 0x7FFF, true),
        (0, 0x8000, false),
    ] {
        assert_eq!(Stamp(new).is_newer_than(Stamp(stored)), newer, "{stored} then {new}");
    }
}

#[track_caller]
fn check(words: &[u32], expected: Message) {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    assert_eq!(Message::decode(Sender::Server, &bytes).unwrap(), expected);
    assert_eq!(expected.encode(), bytes);
}

#[test]
fn layouts_without_a_real_sample() {
    let (guid, script) = (Guid(7), DataId(0x3300_0001));
    check(&[0xF754, 7, script.0], Message::PlayScriptId(PlayScriptId { guid, script }));
    check(&[0xEA60, 5], Message::AdminEnvirons(AdminEnvirons { change: 5 }));
    check(&[0xF653], Message::LogOff);
    let event = |body| Message::GameEvent(GameEvent { guid: Guid(1), sequence: 2, body });
    check(&[0xF7B0, 1, 2, 0x19A, 7], event(EventBody::ItemDropped(guid)));
    check(&[0xF7B0, 1, 2, 0x52, 7], event(EventBody::ContainerClosed(guid)));

    let one = 1f32.to_bits();
    let pack = PositionPack {
        position: Position { cell: CellId(9), ..Position::default() },
        on_ground: true,
        instance: Stamp(1),
        position_stamp: Stamp(2),
        left_out: [false, true, true, true],
        ..PositionPack::default()
    };
    let kind = MovementKind::TurnToHeading(Turn { bits: 3, speed: 1.0, heading: 0.0 });
    let movement = Movement { stance: 0x3D, kind, ..Movement::default() };
    let update = MovementUpdate { movement_stamp: Stamp(4), movement, ..Default::default() };
    check(
        &[0xF619, 7, 0x74, 9, 0, 0, 0, one, 0x2_0001, 0, 4, 0, 0x3D_0009, 3, one, 0],
        Message::PositionAndMovement(PositionAndMovement { guid, pack, update }),
    );
}

#[test]
fn an_opcode_that_travels_both_ways_keeps_the_clients_body() {
    let bytes = [0x53, 0xF6, 0, 0, 1, 2, 3, 4];
    assert_eq!(Message::decode(Sender::Client, &bytes).unwrap().encode(), bytes);
}

#[test]
fn a_huge_count_is_an_error_that_names_its_place() {
    let bytes = [0xF7B0, 1, 2, 0x196, 7, u32::MAX].map(u32::to_le_bytes).concat();
    let error = Message::decode(Sender::Server, &bytes).unwrap_err();
    assert_eq!(error, MessageError::CutShort { offset: 24, needed: 4, left: 0 });
}

proptest! {
    #![proptest_config(acreplay_testkit::seeded(1500))]

    /// Mostly zeros, so that counts stay small and decoding gets deep.
    #[test]
    fn whatever_decodes_encodes_to_the_same_message(
        opcode in prop::sample::select(&[0xF745u32, 0xF7DB, 0xF748, 0xF74C, 0xF619, 0xF625, 0xF7E0]),
        body in prop::collection::vec(prop_oneof![6 => Just(0), 1 => any::<u8>()], 0..300),
    ) {
        let bytes = [&opcode.to_le_bytes()[..], &body].concat();
        if let Ok(message) = Message::decode(Sender::Server, &bytes) {
            let again = Message::decode(Sender::Server, &message.encode()).unwrap();
            prop_assert_eq!(again.encode(), message.encode());
        }
    }
}
