# Simulated sweeps whose times follow a formula, so that tests know what a plot or a finding must say.
# shellcheck disable=SC2016 # the programs are jq's

# modelled_run DIR AXES TIME: a point of "add" for each combination of AXES, a JSON object of arrays. TIME is jq
# that gives a point's seconds from its axes, or else the reason why it was skipped. The card has 8 GiB.
modelled_run() {
    local sweeps points
    sweeps=$(jq -c '[{experiment: "add", backend: "cuda", axes: to_entries | map({name: .key, kind:
        (if .key == "size" then "size" elif .value[0] | type == "string" then "choice" else "integer" end)})}]' <<<"$2")
    points=$(jq -c 'keys_unsorted as $names | [.[]] | combinations | [$names, .] | transpose
        | {sweep: 0, axes: map({(.[0]): .[1]}) | add}' <<<"$2")
    simulated_plan "$1" "$sweeps" <<<"$points"
    {
        attempt_lines node1 "Simulated A"
        tail -n +2 "$1/plan.jsonl" | jq -c '.key as $key | .axes
            | .size |= (if type == "string" then (.[:-1] | tonumber) * 85899345.92 | floor else . // 1000000 end)
            | ('"$3"') as $time | {event: "end", at: 1002, $key} + if $time | type == "string"
              then {status: "skipped", reason: $time}
              else {status: "ok", verified: true, precise: true, bytes: .size, size_share: (.size / 8589934592),
                    resolved: {size}, samples: {time: [$time * (0.99, 1, 1, 1, 1, 1.01)]}} end'
    } >"$1/journal/001.0.1.jsonl"
}

# crossing_run DIR: managed memory takes twice as long as pinned up to 4 MiB, half as long from there, and ten
# times as long past the card's memory. One pinned point is skipped.
crossing_run() {
    modelled_run "$1" '{"size": [1048576, 4194304, 16777216, 67108864, "50%", "150%"], "memory": ["pinned", "managed"]}' '
        if .memory == "managed" then .size / 1e10 * (if .size < 5e6 then 2 elif .size < 9e9 then 0.5 else 10 end)
        elif .size == 67108864 then "no room" else .size / 1e10 end'
}

# A name that would do harm if gnuplot, a shell or a browser read it as anything but text.
HOSTILE=$'`touch pwned` "q" \'s\' @m a_b^c %s %n \\ &#xZ; <script>x</script>\n$(touch pwned)\\'

# hostile_run DIR: HOSTILE is the name of the run, the experiment and an axis, a value, and a reason.
hostile_run() {
    modelled_run "$1" "$(jq -nc --arg text "$HOSTILE" '{step: [1, 2, 3], ($text | gsub("/"; "")): [$text, "plain"]}')" \
        "if .step == 2 then $(jq -nc --arg text "$HOSTILE" '$text') else .step end"
    jq -c --arg text "$HOSTILE" 'if .sweeps then .sweeps[0].experiment = $text | .name = $text | .config = $text else . end' \
        "$1/plan.jsonl" >"$1/hostile"
    mv "$1/hostile" "$1/plan.jsonl"
}

# without_gnuplot ARGUMENT...
without_gnuplot() {
    PATH=/nonexistent "$BUILD/bin/gpusweep" "$@"
}
