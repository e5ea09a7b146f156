# `make check-cuda12` compiles the cuda runner with conda-forge's CUDA 12, for the oldest card that we
# support. It first fetches that toolkit into .deps/.

CUDA12 := $(CURDIR)/.deps/cuda-12

.deps/cuda-12/bin/nvcc:
	$(if $(CONDA),,$(error fetching CUDA 12 needs micromamba, mamba or conda on PATH))
	$(CONDA) create -q -y -p '$(CUDA12)' --override-channels -c conda-forge \
		cuda-nvcc-tools=12.4 cuda-nvcc-impl=12.4 cuda-cudart-static=12.4 cuda-cccl=12.4

.PHONY: check-cuda12
check-cuda12: .deps/cuda-12/bin/nvcc
	$(MAKE) --no-print-directory $(BUILD)/cuda-12/libexec/gpusweep/runner-cuda BUILD=$(BUILD)/cuda-12 \
		NVCC='$(CUDA12)/bin/nvcc' CUDA_ARCH=70 WERROR=1 CFLAGS=-O0 NVCCFLAGS=-O0
