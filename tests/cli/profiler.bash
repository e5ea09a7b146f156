# stand_in_profiler TOOL FOLDER: notes its arguments and the CUDA module as its report, and runs the runner.
stand_in_profiler() {
    mkdir -p "$2"
    cat >"$2/$1" <<'SCRIPT'
#!/bin/bash
"${@: -3}" && echo "$* module=${CUDA_MODULE-} job=${SLURM_JOB_ID-}" >"report.${0##*/}-rep"
SCRIPT
    chmod +x "$2/$1"
}
