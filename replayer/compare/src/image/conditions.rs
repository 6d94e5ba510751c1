//! Whether two pictures were taken alike. What a picture does not say is not held against it.

use std::collections::BTreeMap;

use acreplay_render::{Options, Picture};
use acreplay_sim::{FrameNumber, Settings};

use super::Image;

const FRAME: &str = "Frame";
const CAMERA: &str = "Camera";
const PRESET: &str = "Camera preset";
const PROFILE: &str = "Profile";
const SETTINGS: &str = "Settings";

/// Two pictures were taken under different conditions, so their pixels say nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not comparable: {}", .differences.join("; "))]
#[non_exhaustive]
pub struct NotComparable {
    /// Such as `the size was 640x360 and is 1280x720`.
    pub(crate) differences: Vec<String>,
}

pub(super) fn texts(
    picture: &Picture,
    options: &Options,
    frame: FrameNumber,
    settings: &Settings,
) -> BTreeMap<String, String> {
    let texts = [
        (FRAME, frame.to_string()),
        (CAMERA, picture.camera.to_string()),
        (PRESET, options.camera.to_string()),
        (PROFILE, options.profile.to_string()),
        (SETTINGS, serde_json::to_string(settings).unwrap_or_default()),
    ];
    texts.into_iter().map(|(keyword, text)| (keyword.to_owned(), text)).collect()
}

fn settings(image: &Image) -> Option<Settings> {
    serde_json::from_str(image.text(SETTINGS)?).ok()
}

fn time(image: &Image) -> Option<String> {
    let settings = settings(image)?;
    Some(match (settings.pin_time, settings.override_time) {
        (Some(fraction), _) => format!("pinned to {fraction}"),
        (None, Some(time)) => format!("set to {} at frame {}", time.fraction, time.frame),
        (None, None) => format!("the server's, at {} ticks a second", settings.clock_rate),
    })
}

fn weather(image: &Image) -> Option<String> {
    let settings = settings(image)?;
    let group = settings.pin_day_group.map(|group| format!("day group {group}"));
    let switch = if settings.weather { "" } else { ", switched off" };
    Some(format!("{}{switch}", group.as_deref().unwrap_or("the day's own")))
}

pub(super) fn check(before: &Image, after: &Image) -> Result<(), NotComparable> {
    let text = |keyword| [before, after].map(|image| image.text(keyword).map(str::to_owned));
    // A preset trails the player, so under one preset another pose is a difference to be shown.
    let camera = Some(text(PRESET)).filter(|presets| presets.iter().all(Option::is_some));
    let conditions = [
        ("size", [before, after].map(|image| Some(image.size.to_string()))),
        ("frame", text(FRAME)),
        ("time of day", [before, after].map(time)),
        ("weather", [before, after].map(weather)),
        ("camera", camera.unwrap_or_else(|| text(CAMERA))),
        ("profile", text(PROFILE)),
    ];
    let differences: Vec<String> = (conditions.into_iter())
        .filter_map(|(name, [then, now])| Some((name, then?, now?)))
        .filter(|(_, then, now)| then != now)
        .map(|(name, then, now)| format!("the {name} was {then} and is {now}"))
        .collect();
    if differences.is_empty() { Ok(()) } else { Err(NotComparable { differences }) }
}
