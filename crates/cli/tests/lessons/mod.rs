mod claims;
mod demonstrations;
mod submissions;
mod text;
mod user_files;

/// Whether the lesson step that runs `document` needs Chronos-2's weights.
fn needs_weights(document: &holdout_spec::ExperimentJson) -> bool {
    document.0["models"].as_array().into_iter().flatten().any(|model| model["model"] == "chronos")
}
