//! The options of the significance tests, and the results recomputed under them. No model is refitted.

use std::sync::Arc;

use holdout_evaluation::{add_missing_tests, recompute_comparisons};
use holdout_report::ViewId;
use holdout_spec::{Alternative, Compare, Loss, Results};
use leptos::prelude::*;

use crate::components::brush::Brush;
use crate::context::{use_pool, use_runner};

/// The views whose tables are restricted to the brushed period.
pub(super) const BRUSHABLE_VIEWS: [ViewId; 3] = [ViewId::Overview, ViewId::Forecasts, ViewId::Tests];

/// Compares results by pointer, because comparing their contents is slow.
#[derive(Clone)]
struct ResultsRef(Arc<Results>);

impl PartialEq for ResultsRef {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, Copy)]
pub struct ComparisonState {
    pub(super) view: ViewId,
    pub(super) alternative: RwSignal<Option<Alternative>>,
    pub(super) loss: RwSignal<Option<Loss>>,
    pub(super) level: RwSignal<Option<f64>>,
    pub(super) brush: Brush,
    original: Memo<Option<ResultsRef>>,
    pub(super) compare: Memo<Option<Compare>>,
    /// The original results and their recomputed version.
    recomputed: RwSignal<Option<(ResultsRef, Arc<Results>)>>,
}

impl ComparisonState {
    /// `results` returns the run's original results.
    pub fn new(view: ViewId, results: impl Fn() -> Option<Arc<Results>> + Send + Sync + 'static) -> Self {
        let brush = use_context::<Brush>().unwrap_or_default();
        provide_context(brush);
        // Only the view of the tests overrides these options.
        let (alternative, loss, level) = match view {
            ViewId::Tests => {
                let runner = use_runner();
                let format_key = |name| runner.format_setting_key(name, &["compare"]);
                let local_state = runner.local_state;
                (
                    local_state.create_signal(format_key("alternative")),
                    local_state.create_signal(format_key("loss")),
                    local_state.create_signal(format_key("level")),
                )
            }
            _ => (RwSignal::new(None), RwSignal::new(None), RwSignal::new(None)),
        };
        let original = Memo::new(move |_| results().map(ResultsRef));
        let compare = Memo::new(move |_| {
            let defaults = original.get()?.0.compare.clone();
            let (from, to) = brush
                .0
                .get()
                .filter(|_| BRUSHABLE_VIEWS.contains(&view))
                .unwrap_or((defaults.from, defaults.to));
            Some(Compare {
                alternative: alternative.get().unwrap_or(defaults.alternative),
                loss: loss.get().unwrap_or(defaults.loss),
                level: level.get().unwrap_or(defaults.level),
                from,
                to,
                ..defaults
            })
        });
        let this = Self {
            view,
            alternative,
            loss,
            level,
            brush,
            original,
            compare,
            recomputed: RwSignal::new(None),
        };
        this.recompute_on_change();
        this
    }

    /// Recomputes the results when the options change. At most one task is in flight, and the next uses the latest
    /// options.
    fn recompute_on_change(self) {
        let pool = use_pool();
        let is_running = use_runner().is_running;
        let (is_busy, last_inputs) = (RwSignal::new(false), StoredValue::new(None));
        Effect::new(move || {
            let (Some(original), Some(compare), false) =
                (self.original.get(), self.compare.get(), is_busy.get())
            else {
                return;
            };
            let inputs = Some((original.clone(), compare.clone(), is_running.get()));
            if last_inputs.try_update_value(|previous| std::mem::replace(previous, inputs.clone()))
                == Some(inputs)
            {
                return;
            }
            if compare == original.0.compare
                && (original.0.significance.is_some() || self.view != ViewId::Tests)
            {
                return self.recomputed.set(None);
            }
            let mut results = Results::clone(&original.0);
            recompute_comparisons(&mut results, compare);
            let has_workers = !is_running.get();
            is_busy.set(true);
            leptos::task::spawn_local(async move {
                if has_workers {
                    add_missing_tests(&mut results, &async |request| {
                        pool.run_significance_tests(request).await
                    })
                    .await;
                }
                self.recomputed.try_set(Some((original, Arc::new(results))));
                is_busy.try_set(false);
            });
        });
    }

    /// Returns the results before recomputation.
    pub(super) fn get_original_results(self) -> Option<Arc<Results>> {
        self.original.get().map(|original| original.0)
    }

    pub fn get_results(self) -> Option<Arc<Results>> {
        let original = self.original.get()?;
        Some(self.recomputed.get().filter(|pair| pair.0 == original).map_or(original.0, |pair| pair.1))
    }
}
