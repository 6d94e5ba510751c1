use acreplay_content::terrain::TerrainWord;
use acreplay_content::*;
use acreplay_sim::{Settings, StaticKind, StaticModel};
use glam::Vec3;

use crate::records::*;
use crate::rig::*;
use crate::wire::*;

const BLOCK: RecordId = RecordId(HOME.get());

fn statics(rig: &Rig) -> Vec<StaticModel> {
    let block = rig.sim.scene().blocks.into_iter().find(|block| block.id == HOME).unwrap();
    block.layout.unwrap().statics.clone()
}

#[test]
fn statics_load_with_their_block_and_only_lively_ones_become_actors() {
    let placed = |model, x| Static { model, frame: Frame::at(Vec3::X * x) };
    let brazier = RecordId(0x0200_0002);
    let cell = EnvCell {
        id: BLOCK.with_cell(0x100),
        environment: RecordId(0x0D00_0001),
        statics: vec![placed(brazier, 4.0)],
        ..EnvCell::default()
    };
    let records = vec![
        LandBlock { id: BLOCK, has_info: true, ..LandBlock::default() }.into(),
        LandBlockInfo {
            id: BLOCK.block_info(),
            // The count is wrong in some retail blocks.
            cell_count: 0,
            statics: vec![placed(MESH, 2.0), placed(RecordId(0x0200_0099), 3.0)],
            buildings: vec![Building {
                model: FIGURE,
                frame: Frame::at(Vec3::X),
                ..Building::default()
            }],
            restrictions: None,
        }
        .into(),
        cell.into(),
        figure(),
        mesh(MESH),
        setup(brazier, |it| it.default_script = script_id(1)),
        script(1, &[(0.0, emit(0))]),
        info(|_| {}),
    ];
    let mut rig = Rig::at_home(records, Settings::default());
    let found: Vec<_> = statics(rig.step())
        .iter()
        .map(|it| (it.kind, it.parts.as_ref().map(Vec::len), it.animated))
        .collect();
    let furnishing = StaticKind::Furnishing(HOME.cell(0x100));
    let expected = [
        (StaticKind::Building, Some(2), false),
        (StaticKind::Fixture, Some(1), false),
        (StaticKind::Fixture, None, false),
        (furnishing, Some(2), true),
    ];
    assert_eq!(found, expected);
    assert_eq!(rig.list("emitter_created", &["owner"]), ["static:0xA9B4FFFF:3"]);
    near(rig.sim.scene().particles[0].part.frame.origin, [4.0, 0.0, 0.0]);

    assert_eq!(rig.send(teleport(east(7), 1)).step().sim.gauges().emitters, 0);
    assert_eq!(rig.send(teleport(home(), 2)).step().sim.gauges().emitters, 1);
}

/// Only vertex (3, 4) has scenery, from a scene whose first item is `item`. The ground is 20 m up.
fn scatter(
    change: impl FnOnce(&mut SceneItem, &mut LandBlock, &mut LandBlockInfo),
) -> Vec<StaticModel> {
    let mut item = SceneItem {
        model: MESH,
        base: Frame::at(Vec3::new(1.0, 2.0, 0.0)),
        frequency: 1.0,
        displace_x: 10.0,
        displace_y: 10.0,
        min_scale: 1.0,
        max_scale: 4.0,
        max_rotation: 360.0,
        max_slope: 1.0,
        ..SceneItem::default()
    };
    let mut land =
        LandBlock { id: BLOCK, has_info: true, height: [10; 81], ..LandBlock::default() };
    land.terrain[LandBlock::vertex_index(3, 4)] =
        TerrainWord { scene_slot: 1, ..TerrainWord::default() }.pack();
    let mut block_info = LandBlockInfo { id: BLOCK.block_info(), ..LandBlockInfo::default() };
    change(&mut item, &mut land, &mut block_info);

    let scenes = [RecordId(0x1200_0001), RecordId(0x1200_0002)];
    let mut region = region(vec![]);
    region.scene = Some(vec![
        SceneType::default(),
        SceneType { ambient_table_index: 0, scenes: scenes.into() },
    ]);
    region.terrain.terrain_types =
        vec![TerrainType { scene_type_indices: vec![0, 1], ..TerrainType::default() }];
    let scene = Scene { id: scenes[SCENE], items: vec![item] };
    let records = vec![region.into(), land.into(), block_info.into(), scene.into(), mesh(MESH)];
    let mut all = statics(Rig::at_home(records, Settings::default()).step());
    all.retain(|it| it.kind == StaticKind::Scenery);
    all
}

// The hashes of vertex (1355, 1444) and item 0, worked out in whole numbers apart from this code.
const SCENE: usize = 0;
const CHANCE: f32 = 0.897_206;
const DISPLACE: [f32; 2] = [0.637_407, 0.937_553];
const HEADING: f32 = 0.429_463;
const SCALE: f32 = 0.689_885;

#[test]
fn scenery_stands_where_the_hashes_put_it() {
    let [tree] = &scatter(|_, _, _| {})[..] else { panic!("expected one") };
    let (x, y) = (1.0 + 10.0 * DISPLACE[0], 2.0 + 10.0 * DISPLACE[1]);
    // The hash gives 3 quarter turns.
    near(tree.frame.origin, [72.0 + y, 96.0 - x, 20.0]);
    let (sin, cos) = libm::sincosf((360.0 * HEADING).to_radians());
    near(tree.frame.rotation * Vec3::Y, [sin, cos, 0.0]);
    close(tree.scale, libm::powf(4.0, SCALE));
}

#[test]
fn what_keeps_scenery_away() {
    type Change = fn(&mut SceneItem, &mut LandBlock, &mut LandBlockInfo);
    let cases: [(Change, usize); 7] = [
        (|item, _, _| item.frequency = CHANCE + 0.001, 1),
        (|item, _, _| item.frequency = CHANCE - 0.001, 0),
        (|item, _, _| item.server_object = 1, 0),
        (|item, _, _| item.max_slope = 0.9, 0),
        (|item, _, _| item.base.origin.x = 300.0, 0),
        (|_, land, _| land.terrain.iter_mut().for_each(|word| *word |= 1), 0),
        (
            |_, _, info| {
                let corners = [(70.0, 94.0), (74.0, 94.0), (70.0, 98.0), (74.0, 98.0)];
                let house = |(x, y)| Building {
                    model: MESH,
                    frame: Frame::at(Vec3::new(x, y, 0.0)),
                    ..Building::default()
                };
                info.buildings = corners.map(house).into();
            },
            0,
        ),
    ];
    for (index, (change, expected)) in cases.into_iter().enumerate() {
        assert_eq!(scatter(change).len(), expected, "case {index}");
    }
}
