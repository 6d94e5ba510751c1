//! The chain of causes behind an event.

use acreplay_replayer::Result;
use acreplay_sim::FrameNumber;

use super::walk::Reader;
use super::{Account, Side};

/// A script that calls itself makes a chain as long as the session. Its two ends say the most.
pub(super) const NEAREST: usize = 4;
const FARTHEST: usize = 4;

/// Reads the side twice, because a cause can lie anywhere before and events are too many to hold.
pub(super) fn trace(side: &Side, account: &mut Account) -> Result<()> {
    let Some(event) = &account.event else { return Ok(()) };
    let mut links = Vec::new();
    read_through(side, event.frame, |reader| {
        links.extend(reader.frame().events().iter().filter_map(|it| Some((it.id, it.cause?))));
    })?;
    let cause_of = |id: &u64| {
        let place = links.binary_search_by_key(id, |(id, _)| *id).ok()?;
        Some(links[place].1).filter(|cause| cause < id)
    };
    let mut chain: Vec<u64> = std::iter::successors(cause_of(&event.id), cause_of).collect();
    if chain.len() > NEAREST + FARTHEST {
        account.causes_left_out = chain.drain(NEAREST..chain.len() - FARTHEST).count();
    }
    read_through(side, event.frame, |reader| {
        let events = reader.frame().events();
        let wanted = events.iter().enumerate().filter(|(_, it)| chain.contains(&it.id));
        account.causes.extend(wanted.map(|(place, _)| reader.happening(place)));
    })?;
    account.causes.reverse();
    Ok(())
}

fn read_through(side: &Side, last: FrameNumber, mut visit: impl FnMut(&Reader)) -> Result<()> {
    let Some(mut reader) = Reader::of(side) else { return Ok(()) };
    for frame in 0..=last.0 {
        reader.read(FrameNumber(frame))?;
        visit(&reader);
    }
    Ok(())
}
