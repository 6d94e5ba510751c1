//! Physics effect scripts, and the tables that choose among them.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::codec::layout;
use crate::{Hook, RecordId, ScriptType};

/// A timeline of hooks, in file order, which need not be the order of their times.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PhysicsScript {
    pub id: RecordId,
    pub hooks: Vec<TimedHook>,
}
layout!(record PhysicsScript: hooks);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TimedHook {
    pub seconds: f64,
    pub hook: Hook,
}
layout!(TimedHook: seconds, hook);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PhysicsScriptTable {
    pub id: RecordId,
    pub scripts: BTreeMap<ScriptType, Vec<ScriptChoice>>,
}
layout!(record PhysicsScriptTable: scripts);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ScriptChoice {
    /// The highest intensity that this script serves.
    pub threshold: f32,
    pub script: RecordId,
}
layout!(ScriptChoice: threshold, script);

impl PhysicsScriptTable {
    /// The first script of this type, in stored order, whose threshold reaches `intensity`.
    pub fn script(&self, script_type: ScriptType, intensity: f32) -> Option<RecordId> {
        let choices = self.scripts.get(&script_type)?;
        choices.iter().find(|choice| choice.threshold >= intensity).map(|choice| choice.script)
    }
}
