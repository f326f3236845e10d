use std::sync::Arc;

use holdout_authoring::TableSpec;
use holdout_protocol::explore::{ExploreQuery, ExploreRequest, ExploreResult};
use holdout_spec::Diagnostic;
use leptos::prelude::*;

use crate::context::{use_editor, use_pool};

pub type QueryResponse = Option<Result<Arc<ExploreResult>, Diagnostic>>;

/// Returns the latest response to `query`. The previous response remains until the next arrives.
pub fn query_table(
    table_spec: Memo<Option<TableSpec>>,
    query: impl Fn() -> Option<ExploreQuery> + Send + Sync + 'static,
) -> ReadSignal<QueryResponse> {
    let (editor, pool) = (use_editor(), use_pool());
    let (answer, set_answer) = signal(None);
    let current = Memo::new(move |_| Some(ExploreRequest { table_spec: table_spec.get()?, query: query()? }));
    Effect::new(move || {
        let Some((task, data)) = current.get().zip(editor.table.get_untracked()) else {
            return set_answer.set(None);
        };
        leptos::task::spawn_local(async move {
            let is_current = || current.try_get_untracked().flatten().as_ref() == Some(&task);
            let Some(result) = pool.run_explore_request(task.clone(), &data, is_current).await else {
                return;
            };
            // Reports the diagnostic here, because a table without a plan is validated nowhere else.
            if let Some(diagnostic) =
                result.as_ref().err().filter(|diagnostic| !diagnostic.path.0.is_empty() && is_current())
            {
                editor.add_diagnostic(diagnostic);
            }
            set_answer.try_set(Some(result.map(Arc::new)));
        });
    });
    answer
}
