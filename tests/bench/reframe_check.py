"""ReFrame's side of peers.py: a do-nothing payload at each of POINTS parameter values."""

import os

import reframe as rfm
import reframe.utility.sanity as sn


@rfm.simple_test
class Nothing(rfm.RunOnlyRegressionTest):
    point = rfm.core.builtins.parameter(range(int(os.environ["POINTS"])))
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    executable = "true"
    time_limit = "19m"
    sanity_patterns = sn.assert_true(True)
