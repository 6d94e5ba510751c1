//! Reads an expectation file.

use std::ops::Range;

use acreplay_fixtures::typed::unknown;
use acreplay_replayer::state::StateOptions;
use acreplay_replayer::{Choices, Function, Moment, MomentRange, Percentiles};
use acreplay_sim::{FrameNumber, Rehydration};

use super::amount::{Amount, Unit};
use super::expectation::{Claim, Expectation, ForClient, GAUGES, Scope, Statistic};
use super::object::ObjectClaim;
use super::pictures::Pictures;
use super::settings;
use super::subject::{Counted, Subject};
use super::table::{self, Mistake, Parsed, Table, Value};

const MOST_EXPECTATIONS: usize = 2000;
const TOP_KEYS: [&str; 7] = ["run", "client", "settings", "frames", "digest", "hooks", "events"];
const SCOPE_KEYS: [&str; 4] = ["run", "client", "settings", "range"];

type Reader = fn(&mut Entry) -> Parsed<()>;

const SECTIONS: [(&str, Reader); 10] = [
    ("count", count),
    ("ratio", ratio),
    ("rate", rate),
    ("burst", burst),
    ("rehydration", rehydration),
    ("state", state),
    ("image", image),
    ("object", object),
    ("objects_agree", objects_agree),
    ("frame_times", frame_times),
];

pub(super) struct File {
    /// Of the top level.
    pub(super) scope: Scope,
    /// Whether the top level has a `run`.
    pub(super) names_run: bool,
    /// In the order of the text.
    pub(super) expectations: Vec<Expectation>,
}

/// `flags` outrank the file's settings.
pub(super) fn parse(text: &str, flags: &Choices) -> Parsed<File> {
    let document = table::parse(text)?;
    let known = [&TOP_KEYS[..], &SECTIONS.map(|(key, _)| key)].concat();
    let top = Table::new(text, &document).only(&known)?;
    let mut whole = Entry { is_top: true, ..Entry::new(top, top, flags)? };
    totals(&mut whole)?;
    let Entry { scope, mut expectations, .. } = whole;
    for (key, read) in SECTIONS {
        for value in top.get(key).into_iter().flat_map(Value::items) {
            let mut entry = Entry::new(value.table()?, top, flags)?;
            read(&mut entry)?;
            expectations.append(&mut entry.expectations);
        }
    }
    expectations.sort_by_key(|expectation| expectation.span.start);
    if let Some(surplus) = expectations.get(MOST_EXPECTATIONS) {
        let message = format!("the limit is {MOST_EXPECTATIONS} expectations");
        return Err(Mistake { offset: surplus.span.start, message });
    }
    Ok(File { scope, names_run: top.get("run").is_some(), expectations })
}

/// A table, and the expectations read from it so far.
struct Entry<'a> {
    table: Table<'a>,
    is_top: bool,
    scope: Scope,
    expectations: Vec<Expectation>,
}

impl<'a> Entry<'a> {
    fn new(table: Table<'a>, top: Table, flags: &Choices) -> Parsed<Self> {
        let run: Option<String> = table.parse("run")?.or(top.parse("run")?);
        let run = run.filter(|run| !run.eq_ignore_ascii_case("modelled"));
        let is_newest = run.as_ref().is_some_and(|run| run.eq_ignore_ascii_case("observed"));
        let usual = if is_newest { ForClient::Too } else { ForClient::No };
        let client = table.get("client").or(top.get("client")).map_or(Ok(usual), for_client)?;
        let mut choices = flags.clone();
        settings::fill(&mut choices, table)?;
        settings::fill(&mut choices, top)?;
        let range: MomentRange = table.parse("range")?.unwrap_or_default();
        Ok(Self {
            table,
            is_top: false,
            scope: Scope { run, client, choices, range },
            expectations: Vec::new(),
        })
    }

    fn observed(&self) -> bool {
        self.scope.run.is_some() || self.scope.client == ForClient::Only
    }

    fn expect(&mut self, value: Value, claim: Claim) -> Parsed<()> {
        self.expect_at(value.span(), claim)
    }

    fn expect_at(&mut self, span: Range<usize>, claim: Claim) -> Parsed<()> {
        let refuse = |why: &str| Err(Mistake { offset: span.start, message: why.to_owned() });
        let mut scope = self.scope.clone();
        let of_events = claim.subjects().iter().any(|it| matches!(it.counted, Counted::Event(_)));
        let is_modelled = of_events || matches!(claim, Claim::Digest(_) | Claim::State(..));
        let is_picture = matches!(claim, Claim::Pictures(_));
        // The top level's `client = true` is for the expectations that a client can meet.
        let is_inherited = self.table.get("client").is_none() || self.is_top;
        match scope.client {
            ForClient::Only if is_modelled => {
                return refuse(
                    "a client has no events, digest or [[state]]; this needs client = false",
                );
            }
            ForClient::Only => {}
            _ if scope.run.is_some() && (is_modelled || is_picture) => {
                return refuse(
                    "an observed run has only hooks and frames; this needs run = \"modelled\"",
                );
            }
            ForClient::Too if (is_modelled || is_picture) && is_inherited => {
                scope.client = ForClient::No
            }
            ForClient::Too if is_picture => {
                return refuse(
                    "a client's picture is not the model's; give it a table with client = \"only\"",
                );
            }
            ForClient::Too if is_modelled => {
                return refuse("a client has no events, digest or [[state]]");
            }
            _ => {}
        }
        self.expectations.push(Expectation { scope, claim, span });
        Ok(())
    }

    /// For what the model has no answer to.
    fn of_client_alone(&mut self) {
        if self.scope.run.is_none() {
            self.scope.client = ForClient::Only;
        }
    }

    fn figure(&mut self, value: Value, subject: &Subject, statistic: Statistic) -> Parsed<()> {
        let amount = amount(value, statistic.unit())?;
        self.expect(value, Claim::Figure(subject.clone(), statistic, amount))
    }

    /// Reads the keys that the table has. `frames` is a timeline, and has no statistic.
    fn figures(&mut self, subject: &Subject, keys: &[(&str, Option<Statistic>)]) -> Parsed<()> {
        for &(key, statistic) in keys {
            match (self.table.get(key), statistic) {
                (Some(value), Some(statistic)) => self.figure(value, subject, statistic)?,
                (Some(value), None) => {
                    self.expect(value, Claim::Timeline(subject.clone(), timeline(value)?))?;
                }
                (None, _) => {}
            }
        }
        self.need_one_of(keys.iter().map(|(key, _)| *key))
    }

    fn need_one_of(&self, keys: impl Iterator<Item = &'a str>) -> Parsed<()> {
        if !self.expectations.is_empty() {
            return Ok(());
        }
        let keys = keys.collect::<Vec<_>>().join("`, `");
        Err(self.table.mistake(format!("this expects nothing; give at least one of `{keys}`")))
    }

    /// For a table of the subject's keys and those of `figures`.
    fn of_subject(
        &mut self,
        usual: Option<Counted>,
        figures: &[(&'static str, Option<Statistic>)],
    ) -> Parsed<()> {
        let own: Vec<&str> = figures.iter().map(|(key, _)| *key).collect();
        self.table.only(&[&own[..], &Subject::KEYS, &SCOPE_KEYS].concat())?;
        let subject = Subject::parse(self.table, usual, self.observed())?;
        self.figures(&subject, figures)
    }
}

fn for_client(value: Value) -> Parsed<ForClient> {
    match value.text()?.to_lowercase().as_str() {
        "false" => Ok(ForClient::No),
        "true" => Ok(ForClient::Too),
        "only" => Ok(ForClient::Only),
        _ => Err(value.mistake("`client` is true, false or \"only\"")),
    }
}

fn amount(value: Value, unit: Unit) -> Parsed<Amount> {
    Amount::parse(&value.text()?, unit).map_err(|why| value.mistake(why))
}

fn timeline(value: Value) -> Parsed<Vec<u64>> {
    let frame = |item: Value| {
        let frame = item.parse::<Moment>()?.fixed_frame().map(|frame| frame.0);
        frame.ok_or_else(|| item.mistake("`frames` lists frames or times, not landmarks"))
    };
    let mut frames = value.items().into_iter().map(frame).collect::<Parsed<Vec<_>>>()?;
    frames.sort_unstable();
    frames.dedup();
    Ok(frames)
}

fn totals(entry: &mut Entry) -> Parsed<()> {
    let top = entry.table;
    if let Some(value) = top.get("frames") {
        entry.expect(value, Claim::Frames(amount(value, Unit::WHOLE)?))?;
    }
    if let Some(value) = top.get("digest") {
        entry.expect(value, Claim::Digest(value.text()?))?;
    }
    for value in top.child("hooks")?.into_iter().flat_map(Table::values) {
        let hook = Counted::hook(value.key, value, entry.observed())?;
        entry.figure(value, &Subject::all(hook), Statistic::Count)?;
    }
    for value in top.child("events")?.into_iter().flat_map(Table::values) {
        entry.figure(value, &Subject::all(Counted::event(value.key, value)?), Statistic::Count)?;
    }
    Ok(())
}

const COUNT_KEYS: [(&str, Option<Statistic>); 3] =
    [("is", Some(Statistic::Count)), ("first", Some(Statistic::First)), ("frames", None)];

fn count(entry: &mut Entry) -> Parsed<()> {
    entry.of_subject(None, &COUNT_KEYS)
}

fn rate(entry: &mut Entry) -> Parsed<()> {
    let per = |frames, name| Some(Statistic::Rate(frames, name));
    let keys = [
        ("per_second", per(FrameNumber::PER_SECOND, "second")),
        ("per_minute", per(60 * FrameNumber::PER_SECOND, "minute")),
        ("per_1000_frames", per(1000, "1000 frames")),
    ];
    entry.of_subject(None, &keys)
}

fn burst(entry: &mut Entry) -> Parsed<()> {
    let emitters = match entry.observed() || entry.scope.client == ForClient::Too {
        true => Counted::function(Function::CreateEmitter),
        false => Counted::Event("emitter_created"),
    };
    let keys = [("is", Some(Statistic::BurstSize)), ("at", Some(Statistic::BurstStart))];
    entry.of_subject(Some(emitters), &keys)
}

fn rehydration(entry: &mut Entry) -> Parsed<()> {
    let own = ["decision", "landblock", "owner"];
    let table =
        entry.table.only(&[&own[..], &COUNT_KEYS.map(|(key, _)| key), &SCOPE_KEYS].concat())?;
    let mut subject = Subject::parse(table, Some(Counted::Event("rehydration")), false)?;
    let decision = table.need("decision")?;
    // Spawns elsewhere get no event, so a count of them would always be 0.
    let decisions = Rehydration::ALL.iter().filter(|it| **it != Rehydration::OtherLandblock);
    let (decisions, text): (Vec<_>, _) =
        (decisions.map(|it| it.name()).collect(), decision.text()?);
    if !decisions.iter().any(|known| known.eq_ignore_ascii_case(&text)) {
        return Err(decision.mistake(unknown("decision for a loading block", &text, &decisions)));
    }
    subject.narrow(decision)?;
    table.get("landblock").map_or(Ok(()), |landblock| subject.narrow(landblock))?;
    entry.figures(&subject, &COUNT_KEYS)
}

fn ratio(entry: &mut Entry) -> Parsed<()> {
    let table = entry.table.only(&[&["of", "to", "is"][..], &SCOPE_KEYS].concat())?;
    let side = |key| {
        let value = table.need(key)?;
        match value.is_table() {
            true => Subject::parse(value.table()?.only(&Subject::KEYS)?, None, entry.observed()),
            false => Counted::hook(&value.text()?, value, entry.observed()).map(Subject::all),
        }
    };
    let (of, to, is) = (side("of")?, side("to")?, table.need("is")?);
    entry.expect(is, Claim::Ratio(of, to, amount(is, Unit::Ratio)?))
}

fn image(entry: &mut Entry) -> Parsed<()> {
    let own: &[&str] = if entry.scope.client == ForClient::Only {
        &Pictures::CLIENT_KEYS
    } else {
        &Pictures::KEYS
    };
    let table = entry.table.only(&[own, &SCOPE_KEYS].concat())?;
    entry.expect(table.need("file")?, Claim::Pictures(Pictures::parse(table)?))
}

fn state(entry: &mut Entry) -> Parsed<()> {
    let gauges = GAUGES.each_ref().map(|gauge| gauge.key);
    let table = entry.table.only(&[&gauges[..], &["at", "run", "client", "settings"]].concat())?;
    let at: Moment = table.need("at")?.parse()?;
    for gauge in &GAUGES {
        if let Some(value) = table.get(gauge.key) {
            let amount = amount(value, Unit::Decimals(gauge.decimals))?;
            entry.expect(value, Claim::State(at.clone(), gauge, amount))?;
        }
    }
    entry.need_one_of(gauges.into_iter())
}

fn object(entry: &mut Entry) -> Parsed<()> {
    let table =
        entry.table.only(&[&ObjectClaim::KEYS[..], &["run", "client", "settings"]].concat())?;
    entry.expect_at(table.span(), Claim::Object(ObjectClaim::parse(table)?))
}

fn objects_agree(entry: &mut Entry) -> Parsed<()> {
    const KINDS: [&str; 5] = ["missing", "extra", "not_drawn", "drawn", "misplaced"];
    let table =
        entry.table.only(&[&["loading_time", "distance", "ignore"][..], &SCOPE_KEYS].concat())?;
    let mut options = StateOptions::default();
    if let Some(value) = table.get("loading_time") {
        let frames = value.parse::<Moment>()?.fixed_frame();
        options.loading_frames =
            frames.ok_or_else(|| value.mistake("`loading_time` is a time, such as \"2s\""))?.0;
    }
    options.distance = table.metres("distance")?.unwrap_or(options.distance);
    for item in table.get("ignore").into_iter().flat_map(Value::items) {
        let text = item.text()?;
        options
            .ignored
            .push(text.parse().map_err(|_| item.mistake(unknown("difference", &text, &KINDS)))?);
    }
    if KINDS.iter().all(|kind| kind.parse().is_ok_and(|kind| options.ignored.contains(&kind))) {
        return Err(table.mistake("this ignores every difference, and so expects nothing"));
    }
    entry.of_client_alone();
    entry.expect_at(table.span(), Claim::Agreement(options))
}

fn frame_times(entry: &mut Entry) -> Parsed<()> {
    let table = entry.table.only(&[&Percentiles::NAMES[..], &["phase"], &SCOPE_KEYS].concat())?;
    let phase: Option<String> = table.parse("phase")?;
    let phase = phase.map_or(Percentiles::WHOLE_FRAME.to_owned(), |it| it.to_lowercase());
    entry.of_client_alone();
    for (index, key) in Percentiles::NAMES.into_iter().enumerate() {
        let Some(value) = table.get(key) else { continue };
        let text = value.text()?.to_lowercase();
        let limit = text.trim_start_matches("at most").trim_end_matches("ms").trim();
        let amount = Amount::parse(&format!("at most {limit}"), Unit::Decimals(2));
        let why = || {
            value.mistake(format!("`{key}` is the most milliseconds, as in 20 or \"at most 20ms\""))
        };
        entry.expect(value, Claim::FrameTime(phase.clone(), index, amount.map_err(|_| why())?))?;
    }
    entry.need_one_of(Percentiles::NAMES.into_iter())
}
