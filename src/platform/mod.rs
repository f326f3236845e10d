//! The browser's APIs: workers, IndexedDB, files, plotly.js and the host page of an embed.

pub mod browser;
pub mod device_flags;
pub mod downloads;
pub mod forms;
pub mod frame;
pub mod handoff;
pub mod js_api;
mod network;
pub mod page_change;
pub mod plotly;
pub mod storage;
pub mod tab_settings;
pub mod uploads;
pub mod visible_region;
pub mod weights;
pub mod workers;
