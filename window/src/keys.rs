//! What each key does.

use acreplay_replayer::Landmark;
use acreplay_sim::FrameNumber;
use acreplay_workbench::{Direction, Goal, Mark, State};
use egui::{Context, Event, Key, Modifiers};
use glam::{Vec2, Vec3};

use crate::painting::Layout;
use crate::viewer::Viewer;

pub(crate) const HELP: &[(&str, &str)] = &[
    ("Space", "play or pause"),
    ("Left, Right", "a frame; Shift a second; Ctrl a stride"),
    ("Home, End", "the first and the last frame"),
    ("[  ]", "slower, faster"),
    ("+  -", "zoom the timeline"),
    ("G", "go to a frame, time or landmark"),
    ("B  T  R", "next burst, teleport, rehydration"),
    ("F  N", "first difference, next difference"),
    ("P", "next screenshot; Shift goes back"),
    ("W A S D, Q E", "fly; Shift is faster"),
    ("Drag, wheel", "look around; flying speed"),
    ("Click", "why this pixel"),
    ("C", "the next camera that follows"),
    ("V  X", "the next layout; the other run"),
    ("1 to 4, 5 to 8", "overlays; hide"),
    ("Ctrl-C, Y", "copy the view; copy the answer"),
    ("Backspace, Esc", "back; close the answer"),
    ("F5", "reopen the graphics device"),
];

const FLIGHT: [(Key, Vec3); 6] = [
    (Key::W, Vec3::Y),
    (Key::S, Vec3::NEG_Y),
    (Key::D, Vec3::X),
    (Key::A, Vec3::NEG_X),
    (Key::E, Vec3::Z),
    (Key::Q, Vec3::NEG_Z),
];
const DIGITS: [Key; 8] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8];
/// A stall must not throw the camera.
const LONGEST_STEP: f32 = 0.1;
const SPRINT: f32 = 5.0;

pub(crate) fn handle(context: &Context, viewer: &mut Viewer, state: &mut State) {
    if context.egui_wants_keyboard_input() {
        return;
    }
    for event in context.input(|input| input.events.clone()) {
        match event {
            Event::Copy => viewer.copy_view(state),
            Event::Key { key: Key::G, pressed: true, .. } => {
                // Or the letter would be the first of the moment.
                context.input_mut(|input| input.events.retain(|it| *it != Event::Text("g".into())));
                return context
                    .memory_mut(|memory| memory.request_focus(crate::panels::go_to_id()));
            }
            Event::Key { key, pressed: true, modifiers, .. } => {
                press(viewer, state, key, modifiers)
            }
            _ => {}
        }
    }
    let step = context.input(|input| {
        let held = FLIGHT.iter().filter(|it| input.key_down(it.0) || input.key_pressed(it.0));
        let speed = viewer.flight_speed * if input.modifiers.shift { SPRINT } else { 1.0 };
        let seconds = if input.modifiers.command { 0.0 } else { input.stable_dt.min(LONGEST_STEP) };
        held.map(|it| it.1).sum::<Vec3>().normalize_or_zero() * speed * seconds
    });
    if step != Vec3::ZERO {
        viewer.fly(state, step, Vec2::ZERO);
        context.request_repaint();
    }
}

fn press(viewer: &mut Viewer, state: &mut State, key: Key, modifiers: Modifiers) {
    state.notice = None;
    let direction = if modifiers.shift { Direction::Back } else { Direction::Forward };
    let picture = &mut viewer.options.picture;
    match key {
        Key::Space => state.play_or_pause(),
        Key::ArrowLeft | Key::ArrowRight => {
            let sign = if key == Key::ArrowLeft { -1 } else { 1 };
            match (modifiers.command, modifiers.shift) {
                (true, _) => state.stride(sign),
                (_, true) => state.step(sign * FrameNumber::PER_SECOND as i64),
                _ => state.step(sign),
            }
        }
        Key::Home => state.go_to(FrameNumber(0)),
        Key::End => state.head_for(Goal::End),
        Key::OpenBracket => state.cursor.change_speed(-1),
        Key::CloseBracket => state.cursor.change_speed(1),
        // With Ctrl, these scale the window's text.
        Key::Plus | Key::Equals if !modifiers.command => state.zoom(1),
        Key::Minus if !modifiers.command => state.zoom(-1),
        Key::B => state.jump(Mark::Landmark(Landmark::Burst), direction),
        Key::T => state.jump(Mark::Landmark(Landmark::Teleport), direction),
        Key::R => state.jump(Mark::Landmark(Landmark::Rehydration), direction),
        Key::N => state.jump(Mark::Difference, direction),
        Key::F => viewer.first_difference(state),
        Key::P => viewer.next_screenshot(state, direction),
        Key::C if !modifiers.command => state.next_camera(),
        Key::X => state.swap_sides(),
        Key::V => {
            let here = Layout::ALL.iter().position(|it| it.0 == viewer.layout).unwrap_or(0);
            viewer.layout = Layout::ALL[(here + 1) % Layout::ALL.len()].0;
        }
        Key::Y => viewer.copy_answer(state),
        Key::Backspace => viewer.go_back(state),
        Key::Escape => (viewer.why, state.overlay) = (None, None),
        Key::F5 => viewer.reset_devices(),
        _ => {
            let Some(digit) = DIGITS.iter().position(|it| *it == key) else { return };
            let overlays = picture.overlays.choices().count();
            if let Some((overlay, _)) = picture.overlays.choices().nth(digit) {
                picture.overlays.toggle(overlay);
            } else if let Some((hidden, _)) = picture.hidden.choices().nth(digit - overlays) {
                picture.hidden.toggle(hidden);
            }
        }
    }
}
