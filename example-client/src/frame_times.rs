//! A CSV row for each frame, in the columns that OpenAC writes.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

pub(crate) struct FrameTimes {
    /// Not buffered, so that a client that is killed loses no row.
    file: File,
    started: Instant,
    frames: u64,
    last_start: Option<Instant>,
}

impl FrameTimes {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let context = || format!("cannot write {}", path.display());
        let mut file = File::create(path).with_context(context)?;
        file.write_all(b"frame,timestamp_ms,timestamp_utc,cpu_us\n").with_context(context)?;
        Ok(Self { file, started: Instant::now(), frames: 0, last_start: None })
    }

    /// A frame lasts until the next one starts.
    pub(crate) fn start_frame(&mut self, now: Instant) -> Result<()> {
        let Some(last_start) = self.last_start.replace(now) else { return Ok(()) };
        self.frames += 1;
        let milliseconds = (now - self.started).as_secs_f64() * 1e3;
        let (utc, whole) = (jiff::Timestamp::now(), (now - last_start).as_micros());
        let row = format!("{},{milliseconds:.3},{utc},{whole}\n", self.frames);
        self.file.write_all(row.as_bytes()).context("cannot write the frame times")
    }
}
