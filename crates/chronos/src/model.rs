//! Forecasts groups of series in batches.

use itertools::Itertools;

use crate::checkpoint::Checkpoint;
use crate::group::{Group, GroupForecast};
use crate::linear::Backend;
use crate::network::Network;
use crate::patches::{BatchShape, MAX_STEP_COUNT, encode_variate};
use crate::unroll::{PATH_LEVELS, advance_path, pool_paths};

/// The loaded model.
pub struct Chronos {
    network: Network,
    /// Groups share a batch up to this many tokens.
    max_batch_tokens: usize,
}

impl Chronos {
    /// `files` are the contents of safetensors files with the original tensor names. A matrix is F32, or I8 with a
    /// tensor `NAME.scale` that has a factor for each row.
    #[cfg(feature = "cpu")]
    pub fn load_on_cpu(files: Vec<Vec<u8>>) -> Result<Self, String> {
        Ok(Self { network: Network::load(&Checkpoint::new(files)?, Backend::Cpu)?, max_batch_tokens: 200 })
    }

    /// Uploads `files`, which are as for the CPU, to `device`.
    #[cfg(feature = "gpu")]
    pub fn load_on_gpu(files: Vec<Vec<u8>>, device: burn::tensor::Device) -> Result<Self, String> {
        Ok(Self {
            network: Network::load(&Checkpoint::new(files)?, Backend::Gpu(device))?,
            max_batch_tokens: 4096,
        })
    }

    /// Returns a forecast for each of `groups`, which depends on no other group. Each has at least one variate.
    /// On the CPU the future is ready at once.
    pub async fn forecast(&self, groups: &[Group]) -> Result<Vec<GroupForecast>, String> {
        let mut forecasts = self.run_pass(groups).await?;
        for (group, forecast) in groups.iter().zip(&mut forecasts) {
            if group.step_count <= MAX_STEP_COUNT {
                continue;
            }
            let (mut paths, mut latest) = (vec![group.clone(); PATH_LEVELS.len()], forecast.clone());
            while forecast[0].len() < group.step_count {
                paths = paths
                    .iter()
                    .zip(PATH_LEVELS)
                    .map(|(path, level)| advance_path(path, &latest, level))
                    .collect();
                latest = pool_paths(&self.run_pass(&paths).await?);
                forecast.iter_mut().zip(&latest).for_each(|(steps, next)| steps.extend(next));
            }
        }
        Ok(forecasts)
    }

    /// Forecasts as many steps of each group as one pass through the network gives.
    async fn run_pass(&self, groups: &[Group]) -> Result<Vec<GroupForecast>, String> {
        let mut forecasts = Vec::new();
        for run in groups.chunk_by(|a, b| BatchShape::from_group(a) == BatchShape::from_group(b)) {
            let shape = BatchShape::from_group(&run[0]);
            for batch in
                run.chunks((self.max_batch_tokens / (shape.group_size * shape.count_tokens())).max(1))
            {
                let shape = BatchShape { series_count: batch.len() * shape.group_size, ..shape };
                forecasts.extend(self.run_batch(batch, shape).await?);
            }
        }
        Ok(forecasts)
    }

    async fn run_batch(&self, groups: &[Group], shape: BatchShape) -> Result<Vec<GroupForecast>, String> {
        let (mut patches, mut key_biases) = (Vec::new(), Vec::new());
        let variates = groups.iter().flat_map(|group| &group.variates);
        let scalers = variates
            .map(|variate| encode_variate(variate, shape, &mut patches, &mut key_biases))
            .collect_vec();
        let outputs = self.network.forward(shape, patches, key_biases).into_data_async().await;
        let outputs = outputs.map_err(|error| error.to_string())?.iter::<f32>().collect_vec();
        let mut series = scalers.iter().zip(outputs.chunks(outputs.len() / shape.series_count));
        let decode_group = |group: &Group| {
            let variates = series.by_ref().take(shape.group_size);
            variates.map(|(scaler, outputs)| scaler.decode_quantiles(outputs, group.step_count)).collect()
        };
        Ok(groups.iter().map(decode_group).collect())
    }
}
