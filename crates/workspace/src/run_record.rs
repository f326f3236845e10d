use std::sync::Arc;

use holdout_spec::{Device, ExperimentJson, Results, RunInfo};
use holdout_storage::StoredRun;

use crate::table::get_read_options;
use crate::{DataFile, LoadedTable};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// The completed fraction of the estimated cost.
    pub fraction: f64,
    pub seconds_left: Option<f64>,
    /// Where networks are trained, if the experiment has any.
    pub device: Option<RunInfo>,
}

impl Progress {
    pub fn is_on_gpu(self) -> bool {
        self.device.is_some_and(|run_info| run_info.device == Device::Gpu)
    }
}

/// A run's results, with the document and the file that restore it.
#[derive(Clone)]
pub struct RunRecord {
    /// One-based.
    pub number: usize,
    /// The key under which it is autosaved.
    pub key: String,
    /// Whether it was loaded from a project or from storage, and not computed in this session.
    pub is_stored: bool,
    pub document: Arc<ExperimentJson>,
    pub file: DataFile,
    pub results: Arc<Results>,
}

impl RunRecord {
    pub(crate) fn select_horizon(self: Arc<Self>, horizon: Option<usize>) -> Arc<Self> {
        match horizon.and_then(|horizon| self.results.select_horizon(horizon)) {
            Some(results) => Arc::new(Self { results: Arc::new(results), ..Self::clone(&self) }),
            None => self,
        }
    }

    /// Whether the run used the file and the read options of `table`.
    pub fn was_run_on(&self, table: &LoadedTable) -> bool {
        self.file.hash() == table.file.hash() && table.options == get_read_options(&self.document)
    }

    pub fn to_stored_run(&self) -> StoredRun {
        StoredRun {
            experiment: ExperimentJson::clone(&self.document),
            file: self.file.get_stored_hash(),
            results: self.results.clone(),
        }
    }
}

/// Compares by pointer, because comparing results is slow.
impl PartialEq for RunRecord {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.results, &other.results)
    }
}
