//! Which rooms can be seen through portals from the camera's cell, or through doors from outside.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use acreplay_content::{Building, CellPortal, EnvCell};
use acreplay_protocol::CellId;
use acreplay_sim::Scene;
use glam::{Affine3A, Vec3};

use super::billboard;
use super::models::placement;
use super::outline::Outline;
use super::visibility::Visibility;
use crate::assets::{Assets, RoomShape};
use crate::camera::{Bounds, View};

/// An eye this close to a portal's plane is in it.
const IN_PLANE: f32 = 0.001;
/// Bounds the work in a maze, or in data whose portals go round in a circle.
const MOST_VIEWS: usize = 20_000;
/// No room reaches this many metres from its origin.
const LARGEST_ROOM: f32 = 120.0;
/// How far an object that stands in a doorway may be outside a room that shows it.
const DOORWAY: f32 = 0.5;

/// What is drawn together, with its own depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layer {
    /// The rooms that are reached from the camera's own.
    Within,
    Outside,
    /// The rooms behind the doors that are seen from outside.
    Beyond,
}

#[derive(Clone)]
struct Room<'a> {
    cell: &'a EnvCell,
    shape: Arc<RoomShape>,
    transform: Affine3A,
}

impl Room<'_> {
    fn holds(&self, point: Vec3, margin: f32) -> bool {
        self.shape.holds(self.transform.inverse().transform_point3(point), margin)
    }

    /// A portal's corners, and how far the eye is on this room's side of it.
    fn portal(&self, portal: &CellPortal, eye: Vec3) -> Option<(Vec<Vec3>, f32)> {
        let mut corners = self.shape.polygon(portal.polygon)?;
        corners.iter_mut().for_each(|corner| *corner = self.transform.transform_point3(*corner));
        let fan = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0]));
        let normal = fan.sum::<Vec3>().try_normalize()?;
        // The room's own shape says which side that is. So does the flag, for a flat room.
        let side = normal.dot(self.transform.transform_point3(self.shape.centre) - corners[0]);
        let is_front = if side.abs() > IN_PLANE { side > 0.0 } else { portal.flags & 2 != 0 };
        let depth = normal.dot(eye - corners[0]) * if is_front { 1.0 } else { -1.0 };
        Some((corners, depth))
    }
}

#[derive(Default)]
pub(super) struct Portals<'a> {
    /// The one that holds the camera.
    pub(super) camera_room: Option<&'a EnvCell>,
    pub(super) sees_outside: bool,
    /// Whether the rooms are only those that some cell lists, since the camera is in none.
    is_listed: bool,
    rooms: BTreeMap<CellId, (Layer, Room<'a>)>,
    /// The portals that lead outdoors from [`Layer::Within`], and those from [`Layer::Beyond`].
    pub(super) exits: Vec<Vec<Vec3>>,
    pub(super) far_exits: Vec<Vec<Vec3>>,
    /// The doors that are looked in through.
    pub(super) doors: Vec<Vec<Vec3>>,
}

struct Search<'a, 'b> {
    assets: &'b mut Assets,
    scene: &'a Scene,
    visibility: &'b Visibility<'a>,
    view: &'b View,
    found: Portals<'a>,
    views_left: usize,
}

impl<'a> Portals<'a> {
    pub(super) fn find(
        assets: &mut Assets,
        scene: &'a Scene,
        visibility: &Visibility<'a>,
        view: &View,
    ) -> Self {
        let mut search = Search {
            assets,
            scene,
            visibility,
            view,
            found: Self::default(),
            views_left: MOST_VIEWS,
        };
        let outside = match search.camera_room() {
            Some(room) => {
                search.found.camera_room = Some(room.cell);
                search.traverse(room, Outline::screen(), Layer::Within)
            }
            None if visibility.outdoors => vec![Outline::screen()],
            None => return Self { is_listed: true, ..Self::default() },
        };
        search.found.sees_outside =
            !outside.is_empty() && !scene.viewer.is_some_and(|it| it.in_dungeon);
        if search.found.sees_outside {
            search.look_in(&outside);
        }
        search.found
    }

    /// `None` if it cannot be seen.
    pub(super) fn layer_of_room(&self, room: &EnvCell, visibility: &Visibility) -> Option<Layer> {
        match self.rooms.get(&CellId(room.id.0)) {
            _ if self.is_listed => visibility.sees_room(room).then_some(Layer::Within),
            Some((layer, _)) => Some(*layer),
            // Without a portal, nothing says where it could be seen from.
            None => self.outside().filter(|_| room.sees_outside && room.portals.is_empty()),
        }
    }

    pub(super) fn outside(&self) -> Option<Layer> {
        self.sees_outside.then_some(Layer::Outside)
    }

    /// For what stays in its cell. Without a room to judge by, an indoor cell counts as seen.
    pub(super) fn layer_of_cell(&self, cell: CellId, visibility: &Visibility) -> Option<Layer> {
        match visibility.room(cell) {
            Some(room) => self.layer_of_room(room, visibility),
            None if cell.is_indoors() => self.outside().or(Some(Layer::Within)),
            None => self.outside(),
        }
    }

    /// For what moves, and may have left the cell that it was last reported in. Also says whether it
    /// is indoors.
    pub(super) fn layer_at(
        &self,
        cell: CellId,
        at: Vec3,
        visibility: &Visibility,
    ) -> Option<(Layer, bool)> {
        let (own, at) = (visibility.room(cell), at + Vec3::Z * 0.3);
        let is_next_door = |room: &Room| match own {
            Some(own) => {
                own.id == room.cell.id
                    || own.portals.iter().any(|it| own.id.with_cell(it.other_cell) == room.cell.id)
            }
            None => room.cell.sees_outside,
        };
        let margin = if own.is_some() { DOORWAY } else { 0.0 };
        let mut around =
            self.rooms.values().filter(|(_, room)| is_next_door(room) && room.holds(at, margin));
        if let Some((layer, _)) = around.next() {
            return Some((*layer, true));
        }
        let has_door =
            own.is_some_and(|it| it.portals.iter().any(|it| it.other_cell == CellPortal::OUTDOORS));
        match has_door && self.rooms.contains_key(&cell) && self.sees_outside {
            true => Some((Layer::Outside, false)),
            false => Some((self.layer_of_cell(cell, visibility)?, cell.is_indoors())),
        }
    }
}

impl<'a> Search<'a, '_> {
    fn room(&mut self, cell: &'a EnvCell) -> Option<Room<'a>> {
        let corner = self.scene.corner_of(CellId(cell.id.0).landblock());
        Some(Room {
            cell,
            shape: self.assets.room_shape(cell)?,
            transform: placement(corner, cell.position, Vec3::ONE),
        })
    }

    fn beside(&self, cell: &EnvCell, number: u16) -> Option<&'a EnvCell> {
        self.visibility.room(CellId(cell.id.with_cell(number).0))
    }

    /// Rooms may overlap, so the player's own comes first, and then those nearest to it by portals.
    fn camera_room(&mut self) -> Option<Room<'a>> {
        let (eye, visibility) = (self.view.eye, self.visibility);
        let own = self.scene.viewer.and_then(|viewer| visibility.room(viewer.cell));
        let mut near = Vec::from_iter(own);
        if let Some(own) = own {
            let numbers =
                own.portals.iter().map(|it| it.other_cell).chain(own.visible_cells.iter().copied());
            near.extend(numbers.filter_map(|number| self.beside(own, number)));
        }
        let all = visibility.layouts().flat_map(|(_, corner, layout)| {
            let cells = layout.cells.iter().map(|cell| &**cell);
            cells.filter(move |it| {
                eye.distance(corner + it.position.origin) < LARGEST_ROOM && visibility.sees_room(it)
            })
        });
        near.into_iter()
            .chain(all)
            .find_map(|cell| self.room(cell).filter(|room| room.holds(eye, IN_PLANE)))
    }

    /// Marks every room that can be seen from the first. Returns the views that lead outdoors.
    fn traverse(&mut self, first: Room<'a>, view: Outline, layer: Layer) -> Vec<Outline> {
        let (bound, eye, to_clip) = (first.cell, self.view.eye, self.view.frustum.to_clip);
        let (mut waiting, mut outside) = (VecDeque::from([(first, view, None)]), Vec::new());
        while let Some((room, view, entered_from)) = waiting.pop_front() {
            let cell = room.cell;
            for portal in cell.portals.iter().filter(|it| Some(it.other_cell) != entered_from) {
                let Some((corners, depth)) = room.portal(portal, eye) else { continue };
                let through = match depth {
                    _ if self.views_left == 0 => None,
                    IN_PLANE.. => Outline::of(&corners, to_clip).and_then(|it| it.within(&view)),
                    _ => (depth > -IN_PLANE && layer == Layer::Within).then(|| view.clone()),
                };
                let Some(mut through) = through else { continue };
                self.views_left -= 1;
                if portal.other_cell == CellPortal::OUTDOORS {
                    let exits = if layer == Layer::Within {
                        &mut self.found.exits
                    } else {
                        &mut self.found.far_exits
                    };
                    exits.extend((!exits.contains(&corners)).then_some(corners));
                    outside.push(through);
                    continue;
                }
                let may_enter =
                    bound.visible_cells.contains(&portal.other_cell) || cell.id == bound.id;
                let other = self.beside(cell, portal.other_cell).filter(|_| may_enter);
                let Some(other) = other.and_then(|other| self.room(other)) else { continue };
                // Unless the two sides match, the other may be smaller.
                let far_side = other.cell.portals.get(usize::from(portal.other_portal));
                if let Some((corners, _)) = far_side
                    .filter(|_| portal.flags & 1 == 0 && depth > IN_PLANE)
                    .and_then(|it| other.portal(it, eye))
                {
                    let Some(both) =
                        Outline::of(&corners, to_clip).and_then(|it| it.within(&through))
                    else {
                        continue;
                    };
                    through = both;
                }
                waiting.push_back((other, through, Some(cell.id.0 as u16)));
            }
            self.found.rooms.entry(CellId(cell.id.0)).or_insert((layer, room));
        }
        outside
    }

    /// Through every door that is open to one of these views of the outside.
    fn look_in(&mut self, views: &[Outline]) {
        let (eye, to_clip) = (self.view.eye, self.view.frustum.to_clip);
        for (_, corner, layout) in self.visibility.layouts() {
            for cell in &layout.cells {
                let reach = Bounds { centre: corner + cell.position.origin, radius: LARGEST_ROOM };
                let mut doors = cell
                    .portals
                    .iter()
                    .filter(|it| it.other_cell == CellPortal::OUTDOORS)
                    .peekable();
                let is_own =
                    matches!(self.found.rooms.get(&CellId(cell.id.0)), Some((Layer::Within, _)));
                if doors.peek().is_none() || is_own || !self.view.frustum.touches(reach) {
                    continue;
                }
                let leads_here = |it: &&Building| {
                    it.doors.iter().any(|door| door.other_cell == cell.id.0 as u16)
                };
                if layout
                    .buildings
                    .iter()
                    .find(leads_here)
                    .is_some_and(|it| self.is_coarse(it, corner))
                {
                    continue;
                }
                let Some(room) = self.room(cell) else { continue };
                for (corners, _) in
                    doors.filter_map(|it| room.portal(it, eye)).filter(|(_, depth)| *depth < 0.0)
                {
                    let door = Outline::of(&corners, to_clip);
                    let Some(door) =
                        door.filter(|door| views.iter().any(|view| door.within(view).is_some()))
                    else {
                        continue;
                    };
                    self.traverse(room.clone(), door, Layer::Beyond);
                    self.found.doors.push(corners);
                }
            }
        }
    }

    /// Whether a building is drawn at a level of detail that has no doorways.
    fn is_coarse(&mut self, building: &Building, corner: Vec3) -> bool {
        let Some(model) = self.assets.model(building.model) else { return false };
        let centre =
            placement(corner, building.frame, Vec3::ONE).transform_point3(model.sort_centre);
        let levels = model.degrade.as_deref();
        let drawn = levels.and_then(|info| billboard::level(info, centre.distance(self.view.eye)));
        let coarser =
            drawn.filter(|it| levels.is_some_and(|info| info.levels[0].gfxobj != it.gfxobj));
        coarser
            .is_some_and(|level| self.assets.model(level.gfxobj).is_none_or(|it| !it.has_portals))
    }
}
