//! The file that an export goes to.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

/// Gzips if the file's name ends in `.gz`.
pub struct Sink(BufWriter<Packing>);

enum Packing {
    Plain(File),
    Gzip(Box<GzEncoder<File>>),
}

impl Sink {
    pub fn create(path: &Path) -> io::Result<Self> {
        let file = File::create(path)?;
        let packing = match path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gz")) {
            true => Packing::Gzip(Box::new(GzEncoder::new(file, Compression::default()))),
            false => Packing::Plain(file),
        };
        Ok(Self(BufWriter::with_capacity(1 << 16, packing)))
    }

    /// Dropping it would hide a failure to write the last bytes.
    pub fn finish(self) -> io::Result<()> {
        match self.0.into_inner()? {
            Packing::Plain(_) => Ok(()),
            Packing::Gzip(encoder) => encoder.finish().map(drop),
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Write for Packing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.write(bytes),
            Self::Gzip(encoder) => encoder.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
