//! A length of time: `1:02:03`, `4:46`, `1h 20m` or `PT1H20M`.

use itertools::Itertools;

use super::vocabulary::is_listed;

const UNIT_SECONDS: [(&str, f64); 4] = [
    ("d day days tag tage j jours", 86_400.0),
    ("h hr hrs hour hours std stunde stunden heure heures hora horas ora ore u uur", 3600.0),
    ("m min mins minute minutes minuten minutos minuti mn", 60.0),
    ("s sec secs second seconds sek sekunden secondes seg segundos secondi seconden", 1.0),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DurationForm {
    /// `4:46`, which is read as minutes and seconds but may be hours and minutes.
    TwoFields,
    /// `1:02:03`
    ThreeFields,
    /// `45 min`, which is also a number with a unit.
    OneUnit,
    /// `1h 20m`
    SeveralUnits,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WrittenDuration {
    pub seconds: f64,
    pub form: DurationForm,
}

impl WrittenDuration {
    pub fn parse(cell: &str) -> Option<Self> {
        let (sign, text) = cell.strip_prefix('-').map_or((1.0, cell), |text| (-1.0, text));
        let text = text.strip_prefix("PT").unwrap_or(text);
        if !super::starts_with_digit(text) {
            return None;
        }
        let (seconds, form) = if text.contains(':') { parse_fields(text)? } else { parse_units(text)? };
        Some(Self { seconds: sign * seconds, form })
    }
}

fn parse_fields(text: &str) -> Option<(f64, DurationForm)> {
    // pandas and Python write "2 days 01:02:03".
    if let Some((days, fields)) = text.rsplit_once(' ') {
        let (fields, days) = (parse_fields(fields)?, parse_units(days)?);
        return (fields.1 == DurationForm::ThreeFields)
            .then_some((days.0 + fields.0, DurationForm::SeveralUnits));
    }
    let parse_sixtieths = |field: &str| {
        let has_two_digits = field.bytes().take_while(u8::is_ascii_digit).count() == 2;
        field.replace(',', ".").parse::<f64>().ok().filter(|&value| has_two_digits && value < 60.0)
    };
    let (first, rest) = text.split_once(':')?;
    let first = f64::from(first.parse::<u32>().ok()?);
    Some(match rest.split(':').collect_tuple() {
        Some((minutes, seconds)) => (
            first * 3600.0 + parse_sixtieths(minutes)? * 60.0 + parse_sixtieths(seconds)?,
            DurationForm::ThreeFields,
        ),
        None => (first * 60.0 + parse_sixtieths(rest)?, DurationForm::TwoFields),
    })
}

/// Numbers with units that get shorter from left to right.
fn parse_units(text: &str) -> Option<(f64, DurationForm)> {
    let (mut rest, mut seconds, mut previous_unit, mut count) = (text, 0.0, f64::INFINITY, 0);
    while !rest.is_empty() {
        let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let number: f64 = rest[..rest.len() - after_number.len()].parse().ok()?;
        let word = after_number.trim_start();
        let after_word = word.trim_start_matches(char::is_alphabetic);
        let unit = match &word[..word.len() - after_word.len()] {
            // "1h20"
            "" if previous_unit == 3600.0 => 60.0,
            word => UNIT_SECONDS.iter().find(|(names, _)| is_listed(names, word))?.1,
        };
        if unit >= previous_unit {
            return None;
        }
        (seconds, previous_unit, count) = (seconds + number * unit, unit, count + 1);
        rest = after_word.trim_start_matches([' ', ',', '.']);
    }
    let form = if count > 1 { DurationForm::SeveralUnits } else { DurationForm::OneUnit };
    (count > 0 && seconds.is_finite()).then_some((seconds, form))
}
