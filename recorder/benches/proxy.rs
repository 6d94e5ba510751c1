//! What the recording proxy adds to a round trip, and whether it keeps up with 10,000 datagrams a
//! second. Everything is on loopback. Run: `cargo bench -p acreplay-recorder --bench proxy`.

// A benchmark reports on stdout, and has no one to hand an error to.
#![allow(clippy::print_stdout, clippy::unwrap_used)]

use std::net::{SocketAddr, UdpSocket};
use std::thread;
use std::time::{Duration, Instant};

use acreplay_db::Session;
use acreplay_protocol::{ConnectRequest, Outbound, Sender};
use acreplay_recorder::{Observer, Proxy, bind_port_pair};
use xxhash_rust::xxh3::xxh3_64;

const ROUND_TRIPS: usize = 10_000;
const PER_MILLISECOND: usize = 10;
const FLOOD: usize = 100_000;

/// Well-formed packets of 260 bytes, the mean of real traffic, that do not compress.
fn packets() -> impl Iterator<Item = Vec<u8>> {
    let mut client = Outbound::new(Sender::Client, ConnectRequest::default());
    (0u64..).flat_map(move |n| {
        let words = (0..28).map(|word| xxh3_64(&(n * 28 + word).to_le_bytes()));
        client.message(&words.flat_map(u64::to_le_bytes).collect::<Vec<_>>())
    })
}

fn socket() -> UdpSocket {
    let [socket, _] = bind_port_pair(([127, 0, 0, 1], 0).into()).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(1))).unwrap();
    socket
}

/// Runs `work` with the address of a recording proxy, and counts the datagrams in its session.
fn through_proxy<T>(server: SocketAddr, work: impl FnOnce(SocketAddr) -> T) -> (T, usize) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bench.acr");
    let proxy = Proxy::bind((server.ip(), 0).into(), server).unwrap();
    let address = proxy.address();
    let recording = proxy.record(&path, &Observer::new()).unwrap();
    let result = work(address);
    assert!(recording.finish().failure.is_none());
    (result, Session::open(path).unwrap().datagrams().flatten().count())
}

fn latency() {
    let (client, echo) = (socket(), socket());
    let server = echo.local_addr().unwrap();
    thread::spawn(move || {
        let mut buffer = [0; 512];
        while let Ok((length, from)) = echo.recv_from(&mut buffer) {
            echo.send_to(&buffer[..length], from).unwrap();
        }
    });
    let (times, stored) = through_proxy(server, |proxy| {
        let mut times = [Vec::new(), Vec::new()];
        for packet in packets().take(ROUND_TRIPS) {
            for (times, to) in times.iter_mut().zip([server, proxy]) {
                // As in play, each datagram finds the threads asleep.
                thread::sleep(Duration::from_micros(200));
                let start = Instant::now();
                client.send_to(&packet, to).unwrap();
                client.recv(&mut [0; 512]).unwrap();
                times.push(start.elapsed().as_micros() as i64);
            }
        }
        times
    });
    let [direct, proxied] = times.map(|mut times| {
        times.sort_unstable();
        [50, 99].map(|percent| times[times.len() * percent / 100])
    });
    println!("{ROUND_TRIPS} round trips each way, interleaved; {stored} datagrams stored");
    let added = [proxied[0] - direct[0], proxied[1] - direct[1]];
    for (label, [p50, p99]) in [("direct", direct), ("proxied", proxied), ("added", added)] {
        println!("  {label:<8} p50 {p50:>5} us   p99 {p99:>5} us");
    }
}

fn flood() {
    let (client, sink) = (socket(), socket());
    let (server, packets) = (sink.local_addr().unwrap(), packets().take(FLOOD).collect::<Vec<_>>());
    let ((elapsed, forwarded), stored) = through_proxy(server, |proxy| {
        let count = move || std::iter::from_fn(|| sink.recv(&mut [0; 512]).ok()).count();
        let (counter, start) = (thread::spawn(count), Instant::now());
        for (burst, millisecond) in packets.chunks(PER_MILLISECOND).zip(1..) {
            for packet in burst {
                client.send_to(packet, proxy).unwrap();
            }
            thread::sleep(Duration::from_millis(millisecond).saturating_sub(start.elapsed()));
        }
        (start.elapsed().as_secs_f64(), counter.join().unwrap())
    });
    println!("{FLOOD} datagrams in {elapsed:.2} s: {forwarded} forwarded, {stored} stored");
}

fn main() {
    latency();
    flood();
    if let Ok(load) = std::fs::read_to_string("/proc/loadavg") {
        println!("load average {}", load.split(' ').next().unwrap_or_default());
    }
}
