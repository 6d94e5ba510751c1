//! What `diff` and `bisect` say is behind a picture's difference.

use serde_json::Value;

use super::world::{self, Fault};
use super::{SCENARIO, recorded_with_pictures, words};

fn first_culprit(diff: &Value) -> &Value {
    let culprits = diff["pictures"].as_array().unwrap().iter().map(|it| &it["culprit"]);
    culprits.into_iter().find(|it| !it.is_null()).unwrap_or_else(|| panic!("{diff:#}"))
}

fn text<'a>(culprit: &'a Value, key: &str) -> &'a str {
    culprit[key].as_str().unwrap_or_else(|| panic!("{culprit:#}"))
}

#[test]
fn the_record_and_its_field_are_named_even_without_the_old_dats() {
    let Some(sandbox) = recorded_with_pictures() else { return };
    world::write(&sandbox.path("dats"), &[Fault::RedFog]);
    let diff = sandbox.differences("s.acr --dats dats");
    let fog = first_culprit(&diff);
    assert_eq!(fog["record"], "0x13000000");
    assert!(text(fog, "field").starts_with("sky.day_groups[0].keyframes[0].fog_color"), "{fog}");

    // The baseline's DATs are replaced, as by a build.
    world::write(&sandbox.path("dats"), &[]);
    sandbox.ok(&words("bisect s.acr --baseline --dats dats"));
    for (fault, record, field) in
        [(Fault::Texture, "0x06", "bytes"), (Fault::RedFog, "0x13", "sky")]
    {
        world::write(&sandbox.path("dats"), &[fault]);
        let report: Value =
            serde_json::from_str(&sandbox.run(&words("bisect s.acr --dats dats --json")).stdout)
                .unwrap();
        let culprit = first_culprit(&report["diff"]);
        assert!(
            text(culprit, "record").starts_with(record) && culprit["field"] == field,
            "{culprit}"
        );
        assert!(text(&report, "reason").contains(text(culprit, "record")), "{report:#}");
    }
}

#[test]
fn without_a_changed_record_the_owners_state_is_named() {
    let sandbox = crate::sandbox::Sandbox::new();
    for (name, x) in [("a.acr", 98), ("b.acr", 99)] {
        let barrel = format!(
            "object = [{{ setup = 'barrel', position = {{ landblock = 0xA9B4, x = {x}, y = 78 }} }}]"
        );
        sandbox.record(name, &format!("{SCENARIO}{barrel}"));
    }
    if !crate::picture::has_adapter() {
        return;
    }
    let diff = sandbox.differences("a.acr b.acr --at 200 --size 160x90");
    let culprit = first_culprit(&diff);
    assert!(culprit["owner"] == "0x80000001", "{culprit}");
    assert!(text(culprit, "change").starts_with("its position was [98.00, 78.00"), "{culprit}");
}
