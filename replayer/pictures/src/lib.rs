//! Takes pictures of a replay. Every command and front end draws through it.

#![doc(hidden)]

mod queue;

use acreplay_content::{Content, EnvCell, RecordId};
use acreplay_render::{Backend, Error, Options, Picture, Region, Renderer, Shown};
use acreplay_replayer::why::PixelContent;
use acreplay_replayer::{ContentOrigin, Replayer};
use acreplay_sim::{Owner, Scene, Settings, Simulation, StandIn};

pub use self::queue::PictureQueue;

/// Draws the frames of one replay. It can move to another thread.
pub struct FrameRenderer {
    content: Content,
    origin: ContentOrigin,
    settings: Settings,
    backend: Backend,
    renderer: Renderer,
}

struct CaptionedScene {
    scene: Scene,
    caption: String,
    /// Of the records that the simulation asked for.
    hash: u64,
}

impl CaptionedScene {
    fn draw(&self, renderer: &mut Renderer, options: &Options) -> Result<Picture, Error> {
        let mut picture = renderer.draw(&self.scene, options)?;
        picture.pixels.caption(&self.caption);
        picture.content_hash = picture.content_hash.wrapping_add(self.hash);
        Ok(picture)
    }
}

impl FrameRenderer {
    /// Fails if there is no graphics adapter, saying what to install.
    pub fn new(replayer: &Replayer, backend: Backend) -> Result<Self, Error> {
        let (content, origin) = (replayer.content().clone(), replayer.content_origin());
        let renderer = Renderer::new(content.clone(), backend)?;
        Ok(Self { content, origin, settings: *replayer.settings(), backend, renderer })
    }

    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The adapter's name, with its backend and driver.
    pub fn adapter(&self) -> &str {
        self.renderer.adapter()
    }

    /// As when a driver is reset: every later picture fails.
    pub fn lose_device(&self) {
        self.renderer.lose_device();
    }

    /// Draws the frame that was simulated last, and nothing over it.
    pub fn draw(&mut self, simulation: &Simulation, options: &Options) -> Result<Picture, Error> {
        self.renderer.draw(&simulation.scene_with_stand_in().0, options)
    }

    /// As `draw`, for a picture that leaves the program: a caption says what it lacks, and its
    /// content hash also covers the records behind poses, placements and light.
    pub fn draw_captioned(
        &mut self,
        simulation: &Simulation,
        options: &Options,
    ) -> Result<Picture, Error> {
        self.captioned_scene(simulation).draw(&mut self.renderer, options)
    }

    fn captioned_scene(&self, simulation: &Simulation) -> CaptionedScene {
        let (scene, stand_in) = simulation.scene_with_stand_in();
        let hashes = simulation.records().filter_map(|(key, _)| self.content.hash(key));
        let (caption, hash) =
            (caption(self.origin, &scene, stand_in), hashes.fold(0, u64::wrapping_add));
        CaptionedScene { scene, caption, hash }
    }

    /// Whether an object is in the scene, and no portal shows it from the camera's cell. It opens no
    /// adapter unless the object or the player is in a room, and without one it cannot tell.
    pub fn is_behind_portals(
        replayer: &Replayer,
        simulation: &Simulation,
        owner: Owner,
        (options, backend): (&Options, Backend),
    ) -> Result<Option<bool>, Error> {
        let scene = simulation.scene();
        let Some(entity) = scene.entities.iter().find(|it| it.owner == owner) else {
            return Ok(None);
        };
        let mut cells = scene.viewer.map(|it| it.cell).into_iter().chain([entity.cell]);
        if !cells
            .any(|it| it.is_indoors() && replayer.content().get::<EnvCell>(RecordId(it.0)).is_ok())
        {
            return Ok(None);
        }
        match Self::new(replayer, backend) {
            Err(Error::NoAdapter { .. }) => Ok(None),
            renderer => {
                Ok(Some(renderer?.draw(simulation, options)?.stats.behind_portals.contains(&owner)))
            }
        }
    }

    /// The texts that a PNG file of such a picture carries.
    pub fn metadata(
        &self,
        frame: String,
        camera: String,
        options: &Options,
        content_hash: u64,
    ) -> Vec<(&'static str, String)> {
        vec![
            ("Software", format!("acreplay {}", env!("CARGO_PKG_VERSION"))),
            ("Frame", frame),
            ("Camera", camera),
            ("Profile", options.profile.to_string()),
            ("Settings", serde_json::to_string(&self.settings).unwrap_or_default()),
            ("Content", self.origin.to_string()),
            ("Content hash", format!("{content_hash:016x}")),
            ("Adapter", self.adapter().to_owned()),
        ]
    }
}

/// What to ask about, given what the renderer drew on a pixel.
pub fn pixel_content(Shown { region, owner, emitter, landblock, cell, .. }: Shown) -> PixelContent {
    let land = if region == Region::Water { PixelContent::Water } else { PixelContent::Land };
    let bare =
        if region == Region::Terrain { PixelContent::Grid } else { PixelContent::Background };
    let thing = emitter.map(PixelContent::Particle).or(owner.map(PixelContent::Model));
    thing.or(cell.map(PixelContent::Room)).or(landblock.map(land)).unwrap_or(bare)
}

/// What someone who sees only the picture must know, a line for each thing.
fn caption(origin: ContentOrigin, scene: &Scene, stand_in: Option<StandIn>) -> String {
    let in_dungeon = scene.viewer.is_some_and(|viewer| viewer.in_dungeon);
    let content = match origin {
        ContentOrigin::BuiltInSky if in_dungeon => Some("No DATs: indoors, placeholder objects"),
        ContentOrigin::BuiltInSky => Some("No DATs: built-in sky, placeholder objects"),
        ContentOrigin::DatsWithoutCells => Some("No cell DAT: no land or rooms"),
        _ => None,
    };
    let place = match stand_in {
        Some(StandIn::InPlace) => Some("Begun mid-play: the player is a stand-in"),
        Some(StandIn::PlaceGuessed) => {
            Some("Begun mid-play: a stand-in player, at a guessed place")
        }
        None => scene.viewer.is_none().then_some("The player has no position"),
    };
    place.into_iter().chain(content).collect::<Vec<_>>().join("\n")
}
