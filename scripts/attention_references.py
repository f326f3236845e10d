#!/usr/bin/env python3
"""Runs and trains SAINT and AutoInt in PyTorch from given weights, and writes the results that the tests of
holdout-attention expect. The modules are those of the exported Python script. Run it from the project's root."""

import json
import math
from pathlib import Path

import numpy as np
import torch
from network_rng import shuffle_batches
from torch import nn

SEED, LEVEL_COUNTS = 7, [0, 3, 0]
TRAIN, VALIDATION, NEW = slice(0, 16), slice(16, 20), slice(20, 24)
DEFAULTS = {"embedding_size": 4, "heads": 2, "attention_layers": 1, "hidden_units": 0, "dropout": 0}
CASES = [
    ({"context_rows": 5, "attention_layers": 2, "hidden_units": 6, "penalty": 0.01}, None),
    ({"context_rows": 3, "heads": 3, "optimizer": "sgd", "penalty": 0.02}, 3),
    ({"context_rows": 0, "loss": "mae", "optimizer": "sgd"}, None),
    ({"attention_layers": 2, "heads": 3, "penalty": 0.01}, 2),
    ({"hidden_units": 5}, None),
]

library = {"np": np, "torch": torch}
for name in ["networks.py", "attention.py"]:
    exec(Path("crates/export/src/python", name).read_text(), library)


def create_model(fields: dict, output_count: int, train: torch.Tensor) -> nn.Module:
    """Sets the parameters by a formula of their indices in burn, whose linear layers are transposed."""
    arguments = {key: fields.get(key, DEFAULTS.get(key)) for key in DEFAULTS.keys() | fields.keys() & {"context_rows"}}
    order = torch.cat(shuffle_batches(len(train), 1, SEED, 0))
    body = library["Saint" if "context_rows" in fields else "AutoInt"](LEVEL_COUNTS, train[order], **arguments)
    model = nn.Sequential(body, nn.Linear(body(train).shape[1], output_count))
    transposed = [module.weight for module in model.modules() if isinstance(module, nn.Linear)]
    for index, parameter in enumerate(model.parameters()):
        target = parameter.data.T if any(parameter is weight for weight in transposed) else parameter.data
        values = 0.5 * (torch.arange(target.numel()).double() ** 2 + 3 * index + 1).sin()
        target.copy_(values.reshape(target.shape))
    return model


def measure_attention(model: nn.Module, x: torch.Tensor) -> torch.Tensor:
    """Returns the first layer's weights, averaged over the rows and the heads."""
    attention, inputs = next(module for module in model.modules() if isinstance(module, library["Attention"])), []
    with attention.register_forward_pre_hook(lambda _, arguments: inputs.append(arguments[0][-len(x) :])):
        model(x)
    layers = attention.query, attention.key
    queries, keys = (layer(inputs[0]).unflatten(-1, (attention.heads, -1)) for layer in layers)
    scores = torch.einsum("rqhs,rkhs->rhqk", queries, keys) * (attention.scale or queries.shape[-1] ** -0.5)
    return scores.softmax(-1).mean((0, 1))


def train_model(fields: dict, class_count: int | None) -> dict:
    rows = range(NEW.stop)
    x = torch.tensor(
        [[math.nan if i % 5 == 3 else math.sin(i), math.nan if i % 7 == 2 else i % 3, math.sin(3 * i)] for i in rows]
    )
    y = torch.tensor([i * i % 5 % class_count if class_count else [math.cos(0.6 * i)] for i in rows])
    model = create_model(fields, class_count or 1, x[TRAIN])
    results = {"initial_outputs": model(x[NEW]), "initial_attention": measure_attention(model, x[NEW])}

    weights = [values for name, values in model.named_parameters() if "weight" in name and values.ndim > 1]
    if fields.get("optimizer") == "sgd":
        optimizer = torch.optim.SGD(model.parameters(), 0.02, 0.9)
    else:
        optimizer = torch.optim.Adam(model.parameters(), 0.02)
    compute_loss = nn.CrossEntropyLoss() if class_count else nn.L1Loss() if "loss" in fields else nn.MSELoss()
    train_loss, validation_loss = torch.zeros(3), torch.zeros(3)
    for epoch in range(3):
        averaged = torch.optim.swa_utils.AveragedModel(model)
        for batch in shuffle_batches(TRAIN.stop, 6, SEED, epoch + 1):
            optimizer.zero_grad()
            loss = compute_loss(model(x[batch]), y[batch])
            (loss + fields.get("penalty", 0) * sum(values.square().sum() for values in weights)).backward()
            optimizer.step()
            averaged.update_parameters(model)
            train_loss[epoch] += loss.item() * len(batch) / TRAIN.stop
        validation_loss[epoch] = compute_loss(averaged(x[VALIDATION]), y[VALIDATION]).item()
    predictions = averaged(x[NEW]).softmax(1) if class_count else averaged(x[NEW])
    results |= {"train_loss": train_loss, "validation_loss": validation_loss, "predictions": predictions}
    rounded = {key: [round(value, 6) for value in values.flatten().tolist()] for key, values in results.items()}
    return {"network": fields, "class_count": class_count} | rounded


references = [train_model(*case) for case in CASES]
Path("crates/attention/src/pytorch.json").write_text(json.dumps(references) + "\n")
