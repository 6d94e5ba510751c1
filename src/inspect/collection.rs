//! What `sql` and `export` say while they read a folder, an archive or a capture.

use acreplay_traces::{Collection, FileCounts, Progress};

use crate::interrupt::Scratch;
use crate::{print, progress};

/// Runs `work` with a bar, and prints each warning as it comes.
pub(super) fn read<T>(
    collection: &Collection,
    work: impl FnOnce(&mut dyn FnMut(Progress<'_>)) -> T,
) -> T {
    let (_scratch, bar) = (Scratch::for_libraries(), progress::bar("Reading", collection.size()));
    work(&mut |progress| match progress {
        Progress::Bytes(done) => bar.set_position(done),
        Progress::Warning(sentence) => print::warning(sentence),
        Progress::Caveat(caveat) => print::note(caveat),
    })
}

/// Such as `998 files read; 1 bad file skipped; 1 without game traffic skipped (notes.txt)`.
pub(super) fn describe(counts: &FileCounts) -> String {
    let FileCounts { read, done_before, without_traffic, bad, examples } = counts;
    let files = |count: u64| if count == 1 { "file" } else { "files" };
    let more = if *without_traffic > examples.len() as u64 { ", ..." } else { "" };
    let others = [
        (done_before, "done before".to_owned()),
        (bad, format!("bad {} skipped", files(*bad))),
        (without_traffic, format!("without game traffic skipped ({}{more})", examples.join(", "))),
    ];
    let others = others.iter().filter(|it| *it.0 > 0).map(|it| format!("; {} {}", it.0, it.1));
    format!("{read} {} read{}", files(*read), others.collect::<String>())
}
