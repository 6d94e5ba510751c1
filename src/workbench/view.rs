//! `acreplay view`

use std::path::{Path, PathBuf};

use acreplay_compare::diff;
use acreplay_db::{Run, RunSource, Session};
use acreplay_render::Backend;
use acreplay_replayer::{Moment, Replayer};
use acreplay_window::{Options, Window};
use acreplay_workbench::{Side, State};
use anyhow::{Context, Result, ensure};

use crate::flags::{Layers, View};
use crate::replay::Flags;
use crate::{Verdict, print, progress};

/// Open a window to play a session, fly through it, and click a pixel for its causes
#[derive(clap::Args)]
#[command(mut_arg("size", |it| it.help("Draw at this size, and scale it to fit [default: the window's]")))]
#[command(
    after_help = "The window lists its keys. What it copies is also printed.\n\nExamples:\n  \
    acreplay view storm.acr --at burst:1\n  \
    acreplay view good.acr bad.acr\n  \
    acreplay view seen.acr --against observed"
)]
pub(crate) struct Args {
    /// It may still be recording
    session: PathBuf,
    /// A second session, to show beside the first
    other: Option<PathBuf>,
    /// Start here: a frame (1234), a time (3m10s) or a landmark (teleport:2, burst:1+3s)
    #[arg(long, value_name = "MOMENT")]
    at: Option<Moment>,
    /// Replay the session as this modelled run did
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// The run to compare with: a modelled one, or an observed one for its screenshots
    #[arg(long, value_name = "NAME")]
    against: Option<String>,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    layers: Layers,
    /// auto, vulkan, gl, dx12 or metal
    #[arg(long, default_value_t)]
    backend: Backend,
    #[command(flatten)]
    replay: Flags,
}

pub(crate) fn run(args: Args) -> Result<Verdict> {
    let first = args.replayer(&args.session, args.run.as_deref())?;
    super::check_start(&first, args.at.as_ref())?;
    let against = args.against.as_deref().filter(|_| args.other.is_none());
    let against = against.map(|name| diff::Side::run_named(first.session(), name)).transpose()?;
    let client = against.filter(|run| run.source == RunSource::Observed);
    let second = args.other.as_ref().or(args
        .against
        .as_ref()
        .filter(|_| client.is_none())
        .map(|_| &args.session));
    let second = second.map(|path| args.replayer(path, args.against.as_deref())).transpose()?;

    let mut options =
        window_options(&Vec::from_iter([&first].into_iter().chain(&second)), &args.replay)?;
    if let Some(run) = client {
        ensure!(
            has_screenshots(first.session(), &run),
            "run {:?} has no screenshots; `serve --shot-at` stores them",
            run.name
        );
        options.client = Some(run);
    }
    options.picture = args.layers.over(args.view.options());
    (options.has_fixed_size, options.backend) = (args.view.size.is_some(), args.backend);
    options.on_copy = |text| _ = print::text(text);

    progress::close();
    let side = |replayer, run: Option<String>| -> Result<Side> {
        let mut side = Side::open(replayer)?;
        side.name.extend(run.map(|run| format!(", run {run:?}")));
        Ok(side)
    };
    let second = second.map(|replayer| side(replayer, args.against)).transpose()?;
    let mut state = State::new(side(first, args.run)?, second, args.at);
    state.camera = args.view.camera;
    Window::open(options, &mut state)?.run(state)?;
    Ok(Verdict::Fine)
}

impl Args {
    fn replayer(&self, path: &Path, run: Option<&str>) -> Result<Replayer> {
        let Some(name) = run else { return self.replay.open(path) };
        let session = progress::reading("Replaying", path)?;
        let run = diff::Side::run_named(&session, name)?;
        let side = diff::Side::stored(session, run)?.revived(&self.replay.choices().content)?;
        side.replayer().cloned().with_context(|| {
            format!("cannot draw {}: it is not a modelled run that replays the same here. Pass its --dats", side.label())
        })
    }
}

fn has_screenshots(session: &Session, run: &Run) -> bool {
    let pictures = session.pictures(run.id).unwrap_or_default();
    run.source == RunSource::Observed
        && pictures.iter().any(|it| diff::frame_of_picture(&it.name).is_some())
}

/// For one or two runs. One alone is set against the newest screenshots in its session.
pub(super) fn window_options(runs: &[&Replayer], flags: &Flags) -> Result<Options> {
    let session = runs[0].session();
    Ok(Options {
        picture: acreplay_render::Options::default(),
        has_fixed_size: false,
        backend: Backend::Auto,
        render_arguments: runs.iter().map(|it| flags.arguments_for(it)).collect::<Result<_>>()?,
        client: session.runs()?.into_iter().rfind(|run| has_screenshots(session, run)),
        on_copy: |_| (),
    })
}
