//! UDP sockets that keep up with a burst, and threads that read them.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// The usual 208 KiB overflows when a reader is kept waiting for 20 ms at 10,000 datagrams a second.
const RECEIVE_BUFFER: usize = 4 << 20;
/// How soon an idle reader notices that it should stop.
const WAKE_EVERY: Duration = Duration::from_millis(50);
/// How long a reader that should stop goes on with a socket that is never idle.
const LONGEST_DRAIN: Duration = Duration::from_millis(250);
const PAIR_ATTEMPTS: usize = 100;

/// With a receive buffer as large as the system allows.
#[doc(hidden)]
pub fn bind(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind(address)?;
    // A system that refuses leaves its default, which is enough for play.
    let _ = socket2::SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER);
    Ok(socket)
}

/// Opens the two consecutive ports that a game server owns. Port 0 finds a free pair.
pub fn bind_port_pair(address: SocketAddr) -> io::Result<[UdpSocket; 2]> {
    let attempt = || {
        let first = bind(address)?;
        let second = next_port(first.local_addr()?)?;
        let name = |error: io::Error| io::Error::new(error.kind(), format!("{second}: {error}"));
        Ok([first, bind(second).map_err(name)?])
    };
    let retries = if address.port() == 0 { PAIR_ATTEMPTS } else { 0 };
    (0..retries).find_map(|_| attempt().ok()).map_or_else(attempt, Ok)
}

pub(crate) fn next_port(mut address: SocketAddr) -> io::Result<SocketAddr> {
    let last = || io::Error::other("the game needs the next port too, and 65535 is the last");
    address.set_port(address.port().checked_add(1).ok_or_else(last)?);
    Ok(address)
}

/// A thread that reads a socket. Dropping it waits for the datagrams that have already arrived.
pub(crate) struct Listener {
    stopped: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    pub(crate) fn start(
        socket: Arc<UdpSocket>,
        mut take: impl FnMut(&[u8], SocketAddr) + Send + 'static,
    ) -> io::Result<Self> {
        socket.set_read_timeout(Some(WAKE_EVERY))?;
        let stopped = Arc::new(AtomicBool::new(false));
        let stop = Arc::clone(&stopped);
        let thread = thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            let mut deadline = None;
            while deadline.is_none_or(|deadline| Instant::now() < deadline) {
                let stopping = stop.load(Ordering::Relaxed);
                if stopping {
                    deadline.get_or_insert_with(|| Instant::now() + LONGEST_DRAIN);
                }
                match socket.recv_from(&mut buffer) {
                    Ok((length, from)) => take(&buffer[..length], from),
                    Err(error) if stopping && is_idle(&error) => break,
                    // Windows reports here that an earlier send found no one listening.
                    Err(_) => {}
                }
            }
        })?;
        Ok(Self { stopped, thread: Some(thread) })
    }

    /// Lets several listeners wind down together before they are dropped.
    pub(crate) fn ask_to_stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }
}

fn is_idle(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.ask_to_stop();
        // A panic has already been printed by its thread.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
