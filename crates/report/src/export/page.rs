//! A report as one HTML file, without scripts or external resources.

use std::sync::Arc;

use holdout_protocol::explain::{ExplainQuery, Explanation};
use holdout_spec::schema::{FEATURES, MODELS, STEPS, UnionSchema};
use holdout_spec::text::{format_thousands, pluralize};
use holdout_spec::{Diagnostic, ExperimentJson, JsonPath, Partition, Results};
use holdout_study::ExperimentPlan;
use html_escape::{encode_double_quoted_attribute as attribute, encode_text as text};
use itertools::Itertools;

use crate::CardId;
use crate::{
    Card, Cell, Content, DataTable, Figure, Heading, Theme, VIEWS, View, ViewContext, ViewId, ViewOptions,
    explain, summaries, summarise_ended_run,
};

const MAX_ROWS: usize = 60;
/// The limit for a single-model view.
const MAX_MODELS: usize = 2;

/// The response to one of [`Report::list_explanation_queries`].
pub struct ReportExplanation<'a> {
    pub view: ViewId,
    pub model: &'a str,
    pub response: Result<Arc<Explanation>, Diagnostic>,
}

impl ReportExplanation<'_> {
    fn build_section(&self, results: &Results) -> (String, Vec<Card>) {
        let cards = match &self.response {
            Ok(explanation) => explain::build_cards(results, self.model, explanation, Theme::LIGHT),
            Err(diagnostic) => {
                vec![Card::new(
                    CardId::Notice,
                    "Not available",
                    diagnostic.message.clone(),
                    Content::Sentences(Vec::new()),
                )]
            }
        };
        (format!("{}: {}", View::from_id(self.view).label, self.model), cards)
    }
}

pub struct Report<'a> {
    results: &'a Results,
    document: &'a ExperimentJson,
    /// A lesson's questions, each with the student's answer.
    pub answers: Vec<(String, String)>,
    sections: Vec<(String, Vec<Card>)>,
}

impl<'a> Report<'a> {
    pub const IMAGE_WIDTH: usize = 880;

    /// Lists the explanations that a report of `results` includes: the view, the model and the query of each. A
    /// worker has to refit the model, so they are of the leading model only.
    pub fn list_explanation_queries(results: &Results) -> Vec<(ViewId, &str, ExplainQuery)> {
        let queries = [
            (ViewId::Importance, ExplainQuery::Importance),
            (ViewId::Dependence, ExplainQuery::Dependence(None)),
            (ViewId::Shapley, ExplainQuery::Shapley),
            (ViewId::Selection, ExplainQuery::Selection),
        ];
        let add_model = |(id, query)| {
            let view = View::from_id(id);
            let model = *list_leading_models(view, results).first()?;
            (view.applies)(results).then_some((id, model, query))
        };
        queries.into_iter().filter_map(add_model).collect()
    }

    /// `explanations` holds the responses to [`Self::list_explanation_queries`].
    pub fn new(
        document: &'a ExperimentJson,
        study: &ExperimentPlan,
        results: &'a Results,
        explanations: &[ReportExplanation],
    ) -> Self {
        let views = VIEWS.iter().filter(|view| (view.applies)(results)).flat_map(|view| {
            match explanations.iter().find(|explanation| explanation.view == view.id) {
                Some(explanation) => vec![explanation.build_section(results)],
                None => build_sections(view, results),
            }
        });
        let sections = [("Method".into(), build_method_cards(document, study))].into_iter().chain(views);
        Self { results, document, answers: Vec::new(), sections: sections.collect() }
    }

    /// Returns the figures that the caller must render for [`Self::render_html`].
    pub fn iter_figures(&self) -> impl Iterator<Item = &Figure> {
        self.sections.iter().flat_map(|section| &section.1).filter_map(|card| card.as_figure())
    }

    /// Renders the report. `images` has one SVG for each figure, in the order of [`Self::iter_figures`].
    pub fn render_html(&self, images: &[String]) -> String {
        let (mut images, summary) = (images.iter(), summarise_ended_run(self.results));
        let mut body = String::new();
        if !self.answers.is_empty() {
            body += "<h2>Answers</h2>\n";
        }
        for (question, answer) in &self.answers {
            body += &format!("<h3>{}</h3>\n<p class=\"answer\">{}</p>\n", text(question), text(answer));
        }
        for (title, cards) in &self.sections {
            body += &format!("<h2>{}</h2>\n", text(title));
            body.extend(cards.iter().map(|card| render_card(card, &mut images)));
        }
        let title = text(if self.results.title.is_empty() { "Report" } else { &self.results.title });
        format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
<header><h1>{title}</h1><p><strong>{headline}.</strong><br>{detail}</p></header>
<main>
{body}<h2>The experiment</h2>
<p class="caption">To run this experiment again, save the text below as a .json file and open it in Holdout.</p>
<pre>{experiment}</pre>
</main>
<footer>Made with Holdout {version}.</footer>
</html>
"#,
            style = include_str!("page.css"),
            headline = text(&summary.headline),
            detail = text(&summary.detail),
            experiment = text(&self.document.to_json()),
            version = env!("CARGO_PKG_VERSION"),
        )
    }
}

/// Lists the models that a single-model `view` is shown for: the chosen one, and then by rank.
fn list_leading_models<'a>(view: &View, results: &'a Results) -> Vec<&'a str> {
    let leading =
        results.chosen.as_deref().into_iter().chain(results.rank_models().into_iter().map(|entry| entry.0));
    let is_supported = |name: &&str| {
        view.supports_model.zip(results.models.get(*name)).is_some_and(|(supports, model)| supports(model))
    };
    leading
        .unique()
        .filter(is_supported)
        .sorted_by_key(|name| results.is_baseline(name))
        .take(MAX_MODELS)
        .collect()
}

/// Builds one section for `view`, or one for each leading model and each held-out partition that it can show.
fn build_sections(view: &View, results: &Results) -> Vec<(String, Vec<Card>)> {
    let focuses = match view.supports_model {
        None => vec![None],
        Some(_) => list_leading_models(view, results).into_iter().map(Some).collect(),
    };
    let mut partitions = vec![(None, "")];
    if view.id.has_partitions() {
        let available = ViewOptions::list_partitions(results);
        partitions = vec![
            (Some(Partition::Test), ", on the test set"),
            (Some(Partition::Resampled), ", on the validation sets"),
        ];
        partitions.retain(|(partition, _)| partition.is_some_and(|partition| available.contains(&partition)));
    }
    let mut included: Vec<Card> = Vec::new();
    let build_section = |(focus, (partition, suffix)): (Option<&str>, (Option<Partition>, &str))| {
        let options = ViewOptions { partition, ..ViewOptions::default() };
        let mut cards =
            (view.build_cards)(&ViewContext { focus, options, ..ViewContext::new(results, Theme::LIGHT) });
        cards.retain(|card| !card.title.is_empty() && (partition.is_some() || !included.contains(card)));
        included.extend(cards.iter().cloned());
        let title = focus.map_or(view.label.into(), |name| format!("{}: {name}{suffix}", view.label));
        (!cards.is_empty()).then_some((title, cards))
    };
    focuses.into_iter().cartesian_product(partitions).filter_map(build_section).collect()
}

fn build_method_cards(document: &ExperimentJson, study: &ExperimentPlan) -> Vec<Card> {
    let data = &study.experiment.dataset.data;
    let design = vec![
        format!("Data: {}, with {}.", data.source, pluralize(study.metadata.target.len(), "usable row")),
        format!("Target: {}.", summaries::summarise_target(study)),
        format!("Split: {}.", summaries::summarise_split(study)),
        format!(
            "Models are selected by {}. The seed is {}.",
            study.experiment.metrics[0].label(),
            study.experiment.seed
        ),
    ];
    let items = |(title, key, family): (&str, &str, &UnionSchema)| {
        let items = document
            .get_items(&JsonPath::from_dotted(key))
            .iter()
            .map(|item| summaries::summarise_item(family, item));
        let rows = items.map(|(name, settings)| vec![Cell::text(name), Cell::text(settings)]).collect_vec();
        let headings =
            vec![Heading::text(holdout_spec::text::capitalize(family.noun)), Heading::text("Settings")];
        (!rows.is_empty())
            .then(|| Card::new(CardId::Design, title, "", Content::Table(DataTable { headings, rows })))
    };
    let lists =
        [("Features", "features", &FEATURES), ("Recipe", "recipe", &STEPS), ("Models", "models", &MODELS)];
    [Card::new(CardId::Design, "Design", "", Content::Sentences(design))]
        .into_iter()
        .chain(lists.into_iter().filter_map(items))
        .collect()
}

fn render_card<'a>(card: &Card, images: &mut impl Iterator<Item = &'a String>) -> String {
    let content = if let Some(figure) = card.as_figure() {
        // An SVG in an `<img>` cannot run scripts or fetch resources.
        let svg = images.next().map_or(String::new(), |svg| svg.replace('%', "%25").replace('#', "%23"));
        format!(
            "<img alt=\"{}\" src=\"data:image/svg+xml;charset=utf-8,{}\">",
            attribute(&format!("{}. {}", card.title, figure.describe_range().unwrap_or_default())),
            attribute(&svg)
        )
    } else if let Content::Table(data_table) = &card.content {
        render_table(data_table)
    } else if let Content::Sentences(sentences) = &card.content {
        format!(
            "<ul>{}</ul>",
            sentences.iter().map(|sentence| format!("<li>{}</li>", text(sentence))).join("\n")
        )
    } else if let Content::Tree(root) = &card.content {
        format!("<ul>{}</ul>", render_tree_node(root))
    } else {
        String::new()
    };
    // The report is static, so sentences about clicking and dragging are removed.
    let caption = format!("{} {}", card.caption, card.help)
        .split_inclusive(". ")
        .filter(|sentence| !sentence.starts_with("Click ") && !sentence.starts_with("Drag "))
        .join("");
    format!("<h3>{}</h3>\n<p class=\"caption\">{}</p>\n{content}\n", text(&card.title), text(&caption))
}

fn render_tree_node(node: &crate::TreeNode) -> String {
    let (condition, value, rows) =
        (text(&node.full_condition), text(&node.value), text(&node.row_count_text));
    format!(
        "<li>{condition}: <b>{value}</b> <small>{rows}</small><ul>{}</ul></li>",
        node.children.iter().map(render_tree_node).join("")
    )
}

fn render_table(data_table: &DataTable) -> String {
    let alignment_class = |heading: &Heading| if heading.is_numeric { "number" } else { "text" };
    let headings = data_table
        .headings
        .iter()
        .map(|heading| format!("<th class=\"{}\">{}</th>", alignment_class(heading), text(&heading.label)));
    let cell = |(cell, heading): (&Cell, &Heading)| {
        let (alignment, weight) = (alignment_class(heading), if cell.is_strong { " strong" } else { "" });
        format!(
            "<td class=\"{alignment}{weight}\">{} <small>{}</small></td>",
            text(&cell.text),
            text(&cell.annotation)
        )
    };
    let rows = data_table
        .rows
        .iter()
        .take(MAX_ROWS)
        .map(|row| row.iter().zip(&data_table.headings).map(cell).join(""));
    let truncation_note = match data_table.rows.len() {
        rows if rows > MAX_ROWS => {
            format!("<p><small>The first {MAX_ROWS} of {} rows.</small></p>", format_thousands(rows))
        }
        _ => String::new(),
    };
    format!(
        "<div class=\"listing\"><table><thead><tr>{}</tr></thead>\n<tbody>{}</tbody></table></div>{truncation_note}",
        headings.format(""),
        rows.map(|row| format!("<tr>{row}</tr>")).format("\n"),
    )
}
