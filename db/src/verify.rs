//! Reading every byte of a session to find what is damaged.

use std::collections::BTreeMap;

use crate::{ErrorKind, Facts, Micros, Result, Run, Session};

#[derive(Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// How many of each could be read.
    pub datagrams: u64,
    pub clock_syncs: u64,
    pub runs: u64,
    pub events: u64,
    pub packed_records: u64,
    pub pictures: u64,
    /// One sentence for each fault. Empty for a sound session.
    pub damage: Vec<String>,
}

impl Verification {
    /// Notes damage and goes on. Any other error ends the verification.
    fn note<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if matches!(error.kind, ErrorKind::Damaged { .. }) => {
                self.damage.push(error.kind.to_string());
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// Returns how many items were read, and whether that was all of them.
    fn read<T>(
        &mut self,
        items: impl Iterator<Item = Result<T>>,
        mut each: impl FnMut(T),
    ) -> Result<(u64, bool)> {
        let (mut count, faults) = (0, self.damage.len());
        for item in items {
            if let Some(item) = self.note(item)? {
                each(item);
                count += 1;
            }
        }
        Ok((count, self.damage.len() == faults))
    }

    fn expect(&mut self, what: &str, stated: u64, found: u64) {
        if stated != found {
            self.damage.push(format!("{what} should be {stated}, but the chunks give {found}"));
        }
    }
}

impl Session {
    /// Checks SQLite's own structure, every checksum, that every item decodes, and that the counts
    /// in the plain tables agree with the chunks.
    pub fn verify(&self) -> Result<Verification> {
        let _span = tracing::info_span!("verify session").entered();
        let mut found = Verification::default();
        let structure = self.read(|db| {
            let verdict: String =
                db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
            if verdict == "ok" { Ok(()) } else { Err(ErrorKind::damaged("the file", verdict)) }
        });
        found.note(structure)?;
        let facts = found.note(self.facts())?;
        self.verify_traffic(facts.as_ref(), &mut found)?;
        for run in found.note(self.runs())?.unwrap_or_default() {
            self.verify_run(&run, &mut found)?;
        }
        let ids = found.note(self.packed_ids())?.unwrap_or_default();
        let records = ids.into_iter().map(|(file, id)| self.packed_record(file, id));
        found.packed_records = found.read(records, drop)?.0;
        found.damage.dedup();
        Ok(found)
    }

    fn verify_traffic(&self, facts: Option<&Facts>, found: &mut Verification) -> Result<()> {
        let (mut latest, mut backwards) = (Micros(0), None);
        let (count, whole) = found.read(self.datagrams(), |datagram| {
            backwards = backwards.or((datagram.time < latest).then_some(datagram.index));
            latest = datagram.time;
        })?;
        found.datagrams = count;
        found.damage.extend(backwards.map(|index| format!("time runs back at datagram {index}")));
        // A live recording may have grown since its facts were read.
        if let Some(facts) = facts.filter(|it| whole && (it.finished || count <= it.datagrams)) {
            found.expect("the number of datagrams", facts.datagrams, count);
            if count == facts.datagrams {
                found.expect("the duration in microseconds", facts.duration.0, latest.0);
            }
        }
        found.clock_syncs = found.read(self.clock_syncs(), drop)?.0;
        Ok(())
    }

    fn verify_run(&self, run: &Run, found: &mut Verification) -> Result<()> {
        let id = run.id;
        found.runs += 1;
        let (events, whole) = found.read(self.events(id), drop)?;
        found.events += events;
        if whole {
            found.expect(&format!("run {id}'s number of events"), run.events, events);
        }
        let mut totals: BTreeMap<String, (u64, u64)> =
            run.hooks.iter().map(|(hook, total)| (hook.clone(), (*total, 0))).collect();
        let (_, whole) = found.read(self.hook_spans(id), |span| {
            let total = span.total();
            let (_, sum) = totals.entry(span.hook).or_default();
            *sum = sum.saturating_add(total);
        })?;
        for (hook, (stated, sum)) in totals.into_iter().filter(|_| whole) {
            found.expect(&format!("run {id}'s total of {hook}"), stated, sum);
        }
        found.read(self.checkpoints(id), drop)?;
        found.read(self.frame_times(id), drop)?;
        found.read(self.records_used(id), drop)?;
        let pictures = found.note(self.pictures(id))?.unwrap_or_default();
        found.pictures += found.read(pictures.iter().map(|it| self.picture(it)), drop)?.0;
        Ok(())
    }
}
