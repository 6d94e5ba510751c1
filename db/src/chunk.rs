//! Checksummed zstd blobs, and the rows of the `chunks` table that hold them.

use rusqlite::{Connection, OptionalExtension, Row, params};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::ErrorKind;
use crate::error::Attempt;

/// The most that one chunk or packed record may unpack to.
pub(crate) const MAX_SIZE: usize = 64 << 20;

/// The `run` of streams that belong to the session itself.
pub(crate) const NO_RUN: i64 = 0;

pub(crate) struct Blob {
    /// Its length when unpacked.
    pub(crate) size: i64,
    pub(crate) checksum: i64,
    pub(crate) data: Vec<u8>,
}

impl Blob {
    /// Compresses each part as its own zstd frame, so that each has its own statistics.
    /// The checksum also covers `label`, which ties the blob to its row.
    pub(crate) fn seal(parts: &[impl AsRef<[u8]>], level: i32, label: &str) -> Attempt<Self> {
        let size: usize = parts.iter().map(|part| part.as_ref().len()).sum();
        if size > MAX_SIZE {
            let what = format!("{label}: {size} bytes, over the limit of {MAX_SIZE}");
            return Err(ErrorKind::Unstorable(what));
        }
        let mut compressor = zstd::bulk::Compressor::new(level)?;
        let mut data = Vec::new();
        for part in parts {
            data.extend(compressor.compress(part.as_ref())?);
        }
        Ok(Self { size: size as i64, checksum: checksum(&data, label), data })
    }

    pub(crate) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self { size: row.get("size")?, checksum: row.get("checksum")?, data: row.get("data")? })
    }

    pub(crate) fn open(&self, label: &str) -> Result<Vec<u8>, String> {
        let (stored, found) = (self.checksum, checksum(&self.data, label));
        if stored != found {
            return Err(format!("its checksum is {found:016X}, expected {stored:016X}"));
        }
        let size = usize::try_from(self.size).ok().filter(|size| *size <= MAX_SIZE);
        let size = size.ok_or_else(|| {
            format!("it claims {} bytes, over the limit of {MAX_SIZE}", self.size)
        })?;
        // Decompressing into a fixed buffer stops a bomb at the size that was claimed.
        let mut bytes = Vec::with_capacity(size);
        zstd::bulk::Decompressor::new()
            .and_then(|mut zstd| zstd.decompress_to_buffer(&self.data, &mut bytes))
            .map_err(|error| format!("it does not unpack to its {size} bytes: {error}"))?;
        if bytes.len() != size {
            return Err(format!("it unpacks to {} bytes, expected {size}", bytes.len()));
        }
        Ok(bytes)
    }
}

fn checksum(data: &[u8], label: &str) -> i64 {
    xxh3_64_with_seed(data, xxh3_64(label.as_bytes())).cast_signed()
}

/// Which items of which stream a chunk holds.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) stream: &'static str,
    pub(crate) first: u64,
    pub(crate) count: u64,
}

impl Extent {
    pub(crate) fn end(&self) -> u64 {
        self.first.saturating_add(self.count)
    }

    pub(crate) fn label(&self) -> String {
        format!("{} {} {}", self.stream, self.first, self.count)
    }

    pub(crate) fn name(&self, run: i64) -> String {
        let items = format!("{} {} to {}", self.stream, self.first, self.end().saturating_sub(1));
        if run == NO_RUN { items } else { format!("run {run}, {items}") }
    }
}

/// A row of `chunks`, without its blob.
#[derive(Clone, Copy, derive_more::Display)]
#[display("chunk {id} ({})", extent.name(*run))]
pub(crate) struct Chunk {
    id: i64,
    run: i64,
    pub(crate) extent: Extent,
}

impl Chunk {
    /// The chunk that holds item `from`, or else the first one after it. Chunks that start before
    /// `lowest` are passed over.
    pub(crate) fn find(
        db: &Connection,
        (run, stream): (i64, &'static str),
        from: u64,
        lowest: u64,
    ) -> Attempt<Option<Self>> {
        let mut statement = db.prepare_cached(
            "SELECT id, first, count FROM chunks WHERE run = ?1 AND stream = ?2 AND first >= max(?4,
                 (SELECT coalesce(max(first), 0) FROM chunks
                  WHERE run = ?1 AND stream = ?2 AND first <= ?3))
             AND count > 0 AND first + count > ?3 ORDER BY first LIMIT 1",
        )?;
        let clamp = |number: u64| i64::try_from(number).unwrap_or(i64::MAX);
        let found = statement.query_row(params![run, stream, clamp(from), clamp(lowest)], |row| {
            let extent = Extent { stream, first: row.get(1)?, count: row.get(2)? };
            Ok(Self { id: row.get(0)?, run, extent })
        });
        Ok(found.optional()?)
    }

    pub(crate) fn unpack(&self, db: &Connection) -> Attempt<Vec<u8>> {
        let mut statement =
            db.prepare_cached("SELECT size, checksum, data FROM chunks WHERE id = ?")?;
        let blob =
            statement.query_row([self.id], Blob::from_row).map_err(
                |error| match ErrorKind::from(error) {
                    ErrorKind::Damaged { cause, .. } => ErrorKind::damaged(self, cause),
                    other => other,
                },
            )?;
        blob.open(&self.extent.label()).map_err(|cause| ErrorKind::damaged(self, cause))
    }
}

const INSERT: &str = "INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)";

pub(crate) fn insert(db: &Connection, run: i64, extent: Extent, blob: &Blob) -> Attempt<()> {
    let Extent { stream, first, count } = extent;
    let row = params![run, stream, first, count, blob.size, blob.checksum, blob.data];
    db.prepare_cached(INSERT)?.execute(row)?;
    Ok(())
}

/// Copies every chunk of `scratch` into `db`, as chunks of `run`.
pub(crate) fn copy_all(scratch: &Connection, db: &Connection, run: i64) -> Attempt<()> {
    let mut select = scratch.prepare("SELECT * FROM chunks ORDER BY id")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let (stream, first, count): (String, u64, u64) =
            (row.get("stream")?, row.get("first")?, row.get("count")?);
        let blob = Blob::from_row(row)?;
        let row = params![run, stream, first, count, blob.size, blob.checksum, blob.data];
        db.prepare_cached(INSERT)?.execute(row)?;
    }
    Ok(())
}
