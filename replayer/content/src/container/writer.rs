//! Writing a DAT file in one pass.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use super::blocks::FREE;
use super::header::Header;
use super::node::{Entry, MAX_CHILDREN, Node};
use super::{DatRole, MAX_RECORD_SIZE};
use crate::{Damage, Iteration, Record, RecordId, RecordKey, Source};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Damaged(#[from] Damage),
    #[error("the source has no {0}")]
    Missing(RecordKey),
    #[error("record {0} was added twice")]
    Duplicate(RecordId),
    #[error("record {id} has {size} bytes, over the limit of {MAX_RECORD_SIZE}")]
    RecordTooLarge { id: RecordId, size: usize },
    #[error("a DAT file cannot hold more than 2 GiB")]
    FileTooLarge,
}

/// Writes those of `keys` that belong in a file of this role, and returns how many that was.
pub fn write_dat(
    path: &Path,
    role: DatRole,
    source: &dyn Source,
    keys: impl IntoIterator<Item = RecordKey>,
) -> Result<usize, WriteError> {
    let _span = tracing::info_span!("write_dat", file = role.file_name()).entered();
    let mut writer = DatWriter::new(BufWriter::new(File::create(path)?), role)?;
    for key in keys.into_iter().filter(|key| key.file == role.id_space()) {
        writer.add(key.id, &source.read(key)?.ok_or(WriteError::Missing(key))?)?;
    }
    let records = writer.entries.len();
    writer.finish()?;
    Ok(records)
}

/// Takes records in any order, and keeps only their directory entries in memory.
pub struct DatWriter<W> {
    out: W,
    header: Header,
    entries: Vec<Entry>,
}

impl<W: Write + Seek> DatWriter<W> {
    /// `out` must be empty.
    pub fn new(mut out: W, role: DatRole) -> Result<Self, WriteError> {
        let header = Header::new(role);
        out.write_all(&vec![0; header.file_size as usize])?;
        Ok(Self { out, header, entries: Vec::new() })
    }

    /// Stores plain bytes. Nothing is compressed, because ACE could not read it.
    pub fn add(&mut self, id: RecordId, bytes: &[u8]) -> Result<(), WriteError> {
        if bytes.len() > MAX_RECORD_SIZE {
            return Err(WriteError::RecordTooLarge { id, size: bytes.len() });
        }
        let offset = self.chain(bytes)?;
        self.entries.push(Entry { id, offset, size: bytes.len() as u32, compressed: false });
        Ok(())
    }

    /// Writes the directory and the header, and an iteration record unless one was added.
    pub fn finish(mut self) -> Result<W, WriteError> {
        if self.entries.iter().all(|entry| entry.id != RecordId::ITERATION) {
            self.add(RecordId::ITERATION, &Record::from(Iteration::complete(1)).encode()?)?;
        }
        let mut entries = std::mem::take(&mut self.entries);
        entries.sort_unstable_by_key(|entry| entry.id);
        if let Some([twice, _]) = entries.array_windows().find(|[a, b]| a.id == b.id) {
            return Err(WriteError::Duplicate(twice.id));
        }
        self.header.root = self.tree(&entries, entries.len().max(1).ilog(MAX_CHILDREN))?;
        self.out.rewind()?;
        self.out.write_all(&self.header.to_bytes())?;
        self.out.flush()?;
        Ok(self.out)
    }

    /// Writes a node with `levels` levels beneath it. Sharing the entries evenly among the fewest
    /// children that hold them keeps every node but the root at least half full.
    fn tree(&mut self, entries: &[Entry], levels: u32) -> Result<u32, WriteError> {
        let mut node = Node::default();
        if levels == 0 {
            node.entries = entries.to_vec();
        } else {
            // Each child takes its share less one; that one separates it from the next.
            let slots = entries.len() + 1;
            let children = slots.div_ceil(MAX_CHILDREN.pow(levels));
            for child in 0..children {
                let (start, end) = (slots * child / children, slots * (child + 1) / children - 1);
                node.children.push(self.tree(&entries[start..end], levels - 1)?);
                node.entries.extend(entries.get(end));
            }
        }
        self.chain(&node.to_bytes())
    }

    /// Appends at least one block, and returns the offset of the first.
    fn chain(&mut self, bytes: &[u8]) -> Result<u32, WriteError> {
        let first = self.header.file_size;
        let payload = self.header.block_size as usize - 4;
        let mut rest = bytes;
        loop {
            let part;
            (part, rest) = rest.split_at(rest.len().min(payload));
            if self.header.file_size >= FREE {
                return Err(WriteError::FileTooLarge);
            }
            self.header.file_size += self.header.block_size;
            let next = if rest.is_empty() { 0 } else { self.header.file_size };
            self.out.write_all(&next.to_le_bytes())?;
            self.out.write_all(part)?;
            if rest.is_empty() {
                self.out.write_all(&vec![0; payload - part.len()])?;
                return Ok(first);
            }
        }
    }
}
