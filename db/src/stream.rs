//! Streams of items, written and read one chunk at a time.

use std::sync::Arc;

use rusqlite::Connection;

use crate::chunk::{self, Blob, Chunk, Extent, NO_RUN};
use crate::codec::{Codec, ColumnReader, ColumnWriter, Decoded};
use crate::error::Attempt;
use crate::{ErrorKind, Result, Session};

/// How hard a stream is packed.
#[derive(Clone, Copy)]
pub(crate) struct Packing {
    pub(crate) level: i32,
    chunk_size: usize,
}

impl Packing {
    /// Small chunks, so that damage to one costs minutes of play and not the evening.
    pub(crate) const FAST: Self = Self { level: 3, chunk_size: 256 << 10 };
    pub(crate) const BALANCED: Self = Self { level: 9, chunk_size: 1 << 20 };
    pub(crate) const SMALL: Self = Self { level: 19, chunk_size: 8 << 20 };
}

/// The items of a stream that are not yet in a chunk.
pub(crate) struct Pending<C> {
    packing: Packing,
    extent: Extent,
    codec: C,
    columns: ColumnWriter,
}

impl<C: Codec> Pending<C> {
    pub(crate) fn new(packing: Packing) -> Self {
        let extent = Extent { stream: C::STREAM, first: 0, count: 0 };
        Self { packing, extent, codec: C::default(), columns: ColumnWriter::default() }
    }

    /// How many items the stream has had in all.
    pub(crate) fn total(&self) -> u64 {
        self.extent.end()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.extent.count == 0
    }

    pub(crate) fn is_full(&self) -> bool {
        self.columns.is_full(self.packing.chunk_size)
    }

    pub(crate) fn add(&mut self, item: C::Input<'_>) {
        self.codec.write(item, &mut self.columns);
        self.extent.count += 1;
    }

    /// Inserts the pending items as a chunk. They stay pending, in case the transaction fails.
    pub(crate) fn store(&self, db: &Connection) -> Attempt<()> {
        if self.is_empty() {
            return Ok(());
        }
        let blob = Blob::seal(&self.columns.parts(), self.packing.level, &self.extent.label())?;
        chunk::insert(db, NO_RUN, self.extent, &blob)
    }

    pub(crate) fn start_next_chunk(&mut self) {
        let first = self.total();
        self.extent = Extent { first, count: 0, ..self.extent };
        self.codec = C::default();
        self.columns.clear();
    }

    /// Adds an item, first moving a full chunk to `scratch`.
    pub(crate) fn stage(&mut self, item: C::Input<'_>, scratch: &Connection) -> Attempt<()> {
        if self.is_full() {
            self.store(scratch)?;
            self.start_next_chunk();
        }
        self.add(item);
        Ok(())
    }
}

type Decode<T> = Box<dyn FnMut(u64, &mut ColumnReader) -> Decoded<T> + Send>;

fn decoder<C: Codec>() -> Decode<C::Item> {
    let mut codec = C::default();
    Box::new(move |index, columns| codec.read(index, columns))
}

struct OpenChunk<T> {
    chunk: Chunk,
    columns: ColumnReader,
    decode: Decode<T>,
    next: u64,
}

impl<T> OpenChunk<T> {
    fn read(&mut self) -> Decoded<T> {
        let item = (self.decode)(self.next, &mut self.columns)?;
        self.next += 1;
        if self.next == self.chunk.extent.end() && !self.columns.is_spent() {
            return Err("it holds more than its items".to_owned());
        }
        Ok(item)
    }
}

/// A place in a stream. It holds no lock between calls.
pub(crate) struct Cursor<T> {
    stream: (i64, &'static str),
    decoder: fn() -> Decode<T>,
    open: Option<OpenChunk<T>>,
    /// The index of the next item to give.
    next: u64,
    /// Chunks that start before this have been tried.
    lowest: u64,
    /// After a damaged chunk, a gap in the stream has already been reported.
    after_damage: bool,
    /// The table of chunks itself failed, so there is no way on.
    lost: bool,
}

impl<T> Cursor<T> {
    pub(crate) fn new<C: Codec<Item = T>>(run: i64, next: u64) -> Self {
        let (stream, decoder) = ((run, C::STREAM), decoder::<C> as fn() -> Decode<T>);
        Self { stream, decoder, open: None, next, lowest: 0, after_damage: false, lost: false }
    }

    pub(crate) fn next(&mut self, db: &Connection) -> Attempt<Option<T>> {
        loop {
            let unread = self.open.as_mut().filter(|open| open.next < open.chunk.extent.end());
            let Some(open) = unread else {
                if self.lost || !self.open_next_chunk(db)? {
                    return Ok(None);
                }
                continue;
            };
            match open.read() {
                Ok(_) if open.next <= self.next => {}
                Ok(item) => {
                    self.next = open.next;
                    return Ok(Some(item));
                }
                Err(cause) => {
                    let chunk = open.chunk;
                    self.pass_over(chunk);
                    return Err(ErrorKind::damaged(chunk, cause));
                }
            }
        }
    }

    fn pass_over(&mut self, damaged: Chunk) {
        self.open = None;
        self.lowest = damaged.extent.first + 1;
        self.after_damage = true;
        self.lost = i64::try_from(self.lowest).is_err();
    }

    fn open_next_chunk(&mut self, db: &Connection) -> Attempt<bool> {
        self.open = None;
        // One snapshot, because a recording is re-chunked when it ends.
        let snapshot = db.is_autocommit().then(|| db.unchecked_transaction()).transpose();
        let _snapshot = snapshot.inspect_err(|_| self.lost = true)?;
        let found = Chunk::find(db, self.stream, self.next, self.lowest);
        let Some(chunk) = found.inspect_err(|_| self.lost = true)? else { return Ok(false) };
        let first = chunk.extent.first;
        // A damaged index can offer the same row for ever.
        if first < self.lowest || chunk.extent.end() <= self.next {
            self.lost = true;
            return Err(ErrorKind::damaged("the chunks table", "its index is out of order"));
        }
        if first > self.next {
            let gap = Extent { first: self.next, count: first - self.next, ..chunk.extent };
            self.next = first;
            if !self.after_damage {
                let cause = format!("{} are missing", gap.name(self.stream.0));
                return Err(ErrorKind::damaged("the chunks table", cause));
            }
        }
        let columns = chunk.unpack(db).and_then(|bytes| {
            ColumnReader::new(bytes).map_err(|cause| ErrorKind::damaged(chunk, cause))
        });
        let columns = columns.inspect_err(|_| self.pass_over(chunk))?;
        self.after_damage = false;
        self.open = Some(OpenChunk { chunk, columns, decode: (self.decoder)(), next: first });
        Ok(true)
    }
}

/// The items of one stream, in order, with one chunk in memory at a time.
///
/// A damaged chunk gives one error, and the items of later chunks follow. After `None`, asking again
/// gives whatever a live recording has added since.
pub struct Items<T> {
    session: Session,
    cursor: Cursor<T>,
    watcher: Option<Watcher>,
    editor: Option<Editor<T>>,
}

pub(crate) type Editor<T> = Arc<dyn Fn(&mut T) + Send + Sync>;
pub(crate) type Watcher = Arc<dyn Fn(u64) + Send + Sync>;

/// A watcher hears of one item in this many.
const WATCH_STEP: u64 = 256;

impl<T> Items<T> {
    pub(crate) fn new<C: Codec<Item = T>>(session: &Session, run: i64, from: u64) -> Self {
        let cursor = Cursor::new::<C>(run, from);
        Self { session: session.clone(), cursor, watcher: None, editor: None }
    }

    pub(crate) fn watched_by(self, watcher: Option<Watcher>) -> Self {
        Self { watcher, ..self }
    }

    pub(crate) fn edited_by(self, editor: Option<Editor<T>>) -> Self {
        Self { editor, ..self }
    }
}

impl<T> Iterator for Items<T> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        if let Some(watcher) = &self.watcher
            && self.cursor.next.is_multiple_of(WATCH_STEP)
        {
            watcher(self.cursor.next);
        }
        loop {
            match self.session.read(|db| self.cursor.next(db)) {
                Err(error) if self.session.skips(&error.kind) => {}
                Ok(Some(mut item)) => {
                    self.editor.iter().for_each(|edit| edit(&mut item));
                    return Some(Ok(item));
                }
                read => return read.transpose(),
            }
        }
    }
}
