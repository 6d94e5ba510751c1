//! The workbench driven as a user would, on a screen in memory.

mod keys;
mod robustness;
mod screens;
mod terminal;

use std::path::Path;
use std::time::{Duration, Instant};

use acreplay_db::Session;
use acreplay_fixtures::Scenario;
use acreplay_replayer::{Choices, Replayer};
use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tempfile::TempDir;

use crate::{Graphics, Options, Workbench};

const WALK: &str = include_str!("walk.scenario.toml");

fn open(path: &Path) -> Replayer {
    Replayer::new(Session::open(path).unwrap(), &Choices::default()).unwrap()
}

fn record(folder: &TempDir, name: &str, scenario: &str) -> Replayer {
    let path = folder.path().join(name);
    Scenario::parse(name, scenario).unwrap().record(&path).unwrap();
    open(&path)
}

fn options() -> Options {
    Options { graphics: Graphics::Off, color: true, ..Options::default() }
}

struct User {
    workbench: Workbench,
    screen: Buffer,
    _folder: TempDir,
}

impl User {
    fn on_walk() -> Self {
        Self::with(options())
    }

    fn with(options: Options) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self::of(record(&folder, "walk.acr", WALK), options, folder)
    }

    /// The walk, beside one in which `old` is replaced by `new`.
    fn comparing(old: &str, new: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let other = Some(record(&folder, "other.acr", &WALK.replace(old, new)));
        Self::of(record(&folder, "walk.acr", WALK), Options { other, ..options() }, folder)
    }

    fn of(replayer: Replayer, options: Options, folder: TempDir) -> Self {
        let workbench = Workbench::new(replayer, options).unwrap();
        let mut user =
            Self { workbench, screen: Buffer::empty(Rect::new(0, 0, 80, 24)), _folder: folder };
        user.wait();
        user
    }

    /// Until the index and the picture are up to date.
    fn wait(&mut self) -> &mut Self {
        self.wait_for(|it| !it.painter.is_busy() && !it.state.sides().any(|side| side.is_reading()))
    }

    fn wait_for(&mut self, done: impl Fn(&Workbench) -> bool) -> &mut Self {
        let start = Instant::now();
        while !done(&self.draw().workbench) {
            assert!(start.elapsed() < Duration::from_secs(300), "stuck on\n{}", self.text());
            std::thread::sleep(Duration::from_millis(20));
            self.workbench.update(Instant::now()).unwrap();
        }
        self
    }

    fn draw(&mut self) -> &mut Self {
        self.screen.reset();
        self.workbench.draw(&mut self.screen);
        self
    }

    fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.screen = Buffer::empty(Rect::new(0, 0, width, height));
        self.draw()
    }

    /// Words are the names of keys, or else typed letter by letter.
    fn press(&mut self, keys: &str) -> &mut Self {
        use KeyCode::*;
        let named = [
            Left, Right, Up, Down, Home, End, Enter, Esc, Tab, BackTab, Backspace, PageUp, PageDown,
        ];
        for word in keys.split_whitespace() {
            let codes = match named.iter().find(|code| format!("{code:?}") == word) {
                Some(code) => vec![*code],
                None if word == "Space" => vec![Char(' ')],
                None => word.chars().map(Char).collect(),
            };
            for code in codes {
                self.workbench.handle(&Event::Key(code.into()));
                self.draw();
            }
        }
        self
    }

    fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        self.workbench.handle(&Event::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }));
        self.draw()
    }

    /// On the first place where the screen has these words.
    fn click(&mut self, words: &str) -> &mut Self {
        let text = self.text();
        let place =
            |(row, line): (usize, &str)| Some((line[..line.find(words)?].chars().count(), row));
        let (column, row) = text.lines().enumerate().find_map(place).unwrap();
        self.mouse(MouseEventKind::Down(MouseButton::Left), column as u16, row as u16)
    }

    fn text(&self) -> String {
        let line =
            |row: Rect| -> String { row.positions().map(|at| self.screen[at].symbol()).collect() };
        self.screen.area.rows().map(|row| line(row).trim_end().to_owned() + "\n").collect()
    }

    fn frame(&self) -> u64 {
        self.workbench.state.frame().0
    }

    #[track_caller]
    fn sees(&mut self, words: &str) -> &mut Self {
        assert!(self.text().contains(words), "no {words:?} on\n{}", self.text());
        self
    }
}
