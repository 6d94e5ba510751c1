//! What the renderer hands back.

use std::collections::BTreeSet;

use acreplay_content::RecordId;
use serde::Serialize;

use crate::{IdBuffer, Pose, Size};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    pub pixels: Pixels,
    /// Present if [`Options::ids`](crate::Options::ids) was set.
    pub ids: Option<IdBuffer>,
    /// Where the camera stood.
    pub camera: Pose,
    /// Of the meshes, surfaces, textures and palettes that it was drawn from.
    pub content_hash: u64,
    pub stats: Stats,
}

/// An opaque image.
#[derive(Clone, PartialEq, Eq, derive_more::Debug)]
#[debug("Pixels({size})")]
pub struct Pixels {
    pub(crate) size: Size,
    pub(crate) rgba: Vec<u8>,
}

impl Pixels {
    pub fn size(&self) -> Size {
        self.size
    }

    /// Red, green, blue and 255 for each pixel, top row first.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// Red, green and blue. `None` outside the image.
    pub fn at(&self, x: u32, y: u32) -> Option<[u8; 3]> {
        self.rgba[self.size.index(x, y)? * 4..].first_chunk().copied()
    }
}

/// What one picture took. "Visible" means in front of the camera, perhaps behind something else.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// Of the colour and shadow passes, as are `triangles`.
    pub draw_calls: usize,
    pub triangles: usize,
    /// Server objects, statics and rooms.
    pub visible_objects: usize,
    pub visible_particles: usize,
    /// The visible objects whose model the content lacks.
    pub placeholders: usize,
    /// The objects and animated statics that no portal shows from the camera's cell.
    #[serde(skip)]
    pub behind_portals: BTreeSet<acreplay_sim::Owner>,
    /// The records that the picture needed and the content could not supply.
    pub unresolved: BTreeSet<RecordId>,
    /// The meshes and textures held on the adapter afterwards.
    pub gpu_resources: usize,
    /// Their size with that of the render targets, without the driver's overhead.
    pub gpu_bytes: u64,
}
