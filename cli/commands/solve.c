#include "commands/commands.h"
#include "commands/search.h"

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
        "Runs Levenberg-Marquardt from many starts at once, and lists the roots that meet the\n"
        "bounds and any 'subject to' constraints. A source with no goal is solved for f = 0.\n"
        "Ctrl-C prints the best so far. FILE is - for standard input.\n",
    .run = run,
};
