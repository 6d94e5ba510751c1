//! Mesa takes its settings from the environment alone.

use std::env;
use std::sync::OnceLock;

static ADDED: OnceLock<Vec<&str>> = OnceLock::new();

/// Keeps driver noise off stderr, and a stale shader cache out of the picture. A variable that the
/// user has set is left alone.
///
/// # Safety
///
/// No other thread may be running.
#[allow(unsafe_code)]
pub(crate) unsafe fn prepare() {
    let is_set = |name| env::var_os(name).is_some();
    let settings = [
        // The layer that orders the GPUs asks the desktop, and complains if there is none.
        ("NODEVICE_SELECT", "1", !is_set("XDG_RUNTIME_DIR")),
        ("EGL_LOG_LEVEL", "fatal", true),
        // The cache is not keyed by these two, and then gives crashes or wrong pixels.
        (
            "MESA_SHADER_CACHE_DISABLE",
            "true",
            is_set("LP_NATIVE_VECTOR_WIDTH") || is_set("GALLIUM_OVERRIDE_CPU_CAPS"),
        ),
    ];
    let mut added = Vec::new();
    for (name, value, wanted) in settings {
        if wanted && !is_set(name) {
            // SAFETY: the caller has no other thread that could read the environment.
            unsafe { env::set_var(name, value) };
            added.push(name);
        }
    }
    ADDED.get_or_init(|| added);
}

/// The variables that [`prepare`] set. A user's program must draw as it would without them.
pub(crate) fn added() -> Vec<&'static str> {
    ADDED.get().cloned().unwrap_or_default()
}
