//! Finding the state behind two digests that differ.

use std::collections::BTreeMap;

use acreplay_sim::{Owner, Simulation, Subsystem};

use super::Difference;

/// Names the first entity whose state differs, where the subsystem's state can be seen.
pub(super) fn describe(difference: &mut Difference, subsystem: Subsystem, sides: [&Simulation; 2]) {
    let [a, b] = sides.map(|simulation| states(simulation, subsystem));
    let differing = a.into_iter().zip(b).find(|(a, b)| a != b);
    if let Some(((owner, a), (_, b))) = differing {
        difference.entity = owner.map(|owner| owner.to_string());
        (difference.a.state, difference.b.state) = (Some(a), Some(b));
    }
}

fn states(simulation: &Simulation, subsystem: Subsystem) -> Vec<(Option<Owner>, String)> {
    match subsystem {
        Subsystem::Objects => {
            let headings: BTreeMap<_, _> = (simulation.scene().entities.iter())
                .map(|entity| (entity.owner, format!(", turned {}", entity.frame.rotation)))
                .collect();
            let states = simulation.objects().map(|object| {
                let owner = Owner::Object(object.guid);
                let place = object.position.map(|at| format!(" at {at}")).unwrap_or_default();
                let heading = headings.get(&owner).map_or("", String::as_str);
                let (name, state) = (&object.name, object.state.0);
                (Some(owner), format!("{name:?}{place}{heading}, in state 0x{state:08X}"))
            });
            states.collect()
        }
        Subsystem::Sky => {
            let lighting = simulation.sky().map(|sky| serde_json::to_string(&sky.lighting));
            lighting.into_iter().flatten().map(|text| (None, format!("lighting {text}"))).collect()
        }
        Subsystem::Emitters => (simulation.scene().particles.iter())
            .map(|it| (Some(it.owner), format!("a particle at {}", it.part.frame.origin)))
            .collect(),
        _ => Vec::new(),
    }
}
