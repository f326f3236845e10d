#!/usr/bin/env python3
"""Trains small networks in PyTorch and writes their results to pytorch.json, which the integration tests and the
browser tests read. The initial weights, batches and dropout masks are those that Holdout derives from the seed.
Needs torch, msgpack and xxhash. Run it from the project's root."""

import json
import math
from pathlib import Path

import msgpack
import torch
import xxhash
from network_rng import TWO_32, derive_key, mix_bits, shuffle_batches
from torch import nn

MONTHS, TEST_ROWS = 30, 3
COMMON = {"epochs": 3, "learn_rate": 0.05}
REGRESSORS = [
    {"model": "mlp", "hidden_units": [5], "activation": ["relu"], "penalty": 0.05},
    {
        "model": "mlp",
        "hidden_units": [4, 3],
        "activation": ["tanh", "sigmoid"],
        "optimizer": "sgd",
        "penalty": 0.02,
        "batch_size": 14,
    },
    {
        "model": "mlp",
        "hidden_units": [6, 2],
        "activation": ["elu", "linear"],
        "dropout": 0.3,
        "loss": "mae",
        "batch_size": 14,
    },
    {
        "model": "mlp",
        "hidden_units": [3],
        "activation": ["tanh"],
        "validation": 0.25,
        "stop_iter": 1,
        "learn_rate": 0.4,
    },
    {"model": "mlp", "hidden_units": [3], "activation": ["tanh"], "standardize": False, "standardize_target": False},
    {"model": "lstm", "units": [4, 3], "steps": 3, "dropout": 0.2, "penalty": 0.01},
    {"model": "lstm", "units": [5], "steps": 1, "optimizer": "sgd", "momentum": 0.5, "batch_size": 14},
]
CLASSIFIERS = [
    {"model": "mlp", "hidden_units": [4], "activation": ["relu"], "batch_size": 14},
    {"model": "lstm", "units": [3], "steps": 2},
]
TWO_64 = 2**64


def generate_pcg(seed: int):
    """Uniform numbers, as rand's Pcg64Mcg::seed_from_u64 gives them."""
    state = 0
    for word in range(4):
        seed = (seed * 6364136223846793005 + 11634580027462260723) % TWO_64
        bits, rotation = ((seed >> 18 ^ seed) >> 27) % TWO_32, seed >> 59
        state |= (bits >> rotation | bits << 32 - rotation) % TWO_32 << 32 * word
    state |= 1
    while True:
        state = state * 0x2360ED051FC65DA44385DF649FCCF645 % TWO_64**2
        bits, rotation = (state >> 64 ^ state) % TWO_64, state >> 122
        yield ((bits >> rotation | bits << 64 - rotation) % TWO_32 >> 8) / 2**24


def initialize_weights(seed: int, stream: int, inputs: int, units: int, fan: int):
    draws = generate_pcg(seed + stream)
    values = torch.tensor([[(2 * next(draws) - 1) / math.sqrt(fan) for _ in range(1 + inputs)] for _ in range(units)])
    return values[:, 1:].clone(), values[:, 0].clone()


class Network(nn.Module):
    def __init__(self, model: dict, features: int, outputs: int, seed: int):
        super().__init__()
        self.model, self.seed, self.layers = model, seed, nn.ModuleList()
        sizes = [features, *model.get("units", model.get("hidden_units")), outputs]
        for depth, (inputs, units) in enumerate(zip(sizes, sizes[1:])):
            if "steps" in model and depth < len(sizes) - 2:
                layer = nn.LSTM(inputs, units, batch_first=True)
                for side, (name, width) in enumerate([("ih", inputs), ("hh", units)]):
                    gates = [
                        initialize_weights(seed, 64 + 8 * depth + 2 * gate + side, width, units, units)
                        for gate in range(4)
                    ]
                    for kind, values in zip(["weight", "bias"], zip(*gates)):
                        getattr(layer, f"{kind}_{name}_l0").data.copy_(torch.cat(values))
            else:
                layer = nn.Linear(inputs, units)
                layer.weight.data, layer.bias.data = initialize_weights(seed, depth, inputs, units, inputs)
            self.layers.append(layer)

    def forward(self, x, step=None):
        """`x` is rows × steps × features. Dropout applies in a `step`: an epoch and a batch."""
        activations = {"relu": nn.ReLU, "tanh": nn.Tanh, "sigmoid": nn.Sigmoid, "elu": nn.ELU, "linear": nn.Identity}
        for depth, layer in enumerate(self.layers[:-1]):
            x = layer(x)[0] if "steps" in self.model else activations[self.model["activation"][depth]]()(layer(x))
            x = x[:, -1:] if depth == len(self.layers) - 2 else x
            if step and (rate := self.model.get("dropout")):
                keys = [derive_key(self.seed, [*step, depth, time]) for time in range(x.shape[1])]
                draws = [
                    [[mix_bits(key + (unit << 20) + row) for unit in range(x.shape[2])] for key in keys]
                    for row in range(len(x))
                ]
                x = x * (torch.tensor(draws) >= int(rate * (TWO_32 - 1))) / (1 - rate)
        return self.layers[-1](x[:, -1])


def train(model: dict, table: torch.Tensor, has_classes: bool) -> dict:
    x, y, rows, steps = table[:-1, :2], table[1:, 2:], MONTHS - 1 - TEST_ROWS, model.get("steps", 1)
    seed = xxhash.xxh3_64_intdigest(msgpack.packb([1, {"start": 0, "end": rows}]))
    if model.get("standardize", True):
        x = (x - x[:rows].mean(0)) / x[:rows].std(0, correction=0)
    is_scaled = model.get("standardize_target", True)
    mean, sd = (y[:rows].mean(), y[:rows].std(correction=0)) if is_scaled else (0, 1)
    x = x.unfold(0, steps, 1).transpose(1, 2)
    y = ((y[:, 0] > 0).long() if has_classes else (y - mean) / sd)[steps - 1 :]
    test_start = len(x) - TEST_ROWS
    train_count = test_start - int(model.get("validation", 0) * test_start + 0.5)

    network, rate = Network(model, 2, 2 if has_classes else 1, seed), model["learn_rate"]
    weights = [value for name, value in network.named_parameters() if "weight" in name]
    is_sgd = model.get("optimizer") == "sgd"
    optimizer = (
        torch.optim.SGD(network.parameters(), rate, model.get("momentum", 0.9))
        if is_sgd
        else torch.optim.Adam(network.parameters(), rate)
    )
    loss_fn = nn.CrossEntropyLoss() if has_classes else nn.L1Loss() if model.get("loss") == "mae" else nn.MSELoss()
    batch_size = model.get("batch_size", train_count)
    curve, best_loss = [], math.inf
    for epoch in range(1, model["epochs"] + 1):
        curve.append(0)
        for batch_index, batch in enumerate(shuffle_batches(train_count, batch_size, seed, epoch)):
            optimizer.zero_grad()
            loss = loss_fn(network(x[batch], [epoch, batch_index]), y[batch])
            (loss + model.get("penalty", 0) * sum(weight.square().sum() for weight in weights)).backward()
            optimizer.step()
            curve[-1] += loss.item() * len(batch) / train_count
        if "stop_iter" in model:
            if (validation := loss_fn(network(x[train_count:test_start]), y[train_count:test_start])) >= best_loss:
                break
            best_loss = validation
        test_output = network(x[test_start:])
    predictions = test_output.softmax(1)[:, 1] if has_classes else test_output[:, 0] * sd + mean
    return {
        "loss_curve": [round(value, 6) for value in curve],
        "predictions": [round(value, 6) for value in predictions.tolist()],
    }


values = [
    [round(x, 2) for x in (2 * math.sin(1.7 * t) + 1, math.cos(t * t), 3 * math.sin(1.7 * t - 1.2) + t % 3 - 0.5)]
    for t in range(MONTHS)
]
lines = ["month,a,b,y", *(f"{2000 + t // 12}-{t % 12 + 1:02}-01,{a},{b},{y}" for t, (a, b, y) in enumerate(values))]
studies = []
for models, kind in [(REGRESSORS, "number"), (CLASSIFIERS, "sign")]:
    models = [{"name": f"{kind} {index}"} | COMMON | model for index, model in enumerate(models)]
    experiment = {
        "data": {"source": "a.csv", "time": "month"},
        "target": {"column": "y", "as": kind},
        "features": [{"kind": "lag", "columns": ["a", "b"], "lags": [1]}],
        "split": {"test": TEST_ROWS},
        "models": models,
    }
    studies.append(
        {
            "experiment": experiment,
            "expected": {model["name"]: train(model, torch.tensor(values), kind == "sign") for model in models},
        }
    )
Path("crates/integration-tests/tests/forecasting/pytorch.json").write_text(
    json.dumps({"file": "\n".join(lines), "studies": studies}) + "\n"
)
