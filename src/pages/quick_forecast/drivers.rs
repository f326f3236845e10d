//! "What drives it", from which the scenario editor opens.

use holdout_report::quick::{self, Driver};
use leptos::prelude::*;

use super::scenario::list_editable_columns;
use crate::context::use_forecaster;

#[component]
pub fn DriverCard(edited_column: RwSignal<Option<String>>) -> impl IntoView {
    let forecaster = use_forecaster();
    let render_driver = move |Driver { name, effect, relative_effect, future, is_editable }: Driver| {
        let future = if is_editable {
            let (column, label) = (name.clone(), format!("{future}: edit the future values of {name}"));
            let edit = move |_| edited_column.set(Some(column.clone()));
            view! { <button class="link" aria-label=label on:click=edit>{future}" ✎"</button> }.into_any()
        } else {
            future.into_any()
        };
        view! {
            <tr>
                <td><div>{name}</div></td>
                <td class="number effect"><span>{effect}</span>" "<small>{relative_effect}</small></td>
                <td class="number">{future}</td>
            </tr>
        }
    };
    let rows = move || {
        let drivers = forecaster.results.read().as_deref().map(quick::list_drivers).unwrap_or_default();
        drivers.into_iter().map(render_driver).collect_view()
    };
    let future_heading = move || forecaster.results.read().as_deref().map(quick::format_future_heading);
    let notes = move || {
        let notes = forecaster.plan.get().into_iter().flat_map(|plan| plan.notes.clone());
        notes.map(|note| view! { <p class="caption">{note}</p> }).collect_view()
    };
    let first_column = Memo::new(move |_| list_editable_columns(forecaster).into_iter().next());
    view! {
        <section class="card drivers">
            <div class="row">
                <h2>"What drives it"</h2>
                <button class="link" hidden=move || first_column.read().is_none() on:click=move |_| edited_column.set(first_column.get())>"Try a scenario"</button>
            </div>
            <div class="listing" tabindex="0" role="region" aria-label="What drives it">
                <table>
                    <thead>
                        <tr>
                            <th scope="col">"Driver"</th>
                            <th scope="col" class="number">"Effect"</th>
                            <th scope="col" class="number">{future_heading}</th>
                        </tr>
                    </thead>
                    <tbody>{rows}</tbody>
                </table>
                {notes}
            </div>
        </section>
    }
}
