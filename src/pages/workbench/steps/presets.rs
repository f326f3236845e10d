//! One-click presets for targets and feature sets.

use holdout_authoring::{FeatureSet, SeriesInfo, TargetPreset};
use holdout_spec::JsonPath;
use holdout_workspace::Editor;
use leptos::prelude::*;

use crate::context::use_editor;

/// Calls `callback` with the series' description. Returns `None` until there is a time series plan.
fn with_series_info<T>(editor: Editor, callback: impl FnOnce(SeriesInfo) -> Option<T>) -> Option<T> {
    let (data, study) =
        (editor.table.get()?, editor.plan.get().filter(|study| !study.metadata.is_tabular())?);
    let (frequency, periods) = (study.metadata.frequency, study.metadata.series().len());
    callback(SeriesInfo { table: &data.parsed.table, frequency, periods })
}

#[component]
pub fn TargetPresets() -> impl IntoView {
    let editor = use_editor();
    let is_offered = Memo::new(move |_| with_series_info(editor, |_| Some(())).is_some());
    let button = move |preset: TargetPreset| {
        let apply = move |_| {
            with_series_info(editor, |series| {
                editor.edit_document(|document| preset.apply(document, series));
                Some(())
            });
        };
        view! { <button title=preset.get_label_and_description().1 on:click=apply>{preset.get_label_and_description().0}</button> }
    };
    view! {
        <Show when=move || is_offered.get()>
            <div class="presets" role="group" aria-label="Ready-made targets">
                <span>"If the column is a price, forecast its"</span>
                <div class="row">{TargetPreset::ALL.map(button).collect_view()}</div>
                <p class="help">"Each also sets suitable features, models and metrics. Undo restores your own."</p>
            </div>
        </Show>
    }
}

#[component]
pub fn FeatureSets() -> impl IntoView {
    let editor = use_editor();
    let is_offered = Memo::new(move |_| with_series_info(editor, |_| Some(())).is_some());
    let button = move |set: FeatureSet| {
        let features = Memo::new(move |_| {
            with_series_info(editor, |series| set.add_to_features(&editor.document.get(), series))
        });
        let add = move |_| {
            if let Some(features) = features.get_untracked() {
                editor.set_value(&JsonPath::from_dotted("features"), Some(features));
            }
        };
        view! { <button title=set.get_label_and_description().1 disabled=move || features.read().is_none() on:click=add>{set.get_label_and_description().0}</button> }
    };
    view! {
        <Show when=move || is_offered.get()>
            <div class="presets" role="group" aria-label="Ready-made sets">
                <span>"Or add a ready-made set"</span>
                <div class="row">{FeatureSet::ALL.map(button).collect_view()}</div>
            </div>
        </Show>
    }
}
