//! Post-processes every figure: traces differ by more than colour, and long labels are abbreviated.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::Theme;
use crate::colour::{COLOURS, GREYS};
use crate::labels::{escape_label, unescape_label};

/// One marker symbol per colour, so that a model has the same symbol in every chart.
const SHAPES: [&str; COLOURS.len()] =
    ["circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "star", "x", "hourglass"];
const HATCHES: [&str; 7] = ["", "/", ".", "x", "-", "|", "+"];

pub(crate) fn apply_accessibility(figure: &mut Value) {
    for (axis, max_length) in [("xaxis", 64), ("yaxis", 44)] {
        if let Some(title) = figure["layout"][axis].get_mut("title") {
            title["standoff"] = 10.into();
            title["text"] = abbreviate_label(&title["text"], max_length);
        }
    }
    let Some(traces) = figure["data"].as_array_mut() else { return };
    traces.iter_mut().for_each(set_bar_text_contrast);
    let mut named = traces.iter_mut().filter(|trace| is_named(trace)).collect_vec();
    for trace in &mut named {
        // `meta` keeps the full name for the figure's data table.
        trace["meta"] = trace["name"].clone();
        trace["name"] = abbreviate_label(&trace["meta"], 28);
    }
    let styles = named.iter().map(|trace| build_style_key(trace)).collect_vec();
    let mut used_markers = Vec::new();
    for (trace, style) in named.into_iter().zip(&styles) {
        if styles.iter().filter(|other| *other == style).count() > 1 {
            let mark = assign_marker(trace, |mark| !used_markers.contains(&(style, mark)));
            used_markers.push((style, mark));
        }
    }
}

/// Sets the label colour inside bars, because Plotly uses white on colours that are too light for it.
fn set_bar_text_contrast(trace: &mut Value) {
    const DARK: [&str; 3] = [COLOURS[0], GREYS[1], Theme::LIGHT.accent];
    if let Some(colours) = trace["marker"]["color"].as_array().filter(|_| trace["type"] == "bar") {
        let text_colour = |colour: &Value| {
            if DARK.iter().any(|dark_colour| colour == dark_colour) { "#ffffff" } else { "#000000" }
        };
        trace["insidetextfont"] = json!({"color": colours.iter().map(text_colour).collect::<Value>()});
    }
}

/// Whether `trace` has a legend entry and no fill. Filled bands are distinguished by their nesting.
fn is_named(trace: &Value) -> bool {
    trace["name"].is_string() && trace["showlegend"] != false && trace["fill"].is_null()
}

/// Returns a key made of the trace's visual attributes other than colour.
fn build_style_key(trace: &Value) -> String {
    let (line, marker) = (&trace["line"], &trace["marker"]);
    json!([trace["type"], trace["mode"], line["dash"], line["width"], marker["symbol"]]).to_string()
}

/// Assigns `trace` a symbol or hatch pattern whose index satisfies `is_free`, and returns that index.
fn assign_marker(trace: &mut Value, is_free: impl Fn(usize) -> bool) -> usize {
    let free = || (0..).find(|&mark| is_free(mark)).unwrap_or(0);
    if trace["type"] == "bar" {
        let mark = free();
        trace["marker"]["pattern"] = json!({"shape": HATCHES[mark % HATCHES.len()], "size": 6});
        return mark;
    }
    let colour_index = COLOURS
        .iter()
        .position(|colour| trace["line"]["color"] == *colour || trace["marker"]["color"] == *colour);
    // Baselines and models with a reused colour get hollow symbols.
    let hollow = || (SHAPES.len()..).find(|&mark| is_free(mark)).unwrap_or(0);
    let is_line = trace["mode"] != "markers";
    let mark =
        colour_index.filter(|&mark| is_free(mark)).unwrap_or_else(|| if is_line { hollow() } else { free() });
    let filling = ["", "-open", "-open-dot"][mark / SHAPES.len() % 3];
    trace["marker"]["symbol"] = format!("{}{filling}", SHAPES[mark % SHAPES.len()]).into();
    if trace["mode"] == "lines" {
        trace["mode"] = "lines+markers".into();
        (trace["marker"]["maxdisplayed"], trace["marker"]["size"]) = (5.into(), 7.into());
    }
    mark
}

/// Shortens `label` to `max_length` characters by removing its middle, since similar names often differ at the end.
pub(crate) fn abbreviate_label(label: &Value, max_length: usize) -> Value {
    let characters = unescape_label(label.as_str().unwrap_or_default()).chars().collect_vec();
    if characters.len() <= max_length {
        return label.clone();
    }
    let end_length = (max_length / 2).min(12);
    let (start, end) =
        (&characters[..max_length - end_length - 1], &characters[characters.len() - end_length..]);
    escape_label(&format!("{}…{}", String::from_iter(start), String::from_iter(end))).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figure::FigureBuilder;
    use crate::traces::Stroke;

    #[test]
    fn twenty_lines_have_distinct_styles_and_the_table_keeps_full_names() {
        let name = |index: usize| format!("<b>{} {index}", "long ".repeat(20));
        let mut builder = FigureBuilder::new(Theme::LIGHT, "x", "y");
        (0..20).for_each(|index| {
            builder.add_line(&name(index), |x| x, &[1.0, 2.0], Stroke::solid(COLOURS[index % 9], 2.0))
        });
        let figure = builder.build();
        let json: Value = serde_json::from_str(&figure.json).unwrap();
        let traces = json["data"].as_array().unwrap();
        assert_eq!(traces.iter().map(build_style_key).unique().count(), 20);
        assert_eq!(traces[19]["name"], "&lt;b&gt;long long lo…ong long  19");
        assert_eq!(figure.to_table().rows[39][0].text, name(19));
    }
}
