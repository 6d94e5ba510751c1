//! Hooks: what a script or an animation does at one moment.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::codec::{Codec, Layout, Step, fields, layout, open_enum};
use crate::{Frame, RecordId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hook {
    pub direction: Direction,
    pub kind: HookKind,
}

open_enum! {
    /// The way an animation must be playing for its hook to fire. Scripts ignore it.
    Direction: i32 {
        Both = 0,
        Forward = 1,
        Backward = -1,
        Unset = -2,
    }
}

/// What a CreateParticle or CreateBlockingParticle hook starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CreateParticle {
    pub emitter_info: RecordId,
    /// -1 for the whole object.
    pub part: i32,
    pub offset: Frame,
    /// 0 asks for a new id.
    pub emitter_id: u32,
}
layout!(CreateParticle: emitter_info, part, offset, emitter_id);

/// Declares each hook type once: its number, its name and its payload in file order.
macro_rules! hook_kinds {
    ($($(#[$doc:meta])* $number:literal $name:ident
        $({ $($field:ident: $type:ty $(as $walk:ident)?),+ })?
        $(($whole:ident: $whole_type:ty))?,
    )+) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub enum HookKind {
            $($(#[$doc])* $name $({ $($field: $type),+ })? $(($whole_type))?,)+
        }

        impl HookKind {
            /// Every [`name`](Self::name), by type number.
            pub const NAMES: &[&str] = &[$(stringify!($name)),+];

            /// The name of the variant, such as `CallPES`.
            pub const fn name(&self) -> &'static str {
                match self {
                    $(Self::$name { .. } => stringify!($name),)+
                }
            }

            /// The type number in the file.
            pub const fn number(&self) -> u32 {
                match self {
                    $(Self::$name { .. } => $number,)+
                }
            }

            fn blank(number: u32) -> Option<Self> {
                Some(match number {
                    $($number => Self::$name
                        $({ $($field: Default::default()),+ })? $((<$whole_type>::default()))?,)+
                    _ => return None,
                })
            }

            fn payload(&mut self, codec: &mut Codec) -> Step {
                match self {
                    $(Self::$name $({ $($field),+ })? $(($whole))? => {
                        $($(codec.named(stringify!($field), |codec| {
                            hook_kinds!(@walk $($walk)?)($field, codec)
                        })?;)+)?
                        $($whole.layout(codec)?;)?
                    })+
                }
                Ok(())
            }
        }
    };
    (@walk) => { Layout::layout };
    (@walk $walk:ident) => { $walk };
}

hook_kinds! {
    #[default]
    0 NoOp,
    1 Sound { wave: RecordId },
    2 SoundTable { sound_type: u32 },
    3 Attack {
        part: u32, left_x: f32, left_y: f32, right_x: f32, right_y: f32, radius: f32, height: f32
    },
    4 AnimationDone,
    /// The part is one byte, as the client reads it. ACE reads two, and so gets another model.
    5 ReplaceObject { part: u8, model: RecordId as short_mesh_id },
    6 Ethereal { ethereal: bool },
    7 TransparentPart { part: u32, start: f32, end: f32, seconds: f32 },
    8 Luminous { start: f32, end: f32, seconds: f32 },
    9 LuminousPart { part: u32, start: f32, end: f32, seconds: f32 },
    10 Diffuse { start: f32, end: f32, seconds: f32 },
    11 DiffusePart { part: u32, start: f32, end: f32, seconds: f32 },
    12 Scale { end: f32, seconds: f32 },
    13 CreateParticle(particle: CreateParticle),
    14 DestroyParticle { emitter_id: u32 },
    15 StopParticle { emitter_id: u32 },
    16 NoDraw { no_draw: bool },
    17 DefaultScript,
    18 DefaultScriptPart { part: u32 },
    /// `pause` is the upper bound of a random delay, in seconds.
    19 CallPES { script: RecordId, pause: f32 },
    20 Transparent { start: f32, end: f32, seconds: f32 },
    /// The probability comes first, as the client reads it. ACE names the priority first.
    21 SoundTweaked { wave: RecordId, probability: f32, priority: f32, volume: f32 },
    22 SetOmega { omega: Vec3 },
    23 TextureVelocity { u: f32, v: f32 },
    24 TextureVelocityPart { part: u32, u: f32, v: f32 },
    25 SetLight { on: bool },
    26 CreateBlockingParticle(particle: CreateParticle),
}

fn short_mesh_id(id: &mut RecordId, codec: &mut Codec) -> Step {
    codec.short_id(0x0100_0000, id)
}

impl From<HookKind> for Hook {
    fn from(kind: HookKind) -> Self {
        Self { direction: Direction::Both, kind }
    }
}

impl Layout for Hook {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        let number = codec.derived("type", self.kind.number())?;
        if codec.is_reading() {
            // A hook has no length field, so there is no skipping an unknown one.
            self.kind = HookKind::blank(number)
                .ok_or_else(|| codec.fault_behind(4, format!("unknown hook type {number}")))?;
        }
        fields!(codec, self: direction);
        codec.named(self.kind.name(), |codec| self.kind.payload(codec))?;
        codec.align()
    }
}
