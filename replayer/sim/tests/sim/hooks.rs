use acreplay_content::{HookKind, RecordId, ScriptType};
use acreplay_sim::{Entity, Material, Settings};
use glam::Vec3;

use crate::records::*;
use crate::rig::*;
use crate::scripts::playing;
use crate::wire::*;

/// The player on `frame`, after hooks at time 0.
fn after(hooks: &[HookKind], frame: u64) -> Option<Entity> {
    let hooks: Vec<_> = hooks.iter().map(|hook| (0.0, *hook)).collect();
    playing(vec![script(1, &hooks)]).run_to(frame).entity(PLAYER)
}

#[test]
fn timed_hooks_go_linearly_from_start_to_end() {
    let (start, end, seconds, part) = (0.2, 1.0, 2.0, 1);
    type Read = fn(Material) -> Option<f32>;
    let translucency: Read = |it| Some(it.translucency).filter(|value| *value > 0.0);
    let cases: [(HookKind, Read, bool); 6] = [
        (HookKind::Transparent { start, end, seconds }, translucency, true),
        (HookKind::TransparentPart { part, start, end, seconds }, translucency, false),
        (HookKind::Luminous { start, end, seconds }, |it| it.luminosity, true),
        (HookKind::LuminousPart { part, start, end, seconds }, |it| it.luminosity, false),
        (HookKind::Diffuse { start, end, seconds }, |it| it.diffuse, true),
        (HookKind::DiffusePart { part, start, end, seconds }, |it| it.diffuse, false),
    ];
    for (hook, read, whole) in cases {
        for (frame, expected) in [(30, 0.4), (31, 0.4), (120, 1.0), (500, 1.0)] {
            let parts = after(&[hook], frame).unwrap().parts.unwrap();
            close(read(parts[1].material).unwrap(), expected);
            assert_eq!(read(parts[0].material).is_some(), whole, "{hook:?}");
        }
    }
}

#[test]
fn scale_starts_from_the_current_scale_and_moves_the_parts() {
    let hooks =
        [HookKind::Scale { end: 2.0, seconds: 0.0 }, HookKind::Scale { end: 4.0, seconds: 1.0 }];
    assert_eq!(after(&hooks, 0).unwrap().scale, 2.0);
    let upper = after(&hooks, 30).unwrap().parts.unwrap()[1];
    assert_eq!((upper.scale, upper.frame.origin.z), (Vec3::splat(3.0), 6.0));
}

#[test]
fn of_two_timed_hooks_the_older_has_the_last_word() {
    let hold = |value, seconds| HookKind::Luminous { start: value, end: value, seconds };
    let luminosity = |frame| {
        after(&[hold(0.25, 1.0), hold(0.75, 2.0)], frame).unwrap().parts.unwrap()[0]
            .material
            .luminosity
    };
    assert_eq!([luminosity(30), luminosity(90)], [Some(0.25), Some(0.75)]);
}

#[test]
fn translucency_never_drops_below_the_servers() {
    let fade = HookKind::Transparent { start: 1.0, end: 0.0, seconds: 1.0 };
    let mut rig = Rig::at_home(vec![figure(), script(1, &[(0.0, fade)])], Settings::default());
    rig.send(create(A, home(), |it| it.physics.fields.translucency = Some(0.25))).send(play(A, 1));
    let mut at =
        |frame| rig.run_to(frame).entity(A).unwrap().parts.unwrap()[0].material.translucency;
    assert_eq!([at(30), at(60)], [0.5, 0.25]);
}

#[test]
fn hooks_that_switch_something() {
    assert!(after(&[HookKind::NoDraw { no_draw: true }], 0).is_none());
    assert!(after(&[true, false].map(|no_draw| HookKind::NoDraw { no_draw }), 0).is_some());
    for on in [true, false] {
        assert_eq!(after(&[HookKind::SetLight { on }], 0).unwrap().lights_on, on);
    }
    let model = RecordId(0x0100_1234);
    let parts = after(&[HookKind::ReplaceObject { part: 1, model }], 0).unwrap().parts.unwrap();
    assert_eq!([parts[0].mesh, parts[1].mesh], [MESH, model]);
    let spin = HookKind::SetOmega { omega: Vec3::Z * std::f32::consts::FRAC_PI_2 };
    near(after(&[spin], 60).unwrap().frame.rotation * Vec3::Y, [-1.0, 0.0, 0.0]);
}

#[test]
fn hooks_about_collisions_are_counted_and_change_nothing() {
    let attack = HookKind::Attack {
        part: 0,
        left_x: 0.0,
        left_y: 0.0,
        right_x: 0.0,
        right_y: 0.0,
        radius: 1.0,
        height: 1.0,
    };
    let hooks =
        [HookKind::NoOp, attack, HookKind::AnimationDone, HookKind::Ethereal { ethereal: true }];
    let mut rig = playing(vec![script(1, &hooks.map(|hook| (0.0, hook)))]);
    assert_eq!(rig.step().list("hook", &["hook"]), ["NoOp", "Attack", "AnimationDone", "Ethereal"]);
    assert_eq!(rig.entity(PLAYER).unwrap().parts, after(&[], 0).unwrap().parts);
}

#[test]
fn texture_velocity_belongs_to_the_mesh() {
    let hooks = [
        HookKind::TextureVelocity { u: 0.25, v: 0.0 },
        HookKind::TextureVelocityPart { part: 1, u: 0.0, v: 0.5 },
    ];
    let offsets =
        playing(vec![script(1, &hooks.map(|hook| (0.0, hook)))]).run_to(60).sim.scene().uv_offsets;
    assert_eq!(
        [offsets[&MESH].to_array(), offsets[&OTHER_MESH].to_array()],
        [[0.25, 0.0], [0.0, 0.5]]
    );
}

#[test]
fn sounds_are_events() {
    let wave = RecordId(0x0A00_0001);
    let mut rig = playing(vec![script(
        1,
        &[(0.0, HookKind::Sound { wave }), (0.0, HookKind::SoundTable { sound_type: 7 })],
    )]);
    assert_eq!(rig.step().list("sound", &["wave", "sound_type"]), ["0x0A000001 null", "null 7"]);

    let thunder = HookKind::SoundTweaked { wave, probability: 0.25, priority: 0.9, volume: 0.5 };
    let mut rig = playing(vec![script(1, &[(0.0, thunder); 800])]);
    let heard = rig.step().of_kind("sound").filter(|it| it["heard"] == true).count();
    // 200, within four standard deviations.
    assert!((151..=249).contains(&heard), "{heard}");
}

#[test]
fn default_script_hooks_play_what_the_server_gave() {
    let hooks = [
        HookKind::DefaultScript,
        HookKind::DefaultScriptPart { part: 0 },
        HookKind::DefaultScriptPart { part: 1 },
    ];
    let records = vec![
        script(1, &hooks.map(|hook| (0.0, hook))),
        table(&[(0.0, 9), (1.0, 2)]),
        script(2, &[(0.0, HookKind::NoOp)]),
    ];
    let with_default = |it: &mut acreplay_protocol::ObjectDescription| {
        it.physics.fields.default_script = Some(ScriptType(1).0);
        it.physics.fields.default_script_intensity = Some(0.5);
    };
    let mut rig = playing(records);
    rig.send(create(B, home(), |it| {
        with_default(it);
        held_by(PLAYER)(it);
    }));
    rig.send(create(A, home(), with_default)).send(play(A, 1)).step();
    assert_eq!(rig.list("script_refused", &["owner", "reason"]), ["0x50000001 no_default"]);
    let played = ["0x8000000B 0x33000002 default_hook", "0x8000000A 0x33000002 default_hook"];
    assert_eq!(rig.list("script_queued", &["owner", "script", "trigger"])[2..], played);
}
