# Run folders written out by hand, so that tests know every value. Nothing in them was measured.

# simulated_plan DIR SWEEPS: the points' lines come on stdin, without key or id, which count from 1.
simulated_plan() {
    local points
    points=$(jq -c '(input_line_number | tostring | ("0" * (16 - length)) + .) as $key | {key: $key, id: $key} + .')
    mkdir -p "$1/journal" "$1/jobs"
    jq -nc --argjson sweeps "$2" --argjson points "$(wc -l <<<"$points")" \
        '{format: 1, gpusweep: "0", token: "simulated", name: "simulated", config: "# simulated é\n", $points, $sweeps}' \
        >"$1/plan.jsonl"
    printf '%s\n' "$points" >>"$1/plan.jsonl"
}

# attempt_lines NODE [GPU]
attempt_lines() {
    printf '{"event":"attempt","at":1000,"job":"7_0","node":"%s","modules":"cuda/12","runner":"simulated"}\n' "$1"
    [[ -z ${2:-} ]] ||
        printf '{"event":"device","at":1001,"gpu":"%s","gpu_memory":8589934592,"peak_bandwidth":900.5}\n' "$2"
}

# end_line POINT STATUS [MEMBERS]
end_line() {
    printf '{"event":"end","at":1002,"key":"%016d","status":"%s"%s}\n' "$1" "$2" "${3:+,$3}"
}

# simulated_run DIR: eight points of an experiment and a command, with every status.
simulated_run() {
    simulated_plan "$1" '[
        {"experiment": "add", "backend": "cuda", "metrics": [{"name": "faults", "units": "pages"}],
         "axes": [{"name": "size", "kind": "size"}, {"name": "n", "kind": "integer"},
                  {"name": "memory", "kind": "choice"}, {"name": "block", "kind": "integer"}]},
        {"experiment": "solver", "command": true, "capture": {"rate": "", "tag": ""},
         "axes": [{"name": "step", "kind": "real"}]}]' <<'END'
{"sweep":0,"axes":{"size":1048576,"memory":"pinned","block":8}}
{"sweep":0,"axes":{"size":"50%","memory":"pinned","block":8}}
{"sweep":0,"axes":{"size":"150%","memory":"device","block":8}}
{"sweep":0,"axes":{"size":1048576,"memory":"device","block":8}}
{"sweep":0,"axes":{"size":"50%","memory":"device","block":8}}
{"sweep":1,"axes":{"step":0.5}}
{"sweep":1,"axes":{"step":2}}
{"sweep":1,"axes":{"step":4}}
END
    {
        attempt_lines node1 "Simulated A"
        end_line 2 ok '"verified":true,"precise":false,"bytes":4000000000,"flops":0,"size_share":0.49999,'\
'"resolved":{"size":4294967292,"n":357913941},"samples":{"time":[2,1]}'
        end_line 1 ok '"verified":true,"precise":true,"bytes":7000000,"flops":350000,"metrics":{"faults":12},'\
'"resolved":{"size":1048572,"n":87381},"samples":{"time":[0.003,0.001,0.002,0.006,0.005,0.004],'\
'"kernel":[0.001,0.001,0.001,0.001,0.001,0.001]}'
        end_line 3 skipped '"reason":"does not fit","resolved":{"size":12884901888}'
        end_line 4 failed '"reason":"wrong answer","verified":false,"samples":{"time":[9]}'
        end_line 6 ok '"captures":{"rate":"1.50","tag":"=1+1"},"samples":{"time":[0.25]}'
        end_line 7 ok '"captures":{"rate":"3","tag":"007"},"samples":{"time":[0.5]}'
        end_line 8 timeout '"reason":"took too long\nlast \u001b[2Jline"'
    } >"$1/journal/001.0.1.jsonl"
}

# simulated_points DIR: a point of the experiment `add` for each line of stdin, "BLOCK MEMORY OUTCOME [SWEEP]".
# OUTCOME is a time in milliseconds, or a status. Lines with the same axes are repeats.
simulated_points() {
    local points sweep='{"experiment": "add", "backend": "cuda"}'
    points=$(jq -Rc 'split(" ") | {id: (.[0] + (.[1] | explode[:2] | join("")) | "0" * (16 - length) + .),
        sweep: (.[3] // 0 | tonumber), axes: {block: (.[0] | tonumber), memory: .[1]}, outcome: .[2]}')
    simulated_plan "$1" "[$sweep, $sweep]" <<<"$points"
    {
        attempt_lines node1 "Simulated A"
        jq -c 'select(.key and .outcome != "missing") | {event: "end", key} + (.outcome |
            try (tonumber / 1000 | {status: "ok", bytes: 1000000, samples: {time: [.], kernel: [.]}})
            // {status: ., reason: "simulated \(.)"})' "$1/plan.jsonl"
    } >"$1/journal/001.0.1.jsonl"
}
