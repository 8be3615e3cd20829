"""Random networks for check_imports.py. Each comes with the names of the activations that snug should find in it."""

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn
from torch.nn import functional


class Lambda(nn.Module):
    """`function(x, *modules)` as a module."""

    def __init__(self, function, *modules):
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(modules)

    def forward(self, x):
        return self.function(x, *self.parts)


ACTIVATIONS = [
    ("relu", functional.relu),
    ("relu6", functional.relu6),
    ("swish", functional.silu),
    ("hard_swish", functional.hardswish),
    ("hard_swish", lambda x: x * functional.relu6(x + 3) / 6),
    ("hard_swish", lambda x: (x / 6 + 0.5).clamp(0, 1) * x),
    ("tanh", torch.tanh),
]
GATES = [
    ("sigmoid", torch.sigmoid),
    ("hard_sigmoid", functional.hardsigmoid),
    ("hard_sigmoid", lambda x: functional.relu6(x + 3) / 6),
]
FLATTENS = [lambda x: x.view(x.size(0), -1), lambda x: x.flatten(1), lambda x: x.reshape(-1, x.shape[1:].numel())]


def random_network(seed, draw, shape):
    """A stem, blocks of every kind in a random order, and a head. `shape` is (channels, height, width)."""
    used, width = set(), draw.randint(4, 12)

    def activation(choices=ACTIVATIONS):
        name, function = draw.choice(choices)
        used.add(name)
        return Lambda(function)

    def unit(inputs, outputs, size, **options):
        convolution = nn.Conv2d(inputs, outputs, size, bias=draw.random() < 0.5, **options)
        return nn.Sequential(convolution, nn.BatchNorm2d(outputs, eps=draw.choice([1e-5, 1e-3])), activation())

    def inverted_residual():
        wide, size = 3 * width, draw.choice([3, 5])
        gate = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(wide, wide, 1), activation(GATES))
        depthwise = unit(wide, wide, size, padding=size // 2, groups=wide)
        excite = Lambda(lambda x, gate: gate(x) * x, gate)
        body = nn.Sequential(unit(width, wide, 1), depthwise, excite, nn.Conv2d(wide, width, 1))
        return Lambda(lambda x, body: x + body(x), body)

    def branches():
        left, right = unit(width, 3, (1, 3), padding=(0, 1)), unit(width, width - 3, 3, padding=2, dilation=2)
        return Lambda(lambda x, left, right: torch.cat([left(x), right(x)], 1), left, right)

    def per_channel():
        scale, shift = torch.randn(2, width, 1, 1)
        return Lambda(lambda x: shift - x * scale)

    blocks = [
        inverted_residual(),
        branches(),
        per_channel(),
        nn.Sequential(nn.BatchNorm2d(width), nn.Dropout(0.2)),
        nn.Sequential(nn.ZeroPad2d(1), unit(width, width, 3)),
        draw.choice([nn.MaxPool2d(2), nn.MaxPool2d(3, 2, 1), nn.MaxPool2d(2, ceil_mode=True), nn.AvgPool2d(2)]),
        nn.AvgPool2d(3, 1, 1, count_include_pad=draw.random() < 0.5),
    ]
    draw.shuffle(blocks)
    size = draw.choice([3, 5, 7])
    body = nn.Sequential(unit(shape[0], width, size, stride=2, padding=draw.choice([0, size // 2])), *blocks)
    features, classes, flatten = (
        body(torch.randn(2, *shape))[0].numel(),
        draw.randint(2, 9),
        Lambda(draw.choice(FLATTENS)),
    )
    if seed % 3 == 0:
        head = [
            flatten,
            nn.BatchNorm1d(features),
            nn.Linear(features, 16, bias=False),
            activation(),
            nn.Linear(16, classes),
        ]
    elif seed % 3 == 1:
        head = [Lambda(lambda x: x.mean((2, 3))), nn.Linear(width, classes)]
    else:
        head = [nn.AdaptiveAvgPool2d(1), nn.Conv2d(width, classes, 1), flatten]

    # Real statistics and large gains, so that values reach every kink.
    network = nn.Sequential(body, *head)
    for module in network.modules():
        if isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
            module.momentum = 1
            nn.init.uniform_(module.weight, 0.5, 3)
            nn.init.normal_(module.bias)
    network(torch.randn(16, *shape) + torch.randn(16, shape[0], 1, 1))
    return network.eval(), used


class GraphWriter:
    def __init__(self, seed):
        self.nodes, self.constants, self.draw = [], [], np.random.default_rng(seed)

    def node(self, operation, *inputs, **attributes):
        """An input that is not a name becomes a constant."""
        names = [each if isinstance(each, str) else self.constant(np.array(each)) for each in inputs]
        self.nodes.append(helper.make_node(operation, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, array):
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def weights(self, *shape, fan_in=1):
        return self.draw.normal(0, fan_in**-0.5, shape)


def keras_graph(seed):
    """A graph with the idioms of tf2onnx, written here without TensorFlow. It takes NHWC pixels of 0 to 255."""
    graph, side, colours, classes = GraphWriter(seed), 16, 1 if seed % 3 == 2 else 3, 1 if seed % 4 == 3 else 5
    node, weights, to_nchw, to_nhwc = graph.node, graph.weights, [0, 3, 1, 2], [0, 2, 3, 1]
    x = node("Add", node("Mul", "pixels", 1 / 127.5), -1.0)  # Rescaling
    x = node("Transpose", x, perm=to_nchw) if colours == 3 else node("Reshape", x, [-1, 1, side, side])
    x = node("Conv", x, weights(6, colours, 3, 3), strides=[2, 2], pads=[0, 0, 1, 1])
    x = node("Add", node("Mul", node("Transpose", x, perm=to_nhwc), weights(6)), weights(1, 1, 1, 6))  # batch norm
    x = node("Mul", x, node("Mul", node("Clip", node("Add", x, 3.0), 0.0, 6.0), 1 / 6))
    x = node("Transpose", node("Pad", x, [0, 0, 0, 0, 0, 1, 1, 0]), perm=to_nchw)
    x = node("Conv", x, weights(6, 1, 3, 3), weights(6), strides=[2, 2], group=6)
    x = node("Max", node("Min", x, 6.0), 0.0)
    x = node("MaxPool", node("Pad", x, [0, 0, 1, 1, 0, 0, 1, 1]), kernel_shape=[3, 3])
    x = node("Conv", x, weights(4, 6, 2, 2, fan_in=100), auto_pad="SAME_UPPER")
    x = node("Mul", x, node("HardSigmoid", x))  # Keras 2's, whose slope is 0.2
    if seed % 3 == 0:  # Flatten
        x, features = node("Transpose", x, perm=to_nhwc), 64
        batch = node("Slice", node("Cast", node("Shape", x), to=TensorProto.INT32), [0], [1], [0])
        sizes = node("Concat", batch, np.array([features], np.int32), axis=0)
        x = node("Reshape", x, node("Cast", sizes, to=TensorProto.INT64))
    elif seed % 3 == 1:
        x, features = node("ReduceMean", node("Transpose", x, perm=to_nhwc), axes=[1, 2], keepdims=0), 4
    else:
        x, features = node("Squeeze", node("GlobalAveragePool", x), [2, 3]), 4
    x = node("Add", node("MatMul", x, weights(features, classes, fan_in=4 * features)), weights(classes))
    x = node("Sigmoid" if classes == 1 else "Softmax", x)

    inputs = [helper.make_tensor_value_info("pixels", TensorProto.FLOAT, ["unk__0", side, side, colours])]
    outputs = [helper.make_tensor_value_info(x, TensorProto.FLOAT, ["unk__1", classes])]
    whole = helper.make_graph(graph.nodes, "keras", inputs, outputs, graph.constants)
    model = helper.make_model(whole, opset_imports=[helper.make_opsetid("", 15)], ir_version=8)
    return model, (side, side, colours), {"hard_swish", "relu6", "hard_sigmoid"}
