//! The files that a failing fixture leaves beside the report.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::{Error, Result, bless};
use crate::image::{Image, Regions, Tolerance, heat_map};

const KINDS: [&str; 3] = [".expected.png", ".found.png", ".heat.png"];
const SESSION: &str = "client.acr";

/// A fixture's own folder. Without one, nothing is written.
pub(super) struct Evidence(Option<PathBuf>);

/// One name for a path of several parts.
fn flat(path: &Path) -> String {
    let parts = path.components().filter(|part| matches!(part, Component::Normal(_)));
    Vec::from_iter(parts.map(|part| part.as_os_str().to_string_lossy())).join("-")
}

impl Evidence {
    /// Removes what an earlier check left for this fixture, and nothing else.
    pub(super) fn clear(root: Option<&Path>, fixture: &Path) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        let folder =
            root.map(|root| root.join(flat(fixture.strip_prefix(here).unwrap_or(fixture))));
        for entry in folder.iter().flat_map(fs::read_dir).flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name == SESSION || KINDS.iter().any(|kind| name.ends_with(kind)) {
                let _ = fs::remove_file(entry.path());
            }
        }
        let _ = folder.as_ref().map(fs::remove_dir);
        Self(folder)
    }

    /// Writes what was found and, if there is a stored picture, that and the heat map.
    pub(super) fn pictures(
        &self,
        file: &Path,
        (expected, found): (Option<&Image>, &Image),
        regions: Option<&Regions>,
        tolerance: Tolerance,
    ) -> Result<Vec<String>> {
        let Some(folder) = &self.0 else { return Ok(Vec::new()) };
        let comparable = expected.filter(|it| it.size() == found.size());
        let heat = comparable.map(|expected| heat_map(expected, found, regions, tolerance));
        let mut written = Vec::new();
        for (kind, image) in KINDS.into_iter().zip([expected, Some(found), heat.as_ref()]) {
            if let Some(image) = image {
                let path = folder.join(flat(&file.with_extension("")) + kind);
                bless::write(&path, &image.to_png()?)?;
                written.push(path.display().to_string());
            }
        }
        Ok(written)
    }

    /// Keeps the session that holds the client's run.
    pub(super) fn session(&self, session: &Path) -> Result<Option<PathBuf>> {
        let Some(folder) = &self.0 else { return Ok(None) };
        let path = folder.join(SESSION);
        let copied = fs::create_dir_all(folder).and_then(|()| fs::copy(session, &path));
        copied.map_err(|cause| Error::Write { path: path.clone(), cause })?;
        Ok(Some(path))
    }
}
