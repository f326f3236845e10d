//! The label of a calendar or fiscal year.

use super::{time_of_day::strip_annotation, vocabulary::is_listed};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum YearStyle {
    /// `2021`
    #[default]
    Plain,
    /// `FY21` or `FY2021`
    Fiscal,
    /// `2020/21` or `20/21`, which names the year in which it starts.
    Split,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct YearLabel {
    pub year: i64,
    pub style: YearStyle,
}

impl YearLabel {
    pub fn parse(cell: &str) -> Option<Self> {
        let cell = strip_annotation(cell);
        let digits = cell.trim_start_matches(char::is_alphabetic);
        let prefix = &cell[..cell.len() - digits.len()];
        let is_fiscal = !prefix.is_empty() && is_listed("fy gj", prefix);
        if !is_fiscal && !["", "YR"].contains(&prefix) {
            return None;
        }
        let digits = digits.trim_start_matches([' ', '\'', '-']).replace(' ', "");
        let has_short_year =
            (is_fiscal || digits.contains('/')) && digits.bytes().take_while(u8::is_ascii_digit).count() == 2;
        let century = if !has_short_year {
            ""
        } else if digits.as_str() < "50" {
            "20"
        } else {
            "19"
        };
        let digits = format!("{century}{digits}");
        if let Some(year) = parse_split_year(&digits) {
            return Some(Self { year, style: YearStyle::Split });
        }
        let year = digits
            .parse()
            .ok()
            .filter(|&year| is_year(year) && digits.len() == 4 && !cell.starts_with('-'))?;
        Some(Self { year, style: if is_fiscal { YearStyle::Fiscal } else { YearStyle::Plain } })
    }
}

pub(super) fn is_year(year: i64) -> bool {
    (1600..=2200).contains(&year)
}

/// Returns the first year of a two-year label such as 2019/20 or 2019-2020.
pub(crate) fn parse_split_year(cell: &str) -> Option<i64> {
    let (first, second) = cell.split_once(['/', '-', '–'])?;
    let (year, next) = (first.parse().ok().filter(|&year| is_year(year))?, second.parse::<i64>().ok()?);
    (next == year + 1 || (second.len() == 2 && next == (year + 1) % 100)).then_some(year)
}
