//! What each list holds: how many rows, on which frames, and where each leads.

use acreplay_pictures::pixel_content;
use acreplay_replayer::index::{Carried, Index, Item, KnownObject, Subject};
use acreplay_replayer::{Function, is_unmatched};
use acreplay_sim::{EmitterView, Event, EventId, FrameNumber, Owner, Subsystem};

use crate::fields::fields;
use crate::{Field, List, Side, State, Target};

type ByRow<'a, T> = Box<dyn Fn(usize) -> T + 'a>;

/// A list of any length. A row is worked out only when it is asked for.
pub struct Rows<'a> {
    pub len: usize,
    /// Present if the rows are in order of time, and the cursor chooses among them.
    pub frame: Option<ByRow<'a, FrameNumber>>,
    pub target: ByRow<'a, Option<Target>>,
    /// Which of the rows on one frame the cursor selects, if not the first.
    preferred: ByRow<'a, bool>,
}

impl<'a> Rows<'a> {
    pub fn new(len: usize, target: impl Fn(usize) -> Option<Target> + 'a) -> Self {
        Self { len, frame: None, target: Box::new(target), preferred: Box::new(|_| true) }
    }

    /// Each leads to its causes. Without `ids` they are every event.
    fn of_events(index: &'a Index, ids: Option<&'a [EventId]>) -> Self {
        let all = index.events();
        let event = move |row: usize| &all[ids.map_or(row, |ids| ids[row].0 as usize - 1)];
        let len = ids.map_or(all.len(), <[_]>::len);
        Self::new(len, move |row| Some(Target::WhyEvent(event(row).id)))
            .timed(move |row| event(row).frame)
    }

    pub fn timed(self, frame: impl Fn(usize) -> FrameNumber + 'a) -> Self {
        Self { frame: Some(Box::new(frame)), ..self }
    }

    pub fn frame(&self, row: usize) -> Option<FrameNumber> {
        self.frame.as_ref().filter(|_| row < self.len).map(|frame| frame(row))
    }

    /// A row on this frame, or else the last before it. `None` if they are not in order of time.
    pub(crate) fn row_at(&self, frame: FrameNumber) -> Option<usize> {
        let (frame_of, mut low, mut high) = (self.frame.as_ref()?, 0, self.len);
        while low < high {
            let middle = low.midpoint(high);
            if frame_of(middle) < frame { low = middle + 1 } else { high = middle }
        }
        let mut on_it = (low..self.len).take_while(|row| frame_of(*row) == frame).peekable();
        let first = on_it.peek().copied();
        Some(on_it.find(|row| (self.preferred)(*row)).or(first).unwrap_or(low.saturating_sub(1)))
    }
}

impl State {
    pub const BYTES_PER_ROW: usize = 8;

    pub fn rows(&self, list: List) -> Rows<'_> {
        let (index, calls) = (&self.side.index, self.side.index.calls());
        let about = |subject| Rows::of_events(index, Some(index.catalog().about(subject)));
        let effects = |len| Rows::new(len, |_| Some(Target::Effects(self.message()?.0)));
        let of_calls = |all: Vec<_>| Rows::new(all.len(), move |row| self.nearest(all[row]));
        match list {
            List::Decisions => about(Subject::Kind("rehydration")),
            List::Streaming => about(Subject::Subsystem(Subsystem::Streaming)),
            List::Syncs => about(Subject::Kind("clock_sync")),
            List::SkyEvents => about(Subject::Subsystem(Subsystem::Sky)),
            List::Events => {
                self.selections.events_about.map_or_else(|| Rows::of_events(index, None), about)
            }
            List::History => match self.object() {
                Some(object) => about(Subject::Owner(Owner::Object(object.guid))),
                None => Rows::of_events(index, Some(&[])),
            },
            List::Bursts => {
                let bursts = index.landmarks().bursts();
                Rows::new(bursts.len(), |row| Some(Target::WhyEvent(bursts[row].first)))
                    .timed(|row| bursts[row].frame)
            }
            List::Hooks => {
                of_calls(self.functions().into_iter().map(|it| calls.events(it)).collect())
            }
            List::Scripts => {
                let shares = calls.by_script(self.function());
                Rows::new(shares.len(), |row| self.nearest(&shares[row].events))
            }
            List::Owners => {
                let shares = calls.by_owner(self.function());
                Rows::new(shares.len(), |row| self.nearest(&shares[row].events))
            }
            List::Emitters => {
                let emitters = self.emitters();
                Rows::new(emitters.len(), move |row| Some(Target::WhyEvent(emitters[row].created)))
            }
            List::Objects => {
                let objects = index.catalog().objects();
                Rows::new(objects.len(), |row| Some(Target::WhyObject(objects[row].guid)))
            }
            List::Messages => {
                let of_kind =
                    |kind| index.wire().by_kind().get(&kind).map_or(&[][..], Vec::as_slice);
                let matching = |text: &String| {
                    if self.filter.text == *text { &self.filter.places[..] } else { &[] }
                };
                let places = self.selections.messages_where.as_ref().map(matching);
                let (items, places) =
                    (index.wire().items(), places.or(self.selections.messages_of.map(of_kind)));
                let place = move |row: usize| places.map_or(row, |places| places[row]);
                let len = places.map_or(items.len(), <[_]>::len);
                Rows::new(len, move |row| Some(Target::Effects(place(row))))
                    .timed(move |row| items[place(row)].frame)
            }
            List::Fields => effects(self.fields().len()),
            List::Bytes => effects(self.bytes().len().div_ceil(Self::BYTES_PER_ROW)),
            List::Shown => {
                let shown = &self.in_view.contents;
                Rows::new(shown.len(), |row| Some(Target::WhyPixel(pixel_content(shown[row].0))))
            }
            List::Ours | List::Theirs => {
                let index = &self.sides_of(list)[0].index;
                let ask = if list == List::Ours { Target::WhyEvent } else { Target::WhyOtherEvent };
                Rows {
                    target: Box::new(move |row| Some(ask(index.events()[row].id))),
                    preferred: Box::new(move |row| self.is_unmatched(list, &index.events()[row])),
                    ..Rows::of_events(index, None)
                }
            }
        }
    }

    /// The run whose events a list has, and the other run.
    pub fn sides_of(&self, list: List) -> [&Side; 2] {
        let other = self.other.as_ref().unwrap_or(&self.side);
        if list == List::Theirs { [other, &self.side] } else { [&self.side, other] }
    }

    /// Whether the other run lacks this event of a list.
    pub fn is_unmatched(&self, list: List, event: &Event) -> bool {
        let others = self.sides_of(list)[1].index.events_in(&(event.frame..event.frame.next()));
        self.differences.frames.binary_search(&event.frame).is_ok() && is_unmatched(event, others)
    }

    /// The runs that hook counts are held against, with their totals. `None` is not measured.
    pub fn other_counts(&self, function: Function) -> Vec<(&str, Option<u64>)> {
        let total = |index: &Index| Some(index.count(function, &index.indexed()));
        let modelled = self.other.iter().map(|side| (side.name.as_str(), total(&side.index)));
        let observed = self.side.observed.iter().map(|run| {
            let hook = run.hooks.iter().find(|(hook, _)| *hook == function.to_string());
            (run.name.as_str(), hook.map(|(_, count)| *count))
        });
        modelled.chain(observed).collect()
    }

    /// Those of the retail trace, and any other that some run calls.
    pub fn functions(&self) -> Vec<Function> {
        let is_wanted = |function: &Function| {
            Function::TRACED.contains(function)
                || !self.side.index.calls().events(*function).is_empty()
                || self.other_counts(*function).iter().any(|(_, count)| *count > Some(0))
        };
        Function::all().filter(is_wanted).collect()
    }

    /// The selected one, as are `object` and `message`.
    pub fn function(&self) -> Function {
        self.functions()[self.selected(List::Hooks).unwrap_or(0)]
    }

    /// The latest call up to the cursor, or else the first.
    fn nearest(&self, calls: &[EventId]) -> Option<Target> {
        let so_far = self.side.index.within(calls, &self.so_far());
        so_far.last().or(calls.first()).copied().map(Target::WhyEvent)
    }

    /// Those alive at the cursor, the newest first.
    pub fn emitters(&self) -> Vec<EmitterView> {
        let mut emitters: Vec<_> = self.side.simulation.emitters().collect();
        emitters.sort_by_key(|emitter| std::cmp::Reverse(emitter.created));
        emitters
    }

    pub fn object(&self) -> Option<&KnownObject> {
        self.side.index.catalog().objects().get(self.selected(List::Objects)?)
    }

    /// With its place on the wire.
    fn message(&self) -> Option<(usize, &Item)> {
        match (self.rows(List::Messages).target)(self.selected(List::Messages)?)? {
            Target::Effects(place) => Some((place, self.side.index.wire().items().get(place)?)),
            _ => None,
        }
    }

    /// A sentence on the packet that completed the selected message.
    pub fn carrier(&self) -> Option<String> {
        crate::words::carrier(&self.side, self.message()?.1)
    }

    pub fn fields(&self) -> Vec<Field> {
        self.message().map(|(_, item)| fields(&self.side.index, item)).unwrap_or_default()
    }

    /// Those of the selected field.
    pub fn selected_bytes(&self) -> std::ops::Range<usize> {
        match self.selected(List::Fields).and_then(|row| self.fields().into_iter().nth(row)) {
            Some(Field::Named { bytes, .. }) => bytes,
            _ => 0..0,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self.message() {
            Some((_, Item { carried: Carried::Message(raw), .. })) => &raw.bytes,
            _ => &[],
        }
    }
}
