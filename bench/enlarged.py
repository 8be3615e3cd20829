"""Whether the reported accuracy is true on a folder that was enlarged with copies.

Half of each class is enlarged in several ways, under random file names, and trained on. The other half is kept
aside. Each reported accuracy must be within its own interval of the accuracy on that half. Needs Pillow.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

COPIES = 4  # of each photo, with the original


def mirrored_or_turned(photo: Image.Image) -> Image.Image:
    return photo.transpose(random.choice(list(Image.Transpose)))


def tilted_and_brightened(photo: Image.Image) -> Image.Image:
    photo = ImageOps.mirror(photo) if random.random() < 0.5 else photo
    photo = photo.rotate(random.uniform(-25, 25), Image.Resampling.BILINEAR)
    return ImageEnhance.Brightness(photo).enhance(random.uniform(0.7, 1.3))


def burst(photo: Image.Image) -> Image.Image:
    """Another frame from a camera in the hand."""
    width, height = photo.size
    share = random.uniform(0.88, 0.96)
    left, top = random.uniform(0, 1 - share) * width, random.uniform(0, 1 - share) * height
    frame = (left, top, left + share * width, top + share * height)
    return photo.rotate(random.uniform(-2, 2), Image.Resampling.BILINEAR).resize(photo.size, box=frame)


def saved_again(photo: Image.Image) -> Image.Image:
    photo = ImageEnhance.Color(photo).enhance(random.uniform(0.5, 1.5))
    photo = photo.filter(ImageFilter.GaussianBlur(random.uniform(0, 1.5)))
    return ImageOps.scale(photo, random.uniform(0.5, 1))


def snug(program: str, *arguments: str | Path) -> dict[str, Any]:
    done = subprocess.run([program, *arguments, "--json"], capture_output=True, text=True, check=True)
    result: dict[str, Any] = json.loads(done.stdout)
    return result


def enlarge(source: Path, edit: Callable[[Image.Image], Image.Image], folder: Path) -> list[Path]:
    """Returns the photos that are kept aside."""
    photos = sorted(source.glob("*/*.jpg"))
    for path in photos[::2]:
        photo = Image.open(path).convert("RGB")
        (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
        for copy in [photo, *(edit(photo) for _ in range(COPIES - 1))]:
            name = f"{random.getrandbits(64):016x}.jpg"
            copy.save(folder / path.parent.name / name, quality=random.randint(40, 90))
    return photos[1::2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of class folders of JPEGs")
    parser.add_argument("--snug", default="build/snug")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random.seed(options.seed)
    all_hold = True
    for edit in mirrored_or_turned, tilted_and_brightened, burst, saved_again:
        with tempfile.TemporaryDirectory() as name:
            data, run = Path(name) / "photos", Path(name) / "run"
            aside = enlarge(options.photos, edit, data)
            training = ["resnet-8", "--steps", "1500", "--resolution", "16", "--seed", str(options.seed)]
            result = snug(options.snug, "train", *training, "--data", data, "--out", run)
            answers = snug(options.snug, "predict", run / "model.safetensors", *aside)["predictions"]
        truth = sum(answer["label"] == Path(answer["input"]).parent.name for answer in answers) / len(answers)
        low, high = result["accuracy_interval"]
        all_hold &= low <= truth <= high
        reported = f"{result['accuracy']:.1%} ({low:.1%} to {high:.1%})"
        print(f"{edit.__name__:22} reported {reported}, on {len(aside)} others {truth:.1%}")
    sys.exit(0 if all_hold else 1)


if __name__ == "__main__":
    main()
