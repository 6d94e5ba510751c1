//! Draws what each row shows, and compares the two by region.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fmt;

use acreplay_pictures::FrameRenderer;
use acreplay_render::Backend;
use acreplay_replayer::{Choices, ContentChoice, ContentOrigin};
use acreplay_sim::FrameNumber;
use serde::Serialize;

use super::clip::Clip;
use super::row::Row;
use super::row_replay::RowReplay;
use super::words::Kind;
use super::{Gap, Manifest, Result, files, gaps};
use crate::image::{Area, Image, RegionChange, Regions, Tolerance, compare_in, heat_map};

const BUILT_IN: &str = "drawn from the built-in world, which says nothing about fidelity to the \
                        original client; pass --dats DIR";

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompareOptions {
    /// A row's own time and day group outrank these.
    pub choices: Choices,
    pub tolerance: Tolerance,
    pub backend: Backend,
}

/// Prints and serializes as the report of `corpus compare`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparisons {
    /// Every row was compared, and every gap has a class in the manifest.
    pub passes: bool,
    pub(crate) tolerance: Tolerance,
    pub(crate) rows: Vec<PairedRow>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Finding {
    Matches,
    /// It differs, and the manifest gives the gap a class.
    KnownGap,
    UnclassifiedGap,
    /// A value is `Unknown`, so its pixels prove nothing either way.
    Limited,
    NotCompared,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct PairedRow {
    pub(crate) id: String,
    pub(crate) finding: Finding,
    /// The manifest's. A comparison never changes it.
    pub(crate) status: &'static str,
    /// The manifest's.
    pub(crate) gaps: Vec<Gap>,
    /// How many were compared.
    pub(crate) pictures: usize,
    /// Of a clip, each region in the picture where it differs most.
    pub(crate) regions: Vec<RegionGap>,
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct RegionGap {
    #[serde(flatten)]
    pub(crate) change: RegionChange,
    /// From the start of a clip.
    pub(crate) seconds: f64,
    /// Suggested by the pixels.
    pub(crate) gap: Option<Gap>,
}

/// Compares the valid rows of a manifest, one at a time.
pub struct RowComparer<'a> {
    manifest: &'a Manifest,
    options: &'a CompareOptions,
    /// With the content that it draws, unless that is a session's own.
    renderer: Option<(Option<ContentOrigin>, FrameRenderer)>,
    rows: Vec<PairedRow>,
}

/// Ours and the heat map, for the picture that differs most.
type Pair = (Image, Image);

impl<'a> RowComparer<'a> {
    pub fn new(manifest: &'a Manifest, options: &'a CompareOptions) -> Result<Self> {
        if let ContentChoice::Dats(folder) = &options.choices.content {
            acreplay_content::Dats::open(folder)?;
        }
        Ok(Self { manifest, options, renderer: None, rows: Vec::new() })
    }

    /// Compares the next row. Gives its id, and our picture and the heat map if it could be drawn.
    pub fn next_row(&mut self) -> Result<Option<(&'a str, Option<Pair>)>> {
        let Some(row) = self.manifest.captures.get(self.rows.len()) else { return Ok(None) };
        let _span = tracing::info_span!("compare row", id = row.id).entered();
        let status = self.manifest.rows.iter().find(|it| it.line == row.line);
        let mut paired = PairedRow {
            id: row.id.clone(),
            finding: Finding::NotCompared,
            status: status.map_or("unverified", |it| it.status),
            gaps: row.gaps.clone(),
            pictures: 0,
            regions: Vec::new(),
            notes: Vec::new(),
        };
        let pair =
            match self.pair(row, &mut paired).map_err(|it| it.downcast::<acreplay_render::Error>())
            {
                Ok(pair) => pair,
                // Without an adapter no other row would fare better.
                Err(Ok(error)) => return Err((*error).into()),
                Err(Err(error)) => {
                    paired.notes.push(error.to_string());
                    None
                }
            };
        self.rows.push(paired);
        Ok(Some((&row.id, pair)))
    }

    pub fn finish(self) -> Comparisons {
        let fails = [Finding::UnclassifiedGap, Finding::NotCompared];
        let passes = !self.rows.iter().any(|row| fails.contains(&row.finding));
        Comparisons { passes, tolerance: self.options.tolerance, rows: self.rows }
    }

    fn pair(&mut self, row: &Row, paired: &mut PairedRow) -> Result<Option<Pair>, Box<dyn Error>> {
        let (images, tolerance) = (&self.manifest.images, self.options.tolerance);
        let path = images.join(&row.file);
        if !files::is_png(&path) {
            return Err("only PNG stills and animated PNG clips can be compared".into());
        }
        let captured: Box<dyn Iterator<Item = _>> = match row.kind {
            Kind::Still => Box::new([Ok((0.0, Image::read(&path)?))].into_iter()),
            Kind::Clip => Box::new(Clip::open(&path, row.viewport)?),
        };
        let mask = row.mask.as_ref().map(|mask| Image::read(&images.join(mask))).transpose()?;
        let mask = mask.map(Area::Mask);
        let shown = RowReplay::of(row, images, &self.options.choices)?;
        let origin = shown.replayer.content_origin();
        let caveat = origin.caveat().or((origin == ContentOrigin::BuiltIn).then_some(BUILT_IN));
        paired.notes.extend(caveat.map(str::to_owned));
        let shared = Some(origin).filter(|origin| *origin != ContentOrigin::Packed);
        let (_, renderer) =
            match self.renderer.take().filter(|(it, _)| shared.is_some() && *it == shared) {
                Some(kept) => self.renderer.insert(kept),
                None => {
                    let renderer = FrameRenderer::new(&shown.replayer, self.options.backend)?;
                    self.renderer.insert((shared, renderer))
                }
            };

        let mut replay = shown.replayer.start();
        let (mut worst, mut pair) = (BTreeMap::<String, RegionGap>::new(), None);
        for theirs in captured {
            let (seconds, theirs) = theirs?;
            let frame = FrameNumber(
                shown.frame.0 + (seconds * FrameNumber::PER_SECOND as f64).round() as u64,
            );
            if frame.0 >= shown.replayer.frames() {
                return Err(
                    format!("the replay ends before the clip's picture at {seconds:.1} s").into()
                );
            }
            let picture = renderer.draw(replay.run_to(frame)?, &shown.options)?;
            let ours = Image::drawn(&picture, &shown.options, frame, shown.replayer.settings());
            // The manifest says how it was taken, whatever texts the file carries.
            let theirs = bare(&theirs);
            let mut regions = Regions::of_pair(&theirs, &ours);
            regions.apply(&[], mask.as_slice())?;
            let changes = compare_in(&theirs, &ours, &regions, tolerance)?.regions;
            let beyond: u64 = changes.iter().map(|change| change.beyond).sum();
            for change in changes {
                if worst.get(&change.region).is_none_or(|so_far| so_far.change.share < change.share)
                {
                    let gap = (!change.passes).then(|| {
                        let pixels: Vec<_> = regions.pixels_of(&change.region).collect();
                        gaps::classify(&change.region, &pixels, &theirs, &ours, tolerance.step)
                    });
                    let gap = gap.map(|gap| if row.camera.is_some() { gap } else { Gap::Framing });
                    worst.insert(change.region.clone(), RegionGap { change, seconds, gap });
                }
            }
            if pair.as_ref().is_none_or(|(most, _)| *most < beyond) {
                let heat = heat_map(&theirs, &ours, Some(&regions), tolerance);
                pair = Some((beyond, (ours, heat)));
            }
            paired.pictures += 1;
        }
        paired.regions = Regions::SHOWN.iter().filter_map(|name| worst.remove(*name)).collect();
        paired.conclude(row);
        Ok(pair.map(|(_, pair)| pair))
    }
}

fn bare(image: &Image) -> Image {
    let width = image.size().width() as usize;
    Image::from_fn(image.size(), |x, y| image.pixels()[y as usize * width + x as usize])
}

impl PairedRow {
    fn conclude(&mut self, row: &Row) {
        let suggested: BTreeSet<Gap> = self.regions.iter().filter_map(|it| it.gap).collect();
        self.finding = if !row.unknown.is_empty() {
            self.notes.push(format!("Unknown {}: {}", row.unknown.join(", "), row.limit));
            Finding::Limited
        } else if suggested.is_empty() {
            Finding::Matches
        } else if row.gaps.is_empty() {
            Finding::UnclassifiedGap
        } else {
            Finding::KnownGap
        };
    }
}

impl fmt::Display for Comparisons {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in &self.rows {
            let gaps: Vec<String> = row.gaps.iter().map(Gap::to_string).collect();
            let finding = match row.finding {
                Finding::Matches => "matches".to_owned(),
                Finding::KnownGap => format!("known gap: {}", gaps.join(", ")),
                Finding::UnclassifiedGap => "UNCLASSIFIED GAP".to_owned(),
                Finding::Limited => "limited".to_owned(),
                Finding::NotCompared => "NOT COMPARED".to_owned(),
            };
            writeln!(f, "{} ({} in the manifest): {finding}", row.id, row.status)?;
            for RegionGap { change, seconds, gap } in &row.regions {
                let when = format!(" at {seconds:.2} s");
                let gap = gap.map(|gap| format!(", looks like {gap}")).unwrap_or_default();
                writeln!(f, "  {change}{}{gap}", if row.pictures > 1 { &when } else { "" })?;
            }
            row.notes.iter().try_for_each(|note| writeln!(f, "  note: {note}"))?;
        }
        Ok(())
    }
}
