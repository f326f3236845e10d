//! What the univariate models share. Of the features, they read only those that are known in advance.

use crate::ModelParams;
use crate::models::{CostModel, FitSize};
use crate::schema::{Field, FieldType, choice};

pub const BOX_COX: Field = Field::new("box_cox", "Box-Cox parameter (λ)", FieldType::real(0.0, 1.0))
    .help("Stabilizes variation that grows with the level of the series. 0 is the logarithm and 0.5 is the square root.")
    .optional("no transformation")
    .tuning(r#"{"values": [0, 0.5, 1]}"#)
    .advanced();

pub const FORM: Field = Field::new(
    "form",
    "Form",
    FieldType::Choice(&[choice("auto", "Chosen by AICc"), choice("given", "Specified manually")]),
)
.default("\"auto\"");

/// A field that applies only when `form` is `given`.
pub const fn manual_form_field(
    key: &'static str,
    label: &'static str,
    kind: FieldType,
    default: &'static str,
) -> Field {
    Field::new(key, label, kind).default(default).only_when("form", "given")
}

/// For a model that has a closed form.
pub const CLOSED_FORM_COST: CostModel = build_cost_model(|_, size| 1e-5 + size.rows * 3e-8);

/// For a model that optimizes a likelihood.
pub const OPTIMIZED_COST: CostModel =
    build_cost_model(|_, size| size.rows.min(1000.0) * 4e-5 + size.rows.min(26_000.0) * 2e-6);

/// A forecast filters the entire history again at each origin.
pub const fn build_cost_model(fit_seconds: fn(&ModelParams, FitSize) -> f64) -> CostModel {
    CostModel {
        prediction_seconds: |row_count, horizon| 2e-5 + row_count * 3e-8 + horizon.powi(2) * 3e-9,
        ..CostModel::from_fit(fit_seconds)
    }
}
