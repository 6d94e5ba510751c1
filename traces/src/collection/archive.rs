//! Reading zip and 7z files, within limits that no real archive of captures comes near.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use sevenz_rust2::{ArchiveReader, Password};
use zip::ZipArchive;

pub(super) const MOST_NESTED: usize = 4;
const MOST_MEMBERS: u64 = 1_000_000;
const LARGEST_MEMBER: u64 = 16 << 30;
/// Game traffic packs to a quarter.
const MOST_EXPANSION: u64 = 500;
/// What one member, and all together, may unpack to however small the archive is.
const FREE_MEMBER: u64 = 16 << 20;
const FREE_TOTAL: u64 = 1 << 30;
/// Enough for the dictionary of `7z -mx=9`.
const MOST_7Z_KIB: usize = 320 << 10;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Zip,
    SevenZ,
}

impl Kind {
    pub(super) fn of(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "zip" => Some(Self::Zip),
            "7z" => Some(Self::SevenZ),
            _ => None,
        }
    }
}

/// What an archive on the disk may still unpack to, with all the archives inside it.
pub(super) struct Allowance {
    bytes: u64,
    members: u64,
}

impl Allowance {
    pub(super) fn new(packed: u64) -> Self {
        let bytes = packed.saturating_mul(MOST_EXPANSION).saturating_add(FREE_TOTAL);
        Self { bytes, members: MOST_MEMBERS }
    }

    /// For a member that says it has `size` bytes, stored in at most `packed`.
    pub(super) fn take(&mut self, size: u64, packed: u64) -> Result<(), String> {
        let advice = "if it is sound, unpack it first";
        if size > LARGEST_MEMBER {
            return Err(format!("it unpacks to over {} GiB; {advice}", LARGEST_MEMBER >> 30));
        }
        let is_dense = size > packed.saturating_mul(MOST_EXPANSION).saturating_add(FREE_MEMBER);
        self.bytes = (self.bytes.checked_sub(size).filter(|_| !is_dense)).ok_or_else(|| {
            format!("it unpacks to over {MOST_EXPANSION} times its size; {advice}")
        })?;
        Ok(())
    }

    pub(super) fn take_members(&mut self, count: usize) -> Result<(), String> {
        self.members = (self.members.checked_sub(count as u64))
            .ok_or_else(|| format!("it holds over {MOST_MEMBERS} files"))?;
        Ok(())
    }
}

/// Copies a member out. One that is longer than it said is refused, since the limits trust that.
pub(super) fn unpack(member: &mut dyn Read, size: u64, to: &mut File) -> io::Result<()> {
    if io::copy(&mut member.take(size + 1), to)? > size {
        return Err(io::Error::other("it is longer than its archive says"));
    }
    to.rewind()
}

pub(super) type Zip = ZipArchive<SharedFile>;

pub(super) fn open_zip(file: File) -> io::Result<Zip> {
    Ok(ZipArchive::new(SharedFile { file: Arc::new(Mutex::new(file)), position: 0 })?)
}

pub(super) fn open_7z(file: File) -> io::Result<ArchiveReader<File>> {
    let reader = ArchiveReader::new_with_memory_limit(file, Password::empty(), MOST_7Z_KIB);
    let mut reader = reader.map_err(io::Error::other)?;
    // Each further thread would hold a whole block in memory.
    reader.set_thread_count(1);
    Ok(reader)
}

/// Each clone has its own position, so that every core can unpack a member of one zip.
#[derive(Clone)]
pub(super) struct SharedFile {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl SharedFile {
    fn at_position<T>(&mut self, work: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let result = work(&mut file)?;
        self.position = file.stream_position()?;
        Ok(result)
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.at_position(|file| file.read(buffer))
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.at_position(|file| file.seek(to))
    }
}
