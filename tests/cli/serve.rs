//! `serve`, with the test client at the other end.

pub(crate) mod client;
mod real_clients;

use std::io::{BufRead, BufReader, Write};
use std::net::UdpSocket;
use std::process::{Child, ChildStderr, Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Three creates at the login and one at 30 s; a script request at 5 s, 15 s and so on, six in all.
const SCENARIO: &str = r#"
length = "1m"
clock = { day = 10, fraction = 0.5 }
player = { position = { landblock = 0xA9B4, x = 96, y = 96 } }
object = [
    { name = "Guard", position = { x = 100, y = 96 } },
    { name = "Crate", position = { x = 90, y = 96 } },
]
step = [
    { at = "5s", every = "10s", object = "Guard", do = "play", type = "HealthUpRed" },
    { at = "20s", object = "Crate", do = "delete" },
    { at = "30s", object = "Guard", do = "recreate" },
]
"#;
const HOOK: &str = "CreateParticleHook::Execute";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("s.toml"), SCENARIO).unwrap();
    sandbox.ok(&["scenario", "s.toml", "-o", "s.acr"]);
    sandbox
}

fn with_client(sandbox: &Sandbox, args: &[&str], settings: &str) -> Command {
    let mut command = sandbox.command(args);
    command.arg("--").args(client::command()).env(client::SETTINGS, settings);
    command
}

fn serve_args(flags: &str) -> Vec<&str> {
    ["serve", "s.acr", "--listen", "0", "--json"].into_iter().chain(flags.split(' ')).collect()
}

/// The exit code, the report, and what the client printed.
fn serve(sandbox: &Sandbox, flags: &str, settings: &str) -> (i32, Value, String) {
    let output = with_client(sandbox, &serve_args(flags), settings).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(!said.contains("panicked"), "{said}");
    let report = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{said}"));
    (output.status.code().unwrap(), report, said)
}

fn after<'a>(word: &str, said: &'a str) -> Vec<&'a str> {
    said.lines().filter_map(|line| line.strip_prefix(word)).collect()
}

/// A `serve` that runs beside the test.
struct Running(Child, BufReader<ChildStderr>);

impl Running {
    fn start(mut command: Command) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        Self(child, stderr)
    }

    /// The rest of the next line that starts so.
    fn wait_for(&mut self, start: &str) -> String {
        let mut lines = (&mut self.1).lines().map(Result::unwrap);
        lines.find_map(|line| Some(line.strip_prefix(start)?.to_owned())).unwrap()
    }

    fn tell(&mut self, line: &str) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn report(mut self) -> Value {
        let report = serde_json::from_reader(self.0.stdout.take().unwrap()).unwrap();
        assert!(self.0.wait().unwrap().success(), "{report}");
        report
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
    }
}

#[test]
fn a_client_that_drops_packets_gets_them_again_and_its_run_is_recorded() {
    let sandbox = sandbox();
    let (code, report, said) = serve(&sandbox, "--speed 100 -o seen.acr", "drop=3 pes=2");
    assert_eq!(
        (code, &report["ending"], &report["logged_in"]),
        (0, &json!("played"), &json!(true))
    );
    assert_eq!((after("create ", &said).len(), after("done", &said).len()), (4, 1));
    assert!(report["resent"].as_u64().unwrap() >= 5, "{report}");
    assert_eq!((&report["client_exit_code"], &report["hooks"][HOOK]), (&json!(0), &json!(12)));

    sandbox.ok(&["verify", "seen.acr"]);
    let stats = sandbox.json(&["stats", "seen.acr", "--run", "observed"]);
    assert_eq!((&stats["source"], &stats["hooks"][HOOK]), (&json!("observed"), &json!(12)));
    let replay = sandbox.json(&["replay", "seen.acr"]);
    assert_eq!(
        (&replay["stored_run"], &replay["objects"]["distinct"]),
        (&json!("matches"), &json!(3))
    );
    assert_eq!(sandbox.json(&["info", "seen.acr"])["checksums"]["bad"], 0);

    sandbox.ok(&["check", "seen.acr", "--bless"]);
    let blessed = std::fs::read_to_string(sandbox.path("seen.expect.toml")).unwrap();
    assert!(blessed.starts_with("run = \"observed\"\n"), "{blessed}");
    assert!(blessed.contains(&format!("\"{HOOK}\" = 12\n")), "{blessed}");
    sandbox.ok(&["check", "seen.acr"]);
}

#[test]
fn a_range_starts_with_what_is_alive_and_a_pin_sets_the_clock() {
    let (code, report, said) =
        serve(&sandbox(), "--speed 100 --range 21s..29s --pin-time 0.25", "pes=1 clock");
    assert_eq!((code, &report["range"]), (0, &json!([1260, 1740])));
    assert_eq!((after("create ", &said).len(), &report["hooks"][HOOK]), (2, &json!(1)));
    let clocks = after("clock ", &said).into_iter().map(|time| time.parse::<f64>().unwrap());
    let dawn_of_day_ten = 10.25 * 7620.0 - 3600.0;
    assert_eq!(
        clocks.map(|time| (time - dawn_of_day_ten).abs() < 0.01).min(),
        Some(true),
        "{said}"
    );
}

#[test]
fn serving_that_is_cut_short_exits_1_and_says_whether_the_client_logged_in() {
    let sandbox = sandbox();
    for (flags, settings, ending, logged_in) in [
        ("--login-limit 1s", "shy", "login_limit", false),
        ("--time-limit 4s", "", "time_limit", true),
        ("--speed 1", "leave=2", "client_left", true),
    ] {
        let (code, report, _) = serve(&sandbox, flags, settings);
        assert_eq!(
            (code, &report["ending"], &report["logged_in"]),
            (1, &json!(ending), &json!(logged_in))
        );
    }
}

#[test]
fn stdin_steers_and_a_pause_waits_for_it() {
    let sandbox = sandbox();
    let args = serve_args("--speed 100 --probe 0 --pause-at 10s --pause-at 11s --pause-at 40s");
    let mut running = Running::start(with_client(&sandbox, &args, "pes=1"));
    let probes = running.wait_for("note: taking probes on ");
    assert_eq!(running.wait_for("note: paused on frame "), "600");
    let probe = format!(r#"{{"hook": "{HOOK}", "count": 100}}"#);
    UdpSocket::bind("127.0.0.1:0").unwrap().send_to(probe.as_bytes(), probes).unwrap();
    running.tell("speed fast");
    assert!(running.wait_for("warning: ").contains("not a speed"));
    running.tell("Speed 10000x\r\n");
    assert_eq!(running.wait_for("note: paused on frame "), "660");
    running.tell("play");
    assert_eq!(running.wait_for("note: paused on frame "), "2400");
    running.tell("quit");
    let report = running.report();
    assert_eq!((&report["ending"], &report["hooks"][HOOK]), (&json!("stopped"), &json!(104)));
}

#[test]
fn bad_usage_is_refused_with_its_cause_and_leaves_nothing() {
    let sandbox = sandbox();
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let taken = format!("--listen {}", taken.local_addr().unwrap());
    for (flags, cause) in [
        ("--speed 0", "not a speed"),
        ("--speed NaN", "not a speed"),
        ("--linger 5", "with its unit"),
        ("--range 2m..", "2m is frame 7200"),
        ("--range ..10s --pause-at 20s", "frames 0..600 are served"),
        ("--pin-day-group 99", "no day group 99"),
        ("--listen 127.0.0.1:65535", "65535"),
        (&taken, "cannot listen on"),
        ("--listen 0 -- ./no-such-client", "cannot start ./no-such-client"),
    ] {
        let args = ["serve", "s.acr", "-o", "out.acr"].into_iter().chain(flags.split(' '));
        let said = sandbox.refused(&Vec::from_iter(args));
        assert!(said.contains(cause), "{flags}: {said}");
        assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 2);
    }
}

/// Serves `s.acr` to the test client through `record`. Returns the guids that the client saw
/// created, and the replay of the recording.
fn through_record(sandbox: &Sandbox) -> (Vec<String>, Value) {
    let mut server =
        Running::start(sandbox.command(&serve_args("--speed 2000 --packet-gap 0.2ms")));
    let address = server.wait_for("note: listening on ");
    let record = ["record", "--listen", "0", "--server", &address, "-o", "again.acr"];
    let output = with_client(sandbox, &record, "drop=11").output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && after("done", &said).len() == 1, "{said}");
    let report = server.report();
    assert!(report["resent"].as_u64().unwrap() > 0 && report["bad_checksums"] == 0, "{report}");

    let info = sandbox.json(&["info", "again.acr"]);
    let datagrams = ["client", "server"].map(|side| info["datagrams"][side].as_u64().unwrap());
    let all_good = json!({"good": datagrams[0] + datagrams[1], "bad": 0, "unverifiable": 0});
    assert_eq!(info["checksums"], all_good);
    let creates = after("create ", &said).into_iter().map(String::from).collect();
    (creates, sandbox.json(&["replay", "again.acr"]))
}

#[test]
fn a_scenario_reaches_a_client_through_record() {
    let (creates, replay) = through_record(&sandbox());
    assert_eq!((creates.len(), &replay["objects"]["distinct"]), (4, &json!(3)));
    assert_eq!(replay["script_requests"]["total"], 6);
}

#[test]
fn the_retail_capture_reaches_a_client_through_record() {
    let Some(captures) = acreplay_testkit::shared("captures") else { return };
    let sandbox = Sandbox::new();
    let capture = captures.join("retail-academy.pcap");
    sandbox.ok(&["import", capture.to_str().unwrap(), "-o", "s.acr", "--no-run"]);
    let (mut creates, replay) = through_record(&sandbox);

    let expected = std::fs::read(captures.join("expected/retail-academy.json")).unwrap();
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    let guids =
        expected["creates"].as_array().unwrap().iter().map(|it| it["guid"].as_str().unwrap());
    creates.sort();
    assert_eq!((creates.len(), &creates), (334, &Vec::from_iter(guids.map(String::from))));
    assert_eq!((&replay["objects"]["distinct"], &replay["teleports"]), (&json!(298), &json!(3)));
    assert_eq!(replay["script_requests"]["total"], 62);
}
