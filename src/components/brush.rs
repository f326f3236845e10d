use holdout_spec::Date;
use js_sys::Reflect;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

/// The first and last date of the selected period, or `None` before any selection.
#[derive(Clone, Copy, Default)]
pub struct Brush(pub RwSignal<Option<(Option<Date>, Option<Date>)>>);

impl Brush {
    /// Sets the period from the `changes` of a plotly relayout event. Returns whether they contain an x range.
    pub fn apply_relayout(self, changes: &JsValue) -> bool {
        let parse_bound = |key: &str, round: fn(f64) -> f64| {
            let value = Reflect::get(changes, &key.into()).ok()?;
            let row = || value.as_f64().map(|row| format!("row {}", round(row).max(0.0)));
            Date::try_from(value.as_string().or_else(row)?).ok()
        };
        let bounds = (parse_bound("xaxis.range[0]", f64::ceil), parse_bound("xaxis.range[1]", f64::floor));
        let is_period = bounds != (None, None);
        if is_period {
            self.0.try_set(Some(bounds));
        }
        is_period
    }
}
