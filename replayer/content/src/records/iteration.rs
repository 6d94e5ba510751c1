//! The record that says which patches a file has had.

use serde::Serialize;

use crate::RecordId;
use crate::codec::{Codec, Layout, Step, fields, layout};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Iteration {
    /// Always [`RecordId::ITERATION`]; not stored.
    pub id: RecordId,
    pub total: i32,
    pub runs: Vec<IterationRun>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct IterationRun {
    /// Minus the number of iterations in the run.
    pub run: i32,
    pub first: i32,
}
layout!(IterationRun: run, first);

impl Iteration {
    /// Of a file that has had every patch from 1 to `total`.
    pub fn complete(total: u16) -> Self {
        let total = i32::from(total);
        let runs = (total > 0).then_some(IterationRun { run: -total, first: 1 });
        Self { id: RecordId::ITERATION, total, runs: runs.into_iter().collect() }
    }
}

impl Layout for Iteration {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        fields!(codec, self: total);
        let mut stored = std::mem::take(&mut self.runs).into_iter();
        let mut left = self.total;
        while left > 0 {
            let run = codec.derived("runs", stored.next().unwrap_or_default())?;
            if run.run >= 0 {
                return Err(codec.fault_behind(8, format!("a run of {} is not negative", run.run)));
            }
            left += run.run;
            self.runs.push(run);
        }
        match stored.next() {
            Some(_) => Err(codec.fault("the runs go on after reaching the total")),
            None => Ok(()),
        }
    }
}
