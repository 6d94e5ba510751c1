//! Lost packets, from the decoder's count to the form that a session stores.

use std::ops::Range;

use acreplay_db::{Gap, Losses, Micros};
use acreplay_protocol::{Decoder, Sender};

/// A decoder for a session with this window. It counts no loss before the window, where a trim
/// leaves packets out on purpose.
#[doc(hidden)]
pub fn decoder_for(window: Option<&Range<u64>>) -> Decoder {
    let frame_before = window.and_then(|window| window.start.checked_sub(1));
    let start = frame_before.map_or(0, |frame| frame.saturating_mul(1_000_000) / 60 + 1);
    Decoder::counting_losses_from(start)
}

#[doc(hidden)]
pub fn losses_of(decoder: &Decoder) -> Losses {
    let [client, server] = [Sender::Client, Sender::Server].map(|sender| {
        let gaps = decoder.gaps(sender);
        gaps.map(|gap| Gap::new(Micros(gap.from), Micros(gap.to), gap.packets)).collect()
    });
    let mut losses = Losses::default();
    (losses.client, losses.server) = (client, server);
    losses
}
