//! Finds fixtures, and deals them out to shards.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::{Error, Result};

const SCENARIO: &str = ".scenario.toml";
const SESSION: &str = ".acr";
const EXPECTATIONS: &str = ".expect.toml";

/// A scenario or a session, and the expectation file that belongs beside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fixture {
    pub(super) path: PathBuf,
    pub(super) kind: Kind,
    pub(super) expectations: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Scenario,
    Session,
    /// An expectation file whose fixture is gone, and which would otherwise check nothing.
    Missing,
}

/// Sorted by path. Folders are searched at any depth, apart from hidden and linked ones.
pub fn find(paths: &[PathBuf]) -> Result<Vec<Fixture>> {
    let (mut found, mut folders) = (Vec::new(), Vec::new());
    for path in paths {
        if fs::metadata(path).map_err(unreadable(path))?.is_dir() {
            folders.push(path.clone());
        } else {
            found.extend(at(path).ok_or_else(|| Error::NotAFixture(path.clone()))?);
        }
    }
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).map_err(unreadable(&folder))? {
            let entry = entry.map_err(unreadable(&folder))?;
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            match entry.file_type().map_err(unreadable(&folder))?.is_dir() {
                true => folders.push(entry.path()),
                false => found.extend(at(&entry.path()).into_iter().flatten()),
            }
        }
    }
    let identity = |fixture: &Fixture| fixture.path.canonicalize().unwrap_or(fixture.path.clone());
    let distinct: BTreeMap<_, _> = found.into_iter().map(|it| (identity(&it), it)).collect();
    let mut found: Vec<Fixture> = distinct.into_values().collect();
    found.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(found)
}

fn unreadable(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |cause| Error::Read { path: path.to_owned(), cause }
}

/// The fixtures that a file stands for, if its name is one of the three kinds.
fn at(path: &Path) -> Option<Vec<Fixture>> {
    let name = path.file_name()?.to_string_lossy();
    let (stem, ending) = [SCENARIO, SESSION, EXPECTATIONS].into_iter().find_map(|ending| {
        let (stem, tail) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        tail.eq_ignore_ascii_case(ending).then_some((stem, ending))
    })?;
    let beside = |ending: &str| path.with_file_name(format!("{stem}{ending}"));
    let fixture = |path, kind| Fixture { path, kind, expectations: beside(EXPECTATIONS) };
    Some(match ending {
        SCENARIO => vec![fixture(path.to_owned(), Kind::Scenario)],
        SESSION => vec![fixture(path.to_owned(), Kind::Session)],
        _ => {
            let mut both = vec![
                fixture(beside(SCENARIO), Kind::Scenario),
                fixture(beside(SESSION), Kind::Session),
            ];
            both.retain(|fixture| fixture.path.exists());
            if both.is_empty() { vec![fixture(path.to_owned(), Kind::Missing)] } else { both }
        }
    })
}

/// Part `I` of `N`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Every `N`th fixture, so that the shards differ in size by one at most.
    pub fn of(self, fixtures: Vec<Fixture>) -> Vec<Fixture> {
        fixtures.into_iter().skip(self.index - 1).step_by(self.count).collect()
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| text.trim().parse().ok();
        let numbers = text.split_once('/').and_then(|(i, n)| number(i).zip(number(n)));
        let numbers = numbers.filter(|(index, count)| (1..=*count).contains(index));
        let (index, count) = numbers.ok_or_else(|| Error::Shard(text.to_owned()))?;
        Ok(Self { index, count })
    }
}
