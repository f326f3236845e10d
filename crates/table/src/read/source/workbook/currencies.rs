//! The currency that the number formats of an xlsx sheet give each column.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{Style, Xlsx};
use itertools::Itertools;

use super::create_corruption_error;
use crate::{CURRENCIES, ReadError};

/// Only this many rows are sampled, as reading the styles is an extra pass over the sheet.
const MAX_SAMPLED_ROWS: u32 = 200;

/// Returns the currency sign in a number format such as `"$"#,##0` or `#,##0.00 [$€-407]`.
fn parse_currency(format_code: &str) -> Option<char> {
    // `[$` opens a locale tag, and a comma before a literal scales the number by 1,000.
    let code = format_code.replace("[$", "[");
    code.chars().find(|letter| CURRENCIES.contains(letter)).filter(|_| !code.contains(",\""))
}

/// Returns the commonest currency sign of each column of the sheet `name` that has one, by column index.
pub(super) fn find_currencies(
    xlsx: &mut Xlsx<Cursor<&[u8]>>,
    name: &str,
) -> Result<BTreeMap<usize, String>, ReadError> {
    let mut cells = xlsx.worksheet_cells_reader(name).map_err(create_corruption_error)?;
    let parse_style = |style: &Style| parse_currency(&style.number_format.as_ref()?.format_code);
    let signs = cells.styles().iter().map(parse_style).collect_vec();
    let has_currency = signs.iter().any(Option::is_some);
    let mut counts = BTreeMap::new();
    while has_currency
        && let Some((row, column, style_id)) = cells.next_style_id().map_err(create_corruption_error)?
        && row < MAX_SAMPLED_ROWS
    {
        if let Some(&Some(sign)) = signs.get(style_id) {
            *counts.entry((column as usize, sign)).or_insert(0_usize) += 1;
        }
    }
    // A later entry replaces an earlier one, so the largest count wins.
    let mut currencies = BTreeMap::new();
    for ((column, sign), _) in counts.into_iter().sorted_by_key(|&(_, count)| count) {
        currencies.insert(column, sign.to_string());
    }
    Ok(currencies)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_locale_tag_is_not_a_dollar_sign() {
        let codes = [r##""$"#,##0"##, "#,##0.00 [$€-407]", "[$$-409]0", "[$-409]d-mmm", r#""£"0.0,,"m""#];
        assert_eq!(codes.map(parse_currency), [Some('$'), Some('€'), Some('$'), None, None]);
    }
}
