//! The cursor's frame as the renderer draws it, and what is in it.

use acreplay_pictures::pixel_content;
use acreplay_replayer::why::PixelContent;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use ratatui_image::Image;

use crate::painter::{Cells, Picture};
use crate::view::{Canvas, Lines, text, theme};
use acreplay_workbench::{List, State};

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let width = (area.width / 3).min(44);
    let [picture, list] = Layout::horizontal([Fill(1), Length(width)]).areas(area);
    pane(canvas, picture);
    canvas.list(list, "In view", List::Shown);
}

pub(super) fn pane(canvas: &mut Canvas, area: Rect) {
    let state = canvas.state;
    let note = match canvas.picture {
        Picture::Ready(painting) => {
            format!("{} camera · frame {}", state.camera, painting.order.frame)
        }
        _ => String::new(),
    };
    let inside = canvas.pane(area, "Picture", &note, false);
    canvas.places.picture = Some(inside);
    match canvas.picture {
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

pub(super) fn lines(state: &State) -> Lines<'_> {
    let line = |row: usize, _| {
        let (shown, share) = state.in_view.contents[row];
        let owner =
            shown.owner.map(|owner| text::owner(&state.side.index, owner)).unwrap_or_default();
        let (words, style) = match pixel_content(shown) {
            PixelContent::Particle(_) => (format!("particles of {owner}"), theme::EMITTERS),
            PixelContent::Model(_) => (owner, theme::PLAIN),
            PixelContent::Room(cell) => (format!("room {cell}"), theme::GOOD),
            PixelContent::Land(block) => (format!("land {block}"), theme::GOOD),
            PixelContent::Water(block) => (format!("water {block}"), theme::TRAFFIC),
            PixelContent::Grid => ("grid".to_owned(), theme::FAINT),
            _ => ("background".to_owned(), theme::FAINT),
        };
        let percent = if share < 0.01 { "<1".to_owned() } else { format!("{:.0}", share * 100.0) };
        Line::from_iter([
            Span::styled(format!("{percent:>3}% "), theme::FAINT),
            Span::styled(words, style),
        ])
    };
    Lines::new(line).or_else_say("")
}
