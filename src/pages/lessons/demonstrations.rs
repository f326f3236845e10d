use gloo::timers::future::TimeoutFuture;
use holdout_report::lesson::{FalseWinners, TrainingStep};
use holdout_workspace::TaskHandle;
use leptos::prelude::*;

use crate::components::card::Cards;
use crate::components::switch::Switch;
use crate::components::theme::use_theme;
use crate::context::{use_editor, use_runner};

#[component]
pub fn FalseWinnersView() -> impl IntoView {
    let (simulation, theme) = (RwSignal::new(FalseWinners::default()), use_theme());
    let local_state = use_runner().local_state;
    let study = local_state.create_signal::<usize>("false_winners/study");
    let chosen_count = local_state.create_signal::<Option<usize>>("false_winners/model_count");
    let models = Signal::derive(move || chosen_count.get().unwrap_or(20));
    // Simulates 20 studies at a time, and yields to the event loop between batches.
    Effect::new(move |_| {
        TaskHandle::spawn(async move {
            let mut simulated = FalseWinners::default();
            while simulated.study_count() < FalseWinners::STUDY_COUNT {
                (0..20).for_each(|_| simulated.add_study());
                TimeoutFuture::new(0).await;
            }
            simulation.try_set(simulated);
        })
    });
    let slide = move |event| chosen_count.set(event_target_value(&event).parse().ok());
    view! {
        <div class="row controls">
            <div class="knob">
                <div class="label"><label for="models-tried">"Models tested"</label><output>{move || models.get()}</output></div>
                <input id="models-tried" type="range" min="1" max=FalseWinners::MAX_MODELS prop:value=move || models.get() on:input=slide />
            </div>
            <button on:click=move |_| *study.write() += 1>"Simulate another study"</button>
        </div>
        <Cards cards=Signal::derive(move || simulation.read().build_cards(study.get(), models.get(), theme.get())) />
    }
}

#[component]
pub fn TrainingStepView() -> impl IntoView {
    let editor = use_editor();
    let theme = use_theme();
    let untrained = Memo::new(move |_| editor.plan.read().as_deref().map(TrainingStep::from_plan));
    let local_state = use_runner().local_state;
    let chosen_rate = local_state.create_signal::<Option<f64>>("training_step/rate");
    let rate = Signal::derive(move || chosen_rate.get().unwrap_or(0.1));
    // The learning rate of each step that has been taken.
    let step_rates = local_state.create_signal::<Vec<f64>>("training_step/step_rates");
    let network = Memo::new(move |_| {
        let mut network = untrained.get()?;
        step_rates.read().iter().for_each(|&rate| network.apply_step(rate));
        Some(network)
    });
    let take_steps =
        move |count: usize| step_rates.write().extend(std::iter::repeat_n(rate.get_untracked(), count));
    let rates = [0.01, 0.1, 0.3, 1.5].map(|rate: f64| (rate, rate.to_string())).to_vec();
    let cards = move || {
        network
            .read()
            .as_ref()
            .map(|network| network.build_cards(rate.get(), theme.get()))
            .unwrap_or_default()
    };
    view! {
        <div class="row controls">
            <button class="primary" on:click=move |_| take_steps(1)>"Take 1 step"</button>
            <button on:click=move |_| take_steps(25)>"Take 25 steps"</button>
            <button on:click=move |_| step_rates.write().clear()>"Start over"</button>
            <span>"Learning rate"</span>
            <Switch label="Learning rate" options=rates value=rate pick=move |picked| chosen_rate.set(Some(picked)) />
        </div>
        <Cards cards=Signal::derive(cards) />
    }
}
