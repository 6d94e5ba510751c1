//! Reads a file that may be packed with gzip, zstd, xz or lz4. Its first bytes say which.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::rc::Rc;

use flate2::bufread::MultiGzDecoder;
use lz4_flex::frame::FrameDecoder;
use lzma_rust2::XzReader;

/// The most memory that an xz file may ask for. `xz -9` needs half, and zstd has the same limit.
const MOST_XZ_KIB: u32 = 128 << 10;

pub(super) struct Unpacked {
    reader: Box<dyn Read>,
    bytes_read: Rc<Cell<u64>>,
}

impl Unpacked {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let bytes_read = Rc::default();
        let mut file = BufReader::new(Counted(File::open(path)?, Rc::clone(&bytes_read)));
        let reader: Box<dyn Read> = match file.fill_buf()? {
            [0x1F, 0x8B, ..] => Box::new(MultiGzDecoder::new(file)),
            // pzstd starts with a skippable frame.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
                Box::new(zstd::Decoder::with_buffer(file)?)
            }
            [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => {
                Box::new(XzReader::new_mem_limit(file, true, MOST_XZ_KIB))
            }
            [0x04, 0x22, 0x4D, 0x18, ..] => Box::new(Lz4Frames(FrameDecoder::new(file))),
            _ => Box::new(file),
        };
        Ok(Self { reader, bytes_read })
    }

    /// Of the file as it lies on the disk.
    pub(super) fn bytes_read(&self) -> u64 {
        self.bytes_read.get()
    }
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}

/// A file, and how many of its bytes have been read.
struct Counted(File, Rc<Cell<u64>>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|count| self.1.update(|read| read + *count as u64))
    }
}

/// Reads every frame of an lz4 file. The library reports an end after each.
struct Lz4Frames(FrameDecoder<BufReader<Counted>>);

impl Read for Lz4Frames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(buffer)?;
            if count > 0 || buffer.is_empty() || self.0.get_mut().fill_buf()?.is_empty() {
                return Ok(count);
            }
        }
    }
}
