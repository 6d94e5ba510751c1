//! Reads an expectation file.

use acreplay_fixtures::typed::unknown;
use acreplay_replayer::{Choices, Function, Moment, MomentRange};
use acreplay_sim::{FrameNumber, Rehydration};

use super::amount::{Amount, Unit};
use super::expectation::{Claim, Expectation, GAUGES, Scope, Statistic};
use super::pictures::Pictures;
use super::settings;
use super::subject::{Counted, Subject};
use super::table::{self, Mistake, Parsed, Table, Value};

const MOST_EXPECTATIONS: usize = 2000;
const TOP_KEYS: [&str; 6] = ["run", "settings", "frames", "digest", "hooks", "events"];
const SCOPE_KEYS: [&str; 3] = ["run", "settings", "range"];

type Reader = fn(&mut Entry) -> Parsed<()>;

const SECTIONS: [(&str, Reader); 7] = [
    ("count", count),
    ("ratio", ratio),
    ("rate", rate),
    ("burst", burst),
    ("rehydration", rehydration),
    ("state", state),
    ("image", image),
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
    let mut whole = Entry::new(top, top, flags)?;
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
    scope: Scope,
    expectations: Vec<Expectation>,
}

impl<'a> Entry<'a> {
    fn new(table: Table<'a>, top: Table, flags: &Choices) -> Parsed<Self> {
        let run: Option<String> = table.parse("run")?.or(top.parse("run")?);
        let run = run.filter(|run| !run.eq_ignore_ascii_case("modelled"));
        let mut choices = flags.clone();
        settings::fill(&mut choices, table)?;
        settings::fill(&mut choices, top)?;
        let range: MomentRange = table.parse("range")?.unwrap_or_default();
        Ok(Self { table, scope: Scope { run, choices, range }, expectations: Vec::new() })
    }

    fn observed(&self) -> bool {
        self.scope.run.is_some()
    }

    fn expect(&mut self, value: Value, claim: Claim) -> Parsed<()> {
        let of_events = claim.subjects().iter().any(|it| matches!(it.counted, Counted::Event(_)));
        let of_state = matches!(claim, Claim::Digest(_) | Claim::State(..) | Claim::Pictures(_));
        if self.observed() && (of_events || of_state) {
            let why = "an observed run has only hooks and frames; this needs run = \"modelled\"";
            return Err(value.mistake(why));
        }
        self.expectations.push(Expectation {
            scope: self.scope.clone(),
            claim,
            span: value.span(),
        });
        Ok(())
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
    let emitters = match entry.observed() {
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
    let table = entry.table.only(&[&Pictures::KEYS[..], &SCOPE_KEYS].concat())?;
    entry.expect(table.need("file")?, Claim::Pictures(Pictures::parse(table)?))
}

fn state(entry: &mut Entry) -> Parsed<()> {
    let gauges = GAUGES.each_ref().map(|gauge| gauge.key);
    let table = entry.table.only(&[&gauges[..], &["at", "run", "settings"]].concat())?;
    let at: Moment = table.need("at")?.parse()?;
    for gauge in &GAUGES {
        if let Some(value) = table.get(gauge.key) {
            let amount = amount(value, Unit::Decimals(gauge.decimals))?;
            entry.expect(value, Claim::State(at.clone(), gauge, amount))?;
        }
    }
    entry.need_one_of(gauges.into_iter())
}
