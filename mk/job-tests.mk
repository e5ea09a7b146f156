# A runner whose device can be made to break, for the supervisor's tests.

$(OBJ)/tests/job/%.o: tests/job/%.c
	@mkdir -p $(@D)
	$(compile_runner_c)

test-programs: $(BUILD)/test/runner-breakable-cpu
$(BUILD)/test/runner-breakable-cpu: $(OBJ)/tests/job/breakable.o $(RUNNER) $(CPU_BACKEND) $(CPU_EXPERIMENTS) \
		$(call cpu_objects_of,$(TEST_EXPERIMENTS))
	@mkdir -p $(@D)
	$(link_runner) -Wl,--wrap=session_probe,--wrap=session_measure

# It also runs whole sweeps.
test-gpu: all
