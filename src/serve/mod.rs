//! Playing a session to another client.

pub(crate) mod command;
mod console;
pub(crate) mod driving;
pub(crate) mod preset;
pub(crate) mod trial;

pub(crate) use self::command::duration;
