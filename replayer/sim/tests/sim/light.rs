use acreplay_content::{Color, SkyTimeOfDay};
use acreplay_protocol::{AdminEnvirons, Message};
use acreplay_sim::{Lighting, Rules};

use crate::records::*;
use crate::rig::*;
use crate::wire::home;

fn start(keyframes: Vec<SkyTimeOfDay>, fraction: f64, rule_set: Rules) -> Rig {
    let mut rig = Rig::new(vec![sky(vec![], keyframes)], rules(rule_set));
    rig.sync(time_at(DAY, fraction)).log_in(home()).step();
    rig
}

fn lighting(keyframes: &[SkyTimeOfDay], fraction: f64, rule_set: Rules) -> Lighting {
    start(keyframes.to_vec(), fraction, rule_set).sim.scene().lighting
}

/// Read from the retail client in a debugger, at a dawn keyframe.
#[test]
fn the_live_capture_of_the_sun() {
    let dawn = keyframe(0.0, |it| {
        (it.dir_heading, it.dir_pitch, it.dir_bright, it.amb_bright) = (90.0, 0.9, 0.224, 0.40);
    });
    for rule_set in [Rules::Acdream, Rules::Retail] {
        let light = lighting(std::slice::from_ref(&dawn), 0.1, rule_set);
        assert!(light.sun.abs_diff_eq([0.224, 0.0, 0.0035].into(), 5e-5), "{}", light.sun);
        close(light.object_ambient_level(), 0.445);
    }
}

#[test]
fn colour_and_brightness_blend_separately() {
    let keyframes = [
        keyframe(0.0, |it| (it.dir_color, it.dir_bright) = (Color::rgb(0), 0.0)),
        keyframe(0.5, |it| (it.dir_color, it.dir_bright) = (Color::rgb(0xFF_0000), 1.0)),
    ];
    // Blending the product would give 0.5.
    let light = lighting(&keyframes, 0.25, Rules::Acdream);
    close(light.sun_color.x * light.sun.length(), 0.25);
    // Retail blends whole bytes: 127.5 is not one.
    assert_eq!(lighting(&keyframes, 0.25, Rules::Retail).sun_color.x, 128.0 / 255.0);
}

#[test]
fn the_heading_takes_the_short_way_or_the_plain_one() {
    let keyframes =
        [keyframe(0.0, |it| it.dir_heading = 350.0), keyframe(0.5, |it| it.dir_heading = 10.0)];
    near(lighting(&keyframes, 0.25, Rules::Acdream).sun, [0.0, 1.0, 0.0]);
    near(lighting(&keyframes, 0.25, Rules::Retail).sun, [0.0, -1.0, 0.0]);
}

#[test]
fn the_last_keyframe_blends_into_the_first() {
    let level = |begin, level| keyframe(begin, |it| it.amb_bright = level);
    let keyframes = [level(0.25, 1.0), level(0.75, 0.5)];
    let cases = [
        (0.875, Rules::Acdream, 0.625), // 0.125 of 0.5
        (0.125, Rules::Acdream, 0.875), // 0.375 of 0.5
        (0.875, Rules::Retail, 0.75),   // 0.125 of 0.25
        (0.125, Rules::Retail, 1.0),    // before the first
    ];
    for (fraction, rule_set, expected) in cases {
        close(lighting(&keyframes, fraction, rule_set).ambient_level, expected);
    }
    let unsorted = [level(0.75, 0.5), level(0.5, 0.0), level(0.25, 1.0)];
    close(lighting(&unsorted, 0.375, Rules::Acdream).ambient_level, 0.5);
}

#[test]
fn only_retail_has_an_ambient_floor() {
    let dark = [keyframe(0.0, |it| it.amb_bright = 0.05)];
    close(lighting(&dark, 0.5, Rules::Acdream).ambient_level, 0.05);
    close(lighting(&dark, 0.5, Rules::Retail).ambient_level, 0.2);
}

#[test]
fn retail_steps_its_fog_and_light() {
    // Both grow by 1 a second.
    let keyframes = vec![
        keyframe(0.0, |_| {}),
        keyframe(0.5, |it| (it.fog_max, it.dir_bright) = (3810.0, 3811.0)),
    ];
    let seconds = |rig: &mut Rig, frame| {
        let light = rig.run_to(frame).sim.scene().lighting;
        [light.fog.unwrap().end, light.sun.length() - 1.0].map(|it| (it * 10.0).round() / 10.0)
    };
    assert_eq!(seconds(&mut start(keyframes.clone(), 0.0, Rules::Acdream), 30), [0.5, 0.5]);
    let mut rig = start(keyframes, 0.0, Rules::Retail);
    assert_eq!(seconds(&mut rig, 47), [0.0, 0.0]);
    assert_eq!(seconds(&mut rig, 48), [0.8, 0.0]);
    // 15 s have passed, but the light waits for the 19th fog tick.
    assert_eq!(seconds(&mut rig, 911), [14.4, 0.0]);
    assert_eq!(seconds(&mut rig, 912), [15.2, 15.2]);
}

#[test]
fn the_earlier_fog_stays_when_a_keyframe_has_none() {
    let foggy = |begin| keyframe(begin, |it| it.fog_max = 400.0);
    let keyframes = vec![foggy(0.0), foggy(0.25), keyframe(0.5, |it| it.fog_on = false)];
    assert_eq!(lighting(&keyframes, 0.4, Rules::Acdream).fog, None);
    let mut rig = start(keyframes, 0.1, Rules::Acdream);
    rig.sync(time_at(DAY, 0.4)).run_to(100);
    assert_eq!(rig.sim.scene().lighting.fog.unwrap().end, 400.0);
}

#[test]
fn without_keyframes_or_without_a_region() {
    let light = lighting(&[], 0.5, Rules::Retail);
    near(light.sun, [0.5, 0.0, 0.8]);
    close(light.ambient_level, 0.3);

    // acdream's own noon: south, 70 degrees up, with fog from 120 to 500 m.
    let mut rig = Rig::at_home(vec![], rules(Rules::Acdream));
    let light = rig.step().sim.scene().lighting;
    near(light.sun, [0.0, -0.342, 0.940]);
    assert_eq!(light.fog.map(|fog| (fog.start, fog.end)), Some((120.0, 500.0)));
    assert_eq!(rig.list("unresolved", &["record"])[0], "0x13000000");
}

#[test]
fn an_admin_fog_fades_in_and_clears_at_once() {
    let normal = keyframe(0.0, |it| (it.fog_min, it.fog_max, it.amb_bright) = (100.0, 1050.0, 1.0));
    let environs = |change| Message::AdminEnvirons(AdminEnvirons { change });
    for rule_set in [Rules::Acdream, Rules::Retail] {
        let mut rig = start(vec![normal.clone()], 0.5, rule_set);
        let sun = rig.sim.scene().lighting.sun;
        // Retail shows the weight that the tenth refresh used, acdream the one that it left.
        let weight = if rule_set == Rules::Retail { 0.36 } else { 0.40 };
        let fog = rig.send(environs(1)).run_to(480).sim.scene().lighting.fog.unwrap();
        close(fog.end, 1050.0 - 1000.0 * weight);

        let light = rig.send(environs(118)).run_to(1900).sim.scene().lighting;
        let fog = light.fog.unwrap();
        assert_eq!((fog.start, fog.end, fog.overridden, light.sun), (0.0, 50.0, true, sun));
        near(fog.color, [150.0 / 255.0, 0.0, 0.0]);
        close(light.ambient_level, 0.4);

        let fog = rig.send(environs(0)).run_to(1950).sim.scene().lighting.fog.unwrap();
        assert_eq!((fog.end, fog.overridden), (1050.0, false));
        assert_eq!(rig.list("environs", &["effect"]), ["red fog", "thunder", "clear"]);
    }
}
