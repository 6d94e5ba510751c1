//! The dungeon: an entrance, a pillared hall, a vault and a sanctum, joined by passages.

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::catalog::Catalog;
use super::furnishings::{Furnishings, standing};
use super::materials::Material;
use super::mesh::{facing, frame};
use super::names;
use super::rooms::{self, Chamber, cell_number};
use crate::{Frame, LandBlock, LandBlockInfo, RecordId, Static};

const BLOCK: RecordId = RecordId::land_block(0x01, 0x90);

/// The centre and size of each cell, in the order of their numbers. Cells that touch are joined.
const PLAN: [(Vec2, Vec3); 7] = [
    (vec2(96.0, 60.0), vec3(12.0, 12.0, 5.0)),
    (vec2(96.0, 72.0), vec3(4.0, 12.0, 4.0)),
    (vec2(96.0, 87.0), vec3(18.0, 18.0, 7.0)),
    (vec2(111.0, 87.0), vec3(12.0, 4.0, 4.0)),
    (vec2(123.0, 87.0), vec3(12.0, 12.0, 5.0)),
    (vec2(96.0, 99.0), vec3(4.0, 6.0, 4.0)),
    (vec2(96.0, 108.0), vec3(12.0, 12.0, 7.0)),
];
const ENTRANCE: usize = 0;
const HALL: usize = 2;
const VAULT: usize = 4;
const SANCTUM: usize = 6;

pub(super) fn add(catalog: &mut Catalog, furnishings: &Furnishings) {
    let chamber = |index: usize| Chamber {
        position: Frame::at(PLAN[index].0.extend(0.0)),
        size: PLAN[index].1,
        slope: 0.0,
        finish: [Material::Flagstones, Material::MossyStone, Material::Stone],
        doorway: vec2(3.0, 3.4),
        exits: [0, 1, 2, 3].map(|side| {
            let other = neighbour(index, side)?;
            let portal =
                (0..(side + 2) % 4).filter_map(|earlier| neighbour(other, earlier)).count();
            Some((cell_number(other), portal as u16))
        }),
        statics: furniture(index, furnishings),
    };
    rooms::add(catalog, BLOCK, (0..PLAN.len()).map(chamber).collect());
    catalog.put(BLOCK, |id| LandBlock { id, has_info: true, ..LandBlock::default() });
    catalog.put(BLOCK.block_info(), |id| LandBlockInfo {
        id,
        cell_count: PLAN.len() as u32,
        ..LandBlockInfo::default()
    });
}

/// The cell that lies against the north, east, south or west side of another.
fn neighbour(index: usize, side: usize) -> Option<usize> {
    let out = [Vec2::Y, Vec2::X, Vec2::NEG_Y, Vec2::NEG_X][side];
    let wall = |(centre, size): (Vec2, Vec3), out: Vec2| centre + out * size.truncate() / 2.0;
    PLAN.iter().position(|&other| wall(other, -out) == wall(PLAN[index], out))
}

fn furniture(index: usize, furnishings: &Furnishings) -> Vec<Static> {
    let Furnishings { pillar, banner, carpet, crystals, stores, .. } = *furnishings;
    let size = PLAN[index].1;
    // On the wall that lies at `heading` from the middle, so far to the right along it.
    let hung = |model, heading: f32, along: f32, height: f32| {
        let away = (facing(heading) * Vec3::Y).dot(size.with_z(0.0)).abs() / 2.0 - 0.1;
        Static { model, frame: frame(facing(heading) * vec3(along, away, height), heading + 180.0) }
    };
    let torch = |heading, along| {
        let mut torch = hung(names::TORCH, heading, along, 2.2);
        torch.frame.rotation *= Quat::from_rotation_x(-0.45);
        torch
    };
    let both = [-1.0, 1.0];
    let mut statics = Vec::new();
    match index {
        ENTRANCE => {
            statics.extend(both.map(|side| torch(0.0, 2.6 * side)));
            statics.extend(both.map(|side| hung(banner, 0.0, 4.3 * side, 3.0)));
            statics.push(standing(stores, -4.2, 3.0, 70.0));
        }
        HALL => {
            for side in both {
                statics
                    .extend([-5.0, 0.0, 5.0].map(|y| standing(pillar, 5.0 * side, y + 1.5, 0.0)));
                statics.extend([torch(0.0, 2.6 * side), hung(banner, 0.0, 7.0 * side, 4.0)]);
                statics.push(standing(names::BRAZIER, 2.9 * side, 0.0, 0.0));
                statics.push(hung(banner, 270.0, 3.0 * side, 4.0));
            }
            statics.extend([-6.0, 0.0, 6.0].map(|y| standing(carpet, 0.0, y, 0.0)));
        }
        VAULT => {
            statics.extend(both.map(|side| torch(90.0, 2.5 * side)));
            statics.extend(both.map(|side| standing(stores, 3.5, 4.3 * side, 90.0)));
        }
        SANCTUM => {
            statics.extend(both.map(|side| standing(crystals, 4.0 * side, 3.6, 80.0 * side)));
            statics.extend(both.map(|side| standing(pillar, 3.2 * side, -1.5, 0.0)));
        }
        _ => statics.push(torch(if size.x < size.y { 270.0 } else { 0.0 }, 0.0)),
    }
    statics
}
