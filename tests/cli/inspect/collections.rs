//! `sql` and `export` over folders and archives, and Dereth's recordings.

use std::fs::{self, File};
use std::io::{Cursor, Write};

use acreplay_testkit::shared;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::RowAccessor;
use serde_json::{Value, json};

use super::scenario;
use crate::sandbox::Sandbox;

const GUARDS: &str = "select file, x, y from objects where name = 'Guard'";

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// `all/` has the guard in a session, in a capture, and in one that is two zips deep.
fn folder() -> Sandbox {
    let sandbox = scenario("");
    sandbox.ok(&["export", "s.acr", "-o", "s.pcapng"]);
    let read = |name| fs::read(sandbox.path(name)).unwrap();
    let inner = zip(&[("../up.pcapng", &read("s.pcapng")), ("__MACOSX/._up.pcapng", b"x")]);
    fs::create_dir_all(sandbox.path("all/b")).unwrap();
    for (name, bytes) in [
        ("all/a.acr", read("s.acr")),
        ("all/b/C.PCAPNG", read("s.pcapng")),
        ("all/b/broken.pcap", b"this is no capture, though it is long enough".to_vec()),
        (
            "all/d.zip",
            zip(&[("inner.zip", &inner), ("notes.txt", b"some notes on this evening's play")]),
        ),
    ] {
        fs::write(sandbox.path(name), bytes).unwrap();
    }
    sandbox
}

fn files(rows: &Value) -> Vec<&str> {
    rows.as_array().unwrap().iter().map(|row| row["file"].as_str().unwrap()).collect()
}

#[test]
fn one_query_reads_every_file_in_order_and_names_the_bad_one() {
    let sandbox = folder();
    let ran = sandbox.ok(&["sql", "all", GUARDS, "--json"]);
    let rows: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(files(&rows), ["a.acr", "b/C.PCAPNG", "d.zip/inner.zip/../up.pcapng"]);
    assert_eq!(rows[2], json!({"file": "d.zip/inner.zip/../up.pcapng", "x": 96.0, "y": 80.0}));
    assert!(ran.stderr.contains("b/broken.pcap is skipped: it is not a pcap"), "{}", ran.stderr);
    let counts =
        "3 files read; 1 bad file skipped; 1 without game traffic skipped (d.zip/notes.txt)";
    assert!(ran.stderr.contains(counts), "{}", ran.stderr);

    assert_eq!(files(&sandbox.json(&["sql", "all/d.zip", GUARDS])), ["inner.zip/../up.pcapng"]);
    assert_eq!(files(&sandbox.json(&["sql", "s.pcapng", GUARDS])), ["s.pcapng"]);
    assert_eq!(files(&sandbox.json(&["sql", "all/a.acr", GUARDS])), ["a.acr"]);
    let joined = "select file from objects o join messages m using (file) \
        where m.id = o.message and o.name = 'Guard' and m.name = 'CreateObject'";
    assert_eq!(files(&sandbox.json(&["sql", "all", joined])).len(), 3);
    assert_eq!(files(&sandbox.json(&["sql", "all", "select file from runs"])).len(), 3);
    assert!(sandbox.refused(&["sql", "all/b/broken.pcap", GUARDS]).contains("no game traffic"));

    sandbox.ok(&["export", "all", "--table", "objects", "-o", "objects.csv"]);
    let sheet = fs::read_to_string(sandbox.path("objects.csv")).unwrap();
    assert_eq!(sheet.lines().filter(|line| line.contains(",Guard,")).count(), 3);
    assert!(sandbox.refused(&["export", "all", "-o", "t.json"]).contains("is not a session"));
}

#[test]
fn a_7z_reads_as_its_folder_does() {
    if !acreplay_testkit::has_program("7zr") {
        return;
    }
    let sandbox = folder();
    let mut pack = std::process::Command::new("7zr");
    assert!(
        pack.args(["a", "../all.7z", "."])
            .current_dir(sandbox.path("all"))
            .output()
            .unwrap()
            .status
            .success()
    );
    let sorted = format!("{GUARDS} order by file");
    assert_eq!(sandbox.json(&["sql", "all.7z", &sorted]), sandbox.json(&["sql", "all", &sorted]));

    let whole = fs::read(sandbox.path("all.7z")).unwrap();
    fs::write(sandbox.path("all/cut.7z"), &whole[..whole.len() / 2]).unwrap();
    assert!(sandbox.ok(&["sql", "all", GUARDS]).stderr.contains("cut.7z is skipped"));
}

#[test]
fn bombs_are_named_and_the_rest_is_read() {
    let sandbox = folder();
    let capture = fs::read(sandbox.path("s.pcapng")).unwrap();
    let deep = (0..4).fold(zip(&[("s.pcapng", &capture)]), |inner, _| zip(&[("z.zip", &inner)]));
    // Its directory says that the last member has 1 GiB.
    let mut bomb = zip(&[("good.pcapng", &capture), ("z.zip", &deep), ("zeros.pcap", &[0; 999])]);
    let entry = bomb.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
    bomb[entry + 24..][..4].copy_from_slice(&(1u32 << 30).to_le_bytes());
    fs::write(sandbox.path("bomb.zip"), &bomb).unwrap();
    let ran = sandbox.ok(&["sql", "bomb.zip", GUARDS]);
    assert!(ran.stdout.contains("good.pcapng") && !ran.stdout.contains("z.zip"));
    for said in ["zeros.pcap is skipped: it unpacks to over 500 times", "nest over 4 deep"] {
        assert!(ran.stderr.contains(said), "{}", ran.stderr);
    }
}

/// The `file` of each row of a table.
fn parquet_files(sandbox: &Sandbox, table: &str) -> Vec<String> {
    let mut files = Vec::new();
    for part in fs::read_dir(sandbox.path(&format!("out/{table}"))).unwrap() {
        let reader = SerializedFileReader::new(File::open(part.unwrap().path()).unwrap()).unwrap();
        for row in reader.get_row_iter(None).unwrap().map(Result::unwrap) {
            files.push(row.get_string(row.len() - 1).unwrap().clone());
        }
    }
    files.sort();
    files
}

#[test]
fn shards_hold_the_rows_of_sql_and_a_cut_export_resumes() {
    let sandbox = folder();
    let export = ["export", "all", "--format", "parquet", "-o", "out"];
    let inputs = |more: &[&str]| sandbox.json(&[&export, more].concat())["inputs"].clone();
    let read = ["1/5", "2/5", "3/5", "4/5", "5/5"]
        .map(|shard| inputs(&["--shard", shard])["read"].as_u64().unwrap());
    assert_eq!(read.iter().sum::<u64>(), 3);
    assert!(!read.contains(&3), "{read:?}");
    let check = |table: &str| {
        let rows = sandbox.json(&["sql", "all", &format!("select file from {table} order by 1")]);
        assert_eq!(parquet_files(&sandbox, table), files(&rows), "{table}");
    };
    for table in sandbox.json(&["sql", "--tables"]).as_array().unwrap() {
        check(table["name"].as_str().unwrap());
    }

    let receipt = fs::read_dir(sandbox.path("out/_done")).unwrap().next().unwrap().unwrap();
    fs::write(receipt.path(), "{\"file\": \"cut o").unwrap();
    let resumed = inputs(&[]);
    assert_eq!((&resumed["read"], &resumed["done_before"]), (&json!(1), &json!(2)));
    check("messages");
    assert!(sandbox.refused(&[&export[..], &["--seed", "5"]].concat()).contains("--force"));
    assert_eq!(inputs(&["--seed", "5", "--force"])["read"], 3);
    assert!(sandbox.refused(&[&export[..], &["--shard", "0/2"]].concat()).contains("from 1 to N"));
}

#[test]
fn a_real_capture_goes_to_dereths_format_and_back() {
    let Some(capture) = shared("captures/ace-loopback-login.pcap") else { return };
    let sandbox = Sandbox::new();
    sandbox.ok(&["import", capture.to_str().unwrap(), "-o", "a.acr", "--no-run"]);
    sandbox.ok(&["export", "a.acr", "-o", "a.jsonl"]);
    let text = fs::read_to_string(sandbox.path("a.jsonl")).unwrap();
    let lines = Vec::from_iter(text.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
    assert_eq!(
        (&lines[0]["t"], &lines[0]["dir"], &lines[0]["pair"]),
        (&json!(0.0), &json!("c2s"), &json!(0))
    );
    // The ConnectResponse goes to the second port.
    assert_eq!((&lines[2]["dir"], &lines[2]["pair"]), (&json!("c2s"), &json!(1)));

    let saved = format!("\u{FEFF}\r\n{}", text.trim_end().replace('\n', "\r\n\r\n"));
    fs::write(sandbox.path("b.jsonl"), saved).unwrap();
    sandbox.ok(&["import", "b.jsonl", "-o", "b.acr", "--no-run"]);
    let query = "select time_s, sender, bytes from messages";
    assert_eq!(sandbox.json(&["sql", "b.acr", query]), sandbox.json(&["sql", "a.acr", query]));

    fs::write(
        sandbox.path("c.jsonl"),
        format!("{text}{{\"t\": 1, \"dir\": \"up\", \"pair\": 0, \"data\": \"\"}}\n"),
    )
    .unwrap();
    let said = sandbox.ok(&["import", "c.jsonl", "-o", "c.acr", "--no-run"]).stderr;
    assert!(said.contains(&format!("line {}: dir is neither", lines.len() + 1)), "{said}");
}

#[test]
fn a_trace_names_its_object_and_has_the_fields_of_its_messages() {
    let sandbox =
        scenario("[[step]]\nat = \"2s\"\ndo = \"play\"\nobject = \"Guard\"\ntype = \"Launch\"\n");
    sandbox.ok(&["export", "s.acr", "-o", "t.json"]);
    let trace = super::read_json(&sandbox, "t.json");
    let named =
        |name: &str| trace["traceEvents"].as_array().unwrap().iter().find(|it| it["name"] == name);
    assert_eq!(named("PlayScriptType").unwrap()["args"]["fields"]["script_type_name"], "Launch");
    assert!(named("Guard 0x80000001 script").and(named("Guard 0x80000001 emitter")).is_some());
}

#[test]
fn diff_counts_each_kind_of_difference_and_can_ignore_a_subsystem() {
    let sandbox =
        scenario("[[step]]\nat = \"2s\"\ndo = \"play\"\nobject = \"Guard\"\ntype = \"Launch\"\n");
    fs::write(sandbox.path("b.toml"), super::WORLD).unwrap();
    sandbox.ok(&["scenario", "b.toml", "-o", "b.acr"]);
    let diff = |more: &[&str]| {
        let ran = sandbox.run(&[&["diff", "s.acr", "b.acr", "--json"], more].concat());
        (
            ran.code,
            serde_json::from_str::<Value>(&ran.stdout).unwrap()["differences"]["kinds"].clone(),
        )
    };
    let created =
        "select count(*) n from events where kind = 'emitter_created' and owner = '0x80000001'";
    let created = sandbox.json(&["sql", "s.acr", created])[0]["n"].clone();
    let (code, kinds) = diff(&[]);
    assert_eq!(
        (code, &kinds["emitter_created"]),
        (1, &json!({"changed": 0, "only_a": created, "only_b": 0}))
    );
    let (code, kinds) = diff(&["--ignore-subsystem", "emitters"]);
    assert!(
        code == 1 && kinds["emitter_created"].is_null() && kinds["script_queued"]["only_a"] != 0
    );
    assert_eq!(diff(&["--ignore-subsystem", "Emitters,scripts"]), (0, json!({})));
}
