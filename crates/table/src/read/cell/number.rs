//! Parses a formatted number: signs, brackets, currency, thousands separators, K, M and B, units and flags.

use unicode_normalization::UnicodeNormalization;

use crate::{Decimal, names::NameWords};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WrittenNumber<'a> {
    /// The value with a decimal point, and with a decimal comma. At least one is `Some`.
    point: Option<f64>,
    comma: Option<f64>,
    /// A currency, a percent sign or a word, or else empty.
    pub unit: &'a str,
    /// Whether a footnote's mark follows: `2.5 p`, `2.5*`, `2.5 (r)`.
    pub is_flagged: bool,
}

/// The currency signs that the reader accepts beside a number.
pub const CURRENCIES: [char; 14] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '₫', '฿', '₱', '₦', '¢'];
const MAGNITUDE_WORDS: &str =
    "k m mn mio mrd b bn tsd thousand thousands million millions billion billions trillion trillions";
const MINUSES: [char; 4] = ['-', '−', '–', '‐'];
/// Units that may follow a number without a space. Any other word needs one, so that `3A` stays a code.
const UNSPACED_UNITS: [&str; 14] =
    ["kg", "g", "mg", "km", "cm", "mm", "ml", "lb", "lbs", "ms", "kWh", "°", "°C", "°F"];

fn is_group_separator(c: char) -> bool {
    matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’')
}

impl<'a> WrittenNumber<'a> {
    pub fn parse(cell: &'a str) -> Option<Self> {
        let bracketed = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let cell = bracketed.unwrap_or(cell);
        let digit = cell.find(|c: char| c.is_ascii_digit())?;
        let start = if cell[..digit].ends_with(['.', ',']) { digit - 1 } else { digit };
        let (before, rest) = cell.split_at(start);
        let (digits, after) = rest.split_at(measure_numeric_prefix(rest));

        let (digits, dash_mark, after) = split_dash_cents(digits, after);
        let (inner, after) = match after.strip_prefix(')') {
            Some(after) if before.ends_with('(') => (true, after.trim_start()),
            _ => (false, after),
        };
        let currency = before.trim_matches(|c: char| {
            c.is_whitespace() || c == '+' || MINUSES.contains(&c) || (inner && c == '(')
        });
        let signs = before.matches(MINUSES).count() + usize::from(after == "-");
        if signs > 1 || !(currency.is_empty() || is_currency(currency, before)) {
            return None;
        }
        let (power, after) = split_magnitude_suffix(if after == "-" { "" } else { after });
        let is_flagged = is_flag(after);
        let unit = if is_flagged { "" } else { after.trim_start() };
        if !(unit.is_empty() || currency.is_empty() && is_unit(unit, unit.len() < after.len())) {
            return None;
        }
        let sign = if signs == 1 || inner || bracketed.is_some() { -1.0 } else { 1.0 };
        let read = |decimal, other| parse_digits(digits, decimal, other, power).map(|value| sign * value);
        let (point, comma) = (read('.', ','), read(',', '.'));
        let (point, comma) = match dash_mark {
            Some(Decimal::Comma) if comma.is_some() => (None, comma),
            Some(Decimal::Point) if point.is_some() => (point, None),
            _ => (point, comma),
        };
        point.or(comma)?;
        Some(Self { point, comma, unit: if unit.is_empty() { currency } else { unit }, is_flagged })
    }

    pub fn without_unit(self) -> WrittenNumber<'static> {
        WrittenNumber { point: self.point, comma: self.comma, unit: "", is_flagged: self.is_flagged }
    }

    pub fn is_negative(&self) -> bool {
        self.point.or(self.comma).is_some_and(|value| value < 0.0)
    }

    pub fn negate(self) -> Self {
        // Subtracting from zero keeps 0 from becoming -0.
        let [point, comma] = [self.point, self.comma].map(|value| value.map(|value| 0.0 - value));
        Self { point, comma, ..self }
    }

    pub fn get_value(&self, decimal: Decimal) -> Option<f64> {
        if decimal == Decimal::Point { self.point } else { self.comma }
    }

    /// Returns the decimal mark, if only one gives a valid number.
    pub fn infer_decimal_mark(&self) -> Option<Decimal> {
        match (self.point, self.comma) {
            (Some(_), None) => Some(Decimal::Point),
            (None, Some(_)) => Some(Decimal::Comma),
            _ => None,
        }
    }

    /// Whether the value depends on the decimal mark, as for 1.234 and 1,234.
    pub fn is_ambiguous(&self) -> bool {
        self.infer_decimal_mark().is_none() && self.point != self.comma
    }

    pub fn has_alphabetic_unit(&self) -> bool {
        self.unit.chars().any(char::is_alphabetic) && !self.unit.ends_with(CURRENCIES)
    }
}

/// Removes the dash that stands for no cents in `866,-` or `866.--`, and returns the decimal mark before it.
fn split_dash_cents<'a>(digits: &'a str, after: &'a str) -> (&'a str, Option<Decimal>, &'a str) {
    let is_dash = |c: char| MINUSES.contains(&c) || matches!(c, '—' | '=');
    let (integer_part, mark, cents) = match (digits.strip_suffix('.'), after.strip_prefix(',')) {
        (Some(integer_part), _) => (integer_part, Decimal::Point, after),
        (None, Some(cents)) => (digits, Decimal::Comma, cents),
        (None, None) => return (digits, None, after),
    };
    if cents.starts_with(is_dash) {
        (integer_part, Some(mark), cents.trim_start_matches(is_dash))
    } else {
        (digits, None, after)
    }
}

/// The currency or percent sign that ends a column's `name`, as in `Revenue (£)`. `Revenue (£m)` has none, as its
/// numbers are not pounds.
pub(crate) fn find_unit_in_name(name: &str) -> Option<char> {
    let last = name.trim_end_matches([')', ']', ' ']).chars().next_back()?;
    let is_scaled = name.contains("000") || NameWords::new(name).contains_any(MAGNITUDE_WORDS);
    (last == '%' || (CURRENCIES.contains(&last) && !is_scaled)).then_some(last)
}

/// `fraction` times 100, computed on its decimal digits so that 0.07 gives exactly 7.
pub(crate) fn convert_to_percent(fraction: f64) -> f64 {
    format!("{fraction}e2").parse().unwrap_or(fraction)
}

/// The length of the digits, their marks and an exponent.
fn measure_numeric_prefix(text: &str) -> usize {
    let is_digit_at = |index: usize| text.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
    let is_numeric = |&(index, c): &(usize, char)| match c {
        '0'..='9' | '.' => true,
        'e' | 'E' => {
            is_digit_at(index + 1) || (text[index + 1..].starts_with(['+', '-']) && is_digit_at(index + 2))
        }
        '+' | '-' => text[..index].ends_with(['e', 'E']),
        _ => (c == ',' || is_group_separator(c)) && is_digit_at(index + c.len_utf8()),
    };
    text.char_indices().find(|letter| !is_numeric(letter)).map_or(text.len(), |(index, _)| index)
}

fn is_currency(text: &str, padded: &str) -> bool {
    let letters = text.trim_end_matches(CURRENCIES);
    let is_code = [
        "USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "INR", "CNY", "NOK", "SEK", "DKK", "Rs", "kr",
        "kr.", "Fr.", "SFr.",
    ]
    .contains(&text);
    (letters.len() < text.len() && letters.len() <= 2) || (is_code && padded.ends_with(char::is_whitespace))
}

/// The power of ten that K, M, B or T stands for, and what follows it.
fn split_magnitude_suffix(after: &str) -> (i32, &str) {
    match after.trim_start() {
        "K" | "k" => (3, ""),
        "M" | "Mn" | "mn" => (6, ""),
        "B" | "Bn" | "bn" => (9, ""),
        "T" => (12, ""),
        _ => (0, after),
    }
}

fn is_flag(after: &str) -> bool {
    let flag = after.trim_start();
    let is_letters =
        flag.len() < after.len() && flag.len() <= 3 && flag.chars().all(|c| "bcdefnprsuzE".contains(c));
    let is_bracketed = flag.len() <= 5 && flag.starts_with(['(', '[']) && flag.ends_with([')', ']']);
    !flag.is_empty() && (is_letters || is_bracketed || flag.chars().all(|c| matches!(c, '*' | '†')))
}

fn is_unit(unit: &str, spaced: bool) -> bool {
    let is_sign = unit.chars().count() == 1 && (unit.starts_with(CURRENCIES) || unit.starts_with(['%', '‰']));
    let is_word = unit.len() <= 8 && unit.chars().all(|c| c.is_alphabetic() || matches!(c, '/' | '²' | '³'));
    is_sign
        || UNSPACED_UNITS.contains(&unit)
        || (spaced && is_word && super::vocabulary::parse_month(unit).is_none())
}

/// Parses `digits` with the decimal mark `decimal`, times 10^`power`. `None` unless `other` and the group
/// separators form valid thousands groups.
fn parse_digits(digits: &str, decimal: char, other: char, power: i32) -> Option<f64> {
    let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, "0"));
    let (integer_part, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    let groups = integer_part.split(|c| c == other || is_group_separator(c));
    let last = groups.clone().count() - 1;
    // India groups by two, except for the last three digits.
    let is_valid_group = |(index, group): (usize, &str)| match index {
        0 => (1..=3).contains(&group.len()) && !group.starts_with('0'),
        _ => group.len() == 3 || (group.len() == 2 && index < last && other == ','),
    };
    let is_grouped =
        last == 0 || (mantissa.len() == digits.len() && groups.clone().enumerate().all(is_valid_group));
    if !is_grouped || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    // Reformatted for `fast_float2`, which rounds correctly; multiplying by 10^`power` would not.
    let exponent = exponent.parse::<i32>().ok()?.checked_add(power)?;
    let mut buffer = std::io::Cursor::new([0; 400]);
    let mut write = |text: &str| std::io::Write::write_all(&mut buffer, text.as_bytes()).ok();
    groups.chain([".", fraction]).try_for_each(&mut write)?;
    if exponent != 0 {
        std::io::Write::write_fmt(&mut buffer, format_args!("e{exponent}")).ok()?;
    }
    fast_float2::parse(&buffer.get_ref()[..buffer.position() as usize])
        .ok()
        .filter(|value: &f64| value.is_finite())
}

/// Whether `cell` is a digit string with a leading zero (007), or with more digits than an `f64` holds exactly.
pub(crate) fn is_code(cell: &str) -> bool {
    let bytes = cell.as_bytes();
    (bytes.len() > 15 || (bytes.len() > 1 && bytes[0] == b'0')) && bytes.iter().all(u8::is_ascii_digit)
}

/// Fast path for the most common format: digits with an optional decimal point and no separators.
#[inline]
pub(crate) fn parse_unformatted(cell: &str) -> Option<f64> {
    fast_float2::parse(cell).ok().filter(|value: &f64| value.is_finite() && !is_code(cell))
}

pub(crate) fn parse_number(text: &str) -> Option<WrittenNumber<'_>> {
    // East Asian keyboards type wide digits.
    let narrow = || text.contains(|c| ('０'..='９').contains(&c)).then(|| text.nfkc().collect::<String>());
    WrittenNumber::parse(text).or_else(|| WrittenNumber::parse(&narrow()?).map(WrittenNumber::without_unit))
}
