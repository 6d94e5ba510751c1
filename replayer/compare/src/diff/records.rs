//! The records behind something in a picture, and the field in which two versions of one differ.

use std::collections::{BTreeMap, BTreeSet};

use acreplay_content::{Content, DatFile, Kind, RecordId, RecordKey};
use acreplay_render::Shown;
use acreplay_sim::{Owner, Part, Scene, Simulation};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::difference::plain;

/// A summary has a longer field as its hash.
const LONGEST_VALUE: usize = 48;
/// Stands for all of a record, in case no field that is decoded differs.
const BYTES: &str = "bytes";
/// Tables of motions and of scripts name hundreds of records that the picture does not show.
const TABLES: [Kind; 2] = [Kind::MotionTable, Kind::PhysicsScriptTable];

/// Reads each record once.
pub(super) struct Records<'a> {
    content: &'a Content,
    read: BTreeMap<RecordKey, Option<Value>>,
}

impl<'a> Records<'a> {
    pub(super) fn new(content: &'a Content) -> Self {
        Self { content, read: BTreeMap::new() }
    }

    /// Its fields, and last the hash of its bytes. An image has only that.
    pub(super) fn get(&mut self, key: RecordKey) -> Option<&Value> {
        let read = || {
            let hash = format!("#{:016x}", self.content.hash(key)?);
            let record =
                self.content.record(key).ok().filter(|it| it.kind() != Kind::RenderSurface);
            // By way of text, where an f32 has its own shortest digits.
            let text = record.and_then(|it| serde_json::to_string(&it).ok()).unwrap_or_default();
            let mut fields: serde_json::Map<_, _> = serde_json::from_str(&text).unwrap_or_default();
            fields.insert(BYTES.to_owned(), hash.into());
            Some(Value::Object(fields))
        };
        self.read.entry(key).or_insert_with(read).as_ref()
    }

    /// Those that `shown` is drawn from, the nearest first. The Region, which lights it, is last.
    pub(super) fn behind(
        &self,
        shown: Shown,
        simulation: &Simulation,
        scene: &Scene,
    ) -> Vec<RecordKey> {
        let mut keys = roots(shown, simulation, scene);
        let region = RecordKey::portal(RecordId::REGION);
        if shown.landblock.is_some() {
            let textures = self.named_by(region).into_iter();
            keys.extend(textures.filter(|key| Kind::of(*key) == Some(Kind::SurfaceTexture)));
        }
        let mut seen = BTreeSet::from([region]);
        keys.retain(|key| seen.insert(*key));
        let mut next = 0;
        while let Some(&key) = keys.get(next) {
            next += 1;
            let is_table = Kind::of(key).is_some_and(|kind| TABLES.contains(&kind));
            // A landblock's list of statics names all that stands in it.
            if !is_table && (key.file == DatFile::Portal || shown.cell.is_some()) {
                keys.extend(
                    self.named_by(key)
                        .into_iter()
                        .filter(|key| key.file == DatFile::Portal && seen.insert(*key)),
                );
            }
        }
        keys.push(region);
        keys
    }

    fn named_by(&self, key: RecordKey) -> Vec<RecordKey> {
        self.content.record(key).map(|record| record.references()).unwrap_or_default()
    }
}

fn roots(shown: Shown, simulation: &Simulation, scene: &Scene) -> Vec<RecordKey> {
    let meshes = |parts: &[Part]| Vec::from_iter(parts.iter().map(|it| RecordKey::portal(it.mesh)));
    let mut keys = Vec::new();
    if let Some(created) = shown.emitter {
        let emitter = simulation.emitters().find(|it| it.created == created);
        return Vec::from_iter(emitter.map(|it| RecordKey::portal(it.info)));
    }
    if let Some(entity) = scene.entities.iter().find(|it| Some(it.owner) == shown.owner) {
        keys.push(RecordKey::portal(entity.model));
        keys.extend(meshes(entity.parts.as_deref().unwrap_or_default()));
        keys.extend(ids_in(&json!(*entity.appearance)));
    }
    let sky = scene.sky.iter().filter(|it| Some(it.owner) == shown.owner);
    keys.extend(sky.flat_map(|it| meshes(&it.parts)));
    let of_block = |block: acreplay_protocol::LandblockId, low: u32| {
        RecordKey::cell(RecordId(u32::from_be_bytes([block.x(), block.y(), 0, 0]) | low))
    };
    if let Some(Owner::Static { block, index }) = shown.owner {
        let layout =
            scene.blocks.iter().find(|it| it.id == block).and_then(|it| it.layout.as_ref());
        keys.extend(
            layout
                .and_then(|it| it.statics.get(index as usize))
                .map(|it| RecordKey::portal(it.model)),
        );
        keys.push(of_block(block, 0xFFFE));
    }
    keys.extend(shown.landblock.map(|block| of_block(block, 0xFFFF)));
    keys.extend(shown.cell.map(|cell| RecordKey::cell(RecordId(cell.0))));
    keys
}

/// Ids are the only texts that begin with `0x`.
fn ids_in(value: &Value) -> Vec<RecordKey> {
    match value {
        Value::String(text) if text.starts_with("0x") => Vec::from_iter(
            text.parse().ok().filter(|id| *id != RecordId::NONE).map(RecordKey::portal),
        ),
        Value::Array(items) => items.iter().flat_map(ids_in).collect(),
        Value::Object(fields) => fields.values().flat_map(ids_in).collect(),
        _ => Vec::new(),
    }
}

/// A record with each long field as its hash: what a kept picture remembers of it.
pub(super) fn summary(record: &Value) -> Value {
    let short = |field: &Value| match field.to_string() {
        text if text.len() <= LONGEST_VALUE && text.is_ascii() => field.clone(),
        text => format!("#{:.8x}", Sha256::digest(text)).into(),
    };
    record
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, field)| (name.clone(), short(field)))
        .collect()
}

pub(super) fn has_same_bytes(a: &Value, b: &Value) -> bool {
    a[BYTES] == b[BYTES]
}

/// The path of the first field that differs, and a phrase such as `was 4.7 and is 4.0`.
pub(super) fn first_change(a: &Value, b: &Value) -> Option<(String, String)> {
    let within = |name: String, a, b| {
        let (path, how) = first_change(a, b)?;
        let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
        Some((format!("{name}{dot}{path}"), how))
    };
    match (a, b) {
        _ if a == b => None,
        (Value::Object(a), Value::Object(b)) if a.keys().eq(b.keys()) => {
            a.iter().zip(b.values()).find_map(|((name, a), b)| within(name.clone(), a, b))
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => a
            .iter()
            .zip(b)
            .enumerate()
            .find_map(|(index, (a, b))| within(format!("[{index}]"), a, b)),
        (Value::Array(a), Value::Array(b)) => {
            Some((String::new(), format!("had {} items and has {}", a.len(), b.len())))
        }
        _ => {
            let [a, b] = [a, b].map(plain);
            let is_readable = |text: &String| text.len() <= LONGEST_VALUE && !text.starts_with('#');
            let values =
                (is_readable(&a) && is_readable(&b)).then(|| format!("was {a} and is {b}"));
            Some((String::new(), values.unwrap_or_else(|| "differs".to_owned())))
        }
    }
}
