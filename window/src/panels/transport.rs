//! The buttons that move the cursor, and the line of remarks.

use acreplay_replayer::index::Progress;
use acreplay_replayer::loss;
use acreplay_sim::FrameNumber;
use acreplay_workbench::{Goal, State};
use egui::{Id, Key, Label, RichText, TextEdit, Ui};

use super::{BAD, WARNING};
use crate::viewer::Viewer;

/// Its label, its hint and what it does.
type Button = (&'static str, &'static str, fn(&mut State));

pub(crate) fn go_to_id() -> Id {
    Id::unique("go to")
}

pub(super) fn draw(ui: &mut Ui, viewer: &mut Viewer, state: &mut State) {
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        let play = if state.cursor.is_playing() { "Pause" } else { "Play" };
        let buttons: [Button; 7] = [
            ("Start", "The first frame (Home)", |state| state.go_to(FrameNumber(0))),
            ("-1", "A frame back (Left)", |state| state.step(-1)),
            (play, "Play or pause (Space)", State::play_or_pause),
            ("+1", "A frame on (Right)", |state| state.step(1)),
            ("End", "The last frame (End)", |state| state.head_for(Goal::End)),
            ("Slower", "[", |state| state.cursor.change_speed(-1)),
            ("Faster", "]", |state| state.cursor.change_speed(1)),
        ];
        for (label, hint, act) in buttons {
            if ui
                .add(egui::Button::new(label).min_size(egui::vec2(46.0, 0.0)))
                .on_hover_text(hint)
                .clicked()
            {
                act(state);
            }
        }
        let field = TextEdit::singleline(&mut viewer.go_to)
            .id(go_to_id())
            .hint_text("go to 3m10s, burst:1");
        if ui.add(field.desired_width(150.0)).lost_focus()
            && ui.input(|it| it.key_pressed(Key::Enter))
        {
            match std::mem::take(&mut viewer.go_to).parse() {
                Ok(moment) => state.head_for(Goal::Moment(moment)),
                Err(error) => state.notice = Some(format!("{error}")),
            }
        }
        let (frame, last) = (state.frame(), state.side.index.window().end.0.saturating_sub(1));
        let place =
            format!("frame {frame} of {last}  {}  {}x", frame.clock(), state.cursor.speed());
        ui.label(RichText::new(place).monospace().strong());
        if let Some(side) = state.sides().find(|side| side.is_reading()) {
            let (done, all) = (side.index.indexed().end.0, side.index.window().end.0);
            ui.colored_label(WARNING, format!("indexing {}%", done * 100 / all.max(1)));
        }
    });
}

/// Always one line, so that the picture keeps its size.
pub(super) fn remarks(ui: &mut Ui, viewer: &Viewer, state: &State) {
    let stopped = state.sides().find_map(|side| match side.index.progress() {
        Progress::Stopped(cause) => Some(format!("indexing stopped: {cause}")),
        _ => None,
    });
    let caveat = state.sides().find_map(|side| side.replayer.content_origin().caveat());
    let warnings = Vec::from_iter(
        caveat.map(str::to_owned).into_iter().chain(loss::warning(state.side.index.losses())),
    );
    let remark = match (&state.notice, viewer.failure.clone().or(stopped)) {
        (Some(notice), _) => RichText::new(notice).strong(),
        (_, Some(failure)) => RichText::new(failure.replace('\n', " ")).color(BAD),
        _ if !warnings.is_empty() => RichText::new(warnings.join("; ")).color(WARNING),
        _ => {
            let (name, replayer) = (&state.side.name, &state.side.replayer);
            RichText::new(format!(
                "{name}: {}, {} rules",
                replayer.content_origin(),
                replayer.settings().rules
            ))
            .weak()
        }
    };
    ui.add(Label::new(remark).truncate());
}
