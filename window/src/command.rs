//! The present view as a `render` command.

use acreplay_render::{Options, Profile};
use acreplay_sim::FrameNumber;

/// `suffix` goes into the name of the file to write.
pub(crate) fn render_command(
    session: &[String],
    frame: FrameNumber,
    options: &Options,
    suffix: &str,
) -> String {
    let flags = [
        ("--at", frame.to_string()),
        ("--camera", options.camera.to_string()),
        ("--size", options.size.to_string()),
        (
            "--profile",
            Some(options.profile)
                .filter(|it| *it != Profile::default())
                .map(|it| it.to_string())
                .unwrap_or_default(),
        ),
        ("--overlay", options.overlays.to_string()),
        ("--hide", options.hidden.to_string()),
        ("-o", format!("frame-{frame}{suffix}.png")),
    ];
    let flags = flags.iter().filter(|it| !it.1.is_empty()).flat_map(|it| [it.0, &it.1]);
    let words = session.iter().map(String::as_str).chain(flags).map(quoted);
    format!("acreplay render {}", Vec::from_iter(words).join(" "))
}

/// One word for this system's shells.
fn quoted(word: &str) -> String {
    // PowerShell reads a comma as a list.
    let harmless = if cfg!(windows) { "-_./:\\" } else { "-_./:,@" };
    if word.chars().all(|it| it.is_ascii_alphanumeric() || harmless.contains(it)) {
        word.to_owned()
    } else if cfg!(windows) && !word.contains(['$', '`', '%']) {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', if cfg!(windows) { "''" } else { "'\\''" }))
    }
}
