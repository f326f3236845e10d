use holdout_report::{Cell, DataTable, Heading, ViewOptions};
use holdout_spec::text::format_thousands;
use leptos::prelude::*;

/// The number of rows appended at a time during scrolling.
const PAGE_SIZE: usize = 60;
/// A table with more rows scrolls, and shows its row count.
const VISIBLE_ROWS: usize = 14;

/// A table that sorts by any column.
#[component]
pub fn DataTableView(data_table: Memo<DataTable>, #[prop(into)] label: Signal<String>) -> impl IntoView {
    let sorting = RwSignal::new(None::<(usize, bool)>);
    let limit = RwSignal::new(PAGE_SIZE);
    let headings = Memo::new(move |_| data_table.read().headings.clone());

    let heading = move |(column, heading): (usize, Heading)| {
        let direction = move || match sorting.get() {
            Some((sorted, false)) if sorted == column => "ascending",
            Some((sorted, true)) if sorted == column => "descending",
            _ => "none",
        };
        let has_bar = move || data_table.read().rows.first().and_then(|row| row.get(column)?.bar).is_some();
        let sort = move |_| sorting.update(|order| *order = Some((column, *order == Some((column, false)))));
        view! {
            <th scope="col" class:number=heading.is_numeric class:has-bar=has_bar aria-sort=direction>
                <button on:click=sort>{heading.label}</button>
            </th>
        }
    };
    let rows = move || {
        let data_table = data_table.read();
        let order = match sorting.get() {
            Some((column, descending)) if column < data_table.headings.len() => {
                data_table.sort_row_indices(column, descending)
            }
            _ => (0..data_table.rows.len()).collect(),
        };
        let row = |row: usize| view! { <tr>{data_table.rows[row].iter().zip(&data_table.headings).map(|(table_cell, heading)| render_cell(table_cell, heading)).collect_view()}</tr> };
        order.into_iter().take(limit.get()).map(row).collect_view()
    };
    let show_more = move |event| {
        let frame: web_sys::Element = event_target(&event);
        if frame.scroll_top() + 2 * frame.client_height() > frame.scroll_height()
            && limit.get() < data_table.read().rows.len()
        {
            limit.update(|limit| *limit += PAGE_SIZE);
        }
    };
    let count = move || {
        let rows = data_table.read().rows.len();
        (rows > VISIBLE_ROWS)
            .then(|| view! { <p class="caption count">{format_thousands(rows)}" rows. Scroll the table to see them all."</p> })
    };
    view! {
        <div class="listing" tabindex="0" role="region" aria-label=label on:scroll=show_more>
            <table>
                <thead><tr>{move || headings.get().into_iter().enumerate().map(heading).collect_view()}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
        {count}
    }
}

fn render_cell(cell: &Cell, heading: &Heading) -> impl IntoView + use<> {
    let colour = cell.colour.unwrap_or_default();
    let dot = (cell.colour.is_some() && cell.bar.is_none())
        .then(|| view! { <span class="dot" style:background=colour></span> });
    let bar = |fraction: f64| view! { <span class="bar"><span style:background=colour style:width=format!("{:.1}%", 100.0 * fraction)></span></span> };
    let text = match cell.selection.zip(use_context::<RwSignal<ViewOptions>>()) {
        Some((pick, view_options)) => {
            let is_picked = move || view_options.read().cell == Some(pick);
            let toggle = move |_| {
                view_options.update(|options| options.cell = (options.cell != Some(pick)).then_some(pick))
            };
            view! { <button class="pick" aria-pressed=move || is_picked().to_string() on:click=toggle>{cell.text.clone()}</button> }.into_any()
        }
        None => cell.text.clone().into_any(),
    };
    let aside = (!cell.annotation.is_empty()).then(|| view! { " "<small>{cell.annotation.clone()}</small> });
    let spark = (!cell.sparkline.is_empty()).then(|| {
        let bins = cell.sparkline.iter().enumerate().filter(|(_, height)| **height > 0.0);
        let path: String = bins.map(|(bin, height)| format!("M{bin} 20h.85v-{:.1}h-.85z", (20.0 * height).max(1.0))).collect();
        let frame = format!("0 0 {} 20", cell.sparkline.len().max(6));
        view! { <svg class="spark" viewBox=frame preserveAspectRatio="none" aria-hidden="true"><path d=path></path></svg> }
    });
    view! {
        <td class:number=heading.is_numeric class:strong=cell.is_strong>
            <div>{dot}{text}{aside}{cell.bar.map(bar)}{spark}</div>
        </td>
    }
}
