//! The loop on a real terminal, which is left as it was found.

use std::io::{self, stdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossterm::event::{self, DisableMouseCapture, EnableMouseCapture};
use crossterm::{cursor, execute};
use ratatui::DefaultTerminal;

use crate::{Error, Workbench};
use acreplay_workbench::{State, Tab};

/// Gets the state, whether that has changed, and how long it may wait. Says whether it has changed
/// the state itself, or `None` once it has closed.
#[doc(hidden)]
pub type Companion<'a> = Box<dyn FnMut(&mut State, bool, Duration) -> Option<bool> + 'a>;

/// How long a companion may keep a key waiting.
const TURN: Duration = Duration::from_millis(15);

/// How long a flood of events, such as a drag, may hold the next screen back.
const GATHER: Duration = Duration::from_millis(30);

/// On Windows, raw mode may also be another program's doing.
static ENTERED: AtomicBool = AtomicBool::new(false);

pub(crate) struct Screen(DefaultTerminal);

impl Screen {
    pub(crate) fn enter() -> io::Result<Self> {
        // Its panic hook leaves raw mode and the alternate screen before the message is printed.
        let screen = Self(ratatui::try_init()?);
        ENTERED.store(true, Ordering::Relaxed);
        let hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            release_mouse_and_cursor();
            hook(panic);
        }));
        execute!(stdout(), EnableMouseCapture)?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        release_terminal();
    }
}

/// Puts the terminal back as it was, if a workbench has it.
pub fn release_terminal() {
    // Leaving the alternate screen a second time would move the prompt over a panic's message.
    if ENTERED.load(Ordering::Relaxed) && crossterm::terminal::is_raw_mode_enabled().unwrap_or(true)
    {
        release_mouse_and_cursor();
        let _ = ratatui::try_restore();
    }
}

fn release_mouse_and_cursor() {
    // A terminal that refuses this cannot show an error either.
    let _ = execute!(stdout(), DisableMouseCapture, cursor::Show);
}

impl Workbench {
    /// Takes over the terminal until the user quits.
    pub fn run(self) -> Result<(), Error> {
        self.run_beside(None)
    }

    /// As [`Workbench::run`], taking turns with another front end until that one has closed.
    #[doc(hidden)]
    pub fn run_beside(mut self, mut companion: Option<Companion<'_>>) -> Result<(), Error> {
        let mut screen = Screen::enter()?;
        // Whether only the companion has made the screen stale, so that it need not be told.
        let (mut stale, mut is_echo) = (true, false);
        while !self.state.quit {
            if self.state.tab == Tab::Picture {
                self.painter.ask_terminal();
            }
            if self.update(Instant::now())? {
                (stale, is_echo) = (true, false);
            }
            if stale {
                if std::mem::take(&mut self.state.needs_clearing) {
                    // Unlike `clear`, this does not wait for the terminal to report its cursor.
                    screen.0.resize(screen.0.size()?.into())?;
                }
                screen.0.draw(|frame| self.draw(frame.buffer_mut()))?;
            }
            let (mut wait, mut has_acted) = (self.next_update(), false);
            if let Some(take_turn) = &mut companion {
                match take_turn(
                    &mut self.state,
                    stale && !is_echo,
                    wait.map_or(TURN, |it| it.min(TURN)),
                ) {
                    Some(acted) => has_acted = acted,
                    None => companion = None,
                }
                wait = Some(Duration::ZERO);
            }
            let has_input = wait.map_or(Ok(true), event::poll)? && self.handle_pending()?;
            (stale, is_echo) = (has_input || has_acted, !has_input);
        }
        Ok(())
    }

    /// Waits for one event, and takes those queued behind it.
    fn handle_pending(&mut self) -> io::Result<bool> {
        let mut stale = self.handle(&event::read()?);
        let start = Instant::now();
        while !self.state.quit && start.elapsed() < GATHER && event::poll(Duration::ZERO)? {
            stale |= self.handle(&event::read()?);
        }
        Ok(stale)
    }
}
