//! The command line.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use crate::faults::{Fault, PLANTED};

/// A small Asheron's Call client to try acreplay with. Escape logs off.
///
/// It sends hook and state probes to the address in ACREPLAY_PROBE.
#[derive(clap::Parser)]
#[command(name = "example-client")]
pub(crate) struct Options {
    /// The server's IP address
    #[arg(long, env = "ACREPLAY_HOST", default_value = "127.0.0.1")]
    pub(crate) host: IpAddr,
    /// The first of the server's two ports
    #[arg(long, env = "ACREPLAY_PORT", value_parser = clap::value_parser!(u16).range(1..65535))]
    pub(crate) port: u16,
    /// Write the time that each frame takes to this CSV file
    #[arg(long, env = "ACREPLAY_FRAME_TIMES", value_name = "FILE")]
    pub(crate) frame_times: Option<PathBuf>,
    /// Open no window and draw nothing
    #[arg(long)]
    pub(crate) blind: bool,
    /// Plant a fault. May be repeated
    #[arg(long = "fault", value_name = "FAULT", value_delimiter = ',')]
    pub(crate) faults: Vec<Fault>,
    /// Save a picture this many seconds after first leaving portal space. May be repeated
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "blind")]
    pub(crate) screenshot_at: Vec<Duration>,
    /// The folder for those pictures
    #[arg(long, env = "ACREPLAY_SCREENSHOTS", value_name = "DIR", default_value = ".")]
    pub(crate) screenshots: PathBuf,
    /// Log off this many seconds after first leaving portal space
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(crate) log_off_at: Option<Duration>,
    /// Give up if the player is not described this many seconds after asking to enter the world
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "110")]
    pub(crate) enter_limit: Duration,
    /// Print a line for each object that is created and each script that is played
    #[arg(short, long)]
    pub(crate) verbose: bool,
}

impl Options {
    pub(crate) fn has(&self, fault: Fault) -> bool {
        self.faults.contains(&fault) || PLANTED.contains(&fault)
    }
}

fn seconds(text: &str) -> anyhow::Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}
