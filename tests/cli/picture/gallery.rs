//! Nine scenes of the built-in world, in both profiles.
//!
//! Each asserts what is known beforehand, and is held against a reference image, which only guards
//! against change. `ACREPLAY_BLESS=1` rewrites the references.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use acreplay_content::Content;
use acreplay_db::Session;
use acreplay_fixtures::Scenario;
use acreplay_render::{Backend, Error, Options, Picture, Pixels, Profile, Region, Renderer, Shown};
use acreplay_replayer::{Choices, Replayer};
use acreplay_sim::{FrameNumber, Owner, Scene};
use acreplay_testkit::skip;

use super::Png;

/// In the order of the scenario.
const SCENES: [&str; 9] =
    ["town", "dawn", "noon", "dusk", "night", "storm", "aurora", "dungeon", "spell"];
const PROFILES: [Profile; 2] = [Profile::Faithful, Profile::Enhanced];
const WIDTH: u32 = 192;
const HEIGHT: u32 = 108;
/// The software rasteriser differs by up to 4 between CPU generations.
const STEP_ALLOWED: u8 = 6;
/// Edges may fall on the other side of a few pixels.
const PIXELS_ALLOWED: usize = 40;

/// Shared, because generating the world and compiling shaders takes longer than drawing.
struct Gallery {
    #[cfg_attr(
        not(target_os = "linux"),
        expect(dead_code, reason = "only GL is held against Vulkan")
    )]
    content: Content,
    scenes: BTreeMap<&'static str, Scene>,
    renderer: Result<Mutex<Renderer>, Error>,
}

static GALLERY: LazyLock<Gallery> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let session = folder.path().join("gallery.acr");
    Scenario::read(beside("gallery.scenario.toml")).unwrap().record(&session).unwrap();
    let replayer = Replayer::new(Session::open(&session).unwrap(), &Choices::default()).unwrap();
    let mut replay = replayer.start();
    let frames = (29..).step_by(30).map(|seconds| FrameNumber(seconds * 60));
    let scenes = SCENES.into_iter().zip(frames.map(|frame| replay.run_to(frame).unwrap().scene()));
    let content = replayer.content().clone();
    let renderer = Renderer::new(content.clone(), Backend::Auto).map(Mutex::new);
    Gallery { scenes: scenes.collect(), content, renderer }
});

fn beside(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/picture").join(name)
}

fn options(profile: Profile) -> Options {
    let mut options = Options::default();
    options.size = acreplay_render::Size::new(WIDTH, HEIGHT).unwrap();
    (options.profile, options.ids) = (profile, true);
    options
}

fn draw(scene: &Scene, profile: Profile) -> Option<Picture> {
    let renderer = GALLERY.renderer.as_ref().inspect_err(|error| skip(&error.to_string())).ok()?;
    let mut renderer = renderer.lock().unwrap_or_else(PoisonError::into_inner);
    Some(renderer.draw(scene, &options(profile)).unwrap())
}

/// How many pixels differ by more than `step` in some channel.
fn differing<'a>(pixels: &Pixels, other: impl Iterator<Item = &'a [u8]>, step: u8) -> usize {
    let far = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > step);
    pixels.rgba().chunks(4).zip(other).filter(far).count()
}

fn unlike_reference(pixels: &Pixels, file: &str) -> usize {
    let reference = Png::read(&beside(file));
    assert_eq!((reference.width, reference.height), (WIDTH, HEIGHT));
    differing(pixels, reference.pictures[0].chunks(3), STEP_ALLOWED)
}

/// A picture as a list of pixels.
struct Seen<'a> {
    scene: &'a Scene,
    /// The row, the colour and what is shown.
    pixels: Vec<(u32, [u8; 3], Shown)>,
}

impl Seen<'_> {
    fn count(&self, wanted: impl Fn([u8; 3], Shown) -> bool) -> usize {
        self.pixels.iter().filter(|(_, color, shown)| wanted(*color, *shown)).count()
    }

    fn mean(&self, region: Region) -> [usize; 3] {
        let pixels = || self.pixels.iter().filter(|(.., shown)| shown.region == region);
        [0, 1, 2]
            .map(|at| pixels().map(|it| usize::from(it.1[at])).sum::<usize>() / pixels().count())
    }

    fn player(&self) -> Option<Owner> {
        self.scene.viewer.unwrap().guid.map(Owner::Object)
    }
}

fn check(name: &str, known: impl Fn(&Seen)) {
    let scene = &GALLERY.scenes[name];
    for profile in PROFILES {
        let Some(picture) = draw(scene, profile) else { return };
        let (pixels, ids) = (&picture.pixels, picture.ids.as_ref().unwrap());
        let all = (0..WIDTH * HEIGHT).map(|at| (at % WIDTH, at / WIDTH));
        let all = all.map(|(x, y)| (y, pixels.at(x, y).unwrap(), ids.at(x, y).unwrap()));
        let seen = Seen { scene, pixels: all.collect() };
        assert_eq!(picture.stats.unresolved, [].into());
        assert!(seen.count(|_, it| it.region == Region::Object && it.owner == seen.player()) > 50);
        known(&seen);

        let file = format!("{name}-{profile}.png");
        if std::env::var_os("ACREPLAY_BLESS").is_some() {
            pixels.write_png(File::create(beside(&file)).unwrap(), &[]).unwrap();
        }
        let count = unlike_reference(pixels, &file);
        if count > PIXELS_ALLOWED {
            let found = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&file);
            pixels.write_png(File::create(&found).unwrap(), &[]).unwrap();
            panic!("{count} pixels differ from {file}; see {}", found.display());
        }
    }
}

#[test]
fn town() {
    check("town", |seen| {
        let is_static = |it: Shown| matches!(it.owner, Some(Owner::Static { .. }));
        assert!(seen.count(|_, it| is_static(it)) > 3000);
        // The player's palette is blue, and the server has made the baker's ochre.
        let baker = seen.scene.entities.iter().find(|it| &*it.name == "Baker").map(|it| it.owner);
        let blue = |owner| seen.count(|[r, _, b], it| it.owner == owner && b > r.saturating_mul(2));
        assert!(blue(seen.player()) > 50 && blue(baker) == 0);
        assert!(seen.count(|_, it| it.owner == baker) > 10);
    });
}

#[test]
fn dawn() {
    check("dawn", |seen| {
        let [r, g, b] = seen.mean(Region::Sky);
        assert!(r > g && r > b, "{r} {g} {b}");
    });
}

#[test]
fn noon() {
    check("noon", |seen| {
        let [r, g, b] = seen.mean(Region::Sky);
        assert!(b > g && g > r && b > 200, "{r} {g} {b}");
        // The sea runs out towards the fog's colour.
        let fog = (seen.scene.lighting.fog.unwrap().color * 255.0).to_array();
        let from_fog =
            |color: [u8; 3]| (0..3).map(|at| (f32::from(color[at]) - fog[at]).abs()).sum::<f32>();
        let (row, ..) = seen.pixels.iter().find(|it| it.2.region == Region::Water).unwrap();
        let left_edge = |row: u32| from_fog(seen.pixels[(row * WIDTH) as usize].1);
        assert!(left_edge(row - 1) < 30.0 && left_edge(row + 2) > 60.0);
    });
}

#[test]
fn dusk() {
    check("dusk", |seen| {
        // The player faces the setting sun across the water.
        assert!(seen.count(|[r, g, _], it| it.region == Region::Sky && r > 250 && g > 240) > 20);
        assert!(seen.count(|_, it| it.region == Region::Water) > 1000);
    });
}

#[test]
fn night() {
    check("night", |seen| {
        assert!(seen.mean(Region::Sky)[0] < 50 && seen.mean(Region::Object)[0] < 80);
        // Windows are luminous.
        assert!(seen.count(|[r, ..], it| it.region == Region::Object && r > 180) > 10);
    });
}

#[test]
fn storm() {
    check("storm", |seen| {
        // Rain is part of the sky, and falls in front of the ground.
        let low = seen.pixels.iter().filter(|(row, ..)| *row > HEIGHT * 3 / 4);
        assert!(low.filter(|it| matches!(it.2.owner, Some(Owner::Sky(_)))).count() > 5);
    });
}

#[test]
fn aurora() {
    check("aurora", |seen| {
        let of_sky = |it: Shown| matches!(it.owner, Some(Owner::Sky(_)));
        assert!(seen.count(|[r, g, _], it| of_sky(it) && g / 2 > r && g > 100) > 300);
    });
}

#[test]
fn dungeon() {
    check("dungeon", |seen| {
        // Closed all round: no gap shows the void, and the camera is not behind a wall.
        assert_eq!(seen.count(|_, it| !matches!(it.region, Region::Object | Region::Effect)), 0);
        assert!(seen.count(|_, it| it.cell.is_some_and(|cell| cell.0 == 0x0190_0102)) > 5000);
    });
}

#[test]
fn spell() {
    check("spell", |seen| {
        assert!(seen.count(|_, it| it.emitter.is_some() && it.owner == seen.player()) > 200);
    });
}

#[test]
fn the_tolerance_catches_a_lost_emitter_and_a_dimmer_sun() {
    let (mut spell, mut town) = (GALLERY.scenes["spell"].clone(), GALLERY.scenes["town"].clone());
    let player = spell.viewer.unwrap().guid.map(Owner::Object);
    let lost = spell.particles.iter().find(|it| Some(it.owner) == player).unwrap().emitter;
    spell.particles.retain(|particle| particle.emitter != lost);
    town.lighting.sun *= 0.9;
    for (scene, file) in [(spell, "spell-faithful.png"), (town, "town-faithful.png")] {
        let Some(picture) = draw(&scene, Profile::Faithful) else { return };
        assert!(unlike_reference(&picture.pixels, file) > PIXELS_ALLOWED, "{file}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn vulkan_and_gl_agree() {
    let open = |backend| Renderer::new(GALLERY.content.clone(), backend);
    let (mut vulkan, mut gl) = match (open(Backend::Vulkan), open(Backend::Gl)) {
        (Ok(vulkan), Ok(gl)) => (vulkan, gl),
        (Err(error), _) | (_, Err(error)) => return skip(&error.to_string()),
    };
    for (name, scene) in &GALLERY.scenes {
        for profile in PROFILES {
            let [a, b] =
                [&mut vulkan, &mut gl].map(|it| it.draw(scene, &options(profile)).unwrap());
            let count = differing(&a.pixels, b.pixels.rgba().chunks(4), 2);
            assert!(count * 1000 <= (WIDTH * HEIGHT) as usize, "{name}, {profile}: {count} pixels");
        }
    }
}
