//! Runs the Data step's queries. An error is accepted only where the table gives a reason for it.

use holdout_authoring::TableSpec;
use holdout_protocol::explore::{ExploreQuery, ExploreRequest, ExploreResult};
use holdout_report::explore::build_cards;
use holdout_spec::ExperimentJson;
use holdout_table::ColumnKind;
use holdout_table::explore::MAX_CLASSES;

use super::harness::{THEME, TestHarness, render_cards};
use super::random::TestRng;

impl TestHarness {
    /// Runs every query on random columns of the table that `document` prepares.
    pub fn explore(&self, rng: &mut TestRng, document: &ExperimentJson) {
        let table_spec = TableSpec::from_document(0, document, false);
        let run_query = |query| {
            self.run_request(ExploreRequest { table_spec: table_spec.clone(), query })
                .inspect(|result| render_cards(build_cards(result, THEME)))
        };
        let overview = match run_query(ExploreQuery::Overview) {
            Ok(ExploreResult::Overview(overview)) => overview,
            Ok(other) => panic!("expected an overview, got {other:?}"),
            Err(error) => {
                assert!(
                    self.plan_experiment(document).is_err(),
                    "a usable table cannot be explored: {error}"
                );
                return;
            }
        };
        let [column, other] = [(); 2].map(|()| rng.choose(&overview.columns));
        let name = || column.name.clone();
        let is_numeric = matches!(column.summary.kind, ColumnKind::Number | ColumnKind::Boolean);
        let non_numeric_error = (!is_numeric).then_some("is not numeric");
        let class_error = (column.summary.distinct > MAX_CLASSES).then_some("too many to treat as classes");
        let cases = [
            (ExploreQuery::Cells { rows: 0..30, columns: 0..5 }, None),
            (ExploreQuery::Distribution(name()), None),
            (ExploreQuery::Scatter(name(), other.name), None),
            (ExploreQuery::OverTime(name()), non_numeric_error),
            (ExploreQuery::Correlations(name()), non_numeric_error),
            (ExploreQuery::ClassMeans(name()), class_error),
        ];
        for (query, expected_error) in cases {
            match (run_query(query.clone()).err(), expected_error) {
                (None, None) => {}
                (Some(error), Some(expected)) if error.message.contains(expected) => {}
                (actual, expected) => panic!("{query:?}: expected the error {expected:?}, got {actual:?}"),
            }
        }
    }
}
