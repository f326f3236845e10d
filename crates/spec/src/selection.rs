use serde::{Deserialize, Serialize};

/// Some columns: `"all"`, or a list of names in which `*` stands for any text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Selection {
    #[default]
    All,
    #[serde(untagged)]
    Named(Vec<String>),
}

impl Selection {
    pub fn contains(&self, name: &str) -> bool {
        match self {
            Self::All => true,
            Self::Named(patterns) => patterns.iter().any(|pattern| matches_pattern(pattern, name)),
        }
    }

    /// The names and patterns as written. Empty for `"all"`.
    pub fn names(&self) -> &[String] {
        if let Self::Named(patterns) = self { patterns } else { &[] }
    }

    /// The first name or pattern that matches none of `names`.
    pub fn find_unmatched<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> Option<&str> {
        let Self::Named(patterns) = self else { return None };
        patterns
            .iter()
            .map(String::as_str)
            .find(|pattern| !names.clone().any(|name| matches_pattern(pattern, name)))
    }
}

fn matches_pattern(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(inner) = name.strip_prefix(start).and_then(|name| name.strip_suffix(end)) else { return false };
    middle.is_empty()
        || middle
            .split('*')
            .try_fold(inner, |text, part| text.split_once(part).map(|(_, after)| after))
            .is_some()
}

#[cfg(test)]
mod tests {
    use super::matches_pattern;

    #[test]
    fn a_star_stands_for_any_text_and_nothing_else_is_special() {
        assert!(matches_pattern("*_lag1", "S&P 500_lag1"));
        assert!(!matches_pattern("*_lag1", "cpi_lag12"));
        assert!(matches_pattern("a*b*c", "a-b-c") && matches_pattern("a*b*c", "abc"));
        assert!(!matches_pattern("ab*bc", "abc"));
        assert!(matches_pattern("price [$]?", "price [$]?") && !matches_pattern("a?", "ab"));
    }
}
