//! The built-in world: a sky, a coast with a town, a dungeon, figures and spells.
//!
//! It is generated as ordinary records, each when it is first read, and nothing else in the program
//! knows more of it than those records say.

mod catalog;
mod creatures;
mod dungeon;
mod effects;
mod export;
mod furnishings;
mod houses;
mod land;
mod landscape;
mod materials;
mod mesh;
mod motions;
mod names;
mod noise;
mod paint;
mod plants;
mod props;
mod region;
mod rooms;
mod scripts;
mod shapes;
mod sky;
mod spells;
mod town;
mod weather;

use std::sync::LazyLock;

use catalog::Catalog;
pub use names::{NAMES, id_named};

use crate::{Damage, DatFile, RecordKey, Source};

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let mut catalog = Catalog::default();
    materials::add(&mut catalog);
    let plants = plants::add(&mut catalog);
    region::add(&mut catalog, &plants);
    let sprites = effects::add(&mut catalog);
    spells::add(&mut catalog, &sprites);
    creatures::add(&mut catalog);
    props::add(&mut catalog);
    let furnishings = furnishings::add(&mut catalog);
    town::add(&mut catalog, &plants, &furnishings);
    dungeon::add(&mut catalog, &furnishings);
    land::add(&mut catalog);
    catalog
});

/// The built-in world as a [`Source`]. It gives the same bytes on every platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuiltIn {
    has_land: bool,
}

impl BuiltIn {
    /// The whole world, for sessions made from scenarios.
    pub const fn with_land() -> Self {
        Self { has_land: true }
    }

    /// No landblocks or cells, for real captures: retail uses every landblock id for a place of its
    /// own. Of what is left, a retail id can name only the Region.
    pub const fn sky_only() -> Self {
        Self { has_land: false }
    }

    /// The key of every record, ascending.
    pub fn keys(&self) -> impl Iterator<Item = RecordKey> + use<> {
        let world = *self;
        CATALOG.keys().filter(move |key| world.offers(*key))
    }

    fn offers(self, key: RecordKey) -> bool {
        self.has_land || key.file == DatFile::Portal
    }
}

impl Source for BuiltIn {
    fn read(&self, key: RecordKey) -> Result<Option<Vec<u8>>, Damage> {
        let record = self.offers(key).then(|| CATALOG.make(key)).flatten();
        record.map(|record| record.encode()).transpose()
    }

    fn file_name(&self, _key: RecordKey) -> String {
        "the built-in world".to_owned()
    }
}
