//! What this machine can do, each found by trying it.

use std::env;
use std::process::{Command, Stdio};

use acreplay_content::Content;
use acreplay_render::{Backend, Renderer};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Part {
    pub(super) name: &'static str,
    pub(super) works: bool,
    /// What was found, or what is missing and what to do.
    pub(super) detail: String,
}

type Found = Result<String, String>;

pub(super) fn examine() -> Vec<Part> {
    let parts = [
        ("adapter", adapter()),
        ("display", display()),
        ("ffmpeg", ffmpeg()),
        ("lockstep", acreplay_harness::try_lockstep().map_err(|error| error.to_string())),
        ("terminal graphics", terminal_graphics()),
    ];
    let part = |(name, found): (_, Found)| {
        let works = found.is_ok();
        let (Ok(detail) | Err(detail)) = found;
        Part { name, works, detail }
    };
    parts.map(part).into()
}

fn adapter() -> Found {
    let renderer = Renderer::new(Content::from_records([]), Backend::Auto);
    renderer.map(|it| it.adapter().to_owned()).map_err(|error| error.to_string())
}

fn display() -> Found {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let kind = match () {
        () if cfg!(any(windows, target_os = "macos")) => "the system's own",
        () if is_set("WAYLAND_DISPLAY") => "Wayland",
        () if is_set("DISPLAY") => "X11",
        () => return Err("neither DISPLAY nor WAYLAND_DISPLAY is set; `render` needs none".into()),
    };
    Ok(kind.to_owned())
}

fn ffmpeg() -> Found {
    let output = Command::new("ffmpeg").arg("-version").stdin(Stdio::null()).output();
    let output = output.ok().filter(|it| it.status.success());
    let output = output.ok_or("not on the PATH; only MP4 needs it, and an .apng does without")?;
    // "ffmpeg version N". What follows names the folders that it was built in.
    let said = String::from_utf8_lossy(&output.stdout);
    Ok(said.split_whitespace().take(3).collect::<Vec<_>>().join(" "))
}

fn terminal_graphics() -> Found {
    if !crate::workbench::has_terminal() {
        return Err("the input or the output is not a terminal".to_owned());
    }
    let kind = acreplay_tui::ask_terminal_graphics();
    kind.ok_or_else(|| "the workbench will draw in half blocks; --graphics overrides that".into())
}
