//! A GfxObj or a Setup, and the poses of its parts.

use std::sync::Arc;

use acreplay_content::{Frame, GfxObj, Kind, Location, RecordId, RecordKey, Setup};
use glam::Vec3;

use crate::Part;
use crate::place::combine;

#[derive(Clone, Debug)]
pub(crate) enum Model {
    Unresolved,
    Mesh(RecordId),
    Setup(Arc<Setup>),
}

/// Gets records and lists them as asked for.
pub(crate) trait Fetch {
    fn fetch<T: acreplay_content::RecordType>(&mut self, id: RecordId) -> Option<Arc<T>>;
}

impl Model {
    pub(crate) fn load(id: RecordId, from: &mut impl Fetch) -> Self {
        let model = if Kind::of(RecordKey::portal(id)) == Some(Kind::GfxObj) {
            from.fetch::<GfxObj>(id).map(|_| Self::Mesh(id))
        } else {
            from.fetch(id).map(Self::Setup)
        };
        model.unwrap_or(Self::Unresolved)
    }

    pub(crate) fn is_unresolved(&self) -> bool {
        matches!(self, Self::Unresolved)
    }

    pub(crate) fn setup(&self) -> Option<&Setup> {
        match self {
            Self::Setup(setup) => Some(setup),
            _ => None,
        }
    }

    pub(crate) fn meshes(&self) -> &[RecordId] {
        match self {
            Self::Unresolved => &[],
            Self::Mesh(mesh) => std::slice::from_ref(mesh),
            Self::Setup(setup) => &setup.parts,
        }
    }

    pub(crate) fn holding_location(&self, location: u32) -> Option<&Location> {
        self.setup()?.holding_locations.get(&location)
    }

    /// The frames of the parts when no animation plays.
    pub(crate) fn rest(&self, placement: Option<u32>) -> &[Frame] {
        let keys =
            [placement.unwrap_or(Setup::RESTING_PLACEMENT), Setup::DEFAULT_PLACEMENT].into_iter();
        let mut poses = keys.filter_map(|key| self.setup()?.placements.get(&key));
        poses.next().map_or(&[], |pose| &pose.frames)
    }

    /// `None` for an unresolved model.
    pub(crate) fn parts(&self, pose: &[Frame], at: Frame, scale: f32) -> Option<Vec<Part>> {
        let scales = self.setup().map_or(&[][..], |setup| &setup.scales);
        let parts = self.meshes().iter().enumerate().map(|(index, &mesh)| {
            let local = pose.get(index).copied().unwrap_or(Frame::IDENTITY);
            let own_scale = scales.get(index).copied().unwrap_or(Vec3::ONE);
            Part { index, scale: own_scale * scale, ..Part::new(mesh, combine(at, local, scale)) }
        });
        (!self.is_unresolved()).then(|| parts.collect())
    }
}
