//! `view` and `tui --window` under Xvfb, worked by xdotool and seen through the frame buffer.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use acreplay_compare::image::Image;
use acreplay_testkit::has_program;

use crate::sandbox::Sandbox;
use crate::workbench::Terminal;

const YARD: &str = r#"
length = "6s"
clock = { day = 39757, fraction = 0.5 }
settings = { near_radius = 1, far_radius = 1 }
player = { position = { landblock = 0xA9B4, x = 96, y = 76 } }
object = [{ name = "Guard", kind = "creature", setup = "figure", script_table = "spells", position = { x = 98, y = 79 } }]
step = [{ at = "2s", object = "Guard", do = "play", type = "AttribUpYellow" }]
"#;
/// Only a test that has already failed waits this long.
const PATIENCE: Duration = Duration::from_secs(180);
const SCREEN: [usize; 2] = [1280, 720];
/// `render --ids` gives an effect as much red as green, and no blue.
const EFFECT: fn(&[u8; 3]) -> bool = |&[red, green, blue]| red > 0 && red == green && blue == 0;

struct Desktop {
    sandbox: Sandbox,
    display: String,
    /// Xvfb, and then the window's program.
    programs: Vec<Child>,
    printed: Option<Receiver<String>>,
}

impl Desktop {
    fn start() -> Option<Self> {
        if !has_program("Xvfb") || !has_program("xdotool") {
            return None;
        }
        let sandbox = Sandbox::new();
        for (name, scenario) in [("a", YARD.to_owned()), ("b", YARD.replace("Yellow", "Red"))] {
            std::fs::write(sandbox.path("s.toml"), scenario).unwrap();
            sandbox.ok(&["scenario", "s.toml", "-o", &format!("{name}.acr")]);
        }
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(
            "-displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset -nocursor -fbdir".split(' '),
        );
        let mut xvfb = xvfb
            .arg(sandbox.path(""))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let number = BufReader::new(xvfb.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Some(Self { sandbox, display: format!(":{number}"), programs: vec![xvfb], printed: None })
    }

    fn view(&mut self, args: &[&str]) {
        let mut view = self.sandbox.command(&[&["view"], args].concat());
        let mut view = view.env("DISPLAY", &self.display).stdout(Stdio::piped()).spawn().unwrap();
        let (lines, (sender, printed)) =
            (BufReader::new(view.stdout.take().unwrap()).lines(), channel());
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|it| sender.send(it)));
        self.programs.push(view);
        self.printed = Some(printed);
    }

    fn xdotool(&self, words: &str) -> String {
        let output =
            Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }

    #[track_caller]
    fn until(&self, what: &str, mut is_so: impl FnMut() -> bool) {
        let start = Instant::now();
        while !is_so() {
            assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Waits until it has drawn that frame, and gives it the keyboard.
    #[track_caller]
    fn shows(&self, frame: u64) {
        let title = format!("frame {frame} - acreplay\n");
        self.until(&title, || {
            self.xdotool("search --name acreplay getwindowname").ends_with(&title)
        });
        self.xdotool("search --name acreplay windowfocus --sync");
    }

    /// Presses a key until it prints something that `is_new`.
    #[track_caller]
    fn copy(&self, key: &str, is_new: impl Fn(&str) -> bool) -> String {
        let (printed, mut text) = (self.printed.as_ref().unwrap(), String::new());
        self.until(key, || {
            self.xdotool(&format!("key {key}"));
            let lines =
                std::iter::from_fn(|| printed.recv_timeout(Duration::from_millis(700)).ok());
            text = Vec::from_iter(lines).join("\n");
            is_new(&text)
        });
        text
    }

    /// Runs a command that the window gave, and returns its picture with its width.
    fn render(&self, command: &str, more: &[&str]) -> (Image, usize) {
        let words = shlex::split(command).unwrap();
        let words = Vec::from_iter(words.iter().map(String::as_str));
        self.sandbox.ok(&[&words[1..], &["--force"], more].concat());
        let image = Image::read(&self.sandbox.path(words[words.len() - 1])).unwrap();
        let width = image.size().width() as usize;
        (image, width)
    }

    /// Waits until the screen has these very pixels from column `left`, below row `top`.
    #[track_caller]
    fn has(&self, (image, width): &(Image, usize), left: usize, top: usize) {
        self.until("the picture", || {
            let file = std::fs::read(self.sandbox.path("Xvfb_screen0")).unwrap();
            let screen = file[file.len() - SCREEN[0] * SCREEN[1] * 4..].as_chunks::<4>().0;
            image.pixels().iter().enumerate().skip(top * width).all(|(index, pixel)| {
                let [blue, green, red, _] =
                    screen[index / width * SCREEN[0] + left + index % width];
                *pixel == [red, green, blue]
            })
        });
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        for program in self.programs.iter_mut().rev() {
            // Unlike a kill, this lets Xvfb remove its socket.
            let _ = nix::sys::signal::kill(
                nix::unistd::Pid::from_raw(program.id() as i32),
                nix::sys::signal::SIGTERM,
            );
            let _ = program.wait();
        }
    }
}

fn value_of<'a>(command: &'a str, flag: &str) -> &'a str {
    command.split(' ').skip_while(|word| *word != flag).nth(1).unwrap_or_default()
}

#[test]
fn the_window_seeks_flies_shows_what_render_draws_and_explains_a_particle_as_why_does() {
    let Some(mut desktop) = Desktop::start() else { return };
    desktop.view(&["a.acr", "--seed", "7", "--at", "2s"]);
    desktop.shows(120);
    desktop.xdotool("key shift+Right Left");
    desktop.shows(179);
    let following = desktop.copy("ctrl+c", |it| it.contains("--at 179 --camera follow"));
    assert!(following.starts_with("acreplay render a.acr --seed 7 "), "{following}");
    desktop.has(&desktop.render(&following, &[]), 0, 0);

    desktop.xdotool(
        "key w e mousemove 400 300 mousedown 1 sleep 0.5 mousemove 430 310 sleep 0.5 mouseup 1",
    );
    let flown = desktop.copy("ctrl+c", |it| it.contains("0xA9B4") && !it.contains(",0,2,55"));
    desktop.shows(179);
    let flown = desktop.copy("ctrl+c", |it| value_of(it, "--size") == value_of(&flown, "--size"));
    let flown = flown.lines().last().unwrap();
    let picture = desktop.render(flown, &["--ids", "ids.png"]);
    desktop.has(&picture, 0, 0);

    let ids = Image::read(&desktop.sandbox.path("ids.png")).unwrap();
    let particle = ids.pixels().iter().rposition(EFFECT).unwrap();
    let (x, y) = (particle % picture.1, particle / picture.1);
    desktop.xdotool(&format!("mousemove {x} {y} sleep 0.3 click 1"));
    let answer = desktop.copy("y", |it| !it.is_empty());
    let view = ["--at", "--camera", "--size", "--seed"].map(|flag| [flag, value_of(flown, flag)]);
    let pixel = format!("{x},{y}");
    let why =
        desktop.sandbox.json(&[&["why", "a.acr", "--pixel", &pixel], view.as_flattened()].concat());
    let mut steps = answer.lines().skip_while(|line| !line.is_empty()).skip(1);
    let chain = why["chain"].as_array().unwrap();
    assert!(why["pixel"]["region"] == "effect" && chain.len() > 3, "{why}");
    for (link, step) in chain.iter().zip(&mut steps) {
        let (frame, step) = (link["frame"].to_string(), step.trim().replace(" \"Guard\"", ""));
        assert!(
            step.starts_with(&frame) && step.ends_with(link["text"].as_str().unwrap()),
            "{step}: {link}"
        );
    }
    let packet =
        format!("datagram {}, the server's 0xF755 PlayScriptType", why["packet"]["datagram"]);
    assert!(steps.next().unwrap().ends_with(&packet), "{answer}");

    // A lost device, and then another size.
    desktop.xdotool("key F5 sleep 1");
    desktop.copy("ctrl+c", |it| !it.is_empty());
    desktop.xdotool("key Right search --name acreplay windowsize 900 500");
    desktop.shows(180);
    let smaller = desktop
        .copy("ctrl+c", |it| it.contains("--at 180") && !it.contains(value_of(flown, "--size")));
    desktop.has(&desktop.render(smaller.lines().last().unwrap(), &[]), 0, 0);
}

#[test]
fn two_sessions_open_side_by_side_on_their_first_difference() {
    let Some(mut desktop) = Desktop::start() else { return };
    desktop.view(&["a.acr", "b.acr"]);
    desktop.shows(120);
    desktop.xdotool("key shift+Right");
    desktop.shows(180);
    let commands = desktop.copy("ctrl+c", |it| it.contains("b.acr --at 180"));
    let [a, b] = [0, 1].map(|line| desktop.render(commands.lines().nth(line).unwrap(), &[]));
    assert!(a.0.pixels() != b.0.pixels());
    // The runs' names cover the top rows.
    desktop.has(&a, 0, 40);
    desktop.has(&b, a.1 + 2, 40);
    desktop.xdotool("key f");
    desktop.shows(120);
}

#[test]
fn the_terminal_and_its_window_share_one_playhead() {
    let Some(desktop) = Desktop::start() else { return };
    let args = ["tui", "a.acr", "--window", "--at", "100", "--graphics", "off"];
    let mut terminal = Terminal::run_on(&desktop.display, &desktop.sandbox, &args);
    terminal.sees("frame 100 of").press("L").sees("frame 160 of");
    desktop.shows(160);
    desktop.xdotool("key Left");
    terminal.sees("frame 159 of").quit("q");
}

#[test]
fn without_a_display_it_names_what_to_use_instead() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("s.toml"), YARD).unwrap();
    sandbox.ok(&["scenario", "s.toml", "-o", "s.acr"]);
    let said = sandbox.refused(&["view", "s.acr"]);
    assert!(
        said.contains("DISPLAY") && said.contains("acreplay tui") && said.contains("render"),
        "{said}"
    );
}
