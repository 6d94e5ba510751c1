use std::fs;

use acreplay_protocol::{Message, Sender};
use acreplay_replayer::why::message_fields;
use serde_json::json;

use super::scenario;

#[test]
fn nothing_but_a_select_runs() {
    let sandbox = scenario("");
    let files = || fs::read_dir(sandbox.path("")).unwrap().count();
    let before = (fs::read(sandbox.path("s.acr")).unwrap(), files());
    for query in [
        "delete from runs",
        "with x as (select 1) insert into runs(id) select * from x returning id",
        "drop table events",
        "create temp table t(x)",
        "attach 's.acr' as s",
        "pragma query_only = off",
        "vacuum into 'copy.db'",
        "begin",
        "select 1; delete from runs",
    ] {
        assert!(sandbox.refused(&["sql", "s.acr", query]).contains("read-only"), "{query}");
    }
    assert!(before == (fs::read(sandbox.path("s.acr")).unwrap(), files()));
}

#[test]
fn a_mistake_is_shown_in_its_place() {
    let sandbox = scenario("");
    let endless =
        "with recursive n(i) as (select 1 union all select i from n) select max(i) from n";
    for (query, said) in [
        ("select id,\n  nme from messages", "line 2, column 3\n    nme from messages\n    ^"),
        ("select 'é', * from mesages", "line 1, column 20"),
        ("select (1", "line 1, column 10"),
        (endless, "stopped after 1 s"),
    ] {
        let refusal = sandbox.refused(&["sql", "s.acr", query, "--timeout", "1"]);
        assert!(refusal.contains(said), "{refusal}");
    }
}

#[test]
fn text_stays_text_and_numbers_stay_numbers() {
    let sandbox = scenario("");
    let query = "select '=1+1' a, -1 a, ' @x;+y' c, char(27) d, null e, x'0a' f";
    let csv = sandbox.ok(&["sql", "s.acr", query, "--csv"]).stdout;
    assert_eq!(csv, "a,a_2,c,d,e,f\n'=1+1,-1,' @x;'+y,\\u001b,,0x0A\n");
    let row = json!({"a": "=1+1", "a_2": -1, "c": " @x;+y", "d": "\u{1b}", "e": null, "f": "0x0A"});
    assert_eq!(sandbox.json(&["sql", "s.acr", query]), json!([row]));
}

#[test]
fn fields_are_null_only_where_the_layout_is_not_known() {
    let fields = |sender, words: &[u32]| {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        message_fields(&Message::decode(sender, &bytes).unwrap())
    };
    assert_eq!(fields(Sender::Server, &[0xFFF0, 1]), None);
    assert_eq!(fields(Sender::Server, &[0xF7B0, 0x5000_0001, 1, 0xFFF0, 7]), None);
    assert_eq!(fields(Sender::Client, &[0xF7B1, 1, 0xFFF0, 7]), None);
    assert_eq!(fields(Sender::Server, &[0xF747, 0x8000_0001, 0]).unwrap()["guid"], "0x80000001");
}

#[test]
fn the_manual_lists_every_column_and_its_queries_run() {
    let sandbox = scenario("");
    let manual = include_str!("../../../docs/sql.md").replace('\r', "");
    for table in sandbox.json(&["sql", "--tables"]).as_array().unwrap() {
        let heading = format!("### {}\n", table["name"].as_str().unwrap());
        let section = manual.split(&heading).nth(1).unwrap().split("\n#").next().unwrap();
        for column in table["columns"].as_array().unwrap() {
            let name = column["name"].as_str().unwrap();
            assert!(section.contains(&format!("| `{name}` |")), "{heading} {name}");
        }
    }
    let queries: Vec<_> = manual.split("```sql\n").skip(1).collect();
    assert!(!queries.is_empty());
    for query in queries {
        sandbox.ok(&["sql", "s.acr", query.split("```").next().unwrap()]);
    }
}
