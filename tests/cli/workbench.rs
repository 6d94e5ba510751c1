//! `tui` on a real terminal.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::sandbox::Sandbox;

const SCENARIO: &str = r#"
length = "20s"
clock = { day = 39757, fraction = 0.819 }
player = { position = { landblock = 0xA9B4, x = 96, y = 76 } }
object = [{ name = "Purse", container = "player" }]
step = [{ at = "10s", do = "teleport", to = { landblock = 0xB5B4, x = 60, y = 95 } }]
"#;

/// Only a test that has already failed waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    written: Vec<u8>,
    _pty: Box<dyn MasterPty + Send>,
}

impl Terminal {
    pub(crate) fn run(sandbox: &Sandbox, args: &[&str]) -> Self {
        Self::run_on("", sandbox, args)
    }

    /// With an X display.
    pub(crate) fn run_on(display: &str, sandbox: &Sandbox, args: &[&str]) -> Self {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_acreplay"));
        command.args(args);
        command.cwd(sandbox.path(""));
        command.env("TERM", "xterm");
        command.env("DISPLAY", display);
        ["ACREPLAY_DATS", "ACREPLAY_GRAPHICS", "RUST_LOG"]
            .iter()
            .for_each(|it| command.env_remove(it));
        let child = pty.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pty.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                let _ = sender.send(bytes[..count].to_vec());
            }
        });
        let (keys, parser) = (pty.master.take_writer().unwrap(), vt100::Parser::new(24, 80, 0));
        Self { child, keys, output, parser, written: Vec::new(), _pty: pty.master }
    }

    pub(crate) fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn wait_for(&mut self, done: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        let start = Instant::now();
        while !done(self.parser.screen()) {
            let left = PATIENCE.checked_sub(start.elapsed());
            let Some(bytes) = left.and_then(|left| self.output.recv_timeout(left).ok()) else {
                panic!("stuck on\n{}", self.parser.screen().contents());
            };
            // A Windows pseudo-terminal starts by asking where the cursor is.
            if bytes.windows(4).any(|it| it == b"\x1b[6n") {
                self.press("\x1b[1;1R");
            }
            self.parser.process(&bytes);
            self.written.extend(bytes);
        }
        self
    }

    #[track_caller]
    pub(crate) fn sees(&mut self, words: &str) -> &mut Self {
        self.wait_for(|screen| screen.contents().contains(words))
    }

    pub(crate) fn quit(&mut self, key: &str) {
        self.press(key).wait_for(|screen| !screen.alternate_screen());
        assert!(self.child.wait().unwrap().success());
        assert_eq!(self.parser.screen().mouse_protocol_mode(), vt100::MouseProtocolMode::None);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = self.child.kill();
        }
    }
}

fn record(sandbox: &Sandbox, session: &str, scenario: &str) {
    std::fs::write(sandbox.path("s.scenario.toml"), scenario).unwrap();
    sandbox.ok(&["scenario", "s.scenario.toml", "-o", session]);
}

#[test]
fn a_session_is_walked_through_on_a_terminal_which_is_then_restored() {
    let sandbox = Sandbox::new();
    record(&sandbox, "s.acr", SCENARIO);
    let mut terminal = Terminal::run(&sandbox, &["tui", "s.acr", "--at", "teleport:1"]);
    terminal.sees("PES dispatch rate").sees("Emitter bursts").sees("Rehydration decisions");
    terminal.sees("paused  frame 600 of 1200");
    terminal.press("\x1b[C").sees("frame 601 of").press("\x1b[D\x1b[D").sees("frame 599 of");
    terminal.press("\x1b[H").sees("frame 0 of").press("]]]] ").sees("paused 16x  frame 1200 of");
    terminal.press("\x1b[H").sees("frame 0 of").press("\x1b[F").sees("frame 1200 of");

    let calls = &sandbox.json(&["stats", "s.acr"])["hooks"]["CPhysicsObj::CallPES"];
    assert!(calls.as_u64().unwrap() > 0);
    terminal.sees(&format!("CallPES {calls} of {calls} "));
    terminal.press("/purse\r\r").sees("is not drawn: it is in the").quit("q");
}

#[test]
fn two_sessions_open_where_they_part() {
    let sandbox = Sandbox::new();
    record(&sandbox, "a.acr", SCENARIO);
    record(&sandbox, "b.acr", &SCENARIO.replace("10s", "12s"));
    let mut terminal = Terminal::run(&sandbox, &["tui", "a.acr", "b.acr"]);
    terminal.sees("The runs part at frame 600 ").sees("frame 600 of 1200").quit("\x03");
}

// A Windows pseudo-terminal passes on screens, and may skip one.
#[cfg(unix)]
#[test]
fn long_work_shows_a_bar_that_is_gone_before_the_result() {
    let sandbox = Sandbox::new();
    record(&sandbox, "s.acr", SCENARIO);
    for (args, label, result) in [
        (&["verify", "s.acr"][..], "Verifying", "is sound"),
        (&["export", "s.acr", "-o", "s.pcapng"], "Exporting", "Wrote s.pcapng"),
        (&["diff", "s.acr"], "Comparing", "No difference"),
    ] {
        let mut terminal = Terminal::run(&sandbox, args);
        terminal.sees(result);
        assert!(String::from_utf8_lossy(&terminal.written).contains(label), "{label}");
        assert!(!terminal.parser.screen().contents().contains(label), "{label}");
    }
}

#[test]
fn mistakes_are_refused_before_the_screen_is_taken() {
    let sandbox = Sandbox::new();
    record(&sandbox, "s.acr", SCENARIO);
    let cases: [(&[&str], &str); 5] = [
        (&["s.acr"], "needs a terminal"),
        (&["none.acr"], "none.acr"),
        (&["s.acr", "--at", "21s"], "frames 0..1201"),
        (&["s.acr", "--at", "soon"], "is not a moment"),
        (&["s.acr", "--graphics", "oil"], "kitty"),
    ];
    for (args, words) in cases {
        let said = sandbox.refused(&[&["tui"], args].concat());
        assert!(said.contains(words), "{args:?}: {said}");
    }
}

#[test]
fn a_real_capture_has_its_time_of_day_and_its_packets() {
    let Some(capture) = acreplay_testkit::shared("captures/retail-academy.pcap") else { return };
    let sandbox = Sandbox::new();
    sandbox.ok(&["import", capture.to_str().unwrap(), "-o", "s.acr", "--no-run"]);
    let mut terminal = Terminal::run(&sandbox, &["tui", "s.acr", "--graphics", "off"]);
    terminal.sees("paused").press("6").sees("2017-01-24 22:09").quit("q");
}
