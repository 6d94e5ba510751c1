//! What is counted: the calls of a hook or the events of a kind, narrowed by owner and fields.

use std::collections::BTreeSet;
use std::fmt;

use acreplay_content::RecordId;
use acreplay_fixtures::typed::unknown;
use acreplay_protocol::{CellId, LandblockId};
use acreplay_replayer::Function;
use acreplay_sim::{self as sim, EventKind, Owner};
use serde_json::{Map, Value as Json};

use super::table::{Parsed, Table, Value};

#[derive(Clone, Debug)]
pub(super) struct Subject {
    pub(super) counted: Counted,
    /// An owner as events print it, or the name of an object.
    pub(super) owner: Option<String>,
    /// Event fields and their values. A hook has only `script`.
    pub(super) fields: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub(super) enum Counted {
    /// `None` for a hook that only another client has.
    Hook {
        name: String,
        function: Option<Function>,
    },
    Event(&'static str),
}

impl Subject {
    pub(super) const KEYS: [&str; 5] = ["hook", "event", "owner", "script", "where"];

    pub(super) fn all(counted: Counted) -> Self {
        Self { counted, owner: None, fields: Vec::new() }
    }

    /// From the [`Self::KEYS`] of a table. `usual` is counted if the table names nothing.
    pub(super) fn parse(table: Table, usual: Option<Counted>, observed: bool) -> Parsed<Self> {
        let counted = match (table.get("hook"), table.get("event"), usual) {
            (Some(hook), None, _) => Counted::hook(&hook.text()?, hook, observed)?,
            (None, Some(event), _) => Counted::event(&event.text()?, event)?,
            (None, None, Some(usual)) => usual,
            _ => return Err(table.mistake("name either a `hook` or an `event`")),
        };
        let mut subject = Self::all(counted);
        let owner: Option<String> = table.parse("owner")?;
        subject.owner = owner.map(|text| owner_id(&text).map_or(text, |it| it.to_string()));
        if let Some(script) = table.parse::<RecordId>("script")? {
            subject.fields.push(("script".to_owned(), script.to_string()));
        }
        if let Some(fields) = table.child("where")? {
            if matches!(subject.counted, Counted::Hook { .. }) {
                return Err(fields.mistake("`where` is for events; a hook takes `script`, `owner`"));
            }
            fields.values().try_for_each(|field| subject.narrow(field))?;
        }
        Ok(subject)
    }

    /// A misspelt value would match nothing, and so pass wherever 0 is expected.
    pub(super) fn narrow(&mut self, field: Value) -> Parsed<()> {
        let text = match field.key {
            "landblock" => field.parse::<LandblockId>()?.to_string(),
            "cell" if field.text()?.eq_ignore_ascii_case("null") => field.text()?,
            "cell" => match field.parse::<CellId>()? {
                cell if cell.0 <= 0xFFFF || cell.0 & 0xFFFF == 0xFFFF => {
                    return Err(field.mistake("`cell` is one cell, such as 0xA9B40021"));
                }
                cell => cell.to_string(),
            },
            "owner" => field.parse::<Owner>()?.to_string(),
            _ => field.text()?,
        };
        let words = words_of(field.key);
        if !words.is_empty() && !words.iter().any(|word| word.eq_ignore_ascii_case(&text)) {
            return Err(field.mistake(unknown(&format!("`{}` value", field.key), &text, &words)));
        }
        self.fields.push((field.key.to_owned(), text));
        Ok(())
    }

    pub(super) fn script(&self) -> Option<RecordId> {
        self.fields.iter().find(|(key, _)| key == "script")?.1.parse().ok()
    }

    /// `None` if the owner is a name, or there is none.
    pub(super) fn owner_id(&self) -> Option<Owner> {
        owner_id(self.owner.as_ref()?)
    }

    /// Whether the sky's objects and scripts can add to the count.
    pub(super) fn counts_sky(&self) -> bool {
        const KINDS: [&str; 7] =
            ["sky_", "day_group", "script", "hook", "call_pes", "sound", "emitter_"];
        let is_sky_kind = match self.counted {
            Counted::Hook { .. } => true,
            Counted::Event(kind) => KINDS.iter().any(|start| kind.starts_with(start)),
        };
        is_sky_kind && (self.owner.is_none() || matches!(self.owner_id(), Some(Owner::Sky(_))))
    }

    /// An error if an event with these `fields` lacks one that is asked for.
    pub(super) fn fits(&self, fields: &Map<String, Json>) -> Result<bool, String> {
        let mut fits = true;
        for (key, wanted) in &self.fields {
            let known = || fields.keys().map(String::as_str).collect::<Vec<_>>();
            fits &= match fields.get(key).ok_or_else(|| unknown("field", key, &known()))? {
                Json::String(text) => same_text(text, wanted),
                Json::Number(number) => number.as_f64() == wanted.parse().ok(),
                other => other.to_string().eq_ignore_ascii_case(wanted),
            };
        }
        Ok(fits)
    }
}

/// A short word such as `Face` is a name, although its letters are hex digits.
fn owner_id(text: &str) -> Option<Owner> {
    let is_word = text.len() < 8 && text.chars().all(|c| c.is_ascii_hexdigit());
    text.parse().ok().filter(|_| !is_word)
}

/// Ids are the same with or without their leading zeros.
fn same_text(one: &str, other: &str) -> bool {
    let id = |text: &str| u32::from_str_radix(text.to_lowercase().strip_prefix("0x")?, 16).ok();
    one.eq_ignore_ascii_case(other) || id(one).is_some_and(|one| Some(one) == id(other))
}

/// Every word that a field of this name may hold, in any event. Empty if it holds other things.
fn words_of(field: &str) -> Vec<&'static str> {
    macro_rules! names {
        ($($reason:ident),+) => {
            std::iter::empty()$(.chain(sim::$reason::ALL.iter().map(|it| it.name())))+.collect()
        };
    }
    let words: BTreeSet<&str> = match field {
        "decision" => names!(Rehydration, SyncDecision),
        "reason" => {
            names!(Ignored, Removal, TierReason, NoEntity, NoScript, NoEmitter, Stop, EmitterEnd)
        }
        "how" => names!(Arrival),
        "change" => names!(Change),
        "trigger" => names!(Trigger),
        "surroundings" => names!(Surroundings),
        "from" | "to" => ["unloaded", "far", "near"].into(),
        _ => BTreeSet::new(),
    };
    words.into_iter().collect()
}

impl Counted {
    /// Another client may report hooks that the simulation does not have.
    pub(super) fn hook(name: &str, at: Value, observed: bool) -> Parsed<Self> {
        match Function::all().find(|function| function.to_string().eq_ignore_ascii_case(name)) {
            Some(function) => Ok(Self::function(function)),
            None if observed => Ok(Self::Hook { name: name.to_owned(), function: None }),
            None => {
                let names: Vec<String> = Function::all().map(|it| it.to_string()).collect();
                let mut names: Vec<&str> = names.iter().map(String::as_str).collect();
                // The nearest spelling of a bare `CallPES` would be the hook of that name.
                let ending = format!("::{}", name.to_lowercase());
                let meant = names.iter().find(|known| known.to_lowercase().ends_with(&ending));
                names = meant.map(|meant| vec![*meant]).unwrap_or(names);
                Err(at.mistake(unknown("hook", name, &names)))
            }
        }
    }

    pub(super) fn name(&self) -> &str {
        match self {
            Self::Hook { name, .. } => name,
            Self::Event(kind) => kind,
        }
    }

    pub(super) fn function(function: Function) -> Self {
        Self::Hook { name: function.to_string(), function: Some(function) }
    }

    pub(super) fn event(name: &str, at: Value) -> Parsed<Self> {
        let known = EventKind::NAMES.iter().find(|known| known.eq_ignore_ascii_case(name));
        let known = known.ok_or_else(|| at.mistake(unknown("event", name, EventKind::NAMES)))?;
        Ok(Self::Event(known))
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.counted {
            Counted::Hook { name, .. } => f.write_str(name)?,
            Counted::Event(kind) => write!(f, "{kind} events")?,
        }
        if let Some(owner) = &self.owner {
            write!(f, " of {owner}")?;
        }
        for (number, (key, value)) in self.fields.iter().enumerate() {
            write!(f, " {} {key} {value}", if number == 0 { "with" } else { "and" })?;
        }
        Ok(())
    }
}
