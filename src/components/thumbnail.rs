use holdout_examples::Example;
use itertools::Itertools;
use leptos::prelude::*;

#[component]
pub fn Thumbnail(example: &'static Example) -> impl IntoView {
    let points = example.thumbnail().enumerate().map(|(x, height)| format!("{x},{}", 102 - height)).join(" ");
    view! {
        <svg viewBox=format!("0 0 {} 104", example.thumbnail().count()) preserveAspectRatio="none" aria-hidden="true">
            <polyline points=points></polyline>
        </svg>
    }
}
