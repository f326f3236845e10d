//! Adaptive searches. They see only points and losses, and know nothing of fits.

mod anneal;
mod bayes;
pub(crate) mod grid;
mod observation;
pub mod race;
mod space;

pub use self::anneal::Annealer;
pub use self::bayes::{Posterior, Proposal, ProposalRequest, Surrogate};
pub use self::observation::Observation;
pub use self::space::SearchSpace;
