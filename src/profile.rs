//! acreplay's own spans: to stderr by `RUST_LOG`, and to a Chrome trace by `--profile-trace`.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use tracing::Level;
use tracing_chrome::{ChromeLayerBuilder, FlushGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

use crate::output::{Output, cannot_write};

pub(crate) struct Profile(Option<Trace>);

struct Trace {
    output: Output,
    writer: FlushGuard,
    failure: Arc<OnceLock<io::ErrorKind>>,
}

/// Keeps the first failure for later, because tracing-chrome panics on any that it sees.
struct TraceFile {
    file: File,
    failure: Arc<OnceLock<io::ErrorKind>>,
}

impl Write for TraceFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Err(error) = self.file.write_all(bytes) {
            self.failure.get_or_init(|| error.kind());
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// `force` is the command's own `--force`, if it has one.
pub(crate) fn start(trace: Option<&Path>, force: bool) -> Result<Profile> {
    let filter = std::env::var("RUST_LOG").ok().filter(|filter| !filter.is_empty());
    let filter = filter.map(|filter| filter.parse::<Targets>()).transpose().context("RUST_LOG")?;
    let log = filter.map(|filter| {
        let layer = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_ansi(false);
        layer.with_span_events(FmtSpan::CLOSE).with_filter(filter)
    });

    let (mut chrome, mut profile) = (None, Profile(None));
    if let Some(path) = trace {
        let (output, failure) = (Output::new(path, force)?, Arc::default());
        let file = TraceFile { file: File::create(output.draft())?, failure: Arc::clone(&failure) };
        let (layer, writer) = ChromeLayerBuilder::new()
            .writer(file)
            .include_args(true)
            .include_locations(false)
            .build();
        chrome = Some(layer.with_filter(Targets::new().with_target("acreplay", Level::DEBUG)));
        profile.0 = Some(Trace { output, writer, failure });
    }
    if log.is_some() || chrome.is_some() {
        tracing::subscriber::set_global_default(
            tracing_subscriber::registry().with(log).with(chrome),
        )?;
    }
    Ok(profile)
}

impl Profile {
    pub(crate) fn finish(self) -> Result<()> {
        let Some(Trace { output, writer, failure }) = self.0 else { return Ok(()) };
        drop(writer);
        match failure.get() {
            Some(kind) => Err(io::Error::from(*kind)).context(cannot_write(output.draft())),
            None => output.commit(),
        }
    }
}
