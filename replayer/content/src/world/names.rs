//! The records that scenarios refer to. Sessions hold these ids, so none may ever change.

use crate::RecordId;

macro_rules! names {
    ($($constant:ident $name:literal $id:literal,)+) => {
        $(pub(super) const $constant: RecordId = RecordId($id);)+

        /// Every name that [`id_named`] knows, with its id.
        pub const NAMES: &[(&str, RecordId)] = &[$(($name, $constant),)+];
    };
}

names! {
    FIGURE "figure" 0x0200_F000,
    MAGE "mage" 0x0200_F001,
    GOLEM "golem" 0x0200_F002,
    STAFF "staff" 0x0200_F003,
    SWORD "sword" 0x0200_F004,
    TORCH "torch" 0x0200_F005,
    CHEST "chest" 0x0200_F006,
    DOOR "door" 0x0200_F007,
    LIFESTONE "lifestone" 0x0200_F008,
    PORTAL "portal" 0x0200_F009,
    BRAZIER "brazier" 0x0200_F00A,
    BOLT "bolt" 0x0200_F00B,
    BARREL "barrel" 0x0200_F00C,

    FIGURE_MOTIONS "figure-motions" 0x0900_F000,
    CHEST_MOTIONS "chest-motions" 0x0900_F001,
    DOOR_MOTIONS "door-motions" 0x0900_F002,

    SPELLS "spells" 0x3400_F000,
    BUFF "buff" 0x3300_F000,
    GREAT_BUFF "great-buff" 0x3300_F001,
    HEAL "heal" 0x3300_F002,
    CURSE "curse" 0x3300_F003,
    LAUNCH "launch" 0x3300_F004,
    EXPLOSION "explosion" 0x3300_F005,
    PORTAL_ENTRY "portal-entry" 0x3300_F006,
    PORTAL_EXIT "portal-exit" 0x3300_F007,
    CREATE "create" 0x3300_F008,
    DESTROY "destroy" 0x3300_F009,
    BOLT_TRAIL "bolt-trail" 0x3300_F00A,
    PORTAL_SWIRL "portal-swirl" 0x3300_F00B,
    TORCH_FIRE "torch-fire" 0x3300_F00C,
    BRAZIER_FIRE "brazier-fire" 0x3300_F00D,
    MIST "mist" 0x3300_F00E,
    SQUALL "squall" 0x3300_F00F,
    LIGHTNING "lightning" 0x3300_F010,
    THUNDER "thunder" 0x3300_F011,
    WIND "wind" 0x3300_F012,
    RAIN_SOUND "rain-sound" 0x3300_F013,
    QUIET_RAIN_SOUND "quiet-rain-sound" 0x3300_F014,
    AURORA "aurora" 0x3300_F015,

    BLUE "blue" 0x0400_F000,
    RED "red" 0x0400_F001,
    GREEN "green" 0x0400_F002,
    VIOLET "violet" 0x0400_F003,
    OCHRE "ochre" 0x0400_F004,
    STEEL "steel" 0x0400_F005,

    TUNIC "tunic" 0x0500_F000,
    MAIL "mail" 0x0500_F001,

    ROBE "robe" 0x0100_F000,
    HAT "hat" 0x0100_F001,
    HELMET "helmet" 0x0100_F002,
}

/// The id of a built-in record, by its name in any letter case.
pub fn id_named(name: &str) -> Option<RecordId> {
    NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, id)| id)
}
