//! Formats results as sentences, tables and figures. All functions are pure; the page does the layout.

mod accessibility;
mod anomalies;
mod attention;
mod card;
mod card_id;
mod changes;
mod colour;
pub mod explain;
pub mod explore;
pub mod export;
mod figure;
mod figure_layout;
mod figure_table;
mod fold_plot;
pub mod grids;
mod labels;
pub mod lesson;
pub mod markdown;
mod model_file;
mod network;
pub mod numbers;
mod overrides;
mod pretrained;
pub mod previews;
pub mod quick;
mod result_summary;
mod run_history;
mod split_diagram;
pub mod summaries;
mod text;
mod time_labels;
mod traces;
mod view_id;
mod views;

pub use card::{Card, Cell, Content, DataTable, Heading, TreeNode};
pub use card_id::CardId;
pub use changes::describe_changes;
pub use colour::{Theme, get_model_colour};
pub use figure::Figure;
pub use fold_plot::build_fold_cards;
pub use model_file::build_model_file_cards;
pub use network::NetworkDiagram;
pub use result_summary::{
    ResultSummary, find_best_models, list_caveats, summarise_ended_run, summarise_results,
};
pub use run_history::build_run_history_cards;
pub use split_diagram::{FoldBar, SplitDiagram, build_fold_rows_card};
pub use text::{format_cards, format_quick_forecast, format_results, strip_control_chars};
pub use view_id::ViewId;
pub use views::tabs::{TABS, Tab};
pub use views::tuning::TuningViewOptions;
pub use views::{VIEWS, View, ViewContext, ViewOptions};
