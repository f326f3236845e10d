//! `holdout compare`

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use holdout_authoring::{ComparisonOptions, create_comparison_experiment, is_pivoted_by_horizon};
use holdout_spec::{Diagnostic, JsonPath};
use holdout_table::{ReadOptions, Shape, TimeOptions};
use serde_json::json;

use crate::overrides::{Overrides, append_set_hint, print_assumptions};
use crate::{RunOptions, format_json, input, print_notes, runner};

#[derive(clap::Args)]
pub struct CompareCommand {
    /// A data file with the actual values and a column for each forecast
    file: PathBuf,
    /// The column of the actual values [default: the one with a name such as actual]
    #[arg(long, value_name = "COLUMN")]
    actual: Option<String>,
    /// The forecast that the others are tested against [default: the one with a name such as naive]
    #[arg(long, value_name = "COLUMN")]
    baseline: Option<String>,
    /// How many periods ahead the forecasts were made [default: the file's horizon column, or 1]
    #[arg(long)]
    horizon: Option<usize>,
    /// Compare all the forecasts on the rows that they have in common, however few there are
    #[arg(long)]
    common_rows: bool,
    /// Print the experiment instead of running it
    #[arg(long)]
    experiment: bool,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    options: RunOptions,
}

impl CompareCommand {
    pub fn execute(&self) -> Result<String> {
        let source = self.file.to_string_lossy();
        let (mut read, periods) = self.overrides.parse_options()?;
        let mut reading = input::read_table(&source, "".as_ref(), &read).map_err(append_set_hint)?;
        if read.shape.is_none() && is_pivoted_by_horizon(&reading) {
            read.shape = Some(Shape::Plain);
            reading = input::read_table(&source, "".as_ref(), &read).map_err(append_set_hint)?;
        }
        let options = ComparisonOptions { actual: self.actual.clone(), horizon: self.horizon };
        let mut document = create_comparison_experiment(&source, &reading, &options).map_err(name_option)?;
        let settings = [
            ("data.read", (read != ReadOptions::default()).then(|| json!(read))),
            ("data.periods", (periods != TimeOptions::default()).then(|| json!(periods))),
            ("compare.baselines", self.baseline.as_ref().map(|name| json!([name]))),
            ("compare.common_rows", self.common_rows.then_some(json!(true))),
        ];
        for (keys, value) in settings.into_iter().filter(|(_, value)| value.is_some()) {
            document.set(&JsonPath::from_dotted(keys), value);
        }
        let experiment = document.validate().map_err(|mut diagnostics| name_option(diagnostics.remove(0)))?;
        if self.experiment {
            return Ok(document.to_json());
        }
        let executor = runner::create_executor(std::mem::take(&mut reading.table));
        let plan = runner::plan_experiment(experiment, &executor).map_err(append_set_hint)?;
        let results = runner::run_experiment(plan, &executor, &reading, &self.options)?;
        let actual_note = format!(
            "The actual values are read from \"{}\". To choose another column, use --actual.",
            results.target.label
        );
        print_notes(self.actual.is_none().then_some(&actual_note).into_iter().chain(&results.notes));
        print_assumptions(&results.assumptions, true);
        match self.options.json {
            true => format_json(&results.without_in_sample_predictions()),
            false => Ok(holdout_report::format_results(&results)),
        }
    }
}

/// Replaces the path of `diagnostic` with the option that sets it, if there is one.
fn name_option(diagnostic: Diagnostic) -> anyhow::Error {
    let option = match &*diagnostic.path.to_string() {
        ComparisonOptions::ACTUAL_PATH => "--actual",
        ComparisonOptions::HORIZON_PATH => "--horizon",
        "compare.baselines" => "--baseline",
        _ => return diagnostic.into(),
    };
    let diagnostic = Diagnostic { path: JsonPath::default(), ..diagnostic };
    match diagnostic.choices.is_empty() {
        true => anyhow!("{option}: {diagnostic}"),
        false => anyhow!("{diagnostic} Choose one with {option}."),
    }
}
