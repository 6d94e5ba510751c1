//! `Content`: what it returns, and what it keeps.

use std::sync::Arc;

use acreplay_content::*;

const SCRIPT: RecordId = RecordId(0x3300_0001);

fn script(hooks: usize) -> Record {
    PhysicsScript { id: SCRIPT, hooks: vec![TimedHook::default(); hooks] }.into()
}

/// Has every record, and each is these bytes.
struct Always(Result<Vec<u8>, Damage>);

impl Source for Always {
    fn read(&self, _: RecordKey) -> Result<Option<Vec<u8>>, Damage> {
        self.0.clone().map(Some)
    }
}

#[test]
fn a_record_is_decoded_once_for_all_clones() {
    let content = Content::from_records([script(1)]);
    let first = content.get::<PhysicsScript>(SCRIPT).unwrap();
    assert!(Arc::ptr_eq(&first, &content.clone().get(SCRIPT).unwrap()));
}

#[test]
fn missing_is_told_from_damaged() {
    let content = Content::new(Always(Ok(Vec::new())));
    for id in [RecordId::NONE, SCRIPT] {
        assert_eq!(content.get::<Setup>(id), Err(Unresolved::Missing(RecordKey::portal(id))));
    }
    assert_eq!(
        content.get::<PhysicsScript>(SCRIPT).unwrap_err().to_string(),
        "client_portal.dat: record 0x33000001, at byte 0 of the record: \
         id: the record is short: 4 bytes needed, 0 left"
    );
    // The published XXH3 of no bytes: a damaged record still has a hash.
    assert_eq!(content.hash(RecordKey::portal(SCRIPT)), Some(0x2D06_8005_38D3_94C2));
    assert_eq!(Content::from_records([]).hash(RecordKey::portal(SCRIPT)), None);
}

#[test]
fn an_overlay_hides_only_the_records_that_it_has() {
    let palette = Palette { id: RecordId(0x0400_0001), colors: Vec::new() };
    let base = Memory::from_iter([script(1), palette.clone().into()]);
    let content = Content::new(Overlay { top: Memory::from_iter([script(2)]), base });
    assert_eq!(content.get::<PhysicsScript>(SCRIPT).unwrap().hooks.len(), 2);
    assert_eq!(*content.get::<Palette>(palette.id).unwrap(), palette);
}

#[test]
fn the_oldest_textures_are_dropped_beyond_the_budget() {
    let id = |index: u32| RecordId(0x0600_0001 + index);
    let data = vec![0; Content::TEXTURE_BUDGET / 3];
    let texture = |index| RenderSurface { id: id(index), data: data.clone(), ..Default::default() };
    let content = Content::from_records((0..3).map(|index| texture(index).into()));
    let held = [0, 1, 2].map(|index| content.get::<RenderSurface>(id(index)).unwrap());
    assert_eq!(held.each_ref().map(Arc::strong_count), [1, 2, 2]);
}

#[test]
fn cells_are_found_across_gaps_and_only_in_their_block() {
    let ids = [0x0102_0100, 0x0102_0101, 0x0102_0120, 0x0103_0100].map(RecordId);
    let cell = |id| EnvCell { id, environment: RecordId(0x0D00_0001), ..EnvCell::default() }.into();
    let content = Content::from_records(ids.map(cell));
    assert_eq!(content.cells_of(RecordId::land_block(1, 2)), ids[..3]);
    assert_eq!(content.cells_of(RecordId::land_block(1, 4)), []);
}

#[test]
fn a_damaged_directory_does_not_give_a_block_every_possible_cell() {
    let content = Content::new(Always(Err(Damage::new("a file", RecordId::NONE, "damaged"))));
    assert_eq!(content.cells_of(RecordId::land_block(1, 2)).len(), 64);
}
