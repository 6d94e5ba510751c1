//! The camera, the overlays, and how two runs are shown.

use acreplay_render::{Camera, Profile};
use acreplay_workbench::{Direction, State};
use egui::{Grid, RichText, Ui};
use glam::{Vec2, Vec3};

use super::ACCENT;
use crate::keys::HELP;
use crate::painting::Layout;
use crate::viewer::Viewer;

fn row(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal_wrapped(|ui| {
        ui.add_sized([52.0, 18.0], egui::Label::new(RichText::new(name).weak()));
        contents(ui);
    });
}

pub(super) fn draw(ui: &mut Ui, viewer: &mut Viewer, state: &mut State) {
    row(ui, "Camera", |ui| {
        for camera in [Camera::Follow, Camera::Wide, Camera::Ground, Camera::Top] {
            ui.selectable_value(&mut state.camera, camera, camera.to_string());
        }
        if ui.selectable_label(matches!(state.camera, Camera::Fixed(_)), "free").clicked() {
            viewer.fly(state, Vec3::ZERO, Vec2::ZERO);
        }
    });
    let picture = &mut viewer.options.picture;
    row(ui, "Profile", |ui| {
        for profile in [Profile::Faithful, Profile::Enhanced] {
            ui.selectable_value(&mut picture.profile, profile, profile.to_string());
        }
    });
    row(ui, "Mark", |ui| {
        for (overlay, is_on) in picture.overlays.choices() {
            if ui.selectable_label(is_on, overlay.to_string()).clicked() {
                picture.overlays.toggle(overlay);
            }
        }
    });
    row(ui, "Hide", |ui| {
        for (hidden, is_on) in picture.hidden.choices() {
            if ui.selectable_label(is_on, hidden.to_string()).clicked() {
                picture.hidden.toggle(hidden);
            }
        }
    });
    if viewer.can_compare(state) {
        row(ui, "Compare", |ui| {
            for (layout, name) in Layout::ALL {
                ui.selectable_value(&mut viewer.layout, layout, name);
            }
        });
    }
    ui.horizontal_wrapped(|ui| {
        if ui.button("Copy as a render command").clicked() {
            viewer.copy_view(state);
        }
        if state.difference_frames().is_some() && ui.button("First difference").clicked() {
            viewer.first_difference(state);
        }
        if state.other.is_some() && ui.button("Other run").clicked() {
            state.swap_sides();
        }
        if !viewer.screenshots.is_empty() && ui.button("Next screenshot").clicked() {
            viewer.next_screenshot(state, Direction::Forward);
        }
    });
}

pub(super) fn help(ui: &mut Ui) {
    Grid::new("keys").show(ui, |ui| {
        for (keys, does) in HELP {
            ui.colored_label(ACCENT, *keys);
            ui.label(*does);
            ui.end_row();
        }
    });
}
