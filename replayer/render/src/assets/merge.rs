//! Which textures and masks make up a terrain cell.

use acreplay_content::terrain::TerrainWord;
use acreplay_content::{AlphaMap, TexMerge};

const ROAD: u8 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Overlay {
    pub(super) terrain_type: u8,
    /// Counts through the corner maps, then the side maps, then the road maps.
    pub(super) mask: usize,
    pub(super) quarter_turns: u32,
}

/// The base terrain type and what lies over it, for corners south-west, south-east, north-east and
/// north-west. An overlay that no alpha map fits is left out.
pub(super) fn layers(merge: &TexMerge, corners: [TerrainWord; 4]) -> (u8, Vec<Overlay>) {
    let roads = (0..4).filter(|&corner| corners[corner].road != 0).map(|corner| 1 << corner).sum();
    let road_masks = match roads {
        15 => return (ROAD, Vec::new()),
        0 => vec![],
        14 => vec![6, 12],
        13 => vec![9, 12],
        11 => vec![9, 3],
        7 => vec![3, 6],
        _ => vec![roads],
    };
    let (base, patches) = patches(corners.map(|corner| corner.terrain_type));
    let hash = code(corners).wrapping_mul(1_379_576_222).wrapping_sub(1_372_186_442);
    let pick = |maps: &[AlphaMap]| ((u64::from(hash) * maps.len() as u64) >> 32) as usize;

    let ground = patches.into_iter().filter_map(|(terrain_type, wanted)| {
        let (maps, first) = match wanted.count_ones() {
            1 => (&merge.corners, 0),
            _ => (&merge.sides, merge.corners.len()),
        };
        let quarter_turns = turns(maps.get(pick(maps))?, wanted)?;
        Some(Overlay { terrain_type, mask: first + pick(maps), quarter_turns })
    });
    let roads = road_masks.into_iter().filter_map(|wanted| {
        let (maps, first) = (&merge.roads, merge.corners.len() + merge.sides.len());
        (0..maps.len()).map(|step| (pick(maps) + step) % maps.len()).find_map(|number| {
            let quarter_turns = turns(&maps[number], wanted)?;
            Some(Overlay { terrain_type: ROAD, mask: first + number, quarter_turns })
        })
    });
    (base, ground.chain(roads).collect())
}

fn code(corners: [TerrainWord; 4]) -> u32 {
    let fields = corners.iter().zip([(26, 15), (24, 10), (22, 5), (20, 0)]);
    fields.fold(1 << 28, |code, (corner, (road, ground))| {
        code | u32::from(corner.road) << road | u32::from(corner.terrain_type) << ground
    })
}

/// The base type, and each other type with the mask of the corners it covers.
fn patches(types: [u8; 4]) -> (u8, Vec<(u8, u32)>) {
    let repeated = (0..4).find(|&corner| types[corner + 1..].contains(&types[corner]));
    let base = types[repeated.unwrap_or(0)];
    let mut patches: Vec<(u8, u32)> = Vec::new();
    for corner in (0..4).filter(|&corner| types[corner] != base) {
        match patches.last_mut() {
            Some((kind, mask)) if *kind == types[corner] && *mask << 1 == 1 << corner => {
                *mask |= 1 << corner;
            }
            _ => patches.push((types[corner], 1 << corner)),
        }
    }
    (base, patches)
}

fn turns(map: &AlphaMap, wanted: u32) -> Option<u32> {
    let mask = map.corner_mask & 15;
    (0..4).find(|turns| (mask << turns | mask >> (4 - turns)) & 15 == wanted)
}
