//! Motion, as the server describes it and as the client reports it.

use serde::Serialize;

use crate::codec::{Reader, Result, Wire, align, flag, flagged_struct, wire_struct, write_all};
use crate::{CellId, Guid, Vec3};

const STICKY: u8 = 0x1;
const STANDING_LONG_JUMP: u8 = 0x2;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Movement {
    pub standing_long_jump: bool,
    pub stance: u16,
    pub kind: MovementKind,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MovementKind {
    Motion { state: MotionState, commands: Vec<MotionCommand>, sticks_to: Option<Guid> },
    MoveToObject { target: Guid, path: MoveTo },
    MoveToPosition(MoveTo),
    TurnToObject { target: Guid, heading: f32, turn: Turn },
    TurnToHeading(Turn),
}

impl Default for MovementKind {
    fn default() -> Self {
        Self::Motion { state: MotionState::default(), commands: Vec::new(), sticks_to: None }
    }
}

flagged_struct! {
    pub struct MotionState {
        0x1 => pub stance: Option<u16>,
        0x2 => pub forward: Option<u16>,
        0x8 => pub sidestep: Option<u16>,
        0x20 => pub turn: Option<u16>,
        0x4 => pub forward_speed: Option<f32>,
        0x10 => pub sidestep_speed: Option<f32>,
        0x40 => pub turn_speed: Option<f32>,
    }
}

wire_struct! {
    #[derive(Copy, Default)]
    pub struct MotionCommand {
        pub id: u16,
        /// Bit 15 marks a command of the client's own.
        pub stamp: u16,
        pub speed: f32,
    }

    #[derive(Copy, Default)]
    pub struct MoveTo {
        pub cell: CellId,
        pub origin: Vec3,
        pub bits: u32,
        pub distance: f32,
        pub minimum_distance: f32,
        pub fail_distance: f32,
        pub speed: f32,
        pub walk_run_threshold: f32,
        pub heading: f32,
        pub run_rate: f32,
    }

    #[derive(Copy, Default)]
    pub struct Turn {
        pub bits: u32,
        pub speed: f32,
        pub heading: f32,
    }
}

impl Wire for Movement {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let (kind, flags, stance): (u8, u8, u16) = (input.read()?, input.read()?, input.read()?);
        let kind = match kind {
            0 => {
                let present: u32 = input.read()?;
                let state = MotionState::read_flagged(present.into(), input)?;
                let commands = input.read_many(present >> 7)?;
                input.align()?;
                let sticks_to = input.read_if(flags & STICKY != 0)?;
                MovementKind::Motion { state, commands, sticks_to }
            }
            6 => MovementKind::MoveToObject { target: input.read()?, path: input.read()? },
            7 => MovementKind::MoveToPosition(input.read()?),
            8 => MovementKind::TurnToObject {
                target: input.read()?,
                heading: input.read()?,
                turn: input.read()?,
            },
            9 => MovementKind::TurnToHeading(input.read()?),
            other => return Err(input.unknown("movement type", other.into())),
        };
        Ok(Self { standing_long_jump: flags & STANDING_LONG_JUMP != 0, stance, kind })
    }

    fn write(&self, out: &mut Vec<u8>) {
        let (kind, sticky) = match &self.kind {
            MovementKind::Motion { sticks_to, .. } => (0, sticks_to.is_some()),
            MovementKind::MoveToObject { .. } => (6, false),
            MovementKind::MoveToPosition(_) => (7, false),
            MovementKind::TurnToObject { .. } => (8, false),
            MovementKind::TurnToHeading(_) => (9, false),
        };
        let flags =
            flag(sticky, STICKY.into()) | flag(self.standing_long_jump, STANDING_LONG_JUMP.into());
        out.extend([kind, flags as u8]);
        self.stance.write(out);
        match &self.kind {
            MovementKind::Motion { state, commands, sticks_to } => {
                (state.flags() as u32 | (commands.len() as u32) << 7).write(out);
                state.write_flagged(out);
                write_all(commands, out);
                align(out);
                write_all(sticks_to, out);
            }
            MovementKind::MoveToObject { target, path } => {
                target.write(out);
                path.write(out);
            }
            MovementKind::MoveToPosition(path) => path.write(out),
            MovementKind::TurnToObject { target, heading, turn } => {
                target.write(out);
                heading.write(out);
                turn.write(out);
            }
            MovementKind::TurnToHeading(turn) => turn.write(out),
        }
    }
}

/// The keys that the player holds down.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RawMotion {
    #[serde(flatten)]
    pub state: RawMotionState,
    pub commands: Vec<MotionCommand>,
}

flagged_struct! {
    pub struct RawMotionState {
        0x1 => pub hold_key: Option<u32>,
        0x2 => pub stance: Option<u32>,
        0x4 => pub forward: Option<u32>,
        0x8 => pub forward_hold_key: Option<u32>,
        0x10 => pub forward_speed: Option<f32>,
        0x20 => pub sidestep: Option<u32>,
        0x40 => pub sidestep_hold_key: Option<u32>,
        0x80 => pub sidestep_speed: Option<f32>,
        0x100 => pub turn: Option<u32>,
        0x200 => pub turn_hold_key: Option<u32>,
        0x400 => pub turn_speed: Option<f32>,
    }
}

impl Wire for RawMotion {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let present: u32 = input.read()?;
        let state = RawMotionState::read_flagged(present.into(), input)?;
        Ok(Self { state, commands: input.read_many(present >> 11)? })
    }

    fn write(&self, out: &mut Vec<u8>) {
        (self.state.flags() as u32 | (self.commands.len() as u32) << 11).write(out);
        self.state.write_flagged(out);
        write_all(&self.commands, out);
    }
}
