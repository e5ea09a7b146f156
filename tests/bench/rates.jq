# Rates from the array of a runner's results.
def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def point($experiment; $axes): first(.[] | select(.asked | .experiment == $experiment and .axes + $axes == .axes));
def bandwidth($experiment; $axes): point($experiment; $axes) | .bytes / (.samples.time | median) / 1e9;
def gigaflops($experiment; $axes): point($experiment; $axes) | .flops / (.samples.time | median) / 1e9;
