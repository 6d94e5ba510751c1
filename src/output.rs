//! Output files that appear whole or not at all.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

/// A file being written beside its destination. Dropping it without [`Output::commit`] leaves
/// nothing behind, and leaves an earlier file of that name as it was.
pub(crate) struct Output {
    destination: PathBuf,
    draft: PathBuf,
    // A folder, so that SQLite's journal files go with it.
    _folder: TempDir,
}

impl Output {
    pub(crate) fn new(destination: &Path, force: bool) -> Result<Self> {
        let shown = destination.display();
        let Some(name) = destination.file_name().filter(|_| !destination.is_dir()) else {
            bail!("{shown} is a folder; give the name of a file to write");
        };
        if destination.exists() && !force {
            bail!("{shown} exists; pass --force to replace it");
        }
        let parent = destination.parent().filter(|parent| !parent.as_os_str().is_empty());
        if let Some(parent) = parent.filter(|parent| !parent.is_dir()) {
            bail!("cannot write {shown}: there is no folder {}", parent.display());
        }
        let folder = tempfile::Builder::new()
            .prefix(".acreplay-")
            .tempdir_in(parent.unwrap_or(Path::new(".")))
            .map_err(|error| std::io::Error::from(error.kind()))
            .with_context(|| format!("cannot write {shown}"))?;
        Ok(Self {
            destination: destination.to_owned(),
            draft: folder.path().join(name),
            _folder: folder,
        })
    }

    /// Where to write. The file does not exist yet.
    pub(crate) fn draft(&self) -> &Path {
        &self.draft
    }

    pub(crate) fn commit(self) -> Result<()> {
        std::fs::rename(&self.draft, &self.destination)
            .with_context(|| format!("cannot write {}", self.destination.display()))
    }

    /// Also removes the log that a crash of an earlier session of that name may have left.
    pub(crate) fn commit_session(self) -> Result<()> {
        acreplay_db::remove_side_files(&self.destination)?;
        self.commit()
    }
}

/// Not even `--force` lets a command replace what it reads.
pub(crate) fn ensure_not_input(destination: &Path, input: &Path) -> Result<()> {
    let real = |path: &Path| path.canonicalize().ok();
    if real(destination).is_some_and(|destination| Some(destination) == real(input)) {
        bail!(
            "{} is an input of this command; choose another name to write to",
            destination.display()
        );
    }
    Ok(())
}
