//! The world as it stands where a range starts, as messages that bring a new client up to date.
//!
//! The simulation says which objects are alive, and which updates it applied to them. What it does
//! not keep in the wire's own form is copied from those updates.

use std::collections::BTreeMap;

use acreplay_content::Content;
use acreplay_protocol::kinds::event;
use acreplay_protocol::{
    ActionBody, EventBody, GameAction, GameEvent, Guid, InitialMovement, Message, MovementEvent,
    MovementKind, ObjectDescription, PlayerCreate, Position, PositionAndMovement, Sender,
};
use acreplay_sim::{FrameNumber, Input, ObjectView, Payload, Settings, Simulation};

use super::path::report_in;
use super::stand_in;
use crate::Result;

/// Higher values of AdminEnvirons are sounds, which do not last.
const LAST_FOG: u32 = 6;
/// Deeper than any chain of holders. It ends the search in a chain that loops.
const DEEPEST_HOLDER: usize = 16;

pub(super) struct Alive {
    simulation: Simulation,
    /// For the frame that is simulated next.
    inputs: Vec<Input>,
    descriptions: BTreeMap<Guid, ObjectDescription>,
    player_description: Option<Message>,
    fog: Option<Message>,
    /// The latest that moved the player. It places a player who was never created.
    player_moved: Option<(Sender, Message)>,
}

impl Alive {
    pub(super) fn new(content: &Content, settings: Settings) -> Result<Self> {
        Ok(Self {
            simulation: Simulation::new(content.clone(), settings)?,
            inputs: Vec::new(),
            descriptions: BTreeMap::new(),
            player_description: None,
            fog: None,
            player_moved: None,
        })
    }

    pub(super) fn take(&mut self, datagram: u64, on: FrameNumber, sender: Sender, it: Message) {
        self.simulate_up_to(on);
        match &it {
            Message::GameEvent(_) if it.kind() == event::PlayerDescription => {
                self.player_description = Some(it.clone());
            }
            Message::AdminEnvirons(fog) if fog.change <= LAST_FOG => self.fog = Some(it.clone()),
            Message::LogOff => {
                (self.player_description, self.fog, self.player_moved) = (None, None, None)
            }
            _ => {}
        }
        self.inputs.push(Input { datagram, sender, payload: Payload::Message(it) });
    }

    fn simulate_up_to(&mut self, frame: FrameNumber) {
        while self.simulation.frames() < frame.0 {
            self.simulation.step(self.inputs.drain(..));
            for message in self.simulation.applied_messages() {
                let player = self.simulation.player();
                apply(&mut self.descriptions, player, message);
                let sender = match message {
                    Message::UpdatePosition(it) if Some(it.guid) == player => Sender::Server,
                    Message::GameAction(_) => Sender::Client,
                    _ => continue,
                };
                self.player_moved = Some((sender, message.clone()));
            }
        }
    }

    /// Gives `say` the messages of a login just ahead of frame `start`.
    pub(super) fn introduce(mut self, start: FrameNumber, mut say: impl FnMut(Sender, Message)) {
        self.simulate_up_to(start);
        let mut objects = self.objects();
        let player = self.simulation.player();
        let described = objects.first_mut().filter(|it| Some(it.guid) == player);
        let moved = self.player_moved.filter(|_| described.is_none());
        let shown = described.and_then(stand_in::hide);
        if let Some(Message::GameEvent(GameEvent { body: EventBody::Other(it), .. })) =
            &mut self.player_description
        {
            let holders = |guid| self.simulation.object(guid).map(|it| [it.container, it.wielder]);
            let is_held = |guid| holders(guid).is_some_and(|it| it.contains(&player));
            stand_in::retain_items(&mut it.body, is_held);
        }

        let opening = (self.player_description.into_iter())
            .chain(player.map(|guid| Message::PlayerCreate(PlayerCreate { guid })))
            .chain(objects.into_iter().map(|object| Message::CreateObject(Box::new(object))))
            .chain(self.fog);
        let opening = opening.map(|message| (Sender::Server, message)).chain(moved);
        opening.for_each(|(sender, message)| say(sender, message));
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
        views.iter().filter_map(|view| self.describe(view)).collect()
    }

    fn describe(&self, view: &ObjectView) -> Option<ObjectDescription> {
        let mut object = self.simulation.up_to_date(self.descriptions.get(&view.guid)?.clone())?;
        let last = object.physics.fields.position.unwrap_or_default();
        object.physics.fields.position = view.cell.map(|cell| Position {
            cell,
            origin: view.position.map_or(last.origin, |origin| origin.to_array()),
            ..last
        });
        Some(object)
    }
}

/// Copies the position, movement or velocity of a message that the simulation applied.
fn apply(
    descriptions: &mut BTreeMap<Guid, ObjectDescription>,
    player: Option<Guid>,
    message: &Message,
) -> Option<()> {
    match message {
        Message::CreateObject(new) | Message::UpdateObject(new) => {
            descriptions.insert(new.guid, (**new).clone());
        }
        Message::UpdatePosition(it) => {
            let fields = &mut descriptions.get_mut(&it.guid)?.physics.fields;
            (fields.position, fields.velocity) = (Some(it.pack.position), it.pack.velocity);
        }
        Message::MovementEvent(MovementEvent { guid, update, .. })
        | Message::PositionAndMovement(PositionAndMovement { guid, update, .. }) => {
            let mut movement = update.movement.clone();
            // Commands are gestures, which have ended by now. The stance lasts.
            if let MovementKind::Motion { commands, .. } = &mut movement.kind {
                commands.clear();
            }
            descriptions.get_mut(guid)?.physics.fields.movement =
                Some(InitialMovement { movement: Some(movement), autonomous: update.autonomous });
        }
        Message::VectorUpdate(it) => {
            let fields = &mut descriptions.get_mut(&it.guid)?.physics.fields;
            fields.velocity = Some(it.velocity);
            fields.angular_velocity = Some(it.angular_velocity);
        }
        Message::GameAction(action) => {
            let position = report_in(&action.body)?.position;
            descriptions.get_mut(&player?)?.physics.fields.position = Some(position);
        }
        _ => {}
    }
    Some(())
}
