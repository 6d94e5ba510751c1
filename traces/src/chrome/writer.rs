//! The JSON of the Trace Event Format, written one event at a time.

use std::io::Write;

use acreplay_sim::{Event, EventId, FrameNumber};
use serde::Serialize;
use serde_json::json;

use crate::Result;

/// What a viewer should find in the trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TraceCounts {
    pub(crate) processes: u64,
    /// Spans, steps and instants.
    pub slices: u64,
    /// Samples, of all counters together.
    pub counters: u64,
    pub flows: u64,
}

/// Session time in nanoseconds. It serializes in microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Nanos(pub(super) u64);

impl From<FrameNumber> for Nanos {
    fn from(frame: FrameNumber) -> Self {
        Self(frame.micros().saturating_mul(1000))
    }
}

impl Serialize for Nanos {
    fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        match self.0 % 1000 {
            0 => out.serialize_u64(self.0 / 1000),
            _ => out.serialize_f64(self.0 as f64 / 1000.0),
        }
    }
}

/// A track of a process, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Track(pub(super) u8);

/// A point on a track.
#[derive(Clone, Copy, Debug)]
pub(super) struct Anchor {
    pub(super) track: Track,
    pub(super) at: Nanos,
}

#[derive(Default, Serialize)]
struct Record<'a> {
    ph: &'static str,
    name: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    cat: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    ts: Option<Nanos>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dur: Option<Nanos>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<EventId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id2: Option<LocalId>,
    /// The scope of an instant.
    #[serde(skip_serializing_if = "str::is_empty")]
    s: &'static str,
    /// What the end of an arrow binds to.
    #[serde(skip_serializing_if = "str::is_empty")]
    bp: &'static str,
}

/// With a plain id, viewers take a span out of its process.
#[derive(Serialize)]
struct LocalId {
    local: String,
}

#[derive(Serialize)]
struct Placed<'a, A> {
    #[serde(flatten)]
    record: Record<'a>,
    pid: u64,
    tid: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<A>,
}

const NO_ARGS: Option<()> = None;
/// Viewers take thread ids to be unique across processes, and take a process's own id for its
/// main thread.
const TRACKS_PER_PROCESS: u64 = 100;

/// What a viewer shows of an event when it is selected.
pub(super) fn event_args(event: &Event) -> impl Serialize {
    #[derive(Serialize)]
    struct Args<D> {
        event: EventId,
        frame: FrameNumber,
        #[serde(skip_serializing_if = "Option::is_none")]
        cause: Option<EventId>,
        text: String,
        #[serde(flatten)]
        details: D,
    }
    let Event { id, frame, cause, .. } = *event;
    Args { event: id, frame, cause, text: event.kind.to_string(), details: event.details() }
}

/// Everything goes to the process begun last.
pub(super) struct Trace<'a> {
    out: &'a mut dyn Write,
    separator: &'static str,
    counts: TraceCounts,
}

impl<'a> Trace<'a> {
    pub(super) fn begin(out: &'a mut dyn Write) -> Result<Self> {
        out.write_all(br#"{"traceEvents":["#)?;
        Ok(Self { out, separator: "\n", counts: TraceCounts::default() })
    }

    pub(super) fn finish(self, about: &impl Serialize) -> Result<TraceCounts> {
        let about = serde_json::to_string(about)?;
        writeln!(self.out, "\n],\"displayTimeUnit\":\"ms\",\"otherData\":{about}}}")?;
        Ok(self.counts)
    }

    fn write(
        &mut self,
        record: Record<'_>,
        track: Track,
        args: Option<impl Serialize>,
    ) -> Result<()> {
        let pid = self.counts.processes;
        let tid = pid * TRACKS_PER_PROCESS + u64::from(track.0);
        self.out.write_all(std::mem::replace(&mut self.separator, ",\n").as_bytes())?;
        Ok(serde_json::to_writer(&mut *self.out, &Placed { record, pid, tid, args })?)
    }

    fn metadata(&mut self, name: &str, track: Track, args: serde_json::Value) -> Result<()> {
        self.write(Record { ph: "M", name, ..Record::default() }, track, Some(args))
    }

    pub(super) fn process(&mut self, name: &str, caveat: Option<&str>) -> Result<()> {
        self.counts.processes += 1;
        let name = caveat.map_or(name.to_owned(), |caveat| format!("{name} ({caveat})"));
        self.metadata("process_name", Track(1), json!({ "name": name }))
    }

    pub(super) fn track(&mut self, track: Track, name: &str) -> Result<()> {
        self.metadata("thread_name", track, json!({ "name": name }))
    }

    pub(super) fn counter(
        &mut self,
        name: &str,
        unit: &str,
        at: FrameNumber,
        value: f64,
    ) -> Result<()> {
        self.counts.counters += 1;
        let record = Record { ph: "C", name, ts: Some(at.into()), ..Record::default() };
        self.write(record, Track(1), Some(json!({ unit: value })))
    }

    pub(super) fn instant(
        &mut self,
        (name, cat): (&str, &str),
        Anchor { track, at }: Anchor,
        args: impl Serialize,
    ) -> Result<()> {
        self.counts.slices += 1;
        let record = Record { ph: "i", name, cat, ts: Some(at), s: "t", ..Record::default() };
        self.write(record, track, Some(args))
    }

    /// A short slice, which an arrow can be tied to. That of a message has its fields.
    pub(super) fn step(
        &mut self,
        name: &str,
        start: Anchor,
        length: Nanos,
        (event, fields): (&Event, Option<serde_json::Value>),
    ) -> Result<()> {
        #[derive(Serialize)]
        struct Args<A> {
            #[serde(flatten)]
            event: A,
            #[serde(skip_serializing_if = "Option::is_none")]
            fields: Option<serde_json::Value>,
        }

        self.counts.slices += 1;
        let (cat, ts, dur) = (event.kind.name(), Some(start.at), Some(length));
        let record = Record { ph: "X", name, cat, ts, dur, ..Record::default() };
        self.write(record, start.track, Some(Args { event: event_args(event), fields }))
    }

    pub(super) fn arrow(&mut self, id: EventId, from: Anchor, to: Anchor) -> Result<()> {
        self.counts.flows += 1;
        for (ph, bp, end) in [("s", "", from), ("f", "e", to)] {
            let (name, cat, ts, id) = ("cause", "cause", Some(end.at), Some(id));
            self.write(
                Record { ph, name, cat, ts, id, bp, ..Record::default() },
                end.track,
                NO_ARGS,
            )?;
        }
        Ok(())
    }

    /// An async span, whose id is that of the event that began it. Without an end it stays open.
    pub(super) fn span(
        &mut self,
        (name, cat): (&str, &str),
        (start, event): (FrameNumber, &Event),
        end: Option<(FrameNumber, serde_json::Value)>,
    ) -> Result<()> {
        self.counts.slices += 1;
        let edge = |ph, at: FrameNumber| Record {
            ph,
            name,
            cat,
            ts: Some(at.into()),
            id2: Some(LocalId { local: event.id.to_string() }),
            ..Record::default()
        };
        self.write(edge("b", start), Track(1), Some(event_args(event)))?;
        end.map_or(Ok(()), |(at, args)| self.write(edge("e", at), Track(1), Some(args)))
    }
}
