#!/usr/bin/env bats
# An installed tree, with the source gone, used by an ordinary user.
# shellcheck disable=SC2016 # scripts are quoted on purpose
load cluster

install_and_use() { # SOURCE
    local place=$CLUSTER/$BATS_TEST_NUMBER as_user=()
    if [[ -d $ROOT/.deps/env ]]; then mkdir "$1/.deps" && cp -a "$ROOT/.deps/env" "$1/.deps"; fi
    make -s -C "$1" install NVCC= CFLAGS=-O0 CXXFLAGS=-O0 DESTDIR="$place/stage" PREFIX=/opt/gpusweep
    rm -rf "$1"
    mv "$place/stage/opt/gpusweep" "$place/moved"
    mkdir -m 777 "$place/home"
    [[ $(id -u) != 0 ]] || as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
    cd "$place/home" || return
    PATH=${PATH//"$BUILD/bin:"/} HOME=$PWD MODULEPATH=$MODULEPATH:$place/moved/share/modulefiles "${as_user[@]}" bash -c '
        . ../moved/share/gpusweep/modules.sh.in
        ! command -v gpusweep && module load gpusweep && gpusweep init &&
            gpusweep run --backend cpu --set size=3KiB --set measure.samples=2'
    equal "$(query runs/* '[length, all(.status == "ok" and .job != null)]')" '[4,true]'
    [[ $(stat -c %u runs/*/journal/*) != 0 ]]
    contains "$(cat ../moved/share/man/man1/gpusweep.1)" '.B \-\-retry\-failed'
    completed=$(bash -c '. ../moved/share/bash-completion/completions/gpusweep
        try() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) && _gpusweep && echo "${COMPREPLY[*]}"; }
        try gpusweep sta; try gpusweep run --det; try gpusweep list vector; try gpusweep run --backend cu
        try gpusweep figures two')
    equal "$(xargs <<<"$completed")" "status --detach vector_add cuda two-streams"
}

@test "from the make dist tarball" {
    make -s -C "$ROOT" dist BUILD="$PWD/dist"
    tar -xzf dist/gpusweep-*.tar.gz
    install_and_use gpusweep-*
}

@test "from a git clone" {
    [[ -e $ROOT/.git ]] || skip "this is not a git checkout"
    git clone -q "$ROOT" clone
    install_and_use clone
}
