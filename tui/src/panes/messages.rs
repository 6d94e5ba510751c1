//! What went over the wire, and the fields and bytes of one message.

use acreplay_protocol::{Checksum, Message, Sender};
use acreplay_replayer::index::{Carried, Item};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use serde_json::Value;

use crate::state::{List, State, Target};
use crate::view::{Canvas, Rows, text, theme};

const BYTES_PER_ROW: usize = 8;

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let [list, details] = super::list_and_details(area);
    let kind = canvas.state.selections.messages_of;
    canvas.list(
        list,
        &kind.map_or("Messages".to_owned(), |kind| format!("Messages: {kind}")),
        List::Messages,
    );
    let [fields, bytes] = super::two_details(area, details);
    canvas.list(fields, "Fields", List::Fields);
    canvas.list(bytes, "Bytes", List::Bytes);
}

pub(super) fn name(item: &Item) -> String {
    match (&item.carried, item.kind()) {
        (Carried::Time(_), _) => "TimeSync".to_owned(),
        (_, Some(kind)) => kind.to_string(),
        (_, None) => "too short for an opcode".to_owned(),
    }
}

pub(super) fn rows(state: &State) -> Rows<'_> {
    let wire = state.side.index.wire();
    let of_kind = |kind| wire.by_kind().get(&kind).map_or(&[][..], Vec::as_slice);
    let (items, places) = (wire.items(), state.selections.messages_of.map(of_kind));
    let place = move |row: usize| places.map_or(row, |places| places[row]);
    let line = move |row: usize, _| {
        let item = &items[place(row)];
        let size = match &item.carried {
            Carried::Message(message) => message.bytes.len().to_string(),
            _ => String::new(),
        };
        let style = if item.sender == Sender::Server { theme::TRAFFIC } else { theme::PLAYER };
        let bad = if item.checksum == Checksum::Bad { " (bad checksum)" } else { "" };
        Line::from_iter([
            format!("{:>8}  ", item.datagram).into(),
            Span::styled(item.sender.to_string(), style),
            format!("{size:>6}  {}", name(item)).into(),
            Span::styled(bad, theme::BAD),
        ])
    };
    Rows::new(places.map_or(items.len(), <[_]>::len), line)
        .headed(|_| "datagram  from   bytes  message".to_owned())
        .timed(move |row| items[place(row)].frame)
        .leading_to(move |row| Some(Target::Effects(place(row))))
}

/// With its place on the wire.
fn selected(state: &State) -> Option<(usize, &Item)> {
    let rows = rows(state);
    match rows.target(state.selected(List::Messages, &rows)?)? {
        Target::Effects(place) => Some((place, state.side.index.wire().items().get(place)?)),
        _ => None,
    }
}

pub(super) fn fields(state: &State) -> Rows<'_> {
    let mut lines = Vec::new();
    let Some((place, item)) = selected(state) else { return Rows::new(0, |_, _| Line::default()) };
    match &item.carried {
        Carried::Time(time) => outline(state, "server_time", &(*time).into(), 0, &mut lines),
        Carried::Message(raw) => match Message::decode(item.sender, &raw.bytes) {
            Ok(Message::Other(_)) => {}
            Ok(message) => {
                // Through text, so that an `f32` of 0.1 stays 0.1.
                let value =
                    serde_json::to_string(&message).and_then(|it| serde_json::from_str(&it));
                if let Ok(Value::Object(variant)) = value {
                    variant.values().for_each(|body| members(state, body, 0, &mut lines));
                }
            }
            Err(error) => lines.push(Line::styled(error.to_string(), theme::BAD)),
        },
        _ => {}
    }
    Rows::new(lines.len(), move |row, _| lines[row].clone())
        .leading_to(move |_| Some(Target::Effects(place)))
        .or_else_say("This message has no fields that are decoded.")
}

fn members(state: &State, value: &Value, depth: usize, lines: &mut Vec<Line<'static>>) {
    match value {
        Value::Object(map) => {
            map.iter().for_each(|(name, it)| outline(state, name, it, depth, lines))
        }
        Value::Array(items) => {
            (0..)
                .zip(items)
                .for_each(|(n, it): (u32, _)| outline(state, &n.to_string(), it, depth, lines));
        }
        _ => outline(state, "value", value, depth, lines),
    }
}

/// What is absent or empty is left out.
fn outline(state: &State, name: &str, value: &Value, depth: usize, lines: &mut Vec<Line<'static>>) {
    let is_nested = |value: &Value| value.is_object() || value.is_array();
    let shown = match value {
        Value::Null => return,
        Value::Array(items) if items.is_empty() => return,
        Value::Array(items) if !items.iter().any(is_nested) => {
            Some(value.to_string().replace(',', ", "))
        }
        Value::Array(_) | Value::Object(_) => None,
        Value::String(words) => {
            Some(match words.parse().ok().filter(|_| words.starts_with("0x")) {
                Some(guid) if words.len() == 10 => {
                    text::owner(&state.side.index, acreplay_sim::Owner::Object(guid))
                }
                _ => words.clone(),
            })
        }
        _ => Some(value.to_string()),
    };
    let label = Span::styled(format!("{:1$}{name} ", "", depth * 2), theme::FAINT);
    lines.push(Line::from_iter([label, shown.clone().unwrap_or_default().into()]));
    if shown.is_none() {
        members(state, value, depth + 1, lines);
    }
}

pub(super) fn bytes(state: &State) -> Rows<'_> {
    let (place, bytes) = match selected(state) {
        Some((place, Item { carried: Carried::Message(raw), .. })) => (place, &raw.bytes[..]),
        _ => (0, &[][..]),
    };
    let line = |row: usize, _| {
        let own = bytes.chunks(BYTES_PER_ROW).nth(row).unwrap_or_default();
        let hex: String = own.iter().map(|byte| format!("{byte:02X} ")).collect();
        let letter =
            |byte: &u8| if (b' '..=b'~').contains(byte) { char::from(*byte) } else { '·' };
        Line::from_iter([
            Span::styled(format!("{:04X} ", row * BYTES_PER_ROW), theme::FAINT),
            format!("{hex:<0$}", BYTES_PER_ROW * 3).into(),
            Span::styled(own.iter().map(letter).collect::<String>(), theme::ACCENT),
        ])
    };
    Rows::new(bytes.len().div_ceil(BYTES_PER_ROW), line)
        .leading_to(move |_| Some(Target::Effects(place)))
        .or_else_say("A clock sync is part of a packet's header.")
}
