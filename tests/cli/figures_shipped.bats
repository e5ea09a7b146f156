#!/usr/bin/env bats
# The results of `figures` that come with gpusweep, and the script that makes them. All other runs here are synthetic.
load ../support/common
load simulated
load modelled
load synthetic

ship() { "${PYTHON:-python3}" "$ROOT/harness/install/ship_figures.py" "$@"; }

# measured_on_host DIR [FIGURE...]: a run whose journal says all that a real one says of its machine.
measured_on_host() {
    planned_figures "$@"
    synthesise "$1" "($LECTURE_CARD) | if type == \"number\" then {time: .} else . end | .spread = 0.01"
    sed -i '1s|"node1"|"gpu-host7","cpu_model":"Secret CPU"|; 1s|cuda/12|site/cuda|; 1s|"at":1000|"at":1798712345|
        2s|"gpu":|"driver":"580.95.05","gpu_uuid":"GPU-5ec2e7","gpu_bus_id":"0000:c3:00.0",&|' "$1"/journal/*
    gpusweep collect "$1" >/dev/null 2>&1
}

# An install that has no results but those which the test puts in $SHIPPED.
install_bare() {
    (cd "$ROOT" && harness/install/install "$BUILD" "$BATS_TEST_TMPDIR/prefix" >/dev/null)
    PATH=$PWD/prefix/bin:$PATH SHIPPED=prefix/share/gpusweep/configs/lectures/results
    rm -rf "$SHIPPED"
}

@test "a shipped file gives the run's figures and verdicts, and nothing of its machine" {
    measured_on_host r
    run -0 ship r/results.h5 card.h5
    contains "$output" "card.h5: Simulated A, 2026-12-31, "
    without_gnuplot figures --from r -o whole >/dev/null
    without_gnuplot figures --from card.h5 -o trimmed >/dev/null
    equal "$(find whole -name '*.csv' | wc -l)" 15
    diff -r -x index.html whole trimmed
    local trace
    for trace in gpu-host7 'Secret CPU' site/cuda GPU-5ec2e7 0000:c3:00.0 7_0 001.0.1; do
        grep -qaF "$trace" r/results.h5
        run ! grep -qaF "$trace" card.h5
    done
    (($(wc -c <card.h5) < $(wc -c <r/results.h5)))
    contains "$(gpusweep show card.h5)" "vector_add on Simulated A"
    "${PYTHON:-python3}" -c 'import xarray
assert xarray.open_dataset("card.h5", group="points").time_median.dims == ("point",)'
}

@test "--from takes a shipped card by name, alone or beside a run, and a picture gives its driver and date" {
    install_bare
    run -0 gpusweep figures --list
    lacks "$output" --from
    measured_on_host r n-streams
    ship r/results.h5 "$SHIPPED/card.h5"
    run -0 gpusweep figures --list
    contains "$output" "with --from card draws"
    gpusweep figures --from card --bare
    contains "$(<figures/n-streams.2.caption.txt)" "On Simulated A (driver 580.95.05, 2026-12-31)."
    contains "$(<figures/n-streams.2.svg)" "upload"
    contains "$(<figures/n-streams.2.svg)" "Synthetic data"
    gpusweep figures --from r --from card --bare
    contains "$(<figures/n-streams.caption.txt)" "(r, driver 580.95.05, 2026-12-31) and Simulated A (card, driver"
    run -2 gpusweep figures --from crad
    contains "$output" "there is no run crad; give a run folder, its results.h5, or --from card"
    run -0 gpusweep figures block-size --backend cpu --local --set n=1024 --set measure.samples=1 -o host
    contains "$output" "with --from card draws"
    mv host card
    contains "$(gpusweep figures --from card --list)" block-size
}

@test "a run is not shipped if it is unfinished, of no figures, or names its machine in a reason" {
    measured_on_host r two-streams
    cp r/journal/001.0.1.jsonl whole
    # refused SED_SCRIPT TEXT
    refused() {
        sed "$1" whole >r/journal/001.0.1.jsonl
        rm r/results.h5
        gpusweep collect r || true
        run -1 ship r/results.h5 card.h5
        contains "$output" "$2"
    }
    refused 3d "a point whose status is missing"
    refused '3s|"status":"ok"|"status":"skipped","reason":"no room on gpu-host7"|' 'by "gpu-host7"'
    refused '3s|"status":"ok"|"status":"skipped","reason":"cannot load /home/me/lib.so"|' 'by "/home/"'
    simulated_run other
    gpusweep collect other || true
    run -1 ship other/results.h5 card.h5
    contains "$output" "is not from \`gpusweep figures\`"
    run -1 ship r card.h5
    contains "$output" "give a run's results.h5"
    [[ ! -e card.h5 ]]
}

@test "each card's results are measured, small, marked, and of the figures as they are now" {
    local file card
    for file in "$ROOT"/configs/lectures/results/*.h5; do
        card=$(basename "$file" .h5)
        (($(wc -c <"$file") < 1024 * 1024))
        # A figure's file is refused if its sweeps are not those that were run.
        without_gnuplot figures --from "$card" --format json "$ROOT"/configs/lectures/*.cfg >claims.json
        equal "$(jq -c '[(map(.figure) | unique | length), (map(.data // empty) | unique)]' claims.json)" '[14,["measured"]]'
        equal "$(jq 'any(.verdict == "holds")' claims.json)" true
        gpusweep figures two-streams --from "$card" --bare
        grep -Eq "On NVIDIA ${card^^}[^(]*\(driver [0-9.]+, [0-9-]{10}\)" figures/two-streams.caption.txt
    done
}

@test "the H100 and the H200 come with every figure, measured, and draw side by side" {
    gpusweep figures --from h100 --from h200 --format json >claims.json
    equal "$(jq -c 'map(select(.data) | [.device, .data]) | unique' claims.json)" \
        '[["NVIDIA H100 80GB HBM3","measured"],["NVIDIA H200","measured"]]'
    equal "$(jq -c '[(map(.figure) | unique | length), (group_by(.claim) | map(length) | unique)]' claims.json)" '[14,[2]]'
    equal "$(jq -c 'map(select(.verdict == "not measured" and (.evidence | contains("managed memory") | not)))' claims.json)" '[]'
    contains "$(<figures/pcie.svg)" "NVIDIA H100 80GB HBM3"
    contains "$(<figures/pcie.svg)" "NVIDIA H200"
}
