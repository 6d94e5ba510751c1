//! Turns game traffic into sessions.
//!
//! [`import`] takes it from capture files, a [`Proxy`] from a live game, and a [`Recorder`] from
//! anywhere else. All three keep credentials off the disk, through the same redactor.
//!
//! What another client says it did becomes an observed run: through an [`Observer`] while it runs,
//! or through [`Logs`] afterwards.

mod import;
mod ledger;
mod loss;
mod observe;
mod proxy;
mod recorder;
mod redact;
mod udp;

pub use import::{
    ClientAddress, ClientSeen, Contents, ImportError, ImportOptions, ImportReport, import,
};
pub use loss::{decoder_for, losses_of};
pub use observe::{Alignment, LogError, LogKind, Logs, Observer, ProbeListener, cdb_script};
#[doc(hidden)]
pub use observe::{ClientState, ClientStates, ProbedObject, StatesError};
pub use proxy::{Proxy, ProxyError, ProxyStatus, Recorded, Recording};
pub use recorder::{Recorder, recount, route_of};
pub use redact::StoredSecrets;
#[doc(hidden)]
pub use redact::redact_message;
#[doc(hidden)]
pub use udp::bind as bind_udp;
pub use udp::bind_port_pair;
