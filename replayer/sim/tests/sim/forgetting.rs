//! Held messages that expire, and objects that the server forgets without saying so.

use acreplay_protocol::*;
use acreplay_sim::Rules;

use crate::records::*;
use crate::rig::*;
use crate::wire::*;

const BOTH: [Rules; 2] = [Rules::Acdream, Rules::Retail];
const CORPSE: Guid = Guid(0x8000_0200);

fn logged_in(under: Rules) -> Rig {
    let mut rig = Rig::at_home(vec![figure()], rules(under));
    rig.step();
    rig
}

fn inside(container: Guid, item: Guid) -> Message {
    create(item, home(), |it| {
        (it.physics.fields.position, it.weenie.fields.container) = (None, Some(container));
    })
}

/// A and B are in a corpse, which is closed on frame 100.
fn looted(under: Rules) -> Rig {
    let mut rig = logged_in(under);
    rig.send(create(CORPSE, home(), |_| {})).send(inside(CORPSE, A)).send(inside(CORPSE, B));
    rig.run_to(99).send(event(EventBody::ContainerClosed(CORPSE))).step();
    rig
}

#[test]
fn held_messages_expire_25_s_after_the_latest_for_their_object() {
    for under in BOTH {
        let mut rig = logged_in(under);
        rig.send(play(A, 1)).send(play(B, 1)).run_to(999).send(play(A, 1)).run_to(3000);
        assert_eq!(
            rig.list("message_ignored", &["frame", "guid", "reason"]),
            ["1501 0x8000000B expired", "2500 0x8000000A expired", "2500 0x8000000A expired"]
        );
        assert_eq!(rig.chain("message_ignored"), ["message_ignored", "message_held", "message"]);
        rig.send(create(A, home(), |_| {})).step();
        assert_eq!(rig.of_kind("script_refused").count(), 0, "no request was left to try");
    }
}

#[test]
fn a_message_that_was_released_does_not_expire_a_later_one() {
    let mut rig = logged_in(Rules::Retail);
    rig.send(play(A, 1)).send(create(A, home(), |_| {})).send(delete(A, 0)).run_to(999);
    rig.send(play(A, 1)).run_to(3000);
    assert_eq!(rig.frames_of("message_ignored"), [2500]);
}

/// jakemmarsh/webac: an item that was given away is deleted as its new owner wields it.
#[test]
fn an_old_delete_spares_a_new_object() {
    let after = |under, frames| {
        let mut rig = logged_in(under);
        rig.send(delete(A, 0)).run_to(frames).send(create(A, home(), |_| {})).step().presence(A)
    };
    assert_eq!([after(Rules::Retail, 1500), after(Rules::Retail, 1501)], ["unknown", "drawn"]);
    assert_eq!(after(Rules::Acdream, 1), "drawn");
}

#[test]
fn gdle_removes_an_item_with_a_game_event() {
    let bytes = [0xF7B0, PLAYER.0, 1, 0x0024, A.0].map(u32::to_le_bytes).concat();
    let mut rig = logged_in(Rules::Acdream);
    rig.send(inside(PLAYER, A)).send(Message::decode(Sender::Server, &bytes).unwrap()).step();
    assert_eq!(rig.list("object_removed", &["guid", "reason"]), ["0x8000000A inventory_removed"]);
}

#[test]
fn retail_forgets_loot_25_s_after_its_container_closes_unless_it_is_taken() {
    let mut rig = looted(Rules::Retail);
    let put = PutInContainer { item: B, container: PLAYER, ..PutInContainer::default() };
    rig.send(event(EventBody::PutInContainer(put))).run_to(999).send(delete(CORPSE, 0));
    assert_eq!(
        rig.run_to(5000).list("object_removed", &["frame", "guid", "reason"]),
        ["1000 0x80000200 deleted", "1600 0x8000000A forgotten"]
    );
}

#[test]
fn loot_that_is_listed_or_described_again_is_kept_until_its_container_goes() {
    let mut rig = looted(Rules::Retail);
    let items = vec![ContainedItem { guid: A, kind: 0 }];
    rig.send(event(EventBody::ContainerContents(ContainerContents { container: CORPSE, items })));
    rig.send(inside(CORPSE, B)).run_to(1999).send(delete(CORPSE, 0));
    assert_eq!(rig.run_to(5000).frames_of("object_removed"), [2000, 3500, 3500]);
}

#[test]
fn closing_the_players_own_pack_loses_nothing() {
    let mut rig = logged_in(Rules::Retail);
    rig.send(inside(PLAYER, A)).send(inside(A, B));
    rig.send(event(EventBody::ContainerClosed(A))).send(event(EventBody::ContainerClosed(PLAYER)));
    assert_eq!(rig.run_to(5000).sim.gauges().objects, 3);
}

#[test]
fn the_guid_of_old_loot_can_be_used_again() {
    for (under, objects) in [(Rules::Retail, 2), (Rules::Acdream, 3)] {
        let mut rig = looted(under);
        rig.send(delete(CORPSE, 0)).run_to(5000).send(create(A, home(), |_| {})).step();
        assert_eq!((&*rig.presence(A), rig.sim.gauges().objects), ("drawn", objects), "{under}");
    }
}

#[test]
fn a_kept_object_gives_its_guid_up_to_one_with_another_setup() {
    let mut rig = logged_in(Rules::Acdream);
    rig.send(create(A, home(), |it| it.physics.fields.setup = Some(DataId(0x0200_0099))));
    assert_eq!(rig.send(create(A, home(), |_| {})).step().presence(A), "drawn");
}

#[test]
fn after_an_hour_of_silence_the_land_unloads_until_something_is_heard() {
    const HOUR: u64 = 3600 * 60;
    let mut rig = logged_in(Rules::Acdream);
    rig.send(create(A, home(), |_| {})).step();
    rig.run_to(HOUR + 99).send(play(A, 1)).step();
    assert_eq!(
        rig.list("sky_state", &["frame", "running"]),
        ["0 true", "216001 false", "216100 true"]
    );
    assert_eq!(rig.of_kind("object_removed").count(), 0);
}
