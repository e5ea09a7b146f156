# Tests and benchmarks of the measuring itself.

.PHONY: bench-timing
ifeq ($(NVCC),)
bench-timing:
	@echo 'make $@ needs nvcc: put it on the PATH, or set NVCC or CUDA_HOME' >&2; exit 2
else
# The cuda runner, with CUPTI's own kernel records beside each result.
WITNESS := $(BUILD)/test/runner-witness-cuda
$(OBJ)/tests/bench/timing_witness.o: tests/bench/timing_witness.c
	@mkdir -p $(@D)
	$(compile_runner_c)

gpu-programs: $(WITNESS)
$(WITNESS): $(CUDA_RUNNER) $(MANAGED_OFF) $(OBJ)/tests/bench/timing_witness.o
	@mkdir -p $(@D)
	$(link_cuda_runner) -Wl,--wrap=session_measure

bench-timing: $(BUILD)/test/runner-unmanaged-cuda $(WITNESS) all
	@tests/bench/timing $(BUILD)
endif
