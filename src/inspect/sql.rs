//! `acreplay sql`

use std::path::PathBuf;
use std::time::Duration;

use acreplay_traces::{Query, Table};
use anyhow::Result;

use crate::replay::Flags;
use crate::{Verdict, print, progress};

/// Ask a session anything in read-only SQL
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    acreplay sql --tables\n  \
    acreplay sql storm.acr \"select name, count(*) from messages group by 1 order by 2 desc\"")]
pub(crate) struct Args {
    /// The session file, which is never changed
    #[arg(required_unless_present = "tables")]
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
    let query = Query::new(query)?;
    let selection =
        super::open_for(query.tables(), progress::reading("Reading", session)?, &args.replay)?;
    let answer = query.run(&selection, Duration::from_secs(args.timeout))?;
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
