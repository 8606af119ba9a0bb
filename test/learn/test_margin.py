"""The read-out that is fitted for a margin, against a general optimiser."""

import numpy as np
from scipy.optimize import minimize

from skel_action_ros.learn.fused import margin, ridge
from skel_action_ros.learn.fused.batches import Batch
from skel_action_ros.recognize.fused.encoder import CODE

PENALTY, USED = 1.0, 6


def test_it_minimises_the_squared_hinge_loss(monkeypatch):
    monkeypatch.setattr(margin, "ROUNDS", 80)
    rng = np.random.default_rng(0)
    codes = np.zeros((200, CODE), np.float32)
    codes[:, :USED] = rng.normal(0, 0.4, (200, USED))
    labels, ones = np.where(codes[:, 0] + codes[:, 1] > 0.5, 0, -1), np.ones(200)
    kept, sums = margin.Margin(), ridge.Sums.empty(1, PENALTY)
    (batch,) = kept.keeping([Batch(codes, codes, labels, 1.0 * (labels == 0), ones, labels, ones)])
    sums.add(batch.codes, batch.weights, batch.wanted[:, None])
    plain = sums.solve(factor := sums.factor())

    def loss(head):
        scores = batch.codes[:, :USED] @ head[:-1] + head[-1]
        short = np.where(labels == 0, 1 - scores, scores).clip(0)
        return short @ short + PENALTY * head @ head

    used, best = np.r_[:USED, CODE], minimize(loss, np.zeros(USED + 1))
    np.testing.assert_allclose(
        kept.widened(plain, factor, np.arange(1))[0, used], best.x, atol=0.01
    )
    assert best.fun < 0.7 * loss(plain[0, used])
