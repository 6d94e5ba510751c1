//! The file that holtburger writes with `--capture`. It has no header, only records.

use std::net::{Ipv4Addr, SocketAddr};

use acreplay_db::UnixMicros;
use pcap_parser::PcapError;
use pcap_parser::nom::multi::length_data;
use pcap_parser::nom::number::streaming::{le_u8, le_u16, le_u32, le_u64};
use pcap_parser::nom::{self, IResult, Parser};

use super::container::{Frame, Link, Record};

/// The file names only the server. Failing other evidence, the higher port counts as the client's.
pub(super) const CLIENT: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, u16::MAX);

type Parsed<'a, T> = IResult<&'a [u8], T, PcapError<&'a [u8]>>;

pub(super) fn starts(file: &[u8]) -> bool {
    heading(file).is_ok()
}

pub(super) fn record(input: &[u8]) -> Record<'_> {
    let (rest, (time, link)) = heading(input)?;
    let (rest, bytes) = length_data(le_u32).parse(rest)?;
    if bytes.len() > u16::MAX.into() {
        return Err(nom::Err::Error(PcapError::HeaderNotRecognized));
    }
    Ok((rest, Some(Frame { time: Some(time), link, bytes })))
}

fn heading(input: &[u8]) -> Parsed<'_, (UnixMicros, Link)> {
    let (rest, (direction, millis, server)) = (le_u8, le_u64, length_data(le_u16)).parse(input)?;
    let server: Option<SocketAddr> = str::from_utf8(server).ok().and_then(|text| text.parse().ok());
    let link = match (direction, server) {
        (0, Some(server)) => Link::Udp { from: server, to: CLIENT.into() },
        (1, Some(server)) => Link::Udp { from: CLIENT.into(), to: server },
        _ => return Err(nom::Err::Error(PcapError::HeaderNotRecognized)),
    };
    let time = i64::try_from(millis.saturating_mul(1000)).unwrap_or(i64::MAX);
    Ok((rest, (UnixMicros(time), link)))
}
