//! The candidate that `search.keep` selects, whatever the scores.

use itertools::Itertools;
use serde_json::Value;

use crate::validate::validate_leaf;
use crate::{Diagnostic, Dimension, ExperimentJson, JsonPath, ModelSpec, round_float_noise};

#[derive(Clone, Debug, PartialEq)]
pub enum KeptCandidate {
    /// Its value in each tuned dimension. It is fitted even if the search does not generate it.
    Point(Vec<Value>),
    /// Its 0-based index among the candidates of the search.
    Index(usize),
}

impl KeptCandidate {
    /// Reads `search.keep` of `model` from `document`, which is validated and has its defaults.
    pub(crate) fn from_document(
        document: &ExperimentJson,
        model: &ModelSpec,
    ) -> Result<Option<Self>, Diagnostic> {
        let path = model.path.key("search").key("keep");
        let Some(keep) = document.get(&path).filter(|_| !model.dimensions.is_empty()) else {
            return Ok(None);
        };
        if let Some(number) = keep.as_u64() {
            return Ok(Some(Self::Index(number as usize - 1)));
        }
        let read_value = |Dimension { name, path: relative_path, .. }: &Dimension| {
            let mut value = keep.get(name).cloned().ok_or_else(|| {
                path.to_diagnostic(format!(
                    "The selected candidate has no value for the tuned parameter \"{name}\". Clear the \
                     selection, run the study, and select a candidate again."
                ))
            })?;
            let field_path = match relative_path.strip_prefix(&JsonPath::from_dotted("recipe")) {
                Some(step_path) => model.recipe_path.join(&step_path),
                None => model.path.join(relative_path),
            };
            if let Some(field) = document.find_field(&field_path) {
                validate_leaf(field.kind, &mut value)
                    .map_err(|message| path.key(name).to_diagnostic(message))?;
            }
            Ok(value)
        };
        model.dimensions.iter().map(read_value).try_collect().map(|point| Some(Self::Point(point)))
    }

    /// Returns the value of `search.keep` for the candidate at `point`.
    pub fn format_point(dimensions: &[Dimension], point: &[Value]) -> Value {
        dimensions.iter().map(|dimension| dimension.name.clone()).zip(point.iter().cloned()).collect()
    }

    /// Returns the index of the kept candidate among the candidates at `points`.
    pub fn find_index<'a>(&self, points: impl Iterator<Item = &'a Vec<Value>>) -> Option<usize> {
        let is_same_value = |(left, right): (&Value, &Value)| match left.as_f64().zip(right.as_f64()) {
            Some((left, right)) => round_float_noise(left) == round_float_noise(right),
            None => left == right,
        };
        points.enumerate().position(|(index, point)| match self {
            Self::Point(kept_point) => kept_point.iter().zip(point).all(is_same_value),
            Self::Index(kept_index) => index == *kept_index,
        })
    }

    /// Returns the kept point, unless it is one of `points` or only its index is known.
    pub fn find_missing_point<'a>(&self, points: impl Iterator<Item = &'a Vec<Value>>) -> Option<Vec<Value>> {
        match self {
            Self::Point(point) if self.find_index(points).is_none() => Some(point.clone()),
            _ => None,
        }
    }
}
