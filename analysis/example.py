"""Loads a results file with xarray and pandas: python analysis/example.py runs/NAME/results.h5

Prints each experiment's fastest point, with its raw samples. It needs xarray, h5netcdf and h5py.
"""

import sys

import pandas
import xarray


def load(path: str, group: str) -> pandas.DataFrame:
    """One of the file's tables, such as points, samples or jobs."""
    with xarray.open_dataset(path, group=group) as table:
        return table.to_dataframe()


def axes_of(path: str) -> list[str]:
    with xarray.open_dataset(path, group="points") as points:
        return [str(name) for name, column in points.items() if column.attrs.get("role") == "axis"]


def main(path: str) -> None:
    points, samples, axes = load(path, "points"), load(path, "samples"), axes_of(path)
    timed = points[points["status"] == "ok"]
    print(f"{len(timed)} of {len(points)} points are ok")
    for _, point in timed.sort_values("time_median").drop_duplicates("experiment").iterrows():
        settings = [
            f"{axis}={point[axis]}" for axis in axes if pandas.notna(point[axis]) and point[axis] != ""
        ]
        first = point["sample_start"]
        times = samples["time"].iloc[first : first + point["sample_count"]]
        print(f"{point['experiment']} ({point['backend'] or 'command'}) is fastest at", *settings)
        print(f"  median {times.median():.3g} s of", times.tolist())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
