//! The flags of every command that serves a client, and the plan that follows from them.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use acreplay_harness::{Launch, Lockstep, Plan, Preset, Served};
use acreplay_replayer::{Choices, ContentChoice, Moment, MomentRange, Replayer};
use acreplay_serve::{Options, Playlist, Selection};
use anyhow::{Context, Result, ensure};

use super::duration;
use crate::print;

#[derive(clap::Args)]
#[command(next_help_heading = "Lockstep and presets")]
pub(crate) struct Driving {
    /// Run the client on the session's clock, so that every run gives the same pixels (Linux)
    #[arg(long, requires = "client")]
    pub(crate) lockstep: bool,

    /// Give the client its arguments, variables and script: openac, acdream, dereth or a .toml file
    #[arg(long, value_name = "NAME", requires = "client", value_parser = preset)]
    pub(crate) preset: Option<Preset>,

    /// In lockstep, draw and time every frame, as for a client that feeds one frame into the next
    #[arg(long, requires = "client")]
    pub(crate) draw_all: bool,

    /// In lockstep, give up on a client that runs for this long without waiting
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration)]
    stall_limit: Duration,
}

/// Which pictures to take of a client.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Lockstep and presets")]
pub(crate) struct Shooting {
    /// Save the client's picture of this frame, time or landmark; may be repeated
    #[arg(long, value_name = "MOMENT", requires = "client")]
    pub(crate) shot_at: Vec<Moment>,

    /// The folder for those pictures, and for any that the client saves itself
    #[arg(long, value_name = "DIR", requires = "client")]
    pub(crate) screenshots: Option<PathBuf>,

    /// With --lockstep: the client is a viewer that never logs in. Frame 0 is its first picture
    #[arg(long, requires = "client")]
    pub(crate) offline: bool,
}

pub(crate) fn preset(name: &str) -> Result<Preset> {
    Ok(Preset::load(name)?)
}

/// What a command decides for itself.
pub(crate) struct Request<'a> {
    pub(crate) replayer: &'a Replayer,
    pub(crate) choices: &'a Choices,
    pub(crate) listen: SocketAddr,
    pub(crate) range: Option<&'a MomentRange>,
    pub(crate) free_player: bool,
    pub(crate) options: Options,
    pub(crate) launch: Launch,
}

impl Driving {
    pub(crate) fn takes_shots(&self) -> bool {
        self.lockstep || self.preset.as_ref().is_some_and(Preset::takes_shots)
    }

    pub(crate) fn plan(&self, shooting: &Shooting, request: Request<'_>) -> Result<Plan> {
        let Request { replayer, choices, listen, range, free_player, options, mut launch } =
            request;
        let program = launch.command.first().map(PathBuf::from);
        ensure!(
            program.is_none_or(|path| path.file_stem() != Some(&OsString::from("acreplay"))),
            "acreplay is not a game client; `bisect --acreplay PROGRAM` names another build of it"
        );
        ensure!(self.lockstep || !shooting.offline, "--offline needs --lockstep");
        ensure!(
            !shooting.offline || range.is_none(),
            "--offline serves nothing, so it has no --range"
        );
        ensure!(
            shooting.shot_at.is_empty() || self.takes_shots(),
            "--shot-at needs --lockstep, or a --preset whose script takes pictures"
        );
        let (session, settings) = (replayer.session(), replayer.settings());
        let mut selection = Selection::default();
        selection.frames = range.map(|range| replayer.frames_in(range)).transpose()?;
        selection.free_player = free_player;
        let playlist = (!shooting.offline)
            .then(|| Playlist::new(session, replayer.content(), *settings, &selection));
        let playlist = playlist
            .transpose()
            .with_context(|| format!("cannot serve {}", session.path().display()))?;
        let frames =
            playlist.as_ref().map_or(Default::default()..replayer.window().end, Playlist::frames);

        for moment in &shooting.shot_at {
            let frame = replayer.frame_at(moment)?;
            let (start, end) = (frames.start, frames.end);
            ensure!(
                frames.contains(&frame),
                "--shot-at {moment} is frame {frame}, and frames {start}..{end} are served"
            );
            launch.shots.push(frame);
        }
        launch.shots.sort();
        launch.shots.dedup();
        (launch.pin_time, launch.pin_day_group) = (settings.pin_time, settings.pin_day_group);
        (launch.preset, launch.dats) = (self.preset.clone(), dats(choices));
        launch.screenshots.clone_from(&shooting.screenshots);
        let lockstep = Lockstep { draws_all: self.draw_all, stall_limit: self.stall_limit };
        Ok(Plan {
            listen,
            playlist,
            frames,
            options,
            launch,
            lockstep: self.lockstep.then_some(lockstep),
        })
    }
}

pub(crate) fn dats(choices: &Choices) -> Option<PathBuf> {
    if let ContentChoice::Dats(folder) = &choices.content { Some(folder.clone()) } else { None }
}

/// Says on stderr what is made up for the client.
pub(crate) fn note_supplied(plan: &Plan) {
    let Some(playlist) = &plan.playlist else { return };
    if !playlist.has_clock() {
        print::warning("the session has no clock sync, so the client is told that the time is 0");
    }
    let supplied: Vec<_> = playlist.supplied().map(|it| it.to_string()).collect();
    if !supplied.is_empty() {
        print::note(format!("supplying what the session lacks: {}", supplied.join(", ")));
    }
}

pub(crate) fn warnings(served: &Served) -> Vec<String> {
    let lockstep = served.lockstep.iter().flat_map(|it| it.warnings.clone());
    let observer = served.observed.observer.warning().into_iter();
    observer.chain(served.bad_frame_times.clone()).chain(lockstep).collect()
}

/// Gives an unattended run a time limit, unless it has one. Lockstep has no pace to go by, and ends
/// by its stall limit.
pub(crate) fn limit_time(plan: &mut Plan) {
    let Options { speed, linger, login_limit, .. } = plan.options;
    let seconds = (plan.frames.end.0 - plan.frames.start.0) as f64 / 60.0 / speed.factor();
    let generous = Duration::try_from_secs_f64(seconds * 2.0 + 60.0).unwrap_or(Duration::MAX);
    let limit = generous.saturating_add(login_limit.unwrap_or_default()).saturating_add(linger);
    plan.options.time_limit = plan.options.time_limit.or(plan.lockstep.is_none().then_some(limit));
}
