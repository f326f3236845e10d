//! Statistical models on numeric columns. Fitting returns a separate, serialisable type that predicts.

mod algebra;
mod classes;
pub mod discriminant;
mod inner_products;
pub mod linear;
pub mod logistic;
pub mod naive_bayes;
mod neighbours;
mod pca;
mod scaling;
pub mod tree;

pub use neighbours::Neighbours;
pub use pca::Components;
pub use scaling::Scaling;

/// Feature columns of equal length.
pub type Columns<'a> = [&'a [f64]];

/// The reason that a fit failed.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum FitError {
    #[error("its values are too large, or too different in scale, to compute with")]
    Numerical,
    #[error("it has too many coefficients: the limit is 2,500. Pool rare levels, or drop features")]
    TooWide,
    #[error("its training set contains only one class")]
    OneClass,
    #[error("its trees would not fit in memory. Use fewer trees, leaves or features")]
    TooManyLeaves,
    #[error(
        "it has too few training rows for this many features. Drop features, or use principal components"
    )]
    TooFewRows,
    #[error(
        "each class needs more training rows than there are features. Drop features, or use linear discriminant analysis"
    )]
    TooFewRowsPerClass,
    #[error(
        "a feature, or a combination of features, is constant within every class. It may leak the target, so drop it"
    )]
    ConstantWithinClasses,
    #[error(
        "a feature is constant or collinear within one class. Drop it, pool rare levels, or use linear discriminant analysis"
    )]
    SingularClassCovariance,
}
