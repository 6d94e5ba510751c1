//! The loader threads.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use acreplay_protocol::LandblockId;
use anyhow::Result;

use crate::faults::Fault;
use crate::models::{self, Model, Prism};
use crate::options::Options;

const THREADS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Asset {
    /// Stands for the tables that a real client reads before it can enter the world.
    StartUpData,
    Scenery(LandblockId),
    Model(Model),
}

impl Asset {
    /// The sleep stands for reading from disk.
    fn load(self, slowness: u32) -> Vec<Prism> {
        let (milliseconds, prisms) = match self {
            Self::StartUpData => (150, Vec::new()),
            Self::Scenery(block) => (15, models::scenery(block)),
            Self::Model(model) => (3, model.build()),
        };
        thread::sleep(Duration::from_millis(milliseconds) * slowness);
        prisms
    }
}

pub(crate) struct Loader {
    queues: Vec<Sender<Asset>>,
    finished: Receiver<(Asset, Vec<Prism>)>,
    /// `None` while it is being loaded.
    assets: HashMap<Asset, Option<Vec<Prism>>>,
}

impl Loader {
    pub(crate) fn start(options: &Options) -> Result<Self> {
        let slowness = if options.has(Fault::SlowLoading) { 5 } else { 1 };
        let (done, finished) = mpsc::channel();
        let mut queues = Vec::new();
        for number in 0..THREADS {
            let ((queue, requests), done) = (mpsc::channel::<Asset>(), done.clone());
            thread::Builder::new().name(format!("loader {number}")).spawn(move || {
                requests.iter().try_for_each(|asset| done.send((asset, asset.load(slowness))))
            })?;
            queues.push(queue);
        }
        Ok(Self { queues, finished, assets: HashMap::new() })
    }

    /// Starts loading an asset if that has not begun. True once it is loaded.
    pub(crate) fn request(&mut self, asset: Asset) -> bool {
        let queue = &self.queues[self.assets.len() % THREADS];
        let entry = self.assets.entry(asset).or_insert_with(|| {
            let _ = queue.send(asset);
            None
        });
        entry.is_some()
    }

    pub(crate) fn collect_finished(&mut self) {
        self.assets.extend(self.finished.try_iter().map(|(asset, prisms)| (asset, Some(prisms))));
    }

    pub(crate) fn is_loaded(&self, asset: Asset) -> bool {
        self.assets.get(&asset).is_some_and(Option::is_some)
    }

    /// Empty until the asset is loaded.
    pub(crate) fn get(&self, asset: Asset) -> &[Prism] {
        self.assets.get(&asset).and_then(Option::as_deref).unwrap_or_default()
    }
}

/// The scenery of a landblock and its neighbours.
pub(crate) fn scenery_around(middle: LandblockId) -> impl Iterator<Item = Asset> {
    let around = |n: u8| n.saturating_sub(1)..=n.saturating_add(1);
    around(middle.x())
        .flat_map(move |x| around(middle.y()).map(move |y| Asset::Scenery(LandblockId::new(x, y))))
}
