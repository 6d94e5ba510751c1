//! `diff --html`, in a browser.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{SCENARIO, words};
use crate::sandbox::Sandbox;

const HOSTILE: &str = "</li><img src=x onerror=alert(1)><script>document.title='&amp;'</script>";

/// Added to a copy of the page. It drags the slider, and leaves what it finds in place of the page.
const PROBE: &str = r#"<script>onload = () => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const [slider] = all(".slider input"), [before] = all(".slider .before");
    const { left, top, width, height } = before.getBoundingClientRect();
    scrollTo(0, top);
    const grabbed = document.elementFromPoint(left + width / 2, top - scrollY + height / 2);
    slider.value = 20;
    slider.dispatchEvent(new Event("input"));
    const found = {
        heading: all("h1")[0].textContent,
        text: document.body.innerText,
        widths: all("img").map((image) => image.naturalWidth),
        scripts: all("script").length,
        fetched: performance.getEntriesByType("resource").length,
        drawn: all("path.b").every((path) => path.getTotalLength() > 400) && all("path.b").length,
        grabs: grabbed === slider,
        clip: getComputedStyle(before).clipPath,
    };
    document.documentElement.textContent = "found:" + encodeURIComponent(JSON.stringify(found))
        .replace(/%(..)/g, "\\u00$1") + ":found";
};</script>"#;

#[cfg(unix)]
fn is_root(own_file: &Path) -> bool {
    std::os::unix::fs::MetadataExt::uid(&own_file.metadata().unwrap()) == 0
}

#[cfg(not(unix))]
fn is_root(_: &Path) -> bool {
    false
}

fn probe(sandbox: &Sandbox, page: &str) -> Option<Value> {
    let copy = sandbox.path("probed.html");
    std::fs::write(&copy, format!("{page}{PROBE}")).unwrap();
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom \
                 --disable-background-networking --disable-component-update";
    let mut chromium = Command::new("chromium");
    chromium.args(flags.split_whitespace()).args(is_root(&copy).then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", sandbox.path("profile").display())).arg(&copy);
    let Ok(output) = chromium.output() else {
        acreplay_testkit::skip("chromium is not on the PATH");
        return None;
    };
    let dom = String::from_utf8(output.stdout).unwrap();
    let escaped =
        dom.split_once("<html lang=\"en\">found:").and_then(|it| it.1.split_once(":found"));
    let escaped = escaped.unwrap_or_else(|| panic!("{dom:.2000}")).0;
    let found: String = serde_json::from_str(&format!("\"{escaped}\"")).unwrap();
    Some(serde_json::from_str(&found).unwrap())
}

#[test]
fn the_page_stands_alone_slides_and_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    sandbox.record("a.acr", SCENARIO);
    let object = format!(
        r#"object = [{{ name = "{HOSTILE}", guid = 0x80000001, setup = "brazier", at_login = false }}]
        step = [{{ at = 150, do = "create", object = 0x80000001, position = {{ landblock = 0xA9B4, x = 97, y = 78 }} }},"#
    );
    sandbox.record("b.acr", &SCENARIO.replace("step = [", &object));
    if sandbox.draw("render a.acr --at 200 --size 320x180 --save").is_none() {
        return;
    }
    assert_eq!(sandbox.run(&words("diff a.acr b.acr --html page.html")).code, 1);
    let page = std::fs::read_to_string(sandbox.path("page.html")).unwrap();
    let Some(found) = probe(&sandbox, &page) else { return };

    assert_eq!(found["heading"], "First difference: frame 150 (2.50s), in objects, at 0x80000001");
    assert!(found["text"].as_str().unwrap().contains(HOSTILE), "{found}");
    let parts = ["widths", "scripts", "fetched", "drawn", "grabs", "clip"].map(|it| &found[it]);
    assert_eq!(json!(parts), json!([[320, 320, 320], 2, 0, 2, true, "inset(0px 80% 0px 0px)"]));
}
