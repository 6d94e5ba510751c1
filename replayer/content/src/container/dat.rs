//! One DAT file, read only as far as it is asked about.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::ops::{Bound, RangeBounds};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flate2::read::ZlibDecoder;

use super::blocks::Blocks;
use super::header::{HEADER_SIZE, Header};
use super::node::{Entry, NODE_SIZE, Node};
use super::{DatRole, Flaw, MAX_RECORD_SIZE, OpenError};
use crate::{Damage, RecordId, Within};

/// Half-full nodes hold every possible id in 7 levels.
const MAX_DEPTH: usize = 16;

#[derive(Debug)]
pub struct Dat {
    name: String,
    size: u64,
    header: Header,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    blocks: Blocks,
    /// The directory nodes read so far, by offset.
    nodes: BTreeMap<u32, Arc<Node>>,
}

/// A node's place in the directory, which limits what it may hold. Checking it on the way down
/// means that no loop or shared branch can be walked twice.
#[derive(Clone)]
struct Place {
    offset: u32,
    ancestors: Vec<u32>,
    ids: (Bound<RecordId>, Bound<RecordId>),
}

impl Place {
    fn child(&self, node: &Node, index: usize) -> Option<Self> {
        let offset = *node.children.get(index)?;
        let bound = |index: Option<usize>, otherwise| {
            let entry = index.and_then(|index| node.entries.get(index));
            entry.map_or(otherwise, |entry| Bound::Excluded(entry.id))
        };
        let ids = (bound(index.checked_sub(1), self.ids.0), bound(Some(index), self.ids.1));
        Some(Self { offset, ancestors: [&self.ancestors[..], &[self.offset]].concat(), ids })
    }
}

impl Dat {
    /// Reads the header and the root of the directory, and nothing more.
    pub fn open(path: &Path, role: DatRole) -> Result<Self, OpenError> {
        let io = |error| OpenError::Io { path: path.to_owned(), error };
        let invalid =
            |Flaw { offset, cause }| OpenError::Invalid { path: path.to_owned(), offset, cause };
        let file = File::open(path).map_err(io)?;
        let size = file.metadata().map_err(io)?.len();
        let mut start = Vec::new();
        (&file).take(HEADER_SIZE as u64).read_to_end(&mut start).map_err(io)?;
        let header = Header::parse(&start, role).map_err(invalid)?;
        let state = State { blocks: Blocks::new(file, header, size), nodes: BTreeMap::new() };
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let dat = Self { name, size, header, state: Mutex::new(state) };
        dat.node(&dat.root()).map_err(invalid)?;
        Ok(dat)
    }

    /// The file's name, in the letter case that it has on disk.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn role(&self) -> DatRole {
        self.header.role
    }

    /// In bytes.
    pub(crate) fn size(&self) -> u64 {
        self.size
    }

    /// The plain bytes of a record, or `None` if the directory does not list it.
    pub fn read(&self, id: RecordId) -> Result<Option<Vec<u8>>, Damage> {
        let entry = self.find(id).map_err(|flaw| self.damage(id, flaw))?;
        entry.map(|entry| self.read_entry(entry)).transpose()
    }

    /// Every id, ascending. Reads the whole directory.
    pub fn ids(&self) -> Result<Vec<RecordId>, Damage> {
        let (entries, damaged) = self.directory();
        match damaged.into_iter().next() {
            Some(damage) => Err(damage),
            None => Ok(entries.iter().map(|entry| entry.id).collect()),
        }
    }

    pub(super) fn lists(&self, id: RecordId) -> bool {
        matches!(self.find(id), Ok(Some(_)))
    }

    /// The entries that can be reached, ascending, and the nodes that cannot be read.
    pub(super) fn directory(&self) -> (Vec<Entry>, Vec<Damage>) {
        let (mut entries, mut damaged) = (Vec::new(), Vec::new());
        self.list(&self.root(), &mut entries, &mut damaged);
        (entries, damaged)
    }

    pub(super) fn read_entry(&self, entry: Entry) -> Result<Vec<u8>, Damage> {
        let here = |cause| Flaw::at(entry.offset, cause);
        let read = within_limit(entry.size).map_err(here).and_then(|size| {
            let stored = self.state().blocks.chain(entry.offset, size)?;
            if entry.compressed { decompress(&stored).map_err(here) } else { Ok(stored) }
        });
        read.map_err(|flaw| self.damage(entry.id, flaw))
    }

    fn find(&self, id: RecordId) -> Result<Option<Entry>, Flaw> {
        let mut next = Some(self.root());
        while let Some(place) = next {
            let node = self.node(&place)?;
            match node.entries.binary_search_by_key(&id, |entry| entry.id) {
                Ok(index) => return Ok(Some(node.entries[index])),
                Err(index) => next = place.child(&node, index),
            }
        }
        Ok(None)
    }

    fn list(&self, place: &Place, entries: &mut Vec<Entry>, damaged: &mut Vec<Damage>) {
        let node = match self.node(place) {
            Ok(node) => node,
            Err(flaw) => return damaged.push(self.damage(RecordId::NONE, flaw)),
        };
        for index in 0..=node.entries.len() {
            if let Some(child) = place.child(&node, index) {
                self.list(&child, entries, damaged);
            }
            entries.extend(node.entries.get(index));
        }
    }

    fn root(&self) -> Place {
        let ids = (Bound::Unbounded, Bound::Unbounded);
        Place { offset: self.header.root, ancestors: Vec::new(), ids }
    }

    fn node(&self, place: &Place) -> Result<Arc<Node>, Flaw> {
        let here = |cause: String| Flaw::at(place.offset, cause);
        if place.ancestors.contains(&place.offset) {
            return Err(here("the directory is cyclic: this node lies beneath itself".to_owned()));
        }
        if place.ancestors.len() >= MAX_DEPTH {
            return Err(here(format!("the directory is over the limit of {MAX_DEPTH} levels")));
        }
        let mut state = self.state();
        let node = match state.nodes.get(&place.offset) {
            Some(node) => Arc::clone(node),
            None => {
                let bytes = state.blocks.chain(place.offset, NODE_SIZE).map_err(|flaw| {
                    Flaw::at(flaw.offset, format!("reading the directory: {}", flaw.cause))
                })?;
                let node = Arc::new(Node::parse(&bytes).map_err(here)?);
                state.nodes.insert(place.offset, Arc::clone(&node));
                node
            }
        };
        let mut ends = node.entries.first().into_iter().chain(node.entries.last());
        match ends.find(|entry| !place.ids.contains(&entry.id)) {
            Some(stray) => Err(here(format!("the directory has {} in the wrong branch", stray.id))),
            None => Ok(node),
        }
    }

    fn damage(&self, id: RecordId, Flaw { offset, cause }: Flaw) -> Damage {
        Damage { file: self.name.clone(), id, offset, within: Within::File, cause }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn within_limit(size: u32) -> Result<usize, String> {
    match size as usize {
        size @ ..=MAX_RECORD_SIZE => Ok(size),
        _ => Err(format!("a size of {size} bytes is over the limit of {MAX_RECORD_SIZE}")),
    }
}

fn decompress(stored: &[u8]) -> Result<Vec<u8>, String> {
    let (size, stream) = stored.split_first_chunk().ok_or("a compressed record lacks its size")?;
    let size = within_limit(u32::from_le_bytes(*size))?;
    let mut plain = Vec::new();
    ZlibDecoder::new(stream)
        .take(size as u64 + 1)
        .read_to_end(&mut plain)
        .map_err(|error| format!("cannot decompress: {error}"))?;
    if plain.len() != size {
        return Err(format!("the record does not decompress to the {size} bytes that it states"));
    }
    Ok(plain)
}
