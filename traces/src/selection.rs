//! Which part of a session to export.

use std::collections::BTreeSet;
use std::ops::Range;
use std::str::FromStr;

use acreplay_db::Session;
use acreplay_replayer::{Choices, Replayer};
use acreplay_sim::{EventKind, FrameNumber};

use crate::{Error, Result};

/// Stands among the kinds of event for the counters of a trace.
pub(crate) const COUNTER: &str = "counter";
/// Each is short for the kinds that start with it.
const FAMILIES: [&str; 7] = ["block", "emitter", "entity", "object", "script", "sky", "teleport"];

/// Kinds of event. It parses from a list with commas, such as `emitter,hook,counter`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kinds(BTreeSet<&'static str>);

impl FromStr for Kinds {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        let names = || EventKind::NAMES.iter().copied().chain([COUNTER]);
        let mut kinds = BTreeSet::new();
        for word in list.split(',').map(|word| word.trim().to_lowercase()) {
            if FAMILIES.contains(&word.as_str()) {
                kinds.extend(names().filter(|name| name.starts_with(&word)));
            } else if let Some(name) = names().find(|name| *name == word) {
                kinds.insert(name);
            } else {
                let known = FAMILIES.into_iter().chain(names()).collect::<Vec<_>>().join(", ");
                return Err(Error::UnknownKind { word, known });
            }
        }
        Ok(Self(kinds))
    }
}

impl FromIterator<Self> for Kinds {
    fn from_iter<I: IntoIterator<Item = Self>>(lists: I) -> Self {
        Self(lists.into_iter().flat_map(|list| list.0).collect())
    }
}

impl Kinds {
    /// Naming no kind selects them all.
    pub(crate) fn has(&self, kind: &str) -> bool {
        self.0.is_empty() || self.0.contains(kind)
    }
}

/// Made from a [`Replayer`], or from a [`Session`], which is replayed as stored if need be.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selection {
    pub range: Option<Range<FrameNumber>>,
    pub kinds: Kinds,
    pub(crate) session: Session,
    /// What the `file` column says.
    pub(crate) file: String,
    replayer: Option<Replayer>,
}

impl From<Session> for Selection {
    fn from(session: Session) -> Self {
        let file = session.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { range: None, kinds: Kinds::default(), session, file, replayer: None }
    }
}

impl From<Replayer> for Selection {
    fn from(replayer: Replayer) -> Self {
        let session = replayer.session().clone();
        Self { replayer: Some(replayer), ..session.into() }
    }
}

impl Selection {
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// With the frames of the replay that are wanted.
    pub(crate) fn replayer(&self) -> Result<(Replayer, Range<FrameNumber>)> {
        let as_stored = || Replayer::new(self.session.clone(), &Choices::default());
        let replayer = self.replayer.clone().map_or_else(as_stored, Ok)?;
        let range = self.range.clone().unwrap_or_else(|| replayer.window());
        Ok((replayer, range))
    }

    /// What the content of its replay lacks, if it has one.
    pub(crate) fn caveat(&self) -> Option<&'static str> {
        self.replayer.as_ref()?.content_origin().caveat()
    }

    /// For what is stored, which may lie outside the frames of the replay.
    pub(crate) fn frames(&self) -> Range<u64> {
        self.range.as_ref().map_or(0..u64::MAX, |range| range.start.0..range.end.0)
    }
}
