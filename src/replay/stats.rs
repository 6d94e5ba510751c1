//! `acreplay stats`

mod figures;

use std::fmt;
use std::path::PathBuf;

use acreplay_db::{Run, Session};
use acreplay_replayer::{CountPair, Function};
use anyhow::{Context, Result};
use serde::Serialize;

use self::figures::{Breakdown, Difference, Figures};
use crate::{Verdict, print};

/// Show the hook counts and rates of a stored run, beside those of the others
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acreplay stats evening.acr --run modelled --against cdb")]
pub(crate) struct Args {
    /// The session file
    session: PathBuf,
    /// The run to show [default: the newest]
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// A run to put beside it; may be repeated [default: all others]
    #[arg(long, value_name = "NAME")]
    against: Vec<String>,
    /// Also break the counts down
    #[arg(long, ignore_case = true)]
    by: Option<Breakdown>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    shown: Figures,
    others: Vec<Other>,
}

#[derive(Serialize)]
struct Other {
    #[serde(flatten)]
    figures: Figures,
    /// For the hooks that both runs measured.
    differences: Vec<Difference>,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let session = Session::open(&args.session)?;
    let (runs, path) = (session.runs()?, args.session.display());
    let named = |name: &String| {
        runs.iter().find(|run| run.name == *name).with_context(|| {
            let names: Vec<&str> = runs.iter().map(|run| run.name.as_str()).collect();
            format!("{path} has no run {name:?}; it has {names:?}")
        })
    };
    let newest =
        runs.last().with_context(|| format!("{path} has no runs; `replay --save` stores one"));
    let shown = args.run.as_ref().map_or(newest, named)?;
    let others: Vec<&Run> = match &args.against[..] {
        [] => runs.iter().filter(|run| run.id != shown.id).collect(),
        names => names.iter().map(named).collect::<Result<_>>()?,
    };

    crate::replay::note_caveats(&session, others.iter().copied().chain([shown]))?;

    let shown = Figures::of(&session, shown, args.by)?;
    let beside = |run| {
        let figures = Figures::of(&session, run, args.by)?;
        Ok(Other { differences: shown.differences(&figures), figures })
    };
    let others = others.into_iter().map(beside).collect::<Result<_>>()?;
    let report = Report { shown, others };
    print::either(args.json, &report, &report)?;
    Ok(Verdict::Fine)
}

impl Report {
    fn all(&self) -> impl Iterator<Item = &Figures> {
        [&self.shown].into_iter().chain(self.others.iter().map(|other| &other.figures))
    }

    /// The hooks of the retail trace, then any other that fired in any run.
    fn rows(&self) -> Vec<String> {
        let mut rows = Vec::from(Function::TRACED.map(|function| function.to_string()));
        for (hook, count) in self.all().flat_map(|figures| &figures.hooks) {
            if *count > 0 && !rows.contains(hook) {
                rows.push(hook.clone());
            }
        }
        rows
    }
}

fn known(value: Option<impl fmt::Display>, precision: usize) -> String {
    value.map_or("unknown".to_owned(), |value| format!("{value:.precision$}"))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Figures { run, source, client, build, frames, content_caveat, .. } in self.all() {
            let length = frames.map_or("length unknown".to_owned(), |it| format!("{it} frames"));
            writeln!(f, "Run {run:?}: {source}, by {client} (build {build}), {length}")?;
            content_caveat.iter().try_for_each(|caveat| writeln!(f, "  {caveat}"))?;
        }
        write!(
            f,
            "\n{:<46}{:>12.11}{:>11}{:>14}",
            "hook", self.shown.run, "per minute", "per 1k frames"
        )?;
        for other in &self.others {
            write!(f, " |{:>12.11}{:>11}{:>12}", other.figures.run, "per minute", "difference")?;
        }
        for hook in self.rows() {
            let cells = |figures: &Figures| {
                let (count, rates) = (figures.count(&hook), figures.rates.get(&hook));
                (
                    known(count, 0),
                    known(rates.and_then(|it| it.per_minute), 1),
                    rates.map(|it| it.per_1000_frames),
                )
            };
            let (count, per_minute, per_frames) = cells(&self.shown);
            write!(f, "\n{hook:<46}{count:>12}{per_minute:>11}{:>14}", known(per_frames, 1))?;
            for other in &self.others {
                let (count, per_minute, _) = cells(&other.figures);
                let difference =
                    other.differences.iter().find(|difference| difference.hook == hook);
                let difference = difference.map(Difference::to_string).unwrap_or_default();
                write!(f, " |{count:>12}{per_minute:>11}{difference:>12}")?;
            }
        }
        writeln!(f)?;
        if self.others.iter().flat_map(|other| &other.differences).any(|it| it.beyond_tolerance) {
            writeln!(
                f,
                "\n! the count is more than {:.0}% from that of {:?}",
                CountPair::USUAL_TOLERANCE * 100.0,
                self.shown.run
            )?;
        }
        self.all().try_for_each(|figures| write_details(f, figures))
    }
}

fn write_details(f: &mut fmt::Formatter<'_>, figures: &Figures) -> fmt::Result {
    if !figures.frame_times_ms.is_empty() {
        let title = format!("Frame times of {:?}, in ms", figures.run);
        writeln!(f, "\n{title:<46}{:>9}{:>9}{:>9}{:>9}", "p50", "p95", "p99", "worst")?;
    }
    for (phase, it) in &figures.frame_times_ms {
        writeln!(f, "{phase:<46}{:>9.2}{:>9.2}{:>9.2}{:>9.2}", it.p50, it.p95, it.p99, it.worst)?;
    }
    if !figures.breakdown.is_empty() {
        writeln!(f, "\nIn {:?}:", figures.run)?;
    }
    for share in &figures.breakdown {
        let of = share.script.map(|script| script.to_string()).or(share.owner.clone());
        writeln!(f, "{:<46}{:>12}  {}", share.hook, share.count, of.unwrap_or_default())?;
    }
    Ok(())
}
