//! The kinds of model. Each has a file with its [`ModelDescriptor`] and the types of its parameters.
//!
//! Other code asks a descriptor about a model instead of keeping a list of model names.

mod batching;
mod common;
mod cost;
mod descriptor;
#[cfg(test)]
mod tests;

mod ar;
mod arima;
mod auto;
mod autoint;
mod boost;
mod chronos;
mod combination;
mod drift;
mod ets;
mod forest;
mod garch;
mod intermittent;
mod knn;
mod lda;
mod linear;
mod logistic;
mod lstm;
mod mean;
mod mlp;
mod naive;
mod naive_bayes;
mod qda;
mod saint;
mod seasonal_naive;
mod stl;
mod supplied;
mod theta;
mod tree;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use arima::ArimaForm;
pub use batching::BatchingPolicy;
pub use boost::Boost;
pub use chronos::Chronos;
pub use cost::{CostModel, FitSize};
pub use descriptor::*;
pub use ets::{EtsForm, EtsPart};
pub use forest::Forest;
pub use garch::{Garch, InnovationDistribution};
pub use knn::{Knn, Weights};
pub use linear::Linear;
pub use naive_bayes::NaiveBayes;
pub use stl::RemainderModel;
pub use tree::DecisionTree;

use crate::schema::UnionSchema;

/// Declares `ModelKind` and `MODELS` from pairs of a variant and the module that has its `DESCRIPTOR`.
macro_rules! declare_model_kinds {
    ($($kind:ident => $module:ident,)*) => {
        /// A kind of model, without its parameters. It is serialized as its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum ModelKind {
            $($kind,)*
        }

        impl ModelKind {
            /// In the order of the page's menu and of the reference page.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            pub fn descriptor(self) -> &'static ModelDescriptor {
                match self {
                    $(Self::$kind => &$module::DESCRIPTOR,)*
                }
            }
        }

        /// The schema of an item of `models`.
        pub static MODELS: UnionSchema =
            UnionSchema { tag: "model", noun: "model", variants: &[$($module::DESCRIPTOR.schema,)*] };
    };
}

declare_model_kinds! {
    Naive => naive,
    Mean => mean,
    Ar => ar,
    Linear => linear,
    Logistic => logistic,
    Lda => lda,
    Qda => qda,
    NaiveBayes => naive_bayes,
    Knn => knn,
    Tree => tree,
    Forest => forest,
    Boost => boost,
    Mlp => mlp,
    Lstm => lstm,
    Saint => saint,
    Autoint => autoint,
    Auto => auto,
    SeasonalNaive => seasonal_naive,
    Drift => drift,
    Theta => theta,
    Ets => ets,
    Arima => arima,
    Stl => stl,
    Intermittent => intermittent,
    Chronos => chronos,
    Garch => garch,
    Combination => combination,
    Supplied => supplied,
}

impl ModelKind {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    /// The kind of an item of `models`, which may be invalid.
    pub fn from_json(model: &Value) -> Option<Self> {
        Self::from_name(model[MODELS.tag].as_str()?)
    }

    /// Its name in JSON, such as `seasonal_naive`.
    pub fn name(self) -> &'static str {
        self.descriptor().schema.name
    }

    pub fn capabilities(self) -> &'static Capabilities {
        &self.descriptor().capabilities
    }

    /// An item of `models` called `name`, with the fields of `preset`, which is one of this kind's.
    pub fn build_item(self, name: &str, preset: &ModelPreset) -> Value {
        let mut item = Map::new();
        item.insert("name".into(), name.into());
        item.insert(MODELS.tag.into(), self.name().into());
        item.extend(serde_json::from_str::<Map<_, _>>(preset.fields).unwrap_or_default());
        item.into()
    }
}
