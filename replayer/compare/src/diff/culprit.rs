//! Says what the pixels that moved in a picture show, and what changed about it.

use std::collections::BTreeMap;
use std::fmt;

use acreplay_content::{Kind, RecordId, RecordKey};
use acreplay_pictures::pixel_content;
use acreplay_render::{IdBuffer, Shown};
use acreplay_replayer::why;
use acreplay_sim::{Event, Owner, Scene, Simulation};
use serde::Serialize;
use serde_json::{Value, json};

use super::records::{Records, first_change, has_same_bytes, summary};
use crate::image::{Image, RECORDS, Regions};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Culprit {
    /// Around the pixels that moved in the worst region, as `X,Y,WIDTHxHEIGHT`.
    pub(crate) area: String,
    /// What the model draws on most of them.
    pub(crate) shows: Option<String>,
    pub(crate) owner: Option<Owner>,
    pub(crate) record: Option<RecordId>,
    pub(crate) field: Option<String>,
    /// The record and the field in words.
    pub(crate) change: Option<String>,
    /// The picture is a client's, whose camera need not be the model's.
    #[serde(skip)]
    is_screenshot: bool,
}

impl fmt::Display for Culprit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "within {}", self.area)?;
        match &self.shows {
            Some(shows) if self.is_screenshot => {
                write!(f, ", where the model, from its own camera, draws {shows}")
            }
            Some(shows) => write!(f, ", which shows {shows}"),
            None => Ok(()),
        }?;
        self.change.iter().try_for_each(|change| write!(f, ": {change}"))
    }
}

/// A side's frame, drawn again.
pub(super) struct View<'a> {
    pub(super) simulation: Simulation,
    pub(super) ids: IdBuffer,
    pub(super) records: Records<'a>,
}

impl Culprit {
    /// `moved` is not empty. For screenshots there is at most one view, and only of what is there.
    pub(super) fn find(
        moved: &[(u32, u32)],
        region: &str,
        images: [&Image; 2],
        mut views: [Option<View<'_>>; 2],
        is_screenshot: bool,
    ) -> Self {
        let span = |of: fn(&(u32, u32)) -> u32| {
            let least = moved.iter().map(of).min().unwrap_or(0);
            (least, moved.iter().map(of).max().unwrap_or(0) - least + 1)
        };
        let ((x, width), (y, height)) = (span(|it| it.0), span(|it| it.1));
        let mut culprit =
            Self { area: format!("{x},{y},{width}x{height}"), is_screenshot, ..Self::default() };

        // What is gone shows on one side only, and is of the region that failed.
        let tallies = views.iter().enumerate().flat_map(|(side, view)| {
            let tally = view.iter().flat_map(|view| tally(&view.ids, moved.iter().copied()));
            tally.map(move |(shown, pixels)| (side, shown, pixels))
        });
        let most =
            tallies.max_by_key(|(_, it, pixels)| (Regions::name_of(it.region) == region, *pixels));
        let Some((side, shown, _)) = most else { return culprit };
        let scenes = views.each_ref().map(|view| view.as_ref().map(|it| it.simulation.scene()));
        let (Some(view), Some(scene)) = (&mut views[side], &scenes[side]) else { return culprit };
        let no_history: &[Event] = &[];
        culprit.shows =
            Some(why::pixel(&view.simulation, no_history, pixel_content(shown)).summary);
        culprit.owner = shown.owner;
        if !is_screenshot {
            let keys = view.records.behind(shown, &view.simulation, scene);
            culprit.blame_record(&keys, images, &mut views);
        }
        if let (None, [Some(a), Some(b)]) = (&culprit.change, &scenes) {
            let change = first_change(&state(a, shown), &state(b, shown));
            culprit.change = change.as_ref().map(|(field, how)| format!("its {field} {how}"));
            culprit.field = change.map(|(field, _)| field);
        }
        culprit
    }

    fn blame_record(
        &mut self,
        keys: &[RecordKey],
        images: [&Image; 2],
        views: &mut [Option<View<'_>>; 2],
    ) {
        let kept = images.map(|image| serde_json::from_str::<Value>(image.text(RECORDS)?).ok());
        for &key in keys {
            // The content at hand need not be what a kept picture was drawn from.
            let versions = [0, 1].map(|side| {
                let live = views[side].as_mut().and_then(|view| view.records.get(key)).cloned();
                match kept[side].as_ref().and_then(|all| all.get(key.to_string())) {
                    Some(kept) if !live.as_ref().is_some_and(|it| has_same_bytes(it, kept)) => {
                        Some((kept.clone(), false))
                    }
                    _ => Some((live?, true)),
                }
            });
            let [Some((a, a_is_whole)), Some((b, b_is_whole))] = versions else { continue };
            let change = match a_is_whole && b_is_whole {
                true => first_change(&a, &b),
                false => first_change(&summary(&a), &summary(&b)),
            };
            if let Some((field, how)) = change {
                let kind = Kind::of(key).map_or("record", Kind::name);
                self.change = Some(format!("in {kind} {}, {field} {how}", key.id));
                (self.record, self.field) = (Some(key.id), Some(field));
                return;
            }
        }
    }
}

/// How many of these pixels show each thing.
fn tally(ids: &IdBuffer, pixels: impl Iterator<Item = (u32, u32)>) -> Vec<(Shown, usize)> {
    let mut counts = BTreeMap::new();
    for shown in pixels.filter_map(|(x, y)| ids.at(x, y)) {
        let key = (shown.region, shown.owner, shown.emitter, shown.landblock, shown.cell);
        counts.entry(key).or_insert((shown, 0)).1 += 1;
    }
    counts.into_values().collect()
}

/// What the simulation decides about the look of something.
fn state(scene: &Scene, shown: Shown) -> Value {
    let entity = scene.entities.iter().find(|it| Some(it.owner) == shown.owner);
    let particles = scene.particles.iter().filter(|it| Some(it.owner) == shown.owner);
    json!({
        "presence": if entity.is_some() { "drawn" } else { "not drawn" },
        "model": entity.map(|it| it.model),
        "position": entity.map(|it| format!("{:.2}", it.frame.origin)),
        "rotation": entity.map(|it| format!("{:.2}", it.frame.rotation)),
        "scale": entity.map(|it| it.scale.to_string()),
        "appearance": entity.map(|it| &*it.appearance),
        "particles": Vec::from_iter(particles.map(|it| format!("at {:.2}", it.part.frame.origin))),
        "lighting": serde_json::to_string(&scene.lighting).ok().and_then(|it| it.parse::<Value>().ok()),
        "viewpoint": scene.viewer.map(|it| format!("{:.2}", it.frame.origin)),
    })
}

/// Gives a picture that is to be kept the summaries of the records that it shows.
pub(super) fn with_records(image: Image, mut view: View<'_>) -> Image {
    let (size, scene) = (image.size(), view.simulation.scene());
    let pixels = (0..size.height()).flat_map(|y| (0..size.width()).map(move |x| (x, y)));
    let mut all = BTreeMap::new();
    for (shown, _) in tally(&view.ids, pixels) {
        for key in view.records.behind(shown, &view.simulation, &scene) {
            all.entry(key.to_string()).or_insert_with(|| view.records.get(key).map(summary));
        }
    }
    all.retain(|_, summary| summary.is_some());
    image.with_text(RECORDS, json!(all).to_string())
}
