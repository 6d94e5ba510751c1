//! Opens, searches and verifies a cell file with as many records as retail's.
//!
//! `cargo bench -p acreplay-content`

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use acreplay_content::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RECORDS: u32 = 800_000;
const CELLS_PER_BLOCK: u32 = 160;
const LOOKUPS: u32 = 10_000;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let mut out = std::io::stdout();
    let (size, writing) = timed(|| write(folder))?;
    writeln!(out, "write {RECORDS} records, {size} bytes: {writing:.2?}")?;

    let mut opens = Vec::new();
    for _ in 0..21 {
        opens.push(timed(|| Ok(Dats::open(folder)?))?.1);
    }
    opens.sort();
    writeln!(out, "open: median {:.2?}, slowest {:.2?}", opens[10], opens[20])?;

    let content = Content::new(Dats::open(folder)?);
    let get = |turn: u32| Ok(content.get::<EnvCell>(id(turn * 79_193 % RECORDS))?);
    writeln!(out, "first record: {:.2?}", timed(|| get(LOOKUPS))?.1)?;
    for label in ["scattered record, not yet cached", "cached record"] {
        let ((), all) = timed(|| (0..LOOKUPS).try_for_each(|turn| get(turn).map(drop)))?;
        writeln!(out, "{label}: mean {:.2?}", all / LOOKUPS)?;
    }

    let (report, verifying) = timed(|| Ok(Dats::open(folder)?.verify(1, |_, _| {})))?;
    writeln!(out, "verify: {} decoded, {} failed: {verifying:.2?}", report.decoded, report.failed)?;
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}

fn id(index: u32) -> RecordId {
    RecordId((index / CELLS_PER_BLOCK) << 16 | (0x100 + index % CELLS_PER_BLOCK))
}

fn write(folder: &Path) -> Result<u64> {
    let portal = DatRole::Portal;
    write_dat(&folder.join(portal.file_name()), portal, &Memory::default(), [])?;
    let path = folder.join(DatRole::Cell.file_name());
    let mut writer = DatWriter::new(BufWriter::new(File::create(&path)?), DatRole::Cell)?;
    for index in 0..RECORDS {
        // Some take one block and some two, which gives about the size of the retail file.
        let cell = EnvCell {
            id: id(index),
            surfaces: vec![RecordId(0x0800_0001); 6],
            environment: RecordId(0x0D00_0001),
            portals: vec![CellPortal::default(); 3],
            visible_cells: (0x100..).take(index as usize % 200).collect(),
            ..EnvCell::default()
        };
        writer.add(id(index), &Record::from(cell).encode()?)?;
    }
    writer.finish()?;
    Ok(path.metadata()?.len())
}
