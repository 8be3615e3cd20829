"""Counts NEON's instructions beside a scalar build's under QEMU, and looks for spills. Run scripts/cross first."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
TARGETS = {
    "arm64": ("aarch64-linux-gnu", ["qemu-aarch64", "-cpu", "cortex-a53"]),
    "armhf": ("arm-linux-gnueabihf", ["qemu-arm", "-cpu", "cortex-a7"]),
}
WORKLOADS = ("training-gemm", "training-separable", "inference-gemm", "inference-separable")

MULTIPLY_ADD = re.compile(r"(fmla\s+v|vfma\.f32\s+q)")
BRANCH = re.compile(r"(?:b|b\.?(?:eq|ne|cs|cc|mi|pl|hi|ls|ge|lt|gt|le)|cbn?z|tbn?z)(?:\.[nw])?\s.*?([0-9a-f]+) <")
VECTOR_ON_STACK = re.compile(r"(?:(?:ld|st)(?:r|p|ur)\s+q|v(?:ld|st)(?:r|1\S*|mia)\s+(?:\{?d|sp)).*?(?:\[sp|\{d)")


def run(*command: object, isa: str = "") -> subprocess.CompletedProcess[str]:
    arguments = [str(part) for part in command]
    return subprocess.run(arguments, check=True, capture_output=True, text=True, env=os.environ | {"SNUG_ISA": isa})


def inner_loops(disassembly: str) -> list[list[str]]:
    """The loops of vector multiply-adds that hold no other branch, apart from exponentials, which clamp."""
    code = [(int(m[1], 16), m[2]) for m in re.finditer(r"^\s*([0-9a-f]+):\s+(.*)$", disassembly, re.MULTILINE)]
    loops = []
    for end, (address, text) in enumerate(code):
        if not (branch := BRANCH.match(text)) or (target := int(branch[1], 16)) >= address:
            continue
        start = end
        while code[start][0] > target and not BRANCH.match(code[start - 1][1]):
            start -= 1
        body = [text for _, text in code[start:end]]
        clamps = any(text.startswith(("vmin", "fmin")) for text in body)
        if code[start][0] == target and not clamps and sum(bool(MULTIPLY_ADD.match(text)) for text in body) >= 8:
            loops.append(body)
    return loops


def spills(loop: list[str]) -> bool:
    return any(VECTOR_ON_STACK.match(text) and "sp" in text for text in loop)


def main() -> None:
    failed = False
    print("| Target | Workload | Scalar | NEON | Ratio |\n| --- | --- | --- | --- | --- |")
    notes = []
    for arch, (triplet, emulator) in TARGETS.items():
        folder = ROOT / f"build-{arch}"
        run("cmake", folder, "-DSNUG_SCALAR=ON")
        run("cmake", "--build", folder, "--target", "snug_count")
        run("cmake", folder, "-DSNUG_SCALAR=OFF")
        run("g++", "-shared", "-fPIC", Path(__file__).with_name("counter_plugin.cpp"), "-o", folder / "counter.so")
        for workload in WORKLOADS:
            command = [*emulator, "-plugin", folder / "counter.so", folder / "snug_count", workload]
            scalar, neon = (
                int(run(*command, 2, isa=isa).stderr) - int(run(*command, 1, isa=isa).stderr)
                for isa in ("scalar", "neon")
            )
            print(f"| {arch} | {workload} | {scalar:,} | {neon:,} | {scalar / neon:.2f} |", flush=True)
            failed |= scalar < 3 * neon
        kernels = folder / "CMakeFiles/snug_table_neon.dir/tensor/kernels/table.cpp.o"
        loops = inner_loops(run(f"{triplet}-objdump", "-d", "--no-show-raw-insn", kernels).stdout)
        spilling = sum(map(spills, loops))
        notes.append(f"{arch}: {spilling} of {len(loops)} inner loops move a vector to or from the stack.")
        failed |= spilling > 0 or not loops
    print("", *notes, sep="\n")
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
