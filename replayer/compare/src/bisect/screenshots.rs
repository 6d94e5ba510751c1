//! The pictures that a client writes into a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use acreplay_db::PictureWriter;
use walkdir::WalkDir;

use crate::image::{Image, ImageError};

/// A client may sort its pictures into folders, but a whole source tree is not worth searching.
const DEPTH: usize = 3;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ScreenshotError {
    #[error("cannot use the screenshot folder {}: {cause}", .folder.display())]
    Folder { folder: PathBuf, cause: io::Error },
    #[error(transparent)]
    Picture(#[from] ImageError),
    #[error(transparent)]
    Session(#[from] acreplay_db::Error),
}

/// Remembers what a folder held before the client ran, so that a picture left by another commit is
/// never judged. Nothing in the folder is removed.
pub struct Screenshots {
    folder: PathBuf,
    before: BTreeMap<PathBuf, SystemTime>,
}

impl Screenshots {
    /// Makes the folder if need be.
    pub fn watch(folder: &Path) -> Result<Self, ScreenshotError> {
        let watch = || {
            fs::create_dir_all(folder)?;
            let folder = std::path::absolute(folder)?;
            Ok(Self { before: pngs(&folder)?, folder })
        };
        watch().map_err(|cause| ScreenshotError::Folder { folder: folder.to_owned(), cause })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Adds each PNG that was written since, under its path within the folder.
    pub fn gather(self, pictures: &mut PictureWriter) -> Result<(), ScreenshotError> {
        let now = pngs(&self.folder)
            .map_err(|cause| ScreenshotError::Folder { folder: self.folder.clone(), cause })?;
        for (path, _) in now.iter().filter(|(path, time)| self.before.get(*path) != Some(time)) {
            let parts = path.strip_prefix(&self.folder).unwrap_or(path).iter();
            let name = parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
            pictures.add(&name, &Image::read(path)?.to_png()?)?;
        }
        Ok(())
    }
}

/// With the time at which each was written.
fn pngs(folder: &Path) -> io::Result<BTreeMap<PathBuf, SystemTime>> {
    let mut found = BTreeMap::new();
    for entry in WalkDir::new(folder).max_depth(DEPTH) {
        let entry = entry?;
        let is_png = entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("png"));
        if is_png && entry.file_type().is_file() {
            found.insert(entry.path().to_owned(), entry.metadata()?.modified()?);
        }
    }
    Ok(found)
}
