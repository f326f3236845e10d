/// The colour-blind-safe Okabe-Ito palette without its yellow, followed by three additional colours.
pub(crate) const COLOURS: [&str; 9] =
    ["#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00", "#56b4e9", "#8c6bb1", "#a6761d", "#7a9a01"];
pub(crate) const GREYS: [&str; 3] = ["#a3aab6", "#6b7484", "#8a929f"];

/// Returns the colour of model `name` from its index among the non-baseline `models`. Baselines are grey.
pub fn get_model_colour<'a>(
    name: &str,
    models: impl Iterator<Item = &'a String>,
    baselines: &[String],
) -> &'static str {
    match baselines.iter().position(|baseline| baseline == name) {
        Some(position) => GREYS[position % GREYS.len()],
        None => {
            let position = models.filter(|model| !baselines.contains(model)).position(|model| model == name);
            COLOURS[position.unwrap_or(0) % COLOURS.len()]
        }
    }
}

/// Moves the `#rrggbb` `colour` towards `other` by `fraction`.
pub(crate) fn blend_colours(colour: &str, other: &str, fraction: f64) -> String {
    let parse_channels =
        |hex: &str| u32::from_str_radix(hex.trim_start_matches('#'), 16).unwrap_or(0).to_be_bytes();
    let (from, to) = (parse_channels(colour), parse_channels(other));
    let [red, green, blue] = [1, 2, 3]
        .map(|index| (f64::from(from[index]) * (1.0 - fraction) + f64::from(to[index]) * fraction) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Theme {
    pub(crate) foreground: &'static str,
    pub(crate) muted: &'static str,
    pub(crate) grid: &'static str,
    pub(crate) accent: &'static str,
    pub(crate) surface: &'static str,
}

impl Theme {
    pub const LIGHT: Self = Self {
        foreground: "#1b2230",
        muted: "#5a6375",
        grid: "#ebecef",
        accent: "#1f5fbf",
        surface: "#ffffff",
    };
    pub const DARK: Self = Self {
        foreground: "#e9ecf2",
        muted: "#a2abbb",
        grid: "#2b3240",
        accent: "#7fb0ff",
        surface: "#1a1f29",
    };
}
