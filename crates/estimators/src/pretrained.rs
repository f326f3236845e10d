//! Runs Chronos-2 on the GPU of the host, or on the CPU. Without the feature `chronos`, only the GPU is possible.

use std::cell::Cell;

use holdout_chronos::{Group, GroupForecast};
use holdout_protocol::FitError;
use holdout_spec::Device;

use crate::host::DynHost;

pub use self::cpu::load_pretrained_model;

#[derive(Default)]
pub struct ChronosRunner<'a> {
    /// Without it, [`load_pretrained_model`] must have been called.
    host: Option<(&'a dyn DynHost, Device)>,
    /// The GPU was requested, and the CPU ran instead.
    pub fell_back: Cell<bool>,
}

impl<'a> ChronosRunner<'a> {
    pub fn new(host: &'a dyn DynHost, device: Device) -> Self {
        Self { host: Some((host, device)), ..Self::default() }
    }

    pub async fn forecast(&self, groups: &[Group]) -> Result<Vec<GroupForecast>, FitError> {
        if let Some((host, device)) = self.host {
            if device == Device::Gpu {
                match host.run_chronos_on_gpu(groups).await {
                    Some(forecasts) => return Ok(forecasts),
                    None => self.fell_back.set(true),
                }
            }
            load_pretrained_model(host).await.map_err(FitError::MissingWeights)?;
        }
        cpu::forecast(groups).await
    }
}

#[cfg(feature = "chronos")]
mod cpu {
    use std::sync::{LazyLock, OnceLock};

    use futures::lock::Mutex;
    use holdout_chronos::Chronos;

    use super::*;

    /// The weights are constant and take 120 MB, so all threads and tables share one copy.
    static MODEL: OnceLock<Chronos> = OnceLock::new();
    static LOAD_LOCK: LazyLock<Mutex<()>> = LazyLock::new(Mutex::default);

    /// Loads the weights from `host`, unless this process has them. The error is a sentence for the user.
    pub async fn load_pretrained_model(host: &dyn DynHost) -> Result<(), String> {
        let _guard = LOAD_LOCK.lock().await;
        if MODEL.get().is_none() {
            let model = Chronos::load_on_cpu(host.fetch_weights().await?);
            let model =
                model.map_err(|reason| format!("Chronos-2 could not be loaded, because {reason}."))?;
            MODEL.get_or_init(|| model);
        }
        Ok(())
    }

    pub async fn forecast(groups: &[Group]) -> Result<Vec<GroupForecast>, FitError> {
        let model =
            MODEL.get().ok_or_else(|| FitError::MissingWeights("They have not been loaded.".into()))?;
        model.forecast(groups).await.map_err(FitError::Solver)
    }
}

#[cfg(not(feature = "chronos"))]
mod cpu {
    use super::*;

    const MESSAGE: &str = "This build does not include Chronos-2.";

    pub async fn load_pretrained_model(_host: &dyn DynHost) -> Result<(), String> {
        Err(MESSAGE.into())
    }

    pub async fn forecast(_groups: &[Group]) -> Result<Vec<GroupForecast>, FitError> {
        Err(FitError::MissingWeights(MESSAGE.into()))
    }
}
