//! The world as it stands where a range starts, as messages that bring a new client up to date.
//!
//! The simulation says which objects are alive and where. What it does not keep in the wire's own
//! form is followed here.

use std::collections::BTreeMap;

use acreplay_content::Content;
use acreplay_protocol::{
    ActionBody, Attachment, GameAction, Guid, InitialMovement, Message, MovementKind,
    MovementUpdate, ObjectDescription, Opcode, PhysicsState, PlayerCreate, Position, PositionPack,
    Sender, SetState, Stamp,
};
use acreplay_sim::{FrameNumber, Input, ObjectView, Payload, Settings, Simulation};

use crate::Result;

/// The retail client does not enter the world without one.
const PLAYER_DESCRIPTION: Opcode = Opcode(0x0013);
/// Higher values of AdminEnvirons are sounds, which do not last.
const LAST_FOG: u32 = 6;
/// Deeper than any chain of holders, and the end of one that is a loop.
const DEEPEST_HOLDER: usize = 16;

pub(super) struct Alive {
    simulation: Simulation,
    /// For the frame that is simulated next.
    inputs: Vec<Input>,
    descriptions: BTreeMap<Guid, ObjectDescription>,
    player_description: Option<Message>,
    fog: Option<Message>,
}

impl Alive {
    pub(super) fn new(content: &Content, settings: Settings) -> Result<Self> {
        Ok(Self {
            simulation: Simulation::new(content.clone(), settings)?,
            inputs: Vec::new(),
            descriptions: BTreeMap::new(),
            player_description: None,
            fog: None,
        })
    }

    pub(super) fn take(&mut self, datagram: u64, on: FrameNumber, sender: Sender, it: Message) {
        self.simulate_up_to(on);
        self.follow(&it);
        self.inputs.push(Input { datagram, sender, payload: Payload::Message(it) });
    }

    fn simulate_up_to(&mut self, frame: FrameNumber) {
        while self.simulation.frames() < frame.0 {
            self.simulation.step(self.inputs.drain(..));
        }
    }

    fn follow(&mut self, message: &Message) -> Option<()> {
        match message {
            Message::CreateObject(new) => {
                let known = self.descriptions.get(&new.guid).map(|it| it.physics.stamps.instance);
                if !known.is_some_and(|known| new.physics.stamps.instance.is_older_than(known)) {
                    self.descriptions.insert(new.guid, (**new).clone());
                }
            }
            Message::UpdateObject(new) => _ = self.descriptions.insert(new.guid, (**new).clone()),
            Message::UpdatePosition(it) => place(self.object(it.guid, it.pack.instance)?, &it.pack),
            Message::MovementEvent(it) => steer(self.object(it.guid, it.instance)?, &it.update),
            Message::PositionAndMovement(it) => {
                let object = self.object(it.guid, it.pack.instance)?;
                place(object, &it.pack);
                steer(object, &it.update);
            }
            Message::VectorUpdate(it) => {
                let physics = &mut self.object(it.guid, it.instance)?.physics;
                advance(&mut physics.stamps.vector, it.vector_stamp)?;
                physics.fields.velocity = Some(it.velocity);
                physics.fields.angular_velocity = Some(it.angular_velocity);
            }
            Message::SetState(it) => {
                let stamps = &mut self.object(it.guid, it.instance)?.physics.stamps;
                advance(&mut stamps.state, it.state_stamp)?;
            }
            Message::ObjDescEvent(it) => {
                let object = self.object(it.guid, it.instance)?;
                advance(&mut object.physics.stamps.appearance, it.appearance_stamp)?;
                object.appearance = it.appearance.clone();
            }
            Message::ParentEvent(it) => {
                let physics = &mut self.descriptions.get_mut(&it.child)?.physics;
                advance(&mut physics.stamps.position, it.child_position_stamp)?;
                physics.fields.parent = Some(Attachment { guid: it.parent, location: it.location });
                physics.fields.placement = Some(it.placement);
            }
            Message::PickupEvent(it) => {
                let stamps = &mut self.object(it.guid, it.instance)?.physics.stamps;
                advance(&mut stamps.position, it.position_stamp)?;
            }
            Message::GameAction(action) => {
                let position = match &action.body {
                    ActionBody::AutonomousPosition(it) => it.position,
                    ActionBody::MoveToState(it) => it.at.position,
                    _ => return None,
                };
                let player = self.descriptions.get_mut(&self.simulation.player()?)?;
                player.physics.fields.position = Some(position);
            }
            Message::GameEvent(event) if event.event_type() == PLAYER_DESCRIPTION => {
                self.player_description = Some(message.clone());
            }
            Message::AdminEnvirons(it) if it.change <= LAST_FOG => self.fog = Some(message.clone()),
            Message::LogOff => (self.player_description, self.fog) = (None, None),
            _ => {}
        }
        Some(())
    }

    fn object(&mut self, guid: Guid, instance: Stamp) -> Option<&mut ObjectDescription> {
        self.descriptions.get_mut(&guid).filter(|it| it.physics.stamps.instance == instance)
    }

    /// Says what a login just ahead of frame `start` would have said.
    pub(super) fn introduce(mut self, start: FrameNumber, mut say: impl FnMut(Sender, Message)) {
        self.simulate_up_to(start);
        let mut objects = self.objects();
        // A client enters through portal space, and leaves it when its player is shown.
        let player = objects.first_mut().filter(|it| Some(it.guid) == self.simulation.player());
        let shown = player.and_then(hide);

        let announced =
            self.simulation.player().filter(|guid| self.descriptions.contains_key(guid));
        let opening = (self.player_description.into_iter())
            .chain(announced.map(|guid| Message::PlayerCreate(PlayerCreate { guid })))
            .chain(objects.into_iter().map(|object| Message::CreateObject(Box::new(object))))
            .chain(self.fog);
        opening.for_each(|message| say(Sender::Server, message));
        if let Some(shown) = shown {
            let done = GameAction { sequence: 0, body: ActionBody::LoginComplete };
            say(Sender::Client, Message::GameAction(done));
            say(Sender::Server, Message::SetState(shown));
        }
    }

    /// The player first, and holders ahead of what they hold.
    fn objects(&self) -> Vec<ObjectDescription> {
        let holder = |view: &ObjectView| view.parent.or(view.container).or(view.wielder);
        let mut views: Vec<ObjectView> = self.simulation.objects().collect();
        views.sort_by_cached_key(|view| {
            let above = |guid: &Guid| holder(&self.simulation.object(*guid)?);
            let depth = std::iter::successors(holder(view), above).take(DEEPEST_HOLDER).count();
            (!view.is_player, depth)
        });
        let mut objects: Vec<_> = views.iter().filter_map(|view| self.describe(view)).collect();
        let mut children: BTreeMap<Guid, Vec<Attachment>> = BTreeMap::new();
        for object in &objects {
            if let Some(parent) = object.physics.fields.parent {
                let child = Attachment { guid: object.guid, ..parent };
                children.entry(parent.guid).or_default().push(child);
            }
        }
        for object in &mut objects {
            object.physics.fields.children = children.remove(&object.guid);
        }
        objects
    }

    fn describe(&self, view: &ObjectView) -> Option<ObjectDescription> {
        let mut object = self.descriptions.get(&view.guid)?.clone();
        object.physics.state = view.state;
        object.weenie.fields.container = view.container;
        object.weenie.fields.wielder = view.wielder;
        let location = view.parent.and_then(|parent| self.location(&object, parent));
        let fields = &mut object.physics.fields;
        fields.parent =
            view.parent.map(|guid| Attachment { guid, location: location.unwrap_or(0) });
        let last = fields.position.unwrap_or_default();
        fields.position = view.cell.map(|cell| Position {
            cell,
            origin: view.position.map_or(last.origin, |origin| origin.to_array()),
            ..last
        });
        Some(object)
    }

    /// Either end of an attachment may be the only one to have named it.
    fn location(&self, child: &ObjectDescription, parent: Guid) -> Option<u32> {
        let own = child.physics.fields.parent.filter(|it| it.guid == parent);
        let children = self.descriptions.get(&parent)?.physics.fields.children.iter().flatten();
        Some(own.or(children.copied().find(|it| it.guid == child.guid))?.location)
    }
}

/// Returns the message that shows a visible player again.
fn hide(player: &mut ObjectDescription) -> Option<SetState> {
    let (state, stamps) = (player.physics.state, player.physics.stamps);
    if state.contains(PhysicsState::HIDDEN) {
        return None;
    }
    player.physics.state.0 |= PhysicsState::HIDDEN.0;
    player.physics.stamps.state = Stamp(stamps.state.0.wrapping_sub(1));
    Some(SetState {
        guid: player.guid,
        state,
        instance: stamps.instance,
        state_stamp: stamps.state,
    })
}

fn advance(stored: &mut Stamp, new: Stamp) -> Option<()> {
    new.is_newer_than(*stored).then(|| *stored = new)
}

fn place(object: &mut ObjectDescription, pack: &PositionPack) {
    let (stamps, fields) = (&mut object.physics.stamps, &mut object.physics.fields);
    if advance(&mut stamps.position, pack.position_stamp).is_some() {
        advance(&mut stamps.teleport, pack.teleport_stamp);
        advance(&mut stamps.force_position, pack.force_position_stamp);
        fields.position = Some(pack.position);
        (fields.placement, fields.velocity) = (pack.placement, pack.velocity);
    }
}

fn steer(object: &mut ObjectDescription, update: &MovementUpdate) {
    let stamps = &mut object.physics.stamps;
    if advance(&mut stamps.movement, update.movement_stamp).is_some() {
        advance(&mut stamps.server_control, update.server_control_stamp);
        let mut movement = update.movement.clone();
        // A gesture is long over, unlike a stance.
        if let MovementKind::Motion { commands, .. } = &mut movement.kind {
            commands.clear();
        }
        object.physics.fields.movement =
            Some(InitialMovement { movement: Some(movement), autonomous: update.autonomous });
    }
}
