//! `acreplay corpus`

use std::path::{Path, PathBuf};

use acreplay_compare::corpus::{CompareOptions, Manifest, Studio};
use acreplay_compare::image::Tolerance;
use acreplay_render::Backend;
use anyhow::{Context, Result, bail};

use super::report;
use crate::output::Output;
use crate::replay::Flags;
use crate::{Verdict, print};

/// Keep reference captures of the original client, and compare our pictures with them
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  acreplay corpus validate corpus.csv --images captures")]
pub(crate) enum Command {
    Validate(Validate),
    Compare(Compare),
}

#[derive(clap::Args)]
struct Common {
    /// A CSV file with one capture on each row
    manifest: PathBuf,
    /// The folder that the manifest's files are in [default: its own]
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

/// Check a manifest's schema, hashes and provenance, and show what it covers
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acreplay corpus validate corpus.csv --images captures")]
pub(crate) struct Validate {
    #[command(flatten)]
    common: Common,
    /// Check the manifest alone, where the images are not to hand
    #[arg(long, conflicts_with = "images")]
    no_images: bool,
}

/// Draw what each row shows, and report the gaps by region
///
/// Exits with 1 if a row differs and has no gap class in the manifest, or cannot be compared.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    acreplay corpus compare corpus.csv --images captures --dats ~/ac -o pairs")]
pub(crate) struct Compare {
    #[command(flatten)]
    common: Common,
    /// A folder for our picture and a heat map of each row
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// How far a pixel may move, out of 255
    #[arg(long, value_name = "N", default_value_t = Tolerance::default().step)]
    step: u8,
    /// How many of a region's pixels may move further
    #[arg(long, value_name = "PERCENT", value_parser = share, default_value = "0.1%")]
    share: f64,
    /// auto, vulkan, gl, dx12 or metal
    #[arg(long, default_value_t)]
    backend: Backend,
    /// Replace pictures that exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    replay: Flags,
}

fn share(text: &str) -> Result<f64> {
    let percent = text.trim_end_matches('%').parse::<f64>().ok();
    let percent = percent.filter(|percent| (0.0..100.0).contains(percent));
    Ok(percent.context("expected a percentage below 100, such as 0.5%")? / 100.0)
}

impl Common {
    fn read(&self, with_images: bool) -> Result<Manifest> {
        let images = self.images.as_deref().or(self.manifest.parent()).unwrap_or(Path::new(""));
        Ok(Manifest::read(&self.manifest, with_images.then_some(images))?)
    }
}

pub(super) fn run(command: &Command) -> Result<Verdict> {
    match command {
        Command::Validate(args) => {
            let manifest = args.common.read(!args.no_images)?;
            report(&manifest, args.common.json, manifest.valid)
        }
        Command::Compare(args) => compare(args),
    }
}

fn compare(args: &Compare) -> Result<Verdict> {
    let manifest = args.common.read(true)?;
    if let Some(problem) = manifest.problems.first() {
        bail!("{}:{problem}; `corpus validate` lists every problem", manifest.manifest);
    }
    let mut options = CompareOptions::default();
    options.choices = args.replay.choices();
    options.tolerance = Tolerance { step: args.step, share: args.share };
    options.backend = args.backend;

    let (mut studio, mut outputs) = (Studio::new(&manifest, &options)?, Vec::new());
    let bar = print::progress("Comparing", manifest.rows.len() as u64);
    while let Some((id, pair)) = studio.next_row()? {
        if let Some((folder, (ours, heat))) = args.output.as_ref().zip(pair) {
            let unwritable = || format!("cannot write in {}", folder.display());
            std::fs::create_dir_all(folder).with_context(unwritable)?;
            for (name, image) in [("ours", ours), ("heat", heat)] {
                let output = Output::new(&folder.join(format!("{id}.{name}.png")), args.force)?;
                std::fs::write(output.draft(), image.to_png()?).with_context(unwritable)?;
                outputs.push(output);
            }
        }
        bar.inc(1);
    }
    outputs.into_iter().try_for_each(Output::commit)?;
    drop(bar);
    let comparisons = studio.finish();
    report(&comparisons, args.common.json, comparisons.passes)
}
