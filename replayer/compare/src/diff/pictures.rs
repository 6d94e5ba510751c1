//! Pairing the pictures of two sides, and drawing those that a side lacks.

use std::collections::BTreeMap;

use acreplay_db::StoredPicture;
use acreplay_pictures::FrameRenderer;
use acreplay_render::{self as render, Backend, Size};
use acreplay_replayer::{Choices, ContentOrigin, Replay, Replayer};
use acreplay_sim::FrameNumber;
use serde::Serialize;

use super::culprit::{Culprit, View};
use super::records::Records;
use super::{Diff, Error, Options, Result, Shot, Side};
use crate::image::{Comparison, Image, RegionChange, Regions, compare_in, heat_map, moved};

/// How many of each a page shows.
const FAILING_KEPT: usize = 6;
const PASSING_KEPT: usize = 3;
/// How many failing pictures have their difference named, which takes drawing them again.
const NAMED: usize = 3;
/// After the first difference. An effect takes a moment to show.
const ILLUSTRATED_SECONDS: [u64; 3] = [0, 1, 4];
const ILLUSTRATION_SIZE: Option<Size> = Size::new(960, 540);

/// It has one of `comparison`, `not_comparable` and `missing_from`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PictureChange {
    pub name: String,
    /// Unknown for a screenshot that the client has named itself.
    pub(crate) frame: Option<FrameNumber>,
    #[serde(flatten)]
    pub(crate) comparison: Option<Comparison>,
    /// The conditions that differ.
    pub not_comparable: Option<String>,
    pub(crate) culprit: Option<Culprit>,
    /// `A` or `B`.
    pub(crate) missing_from: Option<&'static str>,
    /// A's, B's and the heat map, as PNG files.
    #[serde(skip)]
    pub(super) files: Option<[Vec<u8>; 3]>,
}

impl PictureChange {
    /// The failing region with the largest share, if any fails.
    pub(crate) fn worst(&self) -> Option<&RegionChange> {
        self.comparison.as_ref()?.worst()
    }

    /// How one of its regions has changed, and what is behind that if it is the worst.
    pub(crate) fn phrase(&self, region: &RegionChange) -> String {
        let culprit = self.culprit.as_ref().filter(|_| self.worst() == Some(region));
        format!(
            "{}, {region}{}",
            self.name,
            culprit.map(|it| format!(", {it}")).unwrap_or_default()
        )
    }

    /// Why it was not compared, if it was not.
    pub fn obstacle(&self) -> Option<String> {
        let refusal = self.not_comparable.as_ref().map(|why| format!("not comparable: {why}"));
        refusal.or(self.missing_from.map(|side| format!("{side} has no such picture")))
    }
}

/// The pictures that a side keeps or can draw.
struct Album<'a> {
    side: &'a Side,
    kept: BTreeMap<String, StoredPicture>,
    backend: Backend,
    /// Opened for the first picture that is drawn. Names come in the order of their frames.
    drawing: Option<(FrameRenderer, Replay)>,
    /// The same, for naming a difference.
    naming: Option<(FrameRenderer, Replay)>,
}

impl<'a> Album<'a> {
    fn of(side: &'a Side, backend: Backend) -> Result<Self> {
        let kept = side.pictures()?.into_iter().map(|it| (it.name.clone(), it)).collect();
        Ok(Self { side, kept, backend, drawing: None, naming: None })
    }

    fn get(&mut self, name: &str) -> Result<Option<Image>> {
        if let Some(kept) = self.kept.get(name) {
            return self.read(kept).map(Some);
        }
        let Some(shot) = Shot::named(name) else { return Ok(None) };
        let Some(replayer) = &self.side.replayer else {
            // Another picture of that frame gets a refusal that says how the two differ.
            let is_of_frame = |name: &String| frame_of_picture(name) == Some(shot.frame);
            let other = self.kept.iter().find(|(name, _)| is_of_frame(name));
            return other.map(|(_, kept)| self.read(kept)).transpose();
        };
        let (renderer, replay) = match &mut self.drawing {
            Some(drawing) => drawing,
            none => none.insert((FrameRenderer::new(replayer, self.backend)?, replayer.start())),
        };
        shot.take(renderer, replay).map(Some)
    }

    /// `None` for a side that cannot be drawn here.
    fn view<'r>(&mut self, replayer: Option<&'r Replayer>, shot: Shot) -> Result<Option<View<'r>>> {
        let Some(replayer) = replayer.filter(|it| it.window().contains(&shot.frame)) else {
            return Ok(None);
        };
        let (renderer, replay) = match &mut self.naming {
            Some(drawing) => drawing,
            none => match FrameRenderer::new(replayer, self.backend) {
                Err(render::Error::NoAdapter { .. }) => return Ok(None),
                renderer => none.insert((renderer?, replayer.start())),
            },
        };
        let simulation = replay.run_to(shot.frame)?.clone();
        let ids = shot.draw(renderer, &simulation)?.1;
        Ok(ids.map(|ids| View { simulation, ids, records: Records::new(replayer.content()) }))
    }

    fn read(&self, kept: &StoredPicture) -> Result<Image> {
        let name = format!("{}, picture {:?}", self.side.session.path().display(), kept.name);
        let image = Image::from_png(&name, &self.side.session.picture(kept)?)?;
        // A client's screenshot does not say which time and weather it was given.
        let pins = serde_json::Value::from(self.side.settings()).to_string();
        Ok(if self.side.is_modelled() { image } else { image.with_text("Settings", pins) })
    }

    /// Whether a stored run was drawn from DATs that need not be those it was made with.
    fn drew_from_given_dats(&self) -> bool {
        let origin = self.side.replayer.as_ref().map(|replayer| replayer.content_origin());
        let is_dats = matches!(origin, Some(ContentOrigin::Dats | ContentOrigin::DatsWithoutCells));
        is_dats && self.side.run.is_some() && self.drawing.is_some()
    }
}

/// From the name under which it is stored.
#[doc(hidden)]
pub fn frame_of_picture(name: &str) -> Option<FrameNumber> {
    let of_client =
        || name.strip_prefix("frame-")?.strip_suffix(".png")?.parse().ok().map(FrameNumber);
    Shot::named(name).map(|shot| shot.frame).or_else(of_client)
}

pub(super) fn compare(sides: [&Side; 2], options: &Options, diff: &mut Diff) -> Result<()> {
    let mut albums = [Album::of(sides[0], options.backend)?, Album::of(sides[1], options.backend)?];
    // An observed run's pictures and a modelled run's never have a name in common.
    let is_alike = sides[0].is_modelled() == sides[1].is_modelled();
    let kept = albums.iter().filter(|_| is_alike).flat_map(|album| album.kept.keys().cloned());
    let mut names: Vec<String> = kept.chain(options.shots.iter().map(Shot::to_string)).collect();
    names.retain(|name| Shot::named(name).is_none_or(|shot| diff.frames.contains(&shot.frame)));
    names.sort_by_cached_key(|name| (frame_of_picture(name), name.clone()));
    names.dedup();
    for name in &names {
        add(name, &mut albums, options, diff)?;
    }
    if names.is_empty() && options.illustrate && sides.iter().all(|it| it.replayer.is_some()) {
        for shot in illustrations(diff) {
            match add(&shot.to_string(), &mut albums, options, diff) {
                Err(Error::Render(error @ render::Error::NoAdapter { .. })) => {
                    diff.notes.push(format!("the page has no pictures: {error}"));
                    break;
                }
                other => other?,
            }
        }
    }
    if albums.iter().any(Album::drew_from_given_dats) {
        let note = "a stored run was drawn from the DATs given now; only pictures that \
                    `render --save` kept can show a change of texture or mesh";
        diff.notes.push(note.to_owned());
    }
    Ok(())
}

fn illustrations(diff: &Diff) -> Vec<Shot> {
    let Some(difference) = &diff.difference else { return Vec::new() };
    let mut options = render::Options::default();
    options.size = ILLUSTRATION_SIZE.unwrap_or_default();
    let start = difference.frame.max(diff.frames.start);
    let frames = ILLUSTRATED_SECONDS.map(|it| FrameNumber(start.0 + it * FrameNumber::PER_SECOND));
    let frames = frames.into_iter().filter(|frame| diff.frames.contains(frame));
    frames.map(|frame| Shot::new(frame, options)).collect()
}

fn add(name: &str, albums: &mut [Album; 2], options: &Options, diff: &mut Diff) -> Result<()> {
    let mut change = PictureChange {
        name: name.to_owned(),
        frame: frame_of_picture(name),
        ..PictureChange::default()
    };
    match (albums[0].get(name)?, albums[1].get(name)?) {
        (None, _) => change.missing_from = Some("A"),
        (_, None) => change.missing_from = Some("B"),
        (Some(a), Some(b)) => judge(&mut change, [&a, &b], albums, options, diff)?,
    }
    diff.pictures.push(change);
    Ok(())
}

fn judge(
    change: &mut PictureChange,
    [a, b]: [&Image; 2],
    albums: &mut [Album; 2],
    options: &Options,
    diff: &mut Diff,
) -> Result<()> {
    let mut regions = Regions::of_pair(a, b);
    regions.apply(&options.regions, &options.ignored)?;
    let comparison = match compare_in(a, b, &regions, options.tolerance) {
        Ok(comparison) => comparison,
        Err(refusal) => {
            change.not_comparable = Some(refusal.differences.join("; "));
            return Ok(());
        }
    };
    let adapters = a.text("Adapter").zip(b.text("Adapter")).filter(|(a, b)| a != b);
    let adapters = adapters.map(|(a, b)| format!("the graphics adapter was {a} and is {b}"));
    diff.setup.extend(adapters.filter(|phrase| !diff.setup.contains(phrase)));

    let passes = comparison.passes();
    let alike = diff.pictures.iter().filter(|it| it.worst().is_none() == passes);
    let kept = alike.filter(|it| it.files.is_some()).count();
    if options.illustrate && kept < if passes { PASSING_KEPT } else { FAILING_KEPT } {
        let heat = heat_map(a, b, Some(&regions), options.tolerance);
        change.files = Some([a.to_png()?, b.to_png()?, heat.to_png()?]);
    }
    let named = diff.pictures.iter().filter(|it| it.culprit.is_some()).count();
    if let Some(worst) = comparison.worst().filter(|_| named < NAMED && !options.names_nothing) {
        let moved = moved([a, b], &regions, &worst.region, options.tolerance.step);
        change.culprit = Some(culprit(change, &moved, &worst.region, [a, b], albums)?);
    }
    change.comparison = Some(comparison);
    Ok(())
}

fn culprit(
    change: &PictureChange,
    moved: &[(u32, u32)],
    region: &str,
    images: [&Image; 2],
    [a, b]: &mut [Album; 2],
) -> Result<Culprit> {
    if let Some(shot) = Shot::named(&change.name) {
        let views = [a.view(a.side.replayer(), shot)?, b.view(b.side.replayer(), shot)?];
        return Ok(Culprit::find(moved, region, images, views, false));
    }
    let mut options = render::Options::default();
    options.size = images[0].size();
    let shot = change.frame.map(|frame| Shot::new(frame, options));
    let model =
        shot.and_then(|_| Replayer::for_client(b.side.session.clone(), &Choices::default()).ok());
    let view = shot.map(|shot| b.view(model.as_ref(), shot)).transpose()?.flatten();
    Ok(Culprit::find(moved, region, images, [None, view], true))
}
