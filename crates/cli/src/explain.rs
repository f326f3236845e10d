//! `holdout explain`

use anyhow::{Context, Result};
use holdout_protocol::explain::{ExplainQuery, format_row_name, list_held_out_rows};
use holdout_report::explain::{build_cards, is_lasso, supports_model};
use holdout_report::{Theme, format_cards};
use holdout_spec::text::format_unknown_name;
use holdout_study::ExperimentPlan;
use serde_json::{Value, json};

use crate::evaluated_model::ModelSelection;

#[derive(clap::Args)]
pub struct ExplainCommand {
    #[command(flatten)]
    choice: ModelSelection,
    /// Which explanations to compute [default: those implied by --feature and --row; otherwise all]
    #[arg(long, value_delimiter = ',')]
    only: Vec<ExplanationKind>,
    /// The feature whose partial dependence is computed [default: the four most important]
    #[arg(long)]
    feature: Option<String>,
    /// Break down the prediction of this held-out row: its number, or its target's date such as 2024-01-01
    #[arg(long)]
    row: Option<String>,
    /// With more than two classes, the class whose probability is explained [default: the positive class]
    #[arg(long)]
    class: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ExplanationKind {
    Importance,
    Dependence,
    Shapley,
    Selection,
}

impl ExplainCommand {
    pub fn execute(&self) -> Result<String> {
        let is_suitable =
            if self.only.contains(&ExplanationKind::Selection) { is_lasso } else { supports_model };
        let evaluated = self.choice.run_experiment(is_suitable, |study| {
            self.resolve_row(study).and(self.resolve_class(study)).map(drop)
        })?;
        let (study, results) = (&evaluated.study, &evaluated.results);
        let wants_all = self.only.is_empty() && self.feature.is_none() && self.row.is_none();
        let wants = |kind| wants_all || self.only.contains(&kind);
        let has_selection = is_lasso(&results.models[&evaluated.model]) && study.folds.test.len() > 1;
        let requests = [
            wants(ExplanationKind::Importance).then_some(ExplainQuery::Importance),
            (wants(ExplanationKind::Dependence) || self.feature.is_some())
                .then(|| ExplainQuery::Dependence(self.feature.clone())),
            wants(ExplanationKind::Shapley).then_some(ExplainQuery::Shapley),
            self.resolve_row(study)?.map(ExplainQuery::Breakdown),
            (wants(ExplanationKind::Selection) && (has_selection || !wants_all))
                .then_some(ExplainQuery::Selection),
        ];
        let (mut object, mut all_cards) = (json!({"model": evaluated.model}), Vec::new());
        for request in requests.into_iter().flatten() {
            let explanation = evaluated.explain(self.resolve_class(study)?, request)?;
            all_cards.extend(build_cards(results, &evaluated.model, &explanation, Theme::LIGHT));
            if let (Value::Object(all), Value::Object(one)) = (&mut object, json!(explanation)) {
                all.extend(one);
            }
        }
        if self.choice.options.json { crate::format_json(&object) } else { Ok(format_cards(&all_cards)) }
    }

    fn resolve_row(&self, study: &ExperimentPlan) -> Result<Option<usize>> {
        let Some(requested_row) = &self.row else { return Ok(None) };
        let (rows, metadata) = (list_held_out_rows(study), &study.metadata);
        let is_requested = |&row: &usize| {
            let name = format_row_name(metadata, row);
            name.trim_start_matches("row ") == requested_row
                || name == *requested_row
                || metadata.times().get(row).is_some_and(|time| time.to_string() == *requested_row)
        };
        let format_rows =
            || holdout_spec::text::format_list(rows.iter().map(|&row| format_row_name(metadata, row)));
        let row = rows.iter().copied().find(is_requested);
        row.map(Some).with_context(|| {
            format!(
                "--row: \"{requested_row}\" is not a held-out row. The held-out rows are {}.",
                format_rows()
            )
        })
    }

    fn resolve_class(&self, study: &ExperimentPlan) -> Result<Option<usize>> {
        let Some(requested_class) = &self.class else { return Ok(None) };
        let classes = study.metadata.classes.as_ref().filter(|classes| classes.names.len() > 2);
        let names = &classes
            .context("--class: This option applies only to a target with more than two classes.")?
            .names;
        let unknown = || {
            format!(
                "--class: {}",
                format_unknown_name("class", requested_class, names.iter().map(String::as_str))
            )
        };
        names.iter().position(|name| name == requested_class).map(Some).with_context(unknown)
    }
}
