//! Caps that keep runaway content and traffic from stalling a replay.

use crate::event::reasons;

reasons! {
    /// Each is far above real use. Reaching one is an event.
    Limit {
        HooksPerUpdate = "hooks_per_update": "hooks on one owner in one update",
        QueuedScripts = "queued_scripts": "scripts queued on one owner",
        TimedHooks = "timed_hooks": "timed hooks running on one owner",
        OwnerEmitters = "owner_emitters": "emitters on one owner",
        Emitters = "emitters": "emitters in all",
        EmitterParticles = "emitter_particles": "live particles of one emitter",
        SkyObjects = "sky_objects": "sky objects in a day group",
        BlockStatics = "block_statics": "statics in one landblock",
        Objects = "objects": "known objects",
        HeldMessages = "held_messages": "messages waiting for their objects",
    }
}

impl Limit {
    pub const fn cap(self) -> usize {
        match self {
            Self::HooksPerUpdate | Self::QueuedScripts | Self::TimedHooks => 1_000,
            Self::EmitterParticles => 2_000,
            Self::OwnerEmitters | Self::SkyObjects => 256,
            Self::Emitters | Self::HeldMessages => 10_000,
            Self::BlockStatics => 50_000,
            Self::Objects => 500_000,
        }
    }
}
