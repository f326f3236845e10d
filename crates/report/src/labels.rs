//! Escapes and truncates the text of Plotly labels.

use plotly::layout::Axis;

/// Escapes user text, because Plotly interprets HTML tags, links and `%{` templates in labels.
pub(crate) fn escape_label(text: &str) -> String {
    html_escape::encode_text(text).replace("%{", "%&#123;")
}

/// Converts an escaped label back to unformatted text.
pub(crate) fn unescape_label(label: &str) -> String {
    html_escape::decode_html_entities(&label.replace("<br>", " ")).into_owned()
}

pub(crate) fn truncate_label(name: &str) -> String {
    name.char_indices().nth(28).map_or(name.to_owned(), |(end, _)| format!("{}…", &name[..end]))
}

/// Labels the ticks 0, 1, 2… of `axis` with `names`.
pub(crate) fn label_axis<'a>(axis: Axis, names: impl ExactSizeIterator<Item = &'a String>) -> Axis {
    let positions = (0..names.len()).map(|index| index as f64).collect();
    axis.tick_values(positions).tick_text(names.map(|name| escape_label(&truncate_label(name))).collect())
}

/// Like `label_axis`, with the first name at the top.
pub(crate) fn label_axis_top_down<'a>(axis: Axis, names: impl ExactSizeIterator<Item = &'a String>) -> Axis {
    let range = vec![names.len() as f64 - 0.5, -0.5];
    label_axis(axis, names).range(range).fixed_range(true)
}
