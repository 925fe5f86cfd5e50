#include "commands.h"
#include "search.h"

static void run(struct job *job)
{
    run_search(job, MINIMA);
}

const struct command minimize_command = {
    .name = "minimize",
    .bit = FOR_MINIMIZE,
    .operands = "FILE [FLAG...]",
    .summary = "find the least value, or the greatest for a 'maximize' goal",
    .details =
        "Descends from many starts at once, and lists the best points. A 'maximize' goal is run\n"
        "too, and keeps its sign. Ctrl-C prints the best so far. FILE is - for standard input.\n",
    .run = run,
};
