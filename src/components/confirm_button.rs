use leptos::prelude::*;

/// A button for an irreversible action. The first click reveals the button that runs `on_confirm`.
#[component]
pub fn ConfirmButton(
    label: &'static str,
    confirm_label: &'static str,
    #[prop(into)] on_confirm: Callback<()>,
) -> impl IntoView {
    let is_confirming = RwSignal::new(false);
    let confirm = move |_| {
        is_confirming.set(false);
        on_confirm.run(());
    };
    view! {
        <button class="primary" hidden=move || !is_confirming.get() on:click=confirm>{confirm_label}</button>
        <button class="quiet" on:click=move |_| is_confirming.set(!is_confirming.get())>{move || if is_confirming.get() { "Cancel" } else { label }}</button>
    }
}
