use std::sync::Arc;

use holdout_report::export::{export_forecasts, format_delimited};
use holdout_report::quick;
use holdout_spec::Results;
use itertools::Itertools;
use leptos::prelude::*;

use crate::context::{use_downloader, use_forecaster, use_notifications};
use crate::platform::downloads::{copy_text, save_csv};
use crate::platform::plotly::ImageFormat;

/// The buttons that download or copy `results`.
#[component]
pub fn Downloads(results: Signal<Vec<Arc<Results>>>, #[prop(optional)] with_chart: bool) -> impl IntoView {
    let (notifications, forecaster, downloader) = (use_notifications(), use_forecaster(), use_downloader());
    let sheet = move || export_forecasts(&results.read_untracked().iter().map(Arc::as_ref).collect_vec());
    let name = move || {
        let source = forecaster.source.get_untracked().unwrap_or_default();
        format!(
            "{} forecast",
            holdout_authoring::get_source_title(&source).split('.').next().unwrap_or_default()
        )
    };
    let csv = move |_| save_csv(&name(), &sheet());
    let xlsx = move |_| downloader.save_workbook(name(), sheet());
    let picture = move |kind| {
        if let Some(figure) =
            results.read_untracked().first().and_then(|results| quick::build_export_figure(results))
        {
            downloader.save_image(name(), figure, kind);
        }
    };
    let is_copied = RwSignal::new(false);
    Effect::new(move || results.with(|_| is_copied.set(false)));
    let copy = move |_| {
        let text = format_delimited(&sheet(), b'\t');
        notifications.spawn_with_alert(async move {
            copy_text(&text).await?;
            is_copied.try_set(true);
            Ok(())
        });
    };
    view! {
        <button on:click=csv>"CSV file"</button>
        <button on:click=xlsx>"Excel workbook"</button>
        {with_chart.then(|| view! {
            <button on:click=move |_| picture(ImageFormat::Png)>"Chart as PNG"</button>
            <button on:click=move |_| picture(ImageFormat::Svg)>"Chart as SVG"</button>
        })}
        <button on:click=copy>{move || if is_copied.get() { "Copied" } else { "Copy the cells" }}</button>
    }
}
