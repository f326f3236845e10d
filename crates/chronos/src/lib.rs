//! Chronos-2 (Ansari et al., 2025), a pretrained transformer that forecasts quantiles without any fitting.
//!
//! A [`Group`] of series is standardised and cut into patches, each of which is a token. The encoder alternates
//! attention along time with attention across the group, and the tokens of the future patches become quantiles.

#[cfg(feature = "network")]
mod checkpoint;
mod group;
#[cfg(feature = "cpu")]
mod kernel;
#[cfg(feature = "network")]
mod linear;
#[cfg(feature = "network")]
mod model;
#[cfg(feature = "network")]
mod network;
#[cfg(feature = "network")]
mod patches;
mod quantiles;
#[cfg(feature = "testing")]
pub mod testing;
#[cfg(feature = "network")]
mod unroll;

pub use group::{Group, GroupForecast, MAX_CONTEXT_LENGTH, Variate, encode_categories};
#[cfg(feature = "network")]
pub use model::Chronos;
pub use quantiles::{LEVELS, Quantiles};
