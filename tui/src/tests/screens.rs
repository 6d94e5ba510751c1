//! Whole screens, against the files in `screens/`. `ACREPLAY_BLESS=1` rewrites those.

use super::*;

#[track_caller]
fn check(name: &str, user: &User) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("src/tests/screens/{name}.txt"));
    if std::env::var_os("ACREPLAY_BLESS").is_some() {
        std::fs::write(&path, user.text()).unwrap();
    }
    let expected = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let advice = "ACREPLAY_BLESS=1 accepts the change";
    assert!(user.text() == expected, "{name} was\n{expected}\nand is\n{}\n{advice}", user.text());
}

#[test]
fn every_tab_at_80x24() {
    let mut user = User::on_walk();
    let screens = [
        ("main", ":rehydration:1 Enter"),
        ("hooks", "2 jjj"),
        ("emitters", "3 :200 Enter"),
        ("map", "4 rr"),
        ("objects", "5 jj"),
        ("why", "Enter"),
        ("search", "Esc /creat"),
        ("messages", "Enter j"),
        ("sky", "7 b"),
        ("events", "9"),
        ("help", "?"),
    ];
    for (name, keys) in screens {
        check(name, user.press(keys));
    }
    check("large", user.press("Esc 1 ++").resize(160, 48));
}

#[test]
fn two_runs() {
    check("diff", &User::comparing("\"12s\"", "\"13s\""));
}

#[test]
fn the_first_screen_has_its_three_panes_before_anything_is_indexed() {
    let folder = tempfile::tempdir().unwrap();
    let workbench = Workbench::new(record(&folder, "walk.acr", WALK), options()).unwrap();
    let mut user = User { workbench, screen: Buffer::default(), _folder: folder };
    user.resize(80, 24).sees("indexing 0%");
    user.sees(" PES dispatch rate ").sees(" Emitter bursts ").sees(" Rehydration decisions ");
    assert_eq!(user.press("End").wait().frame(), 2400);
}
