//! A diff in words.

use std::fmt::{self, Display, Formatter};

use super::cause::NEAREST;
use super::{Account, CountChange, Diff, Difference, Evidence, PictureChange};

const SCRIPTS_LISTED: usize = 8;
const PICTURES_LISTED: usize = 12;

impl Difference {
    /// Such as `frame 4410 (1m13.50s), in scripts, at sky:7`.
    pub fn place(&self) -> String {
        let Self { frame, earliest_frame, .. } = self;
        let mut place = format!("frame {frame} ({})", frame.clock());
        if earliest_frame < frame {
            place = format!("a frame from {earliest_frame} to {frame} ({})", frame.clock());
        }
        place.extend(self.subsystem.map(|subsystem| format!(", in {subsystem}")));
        place.extend(self.entity.as_ref().map(|entity| format!(", at {entity}")));
        place
    }

    /// What one side did, and then each of its causes.
    pub(super) fn story(&self, account: &Account) -> (String, Vec<String>) {
        let nothing = match self.evidence {
            Evidence::Event => "nothing of the kind on this frame",
            Evidence::Digest => "the same events, and another digest",
            Evidence::Length => "the same up to here, where the shorter run ends",
        };
        let event = account.event.as_ref().map(|event| event.text.as_str());
        let mut causes: Vec<String> =
            account.causes.iter().map(|it| format!("{} (frame {})", it.text, it.frame)).collect();
        if account.causes_left_out > 0 {
            causes.insert(NEAREST, format!("... {} more", account.causes_left_out));
        }
        (event.or(account.state.as_deref()).unwrap_or(nothing).to_owned(), causes)
    }
}

pub(super) fn count(count: Option<u64>) -> String {
    count.map_or("unknown".to_owned(), |count| count.to_string())
}

/// Without the digits that multiplying by 100 may add.
pub(super) fn percent(share: f64) -> String {
    format!("{}%", (share * 100.0) as f32)
}

impl Diff {
    /// The result in one line.
    pub(crate) fn headline(&self) -> String {
        let picture = self.pictures.iter().find(|picture| picture.worst().is_some());
        let count = self.counts.iter().find(|count| !count.passes);
        if let Some(parting) = self.state.as_ref().and_then(|state| state.difference.as_ref()) {
            return format!(
                "First difference: frame {} ({}), in objects, at {}",
                parting.frame,
                parting.frame.clock(),
                parting.guid
            );
        }
        match (&self.difference, picture.zip(self.region.as_ref()), count) {
            (Some(difference), ..) if self.subsystem != Some("render") => {
                format!("First difference: {}", difference.place())
            }
            (_, Some((picture, region)), _) if self.a.source != "modelled" => {
                format!("The screenshot {:?} differs, in region {region}", picture.name)
            }
            (_, Some((picture, region)), _) => {
                format!("First difference: the picture {:?}, in region {region}", picture.name)
            }
            (.., Some(count)) => format!("The count of {} differs", count.hook),
            _ => format!("No difference in frames {}..{}", self.frames.start, self.frames.end),
        }
    }

    /// Those that both sides measured, and that differ in their total or in a script.
    pub(super) fn changed_hooks(&self) -> impl Iterator<Item = &[CountChange]> {
        let hooks = self.counts.chunk_by(|a, b| a.hook == b.hook);
        hooks.filter(|rows| rows.iter().any(|row| !row.change().is_empty()))
    }

    pub(super) fn counts_summary(&self) -> String {
        let totals = || self.counts.iter().filter(|count| count.script.is_none());
        let shared = totals().filter(|count| count.a.is_some() && count.b.is_some()).count();
        let mut summary = format!("{} of {shared} hooks differ", self.changed_hooks().count());
        if self.count_tolerance > 0.0 {
            summary += &format!("; a total may move by {}", percent(self.count_tolerance));
        }
        match totals().count() - shared {
            0 => summary,
            unknown => format!("{summary}; {unknown} more are unknown on one side"),
        }
    }

    pub(super) fn pictures_summary(&self) -> String {
        let compared = self.pictures.iter().filter(|it| it.comparison.is_some()).count();
        let failed = self.pictures.iter().filter(|it| it.worst().is_some()).count();
        if compared == 0 {
            return "none compared".to_owned();
        }
        let (share, step) = (percent(self.picture_tolerance.share), self.picture_tolerance.step);
        format!("{failed} of {compared} differ; {share} of a region may move by over {step}")
    }

    fn write_difference(f: &mut Formatter<'_>, difference: &Difference) -> fmt::Result {
        let [a, b] = [&difference.a, &difference.b].map(|account| difference.story(account));
        let shared = a.1 == b.1;
        for (side, (event, causes)) in [("A", &a), ("B", &b)] {
            writeln!(f, "  {side}  {event}")?;
            let mut own = causes.iter().filter(|_| !shared);
            own.try_for_each(|cause| writeln!(f, "       because {cause}"))?;
        }
        let fields = difference.changed_fields();
        if !fields.is_empty() {
            writeln!(f, "  changed: {}", fields.join(", "))?;
        }
        a.1.iter().filter(|_| shared).try_for_each(|cause| writeln!(f, "  because {cause}"))
    }

    fn write_kinds(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut kinds = Vec::from_iter(&self.differences.kinds);
        if kinds.is_empty() {
            return Ok(());
        }
        kinds.sort_by_key(|(_, it)| std::cmp::Reverse(it.changed + it.only_a + it.only_b));
        let frames = self.differences.frames;
        writeln!(f, "\nEvents differ on {frames} frame{}", if frames == 1 { "" } else { "s" })?;
        writeln!(f, "  {:<37}{:>9}{:>9}{:>9}", "kind", "changed", "only A", "only B")?;
        kinds.iter().try_for_each(|(kind, it)| {
            writeln!(f, "  {kind:<37}{:>9}{:>9}{:>9}", it.changed, it.only_a, it.only_b)
        })
    }

    fn write_counts(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "\nCounts: {}", self.counts_summary())?;
        for (number, rows) in self.changed_hooks().enumerate() {
            if number == 0 {
                writeln!(f, "  {:<46}{:>9}{:>9}", "hook and script", "A", "B")?;
            }
            for row in rows.iter().take(1 + SCRIPTS_LISTED) {
                let name = row.script.map_or(row.hook.clone(), |script| format!("  {script}"));
                let mark = if row.passes { ' ' } else { '!' };
                let line =
                    format!("{name:<46}{:>9}{:>9}  {}", count(row.a), count(row.b), row.change());
                writeln!(f, "{mark} {}", line.trim_end())?;
            }
            if let Some(more @ 1..) = rows.len().checked_sub(1 + SCRIPTS_LISTED) {
                writeln!(f, "    and {more} more scripts")?;
            }
        }
        Ok(())
    }

    fn write_pictures(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "\nPictures: {}", self.pictures_summary())?;
        let is_notable = |it: &&PictureChange| it.worst().is_some() || it.comparison.is_none();
        let mut notable = self.pictures.iter().filter(is_notable);
        for picture in notable.by_ref().take(PICTURES_LISTED) {
            match picture.obstacle() {
                Some(obstacle) => writeln!(f, "? {}: {obstacle}", picture.name)?,
                None => writeln!(f, "! {}", picture.name)?,
            }
            let regions = picture.comparison.iter().flat_map(|it| &it.regions);
            regions.filter(|it| !it.passes).try_for_each(|region| writeln!(f, "    {region}"))?;
            picture.culprit.iter().try_for_each(|culprit| writeln!(f, "    {culprit}"))?;
        }
        match notable.count() {
            0 => Ok(()),
            more => writeln!(f, "  and {more} more"),
        }
    }
}

impl Display for Diff {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "A  {}\nB  {}", self.a, self.b)?;
        if !self.setup.is_empty() {
            writeln!(f, "\nModel, settings and content:")?;
            self.setup.iter().try_for_each(|phrase| writeln!(f, "  {phrase}"))?;
        }
        if self.difference.is_none() || self.subsystem == Some("render") {
            writeln!(f, "\n{}", self.headline())?;
        }
        if let Some(difference) = &self.difference {
            let label = if self.subsystem == Some("render") { "Then" } else { "First difference" };
            writeln!(f, "\n{label}: {}", difference.place())?;
            Self::write_difference(f, difference)?;
        }
        if let Some(state) = &self.state {
            writeln!(f, "\nState: {}", state.extent())?;
            state.difference.iter().try_for_each(|difference| write!(f, "{difference}"))?;
        }
        self.write_kinds(f)?;
        self.write_counts(f)?;
        self.write_pictures(f)?;
        if !self.notes.is_empty() {
            writeln!(f)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "Note: {note}"))
    }
}
