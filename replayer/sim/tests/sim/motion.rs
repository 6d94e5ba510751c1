use std::f32::consts::FRAC_PI_2;

use acreplay_content::{
    Animation, AnimationSpan, Direction, Frame, Hook, HookKind, LandBlock, MotionData, MotionTable,
    Pose, Record, RecordId,
};
use acreplay_protocol::*;
use acreplay_sim::Settings;
use glam::Vec3;

use crate::records::*;
use crate::rig::*;
use crate::wire::*;

const WALK: u16 = 5;
const TURN: u16 = 0x0D;
const WAVE: u16 = 0x87;

/// Ten frames. The first part's height tells animation and frame: 23 is frame 3 of animation 2.
fn animation(number: u8) -> Record {
    let pose = |frame: u8| {
        let step =
            Hook { direction: Direction::Forward, kind: HookKind::SoundTable { sound_type: 1 } };
        let hooks = if (number, frame) == (2, 5) { vec![step] } else { vec![] };
        Pose {
            frames: vec![Frame::at(Vec3::Z * f32::from(number * 10 + frame)), Frame::IDENTITY],
            hooks,
        }
    };
    let id = RecordId(0x0300_0000 + u32::from(number));
    Animation { id, part_count: 2, root_motion: Vec::new(), poses: (0..10).map(pose).collect() }
        .into()
}

/// Ready is animation 1, walking at 2 m/s is 2, setting off is 3 and a wave is 4, all at 10 fps.
pub(crate) fn walker() -> Vec<Record> {
    let data = |number: u32, velocity, omega| {
        let span = AnimationSpan {
            animation: RecordId(0x0300_0000 + number),
            low_frame: 0,
            high_frame: -1,
            fps: 10.0,
        };
        MotionData { bits: 0, animations: vec![span], velocity, omega }
    };
    let key = |motion| MotionTable::motion_key(MotionTable::NON_COMBAT, motion);
    let from_ready = [(MotionTable::WALK, data(3, None, None)), (0x1300_0087, data(4, None, None))];
    let table = MotionTable {
        id: RecordId(0x0900_0001),
        default_style: MotionTable::NON_COMBAT,
        style_defaults: [(MotionTable::NON_COMBAT, MotionTable::READY)].into(),
        cycles: [
            (key(MotionTable::READY), data(1, None, None)),
            (key(MotionTable::WALK), data(2, Some(Vec3::Y * 2.0), None)),
            (key(MotionTable::RUN), data(2, Some(Vec3::Y * 4.0), None)),
        ]
        .into(),
        modifiers: [(key(TURN.into()), data(1, None, Some(Vec3::Z * -FRAC_PI_2)))].into(),
        links: [(key(MotionTable::READY), from_ready.into())].into(),
    };
    let mut records = vec![setup(FIGURE, |it| it.default_motion_table = table.id), table.into()];
    records.extend([1, 2, 3, 4].map(animation));
    records
}

fn start(mut extra: Vec<Record>, x: f32) -> Rig {
    extra.extend(walker());
    let mut rig = Rig::at_home(extra, Settings::default());
    rig.send(create(A, beside_home(x, 0.0), |it| it.physics.state = PhysicsState::GRAVITY));
    rig
}

fn motion(stamp: u16, state: MotionState, commands: &[u16]) -> Message {
    let commands = commands.iter().map(|&id| MotionCommand { id, stamp, speed: 1.0 }).collect();
    movement(A, stamp, MovementKind::Motion { state, commands, sticks_to: None })
}

fn walking(speed: f32) -> MotionState {
    MotionState { forward: Some(WALK), forward_speed: Some(speed), ..MotionState::default() }
}

fn poses<const N: usize>(rig: &mut Rig, frames: [u64; N]) -> [u8; N] {
    frames.map(|frame| {
        rig.run_to(frame).entity(A).unwrap().parts.unwrap()[0].frame.origin.z.round() as u8
    })
}

#[test]
fn a_link_plays_once_and_then_the_cycle_loops_with_its_hooks() {
    let mut rig = start(vec![], 0.0);
    assert_eq!(poses(&mut rig, [0, 5, 6, 59]), [10, 10, 11, 19]);
    rig.send(motion(1, walking(1.0), &[]));
    assert_eq!(poses(&mut rig, [60, 119, 120, 150]), [30, 39, 20, 25]);
    // The same motion again does not start it afresh.
    rig.send(motion(2, walking(1.0), &[]));
    assert_eq!(poses(&mut rig, [156, 180, 239]), [26, 20, 29]);
    assert_eq!(rig.list("hook", &["frame", "script"]), ["150 0x03000002", "210 0x03000002"]);
}

#[test]
fn backward_plays_from_the_last_frame_and_skips_forward_hooks() {
    let mut rig = start(vec![], 0.0);
    rig.send(motion(1, walking(-2.0), &[]));
    assert_eq!(poses(&mut rig, [60, 63, 87, 90]), [29, 28, 20, 29]);
    assert_eq!(rig.of_kind("hook").count(), 0);
}

#[test]
fn an_action_plays_and_the_object_rests_again() {
    let mut rig = start(vec![], 0.0);
    rig.send(motion(1, MotionState::default(), &[WAVE]));
    assert_eq!(poses(&mut rig, [0, 59, 60]), [40, 49, 10]);
}

#[test]
fn a_default_animation_loops_at_30_frames_a_second() {
    let records =
        vec![setup(FIGURE, |it| it.default_animation = RecordId(0x0300_0001)), animation(1)];
    let mut rig = Rig::at_home(records, Settings::default());
    assert_eq!(poses(rig.send(create(A, home(), |_| {})), [0, 2, 19, 20]), [10, 11, 19, 10]);
}

#[test]
fn a_walker_carries_on_between_positions() {
    let mut rig = start(vec![], 0.0);
    near(rig.send(motion(1, walking(1.5), &[])).run_to(59).origin(A), [0.0, 2.95, 0.0]);
    // It goes to the reported place at 8 m/s, which takes 1/8 s, and walks on from there.
    rig.send(position(A, beside_home(1.0, 3.0), 1, |_| {}));
    near(rig.run_to(60).origin(A), [0.0, 3.0, 0.0]);
    near(rig.run_to(120).origin(A), [1.0, 5.625, 0.0]);
    near(rig.run_to(660).origin(A), [1.0, 32.625, 0.0]);
}

#[test]
fn turning_while_walking_is_an_arc() {
    let mut rig = start(vec![], 0.0);
    rig.send(motion(1, MotionState { turn: Some(TURN), ..walking(1.0) }, &[]));
    // A quarter of a circle whose radius is 2 / (π/2).
    let frame = rig.run_to(60).entity(A).unwrap().frame;
    near(frame.origin, [1.2732, 1.2732, 0.0]);
    near(frame.rotation * Vec3::Y, [1.0, 0.0, 0.0]);
}

#[test]
fn a_walker_follows_the_ground() {
    // It rises by 12 m in every 24 m north.
    let height = std::array::from_fn(|index| (index % 9 * 6) as u8);
    let land = LandBlock { id: RecordId(HOME.get()), height, ..LandBlock::default() };
    let mut rig = start(vec![region(vec![]).into(), land.into()], 0.0);
    near(rig.send(motion(1, walking(1.0), &[])).run_to(120).origin(A), [0.0, 4.0, 2.0]);
}

#[test]
fn a_walk_to_a_goal_stops_short_by_its_distance() {
    let path = MoveTo {
        cell: home().cell,
        origin: [11.0, 0.0, 0.0],
        distance: 1.0,
        speed: 1.0,
        walk_run_threshold: 15.0,
        ..MoveTo::default()
    };
    let mut rig = start(vec![], 0.0);
    // The quarter turn takes a second.
    near(
        rig.send(movement(A, 1, MovementKind::MoveToPosition(path))).run_to(120).origin(A),
        [2.0, 0.0, 0.0],
    );
    assert_eq!(poses(&mut rig, [359, 363]), [29, 10]);
    near(rig.run_to(900).origin(A), [10.0, 0.0, 0.0]);

    let turn = Turn { heading: 180.0, ..Turn::default() };
    let frame = rig
        .send(movement(A, 2, MovementKind::TurnToHeading(turn)))
        .run_to(960)
        .entity(A)
        .unwrap()
        .frame;
    near(frame.rotation * Vec3::Y, [0.0, -1.0, 0.0]);
}

#[test]
fn a_jump_is_a_parabola_and_a_missile_a_line() {
    let mut rig = start(vec![], 0.0);
    let jump = VectorUpdate {
        guid: A,
        velocity: [2.0, 0.0, 4.9],
        vector_stamp: Stamp(1),
        ..VectorUpdate::default()
    };
    rig.send(Message::VectorUpdate(jump)).send(create(B, home(), |it| {
        (it.physics.state, it.physics.fields.velocity) =
            (PhysicsState::MISSILE, Some([0.0, 15.0, 0.0]));
    }));
    near(rig.run_to(30).origin(A), [1.0, 0.0, 1.225]);
    near(rig.run_to(300).origin(A), [2.0, 0.0, 0.0]);
    near(rig.origin(B), [0.0, 75.0, 0.0]);
}

#[test]
fn the_players_keys_move_the_player() {
    let mut rig = start(vec![], 0.0);
    let state = RawMotionState {
        hold_key: Some(2),
        forward: Some(MotionTable::WALK),
        ..RawMotionState::default()
    };
    let at = PlayerPosition { position: home(), ..PlayerPosition::default() };
    rig.send(action(ActionBody::MoveToState(MoveToState {
        motion: RawMotion { state, commands: vec![] },
        at,
    })));
    near(rig.run_to(60).sim.scene().viewer.unwrap().frame.origin, [0.0, 4.0, 0.0]);
}

#[test]
fn beyond_96_metres_an_object_neither_moves_nor_fires_animation_hooks() {
    let mut rig = start(vec![], 120.0);
    near(rig.send(motion(1, walking(1.0), &[])).run_to(599).origin(A), [120.0, 0.0, 0.0]);
    rig.send(teleport(beside_home(100.0, 0.0), 1)).run_to(700);
    assert_eq!(rig.frames_of("hook"), [630, 690]);
}

fn move_to(x: f32, bits: u32) -> MoveTo {
    let (cell, origin) = (home().cell, [x, 0.0, 0.0]);
    MoveTo {
        cell,
        origin,
        bits,
        speed: 1.0,
        run_rate: 1.0,
        walk_run_threshold: 15.0,
        ..MoveTo::default()
    }
}

/// Facing east already, so that no time goes to turning.
fn start_facing_east() -> Rig {
    let mut rig = start(vec![], 0.0);
    rig.send(movement(
        A,
        1,
        MovementKind::TurnToHeading(Turn { heading: 90.0, ..Turn::default() }),
    ));
    rig
}

#[test]
fn the_flags_of_a_move_to_choose_its_gait() {
    // Can walk is 1, can run 2 and charge 0x10.
    for (goal, bits, speed) in
        [(10.0, 3, 2.0), (20.0, 3, 4.0), (20.0, 1, 2.0), (10.0, 2, 4.0), (10.0, 0x11, 4.0)]
    {
        let mut rig = start_facing_east();
        rig.send(movement(A, 2, MovementKind::MoveToPosition(move_to(goal, bits))));
        near(rig.run_to(60).origin(A), [speed, 0.0, 0.0]);
    }
}

#[test]
fn a_move_to_gives_up_and_is_then_forgotten() {
    let mut rig = start_facing_east();
    let path = MoveTo { fail_distance: 5.0, ..move_to(0.0, 1) };
    rig.send(create(B, beside_home(50.0, 0.0), |_| {}));
    rig.send(movement(A, 2, MovementKind::MoveToObject { target: B, path }));
    // It looks every half second, which is every metre.
    let stop = rig.run_to(600).origin(A).x;
    assert!((5.0..6.1).contains(&stop), "{stop}");
    rig.send(position(A, beside_home(2.0, 3.0), 1, |_| {}));
    near(rig.run_to(1200).origin(A), [2.0, 3.0, 0.0]);
}

#[test]
fn an_attacker_sticks_to_its_target_for_a_second() {
    let mut rig = start(vec![], 0.0);
    rig.send(create(B, beside_home(0.0, 3.0), |_| {}));
    let (state, sticks_to) = (MotionState::default(), Some(B));
    rig.send(movement(A, 1, MovementKind::Motion { state, commands: vec![], sticks_to }));
    near(rig.run_to(90).origin(A), [0.0, 2.7, 0.0]);
    rig.send(position(B, beside_home(0.0, 9.0), 1, |_| {}));
    near(rig.run_to(300).origin(A), [0.0, 2.7, 0.0]);
}

#[test]
fn positions_are_queued_and_reached_at_twice_the_top_speed() {
    let mut rig = start(vec![], 0.0);
    rig.send(position(A, beside_home(8.0, 0.0), 1, |_| {}));
    rig.send(position(A, beside_home(8.0, 8.0), 2, |_| {}));
    rig.send(position(A, beside_home(50.0, 50.0), 3, |pack| pack.on_ground = false));
    near(rig.run_to(30).origin(A), [4.0, 0.0, 0.0]);
    near(rig.run_to(90).origin(A), [8.0, 4.0, 0.0]);
    near(rig.run_to(300).origin(A), [8.0, 8.0, 0.0]);
}

#[test]
fn a_new_link_waits_for_the_one_that_is_playing() {
    let mut rig = start(vec![], 0.0);
    rig.send(motion(1, MotionState::default(), &[WAVE])).run_to(29);
    rig.send(motion(2, walking(1.0), &[]));
    assert_eq!(poses(&mut rig, [30, 59, 61, 121]), [45, 49, 30, 20]);
}

#[test]
fn a_new_speed_retimes_the_cycle_without_starting_it_again() {
    let mut rig = start(vec![], 0.0);
    rig.send(motion(1, walking(1.0), &[])).run_to(89);
    rig.send(motion(2, walking(2.0), &[]));
    assert_eq!(poses(&mut rig, [91, 97, 106]), [25, 27, 20]);
}
