//! The numbers that an expectation accepts: `372`, `372 within 10%`, `at most 5`.

use acreplay_replayer::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    /// Compared after rounding to this many decimals, or to as many as are written.
    Decimals(usize),
    /// A frame number or a time.
    Frames,
    /// `2 to 1`.
    Ratio,
}

impl Unit {
    pub(super) const WHOLE: Self = Self::Decimals(0);

    fn number(self, text: &str) -> Option<f64> {
        let plain = |text: &str| text.trim().parse::<f64>().ok();
        let number = match (self, text.split_once(" to ").or(text.split_once(':'))) {
            (Self::Frames, _) => text.parse::<Moment>().ok()?.fixed_frame()?.0 as f64,
            (Self::Ratio, Some((of, to))) => plain(of)? / plain(to)?,
            _ => plain(text)?,
        };
        (number.is_finite() && number >= 0.0).then_some(number)
    }

    fn examples(self) -> &'static str {
        match self {
            Self::Decimals(_) => {
                r#"372, "372 within 10%", "372 within 5", "at least 1", "at most 9" or "between 1 and 9""#
            }
            Self::Frames => r#"7200, "2m", "2m within 1s" or "between 90s and 2m""#,
            Self::Ratio => r#""1 to 1", "2 to 1 within 1%" or "at most 3 to 1""#,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Amount {
    pub(super) text: String,
    pub(super) least: f64,
    pub(super) most: f64,
    /// `None` for a ratio, which is never rounded.
    decimals: Option<usize>,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    Exact,
    /// With the tolerance as it is written.
    Within(String),
    /// A bound or a ratio: somebody's rule, which no run may rewrite.
    Rule,
}

impl Amount {
    pub(super) fn parse(text: &str, unit: Unit) -> Result<Self, String> {
        const MOST_DECIMALS: usize = 9;
        let words = text.to_lowercase().replace("+/-", "±").replace("+-", "±");
        let words = words.replace('±', " within ").split_whitespace().collect::<Vec<_>>().join(" ");
        let (least, most, form) = bounds(&words, unit)
            .filter(|(least, most, _)| least <= most)
            .ok_or_else(|| format!("{text:?} is not an amount; write it as {}", unit.examples()))?;
        let fractions = words.split(' ').filter(|word| !word.ends_with('%'));
        let written = fractions.filter_map(|word| Some(word.split_once('.')?.1.len())).max();
        let (decimals, form) = match unit {
            Unit::Decimals(0) if matches!(form, Form::Exact) && least.fract() != 0.0 => {
                return Err(format!("{text} is not a whole number"));
            }
            Unit::Decimals(0) | Unit::Frames => (Some(0), form),
            Unit::Decimals(usual) => (Some(written.unwrap_or(0).clamp(usual, MOST_DECIMALS)), form),
            Unit::Ratio => (None, Form::Rule),
        };
        Ok(Self { text: text.to_owned(), least, most, decimals, form })
    }

    pub(super) fn holds(&self, found: f64) -> bool {
        // Keeps 0.1 + 0.2 within a bound of 0.3.
        let slack = found.abs() * 4.0 * f64::EPSILON;
        let found = self.decimals.and_then(|_| self.show(found).parse().ok()).unwrap_or(found);
        self.least - slack <= found && found <= self.most + slack
    }

    pub(super) fn show(&self, found: f64) -> String {
        format!("{found:.0$}", self.decimals.unwrap_or(3))
    }

    /// The TOML value that accepts `found`, with the tolerance that this one has.
    pub(super) fn blessed(&self, found: f64) -> Option<String> {
        match &self.form {
            Form::Exact => Some(self.show(found)),
            Form::Within(tolerance) => Some(format!("\"{} within {tolerance}\"", self.show(found))),
            Form::Rule => None,
        }
    }
}

fn bounds(words: &str, unit: Unit) -> Option<(f64, f64, Form)> {
    Some(if let Some(least) = words.strip_prefix("at least ") {
        (unit.number(least)?, f64::INFINITY, Form::Rule)
    } else if let Some(most) = words.strip_prefix("at most ") {
        (0.0, unit.number(most)?, Form::Rule)
    } else if let Some(both) = words.strip_prefix("between ") {
        let (least, most) = both.split_once(" and ")?;
        (unit.number(least)?, unit.number(most)?, Form::Rule)
    } else if let Some((middle, tolerance)) = words.split_once(" within ") {
        let middle = unit.number(middle)?;
        let margin = match tolerance.strip_suffix('%') {
            Some(percent) => middle * Unit::WHOLE.number(percent)? / 100.0,
            None => unit.number(tolerance)?,
        };
        (middle - margin, middle + margin, Form::Within(tolerance.to_owned()))
    } else {
        (unit.number(words)?, unit.number(words)?, Form::Exact)
    })
}
