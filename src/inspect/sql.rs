//! `acreplay sql`

use std::path::PathBuf;
use std::time::Duration;

use acreplay_traces::{Collection, Query, Table};
use anyhow::Result;

use super::collection;
use crate::replay::Flags;
use crate::{Verdict, print, progress};

/// Ask a session, or a whole folder or archive of captures, anything in read-only SQL
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    acreplay sql --tables\n  \
    acreplay sql storm.acr \"select name, count(*) from messages group by 1 order by 2 desc\"\n  \
    acreplay sql captures.zip \"select file, cell, x, y from objects where name = 'Ulgrim'\"")]
pub(crate) struct Args {
    /// A session or a capture; or a folder, zip or 7z with them at any depth. Nothing is changed
    #[arg(required_unless_present = "tables", value_name = "PATH")]
    session: Option<PathBuf>,
    /// One SELECT statement in SQLite's dialect
    #[arg(required_unless_present = "tables", conflicts_with = "tables")]
    query: Option<String>,
    /// List the tables and their columns
    #[arg(long)]
    tables: bool,
    /// Print a JSON array with an object for each row
    #[arg(long)]
    json: bool,
    /// Print CSV that is safe to open in a spreadsheet
    #[arg(long, conflicts_with_all = ["json", "tables"])]
    csv: bool,
    /// Stop a query that runs for longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
    #[command(flatten)]
    replay: Flags,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let Some((session, query)) = args.session.as_ref().zip(args.query.as_ref()) else {
        print::either(args.json, &Table::ALL, catalog())?;
        return Ok(Verdict::Fine);
    };
    let (query, timeout) = (Query::new(query)?, Duration::from_secs(args.timeout));
    let answer = if Collection::is_one_session(session) {
        let session = progress::reading("Reading", session)?;
        let selection = super::open_for(query.tables(), session, &args.replay)?;
        query.run(&selection, timeout)?
    } else {
        let mut files = Collection::new(session);
        files.choices = args.replay.choices();
        let (answer, counts) =
            collection::read(&files, |progress| query.run_over(&files, timeout, progress))?;
        print::note(collection::describe(&counts));
        answer
    };
    match (args.json, args.csv) {
        (true, _) => print::json(&answer),
        (_, true) => print::text(answer.csv()?),
        _ => print::text(&answer),
    }?;
    Ok(Verdict::Fine)
}

fn catalog() -> String {
    let describe = |table: &Table| {
        let lines = table.columns().iter().map(|it| format!("  {:<15}{}\n", it.name, it.meaning));
        format!("{}: each row is {}\n{}\n", table.name(), table.row(), lines.collect::<String>())
    };
    Table::ALL.iter().map(describe).collect()
}
