//! Small and plain terminals, hostile text, idling, and looking without changing anything.

use acreplay_db::{NewSession, Outcome, Sender, SessionWriter, Source, UnixMicros};
use acreplay_sim::FrameNumber;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use ratatui::style::Color;

use super::*;
use crate::painter::Picture;

const EVERY_SCREEN: [&str; 12] =
    ["1", "2", "3", "4", "6", "7", "8", "9", "?", "Esc /red", "Enter", "Enter"];

/// termshark 114: a blank screen over SSH.
#[test]
fn only_the_16_colours_are_used_and_none_without_colour() {
    for color in [true, false] {
        let mut user = User::with(Options { color, ..options() });
        for keys in EVERY_SCREEN {
            let cells = &user.press(keys).screen.content;
            let used: Vec<_> = cells.iter().flat_map(|cell| [cell.fg, cell.bg]).collect();
            assert!(!used.iter().any(|it| matches!(it, Color::Rgb(..) | Color::Indexed(_))));
            assert_eq!(used.iter().any(|it| *it != Color::Reset), color, "after {keys}");
        }
    }
}

#[test]
fn controls_in_a_name_are_spelled_out() {
    let mut user = User::on_walk();
    user.press("5").sees(r"Red\u{1b}[31m\u{7}\n");
    for keys in EVERY_SCREEN {
        let text = user.press(keys).text();
        assert!(
            !text.contains(|it: char| it.is_control() && it != '\n') && text.lines().count() == 24
        );
    }
}

fn empty_session() -> User {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("empty.acr");
    let writer = SessionWriter::create(&path, &NewSession::new(Source::Capture, UnixMicros(0)));
    writer.unwrap().finish(&Outcome::default()).unwrap();
    User::of(open(&path), options(), folder)
}

#[test]
fn a_capture_without_dats_says_so_on_every_screen() {
    let mut user = empty_session();
    for keys in EVERY_SCREEN {
        user.press(keys).sees("no DATs");
    }
}

#[test]
fn lost_packets_are_shown_on_every_screen_and_in_explanations() {
    let folder = tempfile::tempdir().unwrap();
    let (whole, path) = (record(&folder, "walk.acr", WALK), folder.path().join("lossy.acr"));
    let new = NewSession::new(Source::Scenario, UnixMicros(0));
    let mut writer = SessionWriter::create(&path, &new).unwrap();
    // The server's sync at 20 s is left out.
    for it in whole.session().datagrams().map(Result::unwrap) {
        if it.time.0 != 20_000_000 || it.sender != Sender::Server || it.bytes[7] != 1 {
            writer.datagram(it.time, it.sender, it.client, it.server, &it.bytes).unwrap();
        }
    }
    writer.finish(&Outcome::default()).unwrap();
    let mut user = User::of(open(&path), options(), folder);
    user.sees("L lost").press("End 5 Enter").sees("Of what the server sent").press("Esc");
    for keys in EVERY_SCREEN {
        user.press(keys).sees("1 packet was lost");
    }
}

/// termshark 114, for windows down to 1x1.
#[test]
fn no_keys_or_clicks_at_any_size_panic_or_lose_the_cursor() {
    const KEYS: &str = "Left Right Up Down Home End Enter Enter Enter Esc Tab BackTab Backspace PageUp \
        PageDown Space 1 2 3 4 5 6 7 8 9 0 g G H L < > +++ - [ ] / : ? b T r d e x c é";
    let keys = prop::sample::select(KEYS.split_whitespace().collect::<Vec<_>>());
    let mouse = prop::sample::select(vec![
        MouseEventKind::Down(MouseButton::Left),
        MouseEventKind::ScrollUp,
    ]);
    let actions = prop::collection::vec(
        (keys, prop::option::weighted(0.2, (mouse, 0..170u16, 0..50u16))),
        12,
    );
    let size = prop_oneof![(0..3u16, 0..3u16), (38..50u16, 11..16u16), (40..170u16, 12..50u16)];
    for user in [User::comparing("\"12s\"", "\"13s\""), empty_session()] {
        let user = std::cell::RefCell::new(user);
        let check = |((width, height), actions): ((u16, u16), Vec<(&str, _)>)| {
            let mut user = user.borrow_mut();
            user.resize(width, height).press("Esc");
            for (keys, mouse) in actions {
                user.press(keys);
                if let Some((kind, column, row)) = mouse {
                    user.mouse(kind, column, row);
                }
                prop_assert!(user.frame() <= 2400);
            }
            Ok(())
        };
        TestRunner::new(acreplay_testkit::seeded(40)).run(&(&size, &actions), check).unwrap();
    }
    User::on_walk().resize(1, 1).resize(39, 24).sees("needs 40x12");
}

/// termshark 153: high CPU.
#[test]
fn nothing_is_due_and_nothing_redrawn_when_idle() {
    let mut user = User::on_walk();
    let workbench = &mut user.press("End 5 j").workbench;
    assert_eq!(workbench.next_update(), None);
    assert!(!workbench.update(Instant::now()).unwrap());
    let hover = MouseEvent {
        kind: MouseEventKind::Moved,
        column: 9,
        row: 9,
        modifiers: KeyModifiers::NONE,
    };
    assert!(!workbench.handle(&Event::Mouse(hover)));
}

/// termshark 153: high CPU while scrolling.
#[test]
fn a_list_makes_only_the_rows_on_the_screen() {
    let (user, made) = (User::on_walk(), std::cell::Cell::new(0));
    let lines = crate::view::Lines::new(|_, _| {
        made.set(made.get() + 1);
        "row".into()
    });
    let rows = acreplay_workbench::Rows::new(1 << 30, |_| None).timed(|row| {
        made.set(made.get() + 1);
        FrameNumber(row as u64)
    });
    let (buffer, places) = (&mut user.screen.clone(), &mut crate::view::Places::default());
    let mut canvas = crate::view::Canvas {
        buffer,
        state: &user.workbench.state,
        picture: &Picture::Off,
        places,
    };
    canvas.rows(user.screen.area, "Many", acreplay_workbench::List::Events, &rows, &lines);
    // Two for each of 22 rows, and a binary search of 30 steps.
    assert!((44..100).contains(&made.get()), "{}", made.get());
}

/// OpenTTD 15940: diverges only while debugging.
#[test]
fn looking_and_rendering_change_no_digest() {
    for graphics in [Graphics::Off, Graphics::Blocks] {
        let mut user = User::with(Options { graphics, ..options() });
        for keys in [":200 Enter 8", "3 Enter Esc b 5 Enter Esc 8", "H c", "End"] {
            let state = &user.press(keys).wait().workbench.state;
            let mut plain = state.side.replayer.start();
            assert_eq!(
                state.side.simulation.digests(),
                plain.run_to(state.frame()).unwrap().digests()
            );
        }
        if let Picture::Failed(cause) = &user.workbench.picture {
            return acreplay_testkit::skip(cause);
        }
    }
}

#[test]
fn a_pixel_leads_back_to_its_datagram() {
    let mut user = User::with(Options { color: false, ..Options::default() });
    if let Picture::Failed(cause) = &user.press("L 8").wait().workbench.picture {
        return acreplay_testkit::skip(cause);
    }
    // The camera follows the player, who stands below the middle.
    user.sees("▒").sees("0x50000001").mouse(MouseEventKind::Down(MouseButton::Left), 27, 15);
    user.sees("the picture shows").sees("datagram");
}

/// The rule is that of `diff`: a trim is the same run, and one that is cut short is not.
#[test]
fn a_trim_does_not_differ_from_its_session_and_a_shorter_run_does() {
    let folder = tempfile::tempdir().unwrap();
    let whole = record(&folder, "walk.acr", WALK);
    let (window, path) = (FrameNumber(2100)..FrameNumber(2300), folder.path().join("trim.acr"));
    let other = Some(whole.trim(window, &path, &Default::default()).unwrap().0);
    User::of(whole, Options { other, ..options() }, folder).sees("The runs are identical.");
    let mut user = User::comparing("length = \"40s\"", "length = \"50s\"");
    assert_eq!(user.sees("the same until one ends, at frame 2401").frame(), 2400);
}
