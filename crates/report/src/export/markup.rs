//! Markdown and LaTeX tables, rounded as on the page.

use itertools::Itertools;

use crate::{Cell, DataTable};

pub fn format_markdown(data_table: &DataTable) -> String {
    let escape = |text: &str| {
        replace_chars(text, |character| {
            r"\`*_[]<>|&$~@:!".contains(character).then(|| format!("\\{character}"))
        })
    };
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let cell = |cell: &Cell| match escape(&cell.format_full_text()) {
        text if cell.is_strong && !text.is_empty() => format!("**{text}**"),
        text => text,
    };
    let headings = data_table.headings.iter().map(|heading| escape(&heading.label)).collect();
    let rules = data_table
        .headings
        .iter()
        .map(|heading| if heading.is_numeric { "--:" } else { "---" }.into())
        .collect();
    let rows = data_table.rows.iter().map(|row| row.iter().map(cell).collect());
    [headings, rules].into_iter().chain(rows).map(line).collect()
}

/// Formats a `tabular` environment that requires the booktabs package.
pub fn format_latex(data_table: &DataTable) -> String {
    let escape = |text: &str| {
        replace_chars(text, |character| {
            Some(match character {
                '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{character}"),
                // After `\\`, LaTeX would parse these as its optional arguments.
                '[' | '*' => format!("{{{character}}}"),
                _ => LATEX_REPLACEMENTS.iter().find(|replacement| replacement.0 == character)?.1.into(),
            })
        })
    };
    let cell = |cell: &Cell| match escape(&cell.format_full_text()) {
        text if cell.is_strong => format!("\\textbf{{{text}}}"),
        text => text,
    };
    format!(
        "\\begin{{tabular}}{{{}}}\n\\toprule\n{} \\\\\n\\midrule\n{}\\bottomrule\n\\end{{tabular}}\n",
        data_table
            .headings
            .iter()
            .map(|heading| if heading.is_numeric { 'r' } else { 'l' })
            .collect::<String>(),
        data_table.headings.iter().map(|heading| escape(&heading.label)).join(" & "),
        data_table.rows.iter().map(|row| row.iter().map(cell).join(" & ") + " \\\\\n").collect::<String>(),
    )
}

const LATEX_REPLACEMENTS: [(char, &str); 14] = [
    ('\\', r"\textbackslash{}"),
    ('~', r"\textasciitilde{}"),
    ('^', r"\textasciicircum{}"),
    ('<', "$<$"),
    ('>', "$>$"),
    ('|', "$|$"),
    ('−', "$-$"),
    ('±', r"$\pm$"),
    ('×', r"$\times$"),
    ('≤', r"$\le$"),
    ('≥', r"$\ge$"),
    ('→', r"$\to$"),
    ('²', "$^2$"),
    ('✓', r"$\surd$"),
];

fn replace_chars(text: &str, replacement: impl Fn(char) -> Option<String>) -> String {
    crate::strip_control_chars(text)
        .chars()
        .map(|character| replacement(character).unwrap_or(character.into()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Heading;

    fn build_special_character_table() -> DataTable {
        DataTable::from_columns(vec![
            (Heading::text("Model"), vec![Cell::text("[a](b) | <i>\n\\input{x}_1")]),
            (Heading::number("R², %"), vec![Cell::number(Some(-0.5), |_| "−50%".into()).with_emphasis(true)]),
        ])
    }

    #[test]
    fn markdown_escapes_special_characters() {
        let row = r"| \[a\](b) \| \<i\> \\input{x}\_1 | **−50%** |";
        assert_eq!(
            format_markdown(&build_special_character_table()),
            format!("| Model | R², % |\n| --- | --: |\n{row}\n")
        );
    }

    #[test]
    fn latex_escapes_special_characters() {
        let text = format_latex(&build_special_character_table());
        assert!(text.starts_with("\\begin{tabular}{lr}\n\\toprule\nModel & R$^2$, \\% \\\\"));
        assert!(text.contains(r"{[}a](b) $|$ $<$i$>$ \textbackslash{}input\{x\}\_1 & \textbf{$-$50\%} \\"));
    }
}
