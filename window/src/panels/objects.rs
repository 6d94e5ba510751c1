//! Every object of the session, and whether it is drawn at the cursor.

use acreplay_sim::{Owner, Presence};
use acreplay_workbench::{State, words};
use egui::{Align, Button, Layout, RichText, ScrollArea, TextEdit, Ui};

use super::WARNING;
use crate::viewer::Viewer;

const HEIGHT: f32 = 260.0;

pub(super) fn draw(ui: &mut Ui, viewer: &mut Viewer, state: &mut State) {
    let filter = TextEdit::singleline(&mut viewer.object_filter).hint_text("a name or a guid");
    ui.add(filter.desired_width(f32::INFINITY));
    state.settle();
    let (index, wanted) = (&state.side.index, viewer.object_filter.trim().to_lowercase());
    let name = |guid| words::owner(index, Owner::Object(guid)).replace(char::is_control, " ");
    let all = index.catalog().objects().iter().map(|object| object.guid);
    let listed = Vec::from_iter(
        all.filter(|it| wanted.is_empty() || name(*it).to_lowercase().contains(&wanted)),
    );
    let (mut chosen, row_height) = (None, ui.spacing().interact_size.y);
    let list =
        ScrollArea::vertical().id_salt("objects").max_height(HEIGHT).auto_shrink([false, true]);
    list.show_rows(ui, row_height, listed.len(), |ui, rows| {
        for &guid in &listed[rows] {
            let is_behind = viewer
                .painting
                .as_ref()
                .is_some_and(|it| it.stats.behind_portals.contains(&Owner::Object(guid)));
            let presence = match state.side.simulation.object(guid).map(|it| it.presence) {
                None => RichText::new("not known now").weak(),
                Some(Presence::Drawn | Presence::Placeholder) if is_behind => {
                    RichText::new("behind portals")
                }
                Some(Presence::Drawn) => RichText::new("drawn"),
                Some(Presence::Placeholder) => RichText::new("placeholder"),
                Some(_) => RichText::new("not drawn").color(WARNING),
            };
            ui.horizontal(|ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.label(presence);
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        let row =
                            Button::selectable(viewer.chosen_object == Some(guid), name(guid));
                        if ui.add(row.truncate()).clicked() {
                            chosen = Some(guid);
                        }
                    });
                });
            });
        }
    });
    if let Some(guid) = chosen {
        viewer.choose_object(state, guid);
    }
}
