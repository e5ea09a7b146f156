#include "results/streamed.h"

#define SECONDS(name) name, UNITS_SECONDS, VALUE_REAL, ORIGIN_BUILTIN, false
#define ALWAYS(name, type) name, "", type, ORIGIN_BUILTIN, true

const struct streamed streamed[STREAMED_COUNT] = {
    [STREAMED_SAMPLES] =
        {"samples",
         "sample",
         4,
         {{SECONDS("time")}, {SECONDS("upload")}, {SECONDS("kernel")}, {SECONDS("download")}}},
    [STREAMED_LAUNCHES] = {"launches",
                           "entry",
                           3,
                           {{ALWAYS("point_row", VALUE_INTEGER)},
                            {ALWAYS("launch", VALUE_INTEGER)},
                            {SECONDS("time")}}},
    [STREAMED_TIMELINE] = {"timeline",
                           "span",
                           6,
                           {{ALWAYS("point_row", VALUE_INTEGER)},
                            {ALWAYS("phase", VALUE_TEXT)},
                            {ALWAYS("stream", VALUE_INTEGER)},
                            {ALWAYS("chunk", VALUE_INTEGER)},
                            {SECONDS("start")},
                            {SECONDS("end")}}},
};
