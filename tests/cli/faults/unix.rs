//! Faults that take signals, limits and permissions to bring about.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Output, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::{Desk, words};

const NOBODY: u32 = 65_534;

impl Desk {
    /// Runs a command that cannot write a file beyond `blocks` of 512 bytes.
    fn with_room(&self, blocks: usize, prelude: &str, line: &str) -> Output {
        let script = format!("{prelude}; ulimit -c 0; ulimit -f {blocks}; exec \"$0\" \"$@\"");
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_acreplay")]).args(words(line));
        command.current_dir(self.sandbox.path("")).env_remove("ACREPLAY_DATS").output().unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, line: &str, output: &str, ended: &Output) {
        let said = String::from_utf8_lossy(&ended.stderr);
        let code = if line.starts_with("bisect") { 128 } else { 2 };
        assert_eq!(ended.status.code(), Some(code), "{line}: {said}");
        assert!(said.contains(output) && !said.contains(".acreplay-"), "{line}: {said}");
        assert!(self.changes().is_empty(), "{line}: {:?}", self.changes());
    }

    /// Returns once the command has `drafts` hidden folders, or has ended.
    fn start(&self, line: &str, drafts: usize) -> Child {
        let mut command = self.sandbox.command(&words(line));
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.env("TMPDIR", self.sandbox.path("")).spawn().unwrap();
        let hidden = || {
            let names = self.sandbox.path("").read_dir().unwrap().map(|it| it.unwrap().file_name());
            names.filter(|name| name.to_string_lossy().starts_with(".acreplay-")).count()
        };
        while hidden() < drafts && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child
    }
}

#[test]
fn a_full_disk_is_an_error_that_names_the_output_and_changes_nothing() {
    let desk = Desk::new();
    desk.each_writer(|line, output| {
        desk.assert_refused(line, output, &desk.with_room(0, "trap '' XFSZ", line));
    });
}

#[test]
fn a_read_only_folder_is_an_error_that_names_the_output() {
    let desk = Desk::new();
    let (folder, mut program) = (desk.sandbox.path(""), env!("CARGO_BIN_EXE_acreplay").into());
    // Permissions do not stop root, and the user who stands in may not reach the checkout.
    let (is_root, shelf) = (folder.metadata().unwrap().uid() == 0, tempfile::tempdir().unwrap());
    if is_root {
        fs::copy(program, shelf.path().join("acreplay")).unwrap();
        program = shelf.path().join("acreplay");
        fs::set_permissions(&shelf, Permissions::from_mode(0o755)).unwrap();
    }
    let run = |line: &str| {
        let mut command = Command::new::<&std::path::Path>(&program);
        command.args(words(line)).current_dir(&folder).env_remove("ACREPLAY_DATS");
        if is_root { command.uid(NOBODY) } else { &mut command }.output().unwrap()
    };
    fs::set_permissions(&folder, Permissions::from_mode(0o555)).unwrap();
    desk.each_writer(|line, output| desk.assert_refused(line, output, &run(line)));
    assert!(run("replay s.acr").status.success());
    fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn an_interrupt_leaves_no_draft_and_a_sound_session() {
    let desk = Desk::new();
    desk.each_writer(|line, output| {
        // The trace's draft shows that the command has begun; a new file has one of its own.
        let drafts = if output.starts_with("new") { 2 } else { 1 };
        let interrupted = |_| {
            desk.restore();
            let mut child = desk.start(&format!("{line} --profile-trace trace.json"), drafts);
            if child.try_wait().unwrap().is_none() {
                kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGTERM).unwrap();
            }
            let ended = child.wait_with_output().unwrap();
            desk.sandbox.ok(&["verify", "s.acr"]);
            let changes = desk.changes();
            let is_hidden = |name: &std::ffi::OsStr| name.to_string_lossy().starts_with('.');
            assert!(!changes.iter().any(|it| it.file_name().is_some_and(is_hidden)), "{changes:?}");
            ended.status.signal().is_some() && changes.is_empty()
        };
        // A quick command may get to its end first.
        assert!(line.starts_with("cdb-script") || (0..50).any(interrupted), "{line}");
    });
}

#[test]
fn a_kill_in_the_middle_of_a_change_leaves_the_session_as_it_was() {
    let desk = Desk::new();
    let session = desk.sandbox.path("s.acr");
    let before = desk.sandbox.json(&["verify", "s.acr"]);
    // The signal comes with the first write that makes the file grow, after others have changed it.
    let blocks = fs::read(&session).unwrap().len() / 512;
    let ended = desk.with_room(blocks, ":", "replay s.acr --save");
    assert_eq!(ended.status.signal(), Some(Signal::SIGXFSZ as i32));
    assert!(desk.changes().contains(&session));
    assert_eq!(desk.sandbox.json(&["verify", "s.acr"]), before);
    assert!(desk.changes().is_empty());
}

#[test]
fn a_file_that_another_writer_made_meanwhile_is_not_replaced() {
    let desk = Desk::new();
    let mut import = desk.start("import /dev/stdin -o new.acr", 1);
    fs::write(desk.sandbox.path("new.acr"), "theirs").unwrap();
    let capture = fs::read(desk.sandbox.path("s.pcapng")).unwrap();
    import.stdin.take().unwrap().write_all(&capture).unwrap();
    let said = String::from_utf8(import.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("new.acr exists"), "{said}");
    assert_eq!(fs::read(desk.sandbox.path("new.acr")).unwrap(), b"theirs");
}

#[test]
fn what_is_not_a_plain_file_is_not_replaced_and_neither_is_a_neighbour() {
    let sandbox = crate::sandbox::Sandbox::new();
    let _socket = std::os::unix::net::UnixListener::bind(sandbox.path("socket")).unwrap();
    let said = sandbox.refused(&words("cdb-script -o socket --force"));
    assert!(said.contains("socket is not a plain file"), "{said}");
    // Only beside a session is such a name SQLite's.
    fs::write(sandbox.path("hooks-journal"), "mine").unwrap();
    sandbox.ok(&words("cdb-script -o hooks"));
    assert!(sandbox.path("hooks-journal").exists());
}
