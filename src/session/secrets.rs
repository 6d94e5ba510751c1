//! What the commands do about credentials that an earlier release stored.

use std::path::Path;

use acreplay_db::Session;
use acreplay_recorder::StoredSecrets;
use anyhow::Result;

use crate::print;

/// For a command that copies traffic: the session, read with its stored credentials masked.
pub(crate) fn without_secrets(session: Session) -> Result<Session> {
    let secrets = StoredSecrets::find(&session)?;
    let Some(found) = describe(session.path(), &secrets) else { return Ok(session) };
    let removal = how_to_remove(session.path());
    print::warning(format!("{found}. The output goes without that; {removal}"));
    Ok(session.editing(move |datagram| secrets.remove_from(datagram)))
}

/// `None` if there are none.
pub(super) fn describe(session: &Path, secrets: &StoredSecrets) -> Option<String> {
    let (first, count) = (secrets.datagrams().first()?, secrets.datagrams().len());
    let more = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
    Some(format!(
        "{} holds a password or an account name that an earlier release stored, in datagram \
         {first}{more}",
        session.display()
    ))
}

pub(super) fn how_to_remove(session: &Path) -> String {
    let name = session.display().to_string();
    let name = if name.contains(' ') { format!("\"{name}\"") } else { name };
    format!("`acreplay compact {name}` removes it from the session")
}
