#include "commands/commands.h"
#include "commands/search.h"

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
        "Descends from many starts at once, and lists the best points. The default method runs\n"
        "rounds of quasi-Newton descents, from evenly spread starts and from hops off good "
        "points.\n"
        "It and bfgs keep to 'subject to' constraints. A 'maximize' goal is run too, and keeps "
        "its\n"
        "sign. Ctrl-C prints the best so far. FILE is - for standard input.\n",
    .run = run,
};
