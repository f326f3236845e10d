//! Expands placeholders such as `{{models.Lasso.test.rmse}}` in a lesson's text to values from the step's run.

use holdout_spec::Results;
use holdout_spec::text::format_thousands;
use serde_json::Value;

use crate::numbers::{Format, format_p_value, format_setting};

/// The results as `holdout run --json` prints them, and the name of the `best` model.
#[derive(Debug, PartialEq)]
pub struct TemplateValues(Value);

impl TemplateValues {
    pub fn new(results: &Results) -> Self {
        let mut root = serde_json::to_value(results.without_in_sample_predictions()).unwrap_or_default();
        if let Some(root) = root.as_object_mut() {
            root.insert("best".into(), results.rank_models().first().map(|entry| entry.0).into());
        }
        Self(root)
    }

    /// Returns the value at `path`. A path with the prefix `tried.` is looked up in `tried`, the run that an answer
    /// requests.
    pub fn get_value<'a>(&'a self, tried: Option<&'a Self>, path: &str) -> Option<&'a Value> {
        match path.strip_prefix("tried.") {
            Some(path) => resolve_path(&tried?.0, path),
            None => resolve_path(&self.0, path),
        }
    }

    /// Formats `placeholder`, which is a path optionally followed by ` as ` and a style.
    pub fn format_placeholder(&self, tried: Option<&Self>, placeholder: &str) -> Option<String> {
        const STYLES: [&str; 5] = ["percent", "p", "odds", "size", "count"];
        let styled = placeholder.rsplit_once(" as ").filter(|(_, style)| STYLES.contains(style));
        let (path, style) = styled.unwrap_or((placeholder, ""));
        let value = self.get_value(tried, path.trim())?;
        let rounded = |number: f64| Format::from_values([number], 3).format_value(number);
        Some(match (style, value.as_f64()) {
            ("percent", Some(fraction)) => format!("{:.1}%", 100.0 * fraction).replace('-', "−"),
            ("p", Some(p)) => format_p_value(p),
            ("odds", Some(log_odds)) => rounded(log_odds.exp()),
            ("size", Some(number)) => rounded(number.abs()),
            ("count", None) => format_thousands(
                value.as_array().map(Vec::len).or(value.as_object().map(|object| object.len()))?,
            ),
            ("", Some(number)) if value.is_f64() => rounded(number),
            ("", _) if !value.is_object() => value
                .as_u64()
                .map_or_else(|| format_setting(value), |integer| format_thousands(integer as usize)),
            _ => return None,
        })
    }
}

/// Resolves a dotted `path` in `node`. A key can contain dots, as model and column names can.
fn resolve_path<'a>(node: &'a Value, path: &str) -> Option<&'a Value> {
    let ends = path.match_indices('.').map(|(index, _)| index).chain([path.len()]);
    ends.into_iter().find_map(|end| {
        let key = &path[..end];
        let inner = node
            .get(key)
            .or_else(|| node.get(key.parse::<usize>().ok()?))
            .filter(|child| !child.is_null())?;
        path.get(end + 1..).map_or(Some(inner), |rest| resolve_path(inner, rest))
    })
}

/// Replaces each `{{placeholder}}` in `text` with the result of `resolve`, or leaves it unchanged if that is
/// `None`.
pub fn expand_placeholders(text: &str, mut resolve: impl FnMut(&str) -> Option<String>) -> String {
    let mut segments = text.split("{{");
    let start = segments.next().unwrap_or_default().to_owned();
    segments.fold(start, |output, segment| {
        let expanded = segment
            .split_once("}}")
            .and_then(|(placeholder, rest)| Some(resolve(placeholder.trim())? + rest));
        output + &expanded.unwrap_or_else(|| format!("{{{{{segment}"))
    })
}

/// Returns the placeholders in the prose of `markdown`.
pub fn list_placeholders(markdown: &str) -> Vec<String> {
    let mut placeholders = Vec::new();
    crate::markdown::render_html_with(markdown, |prose| {
        expand_placeholders(prose, |placeholder| {
            placeholders.push(placeholder.to_owned());
            None
        })
    });
    placeholders
}
