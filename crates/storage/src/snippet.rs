use html_escape::encode_double_quoted_attribute as escaped;

/// The HTML that embeds `url`. `resize_script` is the URL of the script that fits the frame to its content.
pub fn build_embed_snippet(url: &str, title: &str, resize_script: Option<&str>) -> String {
    let frame = format!(
        r#"<iframe src="{}" title="{}" width="100%" height="760" style="border: 0" loading="lazy" allow="clipboard-write" allowfullscreen></iframe>"#,
        escaped(url),
        escaped(title),
    );
    frame
        + &resize_script
            .map(|script_url| format!("\n<script src=\"{}\" async></script>", escaped(script_url)))
            .unwrap_or_default()
}
