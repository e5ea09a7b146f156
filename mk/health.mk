# Runners for the tests of `gpusweep health`, and its benchmarks.

.PHONY: bench-fleet bench-health

$(OBJ)/tests/health/%.o: tests/health/%.c
	@mkdir -p $(@D)
	$(compile_runner_c)

SCRIPTED := $(BUILD)/test/runner-scripted
test-programs: $(SCRIPTED)
$(SCRIPTED): $(OBJ)/tests/health/scripted.o $(RUNNER) $(OBJ)/kernels/backends/cpu/instruments.o $(CPU_EXPERIMENTS)
	@mkdir -p $(@D)
	$(link_runner) -Wl,--wrap=sighting_report,--wrap=session_open,--wrap=session_probe,--wrap=session_device,--wrap=session_measure

bench-fleet: all $(SCRIPTED)
	@$(PYTHON) tests/health/fleets.py $(BUILD) time

bench-health: all
	@tests/bench/health $(BUILD)

ifneq ($(NVCC),)
$(OBJ)/tests/health/bit_flip.o: RUNNER_CPPFLAGS += $(CUDA_CPPFLAGS)
$(OBJ)/tests/health/bit_flip.o: $(OBJ)/cuda.setting
gpu-programs: $(BUILD)/test/runner-bit-flip-cuda
$(BUILD)/test/runner-bit-flip-cuda: $(CUDA_RUNNER) $(MANAGED_OFF) $(OBJ)/tests/health/bit_flip.o
	@mkdir -p $(@D)
	$(link_cuda_runner) -Wl,--wrap=cudaMalloc,--wrap=cudaStreamSynchronize
endif
