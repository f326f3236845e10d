//! The control that adds Chronos-2 to the quick forecast.

use leptos::prelude::*;

use crate::context::{use_forecaster, use_weights_installer};
use crate::platform::device_flags::DeviceFlag;

/// The ordinary forecast is shown until the weights are on the device.
#[component]
pub fn PretrainedOffer() -> impl IntoView {
    let (forecaster, installer) = (use_forecaster(), use_weights_installer());
    let is_chosen = Memo::new(move |_| forecaster.options.read().pretrained);
    let has_weights = Memo::new(move |_| installer.has_weights());
    let is_active = move || is_chosen.get() && has_weights.get() == Some(true);
    installer.refresh_status();
    // A link, or a reload during the download, has the option without the weights.
    Effect::new(move || {
        if is_chosen.get() && has_weights.get() == Some(false) {
            installer.open_prompt();
        }
    });
    let toggle_pretrained = move |_| {
        let is_enabled = !untrack(is_active);
        DeviceFlag::PRETRAINED.save_value(is_enabled);
        forecaster.update_options(|options| options.pretrained = is_enabled);
        if is_enabled && has_weights.get_untracked() != Some(true) {
            installer.start_download();
        }
    };
    let label = move || match has_weights.get() {
        _ if is_active() => "Turn off Chronos-2".into(),
        Some(true) => "Try Chronos-2".into(),
        _ => format!("Try Chronos-2 ({}, once)", installer.format_download_size()),
    };
    view! {
        <div class="pretrained-offer">
            <small hidden=is_active>"A pretrained model often does better on daily and hourly data."</small>
            <button class="link" on:click=toggle_pretrained>{label}</button>
            <button class="link" aria-label="About Chronos-2's weights" on:click=move |_| installer.open_and_focus_prompt()>"About"</button>
        </div>
    }
}
