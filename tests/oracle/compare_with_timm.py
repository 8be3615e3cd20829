"""Holds snug's logits against timm's: for the hub's networks, and for other families with random weights."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import timm
import torch
from safetensors.torch import save_file

PROGRAM = Path(__file__).parents[2] / "build/tests/snug_timm"
FROM_HUB = [
    "mobilenetv3_small_050.lamb_in1k",
    "mobilenetv3_small_100.lamb_in1k",
    "mobilenetv2_100.ra_in1k",
    "mobilenetv4_conv_small.e2400_r224_in1k",
    "resnet18.a1_in1k",
]
WITH_RANDOM_WEIGHTS = [
    "mobilenetv2_050",
    "mobilenetv3_large_100",
    "mobilenetv4_conv_small_050",
    "lcnet_050",
    "resnet34",
]
TOLERANCE = 1e-4


def write_random(name, folder):
    network = timm.create_model(name)
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            torch.nn.init.uniform_(module.weight, 0.3, 0.7)  # some start at zero, and would hide their branch
            module.momentum = None
    network(torch.randn(8, 3, 96, 96))  # for statistics that suit the weights
    save_file(network.state_dict(), folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({"architecture": name, "pretrained_cfg": network.pretrained_cfg}))
    return network


def largest_error(network, source, folder):
    coarse = torch.rand(1, 3, 14, 14) * 255
    pixels = torch.nn.functional.interpolate(coarse, 224, mode="bilinear").round()
    (folder / "pixels").write_bytes(pixels.permute(0, 2, 3, 1).byte().numpy().tobytes())
    mean, deviation = (torch.tensor(network.pretrained_cfg[key]).view(3, 1, 1) for key in ("mean", "std"))
    expected = network.double().eval()((pixels.double() / 255 - mean) / deviation)[0]
    actual = torch.tensor(json.loads(subprocess.check_output([PROGRAM, source, folder / "pixels"])))
    # Random weights can give logits of any size, so their error is relative.
    scale = 1 if source in FROM_HUB else expected.abs().max().item()
    return (actual - expected).abs().max().item() / scale


@torch.no_grad()
def main():
    torch.manual_seed(0)
    errors = []
    for name in FROM_HUB + WITH_RANDOM_WEIGHTS:
        with tempfile.TemporaryDirectory() as path:
            folder = Path(path)
            if name in FROM_HUB:
                errors.append(largest_error(timm.create_model(name, pretrained=True), name, folder))
            else:
                errors.append(largest_error(write_random(name, folder), folder, folder))
        print(f"{name:40} {errors[-1]:.1e}")
    sys.exit(not all(error <= TOLERANCE for error in errors))


if __name__ == "__main__":
    main()
