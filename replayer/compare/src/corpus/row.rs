//! One capture in a manifest.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Component, PathBuf};
use std::str::FromStr;

use acreplay_protocol::CellId;
use acreplay_render::{Camera, Profile, Size};
use acreplay_replayer::Moment;

use super::Problem;
use super::date::Date;
use super::sheet::{Cells, letters};
use super::words::{Gap, Kind, Shot, Source, Status, Weather, Word};

const VERSION: f32 = 1.0;
/// Also why a comma in a number is always a decimal one.
const METRES: RangeInclusive<f32> = -999.0..=999.0;
const DEGREES: RangeInclusive<f32> = -360.0..=360.0;

pub(super) const REQUIRED: [&str; 28] = [
    "version",
    "id",
    "location",
    "cell",
    "x",
    "y",
    "z",
    "heading",
    "camera_x",
    "camera_y",
    "camera_z",
    "camera_heading",
    "camera_pitch",
    "camera_fov",
    "time",
    "weather",
    "day_group",
    "profile",
    "viewport",
    "shot",
    "kind",
    "file",
    "sha256",
    "source",
    "client_build",
    "captured_by",
    "captured_on",
    "gap",
];
pub(super) const OPTIONAL: [&str; 9] =
    ["landmark", "limit", "mask", "session", "at", "status", "approved_by", "approved_on", "notes"];

/// `None` is `Unknown`, where a value may be.
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub(super) line: u64,
    pub(super) id: String,
    pub(super) location: String,
    pub(super) cell: CellId,
    /// The player's, from the corner of the cell's landblock.
    pub(super) position: [f32; 3],
    pub(super) heading: f32,
    pub(super) camera: Option<Camera>,
    pub(super) time: Option<f32>,
    pub(super) weather: Option<Weather>,
    pub(super) day_group: Option<u32>,
    /// The columns that say `Unknown`, and what the manifest says of that.
    pub(super) unknown: Vec<&'static str>,
    pub(super) limit: String,
    pub(super) profile: Profile,
    pub(super) viewport: Size,
    pub(super) shot: Shot,
    pub(super) kind: Kind,
    pub(super) file: PathBuf,
    pub(super) sha256: String,
    pub(super) mask: Option<PathBuf>,
    pub(super) session: Option<(PathBuf, Moment)>,
    pub(super) source: Source,
    pub(super) gaps: Vec<Gap>,
    /// As the manifest claims it.
    pub(super) status: Status,
}

/// Reads every cell, so that a row's mistakes are all named at once.
pub(super) struct Reader<'a> {
    cells: &'a Cells,
    unknown: Vec<&'static str>,
    pub(super) problems: Vec<Problem>,
    pub(super) warnings: Vec<Problem>,
}

type Parsed<T> = Result<T, String>;

impl<'a> Reader<'a> {
    pub(super) fn new(cells: &'a Cells) -> Self {
        Self { cells, unknown: Vec::new(), problems: Vec::new(), warnings: Vec::new() }
    }

    fn refuse(&mut self, column: &'static str, message: impl Display) {
        self.problems.push(Problem::new(self.cells.line, Some(column), message.to_string()));
    }

    fn is_blank(&self, column: &str) -> bool {
        ["", "na", "none", "null"].contains(&letters(self.cells.get(column)).as_str())
    }

    fn is_unknown(&self, column: &str) -> bool {
        letters(self.cells.get(column)) == "unknown"
    }

    fn need<T>(&mut self, column: &'static str, parse: impl Fn(&str) -> Parsed<T>) -> Option<T> {
        let parsed = match self.is_blank(column) || self.is_unknown(column) {
            true => Err("it needs a value".to_owned()),
            false => parse(self.cells.get(column)),
        };
        parsed.map_err(|why| self.refuse(column, why)).ok()
    }

    fn optional<T>(
        &mut self,
        column: &'static str,
        parse: impl Fn(&str) -> Parsed<T>,
    ) -> Option<T> {
        if self.is_blank(column) { None } else { self.need(column, parse) }
    }

    /// An empty cell may be an oversight, so `Unknown` has to be said.
    fn or_unknown<T>(
        &mut self,
        column: &'static str,
        parse: impl Fn(&str) -> Parsed<T>,
    ) -> Option<T> {
        if self.is_unknown(column) {
            self.unknown.push(column);
        } else if self.is_blank(column) {
            self.refuse(column, "it needs a value, or `Unknown`; never a guess");
        } else {
            return self.need(column, parse);
        }
        None
    }

    fn date(&mut self, column: &'static str) -> Option<Date> {
        let date = self.need(column, Date::parse)?;
        if date.earliest != date.latest {
            let text = self.cells.get(column);
            let message = format!("{text:?} could be either of two days; write it as 2016-12-31");
            self.warnings.push(Problem::new(self.cells.line, Some(column), message));
        }
        Some(date)
    }

    /// `None` if there are problems.
    pub(super) fn row(&mut self) -> Option<Row> {
        if let Some(stray) = &self.cells.stray {
            let message = format!("{stray:?} is beyond the last column; is a separator unquoted?");
            self.problems.push(Problem::new(self.cells.line, None, message));
            return None;
        }
        self.need("version", version)?;
        let (id, location) = (self.need("id", id), self.need("location", text));
        let cell = self.need("cell", cell);
        let [x, y, z] = ["x", "y", "z"].map(|column| self.need(column, number(METRES)));
        let heading = self.need("heading", number(DEGREES));
        let camera = self.camera(cell);
        let time = self.or_unknown("time", day_fraction);
        let weather = self.or_unknown("weather", Weather::parse);
        let day_group = self.or_unknown("day_group", whole_number);
        if !self.unknown.is_empty() && self.is_blank("limit") {
            let unknown = self.unknown.join(", ");
            self.refuse("limit", format!("say how it limits comparison that {unknown} is Unknown"));
        }
        let (profile, viewport) = (self.need("profile", parsed), self.need("viewport", parsed));
        let (shot, kind) = (self.need("shot", Shot::parse), self.need("kind", Kind::parse));
        let (file, sha256) = (self.need("file", path), self.need("sha256", sha256));
        let (mask, session) = (self.optional("mask", path), self.optional("session", path));
        let session = session.and_then(|session| Some((session, self.need("at", parsed)?)));
        let source = self.need("source", Source::parse);
        let gaps = self.optional("gap", gaps).unwrap_or_default();
        let status = self.provenance(source, profile);
        self.problems.is_empty().then_some(Row {
            line: self.cells.line,
            id: id?,
            location: location?,
            cell: cell?,
            position: [x?, y?, z?],
            heading: heading?,
            camera,
            time,
            weather,
            day_group,
            unknown: self.unknown.clone(),
            limit: self.cells.get("limit").to_owned(),
            profile: profile?,
            viewport: viewport?,
            shot: shot?,
            kind: kind?,
            file: file?,
            sha256: sha256?,
            mask,
            session,
            source: source?,
            gaps,
            status,
        })
    }

    fn camera(&mut self, cell: Option<CellId>) -> Option<Camera> {
        let columns = [
            ("camera_x", METRES),
            ("camera_y", METRES),
            ("camera_z", METRES),
            ("camera_heading", DEGREES),
            ("camera_pitch", -90.0..=90.0),
            ("camera_fov", 1.0..=150.0),
        ];
        let values = columns.map(|(column, range)| self.or_unknown(column, number(range)));
        if !self.unknown.is_empty() && self.is_blank("landmark") {
            self.refuse("landmark", "an Unknown camera needs a landmark to find the view by");
        }
        let values: Vec<String> =
            values.iter().map(|it| Some((*it)?.to_string())).collect::<Option<_>>()?;
        format!("{}:{}", cell?.landblock(), values.join(",")).parse().ok()
    }

    fn provenance(&mut self, source: Option<Source>, profile: Option<Profile>) -> Status {
        self.need("client_build", text);
        self.need("captured_by", text);
        let captured = self.date("captured_on");
        let status = self.optional("status", Status::parse).unwrap_or(Status::Unverified);
        if status == Status::Verified {
            if source == Some(Source::Other) {
                self.refuse("status", "only an image of the original client can be Verified");
            }
            if profile == Some(Profile::Enhanced) {
                self.refuse("status", "only the faithful profile can be Verified");
            }
            if self.is_blank("approved_by") || self.is_unknown("approved_by") {
                self.refuse("approved_by", "Verified needs the name of the person who approved it");
            }
        }
        if status == Status::Verified || !self.is_blank("approved_on") {
            let dates = captured.zip(self.date("approved_on"));
            if dates.is_some_and(|(captured, approved)| approved.latest < captured.earliest) {
                self.refuse("approved_on", "it is before `captured_on`");
            }
        }
        status
    }
}

fn text(cell: &str) -> Parsed<String> {
    Ok(cell.to_owned())
}

fn parsed<T: FromStr<Err: Display>>(cell: &str) -> Parsed<T> {
    cell.parse().map_err(|why| format!("{cell:?}: {why}"))
}

fn decimal(cell: &str) -> Option<f32> {
    cell.trim_end_matches(['°', ' ']).replace(',', ".").replace(['−', '–'], "-").parse().ok()
}

fn number(range: RangeInclusive<f32>) -> impl Fn(&str) -> Parsed<f32> {
    move |cell| {
        let (least, most) = (range.start(), range.end());
        let number = decimal(cell).filter(|number| range.contains(number));
        number.ok_or_else(|| format!("{cell:?} is not a number from {least} to {most}"))
    }
}

fn whole_number(cell: &str) -> Parsed<u32> {
    let number = decimal(cell).filter(|it| it.fract() == 0.0 && (0.0..1000.0).contains(it));
    number.map(|it| it as u32).ok_or_else(|| format!("{cell:?} is not a whole number from 0 up"))
}

fn day_fraction(cell: &str) -> Parsed<f32> {
    let percent = cell.strip_suffix('%').and_then(|it| Some(decimal(it.trim())? / 100.0));
    let fraction = percent.or(decimal(cell)).filter(|fraction| (0.0..1.0).contains(fraction));
    fraction.ok_or_else(|| format!("{cell:?} is not a day fraction; 0 is midnight and 0.5 noon"))
}

fn version(cell: &str) -> Parsed<()> {
    let known = (decimal(cell) == Some(VERSION)).then_some(());
    known.ok_or_else(|| format!("this is version {cell:?}, and acreplay reads version {VERSION}"))
}

/// It becomes part of a file name.
fn id(cell: &str) -> Parsed<String> {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '\u{300}'..='\u{36F}');
    let is_plain = cell.len() <= 100 && cell.chars().all(is_plain);
    let refusal = || format!("{cell:?} is not an id; use up to 100 letters, digits, - and _");
    is_plain.then(|| cell.to_owned()).ok_or_else(refusal)
}

/// Without its `0x`, a spreadsheet may have taken it for a number and changed it.
fn cell(cell: &str) -> Parsed<CellId> {
    let digits = cell.strip_prefix("0x").or(cell.strip_prefix("0X"));
    let id = digits.and_then(|digits| Some((u32::from_str_radix(digits, 16).ok()?, digits.len())));
    match id {
        Some((landblock, 4)) => Ok(CellId(landblock << 16 | 1)),
        Some((id, 8)) if id & 0xFFFF == 0xFFFF => Ok(CellId(id & 0xFFFF_0000 | 1)),
        Some((id, 8)) => Ok(CellId(id)),
        _ => {
            Err(format!("{cell:?} is not a cell such as 0xA9B40021, or a landblock such as 0xA9B4"))
        }
    }
}

fn path(cell: &str) -> Parsed<PathBuf> {
    let path = PathBuf::from(cell.replace('\\', "/"));
    let below = path.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
    let refusal = || format!("{cell:?} is not below the folder of images; see --images");
    (below && !cell.contains(':')).then_some(path).ok_or_else(refusal)
}

fn sha256(cell: &str) -> Parsed<String> {
    let is_hash = cell.len() == 64 && cell.chars().all(|c| c.is_ascii_hexdigit());
    is_hash.then(|| cell.to_lowercase()).ok_or_else(|| format!("{cell:?} is not 64 hex digits"))
}

fn gaps(cell: &str) -> Parsed<Vec<Gap>> {
    cell.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()).map(Gap::parse).collect()
}
