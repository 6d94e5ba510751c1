//! `content export`: writes the built-in world as DAT files.

use std::path::{Path, PathBuf};

use acreplay_content::DatRole;
use acreplay_content::world::BuiltIn;
use anyhow::{Context, Result, bail};
use serde::Serialize;

use crate::output::Output;
use crate::{Verdict, print};

/// Write the built-in world as the DAT files that a client opens
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acreplay content export world\n  \
                        acreplay content verify --dats world")]
pub(crate) struct Args {
    /// The folder to write into; it is created if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Replace the portal and cell files if they exist. A language file is always kept
    #[arg(long)]
    force: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Written {
    path: String,
    /// Without the iteration record.
    records: usize,
    bytes: u64,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let shown = args.folder.display();
    if args.folder.is_file() {
        bail!("{shown} is a file; give a folder to write into");
    }
    let files = export(args)?;
    if args.json {
        print::json(&serde_json::json!({ "files": files }))?;
    } else {
        for Written { path, records, bytes } in files {
            print::text(format!("Wrote {path}: {records} records, {bytes} bytes"))?;
        }
    }
    Ok(Verdict::Fine)
}

/// No file appears until all are written.
fn export(args: &Args) -> Result<Vec<Written>> {
    let mut roles = vec![DatRole::Portal, DatRole::Cell];
    // Ours is empty, so any other serves a client better.
    if !destination(&args.folder, DatRole::Language)?.exists() {
        roles.push(DatRole::Language);
    }
    let (mut outputs, mut paths) = (Vec::new(), Vec::new());
    for &role in &roles {
        let path = destination(&args.folder, role)?;
        outputs.push(Output::making_folders(&path, args.force)?);
        paths.push(path.display().to_string());
    }
    let world = BuiltIn::with_land();
    let mut files = Vec::new();
    for ((role, output), path) in roles.into_iter().zip(&outputs).zip(paths) {
        let records =
            world.export(output.draft(), role).with_context(|| format!("cannot write {path}"))?;
        files.push(Written { path, records, bytes: output.draft().metadata()?.len() });
    }
    Output::commit_all(&outputs)?;
    Ok(files)
}

/// A file whose name differs only in letter case is the same DAT, so it is the one to replace.
fn destination(folder: &Path, role: DatRole) -> Result<PathBuf> {
    let found = if folder.exists() { role.find_in(folder)? } else { None };
    Ok(found.unwrap_or_else(|| folder.join(role.file_name())))
}
