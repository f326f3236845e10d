//! A virtualised table. Only the visible rows are in the DOM, and a worker formats them on scroll.

use holdout_authoring::TableSpec;
use holdout_protocol::explore::{ExploreQuery, ExploreResult, Overview, Profile};
use holdout_report::numbers::MISSING_TEXT;
use holdout_spec::text::format_thousands;
use holdout_table::ColumnKind;
use itertools::Itertools;
use leptos::prelude::*;

use super::query::query_table;

const VISIBLE_ROWS: usize = 16;
const COLUMNS_PER_PAGE: usize = 40;
/// In pixels, as in the style sheet.
const ROW_HEIGHT: usize = 30;
/// Browsers limit the height of an element. Longer tables scroll by more rows per pixel.
const MAX_HEIGHT: usize = 15_000_000;

#[component]
pub fn Rows(table_spec: Memo<Option<TableSpec>>, overview: Memo<Option<Overview>>) -> impl IntoView {
    let size = Memo::new(move |_| {
        overview.read().as_ref().map_or((0, 0), |overview| (overview.rows, overview.columns.len()))
    });
    let (scrolled, page) = (RwSignal::new(0.0), RwSignal::new(0));
    let hidden_rows = move || size.get().0.saturating_sub(VISIBLE_ROWS);
    let first_row = Memo::new(move |_| (scrolled.get() * hidden_rows() as f64).round() as usize);
    let first_column =
        Memo::new(move |_| Some(page.get()).filter(|&first| first < size.get().1).unwrap_or(0));
    let response = query_table(table_spec, move || {
        let (row, column) = (first_row.get(), first_column.get());
        Some(ExploreQuery::Cells {
            rows: row..row + VISIBLE_ROWS,
            columns: column..column + COLUMNS_PER_PAGE,
        })
    });
    let table = move || {
        let (result, overview) = (response.get()?.ok()?, overview.read());
        let ExploreResult::Cells { rows, columns, cells } = result.as_ref() else { return None };
        let columns = overview.as_ref()?.columns.get(columns.clone())?;
        let are_numbers =
            columns.iter().map(|profile| profile.summary.kind == ColumnKind::Number).collect_vec();
        let headings = columns.iter().zip(&are_numbers).map(|(profile, &is_number)| {
            view! { <th scope="col" class:number=is_number title=profile.name.clone()>{profile.name.clone()}</th> }
        });
        let cell = |(text, &is_number): (&Option<String>, &bool)| {
            view! { <td class:number=is_number class:absent=text.is_none() title=text.clone()>{text.clone().unwrap_or(MISSING_TEXT.into())}</td> }
        };
        let row = |(row, cells): (usize, &Vec<Option<String>>)| {
            view! { <tr><th scope="row" class="number">{format_thousands(row + 1)}</th>{cells.iter().zip(&are_numbers).map(cell).collect_view()}</tr> }
        };
        Some(view! {
            <table style:width=format!("{}px", 80 + 104 * columns.len())>
                <thead><tr><th scope="col" class="number">"Row"</th>{headings.collect_view()}</tr></thead>
                <tbody>{rows.clone().zip(cells).map(row).collect_view()}</tbody>
            </table>
        })
    };
    let on_scroll = move |event| {
        let dataset: web_sys::Element = event_target(&event);
        let scroll_range = (dataset.scroll_height() - dataset.client_height()).max(1);
        scrolled.set((f64::from(dataset.scroll_top()) / f64::from(scroll_range)).clamp(0.0, 1.0));
    };
    let pages = move || {
        let overview = overview.read();
        let columns =
            &overview.as_ref().filter(|overview| overview.columns.len() > COLUMNS_PER_PAGE)?.columns;
        let option = |(page_index, page): (usize, &[Profile])| {
            let (first, label) =
                (page_index * COLUMNS_PER_PAGE, format!("{} to {}", page[0].name, page[page.len() - 1].name));
            view! { <option value=first prop:selected=move || first_column.get() == first>{label}</option> }
        };
        let options = columns.chunks(COLUMNS_PER_PAGE).enumerate().map(option).collect_view();
        let select_page = move |event| page.set(event_target_value(&event).parse().unwrap_or(0));
        Some(
            view! { <div class="row picks"><label class="inline">"Columns"<select on:change=select_page>{options}</select></label></div> },
        )
    };
    let viewport_height = move || (size.get().0.min(VISIBLE_ROWS) + 1) * ROW_HEIGHT;
    let height = move || viewport_height() + hidden_rows().saturating_mul(ROW_HEIGHT).min(MAX_HEIGHT);
    view! {
        {pages}
        <section class="card" hidden=move || overview.read().is_none()>
            <div class="rows" tabindex="0" role="region" aria-label="Rows of the table" on:scroll=on_scroll style:max-height=move || format!("{}px", viewport_height() + 18)>
                <div style:height=move || format!("{}px", height())>{table}</div>
            </div>
            <p class="caption count">{move || holdout_spec::text::pluralize(size.get().0, "row")}</p>
        </section>
    }
}
