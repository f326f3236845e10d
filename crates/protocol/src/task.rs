//! The unit of work of a run.

use std::sync::Arc;

use holdout_spec::{Runtime, Workflow};
use holdout_study::search::{Proposal, ProposalRequest};
use serde::{Deserialize, Serialize};

use crate::fit::{FitOutcome, FitRequest};
use crate::fit_error::FitError;

/// A request that the scheduler dispatches.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "most tasks are fits")]
pub enum Task {
    Fit(FitRequest),
    Propose(ProposalRequest),
}

/// The response to a [`Task`]. Cloning it does not copy predictions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TaskOutcome {
    Fit(Arc<FitOutcome>),
    Proposal(Proposal),
}

impl Task {
    /// Returns a substitute outcome for a task that crashed, so that the run continues.
    pub fn create_failure_outcome(&self, reason: &str) -> TaskOutcome {
        match self {
            Self::Fit(request) => TaskOutcome::Fit(Arc::new(FitOutcome::from_error(
                &request.job,
                FitError::Crashed(reason.into()),
            ))),
            Self::Propose(_) => TaskOutcome::Proposal(Proposal::Failed),
        }
    }

    pub fn get_runtime(&self) -> Runtime {
        match self {
            Self::Fit(request) => Workflow::get_runtime(&request.job.workflows),
            Self::Propose(_) => Runtime::Core,
        }
    }

    /// Returns the key of the table that the task reads, if it reads one.
    pub fn get_table_key(&self) -> Option<u64> {
        match self {
            Self::Fit(request) => Some(request.dataset.table),
            Self::Propose(_) => None,
        }
    }
}
