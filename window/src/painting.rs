//! What the picture thread is asked for, and what it gives back.

use std::sync::Arc;

use acreplay_compare::image::{Image, plain_heat_map};
use acreplay_db::{Session, StoredPicture};
use acreplay_render::{Options, Picture, Pose, Shown, Stats};
use acreplay_sim::FrameNumber;
use acreplay_workbench::{Renderers, Snapshot};
use egui::ColorImage;

/// How two pictures of one frame are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    One,
    SideBySide,
    Wipe,
    HeatMap,
}

impl Layout {
    pub(crate) const ALL: [(Self, &str); 4] = [
        (Self::One, "One"),
        (Self::SideBySide, "Side by side"),
        (Self::Wipe, "Wipe"),
        (Self::HeatMap, "Heat map"),
    ];
}

/// All that a painting depends on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Order {
    pub(crate) frame: FrameNumber,
    pub(crate) options: Options,
    pub(crate) layout: Layout,
    /// The first picture is of the second run, as only [`Layout::One`] has it.
    pub(crate) swapped: bool,
}

/// What the first picture is set against.
pub(crate) enum Counterpart {
    Run(Box<Snapshot>),
    Screenshot(Session, StoredPicture),
}

pub(crate) struct Painting {
    /// With the size that was drawn, which is a screenshot's if there is one.
    pub(crate) order: Order,
    /// One, two, or their heat map alone.
    pub(crate) images: Vec<Arc<ColorImage>>,
    /// Of each picture that the model drew, to find what a pixel shows.
    pub(crate) snapshots: Vec<Arc<Snapshot>>,
    pub(crate) pose: Pose,
    pub(crate) stats: Stats,
    /// For a heat map, the share of pixels that differ by more than the usual tolerance.
    pub(crate) moved: Option<f64>,
}

pub(crate) enum Done {
    Painting(Result<Painting, String>),
    Pixel { frame: FrameNumber, of_second_run: bool, at: [u32; 2], shown: Option<Shown> },
}

fn image_of(picture: &Picture) -> Image {
    Image::from_fn(picture.pixels.size(), |x, y| picture.pixels.at(x, y).unwrap_or_default())
}

pub(crate) fn paint(
    renderers: &mut Renderers,
    mut order: Order,
    first: Snapshot,
    counterpart: Option<Counterpart>,
) -> Result<Painting, Box<dyn std::error::Error>> {
    let (mut snapshots, mut screenshot) = (vec![Arc::new(first)], None);
    match counterpart {
        Some(Counterpart::Run(snapshot)) => snapshots.push(snapshot.into()),
        Some(Counterpart::Screenshot(session, stored)) => {
            let image = Image::from_png(&stored.name, &session.picture(&stored)?)?;
            order.options.size = screenshot.insert(image).size();
        }
        None => {}
    }
    let pictures = snapshots.iter().map(|it| renderers.draw(it, &order.options, true));
    let pictures = pictures.collect::<Result<Vec<_>, _>>()?;

    let size = [order.options.size.width(), order.options.size.height()].map(|it| it as usize);
    let shown = |image: &Image| ColorImage::from_rgb(size, image.pixels().as_flattened());
    let is_heat = order.layout == Layout::HeatMap;
    let second = screenshot.or_else(|| pictures.get(1).filter(|_| is_heat).map(image_of));
    let (images, moved) = match second {
        Some(second) if is_heat => {
            let (heat, moved) = plain_heat_map(&image_of(&pictures[0]), &second);
            (vec![shown(&heat)], Some(moved))
        }
        second => {
            let drawn = pictures
                .iter()
                .map(|it| ColorImage::new(size, bytemuck::pod_collect_to_vec(it.pixels.rgba())));
            (drawn.chain(second.as_ref().map(shown)).collect(), None)
        }
    };
    let (images, first) = (images.into_iter().map(Arc::new).collect(), &pictures[0]);
    Ok(Painting { order, images, snapshots, pose: first.camera, stats: first.stats.clone(), moved })
}

/// Draws the frame again with ids, which would halve the speed if every picture had them.
pub(crate) fn shown_at(
    renderers: &mut Renderers,
    snapshot: &Snapshot,
    mut options: Options,
    [x, y]: [u32; 2],
) -> Option<Shown> {
    options.ids = true;
    renderers.draw(snapshot, &options, false).ok()?.ids?.at(x, y)
}
