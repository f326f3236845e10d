//! Formats a decision tree's nodes as text.

use holdout_spec::text::{format_thousands, pluralize};
use holdout_spec::{Branch, Condition, ValuePredicate};
use holdout_table::{DAY, Frequency, Timestamp};
use itertools::Itertools;

use crate::labels::truncate_label;
use crate::numbers::{Format, format_percent, format_trimmed};
use crate::views::ViewContext;
use crate::views::probabilities::get_class_colour;
use crate::{Content, TreeNode};

const MAX_LISTED_LEVELS: usize = 3;

type Bar = Vec<(f64, &'static str)>;

/// Builds the diagram of a tree. Each node shows its mean or its most frequent class.
pub fn build_tree_diagram(context: &ViewContext, name: &str, root: &Branch) -> Content {
    let Some(classes) = &context.results.target.classes else {
        let means = collect_node_values(root);
        let (low, high) = means.iter().copied().minmax().into_option().unwrap_or_default();
        let format = Format::from_values(means, 4);
        let length = |mean: f64| if high > low { 0.04 + 0.96 * (mean - low) / (high - low) } else { 1.0 };
        return Content::Tree(build_node(root, &|value| {
            (format.format_value(value[0]), vec![(length(value[0]), context.get_colour(name))])
        }));
    };
    Content::Tree(build_node(root, &|proportions| {
        let majority_class = proportions.iter().position_min_by(|a, b| b.total_cmp(a)).unwrap_or(0);
        let bar = proportions
            .iter()
            .enumerate()
            .map(|(class, &proportion)| (proportion, get_class_colour(class)))
            .collect();
        (
            format!(
                "{} {}",
                truncate_label(&classes.names[majority_class]),
                format_percent(proportions[majority_class])
            ),
            bar,
        )
    }))
}

/// Builds the diagram of a boosted tree. Each node shows its contribution to the prediction.
pub fn build_boosted_diagram(root: &Branch) -> Content {
    let format = Format::from_values(collect_node_values(root).into_iter().skip(1), 3);
    let signed = |value: f64| {
        Some(format.format_value(value))
            .filter(|text| text.starts_with('−'))
            .unwrap_or(format!("+{}", format.format_value(value)))
    };
    Content::Tree(build_node(root, &|value| (signed(value[0]), Vec::new())))
}

fn collect_node_values(branch: &Branch) -> Vec<f64> {
    [branch.value[0]].into_iter().chain(branch.children.iter().flat_map(collect_node_values)).collect()
}

fn build_node(branch: &Branch, format_node: &dyn Fn(&[f64]) -> (String, Bar)) -> TreeNode {
    let (value, bar) = format_node(&branch.value);
    let is_truncated = branch.children.is_empty() && branch.leaves > 1;
    let more =
        if is_truncated { format!(", in {} leaves", format_thousands(branch.leaves)) } else { String::new() };
    TreeNode {
        condition: branch
            .when
            .as_ref()
            .map_or("All rows".into(), |condition| format_condition(condition, MAX_LISTED_LEVELS)),
        full_condition: branch
            .when
            .as_ref()
            .map_or("All rows".into(), |condition| format_condition(condition, usize::MAX)),
        value,
        bar,
        row_count_text: pluralize(branch.rows, "row") + &more,
        is_leaf: branch.leaves == 1,
        children: branch.children.iter().map(|child| build_node(child, format_node)).collect(),
    }
}

fn format_condition(condition: &Condition, max_levels: usize) -> String {
    let limit = |value: f64| match condition.is_date {
        true => Frequency::Daily.format_label(Timestamp(value.floor() as i64 * DAY)),
        false => format_threshold(value),
    };
    let test = match &condition.values {
        ValuePredicate::None => return format!("{} is missing", condition.feature),
        ValuePredicate::All => "is not missing".into(),
        &ValuePredicate::AtMost(value) => format!("≤\u{a0}{}", limit(value)),
        &ValuePredicate::Above(value) => format!(">\u{a0}{}", limit(value)),
        ValuePredicate::Among(levels, level_count) => {
            match (levels.iter().take(max_levels).join(", "), level_count - levels.len().min(max_levels)) {
                (named, 0) => format!("is {named}"),
                (named, more) => format!("is {named} or {} more", format_thousands(more)),
            }
        }
    };
    format!("{} {test}{}", condition.feature, if condition.or_missing { ", or missing" } else { "" })
}

/// Formats `value` with four significant digits, or more if needed to keep a threshold such as 2007.5 from rounding
/// to an integer.
fn format_threshold(value: f64) -> String {
    let digits =
        if value.abs() >= 1000.0 && value.fract() != 0.0 { value.abs().log10() as i32 + 2 } else { 4 };
    format_trimmed(value, digits)
}
