//! How an object's looks differ from those of its setup.

use serde::Serialize;

use crate::DataId;
use crate::codec::{Packed, Reader, Result, Wire, align, wire_struct, write_all};

const MARKER: u8 = 0x11;
type PackedPalette = Packed<0x0400_0000>;

/// The client's ObjDesc. The wire holds at most 255 changes of each kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Appearance {
    /// Sent only together with `palettes`.
    pub base_palette: DataId,
    pub palettes: Vec<PaletteChange>,
    pub textures: Vec<TextureChange>,
    pub parts: Vec<PartChange>,
}

wire_struct! {
    #[derive(Copy, Default)]
    pub struct PaletteChange {
        pub palette: DataId as PackedPalette,
        pub offset: u8,
        pub length: u8,
    }

    #[derive(Copy, Default)]
    pub struct TextureChange {
        pub part: u8,
        pub old: DataId as Packed<0x0500_0000>,
        pub new: DataId as Packed<0x0500_0000>,
    }

    #[derive(Copy, Default)]
    pub struct PartChange {
        pub part: u8,
        pub model: DataId as Packed<0x0100_0000>,
    }
}

impl Wire for Appearance {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let _marker: u8 = input.read()?;
        let [palettes, textures, parts]: [u8; 3] = [input.read()?, input.read()?, input.read()?];
        let base_palette = input.read_if::<PackedPalette>(palettes > 0)?;
        let appearance = Self {
            base_palette: base_palette.map(DataId::from).unwrap_or_default(),
            palettes: input.read_many(palettes.into())?,
            textures: input.read_many(textures.into())?,
            parts: input.read_many(parts.into())?,
        };
        input.align()?;
        Ok(appearance)
    }

    fn write(&self, out: &mut Vec<u8>) {
        let lengths = [self.palettes.len(), self.textures.len(), self.parts.len()];
        let [palettes, textures, parts] = lengths.map(|length| length.min(u8::MAX.into()));
        out.extend([MARKER, palettes as u8, textures as u8, parts as u8]);
        if palettes > 0 {
            PackedPalette::from(self.base_palette).write(out);
        }
        write_all(&self.palettes[..palettes], out);
        write_all(&self.textures[..textures], out);
        write_all(&self.parts[..parts], out);
        align(out);
    }
}
