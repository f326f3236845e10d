//! Components that several pages share.

pub mod alert;
pub mod assumptions;
pub mod brush;
pub mod card;
pub mod chart;
pub mod control;
pub mod data_change;
pub mod data_prompt;
pub mod data_table;
pub mod dialog;
pub mod export_menu;
pub mod files;
pub mod handoff;
pub mod import;
pub mod links;
pub mod prompt;
pub mod recipe_preview;
pub mod result_view;
pub mod run_controls;
pub mod save_status;
pub mod sharing;
pub mod split_preview;
pub mod switch;
pub mod theme;
pub mod thumbnail;
pub mod tree;
