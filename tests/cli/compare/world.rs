//! The built-in world as DAT files, with faults planted in it.

use std::path::Path;
use std::sync::LazyLock;

use acreplay_content::world::{BuiltIn, id_named};
use acreplay_content::{
    Color, Content, Damage, DatRole, HookKind, Memory, Overlay, PhysicsScript, RecordId, RecordKey,
    Region, RenderSurface, Source, SurfaceTexture, write_dat,
};

/// Each record takes a while to generate, so every test shares them.
static WORLD: LazyLock<Generated> = LazyLock::new(|| {
    let world = BuiltIn::with_land();
    Generated(world.keys().map(|key| (key, world.read(key).unwrap().unwrap())).collect())
});

struct Generated(std::collections::BTreeMap<RecordKey, Vec<u8>>);

impl Source for &Generated {
    fn read(&self, key: RecordKey) -> Result<Option<Vec<u8>>, Damage> {
        Ok(self.0.get(&key).cloned())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Fault {
    /// `heal` stops its emitter after 1 s, not 1.5 s.
    Timing,
    /// `curse` starts one of its two emitters.
    LostHook,
    /// The last emitter of `curse` names a record that does not exist.
    LostRecord,
    RedFog,
    /// The bytes of every texture of the land are reversed.
    Texture,
}

pub(super) fn write(folder: &Path, faults: &[Fault]) {
    let mut top = Memory::default();
    faults.iter().for_each(|fault| plant(*fault, &mut top));
    let source = Overlay { top, base: &*WORLD };
    std::fs::create_dir_all(folder).unwrap();
    for role in [DatRole::Portal, DatRole::Cell] {
        write_dat(&folder.join(role.file_name()), role, &source, WORLD.0.keys().copied()).unwrap();
    }
}

fn plant(fault: Fault, records: &mut Memory) {
    let content = Content::new(&*WORLD);
    let script = |name| (*content.get::<PhysicsScript>(id_named(name).unwrap()).unwrap()).clone();
    let mut region = (*content.get::<Region>(RecordId::REGION).unwrap()).clone();
    match fault {
        Fault::Timing => {
            let mut heal = script("heal");
            heal.hooks.last_mut().unwrap().seconds = 1.0;
            records.insert(heal);
        }
        Fault::LostHook => {
            let mut curse = script("curse");
            curse.hooks.pop();
            records.insert(curse);
        }
        Fault::LostRecord => {
            let mut curse = script("curse");
            let kind = &mut curse.hooks.last_mut().unwrap().hook.kind;
            let HookKind::CreateParticle(create) = kind else { panic!("{kind:?}") };
            create.emitter_info = RecordId(0x3200_0001);
            records.insert(curse);
        }
        Fault::RedFog => {
            for keyframe in &mut region.sky.as_mut().unwrap().day_groups[0].keyframes {
                keyframe.fog_color = Color { r: 255, g: 0, b: 0, a: 255 };
            }
            records.insert(region);
        }
        Fault::Texture => {
            for terrain in &region.terrain.tex_merge.textures {
                let texture = content.get::<SurfaceTexture>(terrain.surface_texture).unwrap();
                let image = content.get::<RenderSurface>(texture.render_surfaces[0]).unwrap();
                let mut image = (*image).clone();
                image.data.reverse();
                records.insert(image);
            }
        }
    }
}
