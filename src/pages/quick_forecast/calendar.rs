//! Public holidays and the user's own events, under "Change".

use holdout_authoring::NO_COUNTRY;
use holdout_spec::schema::{Choice, HOLIDAYS};
use holdout_spec::{DateRange, list_countries};
use itertools::Itertools;
use leptos::prelude::*;

use super::controls::OptionSelect;
use crate::context::{use_forecaster, use_session};

#[component]
pub fn CalendarSettings() -> impl IntoView {
    let forecaster = use_forecaster();
    // A region sorts after its country.
    let countries = list_countries().map(|country| {
        let name = country.format_name();
        let region_of = name.strip_prefix(country.name).and_then(|rest| rest.strip_prefix(", "));
        (
            country.code.to_owned(),
            region_of.map_or(name.clone(), |parent| format!("{parent}: {}", country.name)),
        )
    });
    let countries = countries.sorted_unstable_by(|a, b| a.1.cmp(&b.1));
    let countries = [(NO_COUNTRY.to_owned(), "None".to_owned())].into_iter().chain(countries).collect_vec();
    let country = move || {
        let planned = forecaster.plan.get().and_then(|plan| plan.country.clone());
        forecaster.options.get().country.or(planned).or(Some(NO_COUNTRY.to_owned()))
    };
    let render_holiday = move |choice: &'static Choice| {
        let toggle = move |event| {
            forecaster.update_options(|options| {
                options.holidays.retain(|name| name != choice.name);
                options.clear_future_values(choice.label);
                options.holidays.extend(event_target_checked(&event).then(|| choice.name.to_owned()));
            });
        };
        let is_on = move || forecaster.options.read().holidays.iter().any(|name| name == choice.name);
        view! { <label><input type="checkbox" prop:checked=is_on on:change=toggle />{choice.label}</label> }
    };
    view! {
        <label>
            "Public holidays"
            <OptionSelect label="Public holidays" options=countries value=Signal::derive(country) pick=|options, code| options.country = Some(code) />
        </label>
        <fieldset>
            <legend>"Other holidays that may affect the series. Only those with a clear effect are used."</legend>
            <div class="ticks">{HOLIDAYS.iter().map(render_holiday).collect_view()}</div>
        </fieldset>
        <EventForm />
    }
}

/// Adds dates to a named event, and lists those that were added.
#[component]
fn EventForm() -> impl IntoView {
    let forecaster = use_forecaster();
    let [name, first_day, last_day] = ["event/name", "event/first_day", "event/last_day"]
        .map(|key| use_session().forecast_state.create_signal::<String>(key));
    let error = RwSignal::new(None);
    let add = move |_| {
        let mut edited = forecaster.options.get();
        let outcome = edited.add_event_dates(name.read().trim(), &first_day.read(), &last_day.read());
        if outcome.is_ok() {
            forecaster.update_options(|options| *options = edited);
            // The name stays, because an event usually has several dates.
            [first_day, last_day].iter().for_each(|day| day.set(String::new()));
        }
        error.set(outcome.err());
    };
    let render_input = move |label: &'static str, kind: &'static str, text: RwSignal<String>| {
        view! { <label>{label}<input type=kind prop:value=text on:input=move |event| text.set(event_target_value(&event)) /></label> }
    };
    let render_dates = move |name: String, dates: DateRange| {
        let text = format!("{name}: {}", dates.to_string().replace("..", " to "));
        let label = format!("Remove {text}");
        let remove = move |_| forecaster.update_options(|options| options.remove_event_dates(&name, &dates));
        view! { <span class="chip">{text}<button aria-label=label on:click=remove>"×"</button></span> }
    };
    let chips = move || {
        let events = forecaster.options.get().events.into_iter();
        let chips = events.flat_map(|event| {
            event.dates.into_iter().map(move |dates| render_dates(event.name.clone(), dates))
        });
        chips.collect_view()
    };
    view! {
        <fieldset>
            <legend>"Add your own events, such as a sale or a festival. Include each event's past dates, so that its effect can be estimated."</legend>
            <div class="row event">
                {render_input("Event name", "text", name)}
                {render_input("First day", "date", first_day)}
                {render_input("Last day (optional)", "date", last_day)}
                <button on:click=add>"Add the event"</button>
            </div>
            {move || error.get().map(|text| view! { <p class="problem" role="alert">{text}</p> })}
            <div class="row">{chips}</div>
        </fieldset>
    }
}
