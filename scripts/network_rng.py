"""The batch order that holdout-neural derives from a seed, for the scripts that write PyTorch references."""

import torch

TWO_32 = 2**32


def mix_bits(value: int) -> int:
    value %= TWO_32
    value = ((value ^ value >> 16) + 0x9E3779B9) * 0x85EBCA6B % TWO_32
    value = (value ^ value >> 13) * 0xC2B2AE35 % TWO_32
    return value ^ value >> 16


def derive_key(seed: int, path: list[int]) -> int:
    key = mix_bits(seed) ^ seed >> 32
    for part in path:
        key = mix_bits(key ^ part)
    return key


def shuffle_batches(count: int, size: int, seed: int, epoch: int):
    order = list(range(count))
    for last in range(1, count if count > size else 0):
        other = mix_bits(derive_key(seed, [epoch]) + last) * (last + 1) >> 32
        order[last], order[other] = order[other], order[last]
    return torch.tensor(order).split(size)
