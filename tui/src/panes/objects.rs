//! Every object that the session names, as it stands at the cursor, and the history of one.

use acreplay_protocol::{CellId, Guid};
use acreplay_replayer::index::KnownObject;
use acreplay_sim::{EventKind, NoEntity, Owner, Presence, Removal};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use crate::view::{Canvas, Lines, text, theme};
use acreplay_workbench::{ClientView, List, State};

const CLIENT_WIDTH: usize = 14;

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let state = canvas.state;
    let [list, details] = super::list_and_details(area);
    let known = state.side.simulation.gauges().objects;
    let client = state.side.client.as_ref().zip(client(state));
    let client = client
        .map(|(it, view)| format!(", {} in run {:?}", view.known(), it.run))
        .unwrap_or_default();
    canvas.list(list, &format!("Objects, {known} known now{client}"), List::Objects);
    let object = state.object();
    let facts = object.map(|object| facts(state, object.guid)).unwrap_or_default();
    let height = if details.height >= 20 && !facts.is_empty() { facts.len() as u16 + 2 } else { 0 };
    let [now, history] = Layout::vertical([Length(height), Fill(1)]).areas(details);
    let inside = canvas.pane(now, "On this frame", "", false);
    canvas.facts(inside, facts);
    let name = object.map(|object| text::owner(&state.side.index, Owner::Object(object.guid)));
    canvas.list(
        history,
        &name.map_or("History".to_owned(), |name| format!("History of {name}")),
        List::History,
    );
}

pub(super) fn lines(state: &State) -> Lines<'_> {
    let objects = state.side.index.catalog().objects();
    let (has_client, client) = (state.side.client.is_some(), client(state));
    let own = if has_client { CLIENT_WIDTH + 1 } else { 0 };
    let names = move |width: usize| width.saturating_sub(48 + own).clamp(12, 40);
    let line = move |row: usize, width| {
        let KnownObject { guid, name, .. } = &objects[row];
        let view = state.side.simulation.object(*guid);
        let name = view.as_ref().map(|view| &view.name).or(name.as_ref());
        let name = text::fit(name.map_or("", |name| name), names(width));
        let kind =
            view.as_ref().map(|view| format!("{:?}", view.kind).to_lowercase()).unwrap_or_default();
        let style = if view.is_some() { theme::PLAIN } else { theme::FAINT };
        Line::from_iter([
            Span::styled(format!("{guid}  {name} {kind:<10} "), style),
            if has_client { in_client(client.as_ref(), *guid) } else { Span::default() },
            status(state, *guid),
        ])
    };
    Lines::new(line).headed(move |width| {
        let last = if has_client { "client         model" } else { "on this frame" };
        format!("guid        {} kind       {last}", text::fit("name", names(width)))
    })
}

fn client(state: &State) -> Option<ClientView<'_>> {
    state.side.client.as_ref()?.at(state.frame())
}

/// A column of the list. What differs from the model is marked.
fn in_client(client: Option<&ClientView<'_>>, guid: Guid) -> Span<'static> {
    let (word, style) = match client.map(|it| (it.mismatch(guid), it.object(guid))) {
        None => ("no state yet", theme::FAINT),
        Some((Some(kind), _)) => (kind.phrase(), theme::BAD),
        Some((_, object)) if !object.known => ("not known", theme::FAINT),
        Some((_, object)) if object.drawn == Some(true) => ("drawn", theme::GOOD),
        Some(_) => ("known", theme::PLAIN),
    };
    Span::styled(format!("{word:<CLIENT_WIDTH$} "), style)
}

/// In a word or two. Enter gives the whole story.
pub(super) fn status(state: &State, guid: Guid) -> Span<'static> {
    let Some(view) = state.side.simulation.object(guid) else {
        return Span::styled(absence(state, guid), theme::FAINT);
    };
    let reason = match view.presence {
        Presence::Placeholder => return Span::styled("placeholder", theme::ACCENT),
        Presence::Hidden => "hidden",
        Presence::NoEntity(NoEntity::NoSetup) => "no mesh",
        Presence::NoEntity(NoEntity::BlockNotNear | NoEntity::Collapsed) => "block not Near",
        Presence::NoEntity(_) if view.container.is_some() => "in a container",
        Presence::NoEntity(_) => "no position",
        _ => return Span::styled("drawn", theme::GOOD),
    };
    Span::styled(reason, theme::WARNING)
}

fn absence(state: &State, guid: Guid) -> &'static str {
    let catalog = state.side.index.catalog();
    let removal =
        catalog.last_removal(guid, state.frame()).and_then(|id| state.side.index.event(id));
    match removal.map(|event| &event.kind) {
        Some(EventKind::ObjectRemoved { reason: Removal::Forgotten, .. }) => "forgotten",
        Some(EventKind::ObjectRemoved { reason: Removal::LoggedOff, .. }) => "logged off",
        Some(_) => "deleted",
        None if catalog.name_of(guid).is_some() => "created later",
        None => "never created",
    }
}

fn facts(state: &State, guid: Guid) -> Vec<(&'static str, Line<'static>)> {
    let (index, view) = (&state.side.index, state.side.simulation.object(guid));
    let view = view.as_ref();
    let named = |guid: Option<Guid>| guid.map(|guid| text::owner(index, Owner::Object(guid)));
    let place = |(cell, at): (CellId, Option<[f32; 3]>)| match at {
        Some([x, y, z]) => format!("{cell} at {x:.1}, {y:.1}, {z:.1}"),
        None => format!("{cell}"),
    };
    let decided = view.and_then(|it| index.event(it.decided_by));
    let facts = [
        ("decided", decided.map(|event| format!("at frame {}, {}", event.frame, event.kind))),
        ("setup", view.and_then(|it| it.setup).map(|setup| setup.to_string())),
        (
            "place",
            view.and_then(|it| Some((it.cell?, it.position.map(<[f32; 3]>::from)))).map(place),
        ),
        ("held by", named(view.and_then(|it| it.parent.or(it.wielder)))),
        ("inside", named(view.and_then(|it| it.container))),
        ("state", view.map(|it| format!("{:?}", it.state))),
    ];
    let or_dash =
        |value: Option<String>| value.map_or(Span::styled("-", theme::FAINT).into(), Line::from);
    let facts = facts.into_iter().map(|(label, value)| (label, or_dash(value)));
    let client = client(state)
        .map(|it| ("client", format!("{} (frame {})", it.object(guid), it.frame()).into()));
    [("status", status(state, guid).into())].into_iter().chain(client).chain(facts).collect()
}

pub(super) fn history(state: &State) -> Lines<'_> {
    Lines::of_events(state, List::History, |event, _| {
        let guid = event.kind.owner().map(|owner| owner.to_string()).unwrap_or_default();
        let words = event.kind.to_string().replace(&format!("{guid} \""), "\"");
        text::dotted(&event.kind, words.replace(&guid, "it"))
    })
}
