//! Finds and stops every process that a client started, such as the game behind a wrapper script.
//!
//! A process group would take the terminal and Ctrl-C away from the client or from us. So the
//! client gets a variable of its own, which its children inherit and keep when they are orphaned.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::process::Command;

use sysinfo::{
    Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind,
};

pub(crate) struct Family {
    /// As `NAME=VALUE`.
    mark: OsString,
    /// With their start times, because an id can be used again.
    members: BTreeSet<(Pid, u64)>,
    system: System,
}

impl Family {
    /// Marks the process that `command` will start.
    pub(crate) fn of(command: &mut Command) -> Self {
        // The number is in the name, so that a client of a client has both marks.
        let name = format!("ACREPLAY_CLIENT_{:016X}", RandomState::new().hash_one(()));
        command.env(&name, "1");
        Self { mark: format!("{name}=1").into(), members: BTreeSet::new(), system: System::new() }
    }

    /// Looks for members. `client` is the id of the first, while that is running.
    pub(crate) fn search(&mut self, client: Option<u32>) {
        let basics = ProcessRefreshKind::nothing().without_tasks();
        self.system.refresh_processes_specifics(ProcessesToUpdate::All, true, basics);
        let ours = self.system.process(Pid::from_u32(std::process::id()));
        let since = ours.map_or(0, Process::start_time);
        let newer = self.system.processes().values().filter(|it| it.start_time() >= since);
        let newer: Vec<Pid> = newer.map(Process::pid).collect();
        let variables = basics.with_environ(UpdateKind::OnlyIfNotSet);
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&newer), true, variables);

        // A child whose variables were cleared is known by its parent.
        let is_member = |it: &Process, members: &BTreeSet<_>| {
            let parent = it.parent().and_then(|parent| self.system.process(parent));
            let parent = parent.filter(|parent| parent.start_time() <= it.start_time());
            Some(it.pid().as_u32()) == client
                || it.environ().contains(&self.mark)
                || parent.is_some_and(|parent| members.contains(&identity(parent)))
        };
        let newer = || newer.iter().filter_map(|pid| self.system.process(*pid));
        while let Some(found) =
            newer().find(|it| !self.members.contains(&identity(it)) && is_member(it, &self.members))
        {
            self.members.insert(identity(found));
        }
    }

    /// Windows has only [`Signal::Kill`].
    pub(crate) fn signal(&self, signal: Signal) {
        self.found().for_each(|it| _ = it.kill_with(signal));
    }

    /// Those that the last search found running.
    pub(crate) fn ids(&self) -> Vec<u32> {
        self.found()
            .filter(|it| it.status() != ProcessStatus::Zombie)
            .map(|it| it.pid().as_u32())
            .collect()
    }

    fn found(&self) -> impl Iterator<Item = &Process> {
        self.system.processes().values().filter(|it| self.members.contains(&identity(it)))
    }
}

fn identity(process: &Process) -> (Pid, u64) {
    (process.pid(), process.start_time())
}
