"""Assigning a descriptor to the words of a codebook, for clips and for the live stream alike."""

import math

import numpy as np

from skel_action_ros.arrays import F32
from skel_action_ros.jit import inner

MAX_WORDS = 4096
_NEGLIGIBLE = 12.0  # a weight under exp(-12) counts as 0


@inner
def assign(descriptor: F32, words: F32, width: float, shares: F32) -> None:
    """Share one count among `words` (dimensions, words) in proportion to exp(-d² / `width`).

    With a width of 0, the nearest word takes all of it.
    """
    for word in range(len(shares)):
        shares[word] = 0
    for d in range(len(descriptor)):
        value = descriptor[d]
        for word in range(len(shares)):
            step = value - words[d, word]
            shares[word] += step * step
    nearest = 0
    for word in range(len(shares)):
        if shares[word] < shares[nearest]:
            nearest = word
    least, total = shares[nearest], np.float32(0)
    for word in range(len(shares)):
        excess = shares[word] - least
        if excess < _NEGLIGIBLE * width:
            shares[word] = math.exp(np.float32(-excess / width))
        else:
            shares[word] = word == nearest
        total += shares[word]
    for word in range(len(shares)):
        shares[word] /= total
