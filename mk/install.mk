# The installed tree finds its own files from where the driver is, so it can be moved.

PREFIX ?= /usr/local
.PHONY: install dist

# Through the environment, so that no path is read as shell code.
install: export TARGET = $(DESTDIR)$(PREFIX)
install: all
	@scripts/install $(BUILD) "$$TARGET"

DIST := gpusweep-$(VERSION)
DIST_PARTS := $(wildcard .ci .clang-format .clang-tidy .gitignore Makefile README.md VERSION ruff.toml \
	analysis configs docs examples harness jobs kernels mk packaging scripts tests)

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(DIST).tar.gz --transform 's,^,$(DIST)/,S' --sort=name --owner=0 --group=0 \
		--exclude=__pycache__ $(DIST_PARTS)
