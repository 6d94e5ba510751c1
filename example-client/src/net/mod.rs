//! The network thread.

mod connection;

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use acreplay_protocol::Message;
use anyhow::{Context, Result};

use connection::Connection;

pub(crate) const ACCOUNT: &str = "example";
/// How often the thread looks at its timers when nothing arrives.
const IDLE_TICK: Duration = Duration::from_millis(250);

/// What the network thread tells the game.
pub(crate) enum Event {
    Message(Message),
    TimeSync { server_time: f64, arrival: Instant },
    Disconnected,
    Failed(anyhow::Error),
}

pub(crate) struct Network {
    connection: Arc<Mutex<Connection>>,
    events: Receiver<Event>,
}

impl Network {
    pub(crate) fn connect(server: SocketAddr) -> Result<Self> {
        let socket = bind_for(server)?;
        socket.set_read_timeout(Some(IDLE_TICK))?;
        let connection = Arc::new(Mutex::new(Connection::new(socket.try_clone()?, server)?));
        let (sender, events) = mpsc::channel();
        let shared = Arc::clone(&connection);
        thread::Builder::new().name("network".into()).spawn(move || {
            if let Err(error) = receive_for_ever(&socket, &shared, &sender) {
                let _ = sender.send(Event::Failed(error));
            }
        })?;
        Ok(Self { connection, events })
    }

    pub(crate) fn next_event(&self) -> Option<Event> {
        self.events.try_recv().ok()
    }

    pub(crate) fn send(&self, message: &Message) {
        lock(&self.connection).send_message(message);
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        lock(&self.connection).disconnect();
    }
}

/// A socket on a free port that can reach `peer`, and only this machine if `peer` is on it.
fn bind_for(peer: SocketAddr) -> Result<UdpSocket> {
    let own: IpAddr = match peer.ip() {
        address if address.is_loopback() => address,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    UdpSocket::bind((own, 0)).context("cannot open a socket")
}

fn receive_for_ever(
    socket: &UdpSocket,
    connection: &Mutex<Connection>,
    events: &Sender<Event>,
) -> Result<()> {
    let mut buffer = [0; 2048];
    loop {
        lock(connection).run_timers()?;
        match socket.recv_from(&mut buffer) {
            Ok((length, from)) => {
                for event in lock(connection).receive(&buffer[..length], from)? {
                    let _ = events.send(event);
                }
            }
            Err(error) if is_harmless(error.kind()) => {}
            Err(error) => return Err(error).context("cannot receive"),
        }
    }
}

/// Windows reports a closed port on the other side as a reset.
fn is_harmless(kind: ErrorKind) -> bool {
    use ErrorKind::{ConnectionReset, Interrupted, TimedOut, WouldBlock};
    matches!(kind, WouldBlock | TimedOut | Interrupted | ConnectionReset)
}

fn lock(connection: &Mutex<Connection>) -> MutexGuard<'_, Connection> {
    connection.lock().unwrap_or_else(PoisonError::into_inner)
}
