//! Gradient descent on a network that is small enough to follow by hand: one input, and two tanh units.

use holdout_spec::text::pluralize;
use holdout_stats::Moments;
use holdout_study::ExperimentPlan;
use itertools::Itertools;

use crate::colour::COLOURS;
use crate::figure::FigureBuilder;
use crate::numbers::{Format, format_short};
use crate::traces::Stroke;
use crate::{Card, CardId, Cell, Content, DataTable, Heading, Theme};

const ROW_COUNT: usize = 6;
const WEIGHT_NAMES: [&str; 7] = ["w₁", "b₁", "w₂", "b₂", "v₁", "v₂", "c"];

#[derive(Clone, Debug, PartialEq)]
pub struct TrainingStep {
    /// The input and the target, both standardized.
    rows: Vec<(f64, f64)>,
    /// In the order of `WEIGHT_NAMES`.
    pub weights: [f64; 7],
    /// The loss before each completed step.
    losses: Vec<f64>,
}

impl TrainingStep {
    /// Samples `ROW_COUNT` evenly spaced training rows. The input is the row index.
    pub fn from_plan(study: &ExperimentPlan) -> Self {
        let values = &study.metadata.target[..study.folds.training_rows];
        Self::new(
            &(0..ROW_COUNT)
                .filter_map(|index| {
                    values.get(index * values.len().saturating_sub(1) / (ROW_COUNT - 1)).copied()
                })
                .collect_vec(),
        )
    }

    pub fn new(targets: &[f64]) -> Self {
        let standardized = |values: &[f64]| {
            let moments = Moments::from_values(values);
            values
                .iter()
                .map(|value| (value - moments.mean) / moments.compute_population_std_dev().max(1e-300))
                .collect_vec()
        };
        let inputs = standardized(&(0..targets.len()).map(|index| index as f64).collect_vec());
        let rows = inputs.into_iter().zip(standardized(targets)).collect();
        Self { rows, weights: [0.5, 0.2, -0.4, 0.3, -0.3, 0.2, 0.0], losses: Vec::new() }
    }

    /// Returns the two hidden activations and the output for input `x`.
    fn forward(&self, x: f64) -> [f64; 3] {
        let [w1, b1, w2, b2, v1, v2, c] = self.weights;
        let (h1, h2) = ((w1 * x + b1).tanh(), (w2 * x + b2).tanh());
        [h1, h2, v1 * h1 + v2 * h2 + c]
    }

    pub fn compute_loss(&self) -> f64 {
        self.rows.iter().map(|&(x, y)| (self.forward(x)[2] - y).powi(2)).sum::<f64>() / self.rows.len() as f64
    }

    /// Computes the gradient of the loss by the chain rule, with tanh′ = 1 − tanh².
    pub fn compute_gradient(&self) -> [f64; 7] {
        self.rows.iter().fold([0.0; 7], |sum, &(x, y)| {
            let [h1, h2, output] = self.forward(x);
            let (back1, back2) = (self.weights[4] * (1.0 - h1 * h1), self.weights[5] * (1.0 - h2 * h2));
            let partials = [back1 * x, back1, back2 * x, back2, h1, h2, 1.0];
            std::array::from_fn(|index| {
                sum[index] + 2.0 * (output - y) * partials[index] / self.rows.len() as f64
            })
        })
    }

    /// Whether the loss has diverged, which happens if the learning rate is too large.
    pub fn has_diverged(&self) -> bool {
        self.compute_loss() > 1e6
    }

    pub fn apply_step(&mut self, rate: f64) {
        if !self.has_diverged() {
            self.losses.push(self.compute_loss());
            let gradient = self.compute_gradient();
            self.weights = std::array::from_fn(|index| self.weights[index] - rate * gradient[index]);
        }
    }

    /// Builds cards for the next step at learning rate `rate` and for the loss history.
    pub fn build_cards(&self, rate: f64, theme: Theme) -> Vec<Card> {
        let mut next = self.clone();
        next.apply_step(rate);
        let column = |label: &str, values: Vec<f64>| {
            let format_value = |value| Format::from_values([0.1], 3).format_value(value);
            (
                Heading::number(label),
                values.into_iter().map(|value| Cell::number(Some(value), format_value)).collect_vec(),
            )
        };
        let row_column = |label, value: &dyn Fn(f64, f64) -> f64| {
            column(label, self.rows.iter().map(|&(x, y)| value(x, y)).collect())
        };
        let forward = DataTable::from_columns(vec![
            row_column("x", &|x, _| x),
            row_column("h₁", &|x, _| self.forward(x)[0]),
            row_column("h₂", &|x, _| self.forward(x)[1]),
            row_column("ŷ", &|x, _| self.forward(x)[2]),
            row_column("y", &|_, y| y),
        ]);
        let update = DataTable::from_columns(vec![
            (Heading::text("Weight"), WEIGHT_NAMES.map(Cell::text).to_vec()),
            column("Current", self.weights.to_vec()),
            column("Gradient", self.compute_gradient().to_vec()),
            column("Updated", next.weights.to_vec()),
        ]);
        let outcome = match self.has_diverged() {
            true => "The loss has diverged. Start over with a smaller learning rate.".to_owned(),
            false => format!(
                "Each weight moves by −{rate} × its gradient. The loss will then be {}.",
                format_short(next.compute_loss())
            ),
        };
        vec![
            Card::new(
                CardId::ForwardPass,
                "Forward pass",
                "The two units turn each input x into h₁ and h₂, which give the prediction ŷ.",
                Content::Table(forward),
            ),
            self.build_fit_card(&next, theme),
            Card::new(CardId::WeightUpdate, "Gradient and update", outcome, Content::Table(update)),
            self.build_loss_card(theme),
        ]
    }

    fn build_fit_card(&self, next: &Self, theme: Theme) -> Card {
        let mut builder = FigureBuilder::new(theme, "Time, standardized (x)", "Target, standardized (y)");
        let x_at = |index: usize| index as f64 / 10.0 - 2.0;
        let curve = |network: &Self| (0..=40).map(|index| network.forward(x_at(index))[2]).collect_vec();
        builder.add_points("Data", &self.rows, theme.foreground);
        builder.add_line("Current", x_at, &curve(self), Stroke::solid(COLOURS[0], 2.4));
        builder.add_line(
            "Next step",
            x_at,
            &curve(next),
            Stroke { is_dashed: true, ..Stroke::solid(COLOURS[2], 2.0) },
        );
        self.rows
            .iter()
            .for_each(|&(x, y)| builder.add_reference_line((x, y), (x, self.forward(x)[2]), theme.muted));
        builder.height = 250;
        builder.into_card(
            CardId::StepFit,
            format!("Current fit: the loss is {}", format_short(self.compute_loss())),
            "The loss is the mean of the squared vertical distances between the points and the curve.",
        )
    }

    fn build_loss_card(&self, theme: Theme) -> Card {
        let mut builder = FigureBuilder::new(theme, "Step", "Loss");
        let losses = self.losses.iter().copied().chain([self.compute_loss()]).collect_vec();
        builder.add_line("Loss", |step| step, &losses, Stroke::solid(COLOURS[0], 2.4));
        builder.x = builder.x.dtick(losses.len().div_ceil(8) as f64);
        builder.y = builder.y.range_mode(plotly::layout::RangeMode::ToZero);
        builder.height = 250;
        builder.into_card(
            CardId::StepLoss,
            format!("The loss after {}", pluralize(self.losses.len(), "step")),
            "Always predicting the mean would give a loss of 1.",
        )
    }
}
