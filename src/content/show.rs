//! `content show`: prints one record.

use std::path::PathBuf;

use acreplay_content::world::BuiltIn;
use acreplay_content::{Content, DatFile, Dats, Kind, Record, RecordId, RecordKey, Unresolved};
use anyhow::{Result, bail};
use serde::Serialize;

use super::outline::outline;
use crate::{Verdict, print};

/// Print one record of the DAT files, or of the built-in world
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  acreplay content show 0x13000000\n  \
                        acreplay content show 0x330007DB --dats DIR --json")]
pub(crate) struct Args {
    /// The record's id, in hexadecimal
    id: RecordId,
    /// The folder that holds client_portal.dat [default: the built-in world]
    #[arg(long, value_name = "DIR", env = "ACREPLAY_DATS")]
    dats: Option<PathBuf>,
    /// Look only in the cell file, for an id that the portal file has too
    #[arg(long)]
    cell: bool,
    /// Print the bytes instead of decoding them; works for damaged records and unknown types
    #[arg(long)]
    hex: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Shown {
    id: RecordId,
    file: DatFile,
    #[serde(rename = "type")]
    kind: Option<Kind>,
    bytes: usize,
    hash: String,
    #[serde(flatten)]
    body: Body,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Body {
    Decoded { record: Box<Record>, references: Vec<RecordKey> },
    Hex { hex: String },
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let content = match &args.dats {
        Some(folder) => Content::new(Dats::open(folder)?),
        None => Content::new(BuiltIn::with_land()),
    };
    let (key, bytes) = find(&content, args)?;
    let kind = Kind::of(key);
    let body = if args.hex {
        Body::Hex { hex: bytes.iter().map(|byte| format!("{byte:02X}")).collect() }
    } else if kind.is_none() {
        bail!("{key} is of a type that a replay does not use; pass --hex to see its bytes");
    } else {
        let record = content.record(key)?;
        Body::Decoded { references: record.references(), record: Box::new(record) }
    };
    let hash = format!("{:016x}", content.hash(key).unwrap_or_default());
    let shown = Shown { id: key.id, file: key.file, kind, bytes: bytes.len(), hash, body };
    if args.json {
        print::json(&shown)?;
        return Ok(Verdict::Fine);
    }
    let body = match &shown.body {
        Body::Decoded { record, .. } => outline(record)?,
        Body::Hex { .. } => hex_dump(&bytes),
    };
    let name = kind.map_or("Record", Kind::name);
    print::text(format!(
        "{name} {}, {} bytes, hash {}\n\n{body}",
        key.id, shown.bytes, shown.hash
    ))?;
    Ok(Verdict::Fine)
}

/// The two files share ids, and the portal's is the one that users mostly mean.
fn find(content: &Content, args: &Args) -> Result<(RecordKey, Vec<u8>)> {
    let (portal, cell) = (RecordKey::portal(args.id), RecordKey::cell(args.id));
    for key in if args.cell { vec![cell] } else { vec![portal, cell] } {
        match content.bytes(key) {
            Ok(bytes) => {
                if key == portal && content.hash(cell).is_some() {
                    print::note(format!("there is also a {cell}; pass --cell to see it"));
                }
                return Ok((key, bytes));
            }
            Err(Unresolved::Missing(_)) => {}
            Err(damaged) => return Err(damaged.into()),
        }
    }
    let wanted = if args.cell { cell.to_string() } else { format!("record {}", args.id) };
    match &args.dats {
        Some(folder) => bail!("the DAT files in {} have no {wanted}", folder.display()),
        None => {
            bail!("the built-in world has no {wanted}; pass --dats DIR to look in the game's files")
        }
    }
}

/// Offsets are decimal, as in the messages about damaged records.
fn hex_dump(bytes: &[u8]) -> String {
    let line = |(index, row): (usize, &[u8])| {
        let digits: String = row.iter().map(|byte| format!(" {byte:02X}")).collect();
        format!("{:>8} {digits}\n", index * 16)
    };
    bytes.chunks(16).enumerate().map(line).collect()
}
