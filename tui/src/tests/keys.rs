//! What keys and the mouse do. The frames come from the walk's steps, at 60 a second.

use acreplay_db::{
    Datagram, HookSpan, NewRun, NewSession, Outcome, RunOutcome, RunSource, SessionWriter, Source,
    UnixMicros,
};
use crossterm::event::{KeyEvent, KeyEventKind};

use super::*;

#[test]
fn the_cursor_goes_where_it_is_sent() {
    let mut user = User::on_walk();
    let moves = [
        ("Left", 0),
        ("Right Right l", 3),
        ("Left h", 1),
        ("LLH", 61),
        (">", 181),
        ("+>", 241),
        ("End Right", 2400),
        ("T", 1800),
        ("T", 900),
        ("T", 900),
        ("s", 1200),
        ("r", 1800),
        ("Home", 0),
        (":teleport:2-1s Enter", 1740),
        ("Backspace", 0),
        (":9999 Enter", 0),
        // The decisions are on frames 0, 900 and 1800.
        (":1000 Enter Tab Up", 900),
        ("G", 1800),
        ("End Down", 2400),
        ("g", 0),
    ];
    for (keys, frame) in moves {
        assert_eq!(user.press(keys).frame(), frame, "after {keys}");
    }
    user.press("T").sees("No teleport before this frame");
    user.press(":teleport:3 Enter").sees("There is no teleport:3");
    user.press(":soon Enter").sees("\"soon\" is not a moment");
    assert!(!user.press("/q").workbench.state.quit);
    assert!(user.press("Esc ? q").workbench.state.quit);
}

#[test]
fn playing_follows_the_clock_at_the_chosen_speed_and_stops_at_the_end() {
    let (mut user, start) = (User::on_walk(), Instant::now());
    let mut after = |keys: &str, millis| {
        user.press(keys).workbench.update(start + Duration::from_millis(millis)).unwrap();
        (user.frame(), user.workbench.next_update().is_some())
    };
    assert_eq!(after("Space", 0), (0, true));
    assert_eq!(after("", 1000), (60, true));
    assert_eq!(after("]]", 2000), (300, true));
    assert_eq!(after("[[[", 3000), (330, true));
    assert_eq!(after("Space", 9000), (330, false));
    assert_eq!(after("Space", 20_000), (330, true));
    assert_eq!(after("", 999_000), (2400, false));
}

#[test]
fn releasing_a_key_does_nothing() {
    let mut user = User::on_walk();
    for kind in [KeyEventKind::Press, KeyEventKind::Repeat, KeyEventKind::Release] {
        user.workbench.handle(&Event::Key(KeyEvent::new_with_kind(
            KeyCode::Right,
            KeyModifiers::NONE,
            kind,
        )));
    }
    assert_eq!(user.frame(), 2);
}

#[test]
fn enter_follows_a_missing_object_back_to_its_datagram_and_backspace_returns() {
    let mut user = User::on_walk();
    user.press(":13s Enter /BARREL Enter").sees("deleted");
    user.press("Enter").sees("is not drawn").sees("the server deleted it");
    user.press("G Enter").sees("0xF747 DeleteObject").sees("47 F7 00 00 04 00 00 80");
    assert_eq!(user.frame(), 720);
    user.press("Enter").sees("It leads to").sees("is removed");
    assert_eq!(user.press("Backspace Backspace").sees("is not drawn").frame(), 780);
}

#[test]
fn a_search_narrows_the_events_until_escape() {
    let mut user = User::on_walk();
    user.press("/teleport_st Enter").sees("Events: teleport_started").sees("1 of 2 ");
    assert!(!user.press("Esc").text().contains("Events: "));
    user.press("/0xb5b4 Enter").sees("Events: 0xB5B4FFFF");
    user.press("/#4 Enter").sees(" 4 of ");
    user.press("/zzz").sees("Nothing matches");
}

#[test]
fn the_mouse_picks_tabs_rows_and_frames() {
    let mut user = User::on_walk();
    user.click("Objects").click("Purse").sees("History of 0x80000002 Purse");
    user.click("Purse").sees("it is in the container").press("Esc");
    // The strip has 78 columns for 2401 frames, after a margin of one.
    assert_eq!(user.mouse(MouseEventKind::Drag(MouseButton::Left), 40, 2).frame(), 39 * 2401 / 78);
    user.mouse(MouseEventKind::ScrollUp, 40, 2).press("1").sees("zoom 2x");
}

#[test]
fn two_runs_open_on_their_first_difference() {
    let mut user = User::comparing("\"12s\"", "\"13s\"");
    assert_eq!(user.sees("part at frame 720 (12.00s), in objects").frame(), 720);
    assert_eq!(user.press("d").frame(), 780);
    user.press("Tab Enter").sees("acreplay other.acr").sees("the server deleted it");
    User::comparing("Short", "Brief").sees("The runs are identical.");
}

#[test]
fn a_clients_objects_stand_beside_the_models() {
    let folder = tempfile::tempdir().unwrap();
    let replayer = record(&folder, "walk.acr", WALK);
    let mut run = replayer.session().add_run(NewRun::new("mine", RunSource::Observed)).unwrap();
    // At 5 s it knows nothing.
    let (kind, details) = ("state".to_owned(), "{}".to_owned());
    run.event(&acreplay_db::Event { id: 1, frame: 300, cause: None, kind, details }).unwrap();
    run.finish(&RunOutcome::default()).unwrap();
    let mut user = User::of(replayer, options(), folder);
    assert_eq!(user.press("5").sees("no state yet").press("d").frame(), 300);
    user.sees("missing").sees("0 in run \"mine\"");
}

#[test]
fn observed_counts_stand_beside_the_modelled_ones() {
    let folder = tempfile::tempdir().unwrap();
    let replayer = record(&folder, "walk.acr", WALK);
    let mut run = replayer.session().add_run(NewRun::new("cdb", RunSource::Observed)).unwrap();
    let (hook, script, owner) = ("GameSky::Draw".to_owned(), None, None);
    run.hook_span(&HookSpan {
        hook,
        script,
        owner,
        first_frame: None,
        stride: 1,
        frames: 1,
        count: 4802,
    })
    .unwrap();
    run.finish(&RunOutcome::default()).unwrap();
    User::of(replayer, options(), folder)
        .press("2")
        .sees("cdb")
        .sees("4802 +100.0%!")
        .sees("unknown");
}

#[test]
fn the_cursor_follows_a_recording_until_it_is_moved() {
    let folder = tempfile::tempdir().unwrap();
    let (whole, path) = (record(&folder, "walk.acr", WALK), folder.path().join("live.acr"));
    let mut writer =
        SessionWriter::create_live(&path, &NewSession::new(Source::Scenario, UnixMicros(0)))
            .unwrap();
    let mut user = User::of(open(&path), options(), folder);
    let mut datagrams = whole.session().datagrams().map(Result::unwrap).peekable();
    let mut record_to = |frame| {
        while let Some(Datagram { time, sender, client, server, bytes, .. }) =
            datagrams.next_if(|it| it.time.frame() <= frame)
        {
            writer.datagram(time, sender, client, server, &bytes).unwrap();
        }
        writer.flush().unwrap();
    };
    record_to(900);
    user.wait_for(|it| it.state.frame().0 == 899).sees("following the recording").press("Left");
    record_to(2400);
    assert_eq!(user.wait_for(|it| it.state.side.index.indexed().end.0 == 2400).frame(), 898);
    writer.finish(&Outcome::default()).unwrap();
    assert_eq!(user.press("End").wait_for(|it| it.next_update().is_none()).frame(), 2400);
}

#[test]
fn messages_are_filtered_by_any_field() {
    let mut user = User::on_walk();
    for (filter, count) in [
        ("guard", 1),
        ("NAME = barrel", 1),
        ("createobject origin.x>98.5", 2),
        ("createobject origin.x>98.5 origin.y<90", 1),
        ("script_type=attribupyellow", 1),
        ("deleteobject guid=0x80000004", 1),
        ("name=\"no such thing\"", 0),
    ] {
        user.workbench.state.selections.messages_where = None;
        user.press(&format!("f {} Enter", filter.replace(' ', " Space ")))
            .wait_for(|it| !it.state.is_filtering())
            .sees(&format!("Messages: {filter}"));
        assert_eq!(
            user.workbench.state.rows(acreplay_workbench::List::Messages).len,
            count,
            "{filter}"
        );
    }
}
