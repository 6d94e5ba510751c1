//! The DAT files of one installation.

use std::path::{Path, PathBuf};

use super::{Dat, DatRole, OpenError};
use crate::{Damage, RecordKey, Source};

/// `client_portal.dat`, with `client_cell_1.dat` and `client_highres.dat` where they are present.
#[derive(Debug)]
pub struct Dats {
    /// In the order in which they are asked.
    files: Vec<Dat>,
}

impl Dats {
    /// Finds the files in `folder`, under names in any letter case.
    pub fn open(folder: &Path) -> Result<Self, OpenError> {
        let _span = tracing::info_span!("open_dats").entered();
        if folder.is_file() {
            return Err(OpenError::NotAFolder(folder.to_owned()));
        }
        let mut files = Vec::new();
        for role in [DatRole::Portal, DatRole::Cell, DatRole::HighRes] {
            match role.find_in(folder)? {
                Some(path) => files.push(Dat::open(&path, role)?),
                None if role == DatRole::Portal => return Err(OpenError::NoPortal(folder.into())),
                None => {}
            }
        }
        Ok(Self { files })
    }

    pub fn files(&self) -> &[Dat] {
        &self.files
    }

    /// Without the cell file there is no terrain and there are no dungeons.
    pub fn has(&self, role: DatRole) -> bool {
        self.files.iter().any(|dat| dat.role() == role)
    }

    fn candidates(&self, key: RecordKey) -> impl Iterator<Item = &Dat> {
        self.files.iter().filter(move |dat| dat.role().id_space() == key.file)
    }
}

impl DatRole {
    /// The file in `folder` that has this role's name, in any letter case.
    pub fn find_in(self, folder: &Path) -> Result<Option<PathBuf>, OpenError> {
        let io = |error| OpenError::Io { path: folder.to_owned(), error };
        let mut found = None;
        for entry in std::fs::read_dir(folder).map_err(io)? {
            let entry = entry.map_err(io)?;
            if entry.file_name().eq_ignore_ascii_case(self.file_name())
                && let Some(earlier) = found.replace(entry.path())
            {
                return Err(OpenError::Ambiguous(earlier, entry.path()));
            }
        }
        Ok(found)
    }
}

impl Source for Dats {
    fn read(&self, key: RecordKey) -> Result<Option<Vec<u8>>, Damage> {
        self.candidates(key).find_map(|dat| dat.read(key.id).transpose()).transpose()
    }

    fn file_name(&self, key: RecordKey) -> String {
        let holder = self.candidates(key).find(|dat| dat.lists(key.id));
        holder.map_or(key.file.file_name(), Dat::name).to_owned()
    }
}
