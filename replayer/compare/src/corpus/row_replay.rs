//! The replay that shows what a row shows.

use std::error::Error;
use std::path::Path;

use acreplay_content::{RecordId, Region};
use acreplay_db::Session;
use acreplay_fixtures::Scenario;
use acreplay_render::{Camera, Options};
use acreplay_replayer::{Choices, Replayer};
use acreplay_sim::FrameNumber;
use tempfile::TempDir;

use super::row::Row;
use super::words::{Shot, Word};

/// Time for the scripts of statics and of the sky to start.
const SETTLED: FrameNumber = FrameNumber(5 * FrameNumber::PER_SECOND);

pub(super) struct RowReplay {
    pub(super) replayer: Replayer,
    /// Of a still, or the first of a clip.
    pub(super) frame: FrameNumber,
    pub(super) options: Options,
    /// Of a session made for the row. It must outlive the replayer.
    _folder: Option<TempDir>,
}

impl RowReplay {
    pub(super) fn of(row: &Row, images: &Path, choices: &Choices) -> Result<Self, Box<dyn Error>> {
        let (path, folder) = match &row.session {
            Some((session, _)) => (images.join(session), None),
            None => {
                let folder = tempfile::tempdir()?;
                let path = folder.path().join("row.acr");
                Scenario::parse("its position", &scenario(row))?.record(&path)?;
                (path, Some(folder))
            }
        };
        let (session, mut choices) = (Session::open(path)?, choices.clone());
        let day_group = day_group(row, &Replayer::new(session.clone(), &choices)?)?;
        choices.pin_time = row.time.map(Some).or(choices.pin_time);
        choices.pin_day_group = day_group.map(Some).or(choices.pin_day_group);
        let replayer = Replayer::new(session, &choices)?;
        let frame = row.session.as_ref().map_or(Ok(SETTLED), |(_, at)| replayer.frame_at(at))?;

        let mut options = Options::default();
        let preset = if row.shot == Shot::Wide { Camera::Wide } else { Camera::Ground };
        options.camera = row.camera.unwrap_or(preset);
        (options.size, options.profile, options.ids) = (row.viewport, row.profile, true);
        Ok(Self { replayer, frame, options, _folder: folder })
    }
}

/// The landscape around an unseen player.
fn scenario(row: &Row) -> String {
    let ([x, y, z], heading) = (row.position, row.heading);
    let place = match row.cell.is_indoors() {
        true => format!("cell = {}", row.cell),
        false => format!("landblock = 0x{:04X}", row.cell.0 >> 16),
    };
    format!(
        "length = \"2m5s\"\n[player]\nstate = [\"no_draw\"]\n\
         position = {{ {place}, x = {x}, y = {y}, z = {z}, heading = {heading} }}\n"
    )
}

/// The row's, or for want of it the first with the row's weather.
fn day_group(row: &Row, replayer: &Replayer) -> Result<Option<u32>, String> {
    let Some(weather) = row.weather else { return Ok(row.day_group) };
    let region = replayer.content().get::<Region>(RecordId::REGION).map_err(|it| it.to_string())?;
    let groups = region.sky.iter().flat_map(|sky| &sky.day_groups);
    let mut names = groups.map(|group| group.name.to_lowercase());
    let Some(group) = row.day_group else {
        return Ok(names.position(|name| name == weather.word()).map(|group| group as u32));
    };
    match names.nth(group as usize) {
        Some(name) if name != weather.word() => {
            Err(format!("day group {group} is {name}, not {weather}"))
        }
        _ => Ok(Some(group)),
    }
}
