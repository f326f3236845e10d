//! Tests of the connected stores, in a simulated tab.

mod alerts;
mod autosave;
mod blob_store;
mod control_limits;
mod editor;
mod embeds;
mod harness;
mod imports;
mod lessons;
mod links;
mod local_state;
mod origin;
mod runner;
