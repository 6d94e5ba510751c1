//! How the items of each stream are laid out in the columns of a chunk.

mod columns;
mod events;
mod measures;
mod traffic;

pub(crate) use columns::{ColumnReader, ColumnWriter, Decoded};
pub(crate) use events::{Events, Members};
pub(crate) use measures::{Checkpoints, FrameTimes, HookSpans, RecordUses};
pub(crate) use traffic::{ClockSyncs, DatagramRef, Datagrams};

/// The longest text in one item: an event's details, a name.
pub(crate) const MAX_TEXT: usize = 1 << 20;

/// What a stream remembers between the items of one chunk. Every chunk starts from the default, so
/// each can be read without the others.
pub(crate) trait Codec: Default + Send + 'static {
    const STREAM: &'static str;
    type Item;
    /// An item as it is offered for writing.
    type Input<'a>;

    fn write(&mut self, item: Self::Input<'_>, to: &mut ColumnWriter);

    /// `index` is the item's place in the whole stream.
    fn read(&mut self, index: u64, from: &mut ColumnReader) -> Decoded<Self::Item>;
}
