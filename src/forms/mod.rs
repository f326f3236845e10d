//! Forms generated from the schema. A new model, step or parameter needs no change here.

mod binding;
mod field;
mod inferred;
mod layers;
mod names;
mod text;
mod tuned;
mod union;

pub use binding::FieldBinding;
pub use field::{FieldErrors, FieldView, Fields, TopLevelField};
pub use union::ItemList;
