//! Simulates multiple testing: no model is better than the baseline, so every significant result is a false
//! positive.

use holdout_spec::text::pluralize;
use holdout_stats::{adjust_holm, run_diebold_mariano_test};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::colour::COLOURS;
use crate::figure::FigureBuilder;
use crate::numbers::format_percent;
use crate::result_summary::SIGNIFICANCE_LEVEL;
use crate::traces::Stroke;
use crate::{Card, CardId, Theme};

const TEST_ROWS: usize = 48;

/// The p-values of one-sided Diebold-Mariano tests against the baseline, indexed by study and then by model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FalseWinners(Vec<Vec<f64>>);

impl FalseWinners {
    pub const MAX_MODELS: usize = 50;
    pub const STUDY_COUNT: usize = 400;

    pub fn study_count(&self) -> usize {
        self.0.len()
    }

    /// Adds a study in which the errors of all models are independent and standard normal.
    pub fn add_study(&mut self) {
        let mut generator = Pcg64Mcg::seed_from_u64(self.0.len() as u64);
        // The square of a standard normal variate from the Box-Muller transform.
        let mut squared_error = || {
            let (radius, turn): (f64, f64) = (generator.random(), generator.random());
            -2.0 * (1.0 - radius).ln() * (std::f64::consts::TAU * turn).cos().powi(2)
        };
        let baseline = (0..TEST_ROWS).map(|_| squared_error()).collect_vec();
        let test = |_| {
            let differences = baseline.iter().map(|loss| squared_error() - loss).collect_vec();
            run_diebold_mariano_test(&differences, 1).map_or(1.0, |test| test.p_less)
        };
        self.0.push((0..Self::MAX_MODELS).map(test).collect());
    }

    /// Returns the fraction of studies in which any of the first `model_count` models is significant: [raw,
    /// Holm-adjusted].
    pub fn compute_false_positive_rates(&self, model_count: usize) -> [f64; 2] {
        let min_p_values =
            self.0.iter().map(|study| study[..model_count].iter().copied().fold(1.0, f64::min)).collect_vec();
        // Holm's adjustment multiplies the smallest p-value by the number of tests.
        [1.0, model_count as f64].map(|factor| {
            min_p_values.iter().filter(|&&p| factor * p < SIGNIFICANCE_LEVEL).count() as f64
                / min_p_values.len() as f64
        })
    }

    pub fn build_cards(&self, study_index: usize, model_count: usize, theme: Theme) -> Vec<Card> {
        let model_count = model_count.clamp(1, Self::MAX_MODELS);
        match self.0.get(study_index % self.0.len().max(1)) {
            Some(p_values) => {
                vec![
                    build_study_card(study_index, &p_values[..model_count], theme),
                    self.build_all_studies_card(model_count, theme),
                ]
            }
            None => Vec::new(),
        }
    }

    fn build_all_studies_card(&self, model_count: usize, theme: Theme) -> Card {
        let mut builder = FigureBuilder::new(theme, "Models tested", "Studies with a false positive");
        let rates = (1..=Self::MAX_MODELS)
            .map(|tested_count| self.compute_false_positive_rates(tested_count))
            .collect_vec();
        let strokes =
            [Stroke::solid(COLOURS[2], 2.4), Stroke { is_dashed: true, ..Stroke::solid(COLOURS[0], 2.4) }];
        for (line_index, name) in ["Raw p-values", "Holm-adjusted"].into_iter().enumerate() {
            builder.add_line(
                name,
                |index| index + 1,
                &rates.iter().map(|pair| pair[line_index]).collect_vec(),
                strokes[line_index],
            );
        }
        builder.add_reference_line((model_count as f64, 0.0), (model_count as f64, 1.0), theme.muted);
        builder.y = builder.y.range(vec![0.0, 1.0]).tick_format(".0%").hover_format(".0%");
        let [raw, adjusted] = rates[model_count - 1].map(format_percent);
        let title =
            format!("With {}, {raw} of studies have a false positive", pluralize(model_count, "model"));
        builder.into_card(
            CardId::FalsePositiveRate,
            title,
            format!(
                "Based on {} simulated studies. With Holm's adjustment, the proportion is {adjusted}.",
                self.0.len()
            ),
        )
    }
}

fn build_study_card(study_index: usize, p_values: &[f64], theme: Theme) -> Card {
    let mut builder = FigureBuilder::new(theme, "Model", "p-value");
    let points = p_values.iter().enumerate().map(|(model, &p)| (model as f64 + 1.0, p));
    let (winners, others): (Vec<_>, Vec<_>) = points.partition(|point| point.1 < SIGNIFICANCE_LEVEL);
    builder.add_points("Not significant", &others, theme.muted);
    builder.add_points("Significant (p < 0.05)", &winners, COLOURS[2]);
    builder.add_reference_line(
        (0.5, SIGNIFICANCE_LEVEL),
        (p_values.len() as f64 + 0.5, SIGNIFICANCE_LEVEL),
        theme.foreground,
    );
    builder.y = builder.y.range(vec![-0.04, 1.04]);
    builder.x = builder.x.dtick(p_values.len().div_ceil(10) as f64);
    builder.layout = builder.layout.show_legend(true);
    let title = format!(
        "Study {}: {} among {}",
        study_index + 1,
        pluralize(winners.len(), "false positive"),
        pluralize(p_values.len(), "model")
    );
    let adjusted_count = adjust_holm(p_values).into_iter().filter(|&p| p < SIGNIFICANCE_LEVEL).count();
    let caption = format!(
        "Each model is exactly as accurate as the baseline and is tested on {TEST_ROWS} simulated forecasts. Holm's adjustment leaves {}.",
        pluralize(adjusted_count, "false positive")
    );
    builder.into_card(CardId::SimulatedStudy, title, caption)
}
