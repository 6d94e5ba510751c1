//! What is known of a frame on which two runs differ.

use acreplay_db as db;
use acreplay_sim::{FrameNumber, Subsystem};
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    pub frame: FrameNumber,
    pub(crate) evidence: Evidence,
    /// The runs may have parted on any frame from this one to `frame`. It is earlier only if a
    /// stored run's digest is all that differs.
    pub(crate) earliest_frame: FrameNumber,
    pub(crate) subsystem: Option<Subsystem>,
    /// The object, static, sky object or landblock concerned.
    pub(crate) entity: Option<String>,
    pub(crate) a: Account,
    pub(crate) b: Account,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Evidence {
    /// One side has an event that the other lacks, or has otherwise.
    Event,
    /// The events agree, and state that no event carries does not, such as a position.
    Digest,
    /// One side ends before this frame, and the other goes on.
    Length,
}

/// One side of a difference.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Account {
    pub(crate) event: Option<Happening>,
    /// What led to `event`, nearest first. Only the first difference of a diff has them.
    pub(crate) causes: Vec<Happening>,
    /// How many were left out of a long chain, after the first four.
    pub(crate) causes_left_out: usize,
    /// The state that differs, where a digest is the evidence and both sides are replayed.
    pub(crate) state: Option<String>,
}

/// An event of either kind of side.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Happening {
    pub(crate) id: u64,
    pub(crate) frame: FrameNumber,
    pub(crate) kind: String,
    pub(crate) fields: Map<String, Value>,
    /// A sentence, or for a stored event its kind and fields.
    pub(crate) text: String,
}

impl Happening {
    pub(super) fn new(event: &db::Event, sentence: Option<String>) -> Self {
        let fields: Map<String, Value> = serde_json::from_str(&event.details).unwrap_or_default();
        let listed = fields.iter().map(|(name, value)| format!(" {name}={}", plain(value)));
        let text = sentence.unwrap_or_else(|| event.kind.clone() + &listed.collect::<String>());
        Self {
            id: event.id,
            frame: FrameNumber(event.frame),
            kind: event.kind.clone(),
            fields,
            text,
        }
    }
}

/// A text without its quotes, and `none` for null.
pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => "none".to_owned(),
        value => value.to_string(),
    }
}

/// `NAME was A and is B`, for each name that both have with different values.
pub(super) fn changed(a: &Map<String, Value>, b: &Map<String, Value>) -> Vec<String> {
    let pairs = a.iter().filter_map(|(name, a)| Some((name, a, b.get(name).filter(|b| *b != a)?)));
    pairs.map(|(name, a, b)| format!("{name} was {} and is {}", plain(a), plain(b))).collect()
}

impl Difference {
    pub(super) fn new(frame: FrameNumber, evidence: Evidence) -> Self {
        let (a, b) = Default::default();
        Self { frame, evidence, earliest_frame: frame, subsystem: None, entity: None, a, b }
    }

    /// A phrase for each field that differs, if both sides have an event of the same kind.
    pub(crate) fn changed_fields(&self) -> Vec<String> {
        let Some((a, b)) = self.a.event.as_ref().zip(self.b.event.as_ref()) else {
            return Vec::new();
        };
        let mut fields = a.fields.clone();
        fields.shift_remove("datagram");
        if a.kind == b.kind { changed(&fields, &b.fields) } else { Vec::new() }
    }
}
