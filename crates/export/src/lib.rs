//! Exports a study as an R or Python script.
//!
//! Each language has a library of short functions, written in that language. A script consists of the library
//! functions that it needs, followed by the calls that run the study.

mod features;
mod folds;
mod language;
mod library;
mod model_context;
mod python;
mod r;
mod requirements;
mod rows;
mod scoring;
mod script_builder;

use holdout_protocol::BundleRequest;
use holdout_spec::{Results, Status, StepKind};
use holdout_study::ExperimentPlan;
use holdout_table::Table;
use itertools::Itertools;

use self::model_context::ModelContext;
use self::script_builder::ScriptBuilder;

pub use self::language::Language;

/// A study, its data, and its results if they are up to date.
#[derive(Clone, Copy)]
pub struct Export<'a> {
    pub study: &'a ExperimentPlan,
    pub table: &'a Table,
    pub results: Option<&'a Results>,
}

impl Export<'_> {
    pub fn build_script(self, language: Language) -> String {
        let mut script = ScriptBuilder::new(language);
        rows::write_data(self, &mut script);
        script.write_heading("Features and target");
        features::write_features(self, &mut script);
        rows::write_target(self.study, &mut script);
        folds::write_folds(self.study, &mut script);
        scoring::write_metrics(self.study, &mut script);
        self.write_models(&mut script);
        scoring::write_results(self.study, &mut script);

        let limitations =
            script.limitations.iter().unique().map(|limitation| format!("# - {limitation}\n")).join("");
        let limitations = if limitations.is_empty() {
            limitations
        } else {
            format!("#\n# What it cannot reproduce:\n{limitations}")
        };
        format!(
            "# A study from Holdout. Install its packages and run it in the directory that holds data.csv:\n#   {}\n#   {}\n# Its title is {}.\n{limitations}\n{}{}",
            language.install_command(),
            language.command(),
            language.quote_string(&self.study.experiment.title),
            library::format_dependencies(&script.body, language),
            script.body,
        )
    }

    /// Packs both scripts with the files that they read.
    pub fn build_bundle(self) -> BundleRequest {
        let models = self.study.experiment.models.iter().map(|entry| {
            let results = self.results.and_then(|results| results.models.get(&entry.name));
            (entry.name.clone(), results.map(|model| model.predictions.clone()).unwrap_or_default())
        });
        let steps = self.study.candidates.iter().flat_map(|candidates| &candidates[0].workflow.recipe);
        let holidays = steps.flat_map(|step| match &step.action {
            StepKind::Holiday { holidays } => holidays.as_slice(),
            _ => &[],
        });
        let build_files = |language: Language| {
            let script = self.build_script(language);
            let requirements = requirements::format_requirements(&script, language);
            [(language.file_name().into(), script), (language.requirements_file_name().into(), requirements)]
        };
        BundleRequest {
            dataset: self.study.dataset.clone(),
            is_derived: !rows::can_derive_columns(self.study),
            uses_forward_fill: features::uses_forward_fill(self.study),
            precomputed_features: features::list_precomputed_features(self),
            holidays: holidays.unique().cloned().collect(),
            folds: folds::list_explicit_folds(self.study),
            predictions: models.collect(),
            text_files: Language::ALL.into_iter().flat_map(build_files).collect(),
        }
    }

    fn write_models(self, script: &mut ScriptBuilder) {
        let (entries, language) = (&self.study.experiment.models, script.language);
        script.write_heading("Models");
        for (index, entry) in entries.iter().enumerate().sorted_by_key(|(_, model)| model.is_combination()) {
            let name = language.quote_string(&entry.name);
            let results = self.results.and_then(|results| results.models.get(&entry.name));
            if results.is_some_and(|model| model.status == Status::Failed) {
                script.limitations.push(format!("{name} is left out: it failed in Holdout."));
                continue;
            }
            let mut context = ModelContext::new(self, index, language);
            let code = match language {
                Language::R => r::write_model(&mut context, script),
                Language::Python => python::write_model(&mut context, script),
            };
            let Some(code) = code else {
                script
                    .limitations
                    .push(format!("{name} is left out: the script has no equivalent of this model."));
                continue;
            };
            script.write_line(code + "\n");
            script
                .limitations
                .extend(context.limitations.iter().map(|limitation| format!("{name}: {limitation}.")));
            script.models.push(entry.name.clone());
        }
    }
}
