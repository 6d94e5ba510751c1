//! Session files: whole, and behind a chunk's checksum.

use std::sync::LazyLock;

use acreplay_db::Session;
use acreplay_replayer::{Baseline, RunOptions};
use rusqlite::Connection;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::Folder;

/// A file may claim to last for days, which is slow and no fault.
const MOST_FRAMES: u64 = 2000;

pub fn session(input: &[u8]) -> bool {
    let folder = Folder::new();
    folder.file("s.acr", input);
    read(&folder).unwrap_or(false)
}

fn read(folder: &Folder) -> acreplay_replayer::Result<bool> {
    let session = Session::open(folder.path("s.acr"))?;
    let sound = session.verify()?.damage.is_empty();
    let replayer = folder.replayer(session)?;
    if replayer.frames() <= MOST_FRAMES {
        let mut options = RunOptions::default();
        if let Baseline::Run(run) = replayer.baseline()? {
            options.compare_with = Some(*run);
        }
        replayer.run(&options, drop)?;
    }
    Ok(sound)
}

pub(crate) fn sessions() -> Vec<Vec<u8>> {
    vec![std::fs::read(Folder::new().seed_session().path()).unwrap()]
}

/// The first byte picks a chunk of the seed session, and the rest are its columns.
pub fn chunk(input: &[u8]) -> bool {
    static SEED: LazyLock<Vec<u8>> = LazyLock::new(|| sessions().remove(0));
    let Some((&number, columns)) = input.split_first() else { return false };
    let folder = Folder::new();
    let db = Connection::open(folder.file("s.acr", &SEED)).unwrap();
    let pick = "SELECT id, stream || ' ' || first || ' ' || count FROM chunks
                WHERE id = 1 + ? % (SELECT count(*) FROM chunks)";
    let (id, label): (i64, String) = db.query_row(pick, [number], |row| row.try_into()).unwrap();
    let data = zstd::bulk::compress(columns, 1).unwrap();
    let checksum = xxh3_64_with_seed(&data, xxh3_64(label.as_bytes())).cast_signed();
    let forge = "UPDATE chunks SET size = ?, checksum = ?, data = ? WHERE id = ?";
    db.execute(forge, (columns.len() as i64, checksum, data, id)).unwrap();
    read(&folder).unwrap_or(false)
}

pub(crate) fn chunks() -> Vec<Vec<u8>> {
    let folder = Folder::new();
    let db = Connection::open(folder.seed_session().path()).unwrap();
    let mut select = db.prepare("SELECT id - 1, data FROM chunks").unwrap();
    let rows = select.query_map([], |row| <(u8, Vec<u8>)>::try_from(row)).unwrap();
    let seed = |(number, data): (u8, Vec<u8>)| {
        [vec![number], zstd::decode_all(&data[..]).unwrap()].concat()
    };
    rows.map(Result::unwrap).map(seed).collect()
}
