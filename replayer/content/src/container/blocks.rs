//! Following chains of blocks.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use super::header::{HEADER_SIZE, Header};
use super::{Flaw, word};

/// Set in the link of a block that is on the free list.
pub(super) const FREE: u32 = 1 << 31;

#[derive(Debug)]
pub(super) struct Blocks {
    file: BufReader<File>,
    /// Known unless a read has failed. The blocks of a chain mostly follow one another, and a
    /// relative seek keeps the buffer.
    position: Option<u64>,
    header: Header,
    file_size: u64,
}

impl Blocks {
    pub(super) fn new(file: File, header: Header, file_size: u64) -> Self {
        Self { file: BufReader::with_capacity(4096, file), position: None, header, file_size }
    }

    /// The first `size` bytes of the chain that starts at `first`.
    pub(super) fn chain(&mut self, first: u32, size: usize) -> Result<Vec<u8>, Flaw> {
        let mut block = vec![0; self.header.block_size as usize];
        let mut bytes = Vec::new();
        let mut visited = BTreeSet::new();
        let mut offset = first;
        while bytes.len() < size {
            let wanted = block.len().min(4 + size - bytes.len());
            let block = &mut block[..wanted];
            self.read(offset, block)?;
            bytes.extend_from_slice(&block[4..]);
            visited.insert(offset);
            let next = word(block, 0);
            let is_complete = bytes.len() == size;
            let cause = if visited.contains(&next) {
                format!("the chain of blocks is cyclic: it returns to byte {next}")
            } else if !is_complete && next == 0 {
                format!("the chain of blocks ends after {} of {size} bytes", bytes.len())
            } else if !is_complete && next & FREE != 0 {
                "the chain of blocks runs into the free list".to_owned()
            } else {
                offset = next;
                continue;
            };
            return Err(Flaw::at(offset, cause));
        }
        Ok(bytes)
    }

    fn read(&mut self, offset: u32, block: &mut [u8]) -> Result<(), Flaw> {
        let (start, size) = (u64::from(offset), self.file_size);
        if start < HEADER_SIZE as u64 {
            return Err(Flaw::at(start, "a block cannot lie inside the header"));
        }
        if start + block.len() as u64 > size {
            let stated = u64::from(self.header.file_size);
            let cause = if size < stated {
                format!("the file was cut short: it has {size} of its {stated} bytes")
            } else {
                format!("a block lies past the end of the file, which has {size} bytes")
            };
            return Err(Flaw::at(start, cause));
        }
        self.read_exact_at(start, block).map_err(|error| Flaw::at(start, error))
    }

    fn read_exact_at(&mut self, start: u64, block: &mut [u8]) -> io::Result<()> {
        match self.position.take() {
            Some(position) => self.file.seek_relative(start as i64 - position as i64)?,
            None => _ = self.file.seek(SeekFrom::Start(start))?,
        }
        self.file.read_exact(block)?;
        self.position = Some(start + block.len() as u64);
        Ok(())
    }
}
