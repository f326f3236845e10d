//! Exports results as spreadsheets, Markdown and LaTeX tables, and a standalone HTML report.

mod markup;
mod page;
mod sheets;

pub use markup::{format_latex, format_markdown};
pub use page::{Report, ReportExplanation};
pub use sheets::{convert_table, export_forecasts, export_predictions, format_delimited};
