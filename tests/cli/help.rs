//! `--help` and `completions`.

use crate::sandbox::Sandbox;

/// Every command at any depth, as the help lists them, with its own help.
fn commands(sandbox: &Sandbox, path: &[&str]) -> Vec<(String, String)> {
    let help = sandbox.ok(&[path, &["--help"]].concat()).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty()).filter(|it| !it.starts_with("   "));
    let names = listed.filter_map(|line| line.split_whitespace().next()).filter(|it| *it != "help");
    let below = names.flat_map(|name| commands(sandbox, &[path, &[name]].concat()));
    below.chain([(path.join(" "), help.clone())]).collect()
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let sandbox = Sandbox::new();
    let commands = commands(&sandbox, &[]);
    assert!(commands.iter().any(|(name, _)| name == "content verify"));
    for (name, help) in &commands {
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("acreplay {name}")), "{name}");
    }
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        let script = sandbox.ok(&["completions", shell]).stdout;
        let words = commands.iter().flat_map(|(name, _)| name.split(' '));
        for word in words.chain(["pin-day-group"]) {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
    }
}
