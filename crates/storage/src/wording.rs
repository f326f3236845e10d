//! Compares two wordings of a question.

use std::collections::HashSet;

const MAX_TYPO_COUNT: usize = 2;
const MIN_TYPO_WORD_LENGTH: usize = 4;

/// Splits `text` at whitespace, and removes punctuation and Markdown emphasis around each word.
fn list_words(text: &str) -> Vec<&str> {
    let words = text.split_whitespace().map(|word| {
        word.trim_start_matches(['*', '_', '"', '('])
            .trim_end_matches(['*', '_', '"', ')', '.', ',', ':', ';', '?', '!'])
    });
    words.filter(|word| !word.is_empty()).collect()
}

/// Whether two words are one edit apart. Numbers and acronyms, such as MASE and MAPE, are never typos.
fn is_typo(first: &str, second: &str) -> bool {
    let is_plain_word = |word: &str| {
        word.chars().count() >= MIN_TYPO_WORD_LENGTH && word.chars().skip(1).all(char::is_lowercase)
    };
    is_plain_word(first) && is_plain_word(second) && strsim::osa_distance(first, second) == 1
}

/// Whether `words` start with `prefix`, apart from case and at most `MAX_TYPO_COUNT` typos.
fn has_prefix(words: &[&str], prefix: &[&str]) -> bool {
    let pairs = words.iter().zip(prefix);
    let mut differences = pairs.filter(|(word, other)| word.to_lowercase() != other.to_lowercase());
    prefix.len() <= words.len()
        && differences.by_ref().take(MAX_TYPO_COUNT).all(|(word, other)| is_typo(word, other))
        && differences.next().is_none()
}

/// Whether the texts differ only in case, punctuation and typos.
pub fn is_same_wording(first: &str, second: &str) -> bool {
    let (first, second) = (list_words(first), list_words(second));
    first.len() == second.len() && has_prefix(&first, &second)
}

/// Whether one text has the same wording as the other, or as its start.
pub fn is_corrected_wording(first: &str, second: &str) -> bool {
    let (first, second) = (list_words(first), list_words(second));
    !first.is_empty() && !second.is_empty() && (has_prefix(&first, &second) || has_prefix(&second, &first))
}

/// Whether `edited` asks something else than `original`: it keeps no more than half of its distinct words.
pub fn is_replaced_wording(original: &str, edited: &str) -> bool {
    let collect_words =
        |text| list_words(text).into_iter().map(str::to_lowercase).collect::<HashSet<String>>();
    let original_words = collect_words(original);
    !original_words.is_empty()
        && !is_corrected_wording(original, edited)
        && 2 * original_words.intersection(&collect_words(edited)).count() <= original_words.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typos_and_punctuation_keep_a_wording_but_numbers_and_acronyms_change_it() {
        assert!(is_same_wording("Wich modle wins", "*Which* model wins?"));
        assert!(!is_same_wording("What is the MASE?", "What is the MAPE?"));
        assert!(!is_same_wording("Set it to 0.025.", "Set it to 0.035."));
        assert!(!is_same_wording("Set it to 5.", "Set it to -5."));
        assert!(!is_same_wording("Which model wins?", "Which model wins? Explain."));
        assert!(is_corrected_wording("Which model wins?", "Which model wins? Explain."));
        assert!(!is_corrected_wording("Which model wins?", "Which model loses?"));
    }

    #[test]
    fn a_wording_is_replaced_if_most_of_its_words_are_gone() {
        assert!(is_replaced_wording("Which model wins?", "How large is the test set?"));
        assert!(is_replaced_wording("Question one", "Question two"));
        assert!(!is_replaced_wording("Which model wins?", "On the test set, which model is best?"));
        assert!(!is_replaced_wording("", "Which model wins?"));
    }
}
