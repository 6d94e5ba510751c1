//! The window and its event loop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::NamedKey;
use winit::window::{Window, WindowId};

use crate::FRAME;
use crate::draw::{Renderer, Scene};
use crate::game::Game;
use crate::options::Options;

const SIZE: PhysicalSize<u32> = PhysicalSize::new(640, 360);

pub(crate) fn run(options: &Options) -> Result<()> {
    let event_loop = EventLoop::new().context("cannot open a window; --blind needs none")?;
    let screenshots_due = options.screenshot_at.clone();
    let mut app = App { options, running: None, screenshots_due, result: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.result
}

struct App<'a> {
    options: &'a Options,
    running: Option<(Arc<Window>, Renderer, Game<'a>)>,
    screenshots_due: Vec<Duration>,
    result: Result<()>,
}

impl App<'_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let attributes =
            Window::default_attributes().with_title("Example client").with_inner_size(SIZE);
        let window = Arc::new(event_loop.create_window(attributes)?);
        let renderer = Renderer::new(Arc::clone(&window), event_loop.owned_display_handle())?;
        window.request_redraw();
        self.running = Some((window, renderer, Game::start(self.options)?));
        Ok(())
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Some((window, renderer, game)) = &mut self.running else { return Ok(()) };
        let now = Instant::now();
        event_loop.set_control_flow(ControlFlow::WaitUntil(now + FRAME));
        if game.update(now)?.is_break() {
            event_loop.exit();
            return Ok(());
        }
        renderer.resize(window.inner_size());
        let scene = Scene::of(game, renderer.aspect(), now);
        renderer.present(&scene);
        for at in self.screenshots_due.extract_if(.., |at| game.time_played(now) >= Some(*at)) {
            let path = self.options.screenshots.join(format!("at-{}s.png", at.as_secs_f64()));
            renderer
                .save(&scene, &path)
                .with_context(|| format!("cannot save {}", path.display()))?;
        }
        Ok(())
    }

    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            self.result = result;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let opened = self.open(event_loop);
        self.exit_on_error(event_loop, opened);
    }

    fn new_events(&mut self, _: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some((window, ..))) = (cause, &self.running) {
            window.request_redraw();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((.., game)) = self.running.as_mut().filter(|_| !event_loop.exiting()) else {
            return;
        };
        match event {
            WindowEvent::RedrawRequested => {
                let drawn = self.frame(event_loop);
                self.exit_on_error(event_loop, drawn);
            }
            WindowEvent::CloseRequested => game.log_off(Instant::now()),
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Escape => {
                game.log_off(Instant::now());
            }
            _ => {}
        }
    }

    /// The surface has to go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.running = None;
    }
}
