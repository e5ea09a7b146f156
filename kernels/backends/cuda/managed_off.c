/* Takes the place of managed.c in a build with GPUSWEEP_MANAGED=off. */
#include "backend.h"

const struct managed_backend managed_backend = {
    .absence = "needs managed memory, but this runner was built with GPUSWEEP_MANAGED=off",
};
