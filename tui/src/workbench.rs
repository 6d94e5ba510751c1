//! The workbench apart from any terminal: events in, screens out.

use std::time::{Duration, Instant};

use acreplay_replayer::{Moment, Replayer};
use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::style::Color;

use crate::painter::{Graphics, Painter, Picture};
use crate::view::{Canvas, Places};
use crate::{Error, input, panes};
use acreplay_workbench::{InView, Side, State};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// A second run, to line up with the first.
    pub other: Option<Replayer>,
    /// Where the cursor starts.
    pub at: Option<Moment>,
    pub graphics: Graphics,
    pub(crate) color: bool,
}

impl Default for Options {
    /// With colour, unless `NO_COLOR` is set.
    fn default() -> Self {
        let color = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { other: None, at: None, graphics: Graphics::Auto, color }
    }
}

pub struct Workbench {
    pub(crate) state: State,
    pub(crate) painter: Painter,
    pub(crate) picture: Picture,
    places: Places,
    color: bool,
}

impl Workbench {
    /// Returns at once, and indexes the session in the background.
    pub fn new(replayer: Replayer, options: Options) -> Result<Self, Error> {
        let Options { other, at, graphics, color } = options;
        let state = State::new(Side::open(replayer)?, other.map(Side::open).transpose()?, at);
        let picture = if graphics == Graphics::Off { Picture::Off } else { Picture::Pending };
        let graphics = if color || graphics != Graphics::Auto { graphics } else { Graphics::Text };
        Ok(Self {
            state,
            painter: Painter::new(graphics),
            picture,
            places: Places::default(),
            color,
        })
    }

    #[doc(hidden)]
    pub fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    /// Takes in what the background threads have done, and plays on. True if the screen is stale.
    pub fn update(&mut self, now: Instant) -> Result<bool, Error> {
        let moved = self.state.update(now).ok_or(Error::Crashed("indexing"))?;
        let Some(picture) = self.painter.collect()? else { return Ok(moved) };
        // Graphics drivers may print as they start.
        self.state.needs_clearing |= matches!(self.picture, Picture::Pending);
        self.state.in_view = match &picture {
            Picture::Ready(it) => InView { frame: it.order.frame, contents: it.contents.clone() },
            _ => InView::default(),
        };
        self.picture = picture;
        Ok(true)
    }

    /// True if the screen is stale.
    pub fn handle(&mut self, event: &Event) -> bool {
        input::handle(&mut self.state, &self.places, &self.picture, event)
    }

    /// Fills a blank buffer.
    pub fn draw(&mut self, buffer: &mut Buffer) {
        let _span = tracing::info_span!("draw screen").entered();
        self.state.settle();
        self.places.forget_areas();
        let Self { state, picture, places, .. } = self;
        panes::draw(&mut Canvas { buffer, state, picture, places });
        if let Some(area) = self.places.picture {
            self.painter.order(&mut self.state, area.as_size());
        }
        if !self.color {
            for cell in &mut buffer.content {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
        }
    }

    /// How soon to call [`Workbench::update`]. `None` when nothing changes until the next event.
    pub fn next_update(&self) -> Option<Duration> {
        let painting = self.painter.is_busy().then_some(State::BUSY);
        self.state.next_update().into_iter().chain(painting).min()
    }
}
