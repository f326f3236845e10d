//! Persistence on the device.

mod connection;
mod database;
mod eviction;
mod key_value;

pub use database::Database;
pub use key_value::KeyValueDatabase;
