//! The socket to the library inside the client.

use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use acreplay_preload::wire::{Bytes, Grant, Idle, Report};
use nix::sys::socket::{getsockopt, sockopt};

use super::picture::Picture;

/// How soon a silent client lets us look at the limits and at Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(100);
const LONGEST_PICTURE: Duration = Duration::from_secs(30);
const LONGEST_SIDE: u32 = 8192;

pub(super) struct Connection(UnixStream);

pub(super) enum Heard {
    Idle(Idle),
    Picture(Picture),
    Nothing,
    /// The process has ended, or has become another program.
    End,
}

impl Connection {
    pub(super) fn new(stream: UnixStream) -> io::Result<Self> {
        stream.set_read_timeout(Some(PATIENCE))?;
        Ok(Self(stream))
    }

    pub(super) fn process(&self) -> u32 {
        getsockopt(&self.0, sockopt::PeerCredentials).map_or(0, |it| it.pid().cast_unsigned())
    }

    /// A failure shows as the end, in what is heard next.
    pub(super) fn send(&mut self, grant: Grant) {
        let _ = self.0.write_all(&grant.encode());
    }

    pub(super) fn receive(&mut self) -> Heard {
        // A report is written in one piece, so a timeout never leaves half of one read.
        let mut report: Bytes = [0; _];
        match self.0.read_exact(&mut report).map(|()| Report::decode(&report)) {
            Ok(Some(Report::Idle(idle))) => Heard::Idle(idle),
            Ok(Some(Report::Picture { width, height, layout }))
                if width.max(height) <= LONGEST_SIDE =>
            {
                let pixels = self.pixels(u64::from(width) * u64::from(height) * 4);
                pixels.map_or(Heard::End, |pixels| {
                    Heard::Picture(Picture { width, height, layout, pixels })
                })
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => Heard::Nothing,
            _ => Heard::End,
        }
    }

    fn pixels(&mut self, length: u64) -> io::Result<Vec<u8>> {
        let mut pixels = Vec::new();
        self.0.set_read_timeout(Some(LONGEST_PICTURE))?;
        (&self.0).take(length).read_to_end(&mut pixels)?;
        self.0.set_read_timeout(Some(PATIENCE))?;
        if pixels.len() as u64 == length {
            Ok(pixels)
        } else {
            Err(ErrorKind::UnexpectedEof.into())
        }
    }
}
