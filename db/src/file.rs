//! Opening, creating and locking the SQLite file.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::chunk::MAX_SIZE;
use crate::error::{Attempt, in_file};
use crate::network::is_on_share;
use crate::{ErrorKind, facts};

/// The newest format this build reads, and the one it writes.
pub const FORMAT_VERSION: u32 = 1;

const APPLICATION_ID: u32 = u32::from_be_bytes(*b"ACRP");
const SCHEMA: &str = include_str!("schema.sql");
/// Quick to read and write.
const LARGE_PAGE: u64 = 4096;
/// Every table takes a page at least, and many sessions are only a few kilobytes.
const SMALL_PAGE: u64 = 512;
const SMALL_FILE: u64 = 1 << 20;
const PATIENCE: Duration = Duration::from_secs(2);

/// Makes the file, which must not exist, with its empty tables inside an open transaction.
pub(crate) fn create(path: &Path) -> Attempt<Connection> {
    fs::File::create_new(path)?;
    let db = connect(&std::path::absolute(path)?, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.execute_batch(&format!(
        "PRAGMA page_size = {LARGE_PAGE}; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; BEGIN;
         PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};
         {SCHEMA}"
    ))?;
    Ok(db)
}

/// Empty tables that live in memory, spill to a temporary file, and vanish when dropped.
pub(crate) fn scratch() -> Attempt<Connection> {
    let db = Connection::open("")?;
    db.execute_batch(SCHEMA)?;
    Ok(db)
}

pub(crate) fn open_to_read(path: &Path) -> Attempt<Connection> {
    let path = existing(path)?;
    let db = match connect_and_touch(&path, OpenFlags::SQLITE_OPEN_READ_ONLY) {
        // A writer died while committing, and only a writer may undo that.
        Err(error) if extended_code(&error) == Some(ffi::SQLITE_READONLY_ROLLBACK) => {
            connect_and_touch(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?
        }
        // A file left in WAL mode wants side files, which a read-only folder cannot take.
        Err(error) if lacks_side_files(&error) && !has_log(&path) => {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            connect_and_touch(&immutable_uri(&path), flags)?
        }
        other => other?,
    };
    check_identity(&db)?;
    refuse_log_on_share(&path)?;
    Ok(db)
}

pub(crate) fn open_to_write(path: &Path) -> Attempt<Connection> {
    let db = connect_and_touch(&existing(path)?, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    check_identity(&db)?;
    refuse_log_on_share(path)?;
    if db.is_readonly(rusqlite::MAIN_DB)? {
        return Err(ErrorKind::ReadOnly);
    }
    Ok(db)
}

/// Opens a session to add to it. One that is still being recorded is refused.
pub(crate) fn open_to_extend(path: &Path) -> Attempt<Connection> {
    let db = open_to_write(path)?;
    if !facts::read(&db)?.finished {
        return Err(ErrorKind::Unfinished);
    }
    // A follower keeps a finished recording in WAL mode, and a copy must not miss what is added.
    db.pragma_update(None, "wal_autocheckpoint", 1)?;
    Ok(db)
}

/// Folds the write-ahead log into the file. Fails as busy while anyone else has that log open.
pub(crate) fn leave_wal(db: &Connection) -> Attempt<()> {
    Ok(db.execute_batch("PRAGMA journal_mode = DELETE")?)
}

/// In bytes, counting what a live recording still has in its log.
pub(crate) fn size(db: &Connection) -> Attempt<u64> {
    let query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    Ok(db.query_row(query, [], |row| row.get(0))?)
}

pub(crate) fn is_small(db: &Connection) -> Attempt<bool> {
    Ok(size(db)? < SMALL_FILE)
}

/// Rewrites the file without its free space, in pages that suit its size. WAL mode keeps the pages.
pub(crate) fn rewrite(db: &Connection) -> Attempt<()> {
    let page = if is_small(db)? { SMALL_PAGE } else { LARGE_PAGE };
    Ok(db.execute_batch(&format!("PRAGMA page_size = {page}; VACUUM"))?)
}

/// Closes a reader. The last one out makes a recording that ended under its eyes a single file.
pub(crate) fn close(reader: &mut Connection, path: &Path) -> Attempt<()> {
    if side_file(path, "-wal").exists() && facts::read(reader)?.finished {
        *reader = Connection::open_in_memory()?;
        let db = open_to_write(path)?;
        db.busy_timeout(Duration::ZERO)?;
        leave_wal(&db)?;
    }
    Ok(())
}

pub(crate) fn version(db: &Connection) -> Attempt<u32> {
    Ok(header_field(db, "user_version")?)
}

fn header_field(db: &Connection, name: &str) -> rusqlite::Result<u32> {
    db.pragma_query_value(None, name, |row| row.get(0).map(i32::cast_unsigned))
}

/// SQLite reports a missing file vaguely, and gives some relative names a special meaning.
fn existing(path: &Path) -> Attempt<PathBuf> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(ErrorKind::NotSession("it is a folder"));
    }
    if metadata.len() == 0 {
        return Err(ErrorKind::NotSession("it is empty"));
    }
    refuse_log_on_share(path)?;
    Ok(std::path::absolute(path)?)
}

/// Another machine may be writing that log, and even a reader could then damage the session.
fn refuse_log_on_share(path: &Path) -> Attempt<()> {
    match side_file(path, "-wal").exists() && is_on_share(path) {
        true => Err(ErrorKind::LogOnShare),
        false => Ok(()),
    }
}

fn connect(name: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let db = Connection::open_with_flags(name, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.busy_timeout(PATIENCE)?;
    // Sessions come from strangers: their schema must not run code or hold endless values.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    db.set_limit(Limit::SQLITE_LIMIT_LENGTH, 2 * MAX_SIZE as i32)?;
    Ok(db)
}

/// SQLite looks at the file only when it is first asked something.
fn connect_and_touch(name: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let db = connect(name, flags)?;
    header_field(&db, "application_id")?;
    Ok(db)
}

fn check_identity(db: &Connection) -> Attempt<()> {
    if header_field(db, "application_id")? != APPLICATION_ID {
        return Err(ErrorKind::NotSession("it is another program's SQLite file"));
    }
    match version(db)? {
        0 => Err(ErrorKind::damaged("the header", "format version 0")),
        found if found > FORMAT_VERSION => Err(ErrorKind::NewerVersion { found }),
        _ => Ok(()),
    }
}

fn extended_code(error: &rusqlite::Error) -> Option<i32> {
    error.sqlite_error().map(|error| error.extended_code.get())
}

fn lacks_side_files(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
}

fn side_file(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn has_log(path: &Path) -> bool {
    fs::metadata(side_file(path, "-wal")).is_ok_and(|metadata| metadata.len() > 0)
}

/// Fails if `path` is on a network share. A live recording needs WAL mode, which is unsafe there.
#[doc(hidden)]
pub fn ensure_can_record(path: &Path) -> crate::Result<()> {
    in_file(path, || if is_on_share(path) { Err(ErrorKind::RecordingOnShare) } else { Ok(()) })
}

/// Fails as busy while a recording is written to `path`, or followed there.
pub fn ensure_not_recording(path: &Path) -> crate::Result<()> {
    if !side_file(path, "-wal").exists() {
        return Ok(());
    }
    in_file(path, || match open_to_write(path).and_then(|db| leave_wal(&db)) {
        Err(kind @ (ErrorKind::Busy | ErrorKind::LogOnShare)) => Err(kind),
        _ => Ok(()),
    })
}

/// Call this when another file takes a session's name. SQLite would otherwise apply the log that a
/// crash of the old session left to the new one.
pub fn remove_side_files(path: &Path) -> crate::Result<()> {
    ["-wal", "-shm", "-journal"].into_iter().try_for_each(|suffix| {
        let side = side_file(path, suffix);
        in_file(&side, || match fs::remove_file(&side) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
            other => Ok(other?),
        })
    })
}

fn immutable_uri(path: &Path) -> PathBuf {
    let mut uri = String::from("file:");
    for byte in path.as_os_str().as_encoded_bytes() {
        let _ = write!(uri, "%{byte:02X}");
    }
    (uri + "?immutable=1").into()
}

pub(crate) fn to_json(value: &impl Serialize) -> Attempt<String> {
    serde_json::to_string(value).map_err(|error| ErrorKind::Unstorable(error.to_string()))
}

pub(crate) fn from_json<T: DeserializeOwned>(part: &str, text: &str) -> Attempt<T> {
    serde_json::from_str(text).map_err(|error| ErrorKind::damaged(part, error))
}
