//! `render --save`: keeping pictures in the session, for `diff` and `bisect` to compare with.

use acreplay_compare::diff::{Shot, Side};
use acreplay_db::{PictureWriter, StoredPicture};
use acreplay_pictures::FrameRenderer;
use acreplay_render::{Backend, Options};
use acreplay_replayer::Replayer;
use acreplay_sim::FrameNumber;
use anyhow::{Result, ensure};
use serde::Serialize;

use crate::{print, progress};

/// Pictures that are drawn and not yet in the session.
pub(super) struct Keeping {
    pictures: PictureWriter,
    count: usize,
}

#[derive(Serialize, derive_more::Display)]
#[display("Saved {pictures} picture{} in the session, with run {run:?}", if *pictures == 1 { "" } else { "s" })]
pub(super) struct Kept {
    pictures: usize,
    /// The stored run that they show.
    run: String,
}

impl Keeping {
    /// They are drawn as `diff` will draw them: with their regions, and without a caption.
    pub(super) fn draw(
        replayer: &Replayer,
        frames: &[FrameNumber],
        options: Options,
        backend: Backend,
    ) -> Result<Self> {
        let (count, limit) = (frames.len(), StoredPicture::LIMIT);
        ensure!(
            count <= limit,
            "that is {count} pictures, and --save keeps at most {limit}; shorten --range or raise \
             --every"
        );
        let mut pictures = replayer.session().add_pictures()?;
        let (mut renderer, mut replay) = (FrameRenderer::new(replayer, backend)?, replayer.start());
        let bar = progress::bar("Saving", count as u64);
        for shot in bar.wrap_iter(frames.iter().map(|frame| Shot::new(*frame, options))) {
            pictures.add(
                &shot.to_string(),
                &shot.take_to_keep(&mut renderer, &mut replay)?.to_png()?,
            )?;
        }
        Ok(Self { pictures, count })
    }

    pub(super) fn finish(self, replayer: &Replayer) -> Result<Kept> {
        let runs = replayer.session().runs()?.len();
        let run = Side::store(replayer, "modelled")?;
        if replayer.session().runs()?.len() > runs {
            print::note(format!(
                "no stored run was this replay, so it is now run {:?}, whose settings later \
                 commands default to",
                run.name
            ));
        }
        self.pictures.finish(run.id)?;
        Ok(Kept { pictures: self.count, run: run.name })
    }
}
