//! Names the messages that a client was sent last, for a report of its crash.

use std::fmt;

use acreplay_content::{RecordId, ScriptType};
use acreplay_protocol::{Guid, Message, MessageKind, Sender};
use acreplay_sim::FrameNumber;
use serde::Serialize;

use super::{Playlist, Step, frame_at};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Delivered {
    pub frame: FrameNumber,
    pub message: String,
    /// The object that it is about.
    pub guid: Option<Guid>,
    /// The object's name, or the script that is asked for.
    pub detail: Option<String>,
}

impl fmt::Display for Delivered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "frame {}: {}", self.frame, self.message)?;
        let mut more =
            self.guid.map(|guid| guid.to_string()).into_iter().chain(self.detail.clone());
        more.try_for_each(|word| write!(f, " {word}"))
    }
}

impl Playlist {
    /// The last `most` among the first `sent` messages that belong to `until` or an earlier frame.
    #[doc(hidden)]
    pub fn last_messages(&self, sent: u64, until: FrameNumber, most: usize) -> Vec<Delivered> {
        let cues = self.cues.iter().filter(|cue| !matches!(cue.step, Step::Wait { .. }));
        let cues =
            Vec::from_iter(cues.take(sent as usize).take_while(|cue| frame_at(cue.at) <= until));
        let last = cues[cues.len().saturating_sub(most)..].iter();
        last.filter_map(|cue| {
            let Step::Send(bytes) = &cue.step else { return None };
            let message = Message::decode(Sender::Server, bytes).ok();
            let detail = match &message {
                Some(Message::CreateObject(it) | Message::UpdateObject(it)) => {
                    Some(format!("{:?}", it.weenie.name))
                }
                Some(Message::PlayScriptId(it)) => Some(RecordId(it.script.0).to_string()),
                Some(Message::PlayScriptType(it)) => {
                    ScriptType(it.script_type).name().map(str::to_owned)
                }
                _ => None,
            };
            Some(Delivered {
                frame: frame_at(cue.at),
                message: MessageKind::of(bytes)?.to_string(),
                guid: message.as_ref().and_then(acreplay_sim::subject),
                detail,
            })
        })
        .collect()
    }
}
