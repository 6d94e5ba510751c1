//! The columns of a run's hook spans, checkpoints, frame times and used records.

use super::{Codec, ColumnReader, ColumnWriter, Decoded, MAX_TEXT};
use crate::{ContentFile, FrameValues, HookSpan, RecordUse};

fn read_id(from: &mut ColumnReader, column: usize) -> Decoded<u32> {
    u32::try_from(from.delta(column)?).map_err(|_| "an id has more than 32 bits".to_owned())
}

#[derive(Default)]
pub(crate) struct HookSpans;

impl Codec for HookSpans {
    const STREAM: &'static str = "hook_spans";
    type Item = HookSpan;
    type Input<'a> = &'a HookSpan;

    fn write(&mut self, span: &HookSpan, to: &mut ColumnWriter) {
        to.name(0, &span.hook);
        if let Some(script) = to.presence(1, span.script) {
            to.delta(1, script.into());
        }
        if let Some(owner) = to.presence(2, span.owner.as_ref()) {
            to.name(2, owner);
        }
        if let Some(frame) = to.presence(3, span.first_frame) {
            to.delta(3, frame);
        }
        to.number(4, span.stride);
        to.number(5, span.frames);
        to.number(6, span.count);
    }

    fn read(&mut self, _: u64, from: &mut ColumnReader) -> Decoded<HookSpan> {
        let span = HookSpan {
            hook: from.text(0)?,
            script: from.optional(1, read_id)?,
            owner: from.optional(2, ColumnReader::text)?,
            first_frame: from.optional(3, ColumnReader::delta)?,
            stride: from.number(4)?,
            frames: from.number(5)?,
            count: from.number(6)?,
        };
        if span.fits() { Ok(span) } else { Err("a span is out of range".to_owned()) }
    }
}

pub(crate) type Checkpoints = Values<false>;
pub(crate) type FrameTimes = Values<true>;

/// Each name has its own column, so a value that has not changed costs next to nothing.
#[derive(Default)]
pub(crate) struct Values<const TIMES: bool>;

impl<const TIMES: bool> Codec for Values<TIMES> {
    const STREAM: &'static str = if TIMES { "frame_times" } else { "checkpoints" };
    type Item = FrameValues;
    type Input<'a> = &'a FrameValues;

    fn write(&mut self, item: &FrameValues, to: &mut ColumnWriter) {
        to.delta(0, item.frame);
        to.number(1, item.values.len() as u64);
        for (name, value) in &item.values {
            let number = to.name(1, name);
            to.delta(2 + number, *value);
        }
    }

    fn read(&mut self, _: u64, from: &mut ColumnReader) -> Decoded<FrameValues> {
        let frame = from.delta(0)?;
        let count = from.number(1)?;
        let (mut values, mut text) = (Vec::new(), 0);
        for _ in 0..count {
            let (number, name) = from.name(1)?;
            text += name.len();
            if values.len() == FrameValues::MAX || text > MAX_TEXT {
                return Err(format!("frame {frame} has too many values"));
            }
            values.push((name.to_string(), from.delta(2 + number)?));
        }
        Ok(FrameValues { frame, values })
    }
}

#[derive(Default)]
pub(crate) struct RecordUses;

impl Codec for RecordUses {
    const STREAM: &'static str = "records";
    type Item = RecordUse;
    type Input<'a> = &'a RecordUse;

    fn write(&mut self, record: &RecordUse, to: &mut ColumnWriter) {
        to.number(0, record.file as u64);
        to.delta(1, record.id.into());
        if let Some(hash) = to.presence(2, record.hash) {
            to.bytes(3, &hash.to_le_bytes());
        }
    }

    fn read(&mut self, _: u64, from: &mut ColumnReader) -> Decoded<RecordUse> {
        Ok(RecordUse {
            file: if from.flag(0)? { ContentFile::Cell } else { ContentFile::Portal },
            id: read_id(from, 1)?,
            hash: from.optional(2, |from, _| from.array(3).map(u64::from_le_bytes))?,
        })
    }
}
