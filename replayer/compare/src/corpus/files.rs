//! Whether the files of a row are what the manifest says.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::Problem;
use super::row::Row;
use super::words::{Kind, Source};
use crate::image::{Area, Image, Regions};

pub(super) fn problems(row: &Row, images: &Path) -> Vec<Problem> {
    let session = row.session.as_ref().map(|(session, _)| images.join(session));
    let session = session.filter(|path| !path.is_file());
    let problems = [
        capture(row, &images.join(&row.file)).err(),
        row.mask.as_ref().and_then(|it| Some(("mask", mask(row, &images.join(it)).err()?))),
        session.map(|path| ("session", format!("there is no {}", path.display()))),
    ];
    let problem = |(column, message)| Problem::new(row.line, Some(column), message);
    problems.into_iter().flatten().map(problem).collect()
}

/// Fails unless the mask fits the viewport, and leaves out some pixels but not all.
fn mask(row: &Row, path: &Path) -> Result<(), String> {
    if !path.is_file() {
        return Err(format!("there is no {}", path.display()));
    }
    let mask = Area::Mask(Image::read(path).map_err(|error| error.to_string())?);
    let ignored = Regions::whole(row.viewport, "picture").ignore(&mask);
    ignored.map_err(|error| format!("{}: {error}", path.display()))
}

/// Fails with a column and a message.
fn capture(row: &Row, path: &Path) -> Result<(), (&'static str, String)> {
    let _span = tracing::info_span!("hash capture").entered();
    let (shown, mut hash) = (path.display(), Sha256::new());
    let unreadable = |cause: io::Error| ("file", format!("cannot read {shown}: {cause}"));
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(("file", format!("{shown} is not a file")));
    }
    io::copy(&mut File::open(path).map_err(unreadable)?, &mut hash).map_err(unreadable)?;
    let hash = format!("{:x}", hash.finalize());
    if hash != row.sha256 {
        return Err(("sha256", format!("{shown} has the hash {hash}")));
    }
    if !is_png(path) {
        return Ok(());
    }
    let decoder = png::Decoder::new(BufReader::new(File::open(path).map_err(unreadable)?));
    let png =
        decoder.read_info().map_err(|why| ("file", format!("{shown} is not a PNG: {why}")))?;
    let info = png.info();
    let is_ours = info.utf8_text.iter().any(|it| match it.keyword.as_str() {
        "Software" => it.get_text().is_ok_and(|text| text.starts_with("acreplay")),
        keyword => keyword == "Camera preset",
    });
    let kind = if info.is_animated() { Kind::Clip } else { Kind::Still };
    if info.size() != (row.viewport.width(), row.viewport.height()) {
        Err(("viewport", format!("{shown} is {}x{}", info.width, info.height)))
    } else if kind != row.kind {
        Err(("kind", format!("{shown} is a {kind}")))
    } else if is_ours && row.source == Source::Original {
        Err(("source", format!("{shown} was drawn by acreplay, not by the original client")))
    } else {
        Ok(())
    }
}

pub(super) fn is_png(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["png", "apng"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
