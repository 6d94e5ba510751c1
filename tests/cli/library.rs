//! The library gives the command line's answers.

use acreplay::{PictureOptions, Session, Size};

use crate::sandbox::Sandbox;

const SCENARIO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/spell-fight.scenario.toml");

#[test]
fn events_counts_and_causes_are_those_of_the_command_line() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["scenario", SCENARIO, "-o", "s.acr"]);
    let mut session = Session::from_scenario(SCENARIO).unwrap();

    let (counts, stats) = (session.counts().unwrap(), sandbox.json(&["stats", "s.acr"]));
    for (hook, count) in stats["hooks"].as_object().unwrap() {
        assert_eq!(counts.total(hook), count.as_u64(), "{hook}");
    }
    assert_eq!(counts.total("Nobody::Measured"), None);

    let digest = session.seek("end").unwrap().digests().to_string();
    assert_eq!(sandbox.json(&["replay", "s.acr"])["digest"], digest);
    assert_eq!(session.seek("1s").unwrap().frames(), 61);

    let events = session.events("2s..").unwrap();
    let listed = sandbox.ok(&["events", "s.acr", "--range", "2s..", "--json"]).stdout;
    assert_eq!(events.len(), listed.lines().count());
    let last = events.last().unwrap().id;
    let said = sandbox.ok(&["why", "s.acr", "--event", &last.to_string()]).stdout;
    assert_eq!(session.why_event(last).unwrap().to_string().trim_end(), said.trim_end());
    let said = sandbox.ok(&["why", "s.acr", "--at", "3s", "--object", "0x50000001"]).stdout;
    let why = session.why_object("3s", "0x50000001").unwrap();
    assert_eq!(why.to_string().trim_end(), said.trim_end());

    assert!(session.compare(&Session::open(sandbox.path("s.acr")).unwrap()).unwrap().identical);
    let error = session.seek("teleport:9").map(drop).unwrap_err().to_string();
    assert!(error.contains("teleport"), "{error}");
}

#[test]
fn a_capture_and_a_picture_are_those_of_the_command_line() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["scenario", SCENARIO, "-o", "s.acr"]);
    sandbox.ok(&["export", "s.acr", "--format", "pcapng", "-o", "s.pcapng"]);
    sandbox.ok(&["import", "s.pcapng", "-o", "imported.acr"]);
    let mut imported = Session::from_captures(&[sandbox.path("s.pcapng")]).unwrap();
    let digest = imported.seek("end").unwrap().digests().to_string();
    assert_eq!(sandbox.json(&["replay", "imported.acr"])["digest"], digest);
    assert!(imported.caveat().unwrap().contains("no DATs"));

    let mut options = PictureOptions::default();
    options.size = Size::new(96, 54).unwrap();
    let mut session = Session::open(sandbox.path("s.acr")).unwrap();
    let picture = match session.picture("3s", options) {
        Ok(picture) => picture,
        Err(error) if error.to_string().contains("no graphics adapter") => {
            return acreplay_testkit::skip(&error.to_string());
        }
        Err(error) => panic!("{error}"),
    };
    let said = sandbox.json(&["why", "s.acr", "--at", "3s", "--size", "96x54", "--pixel", "5,50"]);
    let [red, green, blue] = picture.pixels.at(5, 50).unwrap();
    assert_eq!(said["pixel"]["color"], format!("#{red:02X}{green:02X}{blue:02X}"));
    let why = session.why_pixel("3s", options, 5, 50).unwrap();
    assert!(said["summary"].as_str().unwrap().ends_with(&why.summary), "{why}");
}
