//! The frames of a pcap, pcapng, holtburger or Dereth file, compressed or not, read as a stream.

use std::io::{self, Read};
use std::net::SocketAddr;
use std::path::Path;

use acreplay_db::UnixMicros;
use pcap_parser::traits::PcapNGPacketBlock;
use pcap_parser::{Block, InterfaceDescriptionBlock, PcapError, PcapHeader, nom};

use super::compression::Unpacked;
use super::{dereth, holtburger};

const READ_SIZE: u64 = 128 << 10;
/// Far above any frame. A record that claims more is damage.
const LARGEST_RECORD: usize = 16 << 20;
/// Game traffic packs to a quarter. Only a bomb comes near this.
const MOST_EXPANSION: u64 = 500;
const MOST_INTERFACES: usize = 65_536;
const PCAPNG_MAGIC: &[u8] = &[0x0A, 0x0D, 0x0D, 0x0A];

pub(super) struct Frame<'a> {
    /// pcapng's simple packet blocks have none.
    pub(super) time: Option<UnixMicros>,
    pub(super) link: Link,
    pub(super) bytes: &'a [u8],
}

pub(super) enum Link {
    /// The frame starts with the headers of this pcap link type.
    Type(u16),
    /// The frame is a UDP payload alone.
    Udp { from: SocketAddr, to: SocketAddr },
}

/// Where and why a file stopped being readable. Offsets count decompressed bytes.
#[derive(Debug)]
pub(super) struct Tear {
    pub(super) offset: u64,
    pub(super) lost_bytes: u64,
    pub(super) cause: String,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum OpenError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is empty")]
    Empty,
    #[error("it ends after {0} bytes, inside its header")]
    CutShort(usize),
    #[error("it is not a pcap, pcapng or holtburger capture, nor a Dereth recording: {0}")]
    Unrecognised(String),
}

pub(super) struct Container {
    source: Unpacked,
    format: Format,
    buffer: Vec<u8>,
    /// How much of `buffer` is used up, and how much of the file came before it.
    used: usize,
    before: u64,
    read_error: Option<io::Error>,
    /// The rest of the file is in `buffer`.
    is_all_read: bool,
    pub(super) tear: Option<Tear>,
}

impl Container {
    pub(super) fn open(path: &Path) -> Result<Self, OpenError> {
        if path.is_dir() {
            return Err(OpenError::Unrecognised("it is a folder".into()));
        }
        let source = Unpacked::open(path)?;
        let format = Format::Pcapng { big_endian: false, interfaces: Vec::new() };
        let mut container = Self {
            source,
            format,
            buffer: Vec::new(),
            used: 0,
            before: 0,
            read_error: None,
            is_all_read: false,
            tear: None,
        };
        if !container.refill() {
            return Err(container.read_error.map_or(OpenError::Empty, OpenError::Io));
        }
        let start = &container.buffer;
        if holtburger::starts(start) {
            container.format = Format::Holtburger;
        } else if dereth::starts(start) {
            container.format = Format::Dereth(dereth::Reader::default());
        } else if !start.starts_with(PCAPNG_MAGIC) {
            let (rest, header) =
                pcap_parser::parse_pcap_header(start).map_err(|error| match error {
                    nom::Err::Incomplete(_) => OpenError::CutShort(start.len()),
                    _ => OpenError::Unrecognised(describe(start)),
                })?;
            container.used = start.len() - rest.len();
            container.format = Format::Pcap(header);
        }
        Ok(container)
    }

    /// Of the file as it lies on the disk.
    pub(super) fn bytes_read(&self) -> u64 {
        self.source.bytes_read()
    }

    /// Reads on until `pick` takes a frame. `None` at the end of the file, or at a tear.
    pub(super) fn find<T>(&mut self, mut pick: impl FnMut(Frame<'_>) -> Option<T>) -> Option<T> {
        while self.tear.is_none() {
            let unread = &self.buffer[self.used..];
            match self.format.record(unread, self.is_all_read) {
                Ok((rest, frame)) => {
                    self.used += unread.len() - rest.len();
                    if let Some(picked) = frame.and_then(&mut pick) {
                        return Some(picked);
                    }
                }
                Err(nom::Err::Incomplete(_)) if unread.len() > LARGEST_RECORD => {
                    self.tear_here("a record claims more than 16 MiB");
                }
                Err(nom::Err::Incomplete(_)) => {
                    if self.refill() || !std::mem::replace(&mut self.is_all_read, true) {
                        continue;
                    }
                    match self.read_error.as_ref().map(|error| format!("reading failed: {error}")) {
                        Some(cause) => self.tear_here(&cause),
                        None if self.buffer.is_empty() => break,
                        None => self.tear_here("it ends inside a record"),
                    }
                }
                Err(_) => {
                    let cause = match &mut self.format {
                        Format::Dereth(reader) => reader.problem.take(),
                        _ => None,
                    };
                    self.tear_here(cause.as_deref().unwrap_or("a record is damaged"));
                }
            }
        }
        None
    }

    /// Returns whether more bytes came. Those read before an error are kept.
    fn refill(&mut self) -> bool {
        self.buffer.drain(..self.used);
        self.before += std::mem::take(&mut self.used) as u64;
        let had = self.buffer.len();
        let (unpacked, packed) = (self.before + had as u64, self.bytes_read());
        if unpacked > packed * MOST_EXPANSION + LARGEST_RECORD as u64 {
            let cause = format!(
                "it unpacks to over {MOST_EXPANSION} times its size; if it is sound, unpack it first"
            );
            self.read_error = Some(io::Error::other(cause));
        }
        if self.read_error.is_none() {
            let mut limited = self.source.by_ref().take(READ_SIZE);
            self.read_error = limited.read_to_end(&mut self.buffer).err();
        }
        self.buffer.len() > had
    }

    fn tear_here(&mut self, cause: &str) {
        let offset = self.before + self.used as u64;
        // Only to count what is lost.
        self.used = self.buffer.len();
        while self.refill() {
            self.used = self.buffer.len();
        }
        self.tear =
            Some(Tear { offset, lost_bytes: self.before - offset, cause: cause.to_owned() });
    }
}

/// What a file that is no capture seems to be.
fn describe(start: &[u8]) -> String {
    match start {
        [b'P', b'K', 3, 4, ..] | [b'7', b'z', 0xBC, ..] | [b'R', b'a', b'r', b'!', ..] => {
            "it is an archive; unpack it first".into()
        }
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => "it is UTF-16 text; save it as UTF-8".into(),
        [b'B', b'Z', b'h', ..] => "it is packed with bzip2; unpack it first".into(),
        _ if start.starts_with(b"SQLite format 3") => "it may be a session already".into(),
        _ => format!("it starts with \"{}\"", start[..start.len().min(8)].escape_ascii()),
    }
}

enum Format {
    Pcap(PcapHeader),
    Pcapng { big_endian: bool, interfaces: Vec<Interface> },
    Holtburger,
    Dereth(dereth::Reader),
}

pub(super) type Record<'a> = nom::IResult<&'a [u8], Option<Frame<'a>>, PcapError<&'a [u8]>>;

impl Format {
    fn record<'a>(&'a mut self, input: &'a [u8], is_last: bool) -> Record<'a> {
        match self {
            Self::Pcap(header) => pcap_record(header, input),
            Self::Pcapng { big_endian, interfaces } => pcapng_block(big_endian, interfaces, input),
            Self::Holtburger => holtburger::record(input),
            Self::Dereth(reader) => reader.record(input, is_last),
        }
    }
}

fn pcap_record<'a>(header: &PcapHeader, input: &'a [u8]) -> Record<'a> {
    let (rest, record) = if header.is_modified_format() {
        pcap_parser::parse_pcap_frame_modified(input)
    } else if header.is_bigendian() {
        pcap_parser::parse_pcap_frame_be(input)
    } else {
        pcap_parser::parse_pcap_frame(input)
    }?;
    let micros = record.ts_usec / if header.is_nanosecond_precision() { 1000 } else { 1 };
    let time = Some(UnixMicros(i64::from(record.ts_sec) * 1_000_000 + i64::from(micros)));
    // The upper half of the link type describes a frame check sequence.
    Ok((rest, Some(Frame { time, link: Link::Type(header.network.0 as u16), bytes: record.data })))
}

fn pcapng_block<'a>(
    big_endian: &mut bool,
    interfaces: &mut Vec<Interface>,
    input: &'a [u8],
) -> Record<'a> {
    let parse = if *big_endian { pcap_parser::parse_block_be } else { pcap_parser::parse_block_le };
    let (rest, block) = parse(input)?;
    let (interface, ticks, bytes) = match block {
        Block::SectionHeader(section) => {
            *big_endian = section.big_endian();
            interfaces.clear();
            return Ok((rest, None));
        }
        Block::InterfaceDescription(description) if interfaces.len() < MOST_INTERFACES => {
            interfaces.push(Interface::new(&description, *big_endian));
            return Ok((rest, None));
        }
        Block::EnhancedPacket(packet) => {
            let ticks = u64::from(packet.ts_high) << 32 | u64::from(packet.ts_low);
            (packet.if_id, Some(ticks), &packet.data[..packet.packet_data().len()])
        }
        Block::SimplePacket(packet) => (0, None, &packet.data[..packet.packet_data().len()]),
        _ => return Ok((rest, None)),
    };
    let interface = interfaces.get(interface as usize).ok_or(nom::Err::Error(PcapError::Eof))?;
    let time = ticks.map(|ticks| interface.time(ticks));
    Ok((rest, Some(Frame { time, link: Link::Type(interface.link_type), bytes })))
}

struct Interface {
    link_type: u16,
    ticks_per_second: i128,
    offset_seconds: i64,
}

impl Interface {
    /// The library rejects resolutions that are powers of two, and reads the offset little-endian.
    fn new(description: &InterfaceDescriptionBlock<'_>, big_endian: bool) -> Self {
        let (resolution, offset) = (description.if_tsresol, description.if_tsoffset);
        let base: i128 = if resolution & 0x80 == 0 { 10 } else { 2 };
        Self {
            link_type: description.linktype.0 as u16,
            ticks_per_second: base.saturating_pow((resolution & 0x7F).into()),
            offset_seconds: if big_endian { offset.swap_bytes() } else { offset },
        }
    }

    fn time(&self, ticks: u64) -> UnixMicros {
        let micros = i128::from(ticks) * 1_000_000 / self.ticks_per_second
            + i128::from(self.offset_seconds) * 1_000_000;
        UnixMicros(micros.clamp(0, i64::MAX.into()) as i64)
    }
}
