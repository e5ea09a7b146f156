#include "instruments.h"

const struct instruments instruments = {.absence = "the cpu back end has no GPU"};
