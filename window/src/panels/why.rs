//! The latest answer: a chain of causes whose steps lead to their frames.

use acreplay_workbench::{Entry, State, Tone};
use egui::{CursorIcon, Label, RichText, Sense, Ui};

use super::ACCENT;
use crate::viewer::Viewer;

pub(super) fn draw(ui: &mut Ui, viewer: &mut Viewer, state: &mut State) {
    ui.separator();
    let Some(sheet) = viewer.why.clone() else {
        ui.weak(
            "Click a pixel or an object to ask why. Fly with W A S D, and drag to look around.",
        );
        ui.separator();
        return;
    };
    ui.horizontal(|ui| {
        ui.strong(&sheet.title);
        if ui.small_button("Copy").clicked() {
            viewer.copy_answer(state);
        }
        if state.can_go_back() && ui.small_button("Back").clicked() {
            viewer.go_back(state);
        }
        if ui.small_button("Close").clicked() {
            (viewer.why, state.overlay) = (None, None);
        }
    });
    for Entry { margin, text, tone, target } in
        sheet.entries.iter().filter(|it| !it.text.is_empty())
    {
        let text = RichText::new(text.replace(char::is_control, " "));
        let text = match tone {
            Tone::Plain => text,
            Tone::Strong => text.strong(),
            Tone::Faint => text.weak(),
            Tone::Accent => text.color(ACCENT),
        };
        ui.horizontal_top(|ui| {
            if !margin.is_empty() {
                ui.label(RichText::new(margin).font(egui::FontId::monospace(10.5)).weak());
            }
            let step = ui.add(Label::new(text).wrap().selectable(false).sense(Sense::CLICK));
            if let Some(target) = *target
                && step.on_hover_cursor(CursorIcon::PointingHand).clicked()
            {
                viewer.follow(state, target);
            }
        });
    }
    ui.separator();
}
