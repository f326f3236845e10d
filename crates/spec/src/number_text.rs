//! Parses typed numbers and lists of numbers, in which a comma may separate items, thousands or decimals.
//!
//! Text that is invalid or ambiguous is returned as a JSON string, which validation then reports.

use itertools::Itertools;
use serde_json::Value;

use crate::parse_integer_range;

/// The separators of thousands that cannot be a decimal mark.
const GROUP_SEPARATORS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// Parses one number. `is_integer` is whether its field takes only integers, so that `1,500` and `1.500` are 1500.
pub fn parse_number_text(text: &str, is_integer: bool) -> Value {
    let text = text.trim();
    let strip_groups = |separator: char, decimal_mark: char| {
        let whole_part = text.split(decimal_mark).next()?;
        has_thousands_groups(whole_part, separator).then(|| text.replace(separator, "").replace(',', "."))
    };
    let plain_text = match (text.matches(',').count(), text.matches('.').count()) {
        (1, 0) if !is_integer && has_thousands_groups(text, ',') && !text.ends_with(",000") => {
            return text.into();
        }
        (0, 1) if !is_integer => None,
        _ => strip_groups(',', '.').or_else(|| strip_groups('.', ',')),
    };
    let plain_text = plain_text
        .or_else(|| GROUP_SEPARATORS.into_iter().find_map(|separator| strip_groups(separator, '.')))
        .unwrap_or_else(|| text.replace(',', "."));
    parse_plain_number(&plain_text).unwrap_or_else(|| text.into())
}

/// Parses a list such as `1, 2, 3`, `1-3`, `100, 500, 1,500` or `0,01; 0,1`.
pub fn parse_number_list(text: &str, is_integer: bool) -> Vec<Value> {
    let text = text.replace(", ", ";").replace(" ,", ";");
    let items = text.split(';').map(|item| item.trim().trim_matches(',')).filter(|item| !item.is_empty());
    let items = items.collect_vec();
    let parse_item = |item: &&str| match items.len() {
        _ if !has_thousands_groups(item, ' ') => {
            let words = item.split([' ', '\t']).filter(|word| !word.is_empty()).collect_vec();
            let is_only_word = items.len() == 1 && words.len() == 1;
            words.into_iter().flat_map(|word| parse_word(word, is_integer, is_only_word)).collect()
        }
        1 => parse_only_grouped_word(item, ' ', is_integer),
        _ => vec![parse_number_text(item, is_integer)],
    };
    items.iter().flat_map(parse_item).collect()
}

/// Parses a `word` without spaces. If `is_only_word`, no other separator shows that its commas are not the list's.
fn parse_word(word: &str, is_integer: bool, is_only_word: bool) -> Vec<Value> {
    if is_only_word && has_thousands_groups(word, ',') {
        return parse_only_grouped_word(word, ',', is_integer);
    }
    let pieces = word.split(',').filter(|piece| !piece.is_empty()).collect_vec();
    let has_padded_piece = pieces.iter().skip(1).any(|piece| is_zero_padded(piece));
    let number = parse_number_text(word, is_integer);
    let may_be_decimal = !is_integer && pieces.len() == 2 && number.is_number();
    if has_thousands_groups(word, ',') || (may_be_decimal && (!is_only_word || has_padded_piece)) {
        return vec![number];
    }
    let values = pieces.iter().flat_map(|piece| parse_piece(piece, is_integer)).collect_vec();
    let steps = values.iter().filter_map(Value::as_f64).tuple_windows();
    let is_monotonic = steps.map(|(previous, next)| previous.total_cmp(&next)).all_equal();
    let may_hide_number = match is_integer {
        true => pieces.iter().tuple_windows().any(|(left, right)| left.len() < 3 && right.len() == 3),
        false => !word.contains('.'),
    };
    let is_ambiguous = may_be_decimal || has_padded_piece || (may_hide_number && !is_monotonic);
    if is_ambiguous { vec![word.into()] } else { values }
}

/// Parses a whole list that could also be one number whose thousands are grouped by `separator`.
fn parse_only_grouped_word(word: &str, separator: char, is_integer: bool) -> Vec<Value> {
    let groups = word.split(separator).collect_vec();
    if groups.iter().any(|group| is_zero_padded(group)) {
        vec![parse_number_text(word, is_integer)]
    } else if groups[0].len() == 3 || groups.len() > 2 {
        groups.into_iter().flat_map(|group| parse_piece(group, is_integer)).collect()
    } else {
        vec![word.into()]
    }
}

fn parse_piece(piece: &str, is_integer: bool) -> Vec<Value> {
    match parse_integer_range(piece) {
        Some(Ok(range)) => range.map(Value::from).collect(),
        _ => vec![parse_number_text(piece, is_integer)],
    }
}

fn parse_plain_number(text: &str) -> Option<Value> {
    let text = text.replace('−', "-");
    let parsed = text.parse::<i64>().map(Value::from).or_else(|_| text.parse::<f64>().map(Value::from));
    parsed.ok().filter(Value::is_number)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `piece` starts like `05` or `000`, as only the continuation of a number does.
fn is_zero_padded(piece: &str) -> bool {
    matches!(piece.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// Whether `text` is an integer such as `12,500`, with at least one `separator`.
fn has_thousands_groups(text: &str, separator: char) -> bool {
    text.trim_start_matches(['-', '−']).split_once(separator).is_some_and(|(first, rest)| {
        is_digits(first)
            && first.len() <= 3
            && !first.starts_with('0')
            && rest.split(separator).all(|group| group.len() == 3 && is_digits(group))
    })
}

/// Returns the error message for `text`, if it consists of digits and of separators that have several readings.
pub(crate) fn describe_ambiguous_number(text: &str) -> Option<String> {
    let is_ambiguous = text.contains([',', ' ']) && text.split([',', ' ', '.']).all(is_digits);
    is_ambiguous.then(|| {
        format!(
            "\"{text}\" is ambiguous. Write numbers like 1500 or 0.5, and separate the numbers in a list with a comma and a space."
        )
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn lists_keep_thousands_and_decimal_commas_inside_their_numbers() {
        let cases = [
            ("100, 500, 1,500", true, json!([100, 500, 1500])),
            ("100 500 1,500", true, json!([100, 500, 1500])),
            ("100; 1.000; 1 500; 2'000", true, json!([100, 1000, 1500, 2000])),
            ("1,000", true, json!([1000])),
            ("100,200,300", true, json!([100, 200, 300])),
            ("10,50,100", true, json!([10, 50, 100])),
            ("1-3,12, 24,", true, json!([1, 2, 3, 12, 24])),
            ("8,4", true, json!([8, 4])),
            ("8 4", true, json!([8, 4])),
            ("0,01; 0,1", false, json!([0.01, 0.1])),
            ("0, 0,5, 1", false, json!([0, 0.5, 1])),
            ("0,001", false, json!([0.001])),
            ("0.1,0.2", false, json!([0.1, 0.2])),
            ("0,0.5,1", false, json!([0, 0.5, 1])),
            ("1,10,100", false, json!([1, 10, 100])),
            ("1e-3, 1.500, 1,000, 2,000.5", false, json!([0.001, 1.5, 1000, 2000.5])),
        ];
        for (text, is_integer, expected) in cases {
            assert_eq!(Value::from(parse_number_list(text, is_integer)), expected, "{text}");
        }
    }

    #[test]
    fn ambiguous_text_is_reported_instead_of_guessed() {
        let integer_cases = ["1,500", "1 500", "100,500,1,500", "100,500,1,000"].map(|text| (text, true));
        let real_cases = ["0,5", "1,500", "0,01,0,1", "0,1,0,5"].map(|text| (text, false));
        for (text, is_integer) in integer_cases.into_iter().chain(real_cases) {
            assert_eq!(parse_number_list(text, is_integer), [json!(text)]);
            assert!(describe_ambiguous_number(text).is_some(), "{text}");
        }
        assert_eq!(parse_number_list("1; 1,500", false), [json!(1), json!("1,500")]);
    }

    #[test]
    fn a_single_number_takes_either_convention() {
        let cases = [
            ("1.000", true, json!(1000)),
            ("1.000", false, json!(1.0)),
            ("1,500", true, json!(1500)),
            ("−0,25", false, json!(-0.25)),
            ("1.234,5", false, json!(1234.5)),
            ("features", true, json!("features")),
        ];
        for (text, is_integer, expected) in cases {
            assert_eq!(parse_number_text(text, is_integer), expected, "{text}");
        }
    }
}
