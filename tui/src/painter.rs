//! Has the cursor's frame drawn, and turns it into what the terminal can show.

use std::collections::BTreeMap;

use acreplay_render::{self as render, Backend, Camera, IdBuffer, Pixels, Shown};
use acreplay_sim::FrameNumber;
use image::imageops::FilterType;
use image::{DynamicImage, RgbaImage};
use ratatui::layout::Size;
use ratatui_image::Resize;
use ratatui_image::picker::cap_parser::QueryStdioOptions;
use ratatui_image::picker::{Picker, ProtocolType};
use ratatui_image::protocol::Protocol;
use ratatui_image::protocol::halfblocks::Halfblocks;

use crate::Error;
use acreplay_workbench::{PictureThread, Renderers, Snapshot, State, Tab};

/// Pixels drawn for each character cell, and then averaged, where a cell shows only two.
const COARSE_CELL: (u32, u32) = (6, 12);
/// Keeps a software renderer quick in a very large window.
const WIDEST: u32 = 1600;
const ANSWER_MILLIS: i32 = 500;

/// How pictures reach the terminal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive, parse_err_ty = StaticStr, parse_err_fn = unknown_graphics)]
#[non_exhaustive]
pub enum Graphics {
    /// The best that the terminal says it can do.
    #[default]
    Auto,
    Kitty,
    Sixel,
    Iterm2,
    /// Coloured half blocks.
    Blocks,
    /// Shades of grey, which need no colour.
    Text,
    Off,
}

type StaticStr = &'static str;

fn unknown_graphics(_: &str) -> StaticStr {
    "expected one of auto, kitty, sixel, iterm2, blocks, text, off"
}

pub(crate) enum Picture {
    Pending,
    Off,
    Failed(String),
    Ready(Box<Painting>),
}

pub(crate) struct Painting {
    pub(crate) order: Order,
    pub(crate) cells: Cells,
    /// What it shows, with the share of the picture that each has. The largest first.
    pub(crate) contents: Vec<(Shown, f32)>,
    ids: Option<IdBuffer>,
    pixels: render::Size,
}

pub(crate) enum Cells {
    Pixels(Protocol),
    Blocks(Protocol),
    Text(Vec<String>),
}

/// All that a painting depends on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Order {
    pub(crate) frame: FrameNumber,
    pub(crate) size: Size,
    swapped: bool,
    camera: Camera,
    /// For the Picture tab. Otherwise it is a preview, in half blocks and without ids.
    full: bool,
}

impl Picture {
    /// What the middle of a character cell shows.
    pub(crate) fn shown_at(&self, column: u16, row: u16) -> Option<Shown> {
        let Self::Ready(painting) = self else { return None };
        let middle = |cell: u16, cells: u16, pixels: u32| {
            (u32::from(cell) * 2 + 1) * pixels / (u32::from(cells) * 2)
        };
        let Size { width, height } = painting.order.size;
        let x = middle(column, width, painting.pixels.width());
        painting.ids.as_ref()?.at(x, middle(row, height, painting.pixels.height()))
    }
}

enum Style {
    Text,
    Blocks,
    Pixels(Picker),
}

pub(crate) struct Painter {
    graphics: Graphics,
    asked: bool,
    /// For a terminal that takes real pixels.
    picker: Option<Picker>,
    thread: PictureThread<Picture>,
    latest: Option<Order>,
}

/// The protocol in which the terminal takes real pixels, if it has one.
pub fn ask_terminal_graphics() -> Option<String> {
    let mut painter = Painter::new(Graphics::Auto);
    painter.ask_terminal();
    Some(format!("{:?}", painter.picker?.protocol_type()).to_lowercase())
}

impl Painter {
    pub(crate) fn new(graphics: Graphics) -> Self {
        Self {
            graphics,
            asked: false,
            picker: None,
            thread: PictureThread::new(Backend::Auto),
            latest: None,
        }
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.thread.is_busy()
    }

    /// Finds out, once, what the terminal can show. It swallows keys until the terminal answers.
    pub(crate) fn ask_terminal(&mut self) {
        let forced = match self.graphics {
            _ if std::mem::replace(&mut self.asked, true) => return,
            // Whether anything gets through tmux depends on how it is set up.
            Graphics::Auto if std::env::var_os("TMUX").is_none() => None,
            Graphics::Kitty => Some(ProtocolType::Kitty),
            Graphics::Sixel => Some(ProtocolType::Sixel),
            Graphics::Iterm2 => Some(ProtocolType::Iterm2),
            _ => return,
        };
        let options = QueryStdioOptions { timeout_ms: ANSWER_MILLIS, ..Default::default() };
        let Ok(mut picker) = Picker::from_query_stdio_with_options(options) else { return };
        picker.set_protocol_type(forced.unwrap_or(picker.protocol_type()));
        self.picker = (picker.protocol_type() != ProtocolType::Halfblocks).then_some(picker);
    }

    /// Does nothing while a picture is being drawn: the screen that shows that one orders the next.
    pub(crate) fn order(&mut self, state: &mut State, size: Size) {
        let (frame, full) = (state.frame(), state.tab == Tab::Picture);
        let order = Order { frame, size, swapped: state.swapped, camera: state.camera, full };
        let has_room = size.width.min(size.height) > 0;
        if self.is_busy()
            || !has_room
            || self.graphics == Graphics::Off
            || self.latest == Some(order)
        {
            return;
        }
        let style = match self.picker.clone().filter(|_| full) {
            _ if self.graphics == Graphics::Text => Style::Text,
            picker => picker.map_or(Style::Blocks, Style::Pixels),
        };
        let Some(snapshot) = state.snapshot(false) else { return };
        self.thread.start(move |renderers| match paint(renderers, &snapshot, order, style) {
            Ok(painting) => Picture::Ready(Box::new(painting)),
            Err(cause) => Picture::Failed(cause),
        });
        self.latest = Some(order);
    }

    /// The picture that was ordered, once it is drawn.
    pub(crate) fn collect(&mut self) -> Result<Option<Picture>, Error> {
        self.thread.collect().ok_or(Error::Crashed("picture"))
    }
}

fn paint(
    renderers: &mut Renderers,
    snapshot: &Snapshot,
    order: Order,
    style: Style,
) -> Result<Painting, String> {
    let cell = match &style {
        Style::Pixels(picker) => {
            (picker.font_size().width.into(), picker.font_size().height.into())
        }
        _ => COARSE_CELL,
    };
    let (width, height) =
        (u32::from(order.size.width) * cell.0, u32::from(order.size.height) * cell.1);
    let shrink = width.max(height).div_ceil(WIDEST).max(1);
    let mut options = render::Options::default();
    options.size = render::Size::new(width / shrink, height / shrink).unwrap_or_default();
    (options.camera, options.ids) = (order.camera, order.full);
    let picture = renderers.draw(snapshot, &options, false).map_err(|error| error.to_string())?;
    let cells = encode(&picture.pixels, order.size, &style).map_err(|error| error.to_string())?;
    let contents = picture.ids.as_ref().map(|ids| contents(ids, options.size)).unwrap_or_default();
    Ok(Painting { order, cells, contents, ids: picture.ids, pixels: options.size })
}

fn encode(
    pixels: &Pixels,
    size: Size,
    style: &Style,
) -> Result<Cells, ratatui_image::errors::Errors> {
    const SHADES: [char; 5] = [' ', '░', '▒', '▓', '█'];
    let (width, height) = (pixels.size().width(), pixels.size().height());
    let image = RgbaImage::from_raw(width, height, pixels.rgba().to_vec()).unwrap_or_default();
    let image = DynamicImage::ImageRgba8(image);
    Ok(match style {
        Style::Pixels(picker) => {
            Cells::Pixels(picker.new_protocol(image, size, Resize::Scale(None))?)
        }
        Style::Blocks => Cells::Blocks(Protocol::Halfblocks(Halfblocks::new(image, size)?)),
        Style::Text => {
            let small =
                image.resize_exact(size.width.into(), size.height.into(), FilterType::Triangle);
            let shade = |grey: &u8| SHADES[usize::from(*grey) * SHADES.len() / 256];
            let greys = small.into_luma8();
            Cells::Text(
                greys
                    .chunks(size.width.into())
                    .map(|row| row.iter().map(shade).collect())
                    .collect(),
            )
        }
    })
}

fn contents(ids: &IdBuffer, size: render::Size) -> Vec<(Shown, f32)> {
    let all = (0..size.height()).flat_map(|y| (0..size.width()).filter_map(move |x| ids.at(x, y)));
    let mut counts = BTreeMap::new();
    for shown in all {
        let key = (shown.region, shown.owner, shown.emitter, shown.landblock, shown.cell);
        counts.entry(key).or_insert((shown, 0u32)).1 += 1;
    }
    let mut counts: Vec<_> = counts.into_values().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let area = (size.width() * size.height()) as f32;
    counts.into_iter().map(|(shown, count)| (shown, count as f32 / area)).collect()
}
