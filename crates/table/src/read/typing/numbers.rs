//! Infers a column's decimal mark and unit.

use itertools::Itertools;

use super::{
    ColumnHint, ColumnRef,
    qualified_numbers::{apply_bounds, apply_ledger_marks, find_bounds, parse_ignoring_qualifier},
    scan::TextDictionary,
};
use crate::{
    Assumption, Decimal, PercentCells, ReadError, ReadOptions, Separator, Values,
    read::{
        ReadContext,
        assumptions::create_assumption,
        cell::{
            number::{WrittenNumber, convert_to_percent, is_code, parse_number},
            vocabulary::is_missing_word,
        },
    },
};

pub(super) struct NumberColumn<'a> {
    /// For each distinct text.
    numbers: Vec<Option<WrittenNumber<'a>>>,
    /// The commonest unit among the cells, or else empty.
    pub unit: &'a str,
    /// Templates for `ReadContext::add_column_assumption`.
    assumptions: Vec<Assumption>,
    /// The decimal mark, if this column's cells determine it.
    pub inferred_decimal: Option<Decimal>,
}

impl<'a> NumberColumn<'a> {
    /// `None` if the column is not one of numbers, unless it is stated to be.
    pub fn detect(dictionary: &TextDictionary<'a>, hint: &ColumnHint, options: &ReadOptions) -> Option<Self> {
        let is_requested = hint.requested_kind.is_some();
        let is_empty = dictionary.iter_present().next().is_none()
            && !dictionary.texts.iter().any(|text| is_missing_word(text));
        if !dictionary.any_sampled(|text| parse_ignoring_qualifier(text).is_some()) {
            let numbers = (is_requested || is_empty).then(|| vec![None; dictionary.texts.len()])?;
            return Some(Self { numbers, unit: "", assumptions: Vec::new(), inferred_decimal: None });
        }
        let mut numbers = dictionary.parse_all(parse_number);
        let mut assumptions = Vec::from_iter(apply_ledger_marks(dictionary, &mut numbers, hint, options));
        let bounds = find_bounds(dictionary, &numbers, hint);
        assumptions.extend(apply_bounds(&bounds, &mut numbers, options));
        // 5 kg and 300 g cannot share a column, so only the commonest unit is read. A word must be on most cells.
        let units =
            numbers.iter().zip(&dictionary.counts).filter_map(|(number, &cells)| Some(((*number)?, cells)));
        let units = units.filter(|(number, _)| !number.unit.is_empty());
        let units = units
            .map(|(number, cells)| ((number.unit, number.has_alphabetic_unit()), cells))
            .into_grouping_map()
            .sum();
        let commonest = units.into_iter().max_by_key(|&(unit, cells)| (cells, unit));
        let is_usual = |&((_, is_word), cells): &((&str, bool), usize)| {
            !is_word || cells * 2 > dictionary.count_cells(|_| true)
        };
        let unit = commonest.filter(is_usual).map_or("", |((unit, _), _)| unit);
        for number in &mut numbers {
            number.take_if(|number| !number.unit.is_empty() && number.unit != unit);
        }
        let is_integer = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let are_codes = dictionary.iter_present().any(|(_, text)| is_code(text))
            && dictionary.iter_present().all(|(code, text)| numbers[code].is_none() || is_integer(text));
        let is_bound = |code: usize| bounds.binary_search_by_key(&code, |bound| bound.0).is_ok();
        if !is_requested
            && (are_codes || !dictionary.is_majority(|code| numbers[code].is_some() || is_bound(code)))
        {
            return None;
        }
        let votes = |mark| {
            dictionary.count_cells(|code| {
                numbers[code].is_some_and(|number| number.infer_decimal_mark() == Some(mark))
            })
        };
        let inferred_decimal = match (votes(Decimal::Point), votes(Decimal::Comma)) {
            (0, 0) => None,
            (point, comma) => Some(if point >= comma { Decimal::Point } else { Decimal::Comma }),
        };
        Some(Self { numbers, unit, assumptions, inferred_decimal })
    }

    /// `file_decimal` is the decimal mark that the other columns agree on.
    pub fn into_values(
        self,
        dictionary: &TextDictionary,
        file_decimal: Option<Decimal>,
        column: ColumnRef,
        context: &mut ReadContext,
    ) -> Result<Values, ReadError> {
        let ambiguous_code =
            self.numbers.iter().position(|number| number.is_some_and(|number| number.is_ambiguous()));
        let decimal =
            match (context.options.decimal.or(self.inferred_decimal).or(file_decimal), ambiguous_code) {
                (Some(decimal), _) => decimal,
                (None, None) => Decimal::Point,
                (None, Some(code)) => {
                    let decimal = self
                        .guess_decimal_mark(dictionary, code, context)
                        .ok_or_else(|| self.create_ambiguity_error(dictionary, code, column))?;
                    context.parsed.inferred_options.decimal = Some(decimal);
                    decimal
                }
            };
        if decimal == Decimal::Comma {
            context.add_summary_part("decimal commas");
        }
        if self.numbers.iter().flatten().any(|number| number.is_flagged) {
            context.add_summary_part("flags after numbers ignored");
        }
        let mut values = self
            .numbers
            .iter()
            .map(|number| number.and_then(|number| number.get_value(decimal)))
            .collect_vec();
        if self.unit == "%" {
            context.add_summary_part("3% read as 3");
            self.rescale_fractions(&mut values, column.name, context);
        }
        for assumption in self.assumptions {
            context.add_column_assumption(column.name, assumption);
        }
        let values = column.expand_to_rows(dictionary, &values, "a number", context);
        Ok(Values::Number(values.map(|value| value.unwrap_or(f64::NAN)).collect()))
    }

    /// In a column of percentages, multiplies the cells without a percent sign by 100 if they are fractions.
    fn rescale_fractions(&self, values: &mut [Option<f64>], name: &str, context: &mut ReadContext) {
        let has_sign = |code: usize| self.numbers[code].is_some_and(|number| number.unit == "%");
        let get_median_size = |is_signed: bool| {
            let sizes = values.iter().enumerate().filter(|&(code, _)| has_sign(code) == is_signed);
            let sizes = sizes.filter_map(|(_, value)| value.map(f64::abs)).filter(|&size| size > 0.0);
            let sizes = sizes.sorted_by(f64::total_cmp).collect_vec();
            sizes.get(sizes.len() / 2).copied()
        };
        let (Some(percent), Some(bare)) = (get_median_size(true), get_median_size(false)) else { return };
        if (20.0..500.0).contains(&(percent / bare))
            && context.options.percent_cells != Some(PercentCells::Fraction)
        {
            for (_, value) in values.iter_mut().enumerate().filter(|&(code, _)| !has_sign(code)) {
                *value = value.map(convert_to_percent);
            }
            let text = "Fractions among the percentages in {columns} are multiplied by 100";
            context.add_column_assumption(
                name,
                create_assumption(text, "Keep the fractions", "percent_cells", "fraction"),
            );
        }
    }

    /// Guesses the decimal mark when every mark in the file is followed by three digits. `ambiguous_code` is the
    /// index of one such text.
    fn guess_decimal_mark(
        &self,
        dictionary: &TextDictionary,
        ambiguous_code: usize,
        context: &ReadContext,
    ) -> Option<Decimal> {
        // Where the comma is the decimal mark, it does not separate cells; and dollars and pounds take a point.
        if context.parsed.inferred_options.separator == Some(Separator::Comma)
            || ["$", "£"].contains(&self.unit)
        {
            return Some(Decimal::Point);
        }
        // A mark that occurs only in numbers from 1000 up is a thousands separator.
        let is_hundreds =
            |(_, text): (usize, &str)| text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_digit());
        let if_thousands =
            if dictionary.texts[ambiguous_code].contains(',') { Decimal::Point } else { Decimal::Comma };
        let smallest = self
            .numbers
            .iter()
            .flatten()
            .filter(|number| number.is_ambiguous())
            .filter_map(|number| number.get_value(if_thousands));
        (dictionary.iter_present().any(is_hundreds) && smallest.map(f64::abs).any(|number| number < 10_000.0))
            .then_some(if_thousands)
    }

    fn create_ambiguity_error(
        &self,
        dictionary: &TextDictionary,
        code: usize,
        column: ColumnRef,
    ) -> ReadError {
        let value =
            |decimal| self.numbers[code].and_then(|number| number.get_value(decimal)).unwrap_or(f64::NAN);
        let message = format!(
            "{} is {} if the decimal mark is a point, and {} if it is a comma. Choose the decimal mark.",
            column.describe_cell(dictionary, code),
            value(Decimal::Point),
            value(Decimal::Comma),
        );
        ReadError::with_choices(message, "decimal", &["point", "comma"])
    }
}
