//! Capture files to a session, in one pass and in bounded memory.

mod clients;
mod container;
mod files;
mod holtburger;
mod network;
mod report;
mod sift;
mod timeline;

use std::path::Path;

use acreplay_db::{NewSession, SessionWriter, Source};

use self::clients::Clients;
pub use self::clients::{ClientAddress, ClientSeen};
use self::files::Files;
pub use self::network::Contents;
pub use self::report::{ImportError, ImportReport};
use self::sift::Sifter;
use self::timeline::{Timeline, Twins};
use crate::recorder::{Recorder, traffic_warnings};

/// Progress is reported once in this many UDP datagrams.
const PROGRESS_STEP: u64 = 4096;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Whose traffic to take. If empty, the captures must hold one client only.
    pub clients: Vec<ClientAddress>,
}

/// Writes the game traffic of `captures` to a new session. `progress` is given the number of their
/// bytes read so far. After an error the caller removes what there is of `session`.
pub fn import(
    captures: &[impl AsRef<Path>],
    session: &Path,
    options: &ImportOptions,
    mut progress: impl FnMut(u64),
) -> Result<ImportReport, ImportError> {
    let _span = tracing::info_span!("import").entered();
    let mut files = Files::open(captures)?;
    let (mut sifter, mut clients) = (Sifter::default(), Clients::new(&options.clients));
    let (mut twins, mut timeline) = (Twins::default(), Timeline::default());
    let (mut read, mut captured_twice) = (0, 0);
    let mut recorder = None;
    while let Some((route, captured)) = sifter.next(|| {
        read += 1;
        if read % PROGRESS_STEP == 0 {
            progress(files.bytes_read());
        }
        files.next()
    }) {
        files.files[captured.file].contents.game_datagrams += 1;
        if !clients.admit(route, &captured.bytes) {
            continue;
        }
        if !twins.is_first(captured.time, route, &captured.bytes) {
            captured_twice += 1;
            continue;
        }
        let recorder = match &mut recorder {
            Some(recorder) => recorder,
            None => {
                let new = NewSession::new(Source::Capture, captured.time);
                recorder.insert(Recorder::new(SessionWriter::create(session, &new)?))
            }
        };
        recorder.record(timeline.place(captured.time, captured.file), route, &captured.bytes)?;
    }

    let (files, seen) = (files.files, clients.seen());
    let mut recorder = match recorder {
        _ if clients.several => return Err(ImportError::SeveralClients(seen)),
        Some(recorder) => recorder,
        None if !seen.is_empty() => return Err(ImportError::NoSuchClient(seen)),
        None => return Err(ImportError::NoGameTraffic(files.iter().map(report::held).collect())),
    };
    recorder.stop_waiting()?;
    let mut warnings = report::file_warnings(&files, &timeline);
    warnings.extend(traffic_warnings(recorder.totals()));
    Ok(ImportReport {
        totals: recorder.finish(&warnings)?,
        files: files.into_iter().map(|file| (file.path, file.contents)).collect(),
        clients: seen,
        duration: timeline.now(),
        captured_twice,
        warnings,
    })
}
