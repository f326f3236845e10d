//! Renders untrusted Markdown with formulas as safe HTML: raw HTML is escaped, and no resource is fetched.

use html_escape::encode_double_quoted_attribute as escaped;
use math_core::{LatexToMathML, MathDisplay};
use pulldown_cmark::{CowStr, Event, HeadingLevel, Options, Parser, Tag, TagEnd, TextMergeStream};

/// The formula parser recurses for each nesting level, and the browser's stack is small.
const MAX_FORMULA_LENGTH: usize = 1000;
const MAX_FORMULA_DEPTH: i32 = 20;

pub fn render_html(markdown: &str) -> String {
    render_html_with(markdown, str::to_owned)
}

/// Renders `markdown`, applying `rewrite` to each text span outside code and formulas. Its result is escaped.
pub fn render_html_with(markdown: &str, mut rewrite: impl FnMut(&str) -> String) -> String {
    let options = Options::ENABLE_MATH | Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let (mut is_code, mut links) = (false, Vec::new());
    let markup = |html: String| Some(Event::InlineHtml(CowStr::from(html)));
    // As in Pandoc, a dollar sign before a digit does not close a formula, so "$5-$10" is text.
    let parsed = Parser::new_ext(markdown, options).into_offset_iter().map(|(event, range)| match event {
        Event::InlineMath(_)
            if markdown[range.end..].starts_with(|character: char| character.is_ascii_digit()) =>
        {
            Event::Text(markdown[range].into())
        }
        other => other,
    });
    let events = TextMergeStream::new(parsed).filter_map(|event| match event {
        Event::Text(text) if !is_code => Some(Event::Text(rewrite(&text).into())),
        Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
            is_code = matches!(event, Event::Start(_));
            Some(event)
        }
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        Event::InlineMath(latex) => markup(render_formula(&latex, MathDisplay::Inline)),
        Event::DisplayMath(latex) => markup(render_formula(&latex, MathDisplay::Block)),
        // An image becomes a link, so no request is made until it is clicked.
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            let is_web = ["https://", "http://", "#/"].iter().any(|start| dest_url.starts_with(start));
            links.push(is_web);
            markup(format!(r#"<a href="{}" target="_blank" rel="noopener noreferrer">"#, escaped(&dest_url)))
                .filter(|_| is_web)
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            markup("</a>".into()).filter(|_| links.pop() == Some(true))
        }
        // All headings become `<h2>`, below the page's own heading.
        Event::Start(Tag::Heading { .. }) => Some(Event::Start(Tag::Heading {
            level: HeadingLevel::H2,
            id: None,
            classes: Vec::new(),
            attrs: Vec::new(),
        })),
        Event::End(TagEnd::Heading(_)) => Some(Event::End(TagEnd::Heading(HeadingLevel::H2))),
        other => Some(other),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

fn render_formula(latex: &str, display: MathDisplay) -> String {
    let mut depths = latex.chars().scan(0, |depth, character| {
        *depth += i32::from(character == '{') - i32::from(character == '}');
        Some(*depth)
    });
    let typeset = if latex.len() > MAX_FORMULA_LENGTH || depths.any(|depth| depth > MAX_FORMULA_DEPTH) {
        Err(format!("The limit is {MAX_FORMULA_LENGTH} characters, in {MAX_FORMULA_DEPTH} levels of braces."))
    } else {
        // math-core 0.7 copies an operator's name into its output unescaped. `\mathrm` renders the same and is
        // escaped.
        let commands = ["\\operatornamewithlimits", "\\operatorname*", "\\operatorname"];
        let latex =
            commands.iter().fold(latex.to_owned(), |latex, command| latex.replace(command, "\\mathrm"));
        LatexToMathML::default().convert_with_local_state(&latex, display).map_err(|error| error.to_string())
    };
    match typeset {
        Ok(typeset) => typeset.mathml,
        Err(reason) => {
            format!(r#"<code>{}</code> <span class="problem">{}</span>"#, escaped(latex), escaped(&reason))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prices_are_not_parsed_as_formulas() {
        assert_eq!(render_html("$5-$10"), "<p>$5-$10</p>\n");
    }
}
