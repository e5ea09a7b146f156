#!/usr/bin/env bats
# From a config to results.h5 through SLURM.
# shellcheck disable=SC2016 # scripts are quoted on purpose
export EXTRA=MaxArraySize=4 NODES=3
load cluster

@test "site euler: the script, the module, srun, and a results file that other tools open" {
    cat >s.cfg <<'CONFIG'
measure = { samples = 2; };
sweeps = ( { experiment = "vector_add"; size = [ "12KiB", "300KiB" ]; memory = [ "device", "pageable", "pinned", "mapped" ];
             streams = [ 1, 3, 8 ]; block = [ 8, 16, 32 ]; } );
CONFIG
    gpusweep run s.cfg --site euler --backend cpu -o r
    for line in '#SBATCH -N 1 -n 1' '#SBATCH -p slurm_me759' '#SBATCH -t 0-0:19:59' '#SBATCH --gres=gpu:1' 'module load cuda'; do
        grep -qxF "$line" r/jobs/001.sbatch
    done
    grep -q '^cd "$SLURM_SUBMIT_DIR"' r/jobs/001.sbatch
    grep -q '^srun ' r/jobs/001.sbatch
    equal "$(submissions)" 1
    job=$(query r '.[0].job')
    [[ -s r/logs/slurmjob.oe$job ]]
    equal "$(query r '[length, all(.status == "ok" and (.verified == 1 or .verified == true)), (.[0].node | test("^node"))]')" '[72,true,true]'
    contains "$(h5dump -d /jobs/modules r/results.h5)" '"cuda"'
    "${PYTHON:-python3}" - <<'PYTHON'
import h5py, xarray
with h5py.File("r/results.h5") as file:
    assert len(file["samples/time"]) == 144
points = xarray.open_dataset("r/results.h5", group="points")
assert int((points.time_median > 0).sum()) == 72
PYTHON
}

@test "a config mistake gives file, line, cause and remedy, and submits nothing" {
    printf 'sweeps = (\n  { experiment = "vector_add";\n    strems = 2; }\n);\n' >s.cfg
    run -2 gpusweep run s.cfg --backend cpu
    contains "$output" 's.cfg:3: vector_add has no axis "strems"; did you mean "streams"?'
    equal "$(submissions)" 0
    [[ ! -e runs ]]
}

@test "a time above the partition's limit, or a partition or node that is not there, is refused" {
    shell_sweep 1 true 'slurm = { time = "30:00"; };'
    run -2 gpusweep run s.cfg
    contains "$output" "s.cfg:3: slurm.time is 30:00, but partition slurm_me759 allows 20:00"
    run -2 gpusweep run s.cfg --set slurm.time=5 --set slurm.partition=slurm_me795
    contains "$output" 'did you mean "slurm_me759"'
    run -2 gpusweep run s.cfg --set slurm.time=5 --set nodes=node9
    contains "$output" node9
    equal "$(submissions)" 0
}

@test "awkward text reaches the program and the results unchanged, and never runs" {
    odd='a b "c" '\''d'\'' $(touch pwned) `touch pwned` %j %% #e é'
    mkdir "$odd" && cd "$odd"
    printf '#!/bin/sh\nprintf "saw <%%s> <%%s>\\n" "$1" "$V"\n' >"$odd.sh" && chmod +x "$odd.sh"
    quoted=$(jq -n --arg text "$odd" '$text')
    cat >s.cfg <<CONFIG
name = $quoted;
slurm = { options = [ $(jq -n --arg text "--comment=$odd" '$text') ]; };
measure = { samples = 1; };
sweeps = ( { command = [ $(jq -n --arg text "./$odd.sh" '$text'), "{v}" ]; env = { V = "{v}"; }; axes = { v = [ $quoted ]; };
             capture = { argument = "saw <(.*)> <"; variable = "> <(.*)>"; }; } );
CONFIG
    gpusweep run s.cfg
    equal "$(query runs/* '.[0] | [.v, .argument, .variable] | unique[]')" "$odd"
    equal "$(squeue -h -t all -j "$(newest_job)" -o %k)" "$odd"
    [[ -s $(echo runs/"$odd"-*/logs/*.log) ]]
    equal "$(find "$BATS_TEST_TMPDIR" -name pwned)" ""
}

@test "MaxArraySize splits the array, and max_parallel holds across the parts" {
    shell_sweep 6 'mkdir busy && sleep 0.5 && rmdir busy' 'slurm = { points_per_job = 1; max_parallel = 1; };'
    gpusweep run s.cfg -o r
    equal "$(submissions)" 2
    equal "$(query r 'map(.job) | unique | length')" 6
}

@test "nodes runs everything on each, and leaves out one that is drained" {
    shell_sweep 2 true 'nodes = "node[1-3]";'
    scontrol update NodeName=node3 State=drain Reason=test
    run -1 gpusweep run s.cfg -o r
    contains "$output" "node3 is drained"
    equal "$(query r 'map(.node + " " + .status) | unique')" '["node1 ok","node2 ok","node3 missing"]'
    scontrol update NodeName=node3 State=resume
    gpusweep resume r
    equal "$(ended_points r)" 6
}

@test "a script given to sbatch by hand is followed, not doubled" {
    shell_sweep 4 "$HOLDING"
    touch hold
    gpusweep plan s.cfg -o r
    sbatch --hold r/jobs/001.sbatch
    gpusweep resume r --detach
    contains "$(gpusweep status r)" "waiting: you hold it"
    scontrol release "$(newest_job)"
    rm hold
    gpusweep resume r
    equal "$(submissions) $(xargs <ran)" "1 1 2 3 4"
}

@test "a folder whose empty parts were lost still runs" {
    shell_sweep 1 true
    gpusweep plan s.cfg -o r
    rmdir r/logs r/journal
    gpusweep submit r
    equal "$(ended_points r)" 1
}

@test "drivers racing on one folder submit once, with or without working locks" {
    shell_sweep 3 true
    for folder in locked unlocked; do
        gpusweep plan s.cfg -o $folder
        [[ $folder == locked ]] || { rm unlocked/.lock && mkdir unlocked/.lock; }
        count_submissions_from_here
        drivers=()
        for _ in 1 2 3 4; do
            gpusweep resume $folder --detach 3>&- &
            drivers+=($!)
        done
        wait "${drivers[@]}" || true
        gpusweep resume $folder
        equal "$(submissions) $(ended_points $folder)" "1 3"
    done
}

@test "without locks, a job that is submitted just after SLURM was asked is not taken for lost" {
    shell_sweep 3 true
    gpusweep plan s.cfg -o r
    rm r/.lock && mkdir r/.lock
    # shellcheck disable=SC2016 # scripts
    wrap sbatch <<<'touch "$here/submitting"; until [[ -e $here/asked ]]; do sleep 0.05; done; real "$@"'
    # shellcheck disable=SC2016
    wrap squeue <<<'real "$@"; [[ -e $here/submitting ]] || exit 0; touch "$here/asked"; until [[ -e $here/gone ]]; do sleep 0.05; done'
    (gpusweep resume r --detach && touch gone) 3>&- &
    eventually 30 test -e submitting
    gpusweep resume r --detach
    gpusweep resume r
    equal "$(submissions) $(ended_points r)" "1 3"
}

@test "inside an allocation, run uses it through srun" {
    shell_sweep 2 'echo "step $SLURM_JOB_ID.$SLURM_STEP_ID" >>steps'
    salloc -N 1 --gres=gpu:1 -t 5 gpusweep run s.cfg -o r
    equal "$(uniq steps)" "step $(newest_job).0"
    srun -N 1 --gres=gpu:1 -t 5 gpusweep run s.cfg -o nested
    equal "$(query nested 'map(.job) | unique[]')" "$(newest_job)"
    equal "$(submissions)" 2
    SLURM_JOB_ID=999999 run -2 gpusweep run s.cfg
    contains "$output" SLURM_JOB_ID
}

@test "points that need far more host memory get a job of their own" {
    echo 'sweeps = ( { experiment = "vector_add"; size = [ "3KiB", "6KiB", "9GiB" ]; memory = "pinned"; } );' >s.cfg
    SLURM_CONF=/nonexistent GPUSWEEP_HOST_MEMORY='' gpusweep plan s.cfg --slurm --backend cpu -o r
    equal "$(jq -c '[(.tasks | flatten), .memory > 9e9]' r/jobs/*.json | xargs)" '[[0,1],false] [[2],true]'
}

@test "init takes the cluster's settings, and doctor proves them" {
    mkdir -p more/nvidia/cuda more/cudnn
    for file in nvidia/cuda/9.2 nvidia/cuda/11.8.0 cudnn/8-cuda12; do echo '#%Module' >more/$file; done
    wrap sinfo <<<'real "$@" | sed "s/gpu:1/gpu:a100:4(S:0-1)/; s/20:00/15:00/"'
    MODULEPATH=$PWD/more gpusweep init other.cfg
    for setting in 'partition = "slurm_me759"' 'gres = "gpu:a100:1"' 'time = "15:00"' '[ "nvidia/cuda/11.8.0" ]'; do
        contains "$(cat other.cfg)" "$setting"
    done
    rm wrappers/sinfo
    run -2 gpusweep doctor other.cfg --backend cpu
    contains "$output" 'has "gpu:a100:1"'
    gpusweep init
    run -0 gpusweep doctor --backend cpu --job
    equal "$(submissions)" 1
}
