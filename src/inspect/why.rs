//! `acreplay why`

mod pixel;

use std::path::PathBuf;

use acreplay_pictures::pixel_content;
use acreplay_replayer::why::Explanation;
use acreplay_replayer::{Moment, Question, Timeline, loss};
use acreplay_sim::EventId;
use anyhow::{Result, ensure};
use serde::Serialize;

use self::pixel::{Pixel, Point, Viewer};
use crate::replay::Flags;
use crate::{Verdict, print};

/// Say why an object is drawn or not, or take an event or a pixel back to its packet
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
#[command(after_help = "Examples:\n  \
    acreplay why evening.acr --at teleport:2+5s --object 0x80000001\n  \
    acreplay why storm.acr --event 812\n  \
    acreplay why storm.acr --at burst:1+20s --pixel 640,200")]
pub(crate) struct Args {
    /// The session file
    session: PathBuf,
    /// A frame, time or landmark: 1234, 3m10s, teleport:2+5s, end. An event needs none
    #[arg(long, value_name = "MOMENT", required_unless_present = "event")]
    at: Option<Moment>,
    /// A guid, or an object's name or part of it
    #[arg(long, group = "what", value_name = "GUID|NAME")]
    object: Option<String>,
    /// An event's number, as `events` lists it
    #[arg(long, group = "what", value_name = "ID")]
    event: Option<u64>,
    /// A pixel of the picture that `render` makes, from 0,0 at the top left
    #[arg(long, group = "what", value_name = "X,Y")]
    pixel: Option<Point>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    viewer: Viewer,
    #[command(flatten)]
    replay: Flags,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    explanation: Explanation,
    pixel: Option<Pixel>,
    /// `None` unless the object or the player is in a room.
    behind_portals: Option<bool>,
    content: &'static str,
    content_caveat: Option<&'static str>,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let replayer = args.replay.open(&args.session)?;
    let frame = args.at.as_ref().map(|moment| replayer.frame_at(moment)).transpose()?;
    let (frame, mut timeline) = (frame.unwrap_or_default(), Timeline::new(replayer.clone()));
    let mut pixel = None;
    let question = if let Some(point) = args.pixel {
        let seen = pixel.insert(args.viewer.look(&replayer, timeline.seek(frame)?, point)?);
        Question::Pixel(pixel_content(seen.shown))
    } else if let Some(object) = &args.object {
        ensure!(!object.trim().is_empty(), "--object needs a guid or a name");
        timeline.seek(frame)?;
        Question::Object(timeline.object(object.trim()).inspect_err(|_| {
            loss::warning(timeline.index.losses()).iter().for_each(print::warning);
        })?)
    } else {
        Question::Event(EventId(args.event.unwrap_or_default()))
    };
    let mut explanation = timeline.why(question)?;
    if let Some(seen) = &pixel {
        explanation.summary = format!("{seen} shows {}", explanation.summary);
    }

    let mut behind_portals = None;
    if let Some(owner) = explanation.owner.filter(|_| args.object.is_some()) {
        behind_portals = args.viewer.is_behind_portals(&replayer, timeline.seek(frame)?, owner)?;
    }
    if behind_portals == Some(true) {
        explanation.summary += ", but it is not visible through any portal from the camera's cell";
    }
    let origin = replayer.content_origin();
    let report = Report {
        explanation,
        pixel,
        behind_portals,
        content: origin.label(),
        content_caveat: origin.caveat(),
    };
    print::either(args.json, &report, &report.explanation)?;
    Ok(Verdict::Fine)
}
