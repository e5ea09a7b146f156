# Rates from the array of a runner's results.
def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
# The first point that has those axes, with the samples of every round of it.
def point($experiment; $axes):
    first(.[] | select(.asked | .experiment == $experiment and .axes + $axes == .axes)) as $first
    | [.[] | select(.asked == $first.asked) | .samples.time[]] as $times | $first | .samples.time = $times;
def bandwidth($experiment; $axes): point($experiment; $axes) | .bytes / (.samples.time | median) / 1e9;
def gigaflops($experiment; $axes): point($experiment; $axes) | .flops / (.samples.time | median) / 1e9;
