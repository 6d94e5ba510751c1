//! Retail's rules of motion, on small DATs shaped after its published values and on a real capture.

use std::collections::BTreeMap;

use acreplay_content::{
    Animation, AnimationSpan, HookKind, MotionData, MotionTable, Pose, Record, RecordId, Setup,
};
use acreplay_db::Session;
use acreplay_protocol::Guid;
use acreplay_replayer::{Choices, ContentChoice, Replayer};
use acreplay_sim::{EventKind, Owner};
use acreplay_testkit::shared;
use glam::Vec3;

use crate::sandbox::Sandbox;

#[test]
fn a_weapon_is_drawn_once_a_corpse_does_not_die_and_a_chaser_stays() {
    let Some(cases) = shared("cases/retail") else { return };
    let sandbox = Sandbox::new();
    sandbox.ok(&["import", cases.join("moving.pcap").to_str().unwrap(), "-o", "s.acr", "--no-run"]);
    let mut replay = replayer(&sandbox, cases.join("moving")).start();
    let mut played = Vec::new();
    while let Some(events) = replay.step().unwrap() {
        played.extend(events.iter().filter_map(|event| match event.kind {
            EventKind::Hook { script, .. } => Some(script.0),
            _ => None,
        }));
    }
    let times = |animation| played.iter().filter(|it| **it == animation).count();
    assert_eq!([times(0x0300_0005), times(0x0300_0006)], [1, 0]);
    let chaser = replay.simulation().shown_position(Guid(0x8000_0003)).unwrap();
    assert!(chaser.distance(Vec3::new(84.0, 23.0, 0.0)) < 0.06, "{chaser}");
}

fn replayer(sandbox: &Sandbox, dats: std::path::PathBuf) -> Replayer {
    let mut choices = Choices::default();
    choices.content = ContentChoice::Dats(dats);
    Replayer::new(Session::open(sandbox.path("s.acr")).unwrap(), &choices).unwrap()
}

const PLAIN: RecordId = RecordId(0x0300_0001);
const TAKING_STANCE: RecordId = RecordId(0x0300_0002);

/// Every Setup and motion table that the capture could name. Each can walk, run and take any stance.
fn figures() -> Vec<(u32, Vec<u8>)> {
    let data = |animation, speed: f32| MotionData {
        animations: vec![AnimationSpan { animation, low_frame: 0, high_frame: -1, fps: 30.0 }],
        velocity: Some(Vec3::Y * speed),
        ..Default::default()
    };
    let key = |motion| MotionTable::motion_key(MotionTable::NON_COMBAT, motion);
    let stances = (0x8000_003C..0x8000_004B).filter(|it| *it != MotionTable::NON_COMBAT);
    let gaits = [(MotionTable::READY, 0.0), (MotionTable::WALK, 1.5), (MotionTable::RUN, 4.0)];
    let table = MotionTable {
        default_style: MotionTable::NON_COMBAT,
        cycles: gaits.map(|(motion, speed)| (key(motion), data(PLAIN, speed))).into(),
        links: [(
            key(MotionTable::READY),
            stances.map(|it| (it, data(TAKING_STANCE, 0.0))).collect(),
        )]
        .into(),
        ..Default::default()
    };
    let animations = [(PLAIN, vec![]), (TAKING_STANCE, vec![HookKind::AnimationDone.into()])];
    let animations = animations.map(|(id, hooks)| {
        let poses = vec![Pose::default(), Pose { frames: vec![], hooks }, Pose::default()];
        Record::from(Animation { id, poses, ..Default::default() })
    });
    let tables =
        (0x0900_0001..0x0900_0240).map(|id| MotionTable { id: RecordId(id), ..table.clone() });
    let setups = (0x0200_0001..0x0200_2000).map(|id| Setup {
        id: RecordId(id),
        radius: 0.4,
        ..Default::default()
    });
    let records = tables.map(Record::from).chain(setups.map(Record::from)).chain(animations);
    records.map(|record| (record.key().id.0, record.encode().unwrap())).collect()
}

/// An object whose latest movement is a MoveTo.
#[derive(Default)]
struct Mover {
    shown: Vec3,
    reported: Vec3,
    frames_still: u32,
    has_finished: bool,
}

#[test]
fn in_the_academy_no_one_goes_back_to_a_goal_or_takes_a_stance_twice() {
    let Some(capture) = shared("captures/retail-academy.pcap") else { return };
    let sandbox = crate::content::dats(&figures(), &[]);
    sandbox.ok(&["import", capture.to_str().unwrap(), "-o", "s.acr", "--no-run"]);
    let query = "select frame, guid, fields ->> '$.update.movement.stance' as stance, \
        fields like '%move_to_%' as moves from messages where name = 'MovementEvent' order by id";
    let rows = sandbox.json(&["sql", "s.acr", query]);
    let mut rows = rows.as_array().unwrap().iter().peekable();

    let mut replay = replayer(&sandbox, sandbox.path("dats")).start();
    let mut movers = BTreeMap::<Guid, Mover>::new();
    // For each object: its stance, and how many of its changes of stance have not played a link.
    let mut stances = BTreeMap::<Guid, (u64, u32)>::new();
    let (mut repeats, mut links, mut late_positions) = (0, 0, 0);
    while let Some(events) = replay.step().unwrap() {
        let (events, simulation) = (events.to_vec(), replay.simulation());
        let frame = simulation.frames() - 1;
        while let Some(row) = rows.next_if(|row| row["frame"] == frame) {
            let guid = Guid(u32::from_str_radix(&row["guid"].as_str().unwrap()[2..], 16).unwrap());
            let (stance, own) = (row["stance"].as_u64().unwrap(), stances.entry(guid).or_default());
            repeats += u32::from(stance == own.0 && stance != 0x3D);
            *own = (stance, own.1 + u32::from(stance != own.0 && stance != 0x3D));
            movers.remove(&guid);
            movers.extend((row["moves"] == 1).then(|| (guid, Mover::default())));
        }
        for event in events {
            // The player's stance also follows its own keys.
            if let EventKind::Hook { owner: Owner::Object(guid), .. } = event.kind
                && simulation.player() != Some(guid)
            {
                let changes = &mut stances.entry(guid).or_default().1;
                assert!(*changes > 0, "{guid} takes its stance again on frame {frame}");
                (*changes, links) = (*changes - 1, links + 1);
            }
        }
        movers.retain(|guid, mover| {
            let reported = simulation.object(*guid).and_then(|it| it.position);
            let Some((shown, reported)) = simulation.shown_position(*guid).zip(reported) else {
                return false;
            };
            // Once it has finished, it only ever goes to where the server says that it is.
            let is_news = reported != mover.reported;
            let leaves = shown.distance(reported) > mover.shown.distance(reported) + 0.001;
            assert!(!(mover.has_finished && leaves), "{guid} moves off on frame {frame}");
            late_positions += u32::from(mover.has_finished && is_news);
            mover.frames_still = if shown == mover.shown { mover.frames_still + 1 } else { 0 };
            // Sticking may stand still for a second.
            mover.has_finished |= mover.frames_still > 60;
            (mover.shown, mover.reported) = (shown, reported);
            simulation.player() != Some(*guid)
        });
    }
    assert!(repeats > 0 && links > 0 && late_positions > 0, "{repeats} {links} {late_positions}");
}
