//! Keyboard-accessible selection of a test period, with a warning about post-hoc selection.

use holdout_evaluation::find_period_rows;
use holdout_report::summarise_results;
use leptos::prelude::*;

use super::comparison::ComparisonState;

#[component]
pub fn PeriodControls(comparison: ComparisonState) -> impl IntoView {
    let count =
        Memo::new(move |_| comparison.get_original_results().map_or(1, |results| results.test.time.len()));
    let rows = Memo::new(move |_| {
        find_period_rows(&*comparison.get_original_results()?, &comparison.compare.get()?)
    });
    let bounds =
        move || rows.get().map_or([0, count.get().saturating_sub(1)], |rows| [rows.start, rows.end - 1]);
    let date = move |row: usize| comparison.get_original_results()?.test.time.get(row).copied();
    let is_expanded = RwSignal::new(false);
    let is_open = Memo::new(move |_| is_expanded.get() || rows.read().is_some());
    let slider = move |end: usize, label: &'static str| {
        let text = move || {
            Some(comparison.get_original_results()?.target.frequency.format_label(date(bounds()[end])?.0))
        };
        let slide = move |event| {
            let Ok(row) = event_target_value(&event).parse::<usize>() else { return };
            // Moving one bound past the other moves both.
            let [first, last] = bounds();
            let (first, last) = if end == 0 { (row, last.max(row)) } else { (first.min(row), row) };
            is_expanded.set(true);
            comparison.brush.0.set(Some((date(first), date(last))));
        };
        view! {
            <label>
                <span>{label}</span>
                <input type="range" min="0" max=move || count.get().saturating_sub(1) aria-label=format!("Period {}", label.to_lowercase())
                    aria-valuetext=text prop:value=move || bounds()[end] on:input=slide />
                <b>{text}</b>
            </label>
        }
    };
    let toggle = move |_| {
        let was_open = is_open.get();
        is_expanded.set(!was_open);
        if was_open {
            comparison.brush.0.set(Some((None, None)));
        }
    };
    let warning = move || {
        let summary = summarise_results(comparison.get_results()?.period.as_ref()?);
        Some(
            view! { <p class="banner"><span><strong>{summary.headline}". "</strong>{summary.detail}</span></p> },
        )
    };
    view! {
        <button class="pick-period" aria-expanded=move || is_open.get().to_string() on:click=toggle>
            {move || if is_open.get() { "Use the whole test set" } else { "Choose a period" }}
        </button>
        <Show when=move || is_open.get()><div class="period">{slider(0, "From")}{slider(1, "To")}</div></Show>
        <div class="after-the-fact" aria-live="polite">{warning}</div>
    }
}
