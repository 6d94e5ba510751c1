//! Counts taken over every record, to hold against retail's and to list what is not modelled.

use std::collections::BTreeMap;

use acreplay_content::{
    DatRole, DegradeMode, Hook, HookKind, Kind, ParticleType, PixelFormat, Record,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, derive_more::Display)]
pub(super) enum Counted {
    #[display("{} records", _0.name())]
    Records(Kind),
    #[display("palettes that do not have 2,048 colours")]
    OddPalettes,
    #[display("JPEG images")]
    Jpegs,
    #[display("P8 images")]
    P8Images,
    #[display("levels of detail")]
    DegradeLevels,
    #[display("levels of detail that turn to the camera")]
    Billboards,
    #[display("statics in rooms")]
    RoomStatics,
    #[display("Setups with a default script")]
    DefaultScripts,
    #[display("images in an unknown pixel format, which are drawn as checks")]
    UnknownFormats,
    #[display("emitters with an unknown kind of particle")]
    UnknownParticles,
    #[display("sound hooks, which are logged and not played")]
    SoundHooks,
    #[display("Attack and Ethereal hooks, which are only counted")]
    CollisionHooks,
    #[display("ambient sounds, which are neither logged nor played")]
    AmbientSounds,
    #[display("meshes with collision polygons, which stop nothing")]
    SolidMeshes,
    #[display("rooms that only some may enter, which stop no one")]
    RestrictedRooms,
}

/// At the end of retail. The high-resolution file is left out.
pub(super) const RETAIL: [(Counted, u64); 25] = [
    (Counted::Records(Kind::GfxObj), 15_318),
    (Counted::Records(Kind::Setup), 5_935),
    (Counted::Records(Kind::Animation), 2_066),
    (Counted::Records(Kind::Palette), 4_521),
    (Counted::Records(Kind::SurfaceTexture), 7_221),
    (Counted::Records(Kind::RenderSurface), 20_684),
    (Counted::Records(Kind::Surface), 6_152),
    (Counted::Records(Kind::MotionTable), 436),
    (Counted::Records(Kind::Environment), 772),
    (Counted::Records(Kind::PaletteSet), 2_681),
    (Counted::Records(Kind::DegradeInfo), 4_131),
    (Counted::Records(Kind::Scene), 179),
    (Counted::Records(Kind::ParticleEmitterInfo), 2_051),
    (Counted::Records(Kind::PhysicsScript), 4_248),
    (Counted::Records(Kind::PhysicsScriptTable), 164),
    (Counted::Records(Kind::LandBlock), 65_025),
    (Counted::Records(Kind::LandBlockInfo), 5_346),
    (Counted::Records(Kind::EnvCell), 734_976),
    (Counted::OddPalettes, 0),
    (Counted::Jpegs, 79),
    (Counted::P8Images, 6),
    (Counted::DegradeLevels, 14_344),
    (Counted::Billboards, 259 + 11 + 573),
    (Counted::RoomStatics, 593_927),
    (Counted::DefaultScripts, 2_161),
];

pub(super) const NOT_MODELLED: [Counted; 7] = [
    Counted::UnknownFormats,
    Counted::UnknownParticles,
    Counted::SoundHooks,
    Counted::CollisionHooks,
    Counted::AmbientSounds,
    Counted::SolidMeshes,
    Counted::RestrictedRooms,
];

impl Counted {
    pub(super) fn file(self) -> DatRole {
        match self {
            Self::Records(Kind::LandBlock | Kind::LandBlockInfo | Kind::EnvCell)
            | Self::RoomStatics
            | Self::RestrictedRooms => DatRole::Cell,
            _ => DatRole::Portal,
        }
    }
}

#[derive(Default)]
pub(super) struct Census(BTreeMap<Counted, u64>);

impl Census {
    pub(super) fn get(&self, what: Counted) -> u64 {
        self.0.get(&what).copied().unwrap_or(0)
    }

    pub(super) fn take(&mut self, record: &Record) {
        self.add(Counted::Records(record.kind()), true);
        match record {
            Record::GfxObj(mesh) => self.add(Counted::SolidMeshes, mesh.physics.is_some()),
            Record::Setup(setup) => {
                self.add(Counted::DefaultScripts, !setup.default_script.is_none());
            }
            Record::Animation(animation) => {
                animation.poses.iter().flat_map(|pose| &pose.hooks).for_each(|it| self.hook(it));
            }
            Record::PhysicsScript(script) => script.hooks.iter().for_each(|it| self.hook(&it.hook)),
            Record::Palette(it) => self.add(Counted::OddPalettes, it.colors.len() != 2048),
            Record::RenderSurface(image) => {
                self.add(Counted::Jpegs, image.format == PixelFormat::Jpeg);
                self.add(Counted::P8Images, image.format == PixelFormat::P8);
                self.add(Counted::UnknownFormats, matches!(image.format, PixelFormat::Other(_)));
            }
            Record::DegradeInfo(info) => {
                self.add(Counted::DegradeLevels, info.levels.len());
                let turning = info.levels.iter().filter(|it| it.mode != DegradeMode::Plain);
                self.add(Counted::Billboards, turning.count());
            }
            Record::ParticleEmitterInfo(info) => {
                let is_unknown = matches!(info.particle_type, ParticleType::Other(_));
                self.add(Counted::UnknownParticles, is_unknown);
            }
            Record::Region(region) => {
                let sounds = region.sound.iter().flatten().flat_map(|table| &table.sounds);
                self.add(Counted::AmbientSounds, sounds.count());
            }
            Record::EnvCell(cell) => {
                self.add(Counted::RoomStatics, cell.statics.len());
                self.add(Counted::RestrictedRooms, cell.restricting_object.is_some());
            }
            _ => {}
        }
    }

    fn hook(&mut self, hook: &Hook) {
        use HookKind::{Attack, Ethereal, Sound, SoundTable, SoundTweaked};
        match hook.kind {
            Sound { .. } | SoundTable { .. } | SoundTweaked { .. } => {
                self.add(Counted::SoundHooks, true);
            }
            Attack { .. } | Ethereal { .. } => self.add(Counted::CollisionHooks, true),
            _ => {}
        }
    }

    fn add(&mut self, what: Counted, more: impl Into<usize>) {
        *self.0.entry(what).or_default() += more.into() as u64;
    }
}
