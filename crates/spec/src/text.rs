//! Text formatting that messages, notes and views share.

pub use holdout_table::text::{format_list, format_thousands, pluralize};

/// The known name that is most similar to `name`, with its Jaro-Winkler similarity from 0 to 1.
pub fn find_nearest_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, f64)> {
    let name = name.to_lowercase();
    known
        .into_iter()
        .map(|other| (other, strsim::jaro_winkler(&name, &other.to_lowercase())))
        .min_by(|a, b| b.1.total_cmp(&a.1))
}

/// `There is no column "gpd". Did you mean "gdp"?`
pub fn format_unknown_name<'a>(noun: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let advice = match find_nearest_name(name, known.iter().copied()) {
        Some((other, similarity)) if similarity > 0.8 => format!(" Did you mean \"{other}\"?"),
        Some((other, _)) if known.len() > 7 => format!(" The closest match is \"{other}\"."),
        Some(_) => {
            format!(" The choices are {}.", format_list(known.iter().map(|other| format!("\"{other}\""))))
        }
        None => String::new(),
    };
    format!("There is no {noun} \"{name}\".{advice}")
}

pub fn capitalize(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}
