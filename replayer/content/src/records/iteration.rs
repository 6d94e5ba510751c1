//! The record that says which patches a file has had.

use serde::Serialize;

use crate::RecordId;
use crate::codec::{Codec, Layout, Step, fields};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Iteration {
    /// Always [`RecordId::ITERATION`]; not stored.
    pub id: RecordId,
    pub total: i32,
    pub runs: Vec<IterationRun>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct IterationRun {
    /// Minus the number of iterations in the run. If it is not negative, it is one iteration itself.
    pub run: i32,
    /// Stored only for a run.
    pub first: i32,
}

impl Layout for IterationRun {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        fields!(codec, self: run);
        if self.run < 0 {
            fields!(codec, self: first);
        }
        Ok(())
    }
}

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
            left += run.run.min(-1);
            self.runs.push(run);
        }
        match stored.next() {
            Some(_) => Err(codec.fault("the runs go on after reaching the total")),
            None => Ok(()),
        }
    }
}
