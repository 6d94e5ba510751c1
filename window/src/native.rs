//! The system's window and its events. The caller owns the loop, so that a terminal can share it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use acreplay_workbench::State;
use egui::{OutputCommand, ViewportId};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::window::WindowId;

use crate::screen::Screen;
use crate::viewer::Viewer;
use crate::{Error, Options, panels};

/// Between looks at the picture thread.
const PICTURE_POLL: Duration = Duration::from_millis(3);
/// A display without vertical sync would otherwise take all the time there is.
const SHORTEST_FRAME: Duration = Duration::from_millis(12);
/// A screen that fails this often without showing a frame is given up.
const MOST_FAILURES: u32 = 3;

/// What the user did in the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Idle,
    /// The state may have changed.
    Acted,
    Closed,
}

pub struct Window {
    shell: Shell,
    events: EventLoop<()>,
}

struct Shell {
    viewer: Viewer,
    /// Made anew with a device, so that egui sends its fonts again.
    surface: Option<(Screen, egui_winit::State)>,
    window: Option<Arc<winit::window::Window>>,
    /// On X11, what was copied lasts only as long as this does.
    clipboard: Option<arboard::Clipboard>,
    title: String,
    drawn_at: Instant,
    redraw_at: Option<Instant>,
    failures: u32,
    has_input: bool,
    outcome: Result<Activity, Error>,
}

/// Says what is missing where winit would panic, or fail without a reason.
#[cfg(target_os = "linux")]
fn check_display() -> Result<(), String> {
    if std::env::var_os("DISPLAY").is_none_or(|name| name.is_empty()) {
        return Err("DISPLAY is not set, and the window needs X11 or XWayland".to_owned());
    }
    let keyboard = xkbcommon_dl::x11::xkbcommon_x11_option().map(drop);
    keyboard
        .ok_or("libxkbcommon-x11 is not installed (`apt install libxkbcommon-x11-0`)".to_owned())
}

#[cfg(not(target_os = "linux"))]
fn check_display() -> Result<(), String> {
    Ok(())
}

/// winit's messages start with a place in its source.
fn cause(error: impl ToString) -> String {
    let message = error.to_string();
    let cause = message.strip_prefix("os error at ").and_then(|it| it.split_once(": "));
    cause.map_or(message.as_str(), |it| it.1).to_owned()
}

impl Window {
    /// Must be called on the main thread, once.
    pub fn open(options: Options, state: &mut State) -> Result<Self, Error> {
        check_display().map_err(Error::NoDisplay)?;
        let events = EventLoop::new().map_err(|error| Error::NoDisplay(cause(error)))?;
        let shell = Shell {
            viewer: Viewer::new(options, state)?,
            surface: None,
            window: None,
            clipboard: None,
            title: String::new(),
            drawn_at: Instant::now(),
            redraw_at: Some(Instant::now()),
            failures: 0,
            has_input: false,
            outcome: Ok(Activity::Idle),
        };
        let mut window = Self { shell, events };
        if let Some(first) = window.shell.viewer.screenshots.keys().next()
            && state.cursor.goal.is_none()
        {
            state.go_to(*first);
        }
        window.pump(state, true, Some(Duration::ZERO))?;
        Ok(window)
    }

    /// Shows the state until the user closes the window.
    pub fn run(mut self, mut state: State) -> Result<(), Error> {
        loop {
            let is_stale = state.update(Instant::now()).ok_or(Error::Crashed("indexing"))?;
            let wait = state.next_update().map(|wait| wait.min(SHORTEST_FRAME));
            if self.pump(&mut state, is_stale, wait)? == Activity::Closed {
                return Ok(());
            }
        }
    }

    /// Handles events, waiting for one no longer than `wait`. `is_stale` says that the state has
    /// changed since the last call.
    pub fn pump(
        &mut self,
        state: &mut State,
        is_stale: bool,
        wait: Option<Duration>,
    ) -> Result<Activity, Error> {
        let (shell, now) = (&mut self.shell, Instant::now());
        let has_collected = shell.viewer.collect(state)?;
        if is_stale || has_collected {
            shell.redraw_in(Duration::ZERO);
        }
        let due = shell.redraw_at.map(|at| at.saturating_duration_since(now));
        if let Some(window) = shell.window.as_ref().filter(|_| due == Some(Duration::ZERO)) {
            window.request_redraw();
            shell.redraw_at = None;
        }
        let picture = shell.viewer.is_drawing().then_some(PICTURE_POLL);
        let wait = [wait, due, picture].into_iter().flatten().min();
        let status = self.events.pump_app_events(wait, &mut Handler { shell, state });
        Ok(match std::mem::replace(&mut self.shell.outcome, Ok(Activity::Idle))? {
            _ if matches!(status, PumpStatus::Exit(_)) => Activity::Closed,
            Activity::Idle if has_collected => Activity::Acted,
            activity => activity,
        })
    }
}

impl Shell {
    fn redraw_in(&mut self, delay: Duration) {
        let at = Instant::now().checked_add(delay).map(|at| at.max(self.drawn_at + SHORTEST_FRAME));
        self.redraw_at = self.redraw_at.into_iter().chain(at).min();
    }

    fn draw(&mut self, events: &ActiveEventLoop, state: &mut State) -> Result<(), Error> {
        let Some(window) = self.window.clone() else { return Ok(()) };
        let (screen, input) = match &mut self.surface {
            Some(surface) => surface,
            none => none.insert(open_surface(&window, events)?),
        };
        let (context, viewer) = (input.egui_ctx().clone(), &mut self.viewer);
        let mut output =
            context.run_ui(input.take_egui_input(&window), |ui| panels::draw(ui, viewer, state));
        if std::mem::take(&mut viewer.resets_devices) {
            screen.lose_device();
        }
        let primitives =
            context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        let painted = screen.paint(
            window.inner_size().into(),
            output.pixels_per_point,
            &primitives,
            &output.textures_delta,
        );
        output.textures_delta.clear();

        let selected = output.platform_output.commands.iter().find_map(|command| match command {
            OutputCommand::CopyText(text) => Some(text.clone()),
            _ => None,
        });
        input.handle_platform_output(&window, std::mem::take(&mut output.platform_output));
        if let Some(text) =
            viewer.copied.take().inspect(|text| (viewer.options.on_copy)(text)).or(selected)
        {
            self.clipboard = self.clipboard.take().or_else(|| arboard::Clipboard::new().ok());
            if self.clipboard.as_mut().is_none_or(|it| it.set_text(text).is_err()) {
                state.notice = Some("the clipboard cannot be written".to_owned());
            }
        }

        self.drawn_at = Instant::now();
        output.viewport_output.values().for_each(|it| self.redraw_in(it.repaint_delay));
        // The panels that came before a click was handled show the state as it was.
        if std::mem::take(&mut self.has_input) {
            self.redraw_in(Duration::ZERO);
            self.outcome = Ok(Activity::Acted);
        }
        self.failures = if painted.is_ok() { 0 } else { self.failures + 1 };
        match painted {
            Err(cause) if self.failures == MOST_FAILURES => return Err(Error::Graphics(cause)),
            Err(_) => {
                self.viewer.textures.clear();
                self.surface = None;
                self.redraw_in(Duration::ZERO);
            }
            Ok(()) => {}
        }
        let title = self.viewer.title(state);
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }
        Ok(())
    }
}

fn open_surface(
    window: &Arc<winit::window::Window>,
    events: &ActiveEventLoop,
) -> Result<(Screen, egui_winit::State), Error> {
    let screen = Screen::open(window.clone(), events.owned_display_handle());
    let (screen, context) =
        (screen.map_err(|it| Error::Graphics(it.to_string()))?, egui::Context::default());
    context.set_theme(egui::Theme::Dark);
    // egui's own greys are hard to read.
    let mut visuals = egui::Visuals::dark();
    visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(200);
    visuals.weak_text_color = Some(egui::Color32::from_gray(140));
    context.set_visuals(visuals);
    let (scale, largest) = (Some(window.scale_factor() as f32), Some(screen.largest_texture()));
    Ok((screen, egui_winit::State::new(context, ViewportId::ROOT, window, scale, None, largest)))
}

struct Handler<'a> {
    shell: &'a mut Shell,
    state: &'a mut State,
}

impl ApplicationHandler for Handler<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let attributes = winit::window::Window::default_attributes()
            .with_title("acreplay")
            .with_inner_size(LogicalSize::new(1280, 720))
            .with_min_inner_size(LogicalSize::new(480, 320));
        match events.create_window(attributes) {
            Ok(window) => self.shell.window = Some(Arc::new(window)),
            Err(error) => self.shell.outcome = Err(Error::NoDisplay(cause(error))),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let shell = &mut *self.shell;
        match event {
            _ if !matches!(shell.outcome, Ok(Activity::Idle | Activity::Acted)) => {}
            WindowEvent::CloseRequested | WindowEvent::Destroyed => {
                shell.outcome = Ok(Activity::Closed)
            }
            WindowEvent::RedrawRequested => {
                if let Err(error) = shell.draw(events, self.state) {
                    shell.outcome = Err(error);
                }
            }
            event => {
                if let Some(((_, input), window)) =
                    shell.surface.as_mut().zip(shell.window.as_ref())
                    && input.on_window_event(window, &event).repaint
                {
                    // While a window is resized, Windows does not return to our loop.
                    if let WindowEvent::Resized(_) = event {
                        window.request_redraw();
                    }
                    shell.has_input = true;
                    shell.redraw_in(Duration::ZERO);
                }
            }
        }
    }
}
