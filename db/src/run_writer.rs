//! Adding a run to a session.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use rusqlite::{Connection, TransactionBehavior, params};

use crate::codec::{Checkpoints, Events, FrameTimes, HookSpans, MAX_TEXT, Members, RecordUses};
use crate::error::{Attempt, in_file};
use crate::file::to_json;
use crate::stream::{Packing, Pending};
use crate::{
    ErrorKind, Event, FrameValues, HookSpan, NewRun, RecordUse, Result, RunId, RunOutcome, Session,
    chunk, file,
};

/// Gathers a run in a temporary database. The session is neither changed nor locked until
/// [`RunWriter::finish`], which adds the whole run in one transaction.
pub struct RunWriter {
    path: PathBuf,
    scratch: Connection,
    run: NewRun,
    last_event: Option<u64>,
    totals: Totals,
    events: Pending<Events>,
    spans: Pending<HookSpans>,
    checkpoints: Pending<Checkpoints>,
    frame_times: Pending<FrameTimes>,
    records: Pending<RecordUses>,
}

/// Each hook's place in the list, and its total.
#[derive(Default)]
struct Totals(HashMap<String, (usize, u64)>);

impl Totals {
    fn of(&mut self, hook: &str) -> &mut u64 {
        let place = self.0.len();
        &mut self.0.entry(hook.to_owned()).or_insert((place, 0)).1
    }
}

impl Session {
    /// Starts a run, after checking that the session can take one.
    pub fn add_run(&self, run: NewRun) -> Result<RunWriter> {
        let scratch = in_file(self.path(), || {
            file::open_to_extend(self.path())?;
            file::scratch()
        })?;
        Ok(RunWriter {
            path: self.path().to_owned(),
            scratch,
            run,
            last_event: None,
            totals: Totals::default(),
            events: Pending::new(Packing::BALANCED),
            spans: Pending::new(Packing::BALANCED),
            checkpoints: Pending::new(Packing::BALANCED),
            frame_times: Pending::new(Packing::BALANCED),
            records: Pending::new(Packing::BALANCED),
        })
    }

    /// Adds members to a stored run's summary.
    #[doc(hidden)]
    pub fn annotate_run(
        &self,
        run: &crate::Run,
        members: serde_json::Map<String, serde_json::Value>,
    ) -> Result<()> {
        let mut summary = run.summary.clone();
        summary.extend(members);
        in_file(self.path(), || {
            let update = "UPDATE runs SET summary = ? WHERE id = ?";
            file::open_to_extend(self.path())?
                .execute(update, params![to_json(&summary)?, run.id.0])?;
            Ok(())
        })
    }
}

impl RunWriter {
    pub fn event(&mut self, event: &Event) -> Result<()> {
        in_file(&self.path, || {
            let refuse = |why: String| ErrorKind::Unstorable(format!("event {}: {why}", event.id));
            if let Some(last) = self.last_event.filter(|last| *last >= event.id) {
                return Err(refuse(format!("it comes after event {last}")));
            }
            check_text(event.kind.len() + event.details.len())?;
            let members = Members::parse(&event.details).map_err(|why| refuse(why.to_string()))?;
            self.events.stage((event, members), &self.scratch)?;
            self.last_event = Some(event.id);
            Ok(())
        })
    }

    /// Says that a hook was measured, so that it counts as 0 rather than unknown if it never fired.
    pub fn list_hook(&mut self, hook: &str) {
        self.totals.of(hook);
    }

    pub fn hook_span(&mut self, span: &HookSpan) -> Result<()> {
        in_file(&self.path, || {
            check_text(span.hook.len() + span.owner.as_ref().map_or(0, String::len))?;
            let total = self.totals.of(&span.hook);
            let sum = total.saturating_add(span.total());
            if !span.fits() || i64::try_from(sum).is_err() {
                let what = format!("a count or frame of {} beyond 63 bits", span.hook);
                return Err(ErrorKind::Unstorable(what));
            }
            self.spans.stage(span, &self.scratch)?;
            *total = sum;
            Ok(())
        })
    }

    pub fn checkpoint(&mut self, digests: &FrameValues) -> Result<()> {
        in_file(&self.path, || self.checkpoints.stage(checked(digests)?, &self.scratch))
    }

    pub fn frame_time(&mut self, micros: &FrameValues) -> Result<()> {
        in_file(&self.path, || self.frame_times.stage(checked(micros)?, &self.scratch))
    }

    pub fn record_used(&mut self, record: &RecordUse) -> Result<()> {
        in_file(&self.path, || self.records.stage(record, &self.scratch))
    }

    pub fn finish(self, outcome: &RunOutcome) -> Result<RunId> {
        let _span = tracing::info_span!("store run").entered();
        in_file(&self.path, || {
            self.events.store(&self.scratch)?;
            self.spans.store(&self.scratch)?;
            self.checkpoints.store(&self.scratch)?;
            self.frame_times.store(&self.scratch)?;
            self.records.store(&self.scratch)?;
            let mut db = file::open_to_extend(&self.path)?;
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let id = self.insert_rows(&transaction, outcome)?;
            chunk::copy_all(&self.scratch, &transaction, id.0.into())?;
            transaction.commit()?;
            Ok(id)
        })
    }

    fn insert_rows(&self, db: &Connection, outcome: &RunOutcome) -> Attempt<RunId> {
        let NewRun { name, source, client, build, settings, content } = &self.run;
        let row = params![
            free_name(db, name)?,
            source.name(),
            client,
            build,
            to_json(settings)?,
            content,
            outcome.frames,
            outcome.digest,
            self.events.total(),
            to_json(&outcome.summary)?,
        ];
        let insert = "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id";
        let id = RunId(db.query_row(insert, row, |row| row.get(0))?);
        let mut totals: Vec<_> = self.totals.0.iter().collect();
        totals.sort_by_key(|(_, (place, _))| *place);
        let mut insert = db.prepare("INSERT INTO hook_totals VALUES (?, ?, ?)")?;
        for (hook, (_, total)) in totals {
            insert.execute(params![id.0, hook, total])?;
        }
        Ok(id)
    }
}

fn free_name(db: &Connection, wanted: &str) -> Attempt<String> {
    let mut names = db.prepare("SELECT name FROM runs")?;
    let taken: HashSet<String> =
        names.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
    let (mut name, mut number) = (wanted.to_owned(), 1);
    while taken.contains(&name) {
        number += 1;
        name = format!("{wanted}-{number}");
    }
    Ok(name)
}

fn check_text(length: usize) -> Attempt<()> {
    if length > MAX_TEXT {
        let what = format!("an item with {length} bytes of text, over the limit of {MAX_TEXT}");
        return Err(ErrorKind::Unstorable(what));
    }
    Ok(())
}

fn checked(item: &FrameValues) -> Attempt<&FrameValues> {
    if item.values.len() > FrameValues::MAX {
        let what = format!("over {} values for frame {}", FrameValues::MAX, item.frame);
        return Err(ErrorKind::Unstorable(what));
    }
    check_text(item.values.iter().map(|(name, _)| name.len()).sum())?;
    Ok(item)
}
