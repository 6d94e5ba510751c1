//! Messages as fields.

use acreplay_protocol::kinds::{action, event, plain};
use acreplay_protocol::layout::{Field, Value, dissect};
use acreplay_protocol::*;
use proptest::prelude::*;

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn a_field_has_its_bytes_and_a_message_must_end_with_its_layout() {
    let mut message = words(&[0xF7B1, 9, 0x46, 0x18, 250]);
    let dissection = dissect(&message).unwrap();
    let skill = Field {
        name: "skill".into(),
        bytes: 12..16,
        value: Value::Integer(0x18),
        label: Some("Run".into()),
    };
    assert_eq!((&dissection.fields[2], dissection.problem), (&skill, None));

    message.extend([0; 4]);
    assert_eq!(dissect(&message).unwrap().problem.unwrap(), "4 bytes are left over at offset 20");
    let short = dissect(&message[..18]).unwrap();
    assert!(short.problem.unwrap().contains("offset 16") && short.fields[2] == skill);
    assert_eq!(dissect(&words(&[0xF7B1, 9, 0xFFF0])), None);
}

#[test]
fn flags_are_named_and_those_without_a_name_are_kept() {
    let fields = dissect(&words(&[0xF74B, 1, 0x8000_4400, 0])).unwrap().fields;
    assert_eq!(fields[1].label.as_deref(), Some("Gravity|Hidden|0x80000000"));
}

#[test]
fn a_huge_count_costs_no_more_than_its_bytes() {
    let mut message = words(&[0xF7B0, 1, 1, 0x29, 1, 1, u32::MAX]);
    assert!(dissect(&message).unwrap().problem.unwrap().contains("offset 28"));
    message.resize(1 << 20, 0);
    assert!(dissect(&message).unwrap().problem.unwrap().contains("limit of 200000 fields"));
}

fn lie_in_order(fields: &[Field], start: usize, end: usize) -> bool {
    let bounds = fields.iter().flat_map(|field| [field.bytes.start, field.bytes.end]);
    [start].into_iter().chain(bounds).chain([end]).is_sorted()
        && fields.iter().all(|field| match &field.value {
            Value::Group(inner) | Value::List(inner) => {
                lie_in_order(inner, field.bytes.start, field.bytes.end)
            }
            _ => true,
        })
}

proptest! {
    #![proptest_config(acreplay_testkit::seeded(24))]

    /// Small numbers get far into a layout, where random ones would end it at the first count.
    #[test]
    fn any_bytes_give_fields_that_lie_within_them(
        body in prop::collection::vec(prop_oneof![8 => Just(0u8), 3 => 1u8..4, 1 => any::<u8>()], 0..400),
    ) {
        for (kind, _) in [plain::ALL, event::ALL, action::ALL].concat() {
            let mut message = match kind {
                MessageKind::Plain(opcode) => words(&[opcode.0]),
                MessageKind::Event(inner) => words(&[0xF7B0, 1, 1, inner.0]),
                MessageKind::Action(inner) => words(&[0xF7B1, 1, inner.0]),
            };
            message.extend(&body);
            let fields = dissect(&message).map(|it| it.fields).unwrap_or_default();
            prop_assert!(lie_in_order(&fields, 4, message.len()), "{kind}");
        }
    }
}
