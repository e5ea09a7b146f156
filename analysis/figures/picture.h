/* From one plot of a figure to a chart. */
#ifndef FIGURES_PICTURE_H
#define FIGURES_PICTURE_H

#include "figures/study.h"
#include "plot/chart.h"

/* Fills an empty chart. The study has been checked. A plot with nothing measured still gets one, which holds
 * what was published and says why the rest is not there. */
int picture_compose(const struct study *study, const struct figure_plot *plot, struct chart *chart,
                    struct error *error);

#endif
