# `make` builds into build/ and installs nothing. `make run`, `make test` and `make lint` first fetch
# what is missing. docs/install.md lists the targets and variables.

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
VERSION := $(shell cat VERSION)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all driver runners data test-programs run test clean

include mk/toolchain.mk
include mk/driver.mk
include mk/runner.mk
include mk/managed-globals.mk
include mk/own-kernels.mk
include mk/measuring.mk
include mk/job-tests.mk
include mk/health.mk
include mk/bench.mk
include mk/fuzz.mk
include mk/libconfig17.mk
include mk/cuda12.mk
include mk/lint.mk
include mk/install.mk

all: driver runners data

# These start make again, so that it finds what has just been fetched.
AGAIN = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell n=$$(nproc); echo $$((n < 8 ? n : 8))))

run:
	@scripts/get-deps build
	@echo "building in $(BUILD)/" >&2
	@$(MAKE) $(AGAIN) -s all
	@$(DRIVER) run configs/quickstart.cfg

test:
	@scripts/get-deps build test
	@echo "building in $(BUILD)/" >&2
	@$(MAKE) $(AGAIN) -s all test-programs
	@$(MAKE) $(AGAIN) -s test-programs BUILD=$(BUILD)/sanitized SANITIZE=1 NVCC=
	@tests/run $(BUILD)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
