//! MP4 through the user's ffmpeg.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use acreplay_render::{Metadata, Pixels, Size};
use acreplay_sim::FrameNumber;
use anyhow::{Context, Result, anyhow, bail};

const FILTERS: [&str; 4] = [
    // yuv420p, the one pixel format that every player shows, needs even sides.
    "pad=ceil(iw/2)*2:ceil(ih/2)*2",
    // ffmpeg would convert with the BT.601 matrix, and a player would guess one from the size.
    "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_inp",
    "format=yuv420p",
    // The tags. Our pixels are sRGB, and the conversion keeps their transfer curve.
    "setparams=colorspace=bt709:range=tv:color_primaries=bt709:color_trc=iec61966-2-1",
];

pub(super) struct Video {
    ffmpeg: Child,
    /// Its stderr. A pipe that nobody reads meanwhile could fill up and stall it.
    log: File,
}

impl Video {
    /// Each picture lasts for `hold` frames.
    pub(super) fn start(path: &Path, size: Size, hold: u16, metadata: Metadata) -> Result<Self> {
        let log = tempfile::tempfile().context("cannot make a temporary file")?;
        let lines: Vec<_> = metadata.iter().map(|(key, text)| format!("{key}: {text}")).collect();
        let started = Command::new("ffmpeg")
            .args(["-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgba"])
            .args(["-video_size", &size.to_string()])
            .args(["-framerate", &format!("{}/{hold}", FrameNumber::PER_SECOND), "-i", "-"])
            .args(["-vf", &FILTERS.join(",")])
            .args(["-metadata", &format!("comment={}", lines.join("\n"))])
            .args(["-movflags", "+faststart+write_colr", "-f", "mp4"])
            .arg(std::path::absolute(path)?)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log.try_clone()?)
            .spawn();
        match started {
            Ok(ffmpeg) => Ok(Self { ffmpeg, log }),
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "an MP4 needs ffmpeg, which is not on the PATH. Install it, or write an .apng instead"
            ),
            Err(error) => Err(error).context("cannot start ffmpeg"),
        }
    }

    pub(super) fn push(&mut self, pixels: &Pixels) -> Result<()> {
        let written = self.ffmpeg.stdin.as_mut().map(|pipe| pipe.write_all(pixels.rgba()));
        if matches!(written, Some(Ok(()))) {
            return Ok(());
        }
        // Passed on as it is, the broken pipe would count as our own stdout closing.
        self.wait()?;
        Err(anyhow!("ffmpeg stopped reading pictures"))
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.wait()
    }

    fn wait(&mut self) -> Result<()> {
        let status = self.ffmpeg.wait()?;
        if !status.success() {
            let mut said = Vec::new();
            self.log.rewind().and_then(|()| self.log.read_to_end(&mut said))?;
            bail!("ffmpeg failed ({status}): {}", String::from_utf8_lossy(&said).trim());
        }
        Ok(())
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        // After an error elsewhere, it must let go of the draft before that is removed.
        let _ = self.ffmpeg.kill();
        let _ = self.ffmpeg.wait();
    }
}
