# Test programs built from the runner's parts, and the targets that need a GPU.

.PHONY: test-gpu bench-gpu bench-known gpu-programs
TEST_EXPERIMENTS := $(wildcard tests/runner/*.cu)

$(OBJ)/tests/runner/%.o: tests/runner/%.c
	@mkdir -p $(@D)
	$(compile_runner_c) $(CMOCKA_CFLAGS)

test-programs: $(BUILD)/test/runner-planted-cpu $(BUILD)/unit/test_runner
$(BUILD)/test/runner-planted-cpu: $(RUNNER) $(CPU_BACKEND) $(CPU_EXPERIMENTS) $(call cpu_objects_of,$(TEST_EXPERIMENTS))
	@mkdir -p $(@D)
	$(link_runner)

$(BUILD)/unit/test_runner: $(OBJ)/tests/runner/test_runner.o $(MEASURING) $(CPU_BACKEND) $(CPU_EXPERIMENTS)
	@mkdir -p $(@D)
	$(link_runner) $(CMOCKA_LIBS)

ifeq ($(NVCC),)
test-gpu bench-gpu bench-known gpu-programs:
	@echo 'make $@ needs nvcc: put it on the PATH, or set NVCC or CUDA_HOME' >&2; exit 2
else
# The cuda back end over a double of the CUDA runtime, with the host's kernels. It links no part of CUDA.
CUDA_DOUBLE := $(call objects_of,tests/runner/test_cuda.c tests/runner/fake_cuda.c)
test-programs: $(BUILD)/unit/test_cuda
$(BUILD)/unit/test_cuda: $(CUDA_DOUBLE) $(MEASURING) $(CUDA_HOST_SIDE) $(MANAGED_ON) $(CPU_EXPERIMENTS)
	@mkdir -p $(@D)
	$(link_runner) -Wl,--wrap=policy_apply_environment $(CMOCKA_LIBS)

STAND_IN := $(OBJ)/tests/gpu/stand_in.o $(OBJ)/tests/gpu/managed.o
$(CUDA_DOUBLE) $(STAND_IN): RUNNER_CPPFLAGS += $(CUDA_CPPFLAGS)
$(CUDA_DOUBLE) $(STAND_IN): $(OBJ)/cuda.setting

$(OBJ)/tests/gpu/stand_in.o: tests/gpu/stand_in.c
	@mkdir -p $(@D)
	$(compile_runner_c)

$(OBJ)/tests/gpu/managed.o: kernels/backends/cuda/managed.c
	@mkdir -p $(@D)
	$(compile_runner_c) -include tests/gpu/stand_in.h

# None of these holds a managed call.
CUDA_TEST_RUNNERS := $(patsubst %,$(BUILD)/test/runner-%-cuda,unmanaged planted stand-in bench)
PLANTED_CUDA := $(CUDA_RUNNER) $(call cuda_objects_of,$(TEST_EXPERIMENTS))
$(BUILD)/test/runner-unmanaged-cuda: $(CUDA_RUNNER) $(MANAGED_OFF)
$(BUILD)/test/runner-planted-cuda: $(PLANTED_CUDA) $(MANAGED_OFF)
$(BUILD)/test/runner-bench-cuda: $(CUDA_RUNNER) $(MANAGED_OFF) $(call cuda_objects_of,tests/bench/kernels_yardsticks.cu)
$(BUILD)/test/runner-stand-in-cuda: $(PLANTED_CUDA) $(STAND_IN)
$(BUILD)/test/runner-stand-in-cuda: WRAPS := -Wl,--wrap=policy_apply_environment,--wrap=session_measure
$(CUDA_TEST_RUNNERS):
	@mkdir -p $(@D)
	$(link_cuda_runner) $(WRAPS)

# Compiled wherever there is an nvcc, so that they keep building on machines with no GPU.
test-programs: $(if $(SANITIZE),,gpu-programs)
gpu-programs: $(LIBEXEC)/runner-cuda $(CUDA_TEST_RUNNERS)

test-gpu: gpu-programs
	@GPUSWEEP_BUILD=$(abspath $(BUILD)) tests/gpu/run

bench-gpu: $(BUILD)/test/runner-bench-cuda
	@tests/bench/kernels $<

bench-known: $(LIBEXEC)/runner-cuda
	@tests/bench/known-answers $<
endif
