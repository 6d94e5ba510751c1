//! The game-rules half of an object's description.

use serde::Serialize;

use crate::codec::{Packed, Reader, Result, Wire, align, flag, flagged_struct};
use crate::codec::{wire_struct, write_all};
use crate::{DataId, Guid};

type PackedIcon = Packed<0x0600_0000>;

/// The client's WeenieDesc.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Weenie {
    pub name: String,
    pub class_id: u32,
    pub icon: DataId,
    pub item_type: u32,
    /// Bits such as [`Weenie::PLAYER`].
    pub description: u32,
    #[serde(flatten)]
    pub fields: WeenieFields,
}

impl Weenie {
    pub const PLAYER: u32 = 0x8;
    pub const ATTACKABLE: u32 = 0x10;
    pub const VENDOR: u32 = 0x200;
    pub const DOOR: u32 = 0x1000;
    pub const CORPSE: u32 = 0x2000;
    pub const LIFESTONE: u32 = 0x4000;
    pub const PORTAL: u32 = 0x40000;
    const SECOND_FLAG_WORD: u32 = 0x0400_0000;
}

flagged_struct! {
    // Bits 32 and up are those of the second flag word.
    pub struct WeenieFields {
        0x1 => pub plural: Option<String>,
        0x2 => pub item_slots: Option<u8>,
        0x4 => pub pack_slots: Option<u8>,
        0x100 => pub ammo_type: Option<u16>,
        0x8 => pub value: Option<u32>,
        0x10 => pub usability: Option<u32>,
        0x20 => pub use_radius: Option<f32>,
        0x80000 => pub target_type: Option<u32>,
        0x80 => pub ui_effects: Option<u32>,
        0x200 => pub combat_use: Option<u8>,
        0x400 => pub uses: Option<u16>,
        0x800 => pub max_uses: Option<u16>,
        0x1000 => pub stack: Option<u16>,
        0x2000 => pub max_stack: Option<u16>,
        0x4000 => pub container: Option<Guid>,
        0x8000 => pub wielder: Option<Guid>,
        0x10000 => pub valid_slots: Option<u32>,
        0x20000 => pub current_slot: Option<u32>,
        0x40000 => pub priority: Option<u32>,
        0x10_0000 => pub radar_colour: Option<u8>,
        0x80_0000 => pub radar_mode: Option<u8>,
        0x800_0000 => pub script: Option<u16>,
        0x100_0000 => pub workmanship: Option<f32>,
        0x20_0000 => pub burden: Option<u16>,
        0x40_0000 => pub spell: Option<u16>,
        0x200_0000 => pub house_owner: Option<Guid>,
        0x400_0000 => pub access_list: Option<AccessList>,
        0x2000_0000 => pub hook_item_types: Option<u32>,
        0x40 => pub monarch: Option<Guid>,
        0x1000_0000 => pub hook_type: Option<u16>,
        0x4000_0000 => pub icon_overlay: Option<DataId> as PackedIcon,
        0x1_0000_0000 => pub icon_underlay: Option<DataId> as PackedIcon,
        0x8000_0000 => pub material: Option<u32>,
        0x2_0000_0000 => pub cooldown_id: Option<u32>,
        0x4_0000_0000 => pub cooldown: Option<f64>,
        0x8_0000_0000 => pub pet_owner: Option<Guid>,
    }
}

impl Wire for Weenie {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let flags: u32 = input.read()?;
        let name = input.read()?;
        let Packed::<0>(DataId(class_id)) = input.read()?;
        let icon = input.read::<PackedIcon>()?.into();
        let item_type = input.read()?;
        let description: u32 = input.read()?;
        input.align()?;
        let second: Option<u32> = input.read_if(description & Self::SECOND_FLAG_WORD != 0)?;
        let flags = u64::from(second.unwrap_or(0)) << 32 | u64::from(flags);
        let fields = WeenieFields::read_flagged(flags, input)?;
        input.align()?;
        Ok(Self { name, class_id, icon, item_type, description, fields })
    }

    fn write(&self, out: &mut Vec<u8>) {
        let flags = self.fields.flags();
        let second = (flags >> 32) as u32;
        let description = self.description | flag(second != 0, Self::SECOND_FLAG_WORD);
        (flags as u32).write(out);
        self.name.write(out);
        Packed::<0>(DataId(self.class_id)).write(out);
        PackedIcon::from(self.icon).write(out);
        write_all(&[self.item_type, description], out);
        align(out);
        if description & Self::SECOND_FLAG_WORD != 0 {
            second.write(out);
        }
        self.fields.write_flagged(out);
        align(out);
    }
}

/// Who may enter a house.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct AccessList {
    pub version: u32,
    pub open: u32,
    pub monarch: Guid,
    pub buckets: u16,
    pub guests: Vec<Guest>,
}

wire_struct! {
    #[derive(Copy, Default)]
    pub struct Guest {
        pub guid: Guid,
        pub permission: u32,
    }
}

impl Wire for AccessList {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let (version, open, monarch) = (input.read()?, input.read()?, input.read()?);
        let (count, buckets): (u16, u16) = (input.read()?, input.read()?);
        Ok(Self { version, open, monarch, buckets, guests: input.read_many(count.into())? })
    }

    fn write(&self, out: &mut Vec<u8>) {
        let count = u16::try_from(self.guests.len()).unwrap_or(u16::MAX);
        write_all(&[self.version, self.open, self.monarch.0], out);
        write_all(&[count, self.buckets], out);
        write_all(&self.guests[..count.into()], out);
    }
}
