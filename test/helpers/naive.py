"""Both papers' methods written plainly in NumPy and SciPy: slow, obvious references."""

import math
from collections import deque

import numpy as np
from scipy.sparse.csgraph import csgraph_from_dense, shortest_path
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax

from skel_action_ros.body.joints import PARENT
from skel_action_ros.features.tensor import BOXES, KEPT
from skel_action_ros.recognize.papers.ammd import SHARPNESS


def patch_points(postures, settings):
    """The (frames, 45) points that patches are made of."""
    postures = np.asarray(postures, dtype=float)
    if settings.cmlp_bones:
        postures = postures - postures[:, PARENT]
    return postures.reshape(len(postures), -1)


def nonlinearity(points, k):
    straight = cdist(points, points)
    order = np.arange(len(points))
    edges = np.where(abs(order[:, None] - order) <= k, straight, np.inf)
    geodesic = shortest_path(csgraph_from_dense(edges, null_value=np.inf), method="D")
    return np.divide(geodesic, straight, out=np.ones_like(straight), where=straight > 0).mean()


def describe_patch(points, moved=True):
    """The mean and the first principal component, signed by the motion."""
    mean = points.mean(axis=0)
    if not moved or np.ptp(points, axis=0).max() == 0:
        return mean, np.zeros_like(mean)
    direction = np.linalg.eigh(np.cov(points.T))[1][:, -1]
    trend = np.arange(len(points)) @ (points - mean) @ direction
    return mean, direction if trend >= 0 else -direction


class Patches:
    """CMLP, a point at a time. `closed` holds (size, mean, direction) for each patch."""

    def __init__(self, settings):
        self.settings, self.points, self.nodes, self.closed = settings, [], [], []

    def add(self, point):
        """True if `point` closed a patch."""
        settings, before = self.settings, len(self.closed)
        if len(self.points) >= round(settings.cmlp_seconds * 30):
            self.close()
        if not self.nodes or np.linalg.norm(point - self.nodes[-1]) >= settings.cmlp_floor:
            beta = nonlinearity(np.array([*self.nodes, point]), settings.cmlp_k)
            if beta > settings.cmlp_delta + 1e-12:
                self.close()
            self.nodes.append(point)
        self.points.append(point)
        return len(self.closed) > before

    def close(self):
        patch = describe_patch(np.array(self.points), len(self.nodes) > 1)
        self.closed.append((len(self.points), *patch))
        self.points, self.nodes = [], []


def dense_tensors(postures, settings):
    """One binary (grid, grid, grid) tensor a part, with ones at the joints of all `postures`."""
    grid = settings.tensor_grid
    parts = postures.reshape(len(postures), 5 if settings.tensor_limbs else 1, -1, 3)
    if settings.tensor_limbs:
        parts = parts.copy()
        parts[:, 0, :, 1] = abs(parts[:, 0, :, 1])
        parts[:, [2, 4], :, 1] *= -1
    tensors = np.zeros((parts.shape[1], grid, grid, grid))
    for part, box in enumerate(BOXES[:5] if settings.tensor_limbs else BOXES[5:]):
        places = (parts[:, part].reshape(-1, 3) - box[:3]).astype(float) / float(box[3])
        voxels = np.clip(np.floor((places + 1) * grid / 2), 0, grid - 1).astype(int)
        tensors[part][tuple(voxels.T)] = 1
    return tensors


def mode_values(tensor, ramp=0.0):
    """The (3, grid) singular values of a tensor's unfoldings."""
    weights = np.linspace(1, 1 + ramp, len(tensor))[:, None]
    unfoldings = [np.moveaxis(tensor, mode, 0).reshape(len(tensor), -1) for mode in range(3)]
    return np.array([np.linalg.svd(weights * y, compute_uv=False) for y in unfoldings])


def tensor_values(history, settings):
    """The (2, parts, 3, grid) spatial and temporal values after the postures in `history`."""
    window = math.ceil(settings.tensor_window * 30 - 1e-6)
    return np.array(
        [
            [mode_values(tensor, settings.tensor_ramp) for tensor in dense_tensors(span, settings)]
            for span in (history[-1:], history[-window:])
        ]
    )


def patch_distance(a, b, rule="sum", signed=False):
    """d between two patches, each (mean, direction)."""
    cos, dot = a[0] @ b[0] / np.linalg.norm(a[0]) / np.linalg.norm(b[0]), a[1] @ b[1]
    mpd = math.sqrt(max(1 - cos**2, 0))
    mdd = math.sqrt(max((1 - dot) / 2 if signed else 1 - dot**2, 0))
    rules = {"sum": mpd + mdd, "product": mpd * mdd, "root": math.hypot(mpd, mdd)}
    return (rules | {"mpd": mpd, "mdd": mdd})[rule]


def ammd(d):
    """From d (reference patches, test patches)."""
    rows, columns = d.shape
    return sum(min(d[i, j] + d[i + 1, j + 1] for i in range(rows - 1)) for j in range(columns - 1))


def dtw(d):
    total = np.full(np.add(d.shape, 1), np.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(d.shape):
        total[i + 1, j + 1] = d[i, j] + min(total[i, j], total[i + 1, j], total[i, j + 1])
    return total[-1, -1]


def truncated_hosvd(tensor, rank):
    """The (3, rank) singular values of the sequentially truncated higher-order SVD."""
    values = []
    for mode in range(3):
        moved = np.moveaxis(tensor, mode, 0)
        basis, sigma, _ = np.linalg.svd(moved.reshape(len(moved), -1), full_matrices=False)
        values.append(sigma[:rank])
        tensor = np.moveaxis(np.tensordot(basis[:, :rank].T, moved, 1), 0, mode)
    return np.array(values)


class Live:
    """One person's scores at 30 Hz. `step(posture)` does all the work of a frame."""

    def __init__(self, model):
        self.settings, self.arrays = model.features, model.arrays
        self.hidden = model.arrays["hidden"].astype(float)
        self.seconds = model.arrays["time_constants"]
        self.memory = np.zeros(((self.hidden.shape[1] - 1) // len(self.seconds), len(self.seconds)))
        self.scores, self.frame, self.last = np.zeros(len(model.labels)), -1, 0

    def step(self, posture):
        self.frame += 1
        if (measured := self.measure(posture)) is not None:
            kept = np.exp((self.last - self.frame) / 30 / self.seconds)
            self.memory, self.last = kept * self.memory + np.outer(measured, 1 - kept), self.frame
            units = expit(self.hidden @ np.append(np.sqrt(self.memory), 1))
            self.scores = expit(self.arrays["output"] @ np.append(units, 1))
        return self.scores


class LiveAmmd(Live):
    """Dijkstra for every frame, and every reference in turn when a patch closes."""

    def __init__(self, model):
        super().__init__(model)
        self.patches, self.before = Patches(self.settings), None
        self.references = np.split(model.arrays["patches"], model.arrays["starts"][1:-1], axis=2)

    def distances(self, mean, direction):
        found = []
        for means, directions in self.references:
            mpd = np.sqrt(np.maximum(1 - (mean @ means / np.linalg.norm(mean)) ** 2, 0))
            found.append(mpd + np.sqrt(np.maximum(1 - direction @ directions, 0) / 2))
        return found

    def measure(self, posture):
        point = patch_points([posture], self.settings)[0]
        if self.frame == 0:
            self.before = self.distances(point, np.zeros_like(point))
        if not self.patches.add(point):
            return None
        before, self.before = self.before, self.distances(*self.patches.closed[-1][1:])
        costs = [(a[:-1] + b[1:]).min() for a, b in zip(before, self.before, strict=True)]
        return np.exp(-SHARPNESS * np.array(costs))


class LiveTensor(Live):
    """Dense tensors and their decompositions for every frame, as in the paper."""

    def __init__(self, model):
        super().__init__(model)
        self.history = deque(maxlen=120)

    def measure(self, posture):
        self.history.append(posture)
        values = tensor_values(np.array(self.history), self.settings)
        if self.frame == 0 or self.frame % round(30 / self.settings.tensor_refresh):
            return None
        excess = np.square(values[..., :KEPT].reshape(10, -1, 1) - self.arrays["words"]).sum(axis=1)
        excess -= excess.min(axis=1, keepdims=True)
        return softmax(-excess / np.maximum(self.arrays["widths"][:, None], 1e-12), axis=1).ravel()
