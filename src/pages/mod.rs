//! One module for each kind of route.

pub mod embed;
pub mod home;
pub mod lessons;
pub mod model_file;
pub mod quick_forecast;
pub mod workbench;
