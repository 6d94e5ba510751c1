//! Finds the files of a collection, in folders and in archives. A name from an archive is only
//! ever text: it never becomes a path.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::Collection;
use super::archive::{self, Allowance, Kind, MOST_NESTED};
use super::member::{Member, Place};
use crate::Result;

/// Files that other programs, or acreplay itself, keep beside the real ones.
fn is_side_file(name: &str) -> bool {
    let is_side = |part: &str| {
        part == "__MACOSX"
            || [".acreplay-", "._"].iter().any(|start| part.starts_with(start))
            || [".acr-wal", ".acr-shm", ".acr-journal"].iter().any(|end| part.ends_with(end))
    };
    name.split('/').any(is_side)
}

fn entries(collection: &Collection) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let output = collection.output.as_ref().and_then(|folder| folder.canonicalize().ok());
    let is_wanted = move |entry: &DirEntry| {
        let is_output = || output.is_some() && entry.path().canonicalize().ok() == output;
        entry.depth() == 0
            || !(is_side_file(&entry.file_name().to_string_lossy())
                || entry.file_type().is_dir() && is_output())
    };
    let all = WalkDir::new(&collection.root).follow_links(true).sort_by_file_name().into_iter();
    all.filter_entry(is_wanted).filter(|it| it.as_ref().map_or(true, |it| it.file_type().is_file()))
}

pub(super) fn size(collection: &Collection) -> u64 {
    entries(collection).filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len())).sum()
}

/// Gives each file to `found`, until that returns false.
pub(super) fn walk(
    collection: &Collection,
    is_done: &dyn Fn(&str, u64) -> Result<bool>,
    found: &mut dyn FnMut(Member) -> bool,
) {
    let root = &collection.root;
    let mut walker = Walker { collection, is_done, found, is_stopped: false };
    for entry in entries(collection) {
        match entry.and_then(|entry| Ok((entry.metadata()?.len(), entry.into_path()))) {
            Ok((size, path)) => walker.file(&path, size),
            Err(error) => {
                let name = name_within(root, error.path().unwrap_or(root));
                walker.failed(name, error.into());
            }
        }
        if walker.is_stopped {
            break;
        }
    }
}

/// The same on every system, since shards and resumed exports go by it.
fn name_within(root: &Path, path: &Path) -> String {
    let below = path.strip_prefix(root).ok().filter(|below| !below.as_os_str().is_empty());
    let below = below.or(path.file_name().map(Path::new)).unwrap_or(path);
    Vec::from_iter(below.iter().map(|part| part.to_string_lossy())).join("/")
}

struct Walker<'a> {
    collection: &'a Collection,
    is_done: &'a dyn Fn(&str, u64) -> Result<bool>,
    found: &'a mut dyn FnMut(Member) -> bool,
    is_stopped: bool,
}

/// An archive that is being read.
struct Inside<'a> {
    /// What the names of its members start with.
    prefix: String,
    depth: usize,
    /// Of the collection's size, for each byte that it unpacks to.
    share: f64,
    allowance: &'a mut Allowance,
    names: HashMap<String, u32>,
}

impl Inside<'_> {
    /// `None` for a side file. A name that comes again gets a number.
    fn name(&mut self, member: &str) -> Option<String> {
        let member = Some(member.replace('\\', "/")).filter(|it| !is_side_file(it))?;
        let count = self.names.entry(member.clone()).and_modify(|it| *it += 1).or_insert(1);
        let number = if *count > 1 { format!("({count}) ") } else { String::new() };
        Some(format!("{}{number}{member}", self.prefix))
    }

    fn share_of(&self, size: u64) -> u64 {
        (size as f64 * self.share) as u64
    }
}

impl Walker<'_> {
    fn give(&mut self, member: Member) {
        self.is_stopped = self.is_stopped || !(self.found)(member);
    }

    fn failed(&mut self, name: String, error: io::Error) {
        self.give(Member { name, size: 0, share: 0, place: Place::Failed(error) });
    }

    /// `place` is asked only if the file is to be read.
    fn offer(&mut self, name: String, size: u64, share: u64, place: impl FnOnce() -> Place) {
        if self.collection.shard.is_none_or(|shard| shard.has(&name)) {
            let place = match (self.is_done)(&name, size) {
                Ok(false) => place(),
                Ok(true) => Place::DoneBefore,
                Err(error) => Place::Refused(error),
            };
            self.give(Member { name, size, share, place });
        }
    }

    fn file(&mut self, path: &Path, size: u64) {
        let name = name_within(&self.collection.root, path);
        let Some(kind) = Kind::of(&name) else {
            return self.offer(name, size, size, || Place::Disk(path.to_owned()));
        };
        // An archive given by itself names its files as the folder that it was made of would.
        let prefix = if path == self.collection.root { String::new() } else { format!("{name}/") };
        let (allowance, names) = (&mut Allowance::new(size), HashMap::new());
        let inside = Inside { prefix, depth: 1, share: size as f64, allowance, names };
        if let Err(error) = File::open(path).and_then(|file| self.archive(kind, file, inside)) {
            self.failed(name, error);
        }
    }

    /// `inside.share` comes as that of the whole archive.
    fn archive(&mut self, kind: Kind, file: File, mut inside: Inside<'_>) -> io::Result<()> {
        match kind {
            Kind::Zip => self.zip(file, &mut inside),
            Kind::SevenZ => self.seven_z(file, &mut inside),
        }
    }

    fn nested(
        &mut self,
        (name, size): (&str, u64),
        kind: Kind,
        bytes: &mut dyn Read,
        outer: &mut Inside<'_>,
    ) -> io::Result<()> {
        if outer.depth == MOST_NESTED {
            return Err(io::Error::other(format!("archives nest over {MOST_NESTED} deep")));
        }
        let mut file = tempfile::tempfile()?;
        archive::unpack(bytes, size, &mut file)?;
        let (prefix, depth, share) = (format!("{name}/"), outer.depth + 1, outer.share_of(size));
        let (allowance, names) = (&mut *outer.allowance, HashMap::new());
        self.archive(kind, file, Inside { prefix, depth, share: share as f64, allowance, names })
    }

    fn zip(&mut self, file: File, inside: &mut Inside<'_>) -> io::Result<()> {
        let mut zip = archive::open_zip(file)?;
        inside.allowance.take_members(zip.len()).map_err(io::Error::other)?;
        inside.share /= zip.decompressed_size().unwrap_or(u128::MAX).max(1) as f64;
        for index in 0..zip.len() {
            if self.is_stopped {
                break;
            }
            let entry = zip.by_index_data(index)?;
            let (size, packed) = (entry.size(), entry.compressed_size());
            let name = inside.name(&String::from_utf8_lossy(entry.name_raw()));
            let Some(name) = name.filter(|_| !entry.is_dir()) else { continue };
            let read = match (inside.allowance.take(size, packed), Kind::of(&name)) {
                (Err(cause), _) => Err(io::Error::other(cause)),
                (Ok(()), Some(kind)) => (zip.by_index(index).map_err(io::Error::from))
                    .and_then(|mut bytes| self.nested((&name, size), kind, &mut bytes, inside)),
                (Ok(()), None) => {
                    self.offer(name, size, inside.share_of(size), || {
                        Place::Zip(zip.clone(), index)
                    });
                    continue;
                }
            };
            read.unwrap_or_else(|error| self.failed(name, error));
        }
        Ok(())
    }

    /// A 7z packs its members as one stream, so this thread unpacks them, and none can be passed
    /// over without unpacking it.
    fn seven_z(&mut self, file: File, inside: &mut Inside<'_>) -> io::Result<()> {
        let packed = file.metadata()?.len();
        let mut reader = archive::open_7z(file)?;
        let entries = &reader.archive().files;
        inside.allowance.take_members(entries.len()).map_err(io::Error::other)?;
        let allowed = entries.iter().try_for_each(|it| inside.allowance.take(it.size, packed));
        allowed.map_err(io::Error::other)?;
        inside.share /= entries.iter().map(|it| it.size).sum::<u64>().max(1) as f64;
        let result = reader.for_each_entries(|entry, bytes| {
            let size = entry.size;
            match inside.name(&entry.name).filter(|_| !entry.is_directory && !self.is_stopped) {
                Some(name) if let Some(kind) = Kind::of(&name) => {
                    let read = self.nested((&name, size), kind, bytes, inside);
                    read.unwrap_or_else(|error| self.failed(name, error));
                }
                Some(name) => {
                    self.offer(name, size, inside.share_of(size), || Place::unpacked(bytes, size));
                }
                None => {}
            }
            Ok(!self.is_stopped)
        });
        result.map_err(|error| io::Error::other(format!("the rest of it cannot be read: {error}")))
    }
}
