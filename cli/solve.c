#include "commands.h"
#include "search.h"

static void run(struct job *job)
{
    run_search(job, ROOTS);
}

const struct command solve_command = {
    .name = "solve",
    .bit = FOR_SOLVE,
    .operands = "FILE [FLAG...]",
    .summary = "find the roots of equations",
    .details =
        "Descends the sum of the squared residuals from many starts at once, and lists the roots.\n"
        "A source with no goal is solved for f = 0. Ctrl-C prints the best so far. FILE is - for\n"
        "standard input.\n",
    .run = run,
};
