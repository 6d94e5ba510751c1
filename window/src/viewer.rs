//! What only the window knows, and what its keys and buttons do.

use std::collections::BTreeMap;
use std::ops::Range;

use acreplay_compare::diff::frame_of_picture;
use acreplay_db::StoredPicture;
use acreplay_pictures::pixel_content;
use acreplay_protocol::Guid;
use acreplay_render::{Camera, Size};
use acreplay_sim::FrameNumber;
use acreplay_workbench::{Direction, Goal, Overlay, PictureThread, Sheet, State, Target};
use egui::TextureHandle;
use glam::{Vec2, Vec3};

use crate::command::render_command;
use crate::painting::{self, Counterpart, Done, Layout, Order, Painting};
use crate::{Error, Options, flight};

pub(crate) struct Viewer {
    pub(crate) options: Options,
    pub(crate) layout: Layout,
    /// Where the wipe is, from 0 at the left to 1.
    pub(crate) wipe: f32,
    /// Metres a second.
    pub(crate) flight_speed: f32,
    pub(crate) screenshots: BTreeMap<FrameNumber, StoredPicture>,
    /// The latest. It may lag behind the cursor and the camera.
    pub(crate) painting: Option<Painting>,
    /// Its images on the screen's device. Empty until they are shown.
    pub(crate) textures: Vec<TextureHandle>,
    /// Why there is no newer one.
    pub(crate) failure: Option<String>,
    /// The latest answer. Unlike the terminal's, it stays while its steps are visited.
    pub(crate) why: Option<Sheet>,
    pub(crate) object_filter: String,
    pub(crate) chosen_object: Option<Guid>,
    pub(crate) go_to: String,
    /// The frames that the timeline shows.
    pub(crate) timeline: Range<u64>,
    /// For the clipboard.
    pub(crate) copied: Option<String>,
    /// Every device is to be dropped and opened again.
    pub(crate) resets_devices: bool,
    thread: PictureThread<Done>,
    ordered: Option<Order>,
    /// A click that waits for the thread: which of the painting's images, and where.
    clicked: Option<(usize, [u32; 2])>,
    loses_renderers: bool,
}

impl Viewer {
    pub(crate) fn new(options: Options, state: &State) -> Result<Self, Error> {
        let client = options.client.as_ref().filter(|_| state.other.is_none());
        let stored =
            client.map(|run| state.side.replayer.session().pictures(run.id)).transpose()?;
        let by_frame = |it: StoredPicture| Some((frame_of_picture(&it.name)?, it));
        let screenshots = BTreeMap::from_iter(stored.into_iter().flatten().filter_map(by_frame));
        let has_two = state.other.is_some() || !screenshots.is_empty();
        Ok(Self {
            thread: PictureThread::new(options.backend),
            options,
            layout: if has_two { Layout::SideBySide } else { Layout::One },
            wipe: 0.5,
            flight_speed: 12.0,
            screenshots,
            painting: None,
            textures: Vec::new(),
            failure: None,
            why: None,
            object_filter: String::new(),
            chosen_object: None,
            go_to: String::new(),
            timeline: 0..0,
            copied: None,
            resets_devices: false,
            ordered: None,
            clicked: None,
            loses_renderers: false,
        })
    }

    pub(crate) fn is_drawing(&self) -> bool {
        self.thread.is_busy() || self.clicked.is_some()
    }

    pub(crate) fn can_compare(&self, state: &State) -> bool {
        state.other.is_some() || !self.screenshots.is_empty()
    }

    /// The layout at the cursor. Most frames have no screenshot.
    pub(crate) fn layout_now(&self, state: &State) -> Layout {
        let has_two = state.other.is_some() || self.screenshots.contains_key(&state.frame());
        if has_two { self.layout } else { Layout::One }
    }

    /// Takes in the picture thread's work, and says whether there was any.
    pub(crate) fn collect(&mut self, state: &mut State) -> Result<bool, Error> {
        match self.thread.collect().ok_or(Error::Crashed("picture"))? {
            None => return Ok(false),
            Some(Done::Painting(Ok(painting))) => {
                (self.painting, self.failure) = (Some(painting), None);
                self.textures.clear();
            }
            Some(Done::Painting(Err(cause))) => self.failure = Some(cause),
            Some(Done::Pixel { frame, of_second_run, at: [x, y], shown }) => {
                let Some(shown) = shown else { return Ok(true) };
                if of_second_run != state.swapped {
                    state.swap_sides();
                }
                // The terminal's own picture may be of another frame.
                let theirs = std::mem::replace(&mut state.in_view.frame, frame);
                self.follow(state, Target::WhyPixel(pixel_content(shown)));
                state.in_view.frame = theirs;
                self.why.iter_mut().for_each(|sheet| sheet.title = format!("Why pixel {x},{y}"));
            }
        }
        Ok(true)
    }

    /// Gives the thread its next job, if it is free. `size` is the room that one picture has.
    pub(crate) fn order(&mut self, state: &mut State, size: Size) {
        if self.thread.is_busy() {
            return;
        }
        if let Some(((image, at), painting)) = self.clicked.take().zip(self.painting.as_ref()) {
            // A screenshot has no ids, so the model's picture answers for it.
            let image = image.min(painting.snapshots.len() - 1);
            let (snapshot, order) = (painting.snapshots[image].clone(), painting.order);
            return self.thread.start(move |renderers| Done::Pixel {
                shown: painting::shown_at(renderers, &snapshot, order.options, at),
                frame: order.frame,
                of_second_run: order.swapped || image == 1,
                at,
            });
        }
        let (mut options, layout) = (self.options.picture, self.layout_now(state));
        options.camera = state.camera;
        options.size = if self.options.has_fixed_size { options.size } else { size };
        let swapped = state.swapped && layout == Layout::One;
        let order = Order { frame: state.frame(), options, layout, swapped };
        if self.ordered == Some(order) {
            return;
        }
        let Some(first) = state.snapshot(state.swapped != swapped) else { return };
        let counterpart = match self.screenshots.get(&order.frame) {
            _ if layout == Layout::One => None,
            Some(stored) => {
                Some(Counterpart::Screenshot(state.side.replayer.session().clone(), stored.clone()))
            }
            None => match state.snapshot(!state.swapped) {
                None if state.sides().any(|side| side.is_reading()) => return,
                // Without one, the other run has ended.
                second => second.map(|it| Counterpart::Run(it.into())),
            },
        };
        let loses = std::mem::take(&mut self.loses_renderers);
        self.ordered = Some(order);
        self.thread.start(move |renderers| {
            if loses {
                renderers.lose_devices();
            }
            let painting = painting::paint(renderers, order, first, counterpart);
            Done::Painting(painting.map_err(|error| error.to_string()))
        });
    }

    pub(crate) fn reset_devices(&mut self) {
        (self.resets_devices, self.loses_renderers, self.ordered) = (true, true, None);
    }

    pub(crate) fn click(&mut self, state: &mut State, image: usize, at: [u32; 2]) {
        if let Some(painting) = &self.painting {
            state.go_to(painting.order.frame);
            self.clicked = Some((image, at));
        }
    }

    pub(crate) fn follow(&mut self, state: &mut State, target: Target) {
        state.follow(target);
        self.take_answer(state);
    }

    pub(crate) fn go_back(&mut self, state: &mut State) {
        state.go_back();
        self.take_answer(state);
    }

    fn take_answer(&mut self, state: &State) {
        if let Some(Overlay::Why(sheet)) = &state.overlay {
            self.why = Some(sheet.clone());
        }
    }

    /// Leaves a preset camera from where it stands.
    pub(crate) fn fly(&self, state: &mut State, step: Vec3, turn: Vec2) {
        let pose = match state.camera {
            Camera::Fixed(pose) if pose.landblock.is_some() => Some(pose),
            _ => self.painting.as_ref().map(|painting| painting.pose),
        };
        if let Some(pose) = pose {
            state.camera = Camera::Fixed(flight::flown(pose, step, turn));
        }
    }

    /// Says why it is drawn or not, and flies to it if it is in the world.
    pub(crate) fn choose_object(&mut self, state: &mut State, guid: Guid) {
        self.chosen_object = Some(guid);
        self.follow(state, Target::WhyObject(guid));
        let simulation = &state.side.simulation;
        let is_built = simulation
            .object(guid)
            .is_some_and(|it| !matches!(it.presence, acreplay_sim::Presence::NoEntity(_)));
        if let Some(pose) = flight::looking_at(simulation, guid).filter(|_| is_built) {
            state.camera = Camera::Fixed(pose);
        }
    }

    pub(crate) fn first_difference(&self, state: &mut State) {
        match state.difference_frames().map(|frames| frames.first().copied()) {
            Some(Some(frame)) => state.go_to(frame),
            Some(None) if state.sides().any(|side| side.is_reading()) => {
                state.head_for(Goal::FirstDifference);
            }
            Some(None) => state.notice = Some("the runs do not differ".to_owned()),
            None => state.need_two_runs(),
        }
    }

    pub(crate) fn next_screenshot(&self, state: &mut State, direction: Direction) {
        let found = match direction {
            Direction::Forward => self.screenshots.range(state.frame().next()..).next(),
            Direction::Back => self.screenshots.range(..state.frame()).next_back(),
        };
        match found {
            Some((frame, _)) => state.go_to(*frame),
            None => state.notice = Some("there is no further screenshot that way".to_owned()),
        }
    }

    /// That of the picture on the screen, or of each if there are two runs in it.
    pub(crate) fn copy_view(&mut self, state: &mut State) {
        let Some(Painting { order, snapshots, .. }) = &self.painting else { return };
        let runs = self.options.render_arguments.iter().skip(order.swapped.into());
        let commands = runs
            .take(snapshots.len())
            .zip(["", "-b"])
            .map(|(session, suffix)| render_command(session, order.frame, &order.options, suffix));
        self.copied = Some(Vec::from_iter(commands).join("\n"));
        state.notice = Some("copied the view as a render command".to_owned());
    }

    pub(crate) fn copy_answer(&mut self, state: &mut State) {
        let Some(sheet) = &self.why else { return };
        let lines = sheet.entries.iter().map(|entry| format!("{}{}", entry.margin, entry.text));
        self.copied = Some(Vec::from_iter(lines).join("\n"));
        state.notice = Some("copied the answer".to_owned());
    }

    /// Such as `storm.acr, frame 7300 (playing)`.
    pub(crate) fn title(&self, state: &State) -> String {
        let activity = match state.cursor.is_playing() {
            true => " (playing)",
            false if state.sides().any(|side| side.is_reading()) => " (indexing)",
            false if self.is_drawing() => " (drawing)",
            false => "",
        };
        let name = state.side.name.replace(char::is_control, " ");
        format!("{name}, frame {}{activity} - acreplay", state.frame())
    }
}
