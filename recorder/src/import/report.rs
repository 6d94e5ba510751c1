//! What an import has to tell its user.

use std::fmt::Display;
use std::path::PathBuf;

use acreplay_db::Micros;
use acreplay_protocol::Totals;

use super::files::CaptureFile;
use super::timeline::Timeline;
use super::{ClientSeen, Contents};

/// How many clients an error lists.
const CLIENTS_SHOWN: usize = 20;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    /// With a sentence for each file on what it held.
    #[error("no game traffic found: {}", .0.join("\n"))]
    NoGameTraffic(Vec<String>),
    #[error("the capture holds more than one client:{}", list(.0))]
    SeveralClients(Vec<ClientSeen>),
    #[error("the capture holds no such client, only:{}", list(.0))]
    NoSuchClient(Vec<ClientSeen>),
    /// Two files that are not of the same play, the earlier first.
    #[error(
        "{} and {} are unrelated captures: the second neither continues a connection of the first \
         nor holds the same traffic. Import each on its own",
        .0.display(), .1.display()
    )]
    Unrelated(PathBuf, PathBuf),
    #[error(transparent)]
    Session(#[from] acreplay_db::Error),
}

fn list(clients: &[ClientSeen]) -> String {
    let lines = clients.iter().take(CLIENTS_SHOWN).map(|client| format!("\n  {client}"));
    let more = clients.len().saturating_sub(CLIENTS_SHOWN);
    lines.chain((more > 0).then(|| format!("\n  and {more} more"))).collect()
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportReport {
    /// Earliest first.
    pub files: Vec<(PathBuf, Contents)>,
    /// Every client address in the captures, imported or not.
    pub clients: Vec<ClientSeen>,
    pub duration: Micros,
    pub totals: Totals,
    /// Further captures of a datagram, which were left out.
    pub captured_twice: u64,
    pub warnings: Vec<String>,
    /// Those of the warnings that say where a file stopped being readable.
    #[doc(hidden)]
    pub tears: Vec<String>,
}

impl ImportReport {
    /// The part of `totals` that the session keeps.
    pub fn stored_totals(&self) -> acreplay_db::Totals {
        crate::recorder::stored_totals(&self.totals)
    }

    /// How many packets were left out for being another program's, or another client's.
    pub fn other_traffic(&self) -> u64 {
        let packets: u64 = self.files.iter().map(|(_, contents)| contents.whole_packets()).sum();
        let stored = self.totals.client.datagrams + self.totals.server.datagrams;
        packets.saturating_sub(self.captured_twice + stored)
    }
}

/// What a file without game traffic held, and what may explain that.
pub(super) fn held(file: &CaptureFile) -> String {
    let encrypted = (file.frames.contents.encrypted_wifi > 0).then(|| {
        "encrypted Wi-Fi cannot be read: capture on the player's machine without monitor mode, or \
         decrypt the file first"
            .to_owned()
    });
    let causes: String = losses(file).chain(encrypted).map(|loss| format!("; {loss}")).collect();
    format!("{} holds {}{causes}", file.path.display(), file.frames.contents)
}

fn losses(file: &CaptureFile) -> impl Iterator<Item = String> {
    let cut_short = "UDP datagrams were cut short when captured (raise the snap length)";
    file.tear().into_iter().chain(counted(file.frames.contents.cut_short, cut_short))
}

fn counted(count: u64, what: impl Display) -> Option<String> {
    (count > 0).then(|| format!("{count} {what}"))
}

/// A warning, if the captures hold one direction only.
pub(super) fn one_direction(totals: &Totals) -> Option<String> {
    let (sender, missing) = match (totals.client.datagrams, totals.server.datagrams) {
        (0, _) => ("server", "the player's own movement and actions are missing"),
        (_, 0) => ("client", "there is no world to replay"),
        _ => return None,
    };
    Some(format!(
        "the capture holds one direction only, from the {sender}, so {missing}; check its filter"
    ))
}

/// They name a file without its folder, because the session keeps them and may be passed on.
pub(super) fn file_warnings(files: &[CaptureFile], timeline: &Timeline) -> Vec<String> {
    let mut warnings = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let contents = &file.frames.contents;
        let no_game =
            (contents.game_datagrams == 0).then(|| format!("no game traffic in {contents}"));
        let unsupported = contents.unsupported().map(|packets| format!("skipped {packets}"));
        let timeless = "UDP datagrams have no time of their own, so the replay's pace is wrong";
        let kinds = [(&timeline.jumps, "later jumps"), (&timeline.silences, "later gaps")];
        let jump = kinds.into_iter().filter_map(|(jumps, later)| {
            let first = jumps.first.as_ref().filter(|jump| jump.file == index)?;
            let more = counted(jumps.count - 1, later);
            Some(
                more.map_or(first.to_string(), |more| format!("{first}; {more} are treated alike")),
            )
        });
        let all = losses(file).chain(no_game).chain(unsupported);
        let all = all.chain(counted(contents.without_time, timeless)).chain(jump);
        let name = file.path.file_name().unwrap_or_default().display();
        warnings.extend(all.map(|warning| format!("{name}: {warning}")));
    }
    warnings
}
