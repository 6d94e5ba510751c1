//! The reasons that events give.

/// Declares an enum whose variants each have a name for JSON and a phrase for people.
macro_rules! reasons {
    ($($(#[$doc:meta])* $enum:ident { $($variant:ident = $name:literal: $phrase:literal,)+ })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
        #[non_exhaustive]
        pub enum $enum {
            $(#[doc = $phrase] #[serde(rename = $name)] $variant,)+
        }

        impl $enum {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// As in JSON.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl std::fmt::Display for $enum {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $phrase,)+
                })
            }
        }
    )+};
}
pub(crate) use reasons;

reasons! {
    SyncDecision {
        Set = "set": "the clock is set",
        Followed = "followed": "the clock follows",
        Behind = "ignored_behind": "ignored, because the clock never goes back",
        Invalid = "ignored_invalid": "ignored, because it is no plausible time",
    }

    Ignored {
        OlderInstance = "older_instance": "it is for an older instance",
        StaleStamp = "stale_stamp": "its stamp is not newer",
        OlderTeleport = "older_teleport": "it dates from before the latest teleport",
        OlderServerControl = "older_server_control": "its server-control stamp is older",
        NotOnGround = "not_on_ground": "the position is not on the ground",
        ClientMovesItself = "client_moves_itself": "the client has just reported its own position",
        IsPlayer = "is_player": "the player is never deleted, and never held",
        PlayerAlreadySet = "player_already_set": "there already is a player",
        UnknownObject = "unknown_object": "the object is not known",
        ParentLoop = "parent_loop": "the chain of parents would loop or grow too long",
        Expired = "expired": "what it waited for was not created within 25 s",
    }

    /// How the player came to a position.
    Arrival {
        Login = "login": "first known position",
        Teleport = "teleport": "teleported",
        Forced = "forced": "put there by the server",
        Server = "server": "reported by the server",
        Client = "client": "reported by the client",
    }

    Change {
        Description = "description": "is described again",
        Position = "position": "moves",
        Teleport = "teleport": "teleports",
        Movement = "movement": "changes its motion",
        Vector = "vector": "changes its velocity",
        State = "state": "changes its state",
        Hidden = "hidden": "is hidden by the server",
        Shown = "shown": "is no longer hidden",
        Appearance = "appearance": "changes its appearance",
        Parent = "parent": "is attached to a parent",
        Orphaned = "orphaned": "leaves the world with its parent",
        Pickup = "pickup": "is picked up",
        Contained = "contained": "is put in a container",
        Uncontained = "uncontained": "is taken out of its container",
        Wielder = "wielder": "changes its wielder",
    }

    Removal {
        Deleted = "deleted": "the server deleted it",
        InventoryRemoved = "inventory_removed": "it is gone from the inventory",
        Replaced = "replaced": "the server creates it anew",
        Forgotten = "forgotten": "it has been out of view for 25 s",
        LoggedOff = "logged_off": "the player logged off",
    }

    Surroundings {
        Landscape = "landscape": "a landscape",
        Dungeon = "dungeon": "a dungeon",
        GuessedDungeon = "guessed_dungeon": "a dungeon (a guess: the content lacks the block)",
    }

    TierReason {
        WithinRadius = "within_radius": "it is within the radius",
        BeyondMargin = "beyond_margin": "it is more than 2 beyond the radius",
        Dungeon = "dungeon": "it is the player's dungeon",
        Collapsed = "collapsed": "the blocks collapse to the player's dungeon",
        LoggedOff = "logged_off": "the player logged off",
        Silence = "silence": "nothing was heard for an hour",
    }

    /// In the order that the rehydrator tests them.
    Rehydration {
        NoWorldMesh = "no_world_mesh": "skipped, because it lacks a position or a Setup",
        Player = "player": "skipped, because the player's entity is kept apart",
        OtherLandblock = "other_landblock": "skipped, because it is in another landblock",
        AlreadyPresent = "already_present": "skipped, because it already has a render entity",
        Rehydrated = "rehydrated": "rebuilt from its retained spawn",
    }

    /// Why an object has no render entity.
    NoEntity {
        InContainer = "in_container": "it is in a container",
        NoPosition = "no_position": "it has no position in the world",
        NoSetup = "no_setup": "it has no Setup, and so no mesh",
        BlockNotNear = "block_not_near": "its landblock is not Near",
        Collapsed = "collapsed": "the loaded blocks have collapsed to a dungeon",
        Removed = "removed": "the object is removed",
    }

    /// What asked for a script.
    Trigger {
        Request = "request": "on the server's request",
        Default = "default": "as its default script",
        DefaultHook = "default_hook": "for a DefaultScript hook",
        Call = "call": "for a CallPES",
    }

    NoScript {
        NoTable = "no_table": "the object has no script table",
        UnresolvedTable = "unresolved_table": "the content lacks its script table",
        NoEntry = "no_entry": "its table has no script of that type and intensity",
        Unresolved = "unresolved": "the content lacks the script",
        NoDefault = "no_default": "the server gave the object no default script",
        Empty = "empty": "the script has no hooks",
        NoEntity = "no_entity": "the object has no render entity",
        Limit = "limit": "a limit is reached",
    }

    NoEmitter {
        Blocked = "blocked": "an emitter with that id exists",
        Unresolved = "unresolved": "the content lacks it",
        NoMesh = "no_mesh": "it names no mesh",
        Limit = "limit": "a limit is reached",
    }

    Stop {
        Hook = "hook": "a hook stops it",
        TotalSeconds = "total_seconds": "its time is up",
        TotalParticles = "total_particles": "all its particles are born",
    }

    EmitterEnd {
        Finished = "finished": "it has stopped and is empty",
        Destroyed = "destroyed": "a hook destroys it",
        Replaced = "replaced": "a new emitter takes its id",
        OwnerGone = "owner_gone": "its owner is gone",
    }
}
