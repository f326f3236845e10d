//! Rules that hold whichever members forecast: closed periods, bounds, and outliers that are no pattern.

mod bounds;
mod closures;
mod outliers;

pub use self::bounds::{Bounds, is_running_total};
pub use self::closures::Closures;
pub use self::outliers::find_outlier_slots;
