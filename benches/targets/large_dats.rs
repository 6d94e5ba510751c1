//! The built-in world, filled out with copies to the size of retail's files.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use acreplay_content::world::BuiltIn;
use acreplay_content::{
    Content, DatRole, DatWriter, EnvCell, Iteration, Record, RecordId, RecordKey, RenderSurface,
    Setup, world::id_named,
};
use anyhow::{Context, Result};

const DUNGEON: RecordId = RecordId(0x0190_0100);
const DUNGEON_CELLS: u16 = 568;
/// Of the built-in dungeon.
const OWN_CELLS: u16 = 7;

pub(crate) fn write(folder: &Path) -> Result<()> {
    std::fs::create_dir(folder)?;
    let content = Content::new(BuiltIn::with_land());
    let figure = content.get::<Setup>(id_named("figure").context("no figure")?)?;
    // A quarter of the records are images, which hold most of the bytes.
    write_file(folder, DatRole::Portal, 80_000, &content, |number| {
        Ok(match number % 4 {
            0 => {
                let (id, data) = (RecordId(0x0610_0000 + number), vec![0; 96 * 96 * 4]);
                RenderSurface { id, width: 96, height: 96, data, ..Default::default() }.into()
            }
            _ => Setup { id: RecordId(0x0210_0000 + number), ..(*figure).clone() }.into(),
        })
    })?;
    write_file(folder, DatRole::Cell, 800_000, &content, |number| {
        let added = u32::from(DUNGEON_CELLS - OWN_CELLS);
        let id = match number < added {
            true => RecordId(DUNGEON.0 + u32::from(OWN_CELLS) + number),
            false => RecordId(0x1000_0100 + ((number / 100) << 16) + number % 100),
        };
        copy_of_cell(&content, id).map(Record::from)
    })
}

/// Every seven cells are the built-in dungeon again, one storey further down.
fn copy_of_cell(content: &Content, id: RecordId) -> Result<EnvCell> {
    let index = (id.0 & 0xFFFF) as u16 - 0x100;
    let own = content.get::<EnvCell>(RecordId(DUNGEON.0 + u32::from(index % OWN_CELLS)))?;
    let mut cell = EnvCell { id, ..(*own).clone() };
    let (shift, depth) = (index - index % OWN_CELLS, f32::from(index / OWN_CELLS) * 8.0);
    cell.position.origin.z -= depth;
    cell.statics.iter_mut().for_each(|it| it.frame.origin.z -= depth);
    cell.portals.iter_mut().for_each(|it| it.other_cell += shift);
    cell.visible_cells.iter_mut().for_each(|it| *it += shift);
    Ok(cell)
}

fn write_file(
    folder: &Path,
    role: DatRole,
    records: u32,
    content: &Content,
    filler: impl Fn(u32) -> Result<Record>,
) -> Result<()> {
    let file = BufWriter::new(File::create(folder.join(role.file_name()))?);
    let mut writer = DatWriter::new(file, role)?;
    let own: Vec<RecordKey> =
        BuiltIn::with_land().keys().filter(|key| key.file == role.id_space()).collect();
    for key in &own {
        writer.add(key.id, &content.bytes(*key)?)?;
    }
    // Newer than retail's, so that `doctor` tries every fact and fails none.
    writer.add(RecordId::ITERATION, &Record::from(Iteration::complete(3000)).encode()?)?;
    for number in 0..records - own.len() as u32 - 1 {
        let record = filler(number)?;
        writer.add(record.key().id, &record.encode()?)?;
    }
    writer.finish()?;
    Ok(())
}
