//! Picks from a language's library the functions that a script calls, and those that they call.

use std::collections::HashSet;

use itertools::Itertools;

use crate::Language;

static R: [&str; 5] = [
    include_str!("r/rows.R"),
    include_str!("r/steps.R"),
    include_str!("r/models.R"),
    include_str!("r/tuning.R"),
    include_str!("r/scoring.R"),
];
const R_PREAMBLE: &str = include_str!("r/preamble.R");
static PYTHON: [&str; 8] = [
    include_str!("python/rows.py"),
    include_str!("python/steps.py"),
    include_str!("python/encoding.py"),
    include_str!("python/models.py"),
    include_str!("python/networks.py"),
    include_str!("python/attention.py"),
    include_str!("python/tuning.py"),
    include_str!("python/scoring.py"),
];
const PYTHON_IMPORTS: &str = include_str!("python/imports.py");

/// The text between two definitions.
fn get_separator(language: Language) -> &'static str {
    language.select("\n\n", "\n\n\n")
}

/// Each definition's name and code.
fn list_definitions(language: Language) -> impl Iterator<Item = (&'static str, &'static str)> {
    let files: &'static [&'static str] = language.select(&R[..], &PYTHON[..]);
    files.iter().flat_map(move |file| file.split(get_separator(language))).map(move |code| {
        let first = code.lines().find(|line| !line.starts_with('#')).unwrap_or_default();
        let named = language.select(Some(first), first.strip_prefix("def ").or(first.strip_prefix("class ")));
        (named.and_then(|line| line.split([' ', '(', ':']).next()).unwrap_or_default(), code.trim_end())
    })
}

pub fn has_definition(language: Language, function: &str) -> bool {
    list_definitions(language).any(|(name, _)| name == function)
}

/// The identifiers of `code` outside strings and comments, excluding field names and argument names.
fn collect_identifiers(code: &str) -> HashSet<String> {
    let (mut stripped, mut characters) = (String::new(), code.chars());
    while let Some(character) = characters.next() {
        let end = match character {
            '#' => '\n',
            '"' | '\'' => character,
            _ => {
                stripped.push(character);
                continue;
            }
        };
        while let Some(inside) = characters.next().filter(|next| *next != end) {
            if inside == '\\' {
                characters.next();
            }
        }
        stripped.push(' ');
    }
    let stripped = stripped.replace("==", " ").replace(" = ", "=").replace('=', "= ");
    let words = stripped.split(|character: char| !character.is_alphanumeric() && !"_.$=".contains(character));
    words.filter_map(|word| word.split(['.', '$']).next()).map(str::to_owned).collect()
}

pub fn format_dependencies(body: &str, language: Language) -> String {
    let mut used = collect_identifiers(body);
    let mut unused = list_definitions(language).collect_vec();
    while let Some(index) = unused.iter().position(|(name, _)| used.contains(*name)) {
        used.extend(collect_identifiers(unused.remove(index).1));
    }
    let needed =
        list_definitions(language).filter(|definition| !unused.contains(definition)).map(|(_, code)| code);
    let packages = match language {
        Language::Python => PYTHON_IMPORTS.lines().filter_map(|line| filter_import(line, &used)).join("\n"),
        Language::R => R_PREAMBLE.into(),
    };
    let gap = get_separator(language);
    format!(
        "{}{gap}# Helper functions. The study itself begins at \"Data\", below them.{gap}{}\n",
        packages.trim(),
        needed.format(gap)
    ) + language.select("", "\n")
}

/// The part of an import line that is used.
fn filter_import(line: &str, used: &HashSet<String>) -> Option<String> {
    let (module, names) = line.rsplit_once("import ")?;
    let names = names
        .split(", ")
        .filter(|item| item.rsplit(' ').next().is_some_and(|alias| used.contains(alias)))
        .join(", ");
    (!names.is_empty()).then(|| format!("{module}import {names}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_gets_what_it_calls_and_nothing_that_it_only_mentions() {
        let code = format_dependencies(
            "x = compute_log_diff(data[\"garch(\\\" Network\"])  # step_pca\n",
            Language::Python,
        );
        assert!(code.starts_with("import numpy as np\n\n\n# Helper functions"));
        assert_eq!(
            code.lines().filter(|line| line.starts_with("def ")).collect_vec(),
            ["def compute_log(x):", "def compute_log_diff(x):"]
        );
    }

    #[test]
    fn both_libraries_define_every_metric() {
        use holdout_spec::Metric;
        let others = [Metric::RocAuc, Metric::PrAuc, Metric::Brier, Metric::LogLoss];
        for metric in Metric::REGRESSION.into_iter().chain(Metric::THRESHOLD_DEPENDENT).chain(others) {
            let function = crate::scoring::format_metric_function(metric);
            for language in Language::ALL {
                assert!(has_definition(language, &function), "{language:?}: {function}");
            }
        }
    }
}
