#!/usr/bin/env bats
# Figures through a real SLURM.
export NODES=1
load cluster

@test "several figures make one job with memory of its own, and a detached run is drawn afterwards" {
    figures=(gpusweep figures class-problems memory-modes --backend cpu --site euler --set measure.samples=6)
    run -0 "${figures[@]}" -o r --detach
    contains "$output" "gpusweep figures --from r"
    eventually 60 is_idle r
    gpusweep figures --from r
    [[ -s r/figures/class-problems.png && -s r/figures/memory-modes.pdf ]]
    contains "$(cat r/jobs/*.sbatch)" "#SBATCH --mem="
    equal "$(query r '[length, (map(.job) | unique | length), all(.job != null)]')" '[11,1,true]'

    "${figures[@]}" -o r --format json >claims.json
    equal "$(submissions) $(jq -c '[length, (map(.verdict) | unique)]' claims.json)" '1 [6,["not measured"]]'
}
