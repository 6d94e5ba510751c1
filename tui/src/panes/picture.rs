//! The cursor's frame as the renderer draws it, and what is in it.

use acreplay_render::{Region, Shown};
use acreplay_replayer::why::Sight;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use ratatui_image::Image;

use crate::painter::{Cells, Painting, Picture};
use crate::state::{List, State, Target};
use crate::view::{Canvas, Rows, text, theme};

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let width = (area.width / 3).min(44);
    let [picture, list] = Layout::horizontal([Fill(1), Length(width)]).areas(area);
    pane(canvas, picture);
    canvas.list(list, "In view", List::Shown);
}

pub(super) fn pane(canvas: &mut Canvas, area: Rect) {
    let state = canvas.state;
    let note = match &state.picture {
        Picture::Ready(painting) => {
            format!("{} camera · frame {}", state.camera, painting.order.frame)
        }
        _ => String::new(),
    };
    let inside = canvas.pane(area, "Picture", &note, false);
    canvas.places.picture = Some(inside);
    match &state.picture {
        Picture::Ready(painting) if painting.order.size == inside.as_size() => {
            match &painting.cells {
                // Real pixels lie over the text, and would hide whatever is open.
                Cells::Pixels(_) if state.overlay.is_some() => {}
                Cells::Pixels(image) | Cells::Blocks(image) => {
                    Image::new(image).render(inside, canvas.buffer)
                }
                Cells::Text(lines) => {
                    canvas.lines(inside, lines.iter().map(|line| line.as_str().into()))
                }
            }
        }
        Picture::Failed(cause) => {
            canvas.paragraph(inside, &text::capitalised(cause), theme::WARNING)
        }
        Picture::Off => {
            canvas.paragraph(inside, "Pictures are off (--graphics off).", theme::FAINT)
        }
        _ => canvas.paragraph(inside, "Drawing…", theme::FAINT),
    }
}

fn sight(shown: Shown) -> Sight {
    let land = if shown.region == Region::Water { Sight::Water } else { Sight::Land };
    (shown.emitter.map(Sight::Particle))
        .or(shown.owner.map(Sight::Model))
        .or(shown.cell.map(Sight::Room))
        .or(shown.landblock.map(land))
        .unwrap_or(Sight::Background)
}

fn painting(state: &State) -> Option<&Painting> {
    match &state.picture {
        Picture::Ready(painting) => Some(painting),
        _ => None,
    }
}

pub(crate) fn target_at(state: &State, column: u16, row: u16) -> Option<Target> {
    Some(Target::WhySight(sight(painting(state)?.shown_at(column, row)?)))
}

pub(super) fn rows(state: &State) -> Rows<'_> {
    let contents = painting(state).map_or(&[][..], |painting| &painting.contents);
    let line = |row: usize, _| {
        let (shown, share) = contents[row];
        let owner =
            shown.owner.map(|owner| text::owner(&state.side.index, owner)).unwrap_or_default();
        let (words, style) = match sight(shown) {
            Sight::Particle(_) => (format!("particles of {owner}"), theme::EMITTERS),
            Sight::Model(_) => (owner, theme::PLAIN),
            Sight::Room(cell) => (format!("room {cell}"), theme::GOOD),
            Sight::Land(block) => (format!("land {block}"), theme::GOOD),
            Sight::Water(block) => (format!("water {block}"), theme::TRAFFIC),
            _ => ("background".to_owned(), theme::FAINT),
        };
        let percent = if share < 0.01 { "<1".to_owned() } else { format!("{:.0}", share * 100.0) };
        Line::from_iter([
            Span::styled(format!("{percent:>3}% "), theme::FAINT),
            Span::styled(words, style),
        ])
    };
    Rows::new(contents.len(), line)
        .leading_to(|row| Some(Target::WhySight(sight(contents[row].0))))
        .or_else_say("")
}
