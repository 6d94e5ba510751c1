//! Names every public path of the release, so that one which is lost fails to compile. The variants
//! are named through their enums, which a type alias would not allow. Never remove a line.

#![allow(unused_imports, deprecated)]

#[rustfmt::skip]
mod compare_bisect {
    use acreplay_compare::bisect::{
        CLIENT_BASELINE, Criterion::{self, *}, Judgement, Outcome::{self, *},
        ScreenshotError::{self, *}, Screenshots, client_baseline, store_baseline,
    };
}

#[rustfmt::skip]
mod compare_check {
    use acreplay_compare::check::{
        Error::{self, *}, Fixture, Options, Outcome, Report, Shard, Status::{self, *}, find, run,
    };
}

#[rustfmt::skip]
mod compare_corpus {
    use acreplay_compare::corpus::{
        CompareOptions, Comparisons, Error::{self, *}, Gap::{self, *}, Manifest, Problem, RowStatus,
        Studio,
    };
}

#[rustfmt::skip]
mod compare_diff {
    use acreplay_compare::diff::{
        Diff, Difference, Differences, Error::{self, *}, Label, Options, PictureChange, Result,
        Shot, Side, Studio,
    };
}

#[rustfmt::skip]
mod compare_image {
    use acreplay_compare::image::{
        Area::{self, *}, AreaError::{self, *}, Image, ImageError, NotComparable, Tolerance,
    };
}

#[rustfmt::skip]
mod content {
    use acreplay_content::{
        AlphaMap, AmbientSound, AmbientTable, Animation, AnimationSpan, Bsp, BspNode, BspPortal,
        BspTag, Building, CellPortal, Color, Content, CreateParticle, Cylinder, Damage, Dat,
        DatFile::{self, *}, DatRole::{self, *}, DatWriter, Dats, DayGroup, DegradeInfo,
        DegradeLevel, DegradeMode::{self, *}, Direction::{self, *}, Door, EmitterType::{self, *},
        EnvCell, Environment, Faces, FileSummary, Frame, GfxObj, Hook, HookKind::{self, *}, Hour,
        Iteration, IterationRun, Kind::{self, *}, LandBlock, LandBlockInfo, Light, Location,
        MAX_RECORD_SIZE, Memory, MotionData, MotionTable, OpenError::{self, *}, Overlay, Palette,
        PaletteSet, ParseIdError, ParticleEmitterInfo, ParticleType::{self, *}, PhysicsScript,
        PhysicsScriptTable, PixelFormat::{self, *}, Plane, Polygon, Pose, Record::{self, *},
        RecordId, RecordKey, RecordType, Region, RegionMisc, RenderSurface, Restriction,
        Restrictions, Room, Scene, SceneItem, SceneType, ScriptChoice, ScriptType, Season, Setup,
        Sides::{self, *}, SkyDesc, SkyObject, SkyObjectReplace, SkyTimeOfDay, Source, Sphere,
        Static, Surface, SurfaceTexture, TerrainDesc, TerrainTex, TerrainType, TexMerge, TimedHook,
        TypeSummary, Unresolved::{self, *}, Verification, Vertex, Vertices, Within::{self, *},
        WriteError::{self, *}, write_dat,
    };
}

#[rustfmt::skip]
mod content_terrain {
    use acreplay_content::terrain::{
        BLOCK_SIZE, CELLS_PER_SIDE, CELL_SIZE, Ground, Split::{self, *}, TerrainWord, global_cell,
    };
}

#[rustfmt::skip]
mod content_world {
    use acreplay_content::world::{
        BuiltIn, NAMES, id_named,
    };
}

#[rustfmt::skip]
mod db {
    use acreplay_db::{
        BySender, Checksums, ClockSync, ContentFile::{self, *}, Datagram, Error,
        ErrorKind::{self, *}, Event, FORMAT_VERSION, Facts, FrameValues, HookSpan, Items, Micros,
        NewRun, NewSession, Outcome, PictureWriter, RecordUse, Result, Run, RunId, RunOutcome,
        RunSource::{self, *}, RunWriter, Sender::{self, *}, Session, SessionWriter,
        Source::{self, *}, StoredPicture, Totals, UnixMicros, Verification, compact,
        ensure_not_recording, remove_side_files, set_outcome,
    };
}

#[rustfmt::skip]
mod fixtures {
    use acreplay_fixtures::{
        Error::{self, *}, Result, Scenario, Settings,
    };
}

#[rustfmt::skip]
mod protocol {
    use acreplay_protocol::{
        AccessList, ActionBody::{self, *}, AdminEnvirons, Appearance, Attachment, CellId,
        Checksum::{self, *}, ConnectRequest, ContainedItem, ContainerContents, DataId, Decoded,
        Decoder, DeleteObject, EventBody::{self, *}, Flags, Fragment, FragmentHeader, GameAction,
        GameEvent, Guest, Guid, GuidProperty, Header, InitialMovement, InventoryRemove, Jump,
        LandblockId, Message::{self, *}, MessageError::{self, *}, MessageId, MessageKind::{self, *},
        MotionCommand, MotionState, MoveTo, MoveToState, Movement, MovementEvent,
        MovementKind::{self, *}, MovementUpdate, ObjDescEvent, ObjectDescription, ObjectStamps,
        Opcode, Other, Outbound, Packet, PacketBuilder, PacketError::{self, *}, PaletteChange,
        ParentEvent, ParseIdError, PartChange, Physics, PhysicsFields, PhysicsState, PickupEvent,
        PlayScriptId, PlayScriptType, PlayerCreate, PlayerPosition, PlayerStamps, PlayerTeleport,
        Position, PositionAndMovement, PositionPack, Problem::{self, *}, PutInContainer, Quaternion,
        RawMessage, RawMotion, RawMotionState, Recent, Route, Sender::{self, *}, SenderTotals,
        ServerText, SetState, Sound, Stamp, TextureChange, Totals, Turn, UpdatePosition, Vec3,
        VectorUpdate, Weenie, WeenieFields, Wield, WorldName,
    };
}

#[rustfmt::skip]
mod recorder {
    use acreplay_recorder::{
        Alignment, ClientAddress, ClientSeen, Contents, ImportError::{self, *}, ImportOptions,
        ImportReport, LogError, LogKind::{self, *}, Logs, Observer, ProbeListener, Proxy,
        ProxyError::{self, *}, ProxyStatus, Recorded, Recorder, Recording, bind_port_pair,
        cdb_script, import, recount, route_of,
    };
}

#[rustfmt::skip]
mod render {
    use acreplay_render::{
        Animation, Backend::{self, *}, Camera::{self, *}, ContactSheet, Error::{self, *}, IdBuffer,
        Metadata, Options, ParseError, Picture, Pixels, Pose, Profile::{self, *}, Region::{self, *},
        Renderer, Shown, Size, Stats,
    };
}

#[rustfmt::skip]
mod replayer {
    use acreplay_replayer::{
        Arrival, Baseline::{self, *}, Burst, BurstFinder, Choices, ContentChoice::{self, *},
        ContentOrigin::{self, *}, Dispatch, Dispatches, Divergence, Emitters, Error::{self, *},
        Function::{self, *}, HookTotals, Landmark::{self, *}, Landmarks, Moment,
        MomentError::{self, *}, MomentRange, Objects, Packed, Replay, Replayer, Report, Result,
        RunOptions, ScriptRequests, StoredRun::{self, *}, Summary, Traffic, TrimOptions, Trimmed,
        WholeMessage, per_minute, stored_event,
    };
}

#[rustfmt::skip]
mod replayer_index {
    use acreplay_replayer::index::{
        Batch, Calls, Carried::{self, *}, Catalog, Index, Indexer, Item, KnownObject,
        Progress::{self, *}, Share, Subject::{self, *}, Wire,
    };
}

#[rustfmt::skip]
mod replayer_why {
    use acreplay_replayer::why::{
        Chain, Decision::{self, *}, Explanation, History, Link::{self, *}, Named, Note, Packet,
        Repeats, Sight::{self, *}, event, message_fields, object, objects_named, sight,
    };
}

#[rustfmt::skip]
mod serve {
    use acreplay_serve::{
        Ending::{self, *}, Error::{self, *}, Options, Performance, Playlist, Report, Result,
        Selection, Server, Speed, Stage::{self, *},
    };
}

#[rustfmt::skip]
mod sim {
    use acreplay_sim::{
        Arrival::{self, *}, Change::{self, *}, Date, Digests, EmitterEnd::{self, *}, EmitterId,
        EmitterView, Entity, Event, EventId, EventKind::{self, *}, Fingerprint, Fog, FrameNumber,
        Gauges, Ignored::{self, *}, Input, Layout, Lighting, Limit::{self, *}, Material,
        NoEmitter::{self, *}, NoEntity::{self, *}, NoScript::{self, *}, ObjectKind::{self, *},
        ObjectView, Owner::{self, *}, ParseOwnerError, Part, Particle, Payload::{self, *},
        Presence::{self, *}, Rehydration::{self, *}, Removal::{self, *}, Rules::{self, *}, Scene,
        SceneBlock, Settings, SettingsError::{self, *}, Simulation, Skipped, SkyModel, SkyView,
        StaticKind::{self, *}, StaticModel, Stop::{self, *}, Subsystem::{self, *},
        Surroundings::{self, *}, SyncDecision::{self, *}, Tier::{self, *}, TierReason::{self, *},
        TimeOverride, Trigger::{self, *}, Viewer, parse_seconds,
    };
}

#[rustfmt::skip]
mod traces {
    use acreplay_traces::{
        Answer, Column, Error::{self, *}, Kinds, Query, Result, Selection, Sink, Table, TraceCounts,
        write_chrome, write_csv, write_pcapng,
    };
}

#[rustfmt::skip]
mod tui {
    use acreplay_tui::{
        Error::{self, *}, Graphics::{self, *}, Options, Workbench, release_terminal,
    };
}
