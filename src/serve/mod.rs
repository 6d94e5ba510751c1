//! Playing a session to another client.

pub(crate) mod command;
mod console;

pub(crate) use self::command::duration;
