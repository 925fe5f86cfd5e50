#include "plot/findings_plot.h"

bool plot_fit(struct job *job, const struct findings *found)
{
    return plot_findings(job, found);
}
