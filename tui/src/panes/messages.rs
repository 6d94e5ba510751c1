//! What went over the wire, and the fields and bytes of one message.

use acreplay_protocol::{Checksum, Sender};
use acreplay_replayer::index::{Carried, Item};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use crate::view::{Canvas, Lines, theme};
use acreplay_workbench::words::{message_name, message_summary};
use acreplay_workbench::{Field, List, State, Target};

const BYTES_PER_ROW: usize = State::BYTES_PER_ROW;
/// A narrower list gives the time of day for the selected message only.
const ROOM_FOR_CLOCK: usize = 80;

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    // The list needs the whole width for its summaries.
    let [list, packet, details] = Layout::vertical([Fill(1), Length(1), Fill(1)]).areas(area);
    let (state, chosen) = (canvas.state, &canvas.state.selections);
    let filter = chosen.messages_where.clone().or(chosen.messages_of.map(|kind| kind.to_string()));
    let busy = if state.is_filtering() { " (looking…)" } else { "" };
    canvas.list(
        list,
        &filter.map_or("Messages".to_owned(), |it| format!("Messages: {it}{busy}")),
        List::Messages,
    );
    canvas.line(
        packet,
        0,
        Line::styled(format!(" {}", state.carrier().unwrap_or_default()), theme::FAINT),
    );
    let [fields, bytes] = super::halves(details);
    canvas.list(fields, "Fields", List::Fields);
    canvas.list(bytes, "Bytes", List::Bytes);
}

pub(super) fn lines(state: &State) -> Lines<'_> {
    let (target, items) = (state.rows(List::Messages).target, state.side.index.wire().items());
    let clock = move |item: &Item, width: usize| {
        let time = state.side.index.wire().carrier(item).filter(|_| width >= ROOM_FOR_CLOCK)?.time;
        state.side.wall_clock(time).map(|[_, clock]| clock + "  ")
    };
    let line = move |row: usize, width| {
        let Some(Target::Effects(place)) = target(row) else { return Line::default() };
        let item = &items[place];
        let size = match &item.carried {
            Carried::Message(message) => message.bytes.len().to_string(),
            _ => String::new(),
        };
        let style = if item.sender == Sender::Server { theme::TRAFFIC } else { theme::PLAYER };
        let bad = if item.checksum == Checksum::Bad { " (bad checksum)" } else { "" };
        Line::from_iter([
            Span::styled(clock(item, width).unwrap_or_default(), theme::FAINT),
            format!("{:>8}  ", item.datagram).into(),
            Span::styled(item.sender.to_string(), style),
            format!("{size:>6}  {}", message_name(item)).into(),
            Span::styled(bad, theme::BAD),
            Span::styled(format!("  {}", message_summary(item)), theme::FAINT),
        ])
    };
    let heading = move |width| {
        let clock =
            items.first().and_then(|item| clock(item, width)).map_or("", |_| "UTC           ");
        format!("{clock}datagram  from   bytes  message")
    };
    Lines::new(line).headed(heading)
}

pub(super) fn fields(state: &State) -> Lines<'_> {
    let fields = state.fields();
    let line = move |row: usize, _| match &fields[row] {
        Field::Problem(problem) => Line::styled(problem.clone(), theme::BAD),
        Field::Note(note) => Line::styled(*note, theme::WARNING),
        Field::Named { depth, name, value, .. } => {
            let label = Span::styled(format!("{:1$}{name} ", "", depth * 2), theme::FAINT);
            Line::from_iter([label, value.clone().into()])
        }
    };
    Lines::new(line).or_else_say("This message has no fields that are decoded.")
}

pub(super) fn bytes(state: &State) -> Lines<'_> {
    let bytes = state.bytes();
    let chosen = state.selected_bytes();
    let line = move |row: usize, _| {
        let own = bytes.chunks(BYTES_PER_ROW).nth(row).unwrap_or_default();
        let hex = (row * BYTES_PER_ROW..).zip(own).flat_map(|(offset, byte)| {
            let style =
                if chosen.contains(&offset) { theme::WARNING.underlined() } else { theme::PLAIN };
            [Span::styled(format!("{byte:02X}"), style), " ".into()]
        });
        let letter =
            |byte: &u8| if (b' '..=b'~').contains(byte) { char::from(*byte) } else { '·' };
        let mut line =
            Line::from(Span::styled(format!("{:04X} ", row * BYTES_PER_ROW), theme::FAINT));
        line.extend(hex);
        line.push_span("   ".repeat(BYTES_PER_ROW - own.len()));
        line.push_span(Span::styled(own.iter().map(letter).collect::<String>(), theme::ACCENT));
        line
    };
    Lines::new(line).or_else_say("A clock sync is part of a packet's header.")
}
