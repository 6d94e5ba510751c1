use acreplay_content::{LandBlock, Record, RecordId};
use acreplay_protocol::{Guid, LandblockId};
use acreplay_sim::{Rules, Settings, Tier};

use crate::records::*;
use crate::rig::*;
use crate::wire::*;

/// Object A stands at home and runs an emitter.
fn town(mut records: Vec<Record>, settings: Settings) -> Rig {
    let torch = RecordId(0x0200_0002);
    records.extend([figure(), setup(torch, |it| it.default_script = script_id(1))]);
    records.extend([script(1, &[(0.0, emit(0))]), info(|_| {})]);
    let mut rig = Rig::at_home(records, settings);
    let lit = create(A, beside_home(10.0, 0.0), |it| {
        it.physics.fields.setup.as_mut().unwrap().0 = torch.0
    });
    rig.send(lit).step();
    rig
}

fn tier(rig: &Rig, block: LandblockId) -> Tier {
    rig.sim.tiers().find(|(id, _)| *id == block).map_or(Tier::Unloaded, |(_, tier)| tier)
}

fn count(rig: &Rig, tier: Tier) -> usize {
    rig.sim.tiers().filter(|(_, it)| *it == tier).count()
}

#[test]
fn the_tiers_are_squares_cut_off_at_the_edge_of_the_world() {
    let mut rig = town(vec![], Settings::default());
    assert_eq!((count(&rig, Tier::Near), count(&rig, Tier::Far)), (9 * 9, 17 * 17 - 9 * 9));
    rig.send(teleport(at(0x00FE_0001, 0.0, 0.0), 1)).step();
    assert_eq!((count(&rig, Tier::Near), count(&rig, Tier::Far)), (5 * 5, 9 * 9 - 5 * 5));

    let rig = town(vec![], settings(|it| (it.near_radius, it.far_radius) = (1, 2)));
    assert_eq!((count(&rig, Tier::Near), count(&rig, Tier::Far)), (9, 16));
}

#[test]
fn a_block_leaves_a_tier_only_two_beyond_its_radius() {
    let mut rig = town(vec![], Settings::default());
    let walk = [
        (6, Tier::Near),
        (7, Tier::Far),
        (10, Tier::Far),
        (11, Tier::Unloaded),
        (9, Tier::Unloaded),
        (8, Tier::Far),
        (5, Tier::Far),
        (4, Tier::Near),
    ];
    for (blocks, expected) in walk {
        rig.send(report(east(blocks), 0)).step();
        assert_eq!(
            (tier(&rig, HOME), rig.entity(A).is_some()),
            (expected, expected == Tier::Near),
            "{blocks}"
        );
    }
}

/// ACE 232: objects blink at a block edge.
#[test]
fn crossing_an_edge_twenty_times_demotes_and_restarts_nothing() {
    let mut rig = town(vec![], Settings::default());
    rig.send(create(B, at(0xA5B4_0001, 0.0, 0.0), |_| {}));
    for crossing in 1..=20 {
        rig.send(report(east(crossing % 2), 0)).step().step();
        assert!(rig.entity(A).is_some() && rig.entity(B).is_some());
    }
    assert!(rig.list("block_tier", &["reason"]).iter().all(|reason| reason == "within_radius"));
    assert_eq!(rig.of_kind("stream_center").count(), 21);
    assert_eq!(rig.of_kind("emitter_created").count(), 1);
}

/// ACE 180: objects vanish after a teleport inside one landblock.
#[test]
fn a_teleport_inside_one_block_loses_and_doubles_nothing() {
    let mut rig = town(vec![], Settings::default());
    rig.send(teleport(beside_home(150.0, 150.0), 1)).run_to(2000);
    let drawn: Vec<_> = rig.sim.scene().entities.iter().map(|it| it.owner.to_string()).collect();
    assert_eq!(drawn, ["0x50000001", "0x8000000A"]);
    assert_eq!(rig.of_kind("entity_built").count(), 2);
}

/// ACE 231: a departed player stays on screen.
#[test]
fn an_object_deleted_while_unloaded_does_not_come_back() {
    let mut rig = town(vec![], Settings::default());
    rig.send(create(B, home(), |_| {})).send(teleport(east(20), 1)).step();
    rig.send(delete(A, 0)).send(teleport(home(), 2)).step();
    assert_eq!([A, B].map(|guid| rig.entity(guid).is_some()), [false, true]);
}

#[test]
fn every_rehydration_decision_in_the_seeds_order() {
    let mut rig = town(vec![], Settings::default());
    rig.send(create(B, home(), held_by(PLAYER)));
    rig.send(create(Guid(0x8000_000C), home(), |it| it.physics.fields.setup = None));
    rig.send(create(Guid(0x8000_000D), home(), |it| it.physics.fields.position = None));
    rig.send(create(Guid(0x8000_000E), east(20), |_| {})).send(teleport(east(20), 1)).step();
    assert_eq!(rig.presence(A), "block_not_near");
    rig.send(position(A, beside_home(33.0, 0.0), 1, |_| {})).step();

    let before = rig.of_kind("rehydration").count();
    rig.send(teleport(home(), 2)).run_to(10);
    let decisions = [
        "0x50000001 player",
        "0x8000000A rehydrated",
        "0x8000000B already_present",
        "0x8000000C no_world_mesh",
    ];
    assert_eq!(rig.list("rehydration", &["guid", "decision"])[before..], decisions);
    assert_eq!(rig.origin(A).x, 33.0);
    let chain = [
        "emitter_created",
        "hook",
        "script_queued",
        "entity_built",
        "rehydration",
        "block_tier",
        "stream_center",
        "player_moved",
        "message",
    ];
    assert_eq!(rig.chain("emitter_created"), chain);

    let skipped = |block: &str| {
        rig.of_kind("block_tier").filter(|it| it["landblock"] == block).last().unwrap()["skipped"]
            .to_string()
    };
    assert_eq!(skipped("0xA9B4FFFF"), r#"{"no_world_mesh":1,"player":0,"other_landblock":1}"#);
    assert_eq!(skipped("0xA9B5FFFF"), r#"{"no_world_mesh":2,"player":1,"other_landblock":3}"#);
}

#[test]
fn a_dungeon_collapses_the_blocks_and_says_when_that_is_a_guess() {
    for (records, expected) in [(dungeon_block(), "dungeon"), (vec![], "guessed_dungeon")] {
        let mut rig = town(records, Settings::default());
        rig.send(teleport(dungeon(), 1)).send(report(at(0x0125_0101, 0.0, 0.0), 1)).step();
        assert_eq!(rig.list("stream_center", &["surroundings"]), ["landscape", expected]);
        assert_eq!(rig.sim.tiers().collect::<Vec<_>>(), [(dungeon().cell.landblock(), Tier::Near)]);
        assert_eq!([A, PLAYER].map(|guid| rig.presence(guid)), ["collapsed", "drawn"]);
        assert!(!rig.sim.sky().unwrap().running);
    }
}

#[test]
fn a_building_is_no_dungeon() {
    let indoors = at(0xA9B4_0100, 5.0, 5.0);
    let mut walked_in = town(vec![], Settings::default());
    walked_in.send(report(indoors, 0)).step();
    let land = LandBlock { id: RecordId(HOME.get()), height: [9; 81], ..LandBlock::default() };
    let mut teleported_in = town(vec![land.into()], Settings::default());
    teleported_in.send(teleport(indoors, 1)).step();
    for rig in [walked_in, teleported_in] {
        assert_eq!(rig.list("stream_center", &["surroundings"]), ["landscape"]);
    }
}

#[test]
fn retail_forgets_after_25_seconds_out_of_view() {
    let cases = [
        (Rules::Retail, 1500, "drawn"),
        (Rules::Retail, 1501, "unknown"),
        (Rules::Acdream, 6000, "drawn"),
    ];
    for (rule_set, away_until, expected) in cases {
        let mut rig = town(vec![], rules(rule_set));
        rig.send(create(B, home(), held_by(PLAYER)))
            .send(teleport(dungeon(), 1))
            .run_to(away_until);
        rig.send(teleport(home(), 2)).run_to(away_until + 2000);
        assert_eq!(
            [A, B].map(|guid| rig.presence(guid)),
            [expected, "drawn"],
            "{rule_set} {away_until}"
        );
    }
}

#[test]
fn what_retail_has_in_view() {
    let mut rig = town(dungeon_block(), rules(Rules::Retail));
    let unseen = |rig: &Rig| {
        rig.sim
            .objects()
            .filter(|it| it.forgotten_at.is_some())
            .map(|it| it.guid.0)
            .collect::<Vec<_>>()
    };
    let places = [east(1), east(2), at(0x0125_0101, 0.0, 0.0), at(0x0125_0102, 0.0, 0.0)];
    for (guid, place) in (1..).zip(places) {
        rig.send(create(Guid(guid), place, |_| {}));
    }
    assert_eq!(unseen(rig.step()), [2, 3, 4]);
    assert_eq!(unseen(rig.send(teleport(dungeon(), 1)).step()), [1, 2, 4, A.0]);
    assert_eq!(unseen(rig.send(report(places[2], 1)).step()), [1, 2, A.0]);
    assert_eq!(rig.run_to(1600).chain("object_removed")[..2], ["object_removed", "object_view"]);
}
