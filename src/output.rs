//! Output files that appear whole or not at all.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};

use crate::interrupt::{self, Scratch};

/// Every draft so far, with its destination.
static DRAFTS: Mutex<Vec<(PathBuf, PathBuf)>> = Mutex::new(Vec::new());

/// A file being written beside its destination. Dropping it without [`Output::commit`] leaves
/// nothing behind, and leaves an earlier file of that name as it was.
pub(crate) struct Output {
    destination: PathBuf,
    draft: PathBuf,
    force: bool,
    // A folder, so that SQLite's journal files go with it.
    _folder: Scratch,
}

impl Output {
    pub(crate) fn new(destination: &Path, force: bool) -> Result<Self> {
        let parent = parent(destination);
        if !parent.is_dir() {
            bail!(
                "cannot write {}: there is no folder {}",
                destination.display(),
                parent.display()
            );
        }
        Self::making_folders(destination, force)
    }

    /// For a report. Under `force` an earlier one is removed at once, so that a command that ends
    /// early never leaves another run's verdict to be read as its own.
    pub(crate) fn removing_earlier(self) -> Result<Self> {
        if self.force && self.destination.exists() {
            fs::remove_file(&self.destination).with_context(|| cannot_write(&self.destination))?;
        }
        Ok(self)
    }

    /// The folders above it that do not exist are made when it is committed.
    pub(crate) fn making_folders(destination: &Path, force: bool) -> Result<Self> {
        let shown = destination.display();
        let Some(name) = destination.file_name().filter(|_| !destination.is_dir()) else {
            bail!("{shown} is a folder; give the name of a file to write");
        };
        ensure_free(destination, force)?;
        let nearest = parent(destination).ancestors().find(|folder| folder.exists());
        let folder = Scratch::within(nearest.unwrap_or(Path::new(".")))
            .with_context(|| format!("cannot write {shown}"))?;
        let (destination, draft) = (destination.to_owned(), folder.path().join(name));
        let mut drafts = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
        drafts.push((draft.clone(), destination.clone()));
        Ok(Self { destination, draft, force, _folder: folder })
    }

    /// Where to write. The file does not exist yet.
    pub(crate) fn draft(&self) -> &Path {
        &self.draft
    }

    pub(crate) fn write(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        fs::write(&self.draft, bytes).with_context(|| cannot_write(&self.destination))
    }

    pub(crate) fn commit(self) -> Result<()> {
        Self::commit_all(&[self])
    }

    /// Also removes the log that a crash of an earlier session of that name may have left.
    pub(crate) fn commit_session(self) -> Result<()> {
        ensure_free(&self.destination, self.force)?;
        acreplay_db::remove_side_files(&self.destination)?;
        self.commit()
    }

    pub(crate) fn commit_all(outputs: &[Self]) -> Result<()> {
        let moves = outputs.iter().map(|it| (it.draft.clone(), it.destination.as_path()));
        put_in_place(&moves.collect::<Vec<_>>(), outputs.iter().all(|output| output.force))
    }
}

/// Moves each draft to its destination: all of them, whenever an interrupt comes.
pub(crate) fn put_in_place(moves: &[(PathBuf, &Path)], force: bool) -> Result<()> {
    interrupt::hold_off(|| {
        // Another program may have taken a name while the drafts were written.
        moves.iter().try_for_each(|(_, destination)| ensure_free(destination, force))?;
        for (draft, destination) in moves {
            (fs::create_dir_all(parent(destination)).and_then(|()| fs::rename(draft, destination)))
                .with_context(|| cannot_write(destination))?;
        }
        Ok(())
    })
}

fn ensure_free(destination: &Path, force: bool) -> Result<()> {
    // A rename would put a file in the place of a device or a pipe.
    if destination.exists() && !destination.is_file() {
        bail!("{} is not a plain file; give the name of a file to write", destination.display());
    }
    if destination.exists() && !force {
        bail!("{} exists; pass --force to replace it", destination.display());
    }
    Ok(acreplay_db::ensure_not_recording(destination)?)
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A library names the draft that it was given, and the user knows only the destination.
pub(crate) fn naming_destinations(message: String) -> String {
    let drafts = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
    drafts.iter().fold(message, |message, (draft, destination)| {
        message.replace(&*draft.to_string_lossy(), &destination.to_string_lossy())
    })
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
