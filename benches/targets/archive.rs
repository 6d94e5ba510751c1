//! One query over a thousand captures.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::measure::{Program, side_by_side};
use crate::row;

const FILES: usize = 1000;
/// That of `docs/archives.md`, for someone who is in the training academy.
const WHERE: &str =
    "select distinct file, guid, cell, x, y, z from objects where name = 'Society Greeter'";
const EVERYWHERE: &str = "select file, guid, time_s, cell, x, y, z from positions \
    where (guid, file) in (select guid, file from objects where name = 'Society Greeter')";

pub(crate) fn measure(capture: &Path, folder: &Path) -> Result<()> {
    let all = folder.join("captures");
    std::fs::create_dir(&all)?;
    let copy = |number| std::fs::copy(capture, all.join(format!("{number:04}.pcap")));
    let bytes = (0..FILES).map(copy).sum::<std::io::Result<u64>>()?;
    let query = |text: &str| Program::new("acreplay sql {} {} --csv", &[&all, Path::new(text)]);
    let rows = query(WHERE).output()?.iter().filter(|byte| **byte == b'\n').count() - 1;
    ensure!(rows >= FILES, "the object is not in every file");
    let costs = side_by_side(1, [query(WHERE), query(EVERYWHERE)])?;
    for (what, cost) in ["Where an object stood", "Everywhere that it went"].iter().zip(costs) {
        let (megabytes, what) =
            (bytes as f64 / 1e6, format!("{what}, over {FILES} captures, MB/s"));
        row(&what, megabytes / cost.seconds, format!("{megabytes:.0} MB of captures; {cost}"));
    }
    Ok(())
}
