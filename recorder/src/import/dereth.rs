//! Dereth's recordings: a line of JSON for each datagram, without addresses or a time of day.

use std::net::{Ipv4Addr, SocketAddr};

use acreplay_db::UnixMicros;
use pcap_parser::{PcapError, nom};
use serde::Deserialize;

use super::container::{Frame, Link, Record};
use super::holtburger::CLIENT;

/// What Dereth calls the server's first port.
const FIRST_PORT: u16 = 19_000;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

#[derive(Deserialize)]
struct Line {
    t: f64,
    dir: String,
    pair: u8,
    data: String,
}

#[derive(Default)]
pub(super) struct Reader {
    lines: u64,
    bytes: Vec<u8>,
    /// What is wrong with the line that stopped it.
    pub(super) problem: Option<String>,
}

fn trimmed(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).trim_ascii()
}

pub(super) fn starts(file: &[u8]) -> bool {
    trimmed(file).starts_with(b"{")
}

impl Reader {
    /// `is_last` says that nothing follows `input`, whose last line then needs no line end.
    pub(super) fn record<'a>(&'a mut self, input: &'a [u8], is_last: bool) -> Record<'a> {
        let end = input.iter().position(|byte| *byte == b'\n').map(|place| place + 1);
        let end = end.or((is_last && !input.is_empty()).then_some(input.len()));
        let (line, rest) = input.split_at(end.ok_or(nom::Err::Incomplete(nom::Needed::Unknown))?);
        self.lines += 1;
        if trimmed(line).is_empty() {
            return Ok((rest, None));
        }
        match self.parse(trimmed(line)) {
            Ok((time, link)) => {
                Ok((rest, Some(Frame { time: Some(time), link, bytes: &self.bytes })))
            }
            Err(cause) => {
                self.problem = Some(format!("line {}: {cause}", self.lines));
                Err(nom::Err::Error(PcapError::HeaderNotRecognized))
            }
        }
    }

    fn parse(&mut self, line: &[u8]) -> Result<(UnixMicros, Link), String> {
        let Line { t, dir, pair, data } = serde_json::from_slice(line)
            .map_err(|error| error.to_string().replace(" at line 1 column", " at column"))?;
        self.bytes = hex::decode(data).map_err(|error| format!("data is not hex: {error}"))?;
        if self.bytes.len() > u16::MAX.into() {
            return Err("data is longer than a datagram".to_owned());
        }
        if t < 0.0 {
            return Err("t is negative".to_owned());
        }
        let server = SocketAddr::from((Ipv4Addr::LOCALHOST, FIRST_PORT + u16::from(pair)));
        let link = match dir.to_ascii_lowercase().as_str() {
            "s2c" => Link::Udp { from: server, to: CLIENT.into() },
            "c2s" => Link::Udp { from: CLIENT.into(), to: server },
            _ => return Err("dir is neither c2s nor s2c".to_owned()),
        };
        Ok((UnixMicros((t * 1e6).round() as i64), link))
    }
}
