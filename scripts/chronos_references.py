"""Writes crates/chronos/tests/references.json: forecasts by PyPI's chronos-forecasting.

Usage: python scripts/chronos_references.py [MODEL], where MODEL is amazon/chronos-2 or a directory that holds it.
The series and the small model's weights come from formulas that the crate's tests repeat.
"""

import json
import sys
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import torch
from chronos import Chronos2Model, Chronos2Pipeline

OUTPUT_PATH = Path(__file__).parents[1] / "crates/chronos/tests/references.json"
LEVEL_INDICES = [0, 2, 10, 18, 20]


def generate_noise(seed: int, count: int) -> np.ndarray:
    """Returns values in [-0.5, 0.5) from a quadratic congruence."""
    indices = np.arange(count, dtype=np.int64) + seed
    return (indices * indices % 65_521 * 7_919 + indices) % 65_521 / 65_521 - 0.5


def create_small_pipeline(pretrained: Chronos2Pipeline) -> Chronos2Pipeline:
    config = pretrained.model.config.from_dict(
        pretrained.model.config.to_dict() | {"d_model": 128, "d_ff": 64, "num_heads": 2, "num_layers": 2}
    )
    model = Chronos2Model(config).eval()
    for name, parameter in model.named_parameters():
        seed = reduce(lambda total, byte: (31 * total + byte) % 50_021, name.encode(), 0)
        noise = generate_noise(seed, parameter.numel())
        values = 1 + noise if "norm" in name else 0.2 * noise
        parameter.data = torch.tensor(values, dtype=torch.float32).reshape(parameter.shape)
    return Chronos2Pipeline(model)


def create_cases() -> dict[str, tuple[Any, int]]:
    """Returns each case's input and number of steps."""
    time = np.arange(220)
    price, category = 5 + generate_noise(300, 220), time // 3 % 4
    visits = 50 + 10 * np.sin(time / 5) + 4 * generate_noise(700, 220)
    sales = 200 + 0.2 * time + 15 * (time % 7 == 5) - 20 * price + 6 * (category == 2) + 5 * generate_noise(900, 220)
    with_gaps = np.where((time % 11 == 3) | ((time >= 50) & (time < 95)), np.nan, sales)
    labels = np.array(list("abcd"))[category]
    covariates = {
        "past_covariates": {"visits": visits[:200], "price": price[:200], "category": labels[:200]},
        "future_covariates": {"price": price[200:], "category": labels[200:]},
    }
    return {
        "univariate": (sales[:200], 20),
        "short": (sales[:9], 3),
        "gaps": (with_gaps[:200], 20),
        "covariates": ({"target": with_gaps[:200]} | covariates, 20),
        "group": (np.stack([sales[:200], visits[:200]]), 20),
        "long_horizon": (sales[:40], 1040),
    }


def forecast_cases(pipeline: Chronos2Pipeline) -> dict[str, list[float]]:
    """Returns five quantiles of the first, the middle and the last step of each case's last target."""
    references = {}
    for name, (series, step_count) in create_cases().items():
        quantiles = pipeline.predict([series], prediction_length=step_count)[0][-1]
        selected = quantiles[LEVEL_INDICES][:, [0, step_count // 2, -1]].T
        references[name] = [round(value, 4) for value in selected.flatten().tolist()]
    return references


def main() -> None:
    pretrained = Chronos2Pipeline.from_pretrained(sys.argv[1] if len(sys.argv) > 1 else "amazon/chronos-2")
    references = {"small": forecast_cases(create_small_pipeline(pretrained)), "pretrained": forecast_cases(pretrained)}
    OUTPUT_PATH.write_text(json.dumps(references) + "\n")


if __name__ == "__main__":
    main()
