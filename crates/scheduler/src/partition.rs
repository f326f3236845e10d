//! Partitions a model's fits into tasks. The partition depends only on the experiment, never on the worker count or
//! the cache, so the results do not depend on those either.

use std::ops::Range;

use holdout_dataset::Fold;
use holdout_protocol::ForestShard;
use holdout_spec::{BatchingPolicy, Device, ModelParams, Network, Transform, Workflow};
use holdout_study::{ExperimentPlan, group_by_shared_fit};
use itertools::Itertools;

/// Long enough to share work between neighbouring windows, and short enough to spread evenly over workers.
const TARGET_TASK_SECONDS: f64 = 0.15;
const MAX_FOLDS_PER_TASK: usize = 16;
/// A GPU's step costs the same for one small network as for hundreds.
const MAX_STACKED_FOLDS: usize = 64;
/// Bounds the inputs and activations of a training job, which must fit in one GPU buffer and in one worker's
/// memory.
const MAX_STACKED_VALUES: usize = 16_000_000;

/// With this many tasks, the workers end at about the same time.
const TARGET_TASK_COUNT: usize = 32;

#[derive(Clone, Debug)]
pub struct TaskSlice {
    /// In ascending order.
    pub workflows: Vec<usize>,
    pub folds: Range<usize>,
    pub shard: ForestShard,
    pub cost: f64,
}

/// A workflow's slices are ordered by fold, and then by shard.
pub fn partition_tasks(
    study: &ExperimentPlan,
    workflows: &[Workflow],
    folds: &[Fold],
    device: Device,
) -> Vec<TaskSlice> {
    let fit_count = Fold::count_fits(folds);
    let mut slices = partition_fits(study, workflows, &folds[..fit_count], device);
    slices
        .iter_mut()
        .filter(|slice| slice.folds.end == fit_count)
        .for_each(|slice| slice.folds.end = folds.len());
    slices
}

fn partition_fits(
    study: &ExperimentPlan,
    workflows: &[Workflow],
    folds: &[Fold],
    device: Device,
) -> Vec<TaskSlice> {
    let Some(rows) = folds.iter().map(|fold| fold.train.len()).max() else { return Vec::new() };
    let cost = study.estimate_fold_cost(workflows, folds);
    let policy = workflows.first().map(|workflow| workflow.model.descriptor().batching);
    if let Some(BatchingPolicy::SharedFit { to_smallest_shard, .. }) = policy {
        return partition_shared_fits(study, workflows, folds, cost, to_smallest_shard);
    }
    let fitted = holdout_study::list_distinct_fits(workflows);
    let units: usize = fitted
        .iter()
        .filter_map(|workflow| workflow.model.as_network())
        .map(Network::count_pre_activations)
        .sum();
    // Candidates in one task share work, so they are separated only if the tasks would be too long or too few.
    let blocks_for_time = if units > 0 && device == Device::Cpu && fitted.len() == workflows.len() {
        ((cost / (10.0 * TARGET_TASK_SECONDS)).ceil() as usize)
            .max(TARGET_TASK_COUNT.div_ceil(folds.len()).min((cost / TARGET_TASK_SECONDS) as usize))
    } else {
        1
    };
    let blocks_for_memory = rows.saturating_mul(units).div_ceil(MAX_STACKED_VALUES);
    let blocks = blocks_for_time.max(blocks_for_memory).clamp(1, workflows.len());
    let max_folds = match device {
        Device::Gpu if units > 0 => {
            (MAX_STACKED_VALUES / rows / (units + study.metadata.features.len())).min(MAX_STACKED_FOLDS)
        }
        _ => ((TARGET_TASK_SECONDS / cost) as usize).min(MAX_FOLDS_PER_TASK),
    };
    let fold_range_count = folds.len().div_ceil(max_folds.max(1));

    let blocks = if units == 0 && folds.len() < TARGET_TASK_COUNT && cost > TARGET_TASK_SECONDS {
        holdout_study::group_by_recipe(workflows)
    } else {
        split_range(workflows.len(), blocks).map(Vec::from_iter).collect()
    };
    let to_slice = |(workflows, folds): (&Vec<usize>, Range<usize>)| TaskSlice {
        cost: cost * folds.len() as f64 / blocks.len() as f64,
        workflows: workflows.clone(),
        folds,
        shard: ForestShard::ALL_TREES,
    };
    blocks
        .iter()
        .cartesian_product(split_range(folds.len(), fold_range_count).collect_vec())
        .map(to_slice)
        .collect()
}

fn split_range(total: usize, count: usize) -> impl Iterator<Item = Range<usize>> {
    let edge = move |part: usize| (part as u64 * total as u64 / count as u64) as usize;
    (0..count).map(move |part| edge(part)..edge(part + 1))
}

/// A task bins its folds once for all its candidates. So candidates are separated only if the folds alone give too
/// few tasks, and never within a shared-fit group. If there are still too few tasks, a fit is split into shards.
fn partition_shared_fits(
    study: &ExperimentPlan,
    workflows: &[Workflow],
    folds: &[Fold],
    cost: f64,
    to_smallest_shard: Option<fn(&ModelParams) -> ModelParams>,
) -> Vec<TaskSlice> {
    let select_workflows =
        |members: &[usize]| members.iter().map(|&index| workflows[index].clone()).collect_vec();
    let estimate_cost = |members: &[usize]| study.estimate_fold_cost(&select_workflows(members), folds);
    let groups = group_by_shared_fit(workflows)
        .into_iter()
        .map(|group| (estimate_cost(&group.members), group.members))
        .collect_vec();
    // A task of many seconds would stall the progress bar.
    let target_count =
        TARGET_TASK_COUNT.div_ceil(folds.len()).max((cost / (40.0 * TARGET_TASK_SECONDS)) as usize);
    let count = target_count.min((3.0 * cost / TARGET_TASK_SECONDS) as usize).clamp(1, groups.len());
    let mut blocks = vec![(0.0, Vec::new()); count];
    for (cost, members) in groups.into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0)) {
        let lightest = blocks.iter().map(|block| block.0).position_min_by(f64::total_cmp).unwrap_or(0);
        blocks[lightest].0 += cost;
        blocks[lightest].1.extend(members);
    }

    let mut slices = Vec::new();
    for (_, mut members) in blocks {
        members.sort_unstable();
        let (cost, mut first) = (estimate_cost(&members), select_workflows(&members[..1]));
        let fold_range_count =
            folds.len().div_ceil(((TARGET_TASK_SECONDS / cost) as usize).clamp(1, MAX_FOLDS_PER_TASK));
        let mut shard_count = 1;
        // The shards of a transformed target would not sum correctly after each had been back-transformed.
        if let (Some(to_smallest_shard), Transform::None) = (to_smallest_shard, first[0].transform) {
            // Every shard ranks the rows again, which must remain a small fraction of its cost.
            first[0].model = to_smallest_shard(&first[0].model);
            let min_shard_cost =
                (8.0 * study.estimate_fold_cost(&first, folds)).max(TARGET_TASK_SECONDS / 3.0);
            shard_count = 1
                << ((cost / min_shard_cost) as usize)
                    .min(TARGET_TASK_COUNT / 2 / (fold_range_count * count))
                    .max(1)
                    .ilog2();
        }
        for (folds, index) in split_range(folds.len(), fold_range_count).cartesian_product(0..shard_count) {
            let (cost, shard) =
                (cost * folds.len() as f64 / shard_count as f64, ForestShard { index, count: shard_count });
            slices.push(TaskSlice { workflows: members.clone(), folds, shard, cost });
        }
    }
    slices
}
