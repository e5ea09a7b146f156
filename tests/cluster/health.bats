#!/usr/bin/env bats
# `gpusweep health` on a real SLURM of eight nodes with two GPUs each. The GPUs and their figures are simulated.
export NODES=8 GPUS=2
load cluster
load ../support/simulated

is_running() { [[ $(squeue -h -j "$1" -o %T) == RUNNING ]]; }
# occupy NODE GPUS: prints the id of a job that holds them.
occupy() {
    local job
    job=$(sbatch --parsable -w "$1" --gres="gpu:$2" --mem=10M -o /dev/null --wrap 'sleep 600')
    eventually 60 is_running "$job"
    echo "$job"
}
drained() { sinfo -h -N -t drain -o %N | xargs; }

@test "a drained node, a busy one, a slow GPU and a missing one each get their verdict, and no job is left" {
    simulate '{"node4/1": {"to_host": 12.1, "link_width": 4}, "node5": {"gpus": 1}}'
    scontrol update NodeName=node2 State=drain Reason='fan | replaced'
    local busy
    busy=$(occupy node3 2)
    run -2 health --wait 20 -o r --html map.html
    equal "$(squeue -h -o %i)" "$busy"
    equal "$(verdicts r '[.nodes[] | "\(.node) \(.verdict)"] | join(", ")')" \
        "node4 fail, node5 fail, node2 not_tested, node3 not_tested, node1 pass, node6 pass, node7 pass, node8 pass"
    equal "$(verdicts r '[.nodes[0, 1].gpus[] | [.uuid, .verdict]]')" \
        '[["GPU-node4-0","pass"],["GPU-node4-1","fail"],["GPU-node5-0","pass"],[null,"fail"]]'
    contains "$output" "GPU-node4-1: to_host 12.1 GB/s, peers 52.0; link x4 of x16"
    contains "$output" "1 of 2 GPUs: missing: SLURM counts 2 GPUs, and CUDA cannot find 1 of them"
    contains "$output" "drained: fan | replaced"
    contains "$output" "its job still waited after 20 s: "
    contains "$output" "node[1,6-8]"
    contains "$output" "scontrol update NodeName=node5 State=DRAIN"
    equal "$(drained)" node2

    run -2 gpusweep health --from r --drain
    contains "$output" "nothing was drained: 2 more nodes"
    equal "$(drained)" node2
    run -2 gpusweep health --from r --drain --set health.drain_limit=25%
    equal "$(drained)" "node2 node4 node5"
    contains "$(sinfo -h -n node4 -o %E)" "gpusweep: GPU-node4-1: to_host 12.1 GB/s"

    simulate '{"node6": {"wrong": "sustain"}}'
    SLURMD_NODENAME=node6 TMPDIR=$PWD run -2 health --hook --drain --set health.drain_limit=25%
    contains "$output" "after 2 that gpusweep drained before"
    equal "$(drained)" "node2 node4 node5"
}

@test "pairs are held against the same pair elsewhere, and on a partly allocated node against none" {
    simulate '{"node1/1": {"peer": 25}, "node2/1": {"peer": 25}, "node3/1": {"peer": 25}, "node4/1": {"peer": 25}}'
    health --level full --nodes 'node[1-4]' -o r
    equal "$(verdicts r '[.nodes[0].gpus[].checks[] | select(.check | startswith("to_peer")) | .peers + 0]')" '[350,25]'
    jq '.gpus |= (group_by(.node) | map(. + [{node: .[0].node, reason: "allocated"}]) | add)' r/fleet.json >more.json
    mv more.json r/fleet.json
    equal "$(verdicts r '[.nodes[].gpus[].checks[] | select(.check | startswith("to_peer")) | .peers] | unique')" '[null]'
}

@test "a node's free GPU is tested, and the node does not pass without the other" {
    simulate '{}'
    occupy node1 1
    run -3 health --nodes node1 -o r --wait 0
    contains "$output" "GPU-node1-0: allocated to a job"
    equal "$(verdicts r '[.nodes[].gpus[] | [.uuid, .verdict]]')" '[["GPU-node1-1","pass"],["GPU-node1-0","not_tested"]]'
    equal "$(echo gpus.json.visit.node1.0.*)" 'gpus.json.visit.node1.0.*'
}

@test "busy nodes are read by jobs that ask for no GPU, at any level" {
    simulate '{"node2/1": {"ecc_uncorrected": 3}}'
    occupy node1 2
    occupy node2 2
    run -2 health --nodes 'node[1-2]' --level passive -o passive
    equal "$(verdicts passive '[.nodes[] | .node, .verdict] | join(" ")')" "node2 fail node1 pass"
    lacks "$(cat passive/jobs/*.sbatch)" "--gres"
    run -2 health --nodes 'node[1-2]' --wait 15 -o quick
    equal "$(verdicts quick '[.nodes[] | .node, .verdict] | join(" ")')" "node2 fail node1 not_tested"
    contains "$output" "GPU-node2-1: ecc_uncorrected 3"
    contains "$output" "it was only read, which left out bandwidth"
    echo "sweeps = ( { name = \"whole\"; scope = \"node\"; command = [ \"touch\", \"$PWD/ran\" ]; }, { passive = true; } );" >node.cfg
    run -3 health --nodes node1 --wait 15 --config node.cfg -o whole
    equal "$(query whole 'map(select(.status == "ok").experiment) | unique')" '["passive"]'
    [[ ! -e ran ]]
    equal "$(echo gpus.json.visit.*)" 'gpus.json.visit.*'
}

@test "where jobs see only their own GPUs, a passive job asks for the free ones" {
    simulate '{}'
    occupy node1 1
    wrap scontrol <<<'real "$@" && if [[ $* == *"show config"* ]]; then echo "ConstrainDevices = yes"; fi'
    run -3 health --nodes node1 --level passive -o r
    contains "$(cat r/jobs/001.sbatch)" "--gres=gpu:1"
    equal "$(verdicts r '[.nodes[].gpus[] | [.uuid, .verdict]]')" '[["GPU-node1-1","pass"],[null,"not_tested"]]'
}

@test "a job that is too short is no hang" {
    simulate '{"*": {"seconds": 100}}'
    echo 'sweeps = ( { experiment = "sustain"; } );' >s.cfg
    wrap squeue <<<'[[ $* == *%L* ]] && echo 0:31 || real "$@"'
    run -3 health --nodes node1 --config s.cfg --set slurm.time=1
    contains "$output" "does not fit in a job"
}

@test "on the node itself, allocated GPUs are left alone, and SLURM's count is held against CUDA's" {
    simulate '{"node2": {"gpus": 1}}'
    export TMPDIR=$PWD
    SLURMD_NODENAME=node2 run -2 health --local
    contains "$output" "missing: SLURM counts 2 GPUs, and CUDA finds 1"
    occupy node1 1
    # A hook waits only 3 s for sinfo, which a busy machine can miss. So it gets the answer that --local got.
    # shellcheck disable=SC2016 # a script
    wrap sinfo <<<'real "$@" | tee "$here/answer"'
    SLURMD_NODENAME=node1 run health --local
    contains "$output" "not_tested  node1  SLURM has allocated GPUs here"
    wrap sinfo <<<"cat '$PWD/answer'"
    SLURMD_NODENAME=node1 run -0 health --hook
    contains "$output" "not_tested: SLURM has allocated GPUs here"
    sed -i 's/|gpu:1|/|gpu:(null):1(IDX:0)|/' answer
    SLURMD_NODENAME=node1 run -0 health --hook --format json
    equal "$(jq -c '[.nodes[].gpus[].verdict]' <<<"$output")" '["not_tested","pass"]'
    wrap sinfo <<<'echo "Unable to contact slurm controller" >&2; exit 1'
    SLURMD_NODENAME=node3 run -0 health --hook
    contains "$output" "not_tested: SLURM cannot say"
    SLURMD_NODENAME=node3 run -0 env PATH=/nowhere "$BUILD/bin/gpusweep" health --hook --set "runner=$BUILD/test/runner-scripted"
    contains "$output" "not_tested: SLURM cannot say whether a job has it: sbatch is not on PATH"
    equal "$(echo gpus.json.visit.node[13].*)" gpus.json.visit.node1.1.0
    SLURMD_NODENAME=node3 run -3 health --local
    contains "$output" "there may be GPUs missing: sinfo failed"
}

@test "a reservation names the nodes, and a site's way to ask for GPUs is kept" {
    simulate '{}'
    scontrol create reservation ReservationName=care StartTime=now Duration=30 Users="$(id -un)" Nodes='node[7-8]'
    run health --reservation care -o r --set slurm.gres= --set 'slurm.options=["--gpus=1"]'
    scontrol delete ReservationName=care
    equal "$status $(verdicts r '[.nodes[].node]')" '0 ["node7","node8"]'
    contains "$(cat r/jobs/001.sbatch)" $'#SBATCH --gpus=2\n#SBATCH --reservation=care'
    run -3 health --reservation none
    contains "$output" "reservation none"
    run -3 health --nodes node9
    contains "$output" "no node node9"
    run -3 health --partition gpu
    contains "$output" 'no partition "gpu"'
}

@test "a refused job, a hang and a broken set-up each cost only their own node" {
    simulate '{"node2/0": {"hang": "launch"}}'
    # shellcheck disable=SC2016 # scripts
    wrap sbatch <<<'! grep -q "w node1" "${@: -1}" || { echo "Invalid account" >&2; exit 1; }; real "$@"'
    # shellcheck disable=SC2016
    run -2 health --nodes 'node[1-4]' -o r --set measure.timeout=5s --set 'slurm.setup=["test $SLURMD_NODENAME != node3"]'
    equal "$(verdicts r '[.nodes[] | "\(.node) \(.verdict)"] | join(", ")')" "node2 fail, node1 not_tested, node3 not_tested, node4 pass"
    contains "$output" "GPU-node2-0: hung: launch"
    contains "$output" "Invalid account"
    contains "$output" "slurm.setup failed"
    queue_is_empty
}

@test "a limit on queued jobs is waited out" {
    simulate '{}'
    # shellcheck disable=SC2016 # a script
    wrap sbatch <<<'[[ -z $(squeue -h) ]] || { echo "QOSMaxSubmitJobPerUserLimit" >&2; exit 1; }; real "$@"'
    health --nodes 'node[1-3]' -o r
    equal "$(submissions)" 3
}

@test "an interrupt cancels the jobs, and drains nothing" {
    simulate '{"node1/0": {"wrong": "vector_add"}, "*": {"hang": "sustain"}}'
    gpusweep health --set "runner=$BUILD/test/runner-scripted" --nodes 'node[1-2]' -o r --drain --set measure.timeout=300s 3>&- &
    eventually 90 has_ended r 12
    kill -TERM $!
    wait $! || equal $? 2
    equal "$(verdicts r '[.nodes[] | .gpus[1].reason] | unique')" '["the run was interrupted"]'
    equal "$(drained)" ''
    queue_is_empty
}
