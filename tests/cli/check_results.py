"""Opens the results of `simulated_run` (simulated.bash) as users do, and checks what they would see."""

import statistics
import sys

import h5py
import numpy as np
import xarray

NAN = float("nan")
TIMES = [0.003, 0.001, 0.002, 0.006, 0.005, 0.004]


def check_h5py(path):
    with h5py.File(path) as file:
        assert file.attrs["format_version"] == 1
        assert file.attrs["config"] == "# simulated é\n"
        assert file.attrs["gpusweep_version"] and file.attrs["created"].endswith("Z")
        for group, scale in {"points": "point", "samples": "sample", "jobs": "attempt"}.items():
            for name, column in file[group].items():
                assert column.shape == file[group][scale].shape, name
                if name != scale:
                    assert column.dims[0].keys() == [scale], name
                    assert "units" in column.attrs and column.attrs["role"] in ("axis", "result"), name

        points = file["points"]
        assert list(points)[:6] == ["point", "point_id", "repeat", "experiment", "backend", "size"]
        axes = [name for name, column in points.items() if column.attrs.get("role") == "axis"]
        assert axes == ["size", "n", "memory", "block", "step"]
        size, fill = points["size"], points["size"].attrs["_FillValue"]
        assert size.dtype == np.int64 and size.attrs["units"] == "bytes"
        assert list(size) == [1048572, 4294967292, 12884901888, 1048576, fill, fill, fill, fill]
        assert h5py.check_string_dtype(points["reason"].dtype) == ("utf-8", None)
        assert list(points["tag"].asstr()) == [""] * 5 + ["=1+1", "007", ""]


def check_xarray(path):
    points, samples, jobs = (
        xarray.open_dataset(path, group=group) for group in ("points", "samples", "jobs")
    )
    assert dict(points.sizes) == {"point": 8}
    assert " ".join(points.status.values) == "ok ok skipped failed missing ok ok timeout"
    assert list(points.backend.values) == ["cuda"] * 5 + [""] * 3
    assert list(points.size_requested.values[:3]) == ["1MiB", "50%", "150%"]
    np.testing.assert_array_equal(points.block, [8] * 5 + [NAN] * 3)
    np.testing.assert_array_equal(points.size_share[:5], [NAN, 0.49999, 1.5, NAN, 0.5])
    np.testing.assert_array_equal(points.verified[:5], [1, 1, NAN, 0, NAN])
    np.testing.assert_array_equal(points.rate[4:], [NAN, 1.5, 3, NAN])
    np.testing.assert_allclose(points.time_median, [0.0035, 1.5, NAN, NAN, NAN, 0.25, 0.5, NAN])
    assert points.time_median.units == "s" and points.faults.units == "pages"

    first = points.isel(point=0)
    expected = {
        "time_mean": statistics.mean(TIMES),
        "time_stddev": statistics.stdev(TIMES),
        "time_min": 0.001,
        "time_max": 0.006,
        "time_ci_low": 0.001,
        "time_ci_high": 0.006,
        "upload_median": NAN,
        "kernel_median": 0.001,
        "bandwidth": 2,
        "gflops": 0.1,
        "kernel_bandwidth": 7,
        "kernel_gflops": 0.35,
        "faults": 12,
    }
    for name, value in expected.items():
        np.testing.assert_allclose(first[name], value, err_msg=name)

    starts, ends = points.sample_start.values, (points.sample_start + points.sample_count).values
    raw = [list(samples.time.values[starts[row] : ends[row]]) for row in range(8)]
    assert raw == [TIMES, [2, 1], [], [], [], [0.25], [0.5], []]

    job = jobs.isel(attempt=int(first.job_row))
    assert (job.job, job.node, job.modules, job.gpu_memory) == ("7_0", "node1", "cuda/12", 2**33)
    assert job.end - job.start == np.timedelta64(2, "s")


check_h5py(sys.argv[1])
check_xarray(sys.argv[1])
