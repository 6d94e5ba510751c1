//! The generated capture and sessions.

use std::fmt;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use acreplay_db::Session;
use acreplay_replayer::{Choices, Replayer};
use acreplay_sim::{FrameNumber, Gauges};
use anyhow::{Context, Result, ensure};

use crate::measure::Program;

const PCAP_HEADER: usize = 24;
const RECORD_HEADER: usize = 16;

/// Repeats a capture, each lap after the last, until it has `bytes`. Returns the number of laps.
pub(crate) fn repeat(capture: &Path, bytes: u64, to: &Path) -> Result<u64> {
    let mut pcap = std::fs::read(capture)?;
    ensure!(pcap.starts_with(&[0xD4, 0xC3, 0xB2, 0xA1]), "it must be a little-endian pcap");
    let word =
        |pcap: &[u8], at: usize| pcap.get(at..)?.first_chunk().map(|it| u32::from_le_bytes(*it));
    let next = |at: &usize| Some(at + RECORD_HEADER + word(&pcap, at + 8)? as usize);
    let records = std::iter::successors(Some(PCAP_HEADER), next);
    let records: Vec<(usize, u32)> = records.map_while(|at| Some((at, word(&pcap, at)?))).collect();
    let (first, last) = records.first().zip(records.last()).context("it has no packets")?;
    let (length, laps) = (last.1 - first.1 + 2, bytes.div_ceil(pcap.len() as u64));

    let mut out = BufWriter::new(File::create(to)?);
    out.write_all(&pcap[..PCAP_HEADER])?;
    for lap in 0..laps as u32 {
        for (at, second) in &records {
            pcap[*at..at + 4].copy_from_slice(&(second + lap * length).to_le_bytes());
        }
        out.write_all(&pcap[PCAP_HEADER..])?;
    }
    out.into_inner()?.sync_all()?;
    Ok(laps)
}

/// A folder with several copies of the fixtures, which alone are too quick to time.
pub(crate) fn suite(fixtures: &Path, copies: u32, folder: &Path) -> Result<PathBuf> {
    let suite = folder.join("suite");
    for copy in (0..copies).map(|number| suite.join(number.to_string())) {
        std::fs::create_dir_all(&copy)?;
        for file in fixtures.read_dir()? {
            let file = file?;
            if file.file_type()?.is_file() {
                std::fs::copy(file.path(), copy.join(file.file_name()))?;
            }
        }
    }
    Ok(suite)
}

/// A square full of people and swirling portals. A tenth of the people walk to and fro, and each of
/// those has a spell cast on them every half minute.
pub(crate) struct Crowd {
    pub(crate) session: PathBuf,
    pub(crate) seconds: u64,
}

impl Crowd {
    pub(crate) fn record(objects: u64, seconds: u64, folder: &Path) -> Result<Self> {
        let scenario = Self::scenario(objects, seconds, folder)?;
        let session = scenario.with_extension("acr");
        Program::new("acreplay scenario {} -o {} --force", &[&scenario, &session]).output()?;
        Ok(Self { session, seconds })
    }

    pub(crate) fn scenario(objects: u64, seconds: u64, folder: &Path) -> Result<PathBuf> {
        let (portals, walkers) = (objects / 9, objects / 10);
        let standing = objects - portals - walkers;
        // The same ground for any number, all of it within sight of the player.
        let group = |name: &str, count: u64, kind: &str| {
            let spacing = 40.0 / (count as f64).sqrt();
            format!(
                "[[object]]\nname = '{name}'\ncount = {count}\nspacing = {spacing}\n{kind}\n\
                 position = {{ x = 76, y = 76 }}\n"
            )
        };
        let person = "kind = 'creature'\nsetup = 'figure'\nmotion_table = 'figure-motions'";
        let step = |at: &str, what: &str| {
            format!("[[step]]\nobject = 'Walker'\nat = '{at}'\nevery = '30s'\n{what}\n")
        };
        let text = [
            format!("length = '{seconds}s'\n[player]\n"),
            "position = { landblock = 0xA9B4, x = 96, y = 96 }\n".to_owned(),
            group("Portal", portals, "setup = 'portal'"),
            group("Bystander", standing, person),
            group("Walker", walkers, person),
            step("1s", "do = 'run'\nto = { x = 90, y = 96 }"),
            step("16s", "do = 'run'\nto = { x = 110, y = 96 }"),
            step("10s", "do = 'play'\nscript = 'heal'"),
        ];
        let scenario = folder.join(format!("{objects}-{seconds}.scenario.toml"));
        std::fs::write(&scenario, text.concat())?;
        Ok(scenario)
    }

    pub(crate) fn replay(&self) -> Program {
        Program::new("acreplay replay {}", &[&self.session])
    }

    /// The least that is alive at any whole second after the portals have filled.
    pub(crate) fn load(&self) -> Result<Load> {
        let mut replay = Replayer::new(Session::open(&self.session)?, &Choices::default())?.start();
        let mut least = [usize::MAX; 3];
        for second in 5..self.seconds {
            let Gauges { objects, emitters, particles, .. } =
                replay.run_to(FrameNumber(second * FrameNumber::PER_SECOND))?.gauges();
            least = [0, 1, 2].map(|which| least[which].min([objects, emitters, particles][which]));
        }
        Ok(Load(least))
    }
}

pub(crate) struct Load([usize; 3]);

impl fmt::Display for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [objects, emitters, particles] = self.0;
        write!(f, "{objects} objects, {emitters} emitters, {particles} particles")
    }
}
