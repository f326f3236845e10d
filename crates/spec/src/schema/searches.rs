use super::{Field, FieldType, NameSource, UnionSchema, VariantSchema};

const CANDIDATES: FieldType = FieldType::integer(1.0, crate::MAX_CANDIDATES as f64);
const ITERATIONS: FieldType = FieldType::integer(1.0, 500.0);

const SIZE: Field = Field::new("size", "Number of candidates", CANDIDATES);
const LEVELS: Field = Field::new("levels", "Levels per parameter", FieldType::integer(1.0, 1000.0));
const KEEP: Field = Field::new("keep", "Candidate to keep", FieldType::Candidate)
    .help(
        "Overrides the selection rule. Choose a candidate in the Tuning view, or enter its number from that \
     view. The candidate's values are kept when the search changes.",
    )
    .optional("the one with the best score");

const INITIAL: Field = Field::new("initial", "Initial candidates", CANDIDATES)
    .help("They are chosen with a space-filling design.")
    .optional("5, or the number of tuned parameters plus 2");
const FROM: Field = Field::new("from", "Or start from the grid of", FieldType::Name(NameSource::Models))
    .help("Another model that tunes the same parameters on a grid. If its other settings are also the same, its fits are reused.")
    .optional("no other model");
const ITER: Field = Field::new("iter", "Iterations", ITERATIONS).help(
    "Each iteration evaluates one more candidate. To continue a search, raise this number and run again.",
);
const NO_IMPROVE: Field = Field::new("no_improve", "Stop after iterations without improvement", ITERATIONS);

pub static SEARCHES: UnionSchema = UnionSchema {
    tag: "kind",
    noun: "search",
    variants: &[
        VariantSchema {
            name: "regular",
            label: "Regular grid",
            help: "Tries every combination of the listed values and of evenly spaced levels of each range.",
            fields: &[LEVELS.default("3"), KEEP],
        },
        VariantSchema {
            name: "random",
            label: "Random",
            help: "Samples the candidates at random.",
            fields: &[SIZE.default("10"), KEEP],
        },
        VariantSchema {
            name: "space_filling",
            label: "Space-filling",
            help: "Spreads the candidates as far apart as possible, using a maximin Latin hypercube.",
            fields: &[SIZE.default("10"), KEEP],
        },
        VariantSchema {
            name: "race",
            label: "Racing",
            help: "A grid search that eliminates a candidate as soon as the resamples show that it is significantly worse than the best one.",
            fields: &[
                SIZE.optional("all listed values, or 20 space-filling candidates"),
                LEVELS.help("Set this to race a regular grid instead of a space-filling one.").optional("no regular grid"),
                Field::new("burn_in", "Burn-in rounds", FieldType::integer(2.0, 30.0))
                    .help("The number of rounds before any candidate is eliminated. A round is one resample, or several if there are many.")
                    .default("3"),
                Field::new("alpha", "Significance level for elimination", FieldType::real(0.0001, 0.5))
                    .help("A smaller level keeps candidates in the race for longer.")
                    .default("0.05"),
                KEEP,
            ],
        },
        VariantSchema {
            name: "bayes",
            label: "Bayesian search",
            help: "Fits a Gaussian process to the scores of the candidates so far, and tries the candidate \
             with the largest expected improvement next.",
            fields: &[INITIAL, FROM, ITER.default("20"), NO_IMPROVE.default("10"), KEEP],
        },
        VariantSchema {
            name: "anneal",
            label: "Simulated annealing",
            help: "Moves from one candidate to a random neighbour. It sometimes accepts a worse candidate, but less often as the search goes on.",
            fields: &[
                INITIAL,
                FROM,
                ITER.default("30"),
                NO_IMPROVE.optional("never"),
                Field::new("restart", "Restart after", ITERATIONS)
                    .help("After this many iterations without improvement, the search restarts from the best candidate.")
                    .default("8"),
                KEEP,
            ],
        },
    ],
};
