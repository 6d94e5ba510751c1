//! `record`, `attach` and `cdb-script`. Every socket here is the test's own, on loopback.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, BufReader};
use std::net::{SocketAddr, UdpSocket};
use std::process::{Child, ChildStderr, Stdio};
use std::time::{Duration, Instant};

use acreplay_db::Session;
use acreplay_protocol::{ConnectRequest, Outbound, Sender};
use acreplay_recorder::bind_port_pair;
use serde_json::json;

use crate::sandbox::Sandbox;

const SECRETS: [&str; 2] = ["acctacct", "s3cr3t-s3cr3t"];

fn server() -> ([UdpSocket; 2], String) {
    let ports = bind_port_pair(([127, 0, 0, 1], 0).into()).unwrap();
    ports[0].set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    let address = ports[0].local_addr().unwrap().to_string();
    (ports, address)
}

/// A running `record`, with a client and a server that have logged in through it.
struct Game {
    recorder: Child,
    #[cfg_attr(not(unix), expect(dead_code))]
    stderr: BufReader<ChildStderr>,
    proxy: SocketAddr,
    #[cfg_attr(not(unix), expect(dead_code))]
    probe: SocketAddr,
    client: UdpSocket,
    server: [UdpSocket; 2],
    outbound: Outbound,
    forwarded: u64,
}

impl Game {
    fn start(sandbox: &Sandbox, shell: Option<&str>) -> Self {
        let (server, address) = server();
        let args = ["record", "--listen", "0", "--probe", "0", "--server", &address, "-o", "s.acr"];
        let mut command = sandbox.command(&args);
        if let Some(script) = shell {
            let recorder = command.get_program().to_owned();
            command = std::process::Command::new("sh");
            command.args(["-c", script]).arg(recorder).args(args).current_dir(sandbox.path(""));
        }
        let mut recorder = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stderr = BufReader::new(recorder.stderr.take().unwrap());
        let [probe, proxy] = ["taking probes on ", "listening on "].map(|before| {
            let line = (&mut stderr).lines().next().unwrap().unwrap();
            let (_, rest) = line.split_once(before).unwrap_or_else(|| panic!("{line}"));
            rest.split(' ').next().unwrap().parse().unwrap()
        });
        let handshake = ConnectRequest { client_seed: 5, ..Default::default() };
        let (client, outbound) =
            (UdpSocket::bind("127.0.0.1:0").unwrap(), Outbound::new(Sender::Client, handshake));
        let mut game =
            Self { recorder, stderr, proxy, probe, client, server, outbound, forwarded: 1 };
        let upstream = game.send(&Outbound::login_request(SECRETS[0], SECRETS[1]).unwrap());
        let answer = Outbound::new(Sender::Server, handshake).connect_request();
        game.server[0].send_to(&answer, upstream).unwrap();
        game.client.recv(&mut [0; 512]).unwrap();
        game
    }

    fn send(&mut self, datagram: &[u8]) -> SocketAddr {
        self.client.send_to(datagram, self.proxy).unwrap();
        let mut buffer = [0; 512];
        let (length, from) = self.server[0].recv_from(&mut buffer).unwrap();
        assert_eq!(buffer[..length], *datagram);
        self.forwarded += 1;
        from
    }

    /// Of a character being created, which names the account and takes two datagrams.
    fn send_account(&mut self, datagrams: usize) {
        let message = [b"\x56\xF6\0\0\x08\0", SECRETS[0].as_bytes(), &[0; 600]].concat();
        for part in self.outbound.message(&message).iter().take(datagrams) {
            self.send(part);
        }
    }

    fn send_sync(&mut self) {
        let sync = self.outbound.time_sync(self.forwarded as f64);
        self.send(&sync);
    }

    #[cfg(unix)]
    fn interrupt(&self) {
        let id = nix::unistd::Pid::from_raw(self.recorder.id().cast_signed());
        nix::sys::signal::kill(id, nix::sys::signal::SIGINT).unwrap();
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        self.recorder.kill().unwrap();
        self.recorder.wait().unwrap();
    }
}

fn stored(sandbox: &Sandbox) -> u64 {
    Session::open(sandbox.path("s.acr")).unwrap().facts().unwrap().datagrams
}

/// Looks in the files as they lie, and in the datagrams once unpacked.
fn assert_no_secrets(sandbox: &Sandbox) {
    let files = sandbox.path("").read_dir().unwrap().map(|file| file.unwrap().path());
    let mut all: Vec<u8> = files.flat_map(|path| fs::read(path).unwrap()).collect();
    let session = Session::open(sandbox.path("s.acr")).unwrap();
    all.extend(session.datagrams().flat_map(|datagram| datagram.unwrap().bytes));
    let all = String::from_utf8_lossy(&all);
    assert!(!SECRETS.iter().any(|secret| all.contains(secret)));
}

/// rosbag2 521: a recording corrupt after a crash.
#[test]
fn a_recorder_killed_at_a_random_moment_leaves_a_session() {
    for round in 0..6 {
        let (sandbox, wait) = (Sandbox::new(), RandomState::new().hash_one(round) % 150);
        println!("round {round} kills after {wait} ms");
        let mut game = Game::start(&sandbox, None);
        game.send_account(2);
        // This one never becomes whole, and what follows must not wait for it.
        game.send_account(1);
        let start = Instant::now();
        while stored(&sandbox) < 10 {
            assert!(start.elapsed() < Duration::from_secs(8), "the recording is held up");
            game.send_sync();
        }
        let (committed, start) = (stored(&sandbox), Instant::now());
        // Every other round, the kill comes while the file is being finished.
        #[cfg(unix)]
        if round % 2 == 1 {
            game.interrupt();
            std::thread::sleep(Duration::from_millis(100 + 2 * wait));
        }
        while start.elapsed() < Duration::from_millis(wait) {
            game.send_sync();
        }
        let forwarded = game.forwarded;
        drop(game);

        assert_no_secrets(&sandbox);
        let kept = stored(&sandbox);
        assert!((committed..=forwarded).contains(&kept));
        sandbox.ok(&["verify", "s.acr"]);
        sandbox.ok(&["compact", "s.acr"]);
        assert_eq!(sandbox.path("").read_dir().unwrap().count(), 1);
        let info = sandbox.json(&["info", "s.acr"]);
        assert_eq!(info["checksums"], json!({ "good": kept, "bad": 0, "unverifiable": 0 }));
        assert_eq!(info["messages"], json!({ "client": 1, "server": 0 }));
        assert_eq!(sandbox.json(&["replay", "s.acr"])["stored_run"], "matches");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_finishes_the_session_with_a_modelled_and_an_observed_run() {
    let sandbox = Sandbox::new();
    let mut game = Game::start(&sandbox, None);
    game.send_account(2);
    let probes = "{\"hook\": \"GameSky::Draw\", \"count\": 60}\nnonsense\n{\"hook\": \"A::b\"}";
    game.client.send_to(probes.as_bytes(), game.probe).unwrap();
    game.interrupt();
    assert!(game.recorder.wait().unwrap().success());

    assert_eq!((stored(&sandbox), sandbox.path("").read_dir().unwrap().count()), (4, 1));
    assert_no_secrets(&sandbox);
    sandbox.ok(&["verify", "s.acr"]);
    assert_eq!(sandbox.json(&["replay", "s.acr"])["stored_run"], "matches");
    assert_eq!(sandbox.json(&["stats", "s.acr"])["hooks"], json!({"GameSky::Draw": 60, "A::b": 1}));
}

#[cfg(unix)]
#[test]
fn a_full_disk_does_not_stall_the_game() {
    let sandbox = Sandbox::new();
    let mut game = Game::start(&sandbox, Some("trap '' XFSZ; ulimit -f 128; exec \"$0\" \"$@\""));
    let noise = RandomState::new();
    for n in 0..1000 {
        let message = (0..50).flat_map(|word| noise.hash_one((n, word)).to_le_bytes());
        let datagram = game.outbound.message(&message.collect::<Vec<_>>()).remove(0);
        game.send(&datagram);
    }
    game.interrupt();
    assert_eq!(game.recorder.wait().unwrap().code(), Some(2));
    let said = std::io::read_to_string(&mut game.stderr).unwrap();
    assert!(said.contains(&format!("holds {} of 1002 datagrams", stored(&sandbox))), "{said}");
    sandbox.ok(&["compact", "s.acr"]);
}

#[cfg(unix)]
#[test]
fn a_client_gets_the_address_and_the_pins_and_its_hooks_are_counted() {
    let (sandbox, (_ports, server)) = (Sandbox::new(), server());
    let script = "test $0 = $ACDREAM_TEST_HOST:$ACDREAM_TEST_PORT && echo at $ACDREAM_WORLD_TIME; \
        printf '[pes] fire script=0x330007DB owner=0xF0000004 hook=CallPES'; exit 3";
    let record = ["record", "--listen", "0", "--server", &server, "-o", "s.acr", "--force"];
    let client = ["--pin-time", "0.3", "--", "sh", "-c", script, "{host}:{port}"];
    let ran = sandbox.ok(&[&record[..], &client].concat());
    assert!(ran.stdout.starts_with("at 0.3\n") && ran.stderr.contains("status: 3"), "{ran:#?}");

    // None of these mistakes costs the session that is there.
    for (mistake, said) in [
        (["--", "./no-such-client"], "cannot start ./no-such-client"),
        (["--dats", "no-such-folder"], "no-such-folder"),
        (["--probe", &server], "cannot listen on"),
    ] {
        let refusal = sandbox.refused(&[&record[..], &mistake].concat());
        assert!(refusal.contains(said), "{refusal}");
    }
    let hooks = &sandbox.json(&["stats", "s.acr"])["hooks"];
    assert_eq!((&hooks["CallPESHook::Execute"], hooks.get("GameSky::Draw")), (&json!(1), None));
}

#[test]
fn a_proxy_will_not_forward_to_itself() {
    let (sandbox, (_ports, server)) = (Sandbox::new(), server());
    let said =
        sandbox.refused(&["record", "--listen", &server, "--server", &server, "-o", "s.acr"]);
    assert!(said.contains("overlap") && !sandbox.path("s.acr").exists(), "{said}");
}

#[test]
fn files_attached_together_make_one_run_and_a_bad_one_changes_nothing() {
    let sandbox = Sandbox::new();
    for (name, text) in [
        (
            "a.scenario.toml",
            "length = '2s'\nplayer.position = { landblock = 0xA9B4, x = 9, y = 9 }",
        ),
        ("out.log", "[pes] fire script=0x330007DB owner=0xF0000004 hook=CallPES\n"),
        ("frames.csv", "frame,timestamp_ms,cpu_us\n0,1000,16000\n1,2000,20000\n"),
        ("hooks.cdb", &sandbox.ok(&["cdb-script"]).stdout),
    ] {
        fs::write(sandbox.path(name), text).unwrap();
    }
    sandbox.ok(&["scenario", "a.scenario.toml", "-o", "s.acr"]);
    let attach = ["attach", "s.acr", "--acdream", "out.log", "--acdream", "frames.csv"];
    let report = sandbox.json(&[&attach[..], &["--offset", "-0.5s"]].concat());
    assert_eq!(report["files"][1]["alignment"], json!({"offset_s": -0.5, "by_wall_clock": false}));
    let said = sandbox.refused(&[&attach[..], &["--cdb", "hooks.cdb"]].concat());
    assert!(said.contains("hooks.cdb: no breakpoint"), "{said}");

    let stats = sandbox.json(&["stats", "s.acr"]);
    assert_eq!((&stats["run"], &stats["source"]), (&json!("acdream"), &json!("observed")));
    assert_eq!(stats["hooks"]["CallPESHook::Execute"], 1);
    assert_eq!(stats["frame_times_ms"]["frame"]["worst"], 20.0);
}
