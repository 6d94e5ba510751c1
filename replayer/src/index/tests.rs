use std::path::Path;

use acreplay_db::{
    Datagram, Micros, NewSession, Outcome, Session, SessionWriter, Source, UnixMicros,
};
use acreplay_fixtures::Scenario;
use acreplay_sim::Digests;
use proptest::prelude::*;

use super::*;
use crate::{Choices, RunOptions};

/// Spells, a dungeon that stops the sky, and a return that rehydrates.
const SCENARIO: &str = r#"
length = "100s"
clock = { day = 39757, fraction = 0.818 }
settings = { near_radius = 1, far_radius = 1 }
player = { position = { landblock = 0xA9B4, x = 96, y = 76 } }
object = [{ name = "Guard", setup = "figure", script_table = "spells", position = { x = 90, y = 80 }, count = 6 }]
step = [
  { at = "2s", every = "7s", object = "Guard", do = "play", type = "AttribUpYellow" },
  { at = "41s", do = "teleport", to = { cell = 0x01250116, x = 60, y = -30 } },
  { at = "61s", do = "teleport", to = { landblock = 0xA9B4, x = 96, y = 76 } },
]
"#;

fn open(path: &Path) -> Replayer {
    Replayer::new(Session::open(path).unwrap(), &Choices::default()).unwrap()
}

fn recorded() -> (tempfile::TempDir, Replayer) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.acr");
    Scenario::parse("s", SCENARIO).unwrap().record(&path).unwrap();
    (folder, open(&path))
}

fn indexed(replayer: &Replayer) -> Index {
    let mut index = Index::new(replayer);
    Indexer::new(replayer).for_each(|batch| index.extend(batch));
    assert_eq!(*index.progress(), Progress::Complete);
    index
}

/// After each frame of a plain replay.
fn digests(replayer: &Replayer) -> Vec<Digests> {
    let mut replay = replayer.start();
    let frames = (0..replayer.frames()).map(FrameNumber);
    frames.map(|frame| replay.run_to(frame).unwrap().digests()).collect()
}

/// OpenTTD 5169: diverges from one snapshot only.
#[test]
fn resuming_from_every_snapshot_gives_the_digests_of_a_replay_from_frame_0() {
    let (_folder, replayer) = recorded();
    let (index, expected) = (indexed(&replayer), digests(&replayer));
    assert!(index.snapshots.all().count() > 3);
    for snapshot in index.snapshots.all() {
        let mut simulation = snapshot.clone();
        index.run(&mut simulation, replayer.frames());
        assert_eq!(Some(&simulation.digests()), expected.last(), "from {}", snapshot.frames());
    }
}

#[test]
fn a_seek_in_either_direction_lands_on_its_frame_after_a_bounded_run() {
    let (_folder, replayer) = recorded();
    let (index, expected) = (indexed(&replayer), digests(&replayer));
    let starts: Vec<u64> = index.snapshots.all().map(Simulation::frames).collect();
    let mut simulation = replayer.simulation();
    for frame in (0..20).map(|number| number * 2_741 % replayer.frames()).chain([6000, 0, 1]) {
        let simulated = index.seek(&mut simulation, FrameNumber(frame));
        assert_eq!(
            (simulation.frames(), simulation.digests()),
            (frame + 1, expected[frame as usize])
        );
        let nearest = starts.iter().rfind(|start| **start <= frame + 1).unwrap();
        assert!(simulated <= frame + 1 - nearest);
    }
    assert_eq!(index.seek(&mut simulation, FrameNumber(2)), 1);
}

#[test]
fn snapshots_are_thinned_to_their_budget_and_stay_spread_out() {
    let (_folder, replayer) = recorded();
    let mut snapshots = Snapshots::within(1 << 20, replayer.simulation());
    let mut simulation = replayer.simulation();
    for number in 1..=1000 {
        simulation.step([]);
        snapshots.offer(simulation.clone(), number * indexer::BATCH_WORK);
    }
    // An empty world is reckoned at 16 KiB, so 64 fit.
    let frames: Vec<u64> = snapshots.all().map(Simulation::frames).collect();
    assert_eq!(frames, (0..=1000).step_by(16).collect::<Vec<_>>());
}

#[test]
fn counts_agree_with_a_run_and_add_up_over_any_split() {
    let (_folder, replayer) = recorded();
    let (index, report) = (indexed(&replayer), replayer.run(&RunOptions::default(), drop).unwrap());
    let Range { start, end } = index.window();
    for function in Function::all() {
        let total = report.hooks.get(function);
        for cut in [0, 1, 2459, 2460, 3001, 3661, 6000].map(FrameNumber) {
            let parts = index.count(function, &(start..cut)) + index.count(function, &(cut..end));
            assert_eq!(parts, total, "{function} cut at {cut}");
        }
        let shares: Vec<_> =
            index.calls().by_owner(function).iter().map(|it| it.events.len()).collect();
        assert!(shares.is_sorted_by(|a, b| a >= b), "{function}: {shares:?}");
        assert_eq!(shares.iter().sum::<usize>(), index.calls().events(function).len());
    }
    // The sky stops for the 20 s in the dungeon.
    assert_eq!(index.count(Function::SkyDraw, &index.window()), 6001 - 1200);
}

#[test]
fn a_burst_s_trigger_is_the_nearest_cause_outside_the_scripts() {
    let (_folder, replayer) = recorded();
    let index = indexed(&replayer);
    let trigger = |burst: &crate::Burst| index.event(index.catalog().trigger(burst.first)).unwrap();
    let triggers: Vec<_> = index.landmarks().bursts().iter().map(trigger).collect();
    let at = |frame| triggers.iter().find(|it| it.frame.0 == frame).map(|it| it.kind.name());
    assert_eq!(at(120), Some("message"));
    assert!(triggers.iter().any(|event| event.kind.name() == "sky_transition"));
}

#[test]
fn every_chain_starts_at_its_own_message() {
    let (_folder, replayer) = recorded();
    let index = indexed(&replayer);
    let mut places = Vec::new();
    for event in index.events().iter().filter(|event| event.datagram.is_some()) {
        places.push(index.item_of(event).unwrap());
        assert_eq!(index.wire().items()[*places.last().unwrap()].frame, event.frame);
    }
    assert!(places.len() > 50 && places.is_sorted_by(|a, b| a < b));
}

#[test]
fn a_recording_is_followed_and_its_newest_frame_waits_for_more_datagrams() {
    let (folder, whole) = recorded();
    let path = folder.path().join("live.acr");
    let mut writer =
        SessionWriter::create_live(&path, &NewSession::new(Source::Scenario, UnixMicros(0)))
            .unwrap();
    let replayer = open(&path);
    let (mut index, mut indexer) = (Index::new(&replayer), Indexer::new(&replayer));
    for datagram in whole.session().datagrams() {
        let Datagram { time, sender, client, server, bytes, .. } = datagram.unwrap();
        writer.datagram(time, sender, client, server, &bytes).unwrap();
        writer.flush().unwrap();
        indexer.by_ref().for_each(|batch| index.extend(batch));
        assert_eq!(
            (index.indexed().end.0, index.progress()),
            (Micros::frame(time), &Progress::Waiting)
        );
    }
    writer.finish(&Outcome::default()).unwrap();
    indexer.for_each(|batch| index.extend(batch));
    assert_eq!((index.indexed(), index.progress()), (whole.window(), &Progress::Complete));
    assert!(index.events() == indexed(&whole).events());
}

proptest! {
    #![proptest_config(acreplay_testkit::seeded(64))]

    #[test]
    fn a_peak_is_the_highest_value_of_its_range(
        values in prop::collection::vec(0..1000usize, 1..700),
        start in 0..700usize,
        length in 0..700usize,
    ) {
        let mut peaks = Peaks::default();
        (0..).zip(&values).for_each(|(frame, value)| peaks.set(FrameNumber(frame), *value));
        let at = |frame: usize| values[frame.min(values.len() - 1)];
        let frames = FrameNumber(start as u64)..FrameNumber((start + length) as u64);
        prop_assert_eq!(peaks.highest(&frames), (start..start + length).map(at).max().unwrap_or(0));
    }
}
