//! The picture, or two of them. Dragging looks around, and a click asks why.

use acreplay_render::Size;
use acreplay_workbench::State;
use egui::{
    Align2, Color32, CursorIcon, FontId, Painter, Pos2, Rect, Sense, TextureOptions, Ui, Vec2,
    pos2, vec2,
};

use super::BAD;
use crate::painting::{Layout, Painting};
use crate::viewer::Viewer;

const DEGREES_PER_POINT: f32 = 0.2;
const WHOLE: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));

pub(super) fn draw(ui: &mut Ui, viewer: &mut Viewer, state: &mut State) {
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
    let (area, scale) = (response.rect, ui.pixels_per_point());
    if response.dragged() && response.drag_delta() != Vec2::ZERO {
        let turn = response.drag_delta() * DEGREES_PER_POINT;
        viewer.fly(state, glam::Vec3::ZERO, glam::Vec2::new(turn.x, turn.y));
    }
    let wheel =
        if response.hovered() { ui.input(|input| input.smooth_scroll_delta.y) } else { 0.0 };
    if wheel != 0.0 {
        viewer.flight_speed = (viewer.flight_speed * (wheel / 200.0).exp()).clamp(1.0, 500.0);
        state.notice = Some(format!("flying at {:.0} m/s", viewer.flight_speed));
    }

    let places = show(ui, &painter, viewer, state);
    if let Some((pointer, painting)) =
        response.interact_pointer_pos().filter(|_| response.clicked()).zip(viewer.painting.as_ref())
        && let Some(image) = places.iter().rposition(|(_, visible)| visible.contains(pointer))
    {
        let (size, place) = (painting.order.options.size, places[image].0);
        let pixel = |offset: f32, length: f32, pixels: u32| {
            ((offset * (pixels as f32 / length)) as u32).min(pixels - 1)
        };
        let offset = pointer - place.min;
        let at = [
            pixel(offset.x, place.width(), size.width()),
            pixel(offset.y, place.height(), size.height()),
        ];
        viewer.click(state, image, at);
    }

    let room = slots(area, viewer.layout_now(state))[0].size() * scale;
    let [width, height] = [room.x, room.y].map(|pixels| (pixels as u32).min(Size::LIMIT));
    if let Some(size) = Size::new(width, height) {
        viewer.order(state, size);
    }
}

/// Where each of two pictures may go.
fn slots(area: Rect, layout: Layout) -> [Rect; 2] {
    let half = (area.width() / 2.0).floor() - 1.0;
    match layout {
        Layout::SideBySide => {
            [area.with_max_x(area.left() + half), area.with_min_x(area.right() - half)]
        }
        _ => [area; 2],
    }
}

/// In the middle of its slot, on whole pixels, and unscaled if it was drawn for that slot.
fn fitted(size: Size, slot: Rect, scale: f32) -> Rect {
    let (pixels, room) =
        (vec2(size.width() as f32, size.height() as f32), (slot.size() * scale).floor());
    let shown = (pixels * (room / pixels).min_elem()).round();
    let corner = (slot.min.to_vec2() * scale + (room - shown) / 2.0).round();
    Rect::from_min_size((corner / scale).to_pos2(), shown / scale)
}

/// Returns each image's place, and the part of that which is visible.
fn show(ui: &mut Ui, painter: &Painter, viewer: &mut Viewer, state: &State) -> Vec<(Rect, Rect)> {
    let area = painter.clip_rect();
    let Some(painting) = &viewer.painting else {
        let (words, color) =
            viewer.failure.clone().map_or(("Drawing…".to_owned(), Color32::GRAY), |it| (it, BAD));
        let words = painter.layout(words, FontId::proportional(16.0), color, area.width() * 0.8);
        painter.galley(area.center() - words.size() / 2.0, words, color);
        return Vec::new();
    };
    if viewer.textures.is_empty() {
        let load = |image| {
            ui.ctx().load_texture("picture", egui::ImageData::Color(image), TextureOptions::LINEAR)
        };
        viewer.textures = painting.images.iter().cloned().map(load).collect();
    }
    let (order, mut places) = (painting.order, Vec::new());
    let names = names(painting, viewer, state);
    for (number, (texture, slot)) in
        viewer.textures.iter().zip(slots(area, order.layout)).enumerate()
    {
        let place = fitted(order.options.size, slot, ui.pixels_per_point());
        let mut visible = place;
        if number == 1 && order.layout == Layout::Wipe {
            visible.min.x = wipe(ui, &mut viewer.wipe, place);
        }
        painter.with_clip_rect(visible).image(texture.id(), place, WHOLE, Color32::WHITE);
        if visible != place {
            painter.vline(visible.left(), place.y_range(), (2.0, Color32::WHITE));
        }
        if let Some(name) = names.get(number) {
            let words =
                painter.layout_no_wrap(name.clone(), FontId::proportional(14.0), Color32::WHITE);
            let align = if number == 0 { Align2::LEFT_TOP } else { Align2::RIGHT_TOP };
            let plate = align.align_size_within_rect(words.size(), place.shrink(6.0));
            painter.rect_filled(plate.expand(3.0), 3.0, Color32::from_black_alpha(170));
            painter.galley(plate.min, words, Color32::WHITE);
        }
        places.push((place, visible));
    }
    places
}

/// Lets the wipe be dragged, and returns where it is.
fn wipe(ui: &mut Ui, share: &mut f32, place: Rect) -> f32 {
    let x = place.left() + *share * place.width();
    let handle = ui.interact(
        Rect::from_x_y_ranges(x - 8.0..=x + 8.0, place.y_range()),
        ui.scope_id().with("wipe"),
        Sense::DRAG,
    );
    if let Some(pointer) =
        handle.on_hover_cursor(CursorIcon::ResizeHorizontal).interact_pointer_pos()
    {
        *share = ((pointer.x - place.left()) / place.width()).clamp(0.0, 1.0);
    }
    place.left() + *share * place.width()
}

/// What is written on each image. One run alone needs no name.
fn names(painting: &Painting, viewer: &Viewer, state: &State) -> Vec<String> {
    let mut names = Vec::from_iter(state.sides().map(|side| side.name.clone()));
    if state.swapped != painting.order.swapped {
        names.reverse();
    }
    if let Some(client) = viewer.options.client.as_ref().filter(|_| !viewer.screenshots.is_empty())
    {
        names = vec!["the model".to_owned(), format!("{}, run {:?}", client.client, client.name)];
    }
    match (&names[..], painting.moved) {
        ([first, second], Some(moved)) => {
            vec![format!("{first} against {second}: {:.2}% of pixels differ", moved * 100.0)]
        }
        ([_], _) => Vec::new(),
        _ => names,
    }
}
