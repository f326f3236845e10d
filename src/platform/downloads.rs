//! Downloads and copies tables, charts and reports.

use gloo::timers::future::TimeoutFuture;
use holdout_protocol::WorkbookRequest;
use holdout_protocol::explain::ExplainRequest;
use holdout_report::Figure;
use holdout_report::export::{Report, ReportExplanation, format_delimited};
use holdout_spec::Diagnostic;
use holdout_table::Spreadsheet;
use holdout_workspace::{ComputeClient, Notifications, Runner};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::browser::download_file;
use super::plotly::{ImageFormat, Plotly};
use super::workers::WorkerPool;

const XLSX_MEDIA_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const IMAGE_WIDTH: usize = 1200;

#[wasm_bindgen]
extern "C" {
    /// Throws outside a secure context, where there is no clipboard.
    #[wasm_bindgen(catch, js_namespace = ["navigator", "clipboard"], js_name = writeText)]
    async fn write_text(text: &str) -> Result<JsValue, JsValue>;
}

pub async fn copy_text(text: &str) -> Result<(), Diagnostic> {
    let message = "The browser does not allow this page to copy to the clipboard. Download a file instead.";
    write_text(text).await.map(drop).map_err(|_| Diagnostic::from_message(message))
}

pub fn save_csv(name: &str, sheet: &Spreadsheet) {
    // The byte-order mark tells Excel that the text is UTF-8.
    download_file(
        &format!("{name}.csv"),
        "text/csv",
        format!("\u{feff}{}", format_delimited(sheet, b',')).as_bytes(),
    );
}

/// Downloads the files that are generated in the background. An error becomes the alert.
#[derive(Clone, Copy)]
pub struct Downloader {
    pool: WorkerPool,
    plotly: Plotly,
    compute: ComputeClient,
    notifications: Notifications,
    /// The number of reports that are being built.
    pending_report_count: RwSignal<usize>,
}

impl Downloader {
    pub fn new(
        pool: WorkerPool,
        plotly: Plotly,
        compute: ComputeClient,
        notifications: Notifications,
    ) -> Self {
        Self { pool, plotly, compute, notifications, pending_report_count: RwSignal::new(0) }
    }

    pub fn is_building_report(self) -> bool {
        self.pending_report_count.get() > 0
    }

    pub fn save_workbook(self, name: String, sheet: Spreadsheet) {
        self.notifications.spawn_with_alert(async move {
            let bytes = self.pool.execute_request(WorkbookRequest(sheet), None, &|_| {}).await?;
            download_file(&format!("{name}.xlsx"), XLSX_MEDIA_TYPE, &bytes);
            Ok(())
        });
    }

    pub fn save_image(self, name: String, figure: Figure, format: ImageFormat) {
        let (extension, media_type) = match format {
            ImageFormat::Png => ("png", "image/png"),
            ImageFormat::Svg => ("svg", "image/svg+xml"),
        };
        self.notifications.spawn_with_alert(async move {
            let bytes = self.plotly.render_image(&figure, format, IMAGE_WIDTH).await?;
            download_file(&format!("{name}.{extension}"), media_type, &bytes);
            Ok(())
        });
    }

    /// Downloads the report of the selected run of `runner`. `answers` holds a lesson's (question, answer) pairs.
    pub fn save_report(self, runner: Runner, answers: Vec<(String, String)>) {
        let record = runner.selected_run.get_untracked();
        let build_report = async move {
            let record = record.ok_or_else(|| {
                Diagnostic::from_message("Run the study first, because a report shows its results.")
            })?;
            let table = self.compute.load_table(&record.document, |_| {}).await?;
            let plan = self.compute.build_plan(&record.document, &table).await?;
            let mut explanations = Vec::new();
            for (view, model, query) in Report::list_explanation_queries(&record.results) {
                let response = match ExplainRequest::new(&plan, &record.results, model, None, query) {
                    Ok(request) => self.pool.run_explain_request(request, &table, &|_| {}).await,
                    Err(diagnostic) => Err(diagnostic),
                };
                explanations.push(ReportExplanation { view, model, response });
            }
            let mut report = Report::new(&record.document, &plan, &record.results, &explanations);
            report.answers = answers;
            let mut images = Vec::new();
            for figure in report.iter_figures() {
                // Yields to the event loop between charts.
                TimeoutFuture::new(0).await;
                let svg = self.plotly.render_image(figure, ImageFormat::Svg, Report::IMAGE_WIDTH).await?;
                images.push(String::from_utf8_lossy(&svg).into_owned());
            }
            let name = format!("{} report.html", record.results.title);
            download_file(name.trim(), "text/html", report.render_html(&images).as_bytes());
            Ok(())
        };
        self.notifications.spawn_with_alert(async move {
            *self.pending_report_count.write() += 1;
            let result = build_report.await;
            *self.pending_report_count.write() -= 1;
            result
        });
    }
}
