//! `acreplay corpus`

use std::path::{Path, PathBuf};

use acreplay_compare::corpus::{CompareOptions, Manifest, RowComparer};
use acreplay_render::Backend;
use anyhow::{Result, bail};

use super::report;
use crate::flags::PixelTolerance;
use crate::interrupt::Scratch;
use crate::output::{Output, ensure_not_input};
use crate::replay::Flags;
use crate::{Verdict, progress};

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
    /// Print the result as JSON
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
    #[command(flatten)]
    pixels: PixelTolerance,
    /// auto, vulkan, gl, dx12 or metal
    #[arg(long, default_value_t)]
    backend: Backend,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    replay: Flags,
}

impl Common {
    fn images(&self) -> &Path {
        self.images.as_deref().or(self.manifest.parent()).unwrap_or(Path::new(""))
    }

    fn read(&self, with_images: bool) -> Result<Manifest> {
        Ok(Manifest::read(&self.manifest, with_images.then_some(self.images()))?)
    }
}

pub(crate) fn run(command: &Command) -> Result<Verdict> {
    match command {
        Command::Validate(args) => {
            let manifest = args.common.read(!args.no_images)?;
            report(&manifest, args.common.json, manifest.valid)
        }
        Command::Compare(args) => compare(args),
    }
}

impl Compare {
    /// A row that cannot be compared now must not keep the pictures of an earlier comparison.
    fn remove_earlier_pairs(&self) -> Result<()> {
        let Some(folder) = &self.output else { return Ok(()) };
        let images = self.common.images();
        let manifest = self.common.read(false)?;
        let inputs: Vec<_> = manifest.inputs().flat_map(|(_, files)| files).collect();
        for (id, _) in manifest.inputs() {
            for path in pair_files(folder, id).into_iter().filter(|path| path.exists()) {
                inputs.iter().try_for_each(|it| ensure_not_input(&path, &images.join(it)))?;
                Output::new(&path, self.force)?.removing_earlier()?;
            }
        }
        Ok(())
    }
}

/// Where our picture and the heat map of a row go.
fn pair_files(folder: &Path, id: &str) -> [PathBuf; 2] {
    ["ours", "heat"].map(|name| folder.join(format!("{id}.{name}.png")))
}

fn compare(args: &Compare) -> Result<Verdict> {
    args.remove_earlier_pairs()?;
    let manifest = args.common.read(true)?;
    if let Some(problem) = manifest.problems.first() {
        bail!("{}:{problem}; `corpus validate` lists every problem", manifest.manifest);
    }
    let mut options = CompareOptions::default();
    options.choices = args.replay.choices();
    options.tolerance = args.pixels.tolerance();
    options.backend = args.backend;

    let _scratch = Scratch::for_libraries();
    let (mut comparer, mut outputs) = (RowComparer::new(&manifest, &options)?, Vec::new());
    let bar = progress::bar("Comparing", manifest.rows.len() as u64);
    while let Some((id, pair)) = comparer.next_row()? {
        if let Some((folder, (ours, heat))) = args.output.as_ref().zip(pair) {
            for (path, image) in pair_files(folder, id).into_iter().zip([ours, heat]) {
                let output = Output::making_folders(&path, args.force)?;
                output.write(image.to_png()?)?;
                outputs.push(output);
            }
        }
        bar.inc(1);
    }
    Output::commit_all(&outputs)?;
    drop(bar);
    let comparisons = comparer.finish();
    report(&comparisons, args.common.json, comparisons.passes)
}
