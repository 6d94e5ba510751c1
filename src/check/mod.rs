//! Commands that hold fixtures and reference images to what is expected.

#[expect(clippy::module_inception, reason = "one file per command")]
pub(crate) mod check;
mod client;
pub(crate) mod corpus;

use std::fmt::Display;

use anyhow::Result;
use serde::Serialize;

use crate::{Verdict, print};

/// A closed pipe does not turn a failure into a pass.
fn report(report: &(impl Display + Serialize), json: bool, passes: bool) -> Result<Verdict> {
    let printed = print::either(json, report, report);
    if passes { Ok(printed.map(|()| Verdict::Fine)?) } else { Ok(Verdict::Failed) }
}
