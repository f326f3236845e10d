//! The run history, with each run's changes and scores.

use std::sync::Arc;

use holdout_report::{build_run_history_cards, describe_changes};
use holdout_workspace::RunRecord;
use itertools::Itertools;
use leptos::prelude::*;

use crate::components::card::Cards;
use crate::context::use_runner;

#[component]
pub fn Runs() -> impl IntoView {
    let runner = use_runner();
    let scores = Signal::derive(move || {
        let runs = runner.runs.get();
        let named = runs
            .iter()
            .rev()
            .map(|record| (format!("Run {}", record.number), &*record.results))
            .collect_vec();
        build_run_history_cards(&named)
    });
    let entry = move |previous: Option<&Arc<RunRecord>>, record: Arc<RunRecord>| {
        let changed = match previous {
            None => vec!["First run".to_owned()],
            Some(before) if before.file.hash() != record.file.hash() => {
                vec![format!("Different data: {}", record.file.source)]
            }
            Some(before) => describe_changes(&before.document, &record.document),
        };
        let changed = if changed.is_empty() { "Nothing changed".to_owned() } else { changed.join(" · ") };
        let (number, this_run) = (record.number, record.clone());
        let is_current =
            move || runner.selected_run.read().as_ref() == Some(&this_run) && !runner.is_outdated(&this_run);
        view! {
            <li>
                <strong>"Run "{number}</strong>
                <span>{changed}</span>
                <button aria-label=format!("Restore run {number}") disabled=is_current on:click=move |_| runner.restore_run(record.clone())>"Restore"</button>
            </li>
        }
    };
    let entries = move || {
        let runs = runner.runs.get();
        (0..runs.len())
            .rev()
            .map(|index| {
                entry(index.checked_sub(1).map(|previous_index| &runs[previous_index]), runs[index].clone())
            })
            .collect_view()
    };
    view! {
        <Cards cards=scores />
        <section class="card" hidden=move || runner.runs.read().is_empty()><h2>"What changed"</h2><ol class="runs">{entries}</ol></section>
    }
}
