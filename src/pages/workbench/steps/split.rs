use leptos::prelude::*;

use super::preview::Preview;
use crate::components::split_preview::SplitPreview;
use crate::forms::TopLevelField;

#[component]
pub fn Split() -> impl IntoView {
    view! {
        <div class="forms">
            <section class="card"><TopLevelField key="split" /><TopLevelField key="hide_test" /></section>
            <section class="card"><TopLevelField key="resampling" /></section>
        </div>
        <Preview><SplitPreview /></Preview>
    }
}
