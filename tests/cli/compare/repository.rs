//! A git repository with a guilty commit, bisected with the commands of the manual.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::sandbox::Sandbox;

/// The folder `repo` of a sandbox. Programs in the sandbox's `bin` come first on its PATH.
pub(super) struct Repository<'a>(&'a Sandbox);

pub(super) fn write_script(path: &Path, lines: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, format!("#!/bin/sh\nset -e\n{lines}\n")).unwrap();
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

impl<'a> Repository<'a> {
    /// Makes `v1.0` and six commits after it, of which the third does not build and the fifth is
    /// guilty. `./build.sh` runs `build`, and `write` fills a folder with the sound or faulty files.
    pub(super) fn new(sandbox: &'a Sandbox, build: &str, write: impl Fn(&Path, bool)) -> Self {
        let repository = Self(sandbox);
        let folder = repository.folder();
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join(".gitignore"), "out\nshots\ntarget\n").unwrap();
        repository.shell("git init -q -b main");
        write(&folder, false);
        for subject in ["v1.0", "first", "second", "broken", "mended", "guilty", "last"] {
            let build = if subject == "broken" { "exit 3" } else { build };
            write_script(&folder.join("build.sh"), &format!("# {subject}\n{build}"));
            if subject == "guilty" {
                write(&folder, true);
            }
            repository.shell(&format!("git add -A\ngit commit -qm {subject}\ngit tag {subject}"));
        }
        repository
    }

    fn folder(&self) -> PathBuf {
        self.0.path("repo")
    }

    /// Every line must succeed. Gives stdout and stderr together.
    #[track_caller]
    fn shell(&self, lines: &str) -> String {
        let ours = Path::new(env!("CARGO_BIN_EXE_acreplay")).parent().unwrap().to_owned();
        let theirs = std::env::var_os("PATH").unwrap();
        let path = [self.0.path("bin"), ours].into_iter().chain(std::env::split_paths(&theirs));
        let mut shell = Command::new("sh");
        shell.args(["-ec", &format!("exec 2>&1\n{lines}")]).current_dir(self.folder());
        // A test may run inside a git hook, whose variables would point git at the real repository.
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("GIT_")) {
            shell.env_remove(name);
        }
        shell.env("PATH", std::env::join_paths(path).unwrap()).env_remove("ACREPLAY_DATS");
        shell.env_remove("DISPLAY");
        shell.envs([
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("LC_ALL", "C"),
        ]);
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "test");
            shell.env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        let output = shell.output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(output.status.success(), "{lines}\n{said}");
        said
    }

    /// Runs the first block of commands under that heading of `docs/bisect.md`, less the lines that
    /// contain any of `left_out`. They must skip the broken commit and blame the guilty one.
    #[track_caller]
    pub(super) fn follow_manual(&self, heading: &str, left_out: &[&str]) -> String {
        let manual = include_str!("../../../docs/bisect.md");
        let section = manual.split_once(&format!("## {heading}\n")).unwrap().1;
        let block = section.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0;
        let lines = block.lines().filter(|line| !left_out.iter().any(|it| line.contains(it)));
        let said = self.shell(&lines.collect::<Vec<_>>().join("\n"));
        let guilty = self.shell("git rev-parse guilty");
        assert!(said.contains(&format!("{} is the first bad commit", guilty.trim())), "{said}");
        assert!(said.contains("skip: the build failed with exit status: 3"), "{said}");
        said
    }
}
