//! Eliminates candidates after a round of a race, and starts the next round.

use holdout_spec::{Metric, StopReason};
use holdout_study::ExperimentPlan;
use holdout_study::search::Observation;
use holdout_study::search::race::find_eliminated;
use itertools::Itertools;

use super::Tuner;
use crate::selection::is_pooled;

impl Tuner {
    pub(super) fn advance_race(&mut self, study: &ExperimentPlan, mut members: Vec<usize>, alpha: f64) {
        let (fitted, resamples) = (self.trials.all[members[0]].fitted, self.trials.resample_count());
        let (metric, _) =
            Observation::from_candidates(study.experiment.metrics[0], self.trials.iter_results());
        members.retain(|&index| self.trials.all[index].predictions.is_ok());
        for &member in &members {
            let score =
                self.trials.all[member].results.metrics.get(&metric).map(|estimate| (fitted, estimate.mean));
            self.get_history_mut(member).race_scores.extend(score);
        }
        if fitted < resamples && !members.is_empty() {
            let is_eliminated = find_eliminated(&self.compute_round_losses(study, &members, metric), alpha);
            let (eliminated, survivors): (Vec<_>, Vec<_>) =
                members.into_iter().zip(is_eliminated).partition(|entry| entry.1);
            eliminated
                .into_iter()
                .for_each(|(member, _)| self.get_history_mut(member).dropped_after = Some(fitted));
            let next = self.race_rounds.iter().copied().find(|&end| end > fitted && survivors.len() > 1);
            return self.start_round(
                study,
                survivors.into_iter().map(|entry| entry.0).collect(),
                next.unwrap_or(resamples),
            );
        }
        // A manually kept candidate needs all its resamples. So does one other candidate if all the leaders failed.
        let is_incomplete = |&index: &usize| {
            self.trials
                .all
                .get(index)
                .is_some_and(|trial| trial.predictions.is_ok() && trial.fitted < resamples)
        };
        let has_completed =
            self.trials.all.iter().any(|trial| trial.predictions.is_ok() && trial.fitted == resamples);
        let fallback = (0..self.trials.all.len())
            .filter(is_incomplete)
            .max_by_key(|&index| self.trials.all[index].fitted);
        match self.find_kept_index(study).filter(is_incomplete).or(fallback.filter(|_| !has_completed)) {
            Some(trial) => self.start_round(study, vec![trial], resamples),
            None => self.stop_reason = Some(StopReason::Complete),
        }
    }

    /// Returns the losses of each of `members`, in the rounds in which all of them have a score.
    fn compute_round_losses(
        &mut self,
        study: &ExperimentPlan,
        members: &[usize],
        metric: Metric,
    ) -> Vec<Vec<f64>> {
        let (scored, fitted) =
            (self.trials.all[members[0]].round_scores.len(), self.trials.all[members[0]].fitted);
        let spans = [0].into_iter().chain(self.race_rounds.iter().copied()).tuple_windows().skip(scored);
        for (start, end) in spans.take_while(|&(_, end)| end <= fitted) {
            for (&member, scores) in
                members.iter().zip(self.trials.compute_scores(study, members, start..end))
            {
                self.trials.all[member].round_scores.push(scores);
            }
        }
        let loss = |member: usize, round: usize| {
            let mean = |metric| Some(self.trials.all[member].round_scores[round].get(&metric)?.mean);
            // Pooled, it is the squared errors that add up.
            match metric {
                Metric::Rmse | Metric::R2 if is_pooled(study) => mean(Metric::Rmse).map(|rmse| rmse * rmse),
                _ => mean(metric).map(|score| metric.as_loss(score)),
            }
        };
        let rounds = 0..self.trials.all[members[0]].round_scores.len();
        let complete_rounds =
            rounds.filter(|&round| members.iter().all(|&member| loss(member, round).is_some())).collect_vec();
        members
            .iter()
            .map(|&member| complete_rounds.iter().filter_map(|&round| loss(member, round)).collect())
            .collect()
    }
}
