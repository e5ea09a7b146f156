#!/usr/bin/env bats
# Jobs that run out of time. They are told that they have less than they do, so that it happens soon.
# shellcheck disable=SC2016 # scripts are quoted on purpose
load cluster

little_time() { wrap squeue <<<'if [[ $* == *%L* ]]; then echo 0:10; else real "$@"; fi'; }
has_requeued() { [[ $(squeue -h -t PD -o %r) == BeginTime ]]; }

@test "the last task of an array requeues itself alone" {
    little_time
    shell_sweep 4 'echo $1 >>ran; (($1 < 3)) || sleep 3' 'slurm = { points_per_job = 2; };'
    gpusweep run s.cfg -o r
    equal "$(sort ran | xargs)" "1 2 3 4"
    equal "$(cd r/journal && echo *)" "001.0.1.jsonl 001.1.1.jsonl 001.1.2.jsonl"
}

@test "with requeue off, or refused, a watching driver submits the rest" {
    little_time
    shell_sweep 2 'sleep 3'
    gpusweep run s.cfg -o off --set slurm.requeue=false
    wrap scontrol <<<'[[ $1 != requeue ]] && real "$@"'
    gpusweep run s.cfg -o refused
    equal "$(submissions) $(ended_points off) $(ended_points refused)" "4 2 2"
}

@test "a job cancelled while it waits to run again is not resubmitted" {
    little_time
    shell_sweep 2 'sleep 3' 'nodes = "node1";'
    gpusweep run s.cfg -o r 2>said 3>&- &
    eventually 90 has_requeued
    contains "$(gpusweep status r)" "as after a requeue"
    scancel "$(newest_job)"
    wait $! || status=$?
    equal "$status $(submissions) $(ended_points r)" "1 1 1"
}
