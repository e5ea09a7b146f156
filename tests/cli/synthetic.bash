# Runs of `gpusweep figures` whose plans are real and whose journals come from a formula. Nothing in them was measured.
# shellcheck disable=SC2016 # the programs are jq's

# planned_figures DIR ARGUMENT...: with no host memory every point is skipped, which leaves just the plan.
planned_figures() {
    local dir=$1
    shift
    [[ $* != *managed=oversubscribe* || ${GPUSWEEP_MANAGED:-oversubscribe} == oversubscribe ]] ||
        skip "GPUSWEEP_MANAGED forbids even planning this"
    GPUSWEEP_HOST_MEMORY=1 without_gnuplot figures --local --backend cpu -o "$dir" "$@" >/dev/null 2>"$dir.log" ||
        contains "$(<"$dir.log")" "skipped; results in"
    rm -r "$dir"/{figures,results.h5,journal/*}
    sed -i '1s/"backend":"cpu"/"backend":"cuda"/g' "$dir/plan.jsonl"
}

# synthesise DIR MODEL: replaces the journal. MODEL is jq that is given a point's axes, with `experiment`, and gives its
# seconds; or an object of `time`, perhaps `spread`, phases and other members of an end line; or a reason to skip it; or
# `empty`, which leaves it missing. The card has 40 GiB and a peak of 1600 GB/s.
synthesise() {
    rm -f "$1/results.h5"
    {
        attempt_lines node1
        echo '{"event":"device","at":1001,"gpu":"Simulated A","gpu_memory":42949672960,"peak_bandwidth":1600}'
        jq -nc 'input.sweeps as $sweeps | inputs | .key as $key | .axes + {experiment: $sweeps[.sweep].experiment}
            | ('"$2"') | {event: "end", at: 1002, $key} + if type == "string" then {status: "skipped", reason: .}
              else (if type == "number" then {time: .} else . end) | (.spread // 0.002) as $spread
                | {status: "ok", verified: true, precise: true, bytes: 1000000} + . + {samples: ({kernel: .time} + .
                    | {time, upload, kernel, download, kernel_first, init} | with_entries(select(.value))
                    | map_values([. * (1 - $spread, 1, 1, 1, 1, 1 + $spread)]))} end' "$1/plan.jsonl"
    } >"$1/journal/001.0.1.jsonl"
}

# A card on which every claim of the lectures is true, with their times where they give any.
# shellcheck disable=SC2034 # for the test files
LECTURE_CARD='
    if .experiment == "managed_globals" then {time: 0.2348, bytes: (1200 * .n)}
    elif .experiment == "vector_add" and .type == "f64" then (.size[:-1] | tonumber / 100) as $share
        | ($share * 42949672960 | floor) as $bytes
        | {time: (if $share > 1 then 7.204 * $share / 1.8 else $share * 2.5 end), $bytes, size_share: $share,
           resolved: {size: $bytes, n: ($bytes / 24 | floor)}, migrated_to_host: ([$bytes - 42949672960, 0] | max)}
    elif .experiment == "vector_add" and .type == "f32" then {bytes: (12 * .n * .launches), init: 0.1515} +
        if .init == "fused" then {time: 0.209} elif .launches == 1 then {time: 0.076}
        elif .memory == "managed" then {time: 0.3108, kernel_first: 0.077, launch_times: [77000000, 2363000, 2363000]}
        else {time: 0.2391} end
    elif .experiment == "vector_add" then {
        pageable: {time: 0.004, upload: 0.0026, kernel: 0.0001, download: 0.0012},
        pinned: {time: 0.0011, upload: 0.0007, kernel: 0.0001, download: 0.0003}, mapped: 0.001,
        managed: {time: 0.0042, kernel: 0.003, download: 0.0011},
        managed_prefetch: {time: 0.002, upload: 0.001, kernel: 0.0001, download: 0.0008}}[.memory]
    elif .experiment == "matmul" then {time: (if .variant == "tiled" then 0.163 else 0.5398 end), flops: (2 * .n * .n * .n)}
    elif .experiment == "saxpy" then 0.001 / ([.block, 64] | min) * (if .grid then 100 else 1 end)
    elif .experiment == "average" then if .streams == 1 then 0.062 elif .order == "depth" then 0.061 else 0.048 end
    elif .experiment == "increment" and .chunk then .streams as $streams | {time: (0.004 + 0.004 / $streams),
        timeline: [range(8) as $chunk | range(3) as $phase | (($chunk * 3 / ([$streams, 2] | min) + $phase) * 3e5) as $at
            | [["upload", "kernel", "download"][$phase], $chunk % $streams, $chunk, $at, $at + 3e5]]}
    elif .experiment == "increment" then 0.001 * if .memory == "mapped" then .launches else 3 + .launches / 50 end
    elif .experiment == "transfer" then {time: (0.00001 + .size / (if .direction == "on_device" then 16e11
        elif .memory == "pinned" then 12e9 else 6e9 end)), bytes: .size}
    elif .experiment == "allocate" then {time: (.size / 4e9), bytes: .size, metrics: {allocate_time: (.size / 5e9)}}
    elif .experiment == "latency" then {time: 0.001, metrics: {latency_ns: (if .size > 1024 then 500 else 4 end)}}
    elif .experiment == "coalescing" then 0.001 * .stride * (if .offset % 32 > 0 then 2 else 1 end)
    elif .experiment == "bank_conflicts" then 0.001 * (if .stride % 33 == 0 then 1 else .stride end)
    elif .experiment == "constant" then 0.001 * .addresses
    elif .experiment == "overlap" then if .variant == "serial" then 0.002 else 0.001 end
    elif .experiment == "concurrent_kernels" then 0.008 / .streams
    else 0.0001 end'
