//! Capture files to a session, in one pass and in bounded memory.

mod clients;
mod compression;
mod container;
mod dereth;
mod duplicates;
mod files;
mod fragments;
mod holtburger;
mod link;
mod network;
mod related;
mod relay;
mod report;
mod sift;
mod timeline;

use std::path::Path;

use self::clients::Clients;
pub use self::clients::{ClientAddress, ClientSeen};
use self::duplicates::Duplicates;
use self::files::Files;
pub use self::network::Contents;
use self::related::Relations;
use self::relay::Relay;
pub use self::report::{ImportError, ImportReport};
use self::sift::Sifter;
use self::timeline::Timeline;
use crate::recorder::traffic_warnings;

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
    let (mut duplicates, mut timeline) = (Duplicates::default(), Timeline::default());
    let mut relations = Relations::new(captures.len());
    let (mut read, mut captured_twice) = (0, 0);
    let ledger = std::thread::scope(|scope| {
        let mut relay = None;
        while let Some((route, captured)) = sifter.next(|| {
            read += 1;
            if read % PROGRESS_STEP == 0 {
                progress(files.bytes_read());
            }
            files.next()
        }) {
            files.files[captured.file].frames.contents.game_datagrams += 1;
            let (route, is_first) = match clients.wants(route.client) {
                true => duplicates.check(captured.time, route, &captured.bytes),
                false => (route, true),
            };
            if !clients.admit(route, &captured.bytes) {
                continue;
            }
            relations.note(route, &captured);
            if !is_first {
                captured_twice += 1;
                continue;
            }
            let relay = relay.get_or_insert_with(|| Relay::start(scope, session, captured.time));
            if !relay.record(timeline.place(captured.time, captured.file), route, captured.bytes) {
                break;
            }
        }
        relay.map(Relay::finish).transpose()
    })?;

    let (files, seen) = (files.files, clients.seen());
    let ledger = match ledger {
        _ if clients.several => return Err(ImportError::SeveralClients(seen)),
        Some(ledger) => ledger,
        None if !seen.is_empty() => return Err(ImportError::NoSuchClient(seen)),
        None => return Err(ImportError::NoGameTraffic(files.iter().map(report::held).collect())),
    };
    let spans: Vec<_> = files.iter().map(|file| file.span()).collect();
    if let Some((first, second)) = relations.unrelated(&spans) {
        return Err(ImportError::Unrelated(files[first].path.clone(), files[second].path.clone()));
    }
    let mut warnings = report::file_warnings(&files, &timeline);
    warnings.extend(report::one_direction(ledger.totals()));
    warnings.extend(traffic_warnings(ledger.totals()));
    Ok(ImportReport {
        totals: ledger.finish(&warnings)?,
        tears: files.iter().filter_map(|file| file.tear()).collect(),
        files: files.into_iter().map(|file| (file.path, file.frames.contents)).collect(),
        clients: seen,
        duration: timeline.now(),
        captured_twice,
        warnings,
    })
}
