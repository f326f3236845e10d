//! A page of the project's own Markdown as HTML, with the anchors that GitHub gives it.

use anyhow::{Context, Result, anyhow};
use math_core::{LatexToMathML, MathDisplay};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

pub struct Page {
    pub file: String,
    pub title: String,
    pub sections: Vec<Heading>,
    /// The destination URLs of its links.
    pub links: Vec<String>,
    pub html: String,
}

pub struct Heading {
    pub id: String,
    pub text: String,
    level: HeadingLevel,
}

impl Page {
    pub fn new(name: &str, markdown: &str) -> Result<Self> {
        let parsed: Vec<_> =
            Parser::new_ext(markdown, Options::ENABLE_MATH | Options::ENABLE_TABLES).collect();
        let (mut events, mut headings, mut links) = (Vec::new(), Vec::new(), Vec::new());
        let create_html_event = |html: &'static str| Event::Html(html.into());
        let mut is_linked = false;
        for (event_index, mut event) in parsed.iter().cloned().enumerate() {
            match &mut event {
                Event::Start(Tag::Heading { level, id, .. }) => {
                    let heading = Heading::new(*level, &parsed[event_index..], &headings);
                    *id = Some(heading.id.clone().into());
                    headings.push(heading);
                }
                Event::Start(Tag::Link { dest_url, .. }) => {
                    // The rest of the repository is not on the site.
                    is_linked = !dest_url.starts_with("../");
                    if !dest_url.contains("://") {
                        *dest_url = dest_url.replace(".md", ".html").into();
                    }
                    links.push(dest_url.to_string());
                }
                Event::InlineMath(latex) => event = render_formula(latex, MathDisplay::Inline)?,
                Event::DisplayMath(latex) => event = render_formula(latex, MathDisplay::Block)?,
                _ => {}
            }
            match event {
                Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link) if !is_linked => {}
                // The wrapper scrolls horizontally; `tabindex` lets the keyboard scroll it.
                Event::Start(Tag::Table(_) | Tag::CodeBlock(_)) => {
                    events.extend([create_html_event(r#"<div class="wide" tabindex="0">"#), event])
                }
                Event::End(TagEnd::Table | TagEnd::CodeBlock) => {
                    events.extend([event, create_html_event("</div>")])
                }
                _ => events.push(event),
            }
        }
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, events.into_iter());
        let title = headings.first().with_context(|| format!("{name}.md has no title"))?.text.clone();
        headings.retain(|heading| heading.level == HeadingLevel::H2);
        Ok(Self { file: format!("{name}.html"), title, sections: headings, links, html })
    }
}

impl Heading {
    /// `events` starts at the heading's start tag. `previous_headings` is used to make the id unique.
    fn new(level: HeadingLevel, events: &[Event], previous_headings: &[Self]) -> Self {
        let inner_events = events.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
        let text: String = inner_events
            .map(|event| match event {
                Event::Text(text) | Event::Code(text) => text.as_ref(),
                _ => "",
            })
            .collect();
        let mut slug = text.to_lowercase().replace(' ', "-");
        slug.retain(|character| character.is_alphanumeric() || "-_".contains(character));
        let (mut id, mut suffix) = (slug.clone(), 0);
        while previous_headings.iter().any(|heading| heading.id == id) {
            suffix += 1;
            id = format!("{slug}-{suffix}");
        }
        Self { id, text, level }
    }
}

fn render_formula(latex: &str, display: MathDisplay) -> Result<Event<'static>> {
    let conversion = LatexToMathML::default().convert_with_local_state(latex, display);
    let mathml =
        conversion.map_err(|error| anyhow!("The manual's formula {latex} is invalid: {error}"))?.mathml;
    Ok(Event::InlineHtml(match display {
        MathDisplay::Inline => mathml.into(),
        MathDisplay::Block => format!(r#"<span class="wide" tabindex="0">{mathml}</span>"#).into(),
    }))
}
