//! What the simulation made of the server's updates, for describing its objects to another client.

use acreplay_protocol::{Attachment, Message, ObjectDescription};

use crate::Simulation;

impl Simulation {
    /// The messages applied on the last frame, in order. One that was held is listed on the frame
    /// that releases it, and one that was ignored never is.
    #[doc(hidden)]
    pub fn applied_messages(&self) -> impl Iterator<Item = &Message> {
        self.applied.iter().map(|message| &**message)
    }

    /// Gives `description` its object's current stamps, state, appearance, holders and children.
    /// `None` if the object is not known.
    #[doc(hidden)]
    pub fn up_to_date(&self, mut description: ObjectDescription) -> Option<ObjectDescription> {
        let object = self.objects.get(description.guid)?;
        let held = |guid| Some(Attachment { guid, ..self.objects.get(guid)?.parent? });
        let children: Vec<_> = self.objects.children(object.guid).filter_map(held).collect();
        let ObjectDescription { appearance, physics, weenie, .. } = &mut description;
        appearance.clone_from(&object.appearance);
        (physics.state, physics.stamps) = (object.state, object.stamps);
        (physics.fields.parent, physics.fields.placement) = (object.parent, object.placement);
        physics.fields.children = (!children.is_empty()).then_some(children);
        (weenie.fields.container, weenie.fields.wielder) = (object.container, object.wielder);
        Some(description)
    }
}
