//! Only the terminal's own 16 colours, so that any theme works. Nothing is told by colour alone.

use ratatui::style::{Color, Style};

pub(crate) const PLAIN: Style = Style::new().fg(Color::Reset);
pub(crate) const STRONG: Style = PLAIN.bold();
pub(crate) const FAINT: Style = PLAIN.dim();
pub(crate) const BORDER: Style = Style::new().fg(Color::DarkGray);
pub(crate) const ACCENT: Style = Style::new().fg(Color::Cyan);
pub(crate) const SELECTED: Style = ACCENT.reversed().not_dim();

pub(crate) const GOOD: Style = Style::new().fg(Color::Green);
pub(crate) const WARNING: Style = Style::new().fg(Color::Yellow);
pub(crate) const BAD: Style = Style::new().fg(Color::Red);

pub(crate) const EMITTERS: Style = Style::new().fg(Color::Yellow);
pub(crate) const PLAYER: Style = Style::new().fg(Color::Magenta);
pub(crate) const TRAFFIC: Style = Style::new().fg(Color::Blue);
