//! The parts of the window, one file each.

mod controls;
mod objects;
mod picture;
mod timeline;
mod transport;
mod why;

use acreplay_workbench::State;
use egui::{CentralPanel, CollapsingHeader, Color32, Panel, ScrollArea, Ui};

pub(crate) use self::transport::go_to_id;
use crate::keys;
use crate::viewer::Viewer;

const ACCENT: Color32 = Color32::from_rgb(110, 200, 255);
const WARNING: Color32 = Color32::from_rgb(255, 200, 90);
const BAD: Color32 = Color32::from_rgb(255, 110, 100);
const SIDE_WIDTH: f32 = 380.0;

pub(crate) fn draw(ui: &mut Ui, viewer: &mut Viewer, state: &mut State) {
    keys::handle(ui.ctx(), viewer, state);
    Panel::bottom("time").show(ui, |ui| {
        transport::draw(ui, viewer, state);
        timeline::draw(ui, viewer, state);
        transport::remarks(ui, viewer, state);
    });
    Panel::right("side").default_size(SIDE_WIDTH).min_size(220.0).show(ui, |ui| {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let section = |title: &str, is_open| CollapsingHeader::new(title).default_open(is_open);
            section("View", true).show_unindented(ui, |ui| controls::draw(ui, viewer, state));
            why::draw(ui, viewer, state);
            section("Objects", true).show_unindented(ui, |ui| objects::draw(ui, viewer, state));
            section("Keys", false).show_unindented(ui, controls::help);
        });
    });
    CentralPanel::no_frame().show(ui, |ui| picture::draw(ui, viewer, state));
}
