use holdout_workspace::Route;
use leptos::prelude::*;

use crate::platform::browser::get_asset_url;

#[component]
pub fn Brand() -> impl IntoView {
    view! {
        <a class="brand" href=Route::Home.to_href()>
            <img src=get_asset_url("logo.svg") alt="" width="24" height="24" />
            "Holdout"
        </a>
    }
}

/// Opens the manual in a new tab, so that a run continues.
#[component]
pub fn ManualLink(
    #[prop(default = "index")] page: &'static str,
    #[prop(default = "Manual")] label: &'static str,
) -> impl IntoView {
    view! { <a class="manual" href=format!("manual/{page}.html") target="_blank" rel="noopener">{label}</a> }
}
