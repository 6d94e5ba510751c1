//! The UDP datagrams of several capture files, as one stream in time order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::{Path, PathBuf};

use acreplay_db::UnixMicros;

use super::container::{Container, Tear};
use super::network::Captured;
use super::{Contents, ImportError};

pub(super) struct CaptureFile {
    pub(super) path: PathBuf,
    pub(super) contents: Contents,
    container: Container,
    latest: UnixMicros,
    next: Option<Captured>,
}

impl CaptureFile {
    fn open(path: &Path) -> Result<Self, ImportError> {
        let container = Container::open(path).map_err(|error| ImportError::Unreadable {
            path: path.to_owned(),
            cause: error.to_string(),
        })?;
        let (path, contents) = (path.to_owned(), Contents::default());
        let mut file = Self { path, contents, container, latest: UnixMicros(0), next: None };
        file.read_next();
        Ok(file)
    }

    fn read_next(&mut self) {
        self.next = self.container.find(|frame| {
            self.latest = frame.time.unwrap_or(self.latest);
            let (from, to, payload) = self.contents.take(&frame)?;
            Some(Captured { file: 0, time: self.latest, from, to, bytes: payload.to_vec() })
        });
    }

    pub(super) fn tear(&self) -> Option<String> {
        let Tear { offset, lost_bytes, cause } = self.container.tear.as_ref()?;
        let packets = self.contents.packets;
        Some(format!(
            "torn at offset {offset}, after {packets} packets ({cause}); {lost_bytes} bytes from \
             there on are lost"
        ))
    }
}

pub(super) struct Files {
    /// By first datagram, so that the order in which they were named does not matter.
    pub(super) files: Vec<CaptureFile>,
    next: BinaryHeap<Reverse<(UnixMicros, usize)>>,
}

impl Files {
    pub(super) fn open(paths: &[impl AsRef<Path>]) -> Result<Self, ImportError> {
        let opened = paths.iter().map(|path| CaptureFile::open(path.as_ref()));
        let mut files = opened.collect::<Result<Vec<_>, _>>()?;
        files.sort_by_key(|file| (file.latest, file.path.clone()));
        let next = files.iter().enumerate().filter(|(_, file)| file.next.is_some());
        let next = next.map(|(index, file)| Reverse((file.latest, index))).collect();
        Ok(Self { files, next })
    }

    pub(super) fn next(&mut self) -> Option<Captured> {
        let Reverse((_, index)) = self.next.pop()?;
        let file = &mut self.files[index];
        let captured = Captured { file: index, ..file.next.take()? };
        file.read_next();
        self.next.extend(file.next.as_ref().map(|next| Reverse((next.time, index))));
        Some(captured)
    }

    pub(super) fn bytes_read(&self) -> u64 {
        self.files.iter().map(|file| file.container.bytes_read()).sum()
    }
}
