//! A record of any type, and the type that an id implies.

use serde::Serialize;

use super::*;
use crate::codec::Codec;
use crate::{Damage, DatFile, RecordId, RecordKey};

/// Implemented by the struct of each [`Kind`].
pub trait RecordType: Into<Record> + Send + Sync + 'static {
    const KIND: Kind;
    const FILE: DatFile;

    /// Decodes a record, which must end exactly where `bytes` do.
    fn decode(id: RecordId, bytes: &[u8]) -> Result<Self, Damage>;

    fn key(id: RecordId) -> RecordKey {
        RecordKey { file: Self::FILE, id }
    }
}

macro_rules! record_types {
    ($($name:ident in $file:ident,)+) => {
        /// The type of a record.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        #[non_exhaustive]
        pub enum Kind {
            $($name,)+
        }

        /// Serializes as the record itself; [`Record::kind`] gives the type.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum Record {
            $($name($name),)+
        }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$name,)+];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)+
                }
            }

            /// Decodes a record of this type, which must end exactly where `bytes` do.
            pub fn decode(self, key: RecordKey, bytes: &[u8]) -> Result<Record, Damage> {
                match self {
                    $(Self::$name => $name::decode(key.id, bytes).map(Record::$name),)+
                }
                .map_err(|damage| Damage { file: key.file.file_name().to_owned(), ..damage })
            }
        }

        impl Record {
            pub const fn kind(&self) -> Kind {
                match self {
                    $(Self::$name(_) => Kind::$name,)+
                }
            }

            /// Both files have an iteration record; its key here is the portal's.
            pub fn key(&self) -> RecordKey {
                match self {
                    $(Self::$name(record) => $name::key(record.id),)+
                }
            }

            fn write(&self, codec: &mut Codec) -> Result<(), Damage> {
                match self {
                    $(Self::$name(record) => codec.whole(&mut record.clone()),)+
                }
                .map_err(|fault| fault.into_damage(self.key()))
            }
        }

        $(
            impl RecordType for $name {
                const KIND: Kind = Kind::$name;
                const FILE: DatFile = DatFile::$file;

                fn decode(id: RecordId, bytes: &[u8]) -> Result<Self, Damage> {
                    let read = |is_before_2012| {
                        let mut codec = Codec::reading(id, bytes);
                        codec.is_before_2012 = is_before_2012;
                        let mut record = Self { id, ..Self::default() };
                        codec.whole(&mut record).map(|()| record)
                    };
                    // Nothing in a Region says which of its two layouts it has.
                    let older = |fault| match Self::KIND {
                        Kind::Region => read(true).or(Err(fault)),
                        _ => Err(fault),
                    };
                    read(false).or_else(older).map_err(|fault| fault.into_damage(Self::key(id)))
                }
            }

            impl From<$name> for Record {
                fn from(record: $name) -> Self {
                    Self::$name(record)
                }
            }
        )+
    };
}

record_types! {
    GfxObj in Portal,
    Setup in Portal,
    Animation in Portal,
    Palette in Portal,
    SurfaceTexture in Portal,
    RenderSurface in Portal,
    Surface in Portal,
    MotionTable in Portal,
    Environment in Portal,
    PaletteSet in Portal,
    DegradeInfo in Portal,
    Scene in Portal,
    Region in Portal,
    ParticleEmitterInfo in Portal,
    PhysicsScript in Portal,
    PhysicsScriptTable in Portal,
    LandBlock in Cell,
    LandBlockInfo in Cell,
    EnvCell in Cell,
    Iteration in Portal,
}

impl Kind {
    /// The type that a key implies, or `None` for a type whose layout is not described.
    pub fn of(key: RecordKey) -> Option<Self> {
        if key.id == RecordId::ITERATION {
            return Some(Self::Iteration);
        }
        Some(match key.file {
            DatFile::Cell => match key.id.0 as u16 {
                0xFFFF => Self::LandBlock,
                0xFFFE => Self::LandBlockInfo,
                number if EnvCell::NUMBERS.contains(&number) => Self::EnvCell,
                _ => return None,
            },
            DatFile::Portal => match key.id.0 >> 24 {
                0x01 => Self::GfxObj,
                0x02 => Self::Setup,
                0x03 => Self::Animation,
                0x04 => Self::Palette,
                0x05 => Self::SurfaceTexture,
                0x06 | 0x07 => Self::RenderSurface,
                0x08 => Self::Surface,
                0x09 => Self::MotionTable,
                0x0D => Self::Environment,
                0x0F => Self::PaletteSet,
                0x11 => Self::DegradeInfo,
                0x12 => Self::Scene,
                0x13 => Self::Region,
                0x32 => Self::ParticleEmitterInfo,
                0x33 => Self::PhysicsScript,
                0x34 => Self::PhysicsScriptTable,
                _ => return None,
            },
        })
    }
}

impl Record {
    /// The plain bytes. Fails where fields disagree, as when a pose has too few frames.
    pub fn encode(&self) -> Result<Vec<u8>, Damage> {
        let mut codec = Codec::writing(self.key().id);
        self.write(&mut codec)?;
        Ok(codec.into_bytes())
    }

    /// The other records that this one names, ascending, each once. Some are of undescribed types,
    /// such as sounds, and some need not exist.
    pub fn references(&self) -> Vec<RecordKey> {
        let own = self.key();
        let mut codec = Codec::writing(own.id);
        // Whatever was decoded can be written. Any other record gives the ids before its fault.
        let _ = self.write(&mut codec);
        let mut references = codec.into_references();
        references.retain(|key| *key != own);
        references.sort_unstable();
        references.dedup();
        references
    }
}
