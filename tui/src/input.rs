//! What each key and each mouse action does.

use acreplay_pictures::pixel_content;
use acreplay_replayer::Landmark;
use acreplay_sim::FrameNumber;
use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

use crate::painter::Picture;
use crate::view::Places;
use acreplay_workbench::{Direction, Goal, Mark, Overlay, State, Tab, Target, search};

const SECOND: i64 = FrameNumber::PER_SECOND as i64;
const SHEET_PAGE: isize = 10;
const LONGEST_TEXT: usize = 100;

/// True if the screen is stale.
pub(crate) fn handle(state: &mut State, places: &Places, picture: &Picture, event: &Event) -> bool {
    match event {
        // Windows reports releases too.
        Event::Key(key) if key.kind != KeyEventKind::Release => {
            state.notice = None;
            press(state, places, *key);
            true
        }
        Event::Mouse(mouse) => point(state, places, picture, *mouse),
        event => matches!(event, Event::Resize(..)),
    }
}

fn press(state: &mut State, places: &Places, key: KeyEvent) {
    // AltGr, which some keyboards need for `[` and `]`, arrives on Windows as Ctrl with Alt.
    let control =
        key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT);
    let code = match key.code {
        KeyCode::Char('c') if control => return state.quit = true,
        KeyCode::Char('l') if control => return state.needs_clearing = true,
        KeyCode::Char('d' | 'f') if control => KeyCode::PageDown,
        KeyCode::Char('u' | 'b') if control => KeyCode::PageUp,
        KeyCode::Char('h') if control => KeyCode::Backspace,
        KeyCode::Char('j') if control => KeyCode::Enter,
        KeyCode::Char(_) if control => return,
        code => code,
    };
    let code = match (code, state.overlay.is_none()) {
        (KeyCode::Left, true) if control => KeyCode::Char('<'),
        (KeyCode::Right, true) if control => KeyCode::Char('>'),
        (KeyCode::Left, true) if key.modifiers.contains(KeyModifiers::SHIFT) => KeyCode::Char('H'),
        (KeyCode::Right, true) if key.modifiers.contains(KeyModifiers::SHIFT) => KeyCode::Char('L'),
        _ => code,
    };
    match state.overlay {
        None => press_on_tab(state, places, code),
        Some(_) => press_on_overlay(state, places, code),
    }
}

/// How many rows a key moves a selection.
fn rows_for(code: KeyCode, page: isize) -> Option<isize> {
    Some(match code {
        KeyCode::Up | KeyCode::Char('k') => -1,
        KeyCode::Down | KeyCode::Char('j') => 1,
        KeyCode::PageUp => -page,
        KeyCode::PageDown => page,
        KeyCode::Char('g') => -isize::MAX,
        KeyCode::Char('G') => isize::MAX,
        _ => return None,
    })
}

fn press_on_tab(state: &mut State, places: &Places, code: KeyCode) {
    if let Some(rows) = rows_for(code, places.page_of(state.focus())) {
        return state.move_selection(state.focus(), rows);
    }
    match code {
        KeyCode::Left | KeyCode::Char('h') => state.step(-1),
        KeyCode::Right | KeyCode::Char('l') => state.step(1),
        KeyCode::Char('H') => state.step(-SECOND),
        KeyCode::Char('L') => state.step(SECOND),
        KeyCode::Char('<' | ',') => state.stride(-1),
        KeyCode::Char('>' | '.') => state.stride(1),
        KeyCode::Home => state.go_to(FrameNumber(0)),
        KeyCode::End => state.head_for(Goal::End),
        KeyCode::Char(' ' | 'p') => state.play_or_pause(),
        KeyCode::Char('[') => state.cursor.change_speed(-1),
        KeyCode::Char(']') => state.cursor.change_speed(1),
        KeyCode::Char('+' | '=') => state.zoom(1),
        KeyCode::Char('-' | '_') => state.zoom(-1),
        KeyCode::Tab => state.move_focus(Direction::Forward),
        KeyCode::BackTab => state.move_focus(Direction::Back),
        KeyCode::Char(key @ '0'..='9') => state.show_tab(key),
        KeyCode::Enter => state.follow_selected(),
        KeyCode::Backspace => state.go_back(),
        KeyCode::Esc => state.clear_filter(),
        KeyCode::Char('/') => state.overlay = Some(search::open(&state.side, String::new())),
        KeyCode::Char('f') => {
            let text = state.selections.messages_where.clone().unwrap_or_default();
            state.overlay = Some(Overlay::Filter { text });
        }
        KeyCode::Char(':') => state.overlay = Some(Overlay::GoTo { text: String::new() }),
        KeyCode::Char('?') | KeyCode::F(1) => state.overlay = Some(Overlay::Help { scroll: 0 }),
        KeyCode::Char('c') => state.next_camera(),
        KeyCode::Char('x') => state.swap_sides(),
        KeyCode::Char('q' | 'Q') => state.quit = true,
        KeyCode::Char(letter) => jump(state, letter),
        _ => {}
    }
}

fn jump(state: &mut State, letter: char) {
    let mark = match letter.to_ascii_lowercase() {
        'b' => Mark::Landmark(Landmark::Burst),
        't' => Mark::Landmark(Landmark::Teleport),
        's' => Mark::Landmark(Landmark::Sync),
        'r' => Mark::Decision,
        'd' => Mark::Difference,
        'e' => Mark::Event,
        _ => return,
    };
    state.jump(mark, if letter.is_lowercase() { Direction::Forward } else { Direction::Back });
}

/// False if the key is not one that edits text.
fn edit(text: &mut String, code: KeyCode) -> bool {
    match code {
        KeyCode::Char(letter) => text.extend((text.len() < LONGEST_TEXT).then_some(letter)),
        KeyCode::Backspace => drop(text.pop()),
        _ => return false,
    }
    true
}

fn press_on_overlay(state: &mut State, places: &Places, code: KeyCode) {
    let Some(overlay) = &mut state.overlay else { return };
    let rows = rows_for(code, SHEET_PAGE);
    match (overlay, code) {
        (_, KeyCode::Esc) => state.overlay = None,
        (Overlay::GoTo { text }, KeyCode::Enter) => {
            let typed = (!text.trim().is_empty()).then(|| text.parse());
            state.overlay = None;
            match typed {
                Some(Ok(moment)) => {
                    state.remember();
                    state.head_for(Goal::Moment(moment));
                }
                Some(Err(error)) => state.notice = Some(format!("{error}")),
                None => {}
            }
        }
        (Overlay::Filter { text }, KeyCode::Enter) => {
            let text = std::mem::take(text);
            state.overlay = None;
            state.filter_messages(&text);
        }
        (Overlay::GoTo { text } | Overlay::Filter { text }, _) => drop(edit(text, code)),
        (Overlay::Why(sheet) | Overlay::Search { found: sheet, .. }, KeyCode::Enter) => {
            if let Some(target) = sheet.target() {
                state.follow(target);
            }
        }
        (Overlay::Search { text, found }, _) => {
            if edit(text, code) {
                state.overlay = Some(search::open(&state.side, std::mem::take(text)));
            } else {
                found.move_selection(rows.unwrap_or(0));
            }
        }
        (_, KeyCode::Char('q' | 'Q')) => state.quit = true,
        (Overlay::Why(_), KeyCode::Backspace) => state.go_back(),
        (Overlay::Why(sheet), _) if rows.is_some() => sheet.move_selection(rows.unwrap_or(0)),
        (Overlay::Help { scroll }, _) if rows.is_some() => {
            *scroll = scroll.saturating_add_signed(rows.unwrap_or(0)).min(places.help_overflow);
        }
        (Overlay::Help { .. }, KeyCode::Char('?') | KeyCode::Enter | KeyCode::Backspace) => {
            state.overlay = None;
        }
        // Any other key closes it and does what it always does.
        _ => {
            state.overlay = None;
            press_on_tab(state, places, code);
        }
    }
}

fn point(state: &mut State, places: &Places, picture: &Picture, mouse: MouseEvent) -> bool {
    let at = Position::new(mouse.column, mouse.row);
    match mouse.kind {
        MouseEventKind::ScrollUp => scroll(state, places, at, -1),
        MouseEventKind::ScrollDown => scroll(state, places, at, 1),
        MouseEventKind::Down(MouseButton::Left) => {
            state.notice = None;
            click(state, places, picture, at);
        }
        MouseEventKind::Drag(MouseButton::Left) if state.overlay.is_none() => {
            let Some(frame) = places.frame_at(at) else { return false };
            state.go_to(frame);
        }
        _ => return false,
    }
    true
}

fn scroll(state: &mut State, places: &Places, at: Position, steps: isize) {
    if state.overlay.is_some() {
        press_on_overlay(state, places, if steps < 0 { KeyCode::Up } else { KeyCode::Down });
    } else if let Some((list, _)) = places.row_at(at) {
        state.set_focus(list);
        state.move_selection(list, steps);
    } else if places.frame_at(at).is_some() {
        state.zoom(-steps as i32);
    }
}

fn click(state: &mut State, places: &Places, picture: &Picture, at: Position) {
    if state.overlay.is_some() {
        match places.entries.iter().find(|(area, _)| area.contains(at)) {
            Some((_, target)) => state.follow(*target),
            None if places.overlay.contains(at) => {}
            None => state.overlay = None,
        }
    } else if let Some((_, tab)) = places.tabs.iter().find(|(area, _)| area.contains(at)) {
        state.tab = *tab;
    } else if let Some(frame) = places.frame_at(at) {
        state.go_to(frame);
    } else if let Some((list, row)) = places.row_at(at) {
        let rows = state.rows(list);
        let (exists, again) = (row < rows.len, state.selected(list) == Some(row));
        let on_it = rows.frame(row).is_none_or(|frame| frame == state.frame());
        drop(rows);
        if again && on_it && state.focus() == list {
            return state.follow_selected();
        }
        state.set_focus(list);
        if exists {
            state.select(list, row);
        }
    } else if let Some(area) = places.picture.filter(|area| area.contains(at)) {
        match picture.shown_at(at.x - area.x, at.y - area.y) {
            Some(shown) => state.follow(Target::WhyPixel(pixel_content(shown))),
            None => state.tab = Tab::Picture,
        }
    }
}
