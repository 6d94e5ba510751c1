//! One file for each pane or tab. They read the state and never change it.

mod bursts;
mod chrome;
mod decisions;
mod diff;
mod emitters;
mod events;
mod help;
mod hooks;
mod map;
mod messages;
mod objects;
mod overlay;
mod picture;
mod sky;
mod timeline;

use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};

use crate::painter::Picture;
use crate::view::{Canvas, Lines, theme};
use acreplay_workbench::{List, State, Tab};

/// Below this, in columns and rows, nothing useful fits.
const SMALLEST: (u16, u16) = (40, 12);
/// From this width on, panes stand side by side and not above one another.
const WIDE: u16 = 120;

pub(crate) fn lines(state: &State, list: List) -> Lines<'_> {
    match list {
        List::Bursts => bursts::lines(state),
        List::Decisions => decisions::lines(state),
        List::Hooks => hooks::functions(state),
        List::Scripts => hooks::scripts(state),
        List::Owners => hooks::owners(state),
        List::Emitters => emitters::lines(state),
        List::Streaming => map::streaming(state),
        List::Objects => objects::lines(state),
        List::History => objects::history(state),
        List::Messages => messages::lines(state),
        List::Fields => messages::fields(state),
        List::Bytes => messages::bytes(state),
        List::Syncs => sky::syncs(state),
        List::SkyEvents => sky::events(state),
        List::Shown => picture::lines(state),
        List::Events => events::lines(state),
        List::Ours | List::Theirs => diff::lines(state, list),
    }
}

pub(crate) fn draw(canvas: &mut Canvas) {
    let screen = canvas.buffer.area;
    if screen.width < SMALLEST.0 || screen.height < SMALLEST.1 {
        let words = format!("The workbench needs {}x{} or more. q quits.", SMALLEST.0, SMALLEST.1);
        return canvas.paragraph(screen, &words, theme::PLAIN);
    }
    let body = chrome::draw(canvas, screen);
    let [strip, area] = Layout::vertical([Length(1), Fill(1)]).areas(body);
    if canvas.state.tab != Tab::Main {
        timeline::strip(canvas, strip);
    }
    match canvas.state.tab {
        Tab::Main => main(canvas, body),
        Tab::Hooks => hooks::draw(canvas, area),
        Tab::Emitters => emitters::draw(canvas, area),
        Tab::Map => map::draw(canvas, area),
        Tab::Objects => objects::draw(canvas, area),
        Tab::Messages => messages::draw(canvas, area),
        Tab::Sky => sky::draw(canvas, area),
        Tab::Picture => picture::draw(canvas, area),
        Tab::Events => events::draw(canvas, area),
        Tab::Diff => diff::draw(canvas, area),
    }
    overlay::draw(canvas, body);
}

/// A large window has room for the map and the picture too.
fn main(canvas: &mut Canvas, area: Rect) {
    let large = area.width >= WIDE && area.height >= 30;
    let [top, bottom] =
        Layout::vertical([Percentage(if large { 45 } else { 58 }), Fill(1)]).areas(area);
    timeline::draw(canvas, top);
    let [bursts, decisions] = if large {
        let map = if area.width >= 150 { map::width(canvas.state) } else { 0 };
        let picture = u16::from(!matches!(canvas.picture, Picture::Off));
        let [lists, map, picture] =
            Layout::horizontal([Fill(1), Length(map), Fill(picture)]).areas(bottom);
        map::tiers(canvas, map);
        picture::pane(canvas, picture);
        Layout::vertical([Fill(1), Fill(2)]).areas(lists)
    } else {
        halves(bottom)
    };
    canvas.list(bursts, bursts::TITLE, List::Bursts);
    canvas.list(decisions, decisions::TITLE, List::Decisions);
}

fn halves(area: Rect) -> [Rect; 2] {
    Layout::horizontal([Fill(1), Fill(1)]).areas(area)
}

/// A list and the details of its selected row: beside it if there is room, and otherwise below.
fn list_and_details(area: Rect) -> [Rect; 2] {
    if area.width >= WIDE { halves(area) } else { Layout::vertical([Fill(1), Fill(1)]).areas(area) }
}

/// Splits the second area of [`list_and_details`] the other way.
fn two_details(whole: Rect, details: Rect) -> [Rect; 2] {
    match whole.width >= WIDE {
        true => Layout::vertical([Fill(1), Fill(1)]).areas(details),
        false => halves(details),
    }
}
