/* The cuda back end over a double of the runtime: which calls each memory mode makes, and in what order. */
#include "cuda_session.h"

TEST(device_mode_holds_the_stream_only_once_warm)
{
    request.measure = (struct measure){.warmup = 1, .samples = 2};
    assert_ok("'n': 10");
    assert_calls(
        "fill kernel poison hold broken_hold copy",
        "fill device0 s0; fill device1 s0; kernel device0 s0; poison device2; hold s0; kernel device0 s0; "
        "hold s0; kernel device0 s0; copy device2>pinned1 40 s0");
    assert_float_equal(samples.series[SERIES_TIME][0], 1e-3, 1e-9);
    assert_ok("'n': 10, 'launches': 1000");
    assert_calls("hold", "");
}

TEST(the_next_point_reuses_buffers_and_inputs_but_not_the_answer)
{
    assert_ok("'n': 10, 'block': 8");
    assert_ok("'n': 10, 'block': 16");
    assert_calls("allocate_device allocate_pinned fill poison", "poison device2");
    assert_ok("'n': 10, 'type': 'i32'");
    assert_calls("allocate_device fill", "fill device0 s0; fill device1 s0");
    assert_ok("'n': 11, 'memory': 'mapped'");
    assert_calls("free_device allocate_pinned", "free_device 0; free_device 1; free_device 2; "
                                                "allocate_pinned 44; allocate_pinned 44; allocate_pinned 44");
}

TEST(copy_modes_take_over_larger_host_arrays_and_other_modes_do_not)
{
    assert_ok("'n': 100, 'memory': 'pinned'");
    assert_ok("'n': 10, 'memory': 'pinned'");
    assert_calls("allocate_pinned", "");
    assert_ok("'n': 10, 'memory': 'mapped'");
    assert_calls("allocate_pinned", "allocate_pinned 40; allocate_pinned 40; allocate_pinned 40");
    assert_ok("'n': 5, 'memory': 'pinned', 'type': 'i32'");
    assert_calls("allocate_pinned", "");
    assert_ok("'n': 6, 'memory': 'pinned', 'type': 'i32'");
    assert_calls("allocate_pinned", "allocate_pinned 24; allocate_pinned 24; allocate_pinned 24");
}

static int launches_made(void)
{
    int count = 0;
    for (size_t i = 0; i < fake.log.count; i++)
        count += starts_with(fake.log.items[i], "kernel ");
    return count;
}

TEST(arrays_that_were_just_copied_warm_up_with_a_chunk_a_stream)
{
    request.measure = (struct measure){.warmup = 1, .samples = 1};
    assert_ok("'n': 10, 'chunk': 1, 'memory': 'mapped'");
    assert_ok("'n': 10, 'chunk': 1, 'memory': 'pinned'");
    assert_int_equal(launches_made(), 10 + 10);
    assert_ok("'n': 10, 'chunk': 1, 'memory': 'pinned', 'streams': 3");
    assert_int_equal(launches_made(), 3 + 10);
    assert_ok("'n': 10, 'chunk': 1, 'memory': 'pinned', 'streams': 2");
    assert_int_equal(launches_made(), 1 + 10);
    request.measure.warmup = 2;
    assert_ok("'n': 10, 'chunk': 1, 'memory': 'pinned'");
    assert_int_equal(launches_made(), 1 + 10 + 10);
    assert_ok("'n': 10, 'chunk': 1, 'memory': 'pageable'");
    assert_int_equal(launches_made(), 10 + 10 + 10);
}

TEST(the_trace_takes_a_sample_only_for_what_a_timed_one_hides)
{
    request.measure = (struct measure){.samples = 1, .trace = true};
    assert_ok("'n': 10, 'chunk': 5, 'memory': 'pinned'");
    assert_int_equal(launches_made(), 2);
    assert_int_equal(result.span_count, 2 * 3);
    assert_ok("'n': 10, 'launches': 3, 'memory': 'pinned'");
    assert_int_equal(launches_made(), 3 + 3);
    assert_int_equal(result.launch_count, 3);
}

TEST(depth_first_finishes_each_chunk_and_reuses_the_ring)
{
    assert_ok("'n': 10, 'memory': 'pinned', 'streams': 2, 'chunk': 4");
    assert_calls("allocate_device poison", "allocate_device 32; allocate_device 32; allocate_device 32; "
                                           "poison device0; poison device1; poison pinned3; poison device2");
    assert_calls("copy kernel hold",
                 "copy pinned1>device0 16 s0; copy pinned2>device1 16 s0; kernel device0 s0; "
                 "copy device2>pinned3 16 s0; "
                 "copy pinned1+16>device0+16 16 s1; copy pinned2+16>device1+16 16 s1; kernel device0+16 s1; "
                 "copy device2+16>pinned3+16 16 s1; "
                 "copy pinned1+32>device0 8 s0; copy pinned2+32>device1 8 s0; kernel device0 s0; "
                 "copy device2>pinned3+32 8 s0");
    assert_float_equal(samples.series[SERIES_UPLOAD][0], 3e-3, 1e-9);
}

TEST(breadth_first_issues_each_step_for_all_streams)
{
    assert_ok("'n': 8, 'memory': 'pageable', 'streams': 2, 'order': 'breadth'");
    assert_calls("copy kernel", "copy pageable>device0 16 s0; copy pageable>device1 16 s0; "
                                "copy pageable>device0+16 16 s1; copy pageable>device1+16 16 s1; "
                                "kernel device0 s0; kernel device0+16 s1; "
                                "copy device2>pageable 16 s0; copy device2+16>pageable 16 s1");
}

TEST(other_streams_wait_for_a_whole_input)
{
    real = registered_experiment("matmul", NULL);
    request.experiment = "multiply";
    assert_ok("'n': 2, 'memory': 'pinned', 'streams': 2");
    assert_contains(fake_calls("copy record wait"), "copy pinned2>device1 16 s0; record s0; wait s1 latest");
}

TEST(mapped_memory_is_never_copied)
{
    assert_ok("'n': 10, 'memory': 'mapped'");
    assert_calls("allocate_device allocate_managed copy kernel", "kernel pinned1 s0");
}

#define MANAGED_CALLS "allocate_managed free_managed prefetch advise fill kernel fused copy hold"

TEST(every_managed_sample_starts_from_new_pages)
{
    request.measure = (struct measure){.warmup = 1, .samples = 2};
    assert_ok("'n': 10, 'memory': 'managed'");
#define SAMPLE NEW_ARRAYS "kernel managed0 s0; " FREED
    assert_calls(MANAGED_CALLS, SAMPLE "; " SAMPLE "; " SAMPLE);
    assert_true(samples.series[SERIES_DOWNLOAD][0] >= 0);
}

TEST(init_device_is_timed_apart_and_fused_is_the_first_launch)
{
    assert_ok("'n': 10, 'memory': 'managed', 'init': 'device'");
    assert_calls(MANAGED_CALLS " poison",
                 NEW_ARRAYS "fill managed0 s0; fill managed1 s0; kernel managed0 s0; " FREED);
    assert_contains(fake_calls("fill sync kernel"), "fill managed1 s0; sync");
    assert_float_equal(samples.series[SERIES_INIT][0], 1e-3, 1e-9);
    assert_ok("'n': 10, 'memory': 'managed', 'init': 'fused', 'launches': 2");
    assert_calls(MANAGED_CALLS " poison", NEW_ARRAYS "fused managed0 s0; kernel managed0 s0; " FREED);
    assert_float_equal(samples.series[SERIES_FIRST][0], 1e-3, 1e-9);
    assert_float_equal(samples.series[SERIES_KERNEL][0], 2e-3, 1e-9);
}

TEST(prefetch_goes_chunk_by_chunk)
{
    assert_ok("'n': 10, 'memory': 'managed_prefetch', 'streams': 2");
    assert_calls(
        MANAGED_CALLS, NEW_ARRAYS
        "prefetch managed0>gpu 20 s0; prefetch managed1>gpu 20 s0; prefetch managed2>gpu 20 s0; "
        "kernel managed0 s0; prefetch managed2>host 20 s0; "
        "prefetch managed0+20>gpu 20 s1; prefetch managed1+20>gpu 20 s1; prefetch managed2+20>gpu 20 s1; "
        "kernel managed0+20 s1; prefetch managed2+20>host 20 s1; " FREED);
}

TEST(advice_comes_before_the_kernel)
{
#define ADVISED(how) "advise managed0 40 " how "; advise managed1 40 " how "; advise managed2 40 " how "; "
    assert_ok("'n': 10, 'memory': 'managed_advise'");
    assert_calls(MANAGED_CALLS, NEW_ARRAYS ADVISED("prefer gpu") "kernel managed0 s0; " FREED);
    assert_ok("'n': 10, 'memory': 'managed_advise', 'advice': 'preferred_host'");
    assert_calls("advise kernel", ADVISED("prefer host") "kernel managed0 s0");
    assert_ok("'n': 10, 'memory': 'managed_advise', 'advice': 'accessed_by'");
    assert_calls("advise kernel", ADVISED("accessed_by gpu") "kernel managed0 s0");
    assert_ok("'n': 10, 'memory': 'managed_advise', 'advice': 'read_mostly'");
    assert_calls("advise", "advise managed0 40 read_mostly gpu; advise managed1 40 read_mostly gpu");
}

TEST(ping_pong_attaches_each_new_buffer_and_prefetches_each_turn)
{
    request.experiment = "ping_pong";
    request.measure.samples = 2;
    assert_ok("'n': 5000, 'memory': 'managed', 'attach': 'stream', 'touched': 40");
    assert_calls("allocate_managed attach prefetch free_managed",
                 "allocate_managed 20000; attach managed0 s0; free_managed 0; allocate_managed 20000; attach "
                 "managed0 s0; free_managed 0");
    request.measure.samples = 1;
    assert_ok("'n': 10, 'memory': 'managed_prefetch', 'rounds': 2");
    assert_calls("attach prefetch", "prefetch managed0>gpu 40 s0; prefetch managed0>host 40 s0; prefetch "
                                    "managed0>gpu 40 s0; prefetch managed0>host 40 s0");
}

TEST(allocate_takes_and_frees_a_block_in_each_sample)
{
    request.experiment = "allocate";
    request.measure.samples = 2;
    assert_ok("'size': 4000, 'memory': 'managed', 'touch': 'device'");
    assert_calls("allocate_managed free_managed",
                 "allocate_managed 4000; free_managed 0; allocate_managed 4000; free_managed 0");
    assert_ok("'size': 4000, 'memory': 'device'");
    assert_calls("allocate_device free_device allocate_managed",
                 "allocate_device 4000; free_device 0; allocate_device 4000; free_device 0");
}

TEST(a_cold_cache_is_flushed_before_each_sample)
{
    request.measure = (struct measure){.samples = 2, .cold_cache = true};
    assert_ok("'n': 10");
    assert_calls("zero kernel", "zero device3; kernel device0 s0; zero device3; kernel device0 s0");
}

TEST(samples_wait_until_freed_memory_has_been_wiped)
{
    request.measure = (struct measure){.warmup = 1, .samples = 2};
    fake.wiping = 2;
    assert_ok("'n': 10");
    assert_calls("trial kernel", "kernel device0 s0; trial slow; trial slow; trial quick; trial quick; "
                                 "kernel device0 s0; kernel device0 s0");
    request.measure = (struct measure){.samples = 2};
    assert_ok("'n': 10, 'memory': 'managed'");
    assert_contains(fake_calls("free_managed trial kernel"),
                    FREED "; trial quick; trial quick; kernel managed0 s0");
}

TEST(uploads_that_stay_slow_are_waited_for_once)
{
    fake.wiping = 1000;
    assert_ok("'n': 10");
    /* A millisecond each, for as long as 2 GiB take at 100 GB/s. */
    assert_int_equal(1000 - fake.wiping, 22);
    assert_ok("'n': 20");
    assert_calls("trial", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(device_mode_holds_the_stream_only_once_warm),
        CASE(the_next_point_reuses_buffers_and_inputs_but_not_the_answer),
        CASE(copy_modes_take_over_larger_host_arrays_and_other_modes_do_not),
        CASE(arrays_that_were_just_copied_warm_up_with_a_chunk_a_stream),
        CASE(the_trace_takes_a_sample_only_for_what_a_timed_one_hides),
        CASE(depth_first_finishes_each_chunk_and_reuses_the_ring),
        CASE(breadth_first_issues_each_step_for_all_streams),
        CASE(other_streams_wait_for_a_whole_input),
        CASE(mapped_memory_is_never_copied),
        CASE(every_managed_sample_starts_from_new_pages),
        CASE(init_device_is_timed_apart_and_fused_is_the_first_launch),
        CASE(prefetch_goes_chunk_by_chunk),
        CASE(advice_comes_before_the_kernel),
        CASE(ping_pong_attaches_each_new_buffer_and_prefetches_each_turn),
        CASE(allocate_takes_and_frees_a_block_in_each_sample),
        CASE(a_cold_cache_is_flushed_before_each_sample),
        CASE(samples_wait_until_freed_memory_has_been_wiped),
        CASE(uploads_that_stay_slow_are_waited_for_once),
    };
    return cmocka_run_group_tests(tests, register_logged, NULL);
}
