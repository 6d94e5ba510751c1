//! Where the buildings and fixtures stand: the town, its shore, the outpost and the island.

use glam::{Vec2, Vec3, vec3};

use super::catalog::Catalog;
use super::furnishings::{FENCE_LENGTH, Furnishings, standing};
use super::houses::{self, Houses, INN, INN_DOORWAY, STOREHOUSE};
use super::land::{block_id, land_block};
use super::landscape::{ISLAND, OUTPOST, TOWN};
use super::materials::Material;
use super::mesh::{facing, mesh};
use super::names;
use super::plants::Plants;
use super::region::height_table;
use super::rooms::{self, Chamber, cell_number};
use super::shapes::around;
use crate::{Building, CellPortal, Door, Frame, LandBlockInfo, RecordId, Static};

/// East and north within the block, and the heading.
type Spot = (f32, f32, f32);

const INN_SPOT: Spot = (112.0, 116.0, 205.0);

/// What stands in one block, before it is set on the ground.
#[derive(Default)]
struct Site {
    statics: Vec<Static>,
    buildings: Vec<(Static, Vec<Door>)>,
}

impl Site {
    fn place(&mut self, model: RecordId, spots: &[Spot]) -> &mut Self {
        self.statics.extend(spots.iter().map(|&(x, y, heading)| standing(model, x, y, heading)));
        self
    }

    fn build(&mut self, model: RecordId, spots: &[Spot]) -> &mut Self {
        let building = |&(x, y, heading): &Spot| (standing(model, x, y, heading), Vec::new());
        self.buildings.extend(spots.iter().map(building));
        self
    }

    /// `count` lengths of fence from a spot, along its heading.
    fn fence(&mut self, model: RecordId, (x, y, heading): Spot, count: u32) -> &mut Self {
        for length in 0..count {
            let middle = facing(heading) * Vec3::Y * FENCE_LENGTH * (length as f32 + 0.5);
            self.place(model, &[(x + middle.x, y + middle.y, heading + 90.0)]);
        }
        self
    }

    fn put(&mut self, catalog: &mut Catalog, block: Vec2) {
        let Self { statics, buildings } = std::mem::take(self);
        catalog.put(block_id(block).block_info(), move |id| {
            let settle = settler(block);
            let building = |(shell, doors): &(Static, Vec<Door>)| Building {
                model: shell.model,
                frame: settle(shell.frame),
                leaf_count: 0,
                doors: doors.clone(),
            };
            LandBlockInfo {
                id,
                cell_count: buildings
                    .iter()
                    .flat_map(|it| &it.1)
                    .map(|it| it.visible_cells.len() as u32)
                    .sum(),
                statics: statics
                    .iter()
                    .map(|it| Static { frame: settle(it.frame), ..*it })
                    .collect(),
                buildings: buildings.iter().map(building).collect(),
                restrictions: None,
            }
        });
    }
}

/// Raises frames by the height of a block's ground.
fn settler(block: Vec2) -> impl Fn(Frame) -> Frame {
    let (land, heights) = (land_block(block), height_table());
    move |frame| {
        let ground = land.ground(&heights, frame.origin.x, frame.origin.y).height;
        Frame { origin: frame.origin + Vec3::Z * ground, ..frame }
    }
}

pub(super) fn add(catalog: &mut Catalog, plants: &Plants, furnishings: &Furnishings) {
    let houses = houses::add(catalog);
    town(catalog, &houses, plants, furnishings);
    let Furnishings { fence, street_lamp, stores, .. } = *furnishings;
    Site::default()
        .place(houses.pier, &[(34.0, 96.0, 270.0)])
        .place(street_lamp, &[(96.0, 101.0, 0.0)])
        .place(stores, &[(72.0, 91.0, 20.0)])
        .build(houses.tower, &[(96.0, 144.0, 180.0)])
        .put(catalog, TOWN - Vec2::X);
    let trellis = catalog.add(mesh(|mesh| {
        for x in [-3.0, -1.0, 1.0, 3.0] {
            mesh.with(Material::Lattice).two_sided().picture(vec3(x, 0.0, 1.0), Vec3::X, Vec3::Z);
        }
    }));
    Site { buildings: vec![storehouse(catalog, furnishings)], ..Site::default() }
        .place(trellis, &[(108.0, 72.0, 0.0)])
        .build(houses.tower, &[(106.0, 114.0, 210.0)])
        .build(houses.cottage, &[(86.0, 110.0, 170.0)])
        .place(street_lamp, &[(99.0, 103.0, 0.0)])
        .place(stores, &[(93.0, 109.0, 180.0)])
        .place(plants.pine, &[(76.0, 120.0, 0.0), (95.0, 128.0, 50.0), (120.0, 122.0, 90.0)])
        .place(plants.oak, &[(122.0, 98.0, 0.0), (72.0, 82.0, 120.0)])
        .fence(fence, (80.0, 88.0, 90.0), 4)
        .put(catalog, OUTPOST);
    Site::default()
        .place(houses.shrine, &[(96.0, 96.0, 0.0)])
        .place(names::BRAZIER, &[(96.0, 96.0, 0.0)])
        .place(plants.oak, &[(80.0, 112.0, 0.0), (116.0, 108.0, 140.0)])
        .put(catalog, ISLAND);
}

/// At the outpost, facing north: a front room, a ramp behind it, and a cellar under the grass.
fn storehouse(catalog: &mut Catalog, furnishings: &Furnishings) -> (Static, Vec<Door>) {
    const DEPTH: f32 = 3.5;
    let (x, y) = (96.0, 66.0);
    let shell = catalog.add(mesh(|mesh| houses::open_house(mesh, STOREHOUSE)));
    let ground = settler(OUTPOST)(Frame::at(vec3(x, y, 0.04))).origin;
    let [front, ramp, cellar] = [0, 1, 2].map(cell_number);
    let chamber = |centre, size, floor, exits: [_; 2], statics| Chamber {
        position: Frame::at(ground + centre),
        size,
        slope: 0.0,
        finish: [floor, Material::Stone, Material::Beam],
        doorway: INN_DOORWAY,
        exits: [exits[0], None, exits[1], None],
        statics,
    };
    let (table, stores) = (furnishings.table, furnishings.stores);
    let chambers = vec![
        chamber(
            Vec3::Y * 3.75,
            vec3(7.5, 5.0, 3.15),
            Material::Planks,
            [Some((CellPortal::OUTDOORS, 0)), Some((ramp, 0))],
            vec![standing(table, 2.4, 0.0, 90.0)],
        ),
        Chamber {
            slope: DEPTH / 7.5,
            ..chamber(
                vec3(0.0, -2.5, -DEPTH / 2.0),
                vec3(2.4, 7.5, 2.8),
                Material::Flagstones,
                [Some((front, 1)), Some((cellar, 0))],
                Vec::new(),
            )
        },
        chamber(
            vec3(0.0, -10.25, -DEPTH),
            vec3(8.0, 8.0, 3.0),
            Material::Flagstones,
            [Some((ramp, 1)), None],
            vec![standing(table, -2.6, 0.0, 90.0), standing(stores, 1.8, -2.8, 0.0)],
        ),
    ];
    rooms::add(catalog, block_id(OUTPOST), chambers);
    let door = Door {
        flags: 1,
        other_cell: front,
        other_portal: 0,
        visible_cells: vec![front, ramp, cellar],
    };
    (standing(shell, x, y, 0.0), vec![door])
}

fn town(catalog: &mut Catalog, houses: &Houses, plants: &Plants, furnishings: &Furnishings) {
    let Furnishings { well, fence, street_lamp, stall, stores, table, .. } = *furnishings;
    let square = catalog.add(mesh(|mesh| {
        let rim: Vec<_> =
            (0..20).map(|step| (around(step as f32 / 20.0) * 16.0).with_z(0.03)).collect();
        mesh.with(Material::Cobbles).flat(&rim);
    }));
    let mut site = Site::default();
    site.build(houses.cottage, &[(62.0, 84.0, 0.0), (134.0, 108.0, 180.0), (108.0, 62.0, 270.0)])
        .build(houses.cottage, &[(84.0, 134.0, 90.0), (48.0, 108.0, 175.0), (146.0, 84.0, 0.0)])
        .build(houses.red_house, &[(78.0, 81.0, 50.0), (65.0, 108.0, 180.0), (130.0, 84.0, 0.0)])
        .build(houses.blue_house, &[(79.0, 113.0, 135.0), (114.0, 80.0, 315.0), (84.0, 64.0, 90.0)])
        .build(houses.blue_house, &[(109.0, 134.0, 270.0)])
        .build(houses.tower, &[(68.0, 128.0, 135.0)])
        .place(houses.windmill, &[(106.0, 174.0, 190.0)])
        .place(houses.arch, &[(96.0, 146.0, 180.0)])
        .place(square, &[(96.0, 96.0, 0.0)])
        .place(well, &[(103.0, 103.0, 30.0)])
        .place(stall, &[(86.0, 87.0, 45.0), (106.0, 86.0, 315.0)])
        .place(stores, &[(118.0, 108.0, 200.0), (83.0, 90.0, 60.0), (112.0, 169.0, 0.0)])
        .place(street_lamp, &[(91.0, 110.0, 0.0), (101.0, 110.0, 0.0), (91.0, 82.0, 0.0)])
        .place(street_lamp, &[(101.0, 82.0, 0.0), (81.0, 101.0, 0.0), (111.0, 91.0, 0.0)])
        .place(street_lamp, &[(91.0, 139.0, 0.0), (101.0, 139.0, 0.0), (56.0, 91.0, 0.0)])
        .place(plants.oak, &[(74.0, 148.0, 0.0), (124.0, 124.0, 70.0), (66.0, 70.0, 150.0)])
        .place(plants.oak, &[(128.0, 68.0, 200.0), (52.0, 124.0, 30.0), (158.0, 112.0, 260.0)])
        .place(plants.oak, &[(124.0, 160.0, 300.0), (36.0, 80.0, 100.0)])
        .place(plants.pine, &[(86.0, 160.0, 0.0), (78.0, 168.0, 40.0), (146.0, 134.0, 80.0)])
        .place(plants.pine, &[(58.0, 146.0, 10.0), (76.0, 46.0, 20.0), (150.0, 62.0, 60.0)])
        .place(plants.bush, &[(87.0, 118.0, 0.0), (88.0, 127.0, 70.0), (104.0, 126.0, 140.0)])
        .place(plants.bush, &[(90.0, 147.0, 10.0), (102.0, 148.0, 90.0), (72.0, 105.0, 200.0)])
        .place(plants.bush, &[(70.0, 87.0, 30.0), (122.0, 87.0, 250.0), (127.0, 104.0, 300.0)])
        .fence(fence, (90.5, 114.0, 0.0), 2)
        .fence(fence, (101.5, 120.0, 0.0), 1)
        .fence(fence, (30.0, 101.5, 90.0), 2)
        .fence(fence, (30.0, 90.5, 90.0), 3)
        .fence(fence, (140.0, 101.5, 90.0), 4)
        .fence(fence, (104.0, 144.0, 90.0), 2);

    let (x, y, heading) = INN_SPOT;
    let inn = standing(houses.inn, x, y, heading);
    let cell = cell_number(0);
    let door = Door { flags: 1, other_cell: cell, other_portal: 0, visible_cells: vec![cell] };
    let floor = Frame { origin: vec3(x, y, 0.04), ..inn.frame };
    let taproom = Chamber {
        position: settler(TOWN)(floor),
        size: INN - Vec3::Z * 0.05,
        slope: 0.0,
        finish: [Material::Planks, Material::HalfTimber, Material::Beam],
        doorway: INN_DOORWAY,
        exits: [Some((CellPortal::OUTDOORS, 0)), None, None, None],
        statics: vec![
            standing(table, -3.6, 0.0, 90.0),
            standing(table, 3.6, 0.0, 90.0),
            standing(stores, 0.0, -2.9, 0.0),
        ],
    };
    rooms::add(catalog, block_id(TOWN), vec![taproom]);
    site.buildings.push((inn, vec![door]));
    site.put(catalog, TOWN);
}
