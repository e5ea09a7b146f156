# `make` builds into build/ and installs nothing. `make run`, `make test` and `make lint` first fetch
# what is missing. docs/install.md lists the variables.

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
VERSION := $(shell cat VERSION)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all driver runners data test-programs clean

include mk/toolchain.mk
include mk/driver.mk
-include mk/runner.mk

all: driver runners data

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
