//! `acreplay why`

mod pixel;

use std::path::PathBuf;

use acreplay_protocol::Guid;
use acreplay_replayer::why::{self, Explanation, Named};
use acreplay_replayer::{Moment, Replay, loss};
use acreplay_sim::{Event, EventId, FrameNumber, Simulation};
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use self::pixel::{Pixel, Point, Viewer};
use crate::replay::Flags;
use crate::{Verdict, print};

const CANDIDATES_LISTED: usize = 20;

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
    content: &'static str,
    content_caveat: Option<&'static str>,
}

/// A replay that keeps its events.
struct Past {
    replay: Replay,
    events: Vec<Event>,
}

impl Past {
    /// Stops early at the end of the session.
    fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) -> Result<()> {
        let _span = tracing::info_span!("replay").entered();
        while !is_done(self)
            && let Some(events) = self.replay.step()?
        {
            self.events.extend_from_slice(events);
        }
        Ok(())
    }

    fn at(&mut self, frame: FrameNumber) -> Result<Simulation> {
        self.run_until(|past| past.replay.simulation().frames() > frame.0)?;
        Ok(self.replay.simulation().clone())
    }
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let replayer = args.replay.open(&args.session)?;
    let frame = args.at.as_ref().map(|moment| replayer.frame_at(moment)).transpose()?;
    let (frame, path) = (frame.unwrap_or_default(), args.session.display());
    let (mut past, mut pixel) = (Past { replay: replayer.start(), events: Vec::new() }, None);
    // Damage later in the session must not stop an answer about an earlier frame.
    let losses = loss::losses(replayer.session()).unwrap_or_default();
    let mut explanation = if let Some(point) = args.pixel {
        let simulation = past.at(frame)?;
        let seen = pixel.insert(args.viewer.look(&replayer, &simulation, point)?);
        let mut explanation = why::sight(&simulation, &past.events[..], seen.sight());
        explanation.summary = format!("{seen} shows {}", explanation.summary);
        explanation
    } else if let Some(object) = &args.object {
        explain_object(&mut past, frame, object.trim())
            .inspect_err(|_| loss::warning(&losses).iter().for_each(print::warning))
            .with_context(|| path.to_string())?
    } else {
        let id = args.event.unwrap_or_default();
        past.run_until(|past| id > 0 && past.events.len() as u64 >= id)?;
        why::event(&past.events[..], EventId(id)).with_context(|| {
            format!("{path} has no event {id}; its replay has {}, from 1", past.events.len())
        })?
    };
    explanation.note_losses(&losses);
    explanation.find_packet(replayer.session(), &past.events[..])?;
    let origin = replayer.content_origin();
    let report =
        Report { explanation, pixel, content: origin.label(), content_caveat: origin.caveat() };
    if args.json { print::json(&report) } else { print::text(&report.explanation) }?;
    Ok(Verdict::Fine)
}

fn explain_object(past: &mut Past, frame: FrameNumber, object: &str) -> Result<Explanation> {
    ensure!(!object.is_empty(), "--object needs a guid or a name");
    let is_guid = object.starts_with("0x") || object.starts_with("0X");
    let guid: Option<Guid> = is_guid.then(|| object.parse()).transpose()?;
    let simulation = past.at(frame)?;
    if guid.is_none_or(|guid| simulation.object(guid).is_none()) {
        // It may be created later.
        past.run_until(|_| false)?;
    }
    let guid = guid.map_or_else(|| choose(&simulation, &past.events, object), Ok)?;
    Ok(why::object(&simulation, &past.events[..], guid))
}

/// Of several objects with the name, the one known at the moment.
fn choose(simulation: &Simulation, events: &[Event], name: &str) -> Result<Guid> {
    let named = why::objects_named(events, name);
    let (known, others): (Vec<_>, Vec<_>) =
        named.iter().partition(|it| simulation.object(it.guid).is_some());
    match (&known[..], &others[..]) {
        ([], []) => bail!("no object has {name:?} in its name"),
        ([only], _) | ([], [only]) => Ok(only.guid),
        _ => {
            let line = |Named { guid, name, created, .. }: &&Named| {
                format!("\n  {guid} {name:?}, first created at frame {created}")
            };
            let listed = known.iter().chain(&others).take(CANDIDATES_LISTED);
            let (count, lines) = (named.len(), listed.map(line).collect::<String>());
            let more = if count > CANDIDATES_LISTED { "\n  ..." } else { "" };
            bail!("{count} objects match {name:?}; give the guid of one:{lines}{more}")
        }
    }
}
