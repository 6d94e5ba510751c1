use acreplay_content::{DayGroup, HookKind, Record, SkyObject, SkyObjectReplace};
use acreplay_protocol::{AdminEnvirons, Message};
use acreplay_sim::{Part, Rules, Settings};
use glam::{Vec2, Vec3};

use crate::records::*;
use crate::rig::*;
use crate::wire::*;

fn object(change: impl FnOnce(&mut SkyObject)) -> SkyObject {
    let mut object = SkyObject { model: MESH, ..SkyObject::default() };
    change(&mut object);
    object
}

fn start(mut records: Vec<Record>, settings: Settings) -> Rig {
    records.extend([mesh(MESH), mesh(OTHER_MESH)]);
    let mut rig = Rig::at_home(records, settings);
    rig.step();
    rig
}

/// The first sky object at a time of day.
fn shown_at(rig: &mut Rig, fraction: f64) -> Option<Part> {
    rig.sync(time_at(DAY, fraction)).step().step();
    rig.sim.scene().sky.first().map(|model| model.parts[0])
}

#[test]
fn a_window_is_open_strictly_inside_and_never_wraps() {
    let window =
        |begin, end| sky(vec![object(|it| (it.begin_time, it.end_time) = (begin, end))], vec![]);
    let cases = [
        (0.25, 0.75, 0.5, true),
        (0.25, 0.75, 0.8, false),
        (0.9, 0.1, 0.95, false),
        (0.3, 0.3, 0.9, true),
    ];
    for (begin, end, fraction, shown) in cases {
        let mut rig = start(vec![window(begin, end)], Settings::default());
        assert_eq!(shown_at(&mut rig, fraction).is_some(), shown, "{begin}..{end} at {fraction}");
    }
    let pinned = start(vec![window(0.25, 0.75)], settings(|it| it.pin_time = Some(0.25)));
    assert!(pinned.sim.scene().sky.is_empty());
}

#[test]
fn the_angle_carries_the_east_overhead_after_the_heading() {
    let sun = object(|it| (it.begin_time, it.end_time, it.end_angle) = (0.25, 0.75, 180.0));
    let rig = start(vec![sky(vec![sun], vec![])], Settings::default());
    near(rig.sim.scene().sky[0].parts[0].frame.rotation * Vec3::X, [0.0, 0.0, 1.0]);

    let turn = SkyObjectReplace { rotate: 90.0, ..SkyObjectReplace::default() };
    let rig = start(
        vec![sky(vec![sun], vec![keyframe(0.0, |it| it.replacements = vec![turn])])],
        Settings::default(),
    );
    near(rig.sim.scene().sky[0].parts[0].frame.rotation * Vec3::Y, [0.0, 0.0, 1.0]);
}

#[test]
fn replacements_blend_and_an_unwritten_value_stays() {
    let replace = |begin, model, luminosity, transparent| {
        let replacement = SkyObjectReplace {
            model,
            luminosity,
            max_bright: luminosity,
            transparent,
            ..Default::default()
        };
        keyframe(begin, |it| it.replacements = vec![replacement])
    };
    let none = Default::default();
    let keyframes = vec![
        replace(0.0, none, 20.0, 0.0),
        replace(0.4, none, 100.0, 80.0),
        replace(0.6, none, 0.0, -1.0),
        replace(0.8, OTHER_MESH, 0.0, -1.0),
    ];
    let window = object(|it| it.end_time = 0.7);
    let mut rig = start(vec![sky(vec![window], keyframes)], Settings::default());
    for fraction in [0.1, 0.5] {
        let material = shown_at(&mut rig, fraction).unwrap().material;
        close(material.luminosity.unwrap(), 0.4);
        close(material.diffuse.unwrap(), 0.4);
        close(material.translucency, 0.2);
    }
    assert_eq!(shown_at(&mut rig, 0.75), None);
    let replaced = shown_at(&mut rig, 0.9).unwrap();
    assert_eq!((replaced.mesh, replaced.material.luminosity), (OTHER_MESH, None));
}

#[test]
fn weather_bits() {
    let objects = [0, 2, 4, 13].map(|properties| object(|it| it.properties = properties));
    let records = || vec![sky(objects.into(), vec![])];
    let shown =
        |rig: &Rig| rig.sim.scene().sky.iter().map(|it| it.owner.to_string()).collect::<Vec<_>>();
    let mut up = beside_home(10.0, 20.0);
    up.origin[2] = 30.0;
    let origins = |scene: &acreplay_sim::Scene| {
        Vec::from_iter(scene.sky.iter().map(|it| it.parts[0].frame.origin.to_array()))
    };
    // Retail's sky stands at the corner of the block, and acdream's goes with the viewer.
    let mut retail = start(records(), rules(acreplay_sim::Rules::Retail));
    let scene = retail.send(teleport(up, 1)).step().sim.scene();
    assert_eq!(origins(&scene), [[0.0; 3], [0.0; 3], [10.0, 20.0, -120.0], up.origin]);
    let mut rig = start(records(), Settings::default());
    let scene = rig.send(teleport(up, 1)).step().sim.scene();
    assert_eq!(origins(&scene), [up.origin, up.origin, [10.0, 20.0, -120.0], up.origin]);
    assert_eq!(
        scene.sky.iter().map(|it| it.after_landscape).collect::<Vec<_>>(),
        [false, false, false, true]
    );

    rig.send(report(at(0xA9B4_0100, 10.0, 20.0), 1)).step();
    assert_eq!(shown(&rig), ["sky:0", "sky:1", "sky:2"]);
    rig.send(Message::AdminEnvirons(AdminEnvirons { change: 2 })).step();
    assert_eq!(shown(&rig), ["sky:0", "sky:2"]);
    assert_eq!(shown(&start(records(), settings(|it| it.weather = false))), ["sky:0", "sky:1"]);
}

#[test]
fn textures_scroll_by_mesh() {
    let clouds = object(|it| it.tex_velocity = Vec2::new(-0.013, 0.013));
    let mut rig = start(vec![sky(vec![clouds], vec![])], Settings::default());
    near(rig.run_to(600).sim.scene().uv_offsets[&MESH].extend(0.0), [0.87, 0.13, 0.0]);
}

#[test]
fn an_object_survives_a_new_day_group_while_model_and_properties_stay() {
    let mut groups = vec![DayGroup::default(); 20];
    groups[7].objects = vec![object(|_| {}), object(|_| {}), object(|_| {})];
    groups[19].objects = vec![object(|it| it.begin_angle = 5.0), object(|it| it.properties = 2)];
    let mut rig = start(vec![region(groups).into()], Settings::default());
    rig.events.clear();
    rig.sync(time_at(DAY - 1, 0.5)).run_to(2);
    assert_eq!(rig.list("sky_object_destroyed", &["owner"]), ["sky:1", "sky:2"]);
    assert_eq!(rig.list("sky_object_created", &["owner"]), ["sky:1"]);
}

#[test]
fn which_script_a_sky_object_runs() {
    let cases = [
        (Rules::Acdream, script_id(2), 2),
        (Rules::Acdream, Default::default(), 1),
        (Rules::Retail, script_id(2), 1),
    ];
    for (rule_set, pes, expected) in cases {
        let records = vec![
            sky(vec![object(|it| (it.model, it.pes) = (FIGURE, pes))], vec![]),
            setup(FIGURE, |it| it.default_script = script_id(1)),
            script(1, &[(0.0, HookKind::NoOp)]),
            script(2, &[(0.0, HookKind::NoOp)]),
        ];
        let rig = start(records, rules(rule_set));
        let run = rig.list("hook", &["owner", "script"]);
        assert_eq!(run.last().unwrap(), &format!("sky:0 {}", script_id(expected)));
    }
}

#[test]
fn the_time_of_day_is_the_cause_of_an_opening_windows_emitters() {
    let storm = object(|it| (it.begin_time, it.end_time, it.pes) = (0.501, 0.9, script_id(1)));
    let mut rig = start(
        vec![sky(vec![storm], vec![]), script(1, &[(0.0, emit(0))]), info(|_| {})],
        Settings::default(),
    );
    // 0.001 of a day is 7.62 s.
    assert_eq!(rig.run_to(500).frames_of("emitter_created"), [458]);
    let chain = [
        "emitter_created",
        "hook",
        "script_queued",
        "sky_object_created",
        "sky_transition",
        "clock_sync",
    ];
    assert_eq!(rig.chain("emitter_created"), chain);

    rig.send(teleport(dungeon(), 1)).run_to(600).send(teleport(home(), 2)).run_to(610);
    assert_eq!(rig.list("sky_state", &["frame", "running"]), ["0 true", "501 false", "601 true"]);
    assert_eq!(rig.list("emitter_removed", &["frame", "reason"]), ["501 owner_gone"]);
    assert_eq!(rig.frames_of("emitter_created"), [458, 602]);
}
