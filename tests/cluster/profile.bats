#!/usr/bin/env bats
# `profile` as a batch job, with a stand-in for the tool.
# shellcheck disable=SC2016 # a name that is meant to look like shell code
export NODES=1
load cluster
load ../cli/profiler

@test "a point is profiled in a job with the run's own settings" {
    echo 'measure = { samples = 1; }; sweeps = ( { experiment = "vector_add"; n = [ 10, 20 ]; } );' >s.cfg
    local dir='r $(touch ran)' report
    gpusweep run s.cfg --site euler --set slurm.time=7 --backend cpu --local -o "$dir"
    stand_in_profiler ncu wrappers
    run -0 gpusweep profile "$dir" --where n=20 --tool ncu
    contains "$output" "submitted job $(newest_job)"
    equal "$(squeue -h -t all -j "$(newest_job)" -o '%P %l')" "slurm_me759 7:00"
    report=$dir/profiles/$(query "$dir" '.[1].point_id')-ncu/report.ncu-rep
    eventually 60 queue_is_empty
    cat "$dir/logs/profile-$(newest_job).log"
    contains "$(cat "$report")" "--clock-control none"
    contains "$(cat "$report")" "module=loaded job=$(newest_job)"
    [[ ! -e ran ]]
}
