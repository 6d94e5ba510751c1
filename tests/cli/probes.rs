//! The drop-ins of `probes/`, each compiled into a program that lists a hundred objects.

#![cfg(unix)]

use std::process::Command;

use acreplay_db::{Micros, NewRun, RunSource, Session};
use acreplay_protocol::Guid;
use acreplay_recorder::{ClientStates, Observer};
use acreplay_testkit::{has_program, workspace};

use crate::sandbox::Sandbox;

fn check(drop_in: &str, program: &str, compile: &str, run: &str) {
    if !has_program(compile.split(' ').next().unwrap()) {
        return;
    }
    let sandbox = Sandbox::for_example();
    let source = std::fs::read_to_string(workspace().join("probes").join(drop_in)).unwrap();
    assert!(source.lines().count() < 50);
    std::fs::write(sandbox.path(drop_in), source).unwrap();
    std::fs::copy(workspace().join("tests/cli/probes").join(program), sandbox.path(program))
        .unwrap();
    let shell = |line: &str, address: Option<String>| {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", line])
            .current_dir(sandbox.path(""))
            .envs(address.map(|it| ("ACREPLAY_PROBE", it)));
        let ran = shell.output().unwrap();
        assert!(ran.status.success(), "{ran:?}");
    };
    shell(compile, None);
    shell(run, None);

    let observer = Observer::new();
    observer.set_clock(Micros(1_000_000), 0.0);
    let listener = observer.listen(([127, 0, 0, 1], 0).into()).unwrap();
    shell(run, Some(listener.address().to_string()));
    drop(listener);
    assert_eq!(observer.warning(), None);
    assert_eq!(observer.hook_totals(), [("CallPESHook::Execute".to_owned(), 3)]);
    let session = Session::open(sandbox.path("s.acr")).unwrap();
    observer.store(&session, NewRun::new("observed", RunSource::Observed)).unwrap();
    let states = ClientStates::stored(&session, session.runs().unwrap().last().unwrap());
    let objects = states.unwrap().unwrap().at(60).unwrap().objects;
    let last = objects[&Guid(0x8000_0063)];
    assert_eq!((objects.len(), last.drawn, last.cell.unwrap().0), (100, Some(true), 0xA9B4_0019));
    assert_eq!([last.x, last.y, last.z], [99.0, 0.5, -2.0].map(Some));
}

#[test]
fn in_rust() {
    check("probe.rs", "objects.rs", "rustc --edition 2021 -D warnings objects.rs", "./objects");
}

#[test]
fn in_c() {
    check("probe.h", "objects.c", "cc -Wall -Wextra -Werror objects.c -o objects", "./objects");
}

#[test]
fn in_c_sharp() {
    check("Probe.cs", "Objects.cs", "mcs -warnaserror Objects.cs Probe.cs", "mono Objects.exe");
}
