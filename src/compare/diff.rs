//! `acreplay diff`

use std::path::{Path, PathBuf};

use acreplay_compare::diff::{Diff, Shot, Side};
use acreplay_db::{Run, RunSource, Session};
use acreplay_replayer::{Choices, Moment, Replayer};
use acreplay_sim::Subsystem;
use anyhow::{Context, Result, bail, ensure};

use super::flags::Comparing;
use crate::flags::View;
use crate::replay::Flags;
use crate::{Verdict, print, progress};

/// Find where two runs first differ, then compare their counts and pictures; exit 1 if they differ
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("look").args(["size", "profile", "camera"]).multiple(true).requires("at"))]
#[command(after_help = "Examples:\n  \
    acreplay diff before.acr after.acr\n  \
    acreplay diff storm.acr --dats patched --html report.html\n  \
    acreplay diff evening.acr --run modelled --against observed")]
pub(crate) struct Args {
    /// The session whose stored run is side A
    a: PathBuf,
    /// The session whose stored run is side B [default: A, replayed with the settings given]
    b: Option<PathBuf>,
    /// A's run [default: the newest modelled one]
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// B's run, or without B another run of A
    #[arg(long, value_name = "NAME")]
    against: Option<String>,
    /// Also draw and compare both sides at this frame, time or landmark; may be repeated
    #[arg(long, value_name = "MOMENT")]
    at: Vec<Moment>,
    #[command(flatten)]
    view: View,
    /// Compare no pictures, as on a machine without a graphics adapter
    #[arg(long, conflicts_with = "at")]
    no_pictures: bool,
    /// Leave out the events and state of clock, objects, streaming, sky, scripts or emitters
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = subsystem)]
    ignore_subsystem: Vec<Subsystem>,
    #[command(flatten)]
    comparing: Comparing,
    #[command(flatten)]
    replay: Flags,
}

fn subsystem(name: &str) -> Result<Subsystem> {
    let known = Subsystem::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(name.trim()));
    known.copied().context("expected clock, objects, streaming, sky, scripts or emitters; for render there is --no-pictures")
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let page = args.comparing.reserve_page(&[&args.a, args.b.as_ref().unwrap_or(&args.a)])?;
    let [a, b] = args.sides()?;
    let mut options = args.comparing.options();
    (options.shots, options.no_pictures) = (args.shots([&a, &b])?, args.no_pictures);
    options.ignored_subsystems.clone_from(&args.ignore_subsystem);
    ensure!(
        args.ignore_subsystem.is_empty() || a.is_modelled() && b.is_modelled(),
        "--ignore-subsystem is for two modelled runs; --hook chooses what to compare with an observed one"
    );
    ensure!(
        Subsystem::ALL.iter().any(|it| !args.ignore_subsystem.contains(it)),
        "--ignore-subsystem leaves no subsystem to compare"
    );
    let diff = Diff::of(&a, &b, &options)?;

    ensure!(
        diff.compared_anything(),
        "the two runs have no hook or picture in common, and no state"
    );
    let refused = diff.pictures.iter().find(|picture| picture.not_comparable.is_some());
    if let Some(picture) = refused.filter(|_| diff.identical) {
        let why = picture.obstacle().unwrap_or_default();
        bail!("{}: {why}; all else agrees, as --no-pictures will show", picture.name);
    }
    page.write(&diff)?;
    print::either(args.comparing.json, &diff, &diff)?;
    Ok(if diff.identical { Verdict::Fine } else { Verdict::Failed })
}

impl Args {
    fn sides(&self) -> Result<[Side; 2]> {
        let choices = self.replay.choices();
        let (run, against) = (self.run.as_deref(), self.against.as_deref());
        if self.b.is_some() || against.is_some() {
            let b = self.b.as_ref().unwrap_or(&self.a);
            return Ok([side_of(&self.a, run, &choices)?, side_of(b, against, &choices)?]);
        }
        let session = progress::reading("Comparing", &self.a)?;
        let replayer = Replayer::new(session.clone(), &choices)?;
        let run = match run {
            Some(name) => Side::run_named(&session, name)?,
            None => Side::stored_run_for(&replayer)?.or(newest(&session)?).with_context(|| {
                let session = self.a.display();
                format!("{session} has no stored run to compare with; `replay --save` stores one")
            })?,
        };
        Ok([Side::stored(session, run)?.revived(&choices.content)?, Side::replay(replayer)])
    }

    /// Landmarks are those of A.
    fn shots(&self, sides: [&Side; 2]) -> Result<Vec<Shot>> {
        let shot = |moment| {
            let replayers = sides.map(|side| {
                side.replayer().with_context(|| {
                    format!(
                        "--at cannot draw {}: that run does not replay the same here. Pass its \
                         --dats, or keep pictures with `render --save` when a run is made",
                        side.label()
                    )
                })
            });
            let [a, b] = replayers;
            let frame = a?.frame_at(moment)?;
            ensure!(b?.window().contains(&frame), "B does not have frame {frame}");
            Ok(Shot::new(frame, self.view.options()))
        };
        self.at.iter().map(shot).collect()
    }
}

/// The newest modelled run, or else the newest observed one.
fn newest(session: &Session) -> Result<Option<Run>> {
    Ok(session.runs()?.into_iter().max_by_key(|run| run.source == RunSource::Modelled))
}

/// A stored run, or a replay if there is none or the flags ask for other settings.
fn side_of(path: &Path, name: Option<&str>, choices: &Choices) -> Result<Side> {
    let session = progress::reading("Comparing", path)?;
    let run = match name {
        Some(name) => Some(Side::run_named(&session, name)?),
        None => newest(&session)?.filter(|_| !sets_anything(choices)),
    };
    Ok(match run {
        Some(run) => Side::stored(session, run)?.revived(&choices.content)?,
        None => Side::replay(Replayer::new(session, choices)?),
    })
}

fn sets_anything(choices: &Choices) -> bool {
    let sky =
        [choices.pin_time.is_some(), choices.pin_day_group.is_some(), choices.weather.is_some()];
    let clock = [choices.override_time.is_some(), choices.clock_rate.is_some()];
    let radii = [choices.near_radius.is_some(), choices.far_radius.is_some()];
    let rest = [choices.rules.is_some(), choices.seed.is_some()];
    [&sky[..], &clock, &radii, &rest].concat().contains(&true)
}
