"""Checks the manual: its links and paths, that its code stands in a compiled file, and with --run its commands.

Commands run on small made-up data, and snug's runs are cut to seconds. A folder stands in for the Raspberry Pi.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "bench"))
from check_signals import write_data  # noqa: E402
from commands import write_cifar, write_photos, write_text  # noqa: E402

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# These build or install. .ci/run and scripts/check-all run the scripts.
BUILDING = re.compile(r"^(scripts/(quickstart|test|package|cross)|sudo|cmake|scp build-).*", re.MULTILINE)
STAND_INS = {
    "snug": f"""
        short=()
        while (($#)); do
          case $1 in --time | --steps | --epochs | --batch) shift 2 ;; *) short+=("$1") && shift ;; esac
        done
        case ${{short[0]}} in
          fit | search | train) short+=(--steps 4 --batch 8) ;;
          profile) [[ ${{short[*]}} == *--timed* ]] || short+=(--time 1s) ;;
        esac
        exec '{ROOT}/build/snug' "${{short[@]}}" """,
    "ssh": 'cd "$1" && "${@:2}"',
    "scp": 'cp "${1/:/\\/}" "${2/:/\\/}"',
    "mpirun": 'while [[ $1 != *snug ]]; do shift; done; "$@"',
    "arecord": "cat yes.wav",
    "speech-to-text": "echo wb wc",
}


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [text for language, text in found if language in languages]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def faults_in_text(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"the link to {path}#{anchor} is broken"
    for path in re.findall(
        r"`((?:tensor|autograd|data|nn|nas|apps|tests|bench|scripts|cmake)/[\w/.-]*)[` ]", page.read_text()
    ):
        if not (ROOT / path).exists():
            yield f"there is no {path}"
    compiled = "".join("".join(path.read_text().split()) for path in ROOT.glob("apps/[el]*s/*"))
    for code in blocks(page, "cpp", "cmake"):
        if "".join(code.split()) not in compiled:
            yield f"no lesson or example has: {code.splitlines()[0]}"


def make_data(folder):
    draw = np.random.default_rng(0)
    write_cifar(folder / "cifar-10-batches-bin", 250, draw)
    write_photos(folder / "photos", 60, (64, 48), draw)
    write_text(folder / "notes.txt", 4000, draw)
    write_data(folder)
    shutil.copy(folder / "sounds/low/1.wav", folder / "yes.wav")
    shutil.copy(folder / "motion/low/1.csv", folder / "walk.csv")
    for name in ("cat.jpg", "pi/picture.png"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes((folder / "photos/0/0.jpg").read_bytes())
    (folder / "build").mkdir()
    for name, script in STAND_INS.items():
        (folder / "build" / name).write_text(f"#!/bin/bash\n{script}\n")
        (folder / "build" / name).chmod(0o755)
    for name in ("snug", "pi/snug"):
        (folder / name).symlink_to(folder / "build/snug")
    for name in ("scripts", "apps", "build/lessons"):
        (folder / name).symlink_to(ROOT / name)


def faults_in_commands(page):
    script = BUILDING.sub("", "".join(blocks(page, "sh")))
    with tempfile.TemporaryDirectory() as name:
        make_data(Path(name))
        names = {"PATH": f"{name}/build:{os.environ['PATH']}", "CIFAR": "cifar-10-batches-bin", "PTB": "notes.txt"}
        done = subprocess.run(
            ["bash", "-exo", "pipefail", "-c", script],
            cwd=name,
            env=os.environ | names,
            capture_output=True,
            text=True,
            check=False,
        )
    if done.returncode != 0:
        yield done.stderr[-600:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", action="store_true")
    checks = [faults_in_text, faults_in_commands] if parser.parse_args().run else [faults_in_text]
    faults = [f"{page.relative_to(ROOT)}: {fault}" for page in PAGES for check in checks for fault in check(page)]
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
