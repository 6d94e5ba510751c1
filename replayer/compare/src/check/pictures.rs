//! Expectations about pictures: the only ones that need a graphics adapter.

use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use acreplay_fixtures::typed::unknown;
use acreplay_pictures::FrameRenderer;
use acreplay_render::{Backend, Options, Size};
use acreplay_replayer::{Moment, MomentRange, Replayer};
use acreplay_sim::FrameNumber;

use super::evidence::Evidence;
use super::judge::{Miss, Remedy};
use super::modelled::located;
use super::table::{Parsed, Table, Value};
use super::{Result, bless};
use crate::image::{Area, Image, Regions, Tolerance, compare_in};

const USUAL_SIZE: Option<Size> = Size::new(640, 360);
const MOST_PICTURES: u64 = 1000;
/// How many failing pictures of one expectation are written beside the report.
const MOST_WRITTEN: usize = 10;

/// Where a fixture's pictures are, and what becomes of those that fail.
pub(super) struct Album<'a> {
    pub(super) folder: &'a Path,
    /// Replaces them.
    pub(super) bless: bool,
    pub(super) evidence: &'a Evidence,
}

#[derive(Clone, Debug)]
pub(super) struct Pictures {
    /// Below the folder of the expectation file.
    pub(super) file: PathBuf,
    when: When,
    options: Options,
    tolerance: Tolerance,
    /// Those that are judged.
    regions: Vec<&'static str>,
    ignored: Vec<Area>,
}

#[derive(Clone, Debug)]
enum When {
    At(Moment),
    /// So many frames apart, through the expectation's range.
    Every(u64),
}

impl Pictures {
    pub(super) const KEYS: [&str; 10] =
        ["file", "at", "every", "size", "camera", "profile", "step", "share", "regions", "ignore"];
    pub(super) const CLIENT_KEYS: [&str; 6] = ["file", "at", "every", "step", "share", "ignore"];

    pub(super) fn parse(table: Table) -> Parsed<Self> {
        let when = match (table.parse("at")?, table.get("every"), table.get("range")) {
            (Some(moment), None, None) => When::At(moment),
            (None, Some(every), _) => {
                let frames = every.parse::<Moment>()?.fixed_frame().filter(|frames| frames.0 > 0);
                When::Every(frames.ok_or_else(|| every.mistake("`every` is 1 frame or more"))?.0)
            }
            _ => return Err(table.mistake("give either `at`, or `every` and perhaps a `range`")),
        };
        let mut options = Options::default();
        options.size = table.parse("size")?.or(USUAL_SIZE).unwrap_or_default();
        options.camera = table.parse("camera")?.unwrap_or_default();
        options.profile = table.parse("profile")?.unwrap_or_default();
        options.ids = true;
        let usual = Tolerance::default();
        let tolerance = Tolerance {
            step: table.parse("step")?.unwrap_or(usual.step),
            share: table.get("share").map_or(Ok(usual.share), share)?,
        };
        let regions = table.get("regions").map_or(Ok(Regions::SHOWN.into()), regions)?;
        let area = |item: Value| {
            Area::rectangle(&item.text()?)
                .ok_or_else(|| item.mistake("an area is X,Y,WIDTHxHEIGHT, as in \"0,0,1280x280\""))
        };
        let ignored = table
            .get("ignore")
            .into_iter()
            .flat_map(Value::items)
            .map(area)
            .collect::<Parsed<_>>()?;
        Ok(Self { file: file(table.need("file")?)?, when, options, tolerance, regions, ignored })
    }

    pub(super) fn expected(&self) -> String {
        let (percent, step) = ((self.tolerance.share * 100.0) as f32, self.tolerance.step);
        format!("at most {percent}% of each region's pixels to move by more than {step}")
    }

    /// Holds the model's pictures against the files.
    pub(super) fn judge(
        &self,
        replayer: &Replayer,
        range: &MomentRange,
        album: &Album,
    ) -> Result<Option<Miss>> {
        // Some drivers fail when two threads open them, and one picture already uses every core.
        static ADAPTER: Mutex<()> = Mutex::new(());
        let shots = match self.shots(replayer, range)? {
            Ok(shots) => shots,
            Err(why) => return Ok(Some(Miss::unknown(&why))),
        };
        let _turn = ADAPTER.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut renderer, mut replay) =
            (FrameRenderer::new(replayer, Backend::Auto)?, replayer.start());
        self.hold(&shots, album, |frame| {
            let picture = renderer.draw(replay.run_to(frame)?, &self.options)?;
            Ok(Ok(Image::drawn(&picture, &self.options, frame, replayer.settings())))
        })
    }

    /// `take` gives the picture of a frame, or says why there is none.
    pub(super) fn hold(
        &self,
        shots: &[(FrameNumber, PathBuf)],
        album: &Album,
        mut take: impl FnMut(FrameNumber) -> Result<Result<Image, String>>,
    ) -> Result<Option<Miss>> {
        let (mut misses, mut files) = (Vec::new(), Vec::new());
        for (frame, file) in shots {
            let image = match take(*frame)? {
                Ok(image) => image,
                Err(why) => return Ok(Some(Miss::unknown(&why))),
            };
            let path = album.folder.join(file);
            let stored = Image::read(&path);
            let found = match &stored {
                Ok(stored) => self.changes(stored, &image),
                Err(_) if !path.exists() => Some(format!("no file {}", path.display())),
                Err(error) => Some(error.to_string()),
            };
            let Some(found) = found else { continue };
            // A picture that fails against itself would fail the next check too.
            if let Some(found) =
                self.changes(&image, &image).filter(|_| !path.exists() || album.bless)
            {
                return Ok(Some(
                    Miss::new(found, None)
                        .at(Some(frame.0), "the first picture with nothing to judge"),
                ));
            }
            misses.push((frame.0, found));
            if album.bless {
                bless::write(&path, &image.to_png()?)?;
            } else if misses.len() <= MOST_WRITTEN {
                let stored = stored.ok();
                let regions = stored.as_ref().and_then(|it| self.regions_of(it, &image).ok());
                files.extend(album.evidence.pictures(
                    file,
                    (stored.as_ref(), &image),
                    regions.as_ref(),
                    self.tolerance,
                )?);
            }
        }
        let others = match misses.len() {
            0 | 1 => String::new(),
            count => format!("; {count} of the {} pictures differ", shots.len()),
        };
        Ok(misses.into_iter().next().map(|(frame, found)| Miss {
            found: found + &others,
            frame: Some((frame, "the first picture that differs")),
            remedy: if album.bless { Remedy::Written } else { Remedy::None },
            files,
        }))
    }

    pub(super) fn shots(
        &self,
        replayer: &Replayer,
        range: &MomentRange,
    ) -> Result<Result<Vec<(FrameNumber, PathBuf)>, String>> {
        let every = match &self.when {
            When::Every(every) => *every,
            When::At(moment) => {
                let frame = located(replayer.frame_at(moment))?;
                return Ok(frame.map(|frame| vec![(frame, self.file.clone())]));
            }
        };
        Ok(located(replayer.frames_in(range))?.and_then(|frames| {
            let count = (frames.end.0 - frames.start.0).div_ceil(every);
            if count > MOST_PICTURES {
                return Err(format!("that is {count} pictures, and the limit is {MOST_PICTURES}"));
            }
            let frames = (0..count).map(|number| FrameNumber(frames.start.0 + number * every));
            Ok(frames
                .map(|it| (it, self.file.with_extension(format!("{:06}.png", it.0))))
                .collect())
        }))
    }

    fn regions_of(&self, stored: &Image, image: &Image) -> Result<Regions, String> {
        let mut regions = Regions::of_pair(stored, image);
        regions.apply(&[], &self.ignored).map_err(|error| error.to_string())?;
        Ok(regions)
    }

    /// The regions that fail, or why none can be judged.
    fn changes(&self, stored: &Image, image: &Image) -> Option<String> {
        let compare = |regions| {
            compare_in(stored, image, &regions, self.tolerance).map_err(|it| it.to_string())
        };
        let mut changes = match self.regions_of(stored, image).and_then(compare) {
            Ok(comparison) => comparison.regions,
            Err(refusal) => return Some(refusal),
        };
        // A client's picture is one region.
        changes.retain(|change| {
            image.regions().is_none() || self.regions.contains(&change.region.as_str())
        });
        if changes.is_empty() {
            return Some(format!("no pixel of {} to judge", self.regions.join(" or ")));
        }
        let failed = changes.iter().filter(|change| !change.passes).map(ToString::to_string);
        failed.reduce(|all, next| format!("{all}; {next}"))
    }
}

/// Blessing writes it, so it may not lead out of the fixture's folder.
fn file(value: Value) -> Parsed<PathBuf> {
    let path = PathBuf::from(value.text()?.replace('\\', "/"));
    let below = path.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
    match below && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")) {
        true => Ok(path),
        false => Err(value.mistake("`file` is a .png in this file's folder, or below it")),
    }
}

fn share(value: Value) -> Parsed<f64> {
    let text = value.text()?;
    let percent = text.strip_suffix('%').and_then(|percent| percent.trim().parse::<f64>().ok());
    let percent = percent.filter(|percent| (0.0..100.0).contains(percent));
    percent
        .map(|it| it / 100.0)
        .ok_or_else(|| value.mistake("`share` is a percentage, as in \"0.5%\""))
}

fn regions(value: Value) -> Parsed<Vec<&'static str>> {
    let region = |item: Value| {
        let name = item.text()?;
        let known = Regions::SHOWN.into_iter().find(|known| known.eq_ignore_ascii_case(&name));
        known.ok_or_else(|| item.mistake(unknown("region", &name, &Regions::SHOWN)))
    };
    value.items().into_iter().map(region).collect()
}
