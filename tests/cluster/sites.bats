#!/usr/bin/env bats
# What other sites do: by real SLURM where it can show the fault, and else by a wrapper around the real command.
# shellcheck disable=SC2016 # scripts are quoted on purpose
export GPUS=4
load cluster

@test "sbatch times out although it made the job" {
    wrap sbatch <<<'real "$@" >/dev/null; echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1'
    shell_sweep 2 true
    gpusweep run s.cfg -o r
    equal "$(submissions) $(ended_points r)" "1 2"
}

@test "the driver dies between sbatch and its note of the job" {
    wrap sbatch <<<'real --hold "$@"; kill -KILL $PPID'
    shell_sweep 2 true
    run -137 gpusweep run s.cfg -o r
    rm wrappers/sbatch
    gpusweep resume r --detach
    scontrol release "$(newest_job)"
    gpusweep resume r
    equal "$(submissions) $(ended_points r)" "1 2"
}

@test "a refusal is shown, and the run can go on with other settings" {
    wrap sbatch <<<'grep -q -- --account=abc "${@: -1}" || { echo "sbatch: error: name your account" >&2; exit 1; }; real "$@"'
    shell_sweep 1 true
    run -2 gpusweep run s.cfg -o r
    contains "$output" "name your account"
    gpusweep resume r --set 'slurm.options=["--account=abc"]'
    equal "$(submissions)" 1
}

@test "banners around the id, and a federation's cluster in every later call" {
    wrap sbatch <<<'echo "*** Welcome ***"; echo "2026 hours are left"; echo "$(real --hold "$@");far"; echo "Bye"'
    for command in squeue scancel; do
        wrap $command <<<'echo "$1" >>"$here/calls"; [[ $1 != --clusters=far ]] || { shift; echo "CLUSTER: far"; }; real "$@"'
    done
    shell_sweep 1 true
    gpusweep run s.cfg -o r --detach
    contains "$(gpusweep status r)" "waiting: you hold it"
    gpusweep cancel r
    equal "$(sort -u calls)" --clusters=far
    equal "$(jq -r .job r/jobs/001.launched)" "$(newest_job)"
    eventually 30 queue_is_empty
}

@test "variables of an outer job, and those that override a script, do not leak in" {
    shell_sweep 2 'echo "$SLURM_JOB_ACCOUNT $SLURM_NTASKS ${SLURM_ARRAY_TASK_ID-none}" >seen'
    SBATCH_TIMELIMIT=90 SBATCH_JOB_NAME=other SBATCH_ARRAY_INX=1-3 SBATCH_ACCOUNT=kept SQUEUE_PARTITION=none \
        SLURM_JOB_ID=4242 SLURM_NTASKS=8 SLURM_ARRAY_TASK_ID=7 SLURM_MEM_PER_CPU=1 gpusweep run s.cfg --slurm -o r
    equal "$(cat seen)" "kept 1 none"
}

@test "--export=NONE still leaves srun its PATH and the module's settings" {
    shell_sweep 1 'env >seen' "slurm = { options = [ \"--export=NONE\" ]; modules = [ \"cuda\" ];
        setup = [ \"$(declare -px SLURM_CONF MODULEPATH PATH | tr -d '"' | tr '\n' ';')\" ]; };"
    gpusweep run s.cfg -o r
    grep -qx CUDA_MODULE=loaded seen
}

@test "other ways to ask for a GPU; a job sees one of a node's four" {
    shell_sweep 1 'echo "$CUDA_VISIBLE_DEVICES" >>seen'
    gpusweep run s.cfg -o gres
    gpusweep run s.cfg -o gpus --set 'slurm.gres=""' --set 'slurm.options=["--gpus-per-node=1"]'
    [[ $(xargs <seen) =~ ^[0-3]\ [0-3]$ ]]
    echo 'sweeps = ( { experiment = "vector_add"; n = 10; } );
          slurm = { gres = ""; mem = ""; time = 15; srun = false; options = [ "-C gpu", "--qos=short" ]; };' >s.cfg
    gpusweep plan s.cfg --backend cpu -o bare
    run ! grep -E -- '--gres|--mem|^srun' bare/jobs/001.sbatch
    grep -qx '#SBATCH -C gpu' bare/jobs/001.sbatch
}

@test "a longer time is allowed only with a QOS that lifts the partition's limit" {
    shell_sweep 1 true 'slurm = { time = 60; options = [ "--qos=long" ]; };'
    run -2 gpusweep plan s.cfg
    wrap sacctmgr <<<'[[ $* == *name=long ]] && echo DenyOnLimit,PartitionTimeLimit'
    gpusweep plan s.cfg
}

cap_queue_at_two() {
    wrap sbatch <<'SCRIPT'
last=$(sed -n 's/^#SBATCH --array=0-\([0-9]*\).*/\1/p' "${@: -1}")
(($(squeue -h -r | wc -l) + ${last:-0} + 1 <= 2)) || { echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1; }
real "$@"
SCRIPT
}

@test "under a cap on queued jobs, a detached run is packed into as many as are allowed" {
    cap_queue_at_two
    shell_sweep 5 true
    sed -i 's/estimate = 0.1/estimate = 600/' s.cfg
    gpusweep run s.cfg -o r --detach
    eventually 90 queue_is_empty
    equal "$(query r '[all(.status == "ok"), (map(.job) | unique | length)]')" '[true,2]'
}

@test "under that cap with points_per_job, the driver feeds jobs in as others end" {
    cap_queue_at_two
    shell_sweep 5 true 'slurm = { points_per_job = 1; };'
    gpusweep run s.cfg -o r
    equal "$(ended_points r) $(query r 'map(.job) | unique | length')" "5 5"
}

@test "squeue timing out does not mean that the jobs are gone, and it is asked rarely" {
    wrap squeue <<<'[[ $* != *--name* ]] || { echo >>"$here/calls"; echo "Socket timed out" >&2; exit 1; }; real "$@"'
    shell_sweep 1 'sleep 8'
    started=$SECONDS
    gpusweep run s.cfg -o r --detach
    run -2 gpusweep resume r
    contains "$output" "cannot tell whether"
    gpusweep run s.cfg -o watched
    equal "$(submissions)" 2
    calls=$(wc -l <calls)
    ((calls >= 2 && 2 ** (calls - 1) <= SECONDS - started + 2))
}

@test "a job that SLURM has forgotten is over; sacct, if there is one, says why" {
    shell_sweep 2 '[[ $1 == 1 ]] || kill -KILL $(ps -o ppid= $PPID)'
    gpusweep run s.cfg -o r --detach
    eventually 90 queue_is_empty
    wrap squeue <<<'real -t PD,R -h'
    contains "$(gpusweep status r)" "for a cause that is not known"
    wrap sacct <<<'echo OUT_OF_MEMORY'
    contains "$(gpusweep status r)" "ran out of memory"
}

@test "a controller that does not answer is an error, never a run on the head node" {
    sed 's/^SlurmctldPort=.*/SlurmctldPort=1/' "$SLURM_CONF" >silent.conf
    echo MessageTimeout=1 >>silent.conf
    shell_sweep 1 'touch ran'
    SLURM_CONF=$PWD/silent.conf run -2 gpusweep run s.cfg
    contains "$output" "does not answer"
    [[ ! -e ran ]]
}

@test "journals that show up after the job has ended are waited for" {
    shell_sweep 2 true 'slurm = { setup = [ "cp -r \"$run\" on-node", "run=$PWD/on-node" ]; };'
    gpusweep run s.cfg -o r 3>&- &
    eventually 90 has_ended on-node 2
    eventually 30 queue_is_empty
    sleep 8
    cp on-node/journal/* r/journal/
    wait $!
    equal "$(submissions)" 1
}

@test "a module that does not load stops the job, even if module gives 0" {
    shell_sweep 1 'touch ran' 'slurm = { modules = [ "cudatoolkit" ]; setup = [ "set -u", "module() { echo no such thing; }" ]; };'
    run -1 gpusweep run s.cfg -o r
    contains "$output" "module cudatoolkit did not load"
    [[ ! -e ran ]]
}

@test "with no module function and no file that defines it, the program behind it serves" {
    # shellcheck disable=SC2016 # scripts
    wrap modulecmd <<<'echo "export LOADEDMODULES=$3 CUDA_MODULE=$1-$2"'
    # shellcheck disable=SC2016
    shell_sweep 1 'echo "$CUDA_MODULE" >seen' 'slurm = { modules = [ "cuda" ]; };'
    unset -f module ml _module_raw
    unset LMOD_CMD MODULES_CMD
    gpusweep plan s.cfg -o r
    sed -i 's/^    type module .* ! -r .file.*/    true/' r/jobs/001.sbatch
    gpusweep submit r
    equal "$(cat seen)" bash-load
}

@test "Lmod loads a module by its short name, and its failure is noticed" {
    if [[ ! -d $ROOT/.deps/lmod/lmod/lmod && -z ${CI-} ]]; then skip "no Lmod in .deps/lmod"; fi
    unset -f module ml _module_raw
    export MODULESHOME=$ROOT/.deps/lmod/lmod/lmod MODULEPATH=$PWD/lua LMOD_IGNORE_CACHE=1
    mkdir -p lua/CUDA && echo 'setenv("CUDA_MODULE", "from lua")' >lua/CUDA/11.3.lua
    shell_sweep 1 'echo "$CUDA_MODULE" >seen' 'slurm = { modules = [ "CUDA" ]; };'
    gpusweep run s.cfg -o r
    equal "$(cat seen)" "from lua"
    run -2 gpusweep doctor s.cfg --backend cpu --set 'slurm.modules=["cuda"]'
    contains "$output" "module cuda did not load"
    gpusweep init
    contains "$(cat sweep.cfg)" '[ "CUDA/11.3" ]'
}
