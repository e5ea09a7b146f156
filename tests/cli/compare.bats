#!/usr/bin/env bats
# Comparing two runs. The run folders are simulated.

load ../support/common
load simulated

verdicts() {
    gpusweep compare old new --format json "$@" 2>/dev/null | jq -r 'map(.verdict) | join(" ")'
}

@test "every kind of change is named, with what differed in the set-up" {
    printf '%s device %s\n' 1 10 2 10 3 10 4 10 5 10 6 failed 7 10 8 10 9 0.004 | simulated_points old
    printf '%s device %s\n' 10 10 9 0.0044 7 skipped 6 10 5 missing 4 timeout 3 10.2 2 5 1 12 | simulated_points new
    sed -i 's|cuda/12|cuda/13|; s/Simulated A/Simulated B/' new/journal/*
    run -1 gpusweep compare old new
    diff - <(echo "$output") <<'END'
add: memory=device

block  gpu              old      new  new/old      95% interval  verdict
    1  Simulated B  10.0 ms  12.0 ms    1.200    1.183 to 1.217  slower
    2  Simulated B  10.0 ms  5.00 ms   0.5000  0.4931 to 0.5070  faster
    3  Simulated B  10.0 ms  10.2 ms    1.020    1.006 to 1.034  same
    4  Simulated B  10.0 ms  timeout                             broke: simulated timeout
    5               10.0 ms  missing                             lost: not run yet
    6  Simulated B   failed  10.0 ms                             fixed
    7  Simulated B  10.0 ms  skipped                             untimed
    8  Simulated A  10.0 ms                                      only_old
    9  Simulated B  4.00 us  4.40 us    1.100   0.7903 to 1.531  unclear
   10  Simulated B           10.0 ms                             only_new

differs in gpu: Simulated A -> Simulated B
differs in modules: cuda/12 -> cuda/13
Simulated: a runner for tests made these times up.
no repeats for 4 points, so noise floors apply; `repeats = 5` measures the noise
unclear: beyond the threshold of 5%, but noise could explain it
3 regressions in 10 points: 1 slower, 1 broke, 1 lost, 1 faster, 1 fixed, 1 unclear, 1 same, 1 untimed, 1 only_old, 1 only_new
END
    equal "$(verdicts --changes)" "slower faster broke lost fixed untimed only_old unclear only_new"
    run -0 gpusweep compare old new --where block=2 --where block=3 --where block=7 --where block=8
    run -1 gpusweep compare old new --where block=4
    run -1 gpusweep compare old new --where block=5
}

@test "--threshold and --noise decide what is called, and the host's clock has a higher floor" {
    simulated_points old <<<"1 device 10"
    simulated_points new <<<"1 device 11"
    equal "$(verdicts)/$(verdicts --threshold 12%)/$(verdicts --noise 8%)" slower/same/unclear
    run -2 gpusweep compare old new --threshold 5
    contains "$output" '--threshold: "5" is not a percentage'
    sed -i 's/,"kernel":[^]]*]//' new/journal/*
    equal "$(verdicts)/$(verdicts --noise 1%)" unclear/slower
}

@test "repeats give the interval, and one that fails is a regression" {
    printf '%s device %s\n' 1 10 1 10.1 1 9.9 2 10 2 14 2 7 3 10 3 10 4 10 4 failed | simulated_points old
    printf '%s device %s\n' 1 11 1 11.1 1 10.9 2 11 2 15 2 8 3 10 3 failed 4 failed 4 10 | simulated_points new
    equal "$(verdicts)" "slower unclear broke same"
}

@test "one stalled sample among many does not hide a slowdown" {
    simulated_points old <<<"1 device 10"
    simulated_points new <<<"1 device 12"
    sed -i "s/\[0.012]/[$(printf '0.012,%.0s' {1..11})0.5]/g" new/journal/*
    equal "$(query new '.[0].time_max') $(verdicts)" "0.5 slower"
}

@test "a point in two sweeps is two points, and kept results take no part" {
    printf '1 device %s %s\n' 10 0 50 1 | simulated_points old
    printf '1 device %s %s\n' 10 0 60 1 | simulated_points new
    equal "$(verdicts)" "same slower"
    sed -i '1s/"cuda"}]/"cuda","kept":true}]/' new/plan.jsonl
    equal "$(verdicts)" "same only_old"
}

@test "comparing nothing is an error, not a pass" {
    printf '%s device %s\n' 1 10 2 skipped | simulated_points old
    printf '%s device %s\n' 3 10 2 skipped | simulated_points new
    run -2 gpusweep compare old new
    contains "$output" "no point has a time in both runs"
    run -2 gpusweep compare old new --where block=1 --where block=3
    contains "$output" "no point is in both runs"
    run -2 gpusweep compare old new --where memory=devise
    contains "$output" 'did you mean "device"?'
}

@test "shares match across cards, and the host's times are marked" {
    simulated_run old
    simulated_run new
    sed -i 's/4294967292/8589934584/' new/journal/*
    sed -i '1s/"cuda"/"cpu"/' new/plan.jsonl
    run -0 --separate-stderr gpusweep compare old new --where size=50% --format json
    equal "$(jq -c '.[0] | [.size, .ratio, .old_backend, .new_backend]' <<<"$output")" '[8589934584,1,"cuda","cpu"]'
    run -0 gpusweep compare old new
    contains "$output" "differs in backend: cuda -> cpu"
}

@test "users' text stays text, and their axes keep their names" {
    simulated_points old <<<$'1 =cmd|\e[2J 10'
    sed -i 's/"block"/"ratio"/' old/plan.jsonl
    cp -r old new
    sed -i 's/Simulated A/\\u001b[2J/' new/journal/*
    run -0 gpusweep compare old new --format csv
    contains "$output" ",'=cmd|"
    contains "$output" ",ratio_,"
    run -0 gpusweep compare old new --format markdown
    contains "$output" 'cmd\|'
    lacks "$output" $'\e'
}

@test "a file that is not ours, is cut short or is newer is refused on either side" {
    simulated_points a <<<"1 device 10"
    gpusweep collect a -o newer.h5
    head -c 20000 newer.h5 >short.h5
    "${PYTHON:-python3}" -c 'import h5py; h5py.File("newer.h5", "r+").attrs.update(format_version=99)'
    run -2 gpusweep compare a/plan.jsonl a
    contains "$output" "a/plan.jsonl is not an HDF5 file"
    run -2 gpusweep compare a short.h5
    contains "$output" "short.h5 is damaged or cut short"
    run -2 gpusweep compare a newer.h5
    contains "$output" "newer format 99"
}

@test "ratios, intervals and p-values agree with SciPy" {
    run -0 "${PYTHON:-python3}" "$BATS_TEST_DIRNAME/check_statistics.py"
    equal "${lines[-1]}" agrees
}

# printed DIR MEMBERS [SETTINGS]: runs a program that prints the file DIR.txt, after a time of 1 s.
printed() {
    cp "$1.txt" now.txt
    echo "measure = { warmup = 0; samples = 2; }; ${3:-}
          sweeps = ( { command = [ \"sh\", \"-c\", \"echo t 1 >&2; cat now.txt\" ]; $2 } );" >"$1.cfg"
    gpusweep run "$1.cfg" --local -o "$1" >/dev/null 2>&1
}

# captures NAME:BETTER...
captures() {
    local each
    printf 'time_from = "t"; capture = { t = "t (.*)"; '
    for each; do
        printf '%s = { match = "%s (.*)"; %s }; ' "${each%:*}" "${each%:*}" "$([[ $each != *:* ]] || echo "better = \"${each#*:}\";")"
    done
    echo '};'
}

by_value() {
    gpusweep compare old new --format json "$@" 2>/dev/null | jq -r 'map("\(.value):\(.verdict)") | join(" ")'
}

@test "a captured time against a wall time is named, and two captured times are not" {
    local capture='capture = { t = "t (.*)"; };' note='for 1 point, one run has a captured time and the other the wall time'
    touch wall.txt ms.txt min.txt
    printed wall "$capture"
    printed ms "$capture time_from = \"t\"; time_unit = \"ms\";"
    printed min "$capture time_from = \"t\"; time_unit = \"min\";"
    contains "$(gpusweep compare wall ms)" "$note"
    contains "$(gpusweep compare min wall)" "$note"
    run -0 gpusweep compare min ms
    lacks "$output" "wall time"
    run -0 gpusweep compare wall wall
    lacks "$output" "wall time"
}

@test "captures are judged in their own direction, and the others are named" {
    printf '%s %s\n' rate 900 steps 900 errors 0 gain -4 norm 1 bound 1 seed 1 >old.txt
    printf '%s %s\n' rate 90 steps 90 errors 3 gain 2 norm nan bound inf seed 9 >new.txt
    # The old run is from before the config said which way is better.
    printed old "$(captures rate steps errors gain norm bound seed)"
    printed new "$(captures rate:higher steps:lower errors:lower gain:higher norm:lower bound:lower seed)"
    equal "$(by_value)" "time_median:same rate:worse steps:better errors:worse gain:better norm:lost bound:lost"
    equal "$(gpusweep compare old new --format json | jq -c '.[1] | [.old_time, .old_value, .new_value, .ratio]')" "[1,900,90,0.1]"
    run -1 gpusweep compare old new --changes
    contains "$output" "not judged: seed (no \`better\`"
    contains "$output" "4 regressions in 7 values of 1 point"
    lacks "$output" time_median

    run -0 gpusweep compare old new --value steps,gain
    contains "$output" "not judged: rate, errors, norm, bound, seed (left out"
    equal "$(by_value --value min:seed --value min:rate)" "seed:worse rate:better"
    equal "$(by_value --derive 'each=rate/seed' --value max:each)" "each:worse"
    run -2 gpusweep compare old new --value seed
    contains "$output" "min:seed or max:seed"
    run -2 gpusweep compare old new --value steps,bandwidth
    contains "$output" "was not compared"
    equal "$(gpusweep compare old old --format json 2>/dev/null | jq length)" 1
}

@test "a capture that is constant within a run needs repeats to show a small change, and units must agree" {
    echo "steps 100" >old.txt
    echo "steps 110" >new.txt
    for side in old new; do printed $side "$(captures steps:lower)"; done
    equal "$(by_value)" "time_median:same steps:unclear"
    for side in old new; do printed $side "$(captures steps:lower)" "repeats = 2;"; done
    equal "$(by_value)" "time_median:same steps:worse"
    rm -r old new
    for side in old new; do printed $side "$(captures steps:lower | sed "s/better/units = \"$side\"; &/")"; done
    run -0 gpusweep compare old new
    contains "$output" "not judged: steps (the runs have different units)"
}

@test "a time of zero is a time" {
    printf '%s device %s\n' 1 0 2 5 3 0 | simulated_points old
    printf '%s device %s\n' 1 5 2 0 3 0 | simulated_points new
    equal "$(verdicts)" "slower faster same"
    run -0 gpusweep compare old new --where block=3
}

@test "a median that moves between two peaks of the samples is no change, but peaks that move are" {
    for side in old new; do printf '%s device %s\n' 1 10 2 20 | simulated_points $side; done
    many() { printf "$1,%.0s" {1..40} && printf "$2,%.0s" {1..7} && echo "$2"; }
    sed -i "s/\[0.0[12]]/[$(many 1 3)]/g" old/journal/*
    sed -i "s/\[0.01]/[$(many 3 1)]/g; s/\[0.02]/[$(many 1.2 3.6)]/g" new/journal/*
    equal "$(verdicts)" "unclear slower"
}

@test "--match axes pairs two builds, and their rows by key" {
    local rows='rows = { format = "csv"; key = "f"; values = { rate = { better = "higher"; }; }; };'
    mkdir gcc clang
    # shellcheck disable=SC2016
    printf '#!/bin/sh\necho t 1 >&2; echo f,rate; echo copy,$((100 * $1)); echo add,7\n' >gcc/p
    printf '#!/bin/sh\necho t 1 >&2; echo f,rate; echo add,7; echo copy,100\n' >clang/p
    chmod +x gcc/p clang/p
    sweep() { echo "{ command = [ \"$1/p\", \"{k}\" ]; axes = { k = [ 1, 3 ]; }; $rows $(captures) }"; }
    measure() {
        echo "measure = { warmup = 0; samples = 2; }; sweeps = ( $2 );" >a.cfg
        gpusweep run a.cfg --local -o "$1" >/dev/null
    }
    measure old "$(sweep gcc)"
    measure new "$(sweep clang)"
    measure both "$(sweep gcc), $(sweep clang)"
    run -2 gpusweep compare old new
    contains "$output" "give --match axes"
    run -1 --separate-stderr gpusweep compare old new --match axes --value rate --format json
    equal "$(jq -r 'map("\(.k):\(.f):\(.verdict)") | sort | join(" ")' <<<"$output")" \
        "1:add:same 1:copy:same 3:add:same 3:copy:worse"
    run -2 gpusweep compare old both --match axes
    contains "$output" "--match axes is ambiguous: in both"
    run -0 gpusweep compare old both --match axes --where sweep=0
}
