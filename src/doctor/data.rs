//! The user's DAT files: how they differ from retail's, and why that is likely to be.

use std::fmt;
use std::path::Path;

use acreplay_content::{
    Content, DatRole, Dats, FileSummary, GfxObj, Kind, OpenError, RecordId, Verification,
};
use serde::Serialize;

use super::census::{self, Census, Counted};
use super::known::{self, Outcome, Trial};

/// The iteration, size and number of records at the end of retail.
const RETAIL: [(DatRole, i32, u64, Option<u64>); 3] = [
    (DatRole::Portal, 2072, 926_941_184, Some(79_694)),
    (DatRole::Cell, 982, 348_127_232, Some(805_348)),
    (DatRole::HighRes, 497, 133_169_152, None),
];

/// The aurora's particles are only seen from far off if these meshes have a DegradeInfo.
const AURORA_MESHES: [u32; 3] = [0x0100_1A61, 0x0100_1A62, 0x0100_1A63];

#[derive(Default, Serialize)]
pub(super) struct Data {
    files: Vec<FileSummary>,
    facts_tried: usize,
    facts_agreeing: usize,
    pub(super) findings: Vec<Finding>,
    not_modelled: Vec<Use>,
    aurora_meshes: Vec<AuroraMesh>,
}

#[derive(Serialize)]
pub(super) struct Finding {
    file: String,
    what: String,
    cause: Cause,
    pub(super) affects_replay: bool,
}

#[derive(Serialize)]
struct Use {
    what: String,
    uses: u64,
}

#[derive(Serialize)]
struct AuroraMesh {
    id: RecordId,
    degrade_info: Option<RecordId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, derive_more::Display)]
#[serde(rename_all = "snake_case")]
enum Cause {
    #[display("older than the end of retail, so a late capture may name records that it lacks")]
    Older,
    #[display("patched; a replay shows it as it is")]
    Patched,
    #[display("incomplete; copy the files from a whole installation")]
    Incomplete,
    #[display("damaged; `acreplay content verify` lists every place")]
    Damaged,
    #[display("not the game's data, so only sessions made for it replay with its models")]
    OtherData,
    #[display("acreplay's reader, since the file looks like retail's; please report this")]
    Reader,
}

impl Cause {
    /// Of any difference in a file, going by its iteration, its size and its number of records.
    fn of(file: DatRole, own: Option<i32>, own_bytes: u64, own_records: u64) -> Self {
        let retail = RETAIL.iter().find(|(role, ..)| *role == file);
        let Some(&(_, iteration, bytes, records)) = retail else { return Self::Patched };
        let records = records.unwrap_or(own_records);
        match own {
            // The game filled the cell file as it was played.
            _ if own_records < records && own.is_none_or(|it| it == iteration) => Self::Incomplete,
            Some(own) if own < iteration => Self::Older,
            _ if (own, own_bytes, own_records) == (Some(iteration), bytes, records) => Self::Reader,
            _ => Self::Patched,
        }
    }
}

pub(super) fn examine(folder: &Path) -> Data {
    let mut data = Data::default();
    let dats = match Dats::open(folder) {
        Ok(dats) => dats,
        Err(error) => {
            data.refusal(error);
            return data;
        }
    };
    let mut census = Census::default();
    let verification = dats.verify_and_visit(
        1,
        |_, _| {},
        |role, record| {
            if role != DatRole::HighRes {
                census.take(record);
            }
        },
    );
    let content = Content::new(dats);
    data.judge(&verification, &census, &known::try_all(&content));
    let unused = ("records of types that a replay does not read".to_owned(), verification.skipped);
    let uses = census::NOT_MODELLED.map(|what| (what.to_string(), census.get(what)));
    data.not_modelled =
        uses.into_iter().chain([unused]).map(|(what, uses)| Use { what, uses }).collect();
    let meshes = AURORA_MESHES.iter().filter_map(|id| content.get::<GfxObj>(RecordId(*id)).ok());
    data.aurora_meshes =
        meshes.map(|it| AuroraMesh { id: it.id, degrade_info: it.degrade_info.some() }).collect();
    data.files = verification.files;
    data
}

impl Data {
    fn find(&mut self, file: &str, what: impl Into<String>, cause: Cause) {
        let affects_replay = !matches!(cause, Cause::Patched | Cause::OtherData);
        self.findings.push(Finding { file: file.into(), what: what.into(), cause, affects_replay });
    }

    /// The error's own message would name the folder.
    fn refusal(&mut self, error: OpenError) {
        let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        let (what, cause) = match error {
            OpenError::Invalid { path, offset, cause } => {
                return self.find(&name(&path), format!("byte {offset}: {cause}"), Cause::Damaged);
            }
            OpenError::Io { error, .. } => (format!("cannot be read: {error}"), Cause::Incomplete),
            OpenError::Ambiguous(a, b) => {
                (format!("has both {} and {}; remove one", name(&a), name(&b)), Cause::Damaged)
            }
            _ => ("is not a folder that holds client_portal.dat".to_owned(), Cause::Incomplete),
        };
        self.find("--dats", what, cause);
    }

    fn judge(&mut self, verification: &Verification, census: &Census, trials: &[Trial]) {
        let files = &verification.files;
        if files.iter().all(|file| file.role != DatRole::Cell) {
            let what = "is absent, so there is no terrain and there are no rooms";
            self.find(DatRole::Cell.file_name(), what, Cause::Incomplete);
        }
        if census.get(Counted::Records(Kind::Region)) == 0 {
            let what = "has no Region that can be read, so there is no sky and there is no terrain";
            self.find(DatRole::Portal.file_name(), what, Cause::Incomplete);
        }
        // Every portal file of the game has thousands of meshes.
        let is_game = census.get(Counted::Records(Kind::GfxObj)) >= 1000
            || files.iter().any(|it| it.role == DatRole::Portal && it.iteration > Some(1));
        if !is_game {
            let what = "has had no patch and holds few meshes, so it is not held against retail's";
            self.find(DatRole::Portal.file_name(), what, Cause::OtherData);
        }
        let mut portal = Cause::Reader;
        for file in files {
            let cause = Cause::of(file.role, file.iteration, file.bytes, file.records);
            for damage in verification.failures.iter().filter(|it| it.file == file.name) {
                let what = damage.to_string().replacen(&format!("{}: ", file.name), "", 1);
                let cause = if cause == Cause::Reader { cause } else { Cause::Damaged };
                self.find(&file.name, what, cause);
            }
            if is_game {
                // Scenery follows from both files, so a changed portal file can move it.
                let placed = if cause == Cause::Reader { portal } else { cause };
                self.hold_against_retail(file, [cause, placed], census, trials);
            }
            portal = if file.role == DatRole::Portal { cause } else { portal };
        }
    }

    fn hold_against_retail(
        &mut self,
        file: &FileSummary,
        [cause, cause_of_scenery]: [Cause; 2],
        census: &Census,
        trials: &[Trial],
    ) {
        let mut facts = Vec::new();
        let count = |what: &dyn fmt::Display, own: u64, retail: u64| {
            (cause, (own != retail).then(|| format!("{what}: {own}, and {retail} in retail")))
        };
        for (_, iteration, bytes, records) in RETAIL.iter().filter(|it| it.0 == file.role) {
            let own = file.iteration.unwrap_or(0).unsigned_abs().into();
            facts.push(count(&"iteration", own, iteration.unsigned_abs().into()));
            facts.push(count(&"bytes", file.bytes, *bytes));
            facts.extend(records.map(|records| count(&"records", file.records, records)));
        }
        let counts = census::RETAIL.iter().filter(|(what, _)| what.file() == file.role);
        facts.extend(counts.map(|(what, retail)| count(what, census.get(*what), *retail)));
        for Trial { subject, outcome, .. } in trials.iter().filter(|it| it.file == file.role) {
            let difference = match outcome {
                Outcome::Agrees => None,
                Outcome::Missing => Some(format!("{subject} is missing")),
                Outcome::Differs(how) => Some(format!("{subject}: {how}")),
            };
            facts.push((
                if subject.starts_with("scenery") { cause_of_scenery } else { cause },
                difference,
            ));
        }
        self.facts_tried += facts.len();
        for (cause, difference) in facts {
            match difference {
                Some(what) => self.find(&file.name, what, cause),
                None => self.facts_agreeing += 1,
            }
        }
    }
}

impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "DAT files")?;
        for FileSummary { name, records, bytes, iteration, .. } in &self.files {
            let iteration = iteration.map_or("unknown".to_owned(), |it| it.to_string());
            writeln!(f, "  {name}: {records} records, {bytes} bytes, iteration {iteration}")?;
        }
        if self.facts_tried > 0 {
            let (agreeing, tried) = (self.facts_agreeing, self.facts_tried);
            writeln!(f, "  {agreeing} of {tried} published facts of retail's files hold")?;
        }
        for AuroraMesh { id, degrade_info } in &self.aurora_meshes {
            let info = degrade_info.map_or("none".to_owned(), |id| id.to_string());
            writeln!(f, "  DegradeInfo of the aurora's mesh {id}: {info}")?;
        }
        for group in self.findings.chunk_by(|a, b| (&a.file, a.cause) == (&b.file, b.cause)) {
            let Finding { file, cause, affects_replay, .. } = &group[0];
            let effect = if *affects_replay { ", which will affect a replay" } else { "" };
            writeln!(f, "\nFound in {file}{effect}")?;
            group.iter().try_for_each(|finding| writeln!(f, "  {}", finding.what))?;
            writeln!(f, "  Likely cause: {cause}")?;
        }
        if !self.not_modelled.is_empty() {
            writeln!(f, "\nNot modelled, and how many of each these files have")?;
        }
        self.not_modelled.iter().try_for_each(|Use { what, uses }| writeln!(f, "{uses:>8}  {what}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_that_looks_like_retails_points_at_the_reader() {
        let (iteration, bytes, records) = (Some(982), 348_127_232, 805_348);
        assert_eq!(Cause::of(DatRole::Cell, iteration, bytes, records), Cause::Reader);
        assert_eq!(Cause::of(DatRole::Cell, iteration, bytes + 256, records), Cause::Patched);
        assert_eq!(Cause::of(DatRole::Cell, iteration, bytes, records + 1), Cause::Patched);
        assert_eq!(Cause::of(DatRole::Cell, iteration, bytes, 340_053), Cause::Incomplete);
    }
}
