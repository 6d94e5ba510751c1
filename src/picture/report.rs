//! What `render` says when it is done.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use acreplay_content::RecordId;
use acreplay_render::{Picture, Region};
use acreplay_replayer::{ContentOrigin, Percentiles};
use acreplay_sim::FrameNumber;
use serde::Serialize;

use super::destination::Format;
use super::keep::Kept;

/// The text report lists this many unresolved ids.
const IDS_LISTED: usize = 6;

#[derive(Serialize)]
pub(super) struct Report {
    pub(super) files: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) ids_file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) saved: Option<Kept>,
    pub(super) format: Format,
    pub(super) size: String,
    pub(super) profile: String,
    pub(super) adapter: String,
    pub(super) content: &'static str,
    pub(super) content_caveat: Option<&'static str>,
    #[serde(skip)]
    pub(super) origin: ContentOrigin,
    #[serde(flatten)]
    pub(super) tally: Tally,
    /// From the start of the command.
    pub(super) first_picture_ms: f64,
    pub(super) frame_time_ms: Option<Percentiles>,
}

/// Counts are the most that any one picture had.
#[derive(Default, Serialize)]
pub(super) struct Tally {
    pictures: usize,
    first_frame: FrameNumber,
    last_frame: FrameNumber,
    /// Of the first picture.
    camera: String,
    draw_calls: usize,
    triangles: usize,
    visible_objects: usize,
    visible_particles: usize,
    placeholders: usize,
    gpu_memory_bytes: u64,
    unresolved: BTreeSet<RecordId>,
    /// Pixels, with `--ids`.
    #[serde(skip_serializing_if = "Option::is_none")]
    regions: Option<BTreeMap<Region, usize>>,
}

impl Tally {
    pub(super) fn add(&mut self, frame: FrameNumber, picture: &Picture) {
        if self.pictures == 0 {
            (self.first_frame, self.camera) = (frame, picture.camera.to_string());
        }
        let stats = &picture.stats;
        self.pictures += 1;
        self.last_frame = frame;
        self.draw_calls = self.draw_calls.max(stats.draw_calls);
        self.triangles = self.triangles.max(stats.triangles);
        self.visible_objects = self.visible_objects.max(stats.visible_objects);
        self.visible_particles = self.visible_particles.max(stats.visible_particles);
        self.placeholders = self.placeholders.max(stats.placeholders);
        self.gpu_memory_bytes = self.gpu_memory_bytes.max(stats.gpu_bytes);
        self.unresolved.extend(&stats.unresolved);
        self.regions = picture.ids.as_ref().map(|ids| ids.regions());
    }
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tally, size, profile, .. } = self;
        match &self.files[..] {
            [first, .., last] => writeln!(f, "Wrote {first} to {last}")?,
            files => writeln!(f, "Wrote {}", files.concat())?,
        }
        if let Some(file) = &self.ids_file {
            writeln!(f, "Wrote {file}")?;
        }
        if let Some(saved) = &self.saved {
            writeln!(f, "{saved}")?;
        }
        let (first, last) = (tally.first_frame, tally.last_frame);
        match tally.pictures {
            1 => writeln!(f, "  Picture     frame {first}, {size}, {profile}")?,
            n => writeln!(f, "  Pictures    {n} of frames {first} to {last}, {size}, {profile}")?,
        }
        writeln!(f, "  Camera      {}", tally.camera)?;
        writeln!(f, "  Content     {}", self.origin)?;
        writeln!(f, "  Adapter     {}", self.adapter)?;
        writeln!(
            f,
            "  Drawn       {}{} objects, {} particles, {} triangles, {} draw calls",
            if tally.pictures > 1 { "up to " } else { "" },
            tally.visible_objects,
            tally.visible_particles,
            tally.triangles,
            tally.draw_calls
        )?;
        writeln!(f, "  GPU memory  {:.1} MiB", tally.gpu_memory_bytes as f64 / f64::from(1 << 20))?;
        writeln!(f, "  Time        {:.0} ms to the first picture", self.first_picture_ms)?;
        if let Some(Percentiles { p50, p95, p99, worst }) = self.frame_time_ms
            && tally.pictures > 1
        {
            writeln!(
                f,
                "  Frame time  p50 {p50:.1}, p95 {p95:.1}, p99 {p99:.1}, worst {worst:.1} ms"
            )?;
        }
        if let Some(regions) = &tally.regions {
            let counts: Vec<_> = regions.iter().map(|(name, n)| format!("{name:?} {n}")).collect();
            writeln!(f, "  Pixels      {}", counts.join(", ").to_lowercase())?;
        }
        if tally.placeholders > 0 {
            writeln!(f, "  Stand-ins   {} objects are placeholders", tally.placeholders)?;
        }
        if !tally.unresolved.is_empty() {
            let ids: Vec<_> =
                tally.unresolved.iter().take(IDS_LISTED).map(ToString::to_string).collect();
            let more = match tally.unresolved.len() - ids.len() {
                0 => String::new(),
                more => format!(" and {more} more (see --json)"),
            };
            writeln!(f, "  Unresolved  {}{more}", ids.join(" "))?;
        }
        self.content_caveat.map_or(Ok(()), |caveat| writeln!(f, "  Note        {caveat}"))
    }
}
