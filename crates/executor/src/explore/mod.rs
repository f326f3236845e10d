//! Runs the Data step's queries.

mod prepared_table;
mod queries;

use std::sync::{Arc, Mutex, PoisonError};

use holdout_authoring::TableSpec;
use holdout_protocol::explore::{ExploreRequest, ExploreResult};
use holdout_spec::Diagnostic;
use holdout_table::Table;

use self::prepared_table::PreparedTable;

/// Caches the last prepared table, so that scrolling does not prepare it again.
#[derive(Default)]
pub struct Explorer(Mutex<Option<(TableSpec, Arc<PreparedTable>)>>);

impl Explorer {
    pub fn run_query(
        &self,
        table: &Arc<Table>,
        request: &ExploreRequest,
    ) -> Result<ExploreResult, Diagnostic> {
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let prepared = match latest.take().filter(|(table_spec, _)| *table_spec == request.table_spec) {
            Some((_, prepared)) => prepared,
            None => Arc::new(PreparedTable::new(table, &request.table_spec)?),
        };
        *latest = Some((request.table_spec.clone(), prepared.clone()));
        queries::run_query(&prepared, &request.query)
    }
}
