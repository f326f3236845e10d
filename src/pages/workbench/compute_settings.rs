use holdout_spec::text::pluralize;
use holdout_study::DeviceChoice;
use holdout_workspace::MAX_WORKERS;
use leptos::prelude::*;

use crate::components::switch::Switch;
use crate::context::{use_compute, use_runner, use_weights_installer};
use crate::platform::browser::get_core_count;
use crate::platform::tab_settings::TabSetting;

/// The number of workers and the device.
#[component]
pub fn ComputeSettings() -> impl IntoView {
    let (compute, runner, installer) = (use_compute(), use_runner(), use_weights_installer());
    let devices = [(DeviceChoice::Auto, "Automatic"), (DeviceChoice::Cpu, "CPU"), (DeviceChoice::Gpu, "GPU")];
    let on_gpu = move || {
        runner
            .progress
            .get()
            .map_or(runner.device.get() == DeviceChoice::Gpu, |progress| progress.is_on_gpu())
    };
    let device_note = move || match runner.progress.get() {
        Some(progress) => Some(format!("Networks are training on {}.", progress.device?.format_device())),
        None => {
            let run = runner.selected_run.read().as_ref()?.results.run;
            run.reason.map(|_| format!("In the last run, networks trained on {}.", run.format_device()))
        }
    };
    let set_workers = move |event| {
        compute.set_worker_count(
            event_target_value(&event).parse().unwrap_or(compute.worker_count.get_untracked()),
        );
        TabSetting::WORKER_COUNT.save_value(compute.worker_count.get_untracked());
        compute.prestart_workers();
    };
    view! {
        <button class="quiet" popovertarget="machine">
            {move || format!("Compute: {}{}", if on_gpu() { "GPU + " } else { "" }, pluralize(compute.worker_count.get(), "worker"))}
        </button>
        <div class="card popover" id="machine" popover="auto">
            <div class="field">
                <label for="workers">"Workers"</label>
                <input id="workers" type="number" min="1" max=MAX_WORKERS prop:value=move || compute.worker_count.get() on:change=set_workers />
                <p class="help">"Each worker uses one of this device's "{pluralize(get_core_count(), "core")}". The number of workers does not affect the results."</p>
            </div>
            <div class="field">
                <div class="label">"Train networks on"</div>
                <Switch
                    label="Train networks on"
                    options=devices.map(|(device, label)| (device, label.to_owned())).to_vec()
                    value=runner.device
                    pick=move |device| runner.set_device(device)
                />
                <p class="help">"Automatic uses the GPU when the job is large enough to benefit from it. "{device_note}</p>
            </div>
            <button class="link" popovertarget="machine" popovertargetaction="hide" on:click=move |_| installer.open_and_focus_prompt()>"Chronos-2's weights"</button>
        </div>
    }
}
