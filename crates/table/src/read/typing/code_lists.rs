//! Recognises the answers to a multiple-choice question, such as `1,2,4`, which resemble decimal commas.

use itertools::Itertools;

use super::scan::TextDictionary;
use crate::{Decimal, Separator, read::ReadContext};

/// The distinct codes, from 1 to 99, that `text` lists.
fn parse_codes(text: &str) -> Option<Vec<u8>> {
    let parse_code = |code: &str| {
        let code = code.trim();
        code.parse().ok().filter(|_| code.len() <= 2 && !code.starts_with(['0', '+']))
    };
    let codes: Vec<u8> = text.split([',', ';', '|']).map(parse_code).collect::<Option<_>>()?;
    codes.iter().all_unique().then_some(codes)
}

pub(super) fn are_code_lists(dictionary: &TextDictionary, context: &ReadContext) -> bool {
    let parsed: Option<Vec<_>> =
        dictionary.iter_present().map(|(_, text)| Some((text, parse_codes(text)?))).collect();
    let (lists, singles): (Vec<_>, Vec<_>) =
        parsed.into_iter().flatten().partition(|(_, codes)| codes.len() > 1);
    if lists.iter().any(|(text, codes)| codes.len() > 2 || text.contains([';', '|', ' '])) {
        return true;
    }
    // Only pairs remain. Decimals would include a pair such as 2,1, or end in the same digit, as halves do.
    let are_ascending = lists.iter().all(|(_, codes)| codes[0] < codes[1]);
    let is_varied = !lists.iter().map(|(_, codes)| codes[1]).all_equal();
    let occurs_alone = |code: &u8| singles.iter().any(|(_, codes)| codes[0] == *code);
    let are_known_codes = lists.iter().flat_map(|(_, codes)| codes).all(occurs_alone);
    let are_repeated = dictionary.count_cells(|_| true) >= 3 * (lists.len() + singles.len());
    let is_comma_separated = context.parsed.inferred_options.separator == Some(Separator::Comma);
    are_ascending
        && is_varied
        && context.options.decimal != Some(Decimal::Comma)
        && (are_known_codes || (is_comma_separated && are_repeated && !singles.is_empty()))
}
