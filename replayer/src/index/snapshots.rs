//! Places to resume from, spaced evenly by work and thinned to stay within a budget.

use acreplay_sim::Simulation;

use super::indexer::BATCH_WORK;

/// In the estimated bytes below.
const BUDGET: u64 = 48 << 20;
const BASE_BYTES: u64 = 16 << 10;
/// For its place in the tables. The object or actor itself is shared until it changes.
const ENTRY_BYTES: u64 = 128;
const CHANGED_ACTOR_BYTES: u64 = 1024;

struct Snapshot {
    simulation: Simulation,
    work: u64,
    bytes: u64,
}

pub(super) struct Snapshots {
    /// The first is from before frame 0.
    kept: Vec<Snapshot>,
    spacing: u64,
    bytes: u64,
    budget: u64,
}

impl Snapshots {
    pub(super) fn new(fresh: Simulation) -> Self {
        Self::within(BUDGET, fresh)
    }

    pub(super) fn within(budget: u64, fresh: Simulation) -> Self {
        let kept = vec![Snapshot { simulation: fresh, work: 0, bytes: 0 }];
        Self { kept, spacing: BATCH_WORK, bytes: 0, budget }
    }

    pub(super) fn offer(&mut self, simulation: Simulation, work: u64) {
        let Some(last) = self.kept.last().filter(|last| work - last.work >= self.spacing) else {
            return;
        };
        let gauges = simulation.gauges();
        let changed = (gauges.updates - last.simulation.gauges().updates).min(gauges.actors as u64);
        let entries = (gauges.objects + gauges.actors) as u64;
        let bytes = BASE_BYTES + entries * ENTRY_BYTES + changed * CHANGED_ACTOR_BYTES;
        self.kept.push(Snapshot { simulation, work, bytes });
        self.bytes += bytes;
        if self.bytes > self.budget {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.bytes = self.kept.iter().map(|snapshot| snapshot.bytes).sum();
            self.spacing = self.spacing.saturating_mul(2);
        }
    }

    /// The latest that has simulated no more than this many frames.
    pub(super) fn latest_within(&self, frames: u64) -> &Simulation {
        let after = self.kept.partition_point(|snapshot| snapshot.simulation.frames() <= frames);
        &self.kept[after - 1].simulation
    }

    #[cfg(test)]
    pub(super) fn all(&self) -> impl Iterator<Item = &Simulation> {
        self.kept.iter().map(|snapshot| &snapshot.simulation)
    }
}
