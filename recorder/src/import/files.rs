//! The UDP datagrams of several capture files, as one stream in time order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::{Path, PathBuf};

use acreplay_db::UnixMicros;

use super::ImportError;
use super::container::{Container, Tear};
use super::network::{Captured, FrameReader};

pub(super) struct CaptureFile {
    pub(super) path: PathBuf,
    pub(super) frames: FrameReader,
    container: Container,
}

impl CaptureFile {
    fn open(path: &Path) -> Result<Self, ImportError> {
        let container = Container::open(path).map_err(|error| ImportError::Unreadable {
            path: path.to_owned(),
            cause: error.to_string(),
        })?;
        let mut file = Self { path: path.to_owned(), frames: FrameReader::default(), container };
        file.read_on();
        Ok(file)
    }

    /// Reads up to the next datagram, and returns its time.
    fn read_on(&mut self) -> Option<UnixMicros> {
        if self.frames.found.is_empty() {
            self.container.find(|frame| {
                self.frames.read(&frame);
                self.frames.found.front().map(drop)
            });
        }
        self.frames.found.front().map(|next| next.time)
    }

    /// The times of the first and the last frame read.
    pub(super) fn span(&self) -> (i64, i64) {
        (self.frames.first.unwrap_or_default().0, self.frames.latest.0)
    }

    pub(super) fn tear(&self) -> Option<String> {
        let Tear { offset, lost_bytes, cause } = self.container.tear.as_ref()?;
        let packets = self.frames.contents.packets;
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
        files.sort_by_key(|file| (file.frames.latest, file.path.clone()));
        let times = files.iter_mut().map(CaptureFile::read_on).enumerate();
        let next = times.filter_map(|(index, time)| Some(Reverse((time?, index)))).collect();
        Ok(Self { files, next })
    }

    pub(super) fn next(&mut self) -> Option<Captured> {
        let Reverse((_, index)) = self.next.pop()?;
        let file = &mut self.files[index];
        let captured = Captured { file: index, ..file.frames.found.pop_front()? };
        self.next.extend(file.read_on().map(|time| Reverse((time, index))));
        Some(captured)
    }

    pub(super) fn bytes_read(&self) -> u64 {
        self.files.iter().map(|file| file.container.bytes_read()).sum()
    }
}
