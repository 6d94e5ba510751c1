//! Read-only SQL. A query runs on a scratch database, and never sees the session's own file.

mod answer;
mod mistake;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, Statement, params_from_iter};

pub use self::answer::Answer;
use crate::spool::Spool;
use crate::tables::Cell;
use crate::{Collection, Error, FileCounts, Progress, Result, Selection, Table};

const LONGEST_VALUE: i32 = 64 << 20;
const LARGEST_ANSWER: usize = 256 << 20;
const STEPS_BETWEEN_CLOCK_CHECKS: i32 = 10_000;

/// One statement that only reads, checked before any row is loaded.
pub struct Query {
    db: Connection,
    text: String,
    tables: Vec<Table>,
    /// The statements that make the indexes in which it looks rows up.
    indexes: Vec<String>,
}

fn only_reading(context: AuthContext<'_>) -> Authorization {
    match context.action {
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => Authorization::Allow,
        _ => Authorization::Deny,
    }
}

impl Query {
    pub fn new(text: &str) -> Result<Self> {
        // Without a name, it spills to a temporary file once it outgrows its cache.
        let mut db = Connection::open("")?;
        db.execute_batch("PRAGMA journal_mode = OFF; PRAGMA cache_size = -65536")?;
        Table::ALL.iter().try_for_each(|table| db.execute_batch(&table.create_statement()))?;
        db.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        db.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE)?;
        db.authorizer(Some(only_reading))?;
        let text = text.trim_start_matches('\u{FEFF}').to_owned();
        let mut query = Self { db, text, tables: Vec::new(), indexes: Vec::new() };
        let is_explain = query.prepare()?.is_explain() != 0;
        if !is_explain {
            query.tables = query.opened_tables()?;
            query.indexes = query.unguarded(Self::searched_indexes)?;
        }
        Ok(query)
    }

    fn prepare(&self) -> Result<Statement<'_>> {
        let statement =
            self.db.prepare(&self.text).map_err(|it| mistake::explain(it, &self.text))?;
        if !statement.readonly() || statement.column_count() == 0 {
            return Err(mistake::not_a_select());
        }
        Ok(statement)
    }

    fn statement(&self) -> &str {
        self.text.trim_start_matches(|c: char| c.is_whitespace() || c == ';')
    }

    /// Lets `work` write to the scratch database.
    fn unguarded<T>(&mut self, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        self.db.authorizer(None::<fn(AuthContext<'_>) -> Authorization>)?;
        let result = work(self)?;
        self.db.authorizer(Some(only_reading))?;
        Ok(result)
    }

    /// Asks the planner while the tables are empty. To build every index would cost more than most
    /// queries do.
    fn searched_indexes(&self) -> Result<Vec<String>> {
        let all: Vec<_> = self.tables.iter().flat_map(|table| table.indexes()).collect();
        all.iter().try_for_each(|(_, create)| self.db.execute_batch(create))?;
        let plan: Vec<String> = (self.db)
            .prepare(&format!("EXPLAIN QUERY PLAN {}", self.statement()))?
            .query_map([], |step| step.get("detail"))?
            .collect::<rusqlite::Result<_>>()?;
        let mut searched = Vec::new();
        for (name, create) in all {
            self.db.execute_batch(&format!("DROP INDEX {name}"))?;
            let mut searches = plan.iter().filter(|step| step.starts_with("SEARCH"));
            searched.extend(searches.any(|it| it.contains(&format!(" {name} "))).then_some(create));
        }
        Ok(searched)
    }

    /// From the compiled program, because the authorizer is not told of columns joined by USING.
    fn opened_tables(&self) -> Result<Vec<Table>> {
        let mut program = self.db.prepare(&format!("EXPLAIN {}", self.statement()))?;
        let (mut steps, mut pages) = (program.raw_query(), BTreeSet::new());
        while let Some(step) = steps.next()? {
            if step.get::<_, String>("opcode")? == "OpenRead" {
                pages.insert(step.get::<_, i64>("p2")?);
            }
        }
        let mut tables = Vec::new();
        for table in Table::ALL {
            let lookup = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
            let page: i64 = self.db.query_row(lookup, [table.name()], |row| row.get(0))?;
            tables.extend(pages.contains(&page).then_some(table));
        }
        Ok(tables)
    }

    /// Those that it reads. No other is loaded.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// `timeout` starts once the tables are loaded.
    pub fn run(mut self, selection: &Selection, timeout: Duration) -> Result<Answer> {
        let file = Cell::text(&selection.file);
        self.load(|tables, inserts| {
            tables.iter().zip(inserts).try_for_each(|(table, insert)| {
                table.read(selection, &mut |row| {
                    Ok(insert.execute(params_from_iter(row.iter().chain([&file]))).map(drop)?)
                })
            })
        })?;
        self.answer(timeout)
    }

    /// As [`Query::run`], over every file of a collection.
    #[doc(hidden)]
    pub fn run_over(
        mut self,
        collection: &Collection,
        timeout: Duration,
        progress: &mut dyn FnMut(Progress<'_>),
    ) -> Result<(Answer, FileCounts)> {
        let counts = self.load(|tables, inserts| {
            let take = |mut spool: Spool| {
                let (file, rows) = (Cell::text(&spool.file), std::mem::take(&mut spool.rows));
                for (insert, rows) in inserts.iter_mut().zip(rows) {
                    let last = insert.parameter_count();
                    insert.raw_bind_parameter(last, &file)?;
                    for _ in 0..rows {
                        for place in 1..last {
                            insert.raw_bind_parameter(place, spool.next_cell()?)?;
                        }
                        insert.raw_execute()?;
                    }
                }
                Ok(())
            };
            let work = |selection: &Selection, _| Spool::of(selection, tables);
            collection.for_each(tables, |_, _| Ok(false), work, take, progress)
        })?;
        Ok((self.answer(timeout)?, counts))
    }

    fn answer(mut self, timeout: Duration) -> Result<Answer> {
        let _span = tracing::info_span!("query").entered();
        let started = Instant::now();
        let is_late = move || started.elapsed() > timeout;
        self.db.progress_handler(STEPS_BETWEEN_CLOCK_CHECKS, Some(is_late))?;
        let failure = |error: rusqlite::Error| match error.sqlite_error_code() {
            Some(ErrorCode::OperationInterrupted) => Error::Query(format!(
                "the query was stopped after {} s; --timeout allows more",
                timeout.as_secs()
            )),
            _ => mistake::explain(error, &self.text),
        };

        let mut statement = self.prepare()?;
        let mut answer = Answer::new(statement.column_names());
        let (width, mut size) = (statement.column_count(), 0);
        let mut rows = statement.query([]).map_err(failure)?;
        while let Some(row) = rows.next().map_err(failure)? {
            let mut cells = Vec::with_capacity(width);
            for column in 0..width {
                let cell = Cell::from(row.get_ref(column)?);
                size += cell.size();
                if size > LARGEST_ANSWER {
                    return Err(Error::Query(format!(
                        "the answer is over the limit of {} MiB; add a LIMIT, or take whole \
                         tables with `export --format csv`",
                        LARGEST_ANSWER >> 20
                    )));
                }
                cells.push(cell);
            }
            answer.push(cells);
        }
        Ok(answer)
    }

    /// `fill` gets the tables, and for each the statement that adds a row.
    fn load<T>(
        &mut self,
        fill: impl FnOnce(&[Table], &mut [Statement<'_>]) -> Result<T>,
    ) -> Result<T> {
        self.unguarded(|Self { db, tables, indexes, .. }| {
            let transaction = db.unchecked_transaction()?;
            let inserts = tables.iter().map(|table| {
                let places = vec!["?"; table.columns().len()].join(", ");
                db.prepare(&format!("INSERT INTO {} VALUES ({places})", table.name()))
            });
            let result = fill(tables, &mut inserts.collect::<rusqlite::Result<Vec<_>>>()?)?;
            let _span = tracing::info_span!("build indexes").entered();
            indexes.iter().try_for_each(|create| db.execute_batch(create))?;
            transaction.commit()?;
            Ok(result)
        })
    }
}
