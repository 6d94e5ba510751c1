//! Commands about a session file itself.

pub(crate) mod compact;
pub(crate) mod info;
pub(crate) mod scenario;
mod secrets;
pub(crate) mod verify;

pub(crate) use self::secrets::without_secrets;
