use holdout_report::ViewId;
use leptos::prelude::*;

/// A popover with the rarely used controls of `view`, so that the others fit in one row.
#[component]
pub fn OptionsMenu(view: ViewId, children: Children) -> impl IntoView {
    let id = format!("{}-options", view.name());
    view! {
        <button class="menu-button view-options" popovertarget=id.clone()>"Options"</button>
        <div class="card popover menu" id=id popover="auto">{children()}</div>
    }
}
