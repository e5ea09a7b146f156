# Loaded by every .bats file. Each test starts in an empty folder, out of reach of any real cluster.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${GPUSWEEP_BUILD:-$ROOT/build}
PATH=$BUILD/bin:$PATH

isolate() {
    local name
    for name in $(compgen -e); do
        case $name in
        SLURM_ROOT) ;;
        SLURM_* | SBATCH_* | SQUEUE_* | SRUN_*) unset "$name" ;;
        esac
    done
    export SLURM_CONF=/nonexistent/slurm.conf
}

setup() {
    isolate
    cd "$BATS_TEST_TMPDIR" || return
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || { printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2 && return 1; }
}

# lacks TEXT PART
lacks() {
    [[ $1 != *"$2"* ]] || { printf 'did not expect: %s\nin: %s\n' "$2" "$1" >&2 && return 1; }
}

# equal ACTUAL EXPECTED
equal() {
    [[ $1 == "$2" ]] || { printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2 && return 1; }
}

# query RESULTS FILTER: jq over the rows.
query() {
    gpusweep show "$1" --format json | jq -rc "$2"
}
