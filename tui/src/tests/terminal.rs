//! A panic on a real terminal. The test runs itself in one.

use std::io::Read;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use vt100::{MouseProtocolMode, Parser};

use crate::terminal::Screen;

const INSIDE: &str = "ACREPLAY_TEST_PANIC";

// A Windows pseudo-terminal draws its own screen, and does not pass the modes on.
#[cfg_attr(windows, ignore)]
#[test]
fn a_panic_restores_the_terminal_and_its_message_stays() {
    if std::env::var_os(INSIDE).is_some() {
        let _screen = Screen::enter().unwrap();
        panic!("on purpose");
    }
    let pty = native_pty_system().openpty(PtySize { rows: 200, ..PtySize::default() }).unwrap();
    let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
    command.args(["--nocapture", "a_panic_restores_the_terminal"]);
    command.env(INSIDE, "1");
    let mut child = pty.slave.spawn_command(command).unwrap();
    drop(pty.slave);
    let mut output = Vec::new();
    pty.master.try_clone_reader().unwrap().read_to_end(&mut output).unwrap();
    assert!(!child.wait().unwrap().success());

    let output = String::from_utf8_lossy(&output);
    assert!(output.contains("\x1b[?1049h") && output.contains("on purpose\r\n"), "{output:?}");
    let mut terminal = Parser::new(200, 80, 0);
    terminal.process(output.as_bytes());
    let screen = terminal.screen();
    assert!(!screen.alternate_screen() && !screen.hide_cursor());
    assert_eq!(screen.mouse_protocol_mode(), MouseProtocolMode::None);
    assert!(screen.contents().contains("on purpose"));
}
