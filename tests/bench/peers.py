"""Times gpusweep beside ReFrame (`pip install reframe-hpc`), on one loopback cluster.

usage: peers.py BUILD
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SANDBOX = HERE.parent / "slurm-sandbox"
ROUNDS = 3
SITE = {
    "systems": [
        {
            "name": "sandbox",
            "hostnames": [".*"],
            "partitions": [
                {
                    "name": "gpu",
                    "scheduler": "squeue",
                    "launcher": "srun",
                    "access": ["-p slurm_me759", "--gres=gpu:1"],
                    "environs": ["builtin"],
                    "max_jobs": 100,
                }
            ],
        }
    ]
}
# Each side runs the payload once a point.
NOTHING = """measure = { samples = 1; warmup = 0; };
sweeps = ( { command = [ "true", "{i}" ]; axes = { i = { from = 1; to = 48; }; }; } );"""
MANY = """sweeps = ( { experiment = "vector_add"; n = { from = 1; to = 12500; };
                       memory = [ "pageable", "pinned" ]; streams = [ 1, 2, 4, 8 ]; } );"""


def timed(command, expect, **variables):
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **variables})
    took = time.perf_counter() - started
    if done.returncode or expect not in done.stdout + done.stderr:
        sys.exit(f"{command} did not give {expect!r}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return took


def compare(what, ours, theirs, target):
    pairs = [(ours(), theirs()) for _ in range(ROUNDS)]
    us, them = (statistics.median(side) for side in zip(*pairs, strict=True))
    print(f"{what}: gpusweep {us:.2f} s, ReFrame {them:.2f} s, {them / us:.1f} times (target {target})")
    return them / us >= target


def measure(gpusweep):
    Path("site.json").write_text(json.dumps(SITE))
    Path("nothing.cfg").write_text(NOTHING)
    Path("many.cfg").write_text(MANY)
    reframe = [Path(sys.executable).parent / "reframe", "-C", "site.json", "-c", HERE / "reframe_check.py"]
    print("ReFrame", subprocess.check_output([reframe[0], "--version"], text=True).strip())
    planning = compare(
        "plan 100,000 points; list 1,000",
        lambda: timed([gpusweep, "plan", "many.cfg", "--backend", "cpu"], "100000 points"),
        lambda: timed([*reframe, "-l"], "Found 1000 check", POINTS="1000"),
        1,
    )
    running = compare(
        "48 points, config to table",
        lambda: timed([gpusweep, "run", "nothing.cfg", "--slurm"], "48 ok"),
        lambda: timed([*reframe, "-r"], "Ran 48/48", POINTS="48"),
        15,
    )
    return planning and running


def main():
    gpusweep = Path(sys.argv[1]).resolve() / "bin/gpusweep"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in [name for name in os.environ if name.startswith(("SLURM_", "SBATCH_"))]:
            del os.environ[name]
        os.environ.update(HOME=folder, SLURM_CONF=f"{folder}/cluster/slurm.conf", PYTHONDONTWRITEBYTECODE="1")
        subprocess.run([SANDBOX, "up", "cluster", "2"], check=True, stdout=subprocess.DEVNULL)
        try:
            return 0 if measure(gpusweep) else 1
        finally:
            subprocess.run([SANDBOX, "down", "cluster"], check=True)


sys.exit(main())
