//! Does everything that the page does with a file and an experiment, and checks the invariants that hold for any
//! input.

use std::fmt::Debug;
use std::sync::Arc;

use futures::executor::block_on;
use holdout_codec::{decode, encode};
use holdout_evaluation::add_significance_tests;
use holdout_executor::TaskExecutor;
use holdout_export::Export;
use holdout_features::convert_read_error;
use holdout_protocol::{AnyRequest, Request};
use holdout_report::export::{self, Report};
use holdout_report::{Card, SplitDiagram, Theme, VIEWS, ViewContext, grids, previews};
use holdout_scheduler::{Cache, Scheduler};
use holdout_spec::{Diagnostic, ExperimentJson, Results, Status};
use holdout_study::{DeviceChoice, ExperimentPlan};
use holdout_table::{ParsedTable, ReadOptions};
use itertools::Itertools;

pub const THEME: Theme = Theme::LIGHT;

pub struct TestHarness {
    pub file: Vec<u8>,
    pub reading: ParsedTable,
    pub executor: TaskExecutor,
}

/// Asserts that the `Debug` text of `value` contains neither `NaN` nor `inf`.
#[track_caller]
pub fn assert_finite(value: &impl Debug) {
    let text = format!("{value:?}");
    let words = text.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    let mut before = [""; 6];
    for word in words {
        assert!(word != "NaN" && word != "inf", "{word} after: {}", before.join(" "));
        before.rotate_left(1);
        before[5] = word;
    }
}

#[track_caller]
pub fn assert_well_formed(diagnostic: &Diagnostic) {
    assert!(diagnostic.message.ends_with(['.', '?']), "the message is not a sentence: {diagnostic}");
    assert_finite(&diagnostic.message);
}

#[track_caller]
pub fn render_cards(cards: impl IntoIterator<Item = Card>) {
    for card in cards {
        let listing = card.to_table();
        let cells = listing.rows.iter().flatten().map(|cell| (&cell.text, &cell.annotation)).collect_vec();
        assert_finite(&(&card.title, &card.caption, cells));
        drop((
            export::format_latex(&listing),
            export::format_delimited(&export::convert_table(&listing), b','),
        ));
    }
}

impl TestHarness {
    pub fn new(file: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<Self, Diagnostic> {
        let (file, mut executor) = (file.into(), TaskExecutor::default());
        let reading = holdout_table::read_table(&file, options, &mut |_| {});
        let reading = reading.map_err(|error| convert_read_error(error, "data.read", "data.source"))?;
        executor.load_table(0, Arc::new(reading.table.clone()));
        Ok(Self { file, reading, executor })
    }

    /// Runs `request`, passing it and its response through the worker encoding.
    pub fn run_request<R: Request>(&self, request: R) -> Result<R::Response, Diagnostic> {
        let request: AnyRequest = decode(&encode(&request.into())).unwrap();
        let response = block_on(self.executor.run_any(&request, &crate::common::TestHost))
            .inspect_err(assert_well_formed)?;
        Ok(R::decode_response(&response).unwrap())
    }

    pub fn plan_experiment(&self, document: &ExperimentJson) -> Result<Arc<ExperimentPlan>, Diagnostic> {
        let experiment = document.validate().map_err(|mut problems| problems.remove(0));
        experiment
            .and_then(|experiment| block_on(self.executor.plan_experiment(experiment, 0)))
            .map(Arc::new)
            .inspect_err(assert_well_formed)
    }

    pub fn run_experiment(&self, study: &Arc<ExperimentPlan>) -> Result<Results, Diagnostic> {
        let (mut scheduler, mut cache) =
            (Scheduler::new(study.clone(), &[], DeviceChoice::Cpu, None), Cache::default());
        for done in 0.. {
            let Some((task_id, task)) = scheduler.next_task(&cache) else { break };
            scheduler.record_outcome(task_id, self.run_request(task)?, &mut cache);
            if done == 1 {
                self.render_views(&scheduler.build_results());
            }
        }
        assert!(scheduler.is_finished(), "the scheduler is unfinished but has no task");
        let mut results = scheduler.build_results();
        block_on(add_significance_tests(&mut results, async |task| Some(task.run_tests())));
        assert_finite(&results);
        for (name, model) in &results.models {
            let is_explained =
                results.notes.iter().any(|note| note.contains(&format!("{name}: it could not")));
            assert!(model.status == Status::Done || is_explained, "{name} failed without a note");
        }
        Ok(results)
    }

    /// Renders what the page's steps show before anything is fitted.
    pub fn render_steps(&self, study: &ExperimentPlan) {
        render_cards([previews::build_target_card(study, THEME), previews::build_workload_card(study)]);
        render_cards(holdout_report::build_fold_cards(study, THEME));
        render_cards(SplitDiagram::new(study).and_then(|_| holdout_report::build_fold_rows_card(study, 0)));
        render_cards(
            (0..study.candidates.len()).filter_map(|model| grids::build_candidate_card(study, model, THEME)),
        );
        if let Some(Ok(stages)) = study.create_shared_preview_request().map(|task| self.run_request(task)) {
            assert_finite(&stages.iter().map(|preview| (&preview.summary, &preview.learned)).collect_vec());
        }
    }

    fn render_views(&self, results: &Results) {
        assert_finite(&holdout_report::format_results(results));
        for view in VIEWS.iter().filter(|view| (view.applies)(results)) {
            let supported =
                results.models.iter().filter(|entry| view.supports_model.is_some_and(|suits| suits(entry.1)));
            for focus in supported.map(|entry| Some(entry.0.as_str())).chain([None]) {
                let table = Some(&self.reading.table);
                render_cards((view.build_cards)(&ViewContext {
                    focus,
                    table,
                    ..ViewContext::new(results, THEME)
                }));
            }
        }
    }

    pub fn render_results(&self, document: &ExperimentJson, study: &ExperimentPlan, results: &Results) {
        self.render_views(results);
        let horizons =
            results.horizons.keys().filter_map(|horizon| results.select_horizon(horizon.parse().unwrap()));
        horizons.for_each(|results| self.render_views(&results));
        assert!(Report::new(document, study, results, &[]).render_html(&[]).ends_with("</html>\n"));
        let bundle = Export { study, table: &self.reading.table, results: Some(results) }.build_bundle();
        self.run_request(bundle).unwrap();
        assert_round_trips(results);
    }
}

/// Compares debug forms, which also show a field that serialisation drops.
fn assert_round_trips(results: &Results) {
    /// These two fields of a tuned dimension serve only the planning of a run.
    fn clear_unstored_fields(results: &mut Results) {
        for dimension in results.models.values_mut().flat_map(|model| &mut model.tuned) {
            (dimension.path, dimension.ends_at_features) = Default::default();
        }
        results.horizons.values_mut().for_each(clear_unstored_fields);
    }
    let mut expected = results.clone();
    clear_unstored_fields(&mut expected);
    let decoded: Results = decode(&encode(results)).unwrap();
    assert_eq!(format!("{decoded:?}"), format!("{expected:?}"));
}
