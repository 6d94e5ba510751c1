//! The session file: one SQLite database of datagrams, clock syncs, runs and packed content.
//!
//! [`SessionWriter`] records one, [`Session`] reads one, [`RunWriter`] adds a run to one.
//! `docs/session-format.md` describes the bytes.

mod chunk;
mod codec;
mod compact;
mod error;
mod facts;
mod file;
mod losses;
mod network;
mod pack;
mod picture;
mod run;
mod run_writer;
mod session;
mod stream;
mod traffic;
mod verify;
mod writer;

pub use compact::{compact, compact_editing, set_outcome};
pub use error::{Error, ErrorKind, Result};
pub use facts::{BySender, Checksums, Facts, NewSession, Outcome, Source, Totals};
pub use file::{FORMAT_VERSION, ensure_can_record, ensure_not_recording, remove_side_files};
pub use losses::{Gap, Losses};
pub use picture::{PictureWriter, StoredPicture};
pub use run::{
    ContentFile, Event, FrameValues, HookSpan, NewRun, RecordUse, Run, RunId, RunOutcome, RunSource,
};
pub use run_writer::RunWriter;
pub use session::Session;
pub use stream::Items;
pub use traffic::{ClockSync, Datagram, Micros, Sender, UnixMicros};
pub use verify::Verification;
pub use writer::SessionWriter;
