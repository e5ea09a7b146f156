# The driver, the files it reads at run time, and its unit tests.

DRIVER := $(BUILD)/bin/gpusweep
DRIVER_CPPFLAGS := $(COMMON_CPPFLAGS) -Ianalysis $(call package_cflags,libconfig) $(call package_cflags,hdf5)
DRIVER_LIBS := $(call package_libs,libconfig,config) -lhdf5_hl $(call package_libs,hdf5,hdf5) $(COMMON_LIBS)

DRIVER_LIBRARY := $(OBJ)/libdriver.a
$(DRIVER_LIBRARY): $(call objects_of,$(wildcard $(foreach part,cmd launch results sweep ui,harness/$(part)/*.c)))
$(DRIVER_LIBRARY): $(call objects_of,$(wildcard analysis/*/*.c))

# Says which packages are missing, in place of a compiler's complaint about a header.
$(OBJ)/prerequisites:
	@CC='$(CC)' CXX='$(CXX)' CPPFLAGS='$(CPPFLAGS)' scripts/get-deps --check build
	@mkdir -p $(@D) && touch $@

$(OBJ)/harness/%.o: harness/%.c VERSION | $(OBJ)/prerequisites
	@mkdir -p $(@D)
	$(CC) $(DRIVER_CPPFLAGS) $(CPPFLAGS) $(COMMON_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(OBJ)/analysis/%.o: analysis/%.c | $(OBJ)/prerequisites
	@mkdir -p $(@D)
	$(CC) $(DRIVER_CPPFLAGS) $(CPPFLAGS) $(COMMON_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

driver: $(DRIVER)
$(DRIVER): $(OBJ)/harness/main.o $(DRIVER_LIBRARY) $(COMMON_LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(SANITIZERS) $(LDFLAGS) $^ $(DRIVER_LIBS) -o $@

DATA := $(patsubst jobs/%,$(BUILD)/share/gpusweep/%,$(wildcard jobs/*.in jobs/sites/*.cfg))
data: $(DATA)
$(BUILD)/share/gpusweep/%: jobs/%
	@mkdir -p $(@D)
	cp $< $@

# The configs that commands read, where `make install` puts them too.
data: $(addprefix $(BUILD)/share/gpusweep/,$(wildcard configs/*/*))
$(BUILD)/share/gpusweep/configs/%: configs/%
	@mkdir -p $(@D)
	cp $< $@

data: $(BUILD)/share/gpusweep/report.css $(BUILD)/share/gpusweep/report.js
$(BUILD)/share/gpusweep/report.%: analysis/report/report.%
	@mkdir -p $(@D)
	cp $< $@

data: $(BUILD)/share/gpusweep/health.css
$(BUILD)/share/gpusweep/health.css: analysis/health/health.css
	@mkdir -p $(@D)
	cp $< $@

# Every program in $(BUILD)/unit is run by `make test`. Sources there without the test_ prefix are shared.
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))
UNIT_LIBRARY := $(OBJ)/libunit.a
$(UNIT_LIBRARY): $(call objects_of,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))

$(OBJ)/tests/unit/%.o: tests/unit/%.c
	@mkdir -p $(@D)
	$(CC) $(DRIVER_CPPFLAGS) $(CMOCKA_CFLAGS) $(CPPFLAGS) $(COMMON_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

test-programs: $(UNIT_TESTS)
$(UNIT_TESTS): $(BUILD)/unit/%: $(OBJ)/tests/unit/%.o $(UNIT_LIBRARY) $(DRIVER_LIBRARY) $(COMMON_LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(SANITIZERS) $(LDFLAGS) $^ $(CMOCKA_LIBS) $(DRIVER_LIBS) -o $@
