"""What the speed benchmark times beside us. Each peer gets its input ready-made, for nothing."""

import numpy as np

WINDOW = 32  # frames

_FILTERS = 16
# Channels, a height of 1 and time: ONNX Runtime is quickest at 2D convolutions.
_INPUTS = {"distances": (105, 1, WINDOW), "slow": (45, 1, WINDOW), "fast": (45, 1, WINDOW // 2)}


class _Graph:
    """An ONNX graph with random weights. Batch normalisation counts as folded into them."""

    def __init__(self):
        self.nodes, self.weights, self._random = [], {}, np.random.default_rng(0)

    def add(self, operation, *inputs, **attributes):
        from onnx.helper import make_node

        name = f"node{len(self.nodes)}"
        self.nodes.append(make_node(operation, list(inputs), [name], **attributes))
        return name

    def drawn(self, *shape):
        name = f"weight{len(self.weights)}"
        self.weights[name] = self._random.normal(0, 0.1, shape).astype(np.float32)
        return name

    def convolved(self, x, channels, *layers):
        for width, taps in layers:
            weights = self.drawn(width, channels, 1, taps), self.drawn(width)
            x = self.add("LeakyRelu", self.add("Conv", x, *weights, pads=[0, taps // 2] * 2))
            channels = width
        return x

    def halved(self, x):
        return self.add("MaxPool", x, kernel_shape=[1, 2], strides=[1, 2])

    def dense(self, x, inputs, outputs):
        return self.add("Gemm", x, self.drawn(inputs, outputs), self.drawn(outputs))


def dd_net(classes):
    """A call that runs one window through DD-Net's small shape, and its number of weights."""
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    graph, f, branches = _Graph(), _FILTERS, []
    for name, (channels, _, length) in _INPUTS.items():
        x = graph.convolved(name, channels, (2 * f, 1), (f, 3), (f, 1))
        branches.append(graph.halved(x) if length == WINDOW else x)
    x = graph.add("Concat", *branches, axis=1)
    x = graph.halved(graph.convolved(x, 3 * f, (2 * f, 3), (2 * f, 3)))
    x = graph.halved(graph.convolved(x, 2 * f, (4 * f, 3), (4 * f, 3)))
    x = graph.add("GlobalMaxPool", graph.convolved(x, 4 * f, (8 * f, 3), (8 * f, 3)))
    x = graph.add("LeakyRelu", graph.dense(graph.add("Flatten", x), 8 * f, 128))
    x = graph.add("LeakyRelu", graph.dense(x, 128, 128))
    x = graph.add("Softmax", graph.dense(x, 128, classes))

    def declared(name, shape):
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, (1, *shape))

    inputs = [declared(name, shape) for name, shape in _INPUTS.items()]
    weights = [numpy_helper.from_array(array, name) for name, array in graph.weights.items()]
    whole = helper.make_graph(graph.nodes, "dd_net", inputs, [declared(x, [classes])], weights)
    model = helper.make_model(whole, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    window = {name: np.ones((1, *shape), np.float32) for name, shape in _INPUTS.items()}
    return lambda: session.run(None, window), sum(w.size for w in graph.weights.values())


def minirocket_window(windows, classes):
    """A call that scores one of `windows` (n, channels, WINDOW), without aeon's input checks."""
    from aeon.transformations.collection.convolution_based import MiniRocket

    rocket = MiniRocket(random_state=0).fit(windows)
    weights = np.ones((rocket.transform(windows[:1]).shape[1], classes), np.float32)
    return lambda window: rocket._transform(window[None]) @ weights


def minirocket_fit(series, labels):
    """Fit aeon's classifier, with its own defaults."""
    from aeon.classification.convolution_based import MiniRocketClassifier

    return MiniRocketClassifier(random_state=0).fit(series, labels)


def stream_with_mcap(path, topic):
    """Take a topic's messages with the one reader of `mcap` that needs no index."""
    from mcap.reader import NonSeekingReader

    with path.open("rb") as file:
        return sum(1 for _ in NonSeekingReader(file).iter_messages([topic], log_time_order=False))


def read_with_rosbags(path):
    """Go through a bag's messages, and decode none."""
    from rosbags.rosbag2 import Reader

    with Reader(path) as reader:
        for _ in reader.messages():
            pass
