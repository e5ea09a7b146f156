# Tests and benchmarks of the measuring itself.

.PHONY: bench-timing
ifeq ($(NVCC),)
bench-timing:
	@echo 'make $@ needs nvcc: put it on the PATH, or set NVCC or CUDA_HOME' >&2; exit 2
else
# As test_cuda, with doubles of the libraries that the back end loads.
LIBRARY_DOUBLES := $(call objects_of,tests/runner/test_instruments.c tests/runner/fake_libraries.c)
$(LIBRARY_DOUBLES): RUNNER_CPPFLAGS += $(CUDA_CPPFLAGS)
$(LIBRARY_DOUBLES): $(OBJ)/cuda.setting
test-programs: $(BUILD)/unit/test_instruments
$(BUILD)/unit/test_instruments: $(LIBRARY_DOUBLES) $(OBJ)/tests/runner/fake_cuda.o $(MEASURING) $(CUDA_HOST_SIDE) \
		$(MANAGED_ON) $(call cpu_objects_of,kernels/experiments/vector_add.cu)
	@mkdir -p $(@D)
	$(link_runner) -Wl,--wrap=policy_apply_environment,--wrap=dlopen,--wrap=dlsym $(CMOCKA_LIBS)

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
