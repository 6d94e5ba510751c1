//! The workbench apart from any terminal: events in, screens out.

use std::time::{Duration, Instant};

use acreplay_replayer::{Moment, Replayer};
use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::style::Color;

use crate::painter::{Graphics, Painter, Picture};
use crate::state::{Side, State};
use crate::view::{Canvas, Places};
use crate::{Error, input, panes};

/// Between screens while something moves.
const BUSY: Duration = Duration::from_millis(33);
/// Between looks at a recording.
const FOLLOWING: Duration = Duration::from_millis(200);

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
    places: Places,
    color: bool,
}

impl Workbench {
    /// Returns at once, and indexes the session in the background.
    pub fn new(replayer: Replayer, options: Options) -> Result<Self, Error> {
        let Options { other, at, graphics, color } = options;
        let mut state = State::new(Side::open(replayer)?, other.map(Side::open).transpose()?, at);
        if graphics == Graphics::Off {
            state.picture = Picture::Off;
        }
        let graphics = if color || graphics != Graphics::Auto { graphics } else { Graphics::Text };
        Ok(Self { state, painter: Painter::new(graphics), places: Places::default(), color })
    }

    /// Takes in what the background threads have done, and plays on. True if the screen is stale.
    pub fn update(&mut self, now: Instant) -> Result<bool, Error> {
        let moved = self.state.update(now)?;
        let Some(picture) = self.painter.collect()? else { return Ok(moved) };
        // Graphics drivers may print as they start.
        self.state.smudged |= matches!(self.state.picture, Picture::Pending);
        self.state.picture = picture;
        Ok(true)
    }

    /// True if the screen is stale.
    pub fn handle(&mut self, event: &Event) -> bool {
        input::handle(&mut self.state, &self.places, event)
    }

    /// Fills a blank buffer.
    pub fn draw(&mut self, buffer: &mut Buffer) {
        let _span = tracing::info_span!("draw screen").entered();
        self.state.settle();
        self.places.forget_areas();
        panes::draw(&mut Canvas { buffer, state: &self.state, places: &mut self.places });
        if let Some(area) = self.places.picture {
            self.painter.order(&self.state, area.as_size());
        }
        if !self.color {
            for cell in &mut buffer.content {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
        }
    }

    /// How soon to call [`Workbench::update`]. `None` when nothing changes until the next event.
    pub fn next_update(&self) -> Option<Duration> {
        let sides = || self.state.sides();
        if self.state.cursor.is_playing() || self.painter.is_busy() || sides().any(Side::is_reading)
        {
            Some(BUSY)
        } else {
            sides().any(Side::is_following).then_some(FOLLOWING)
        }
    }
}
