#include "flags.h"
#include "manual.h"

#include <string.h>

struct item {
    const char *term, *meaning;
};

static const struct item variables[] = {
    { "SCREE_DEVICE", "The device, unless --device is given." },
    { "SCREE_CACHE", "The folder of built kernels, which is always safe to delete. The default is "
                     "$XDG_CACHE_HOME/scree, else ~/.cache/scree." },
    { "NO_COLOR", "Turns colour off." },
    { 0 },
};

static const struct item statuses[] = {
    { "0", "An answer." },
    { "1", "The search ran and found no answer, or training diverged." },
    { "2", "Bad input or usage." },
    { "3", "The device or the system failed." },
    { "130", "Ctrl-C." },
    { 0 },
};

static const struct item examples[] = {
    { "scree minimize -e 'var x, y in [-5, 5]; minimize (x^2 + y - 11)^2 + (x + y^2 - 7)^2'",
      "Lists the four minima." },
    { "scree solve -e 'var x in [-10, 10]; solve x^3 - 2*x = 5' --json", "Finds the root." },
    { "scree fit -e 'data t, y; fit y = a*exp(-t/tau)' decay.csv --plot decay.svg",
      "Fits a and tau to a table's columns t and y, and draws the curve." },
    { 0 },
};

/* Unescaped, roff would turn these into typographer's marks, which a shell does not read. */
static void put_text(FILE *out, const char *text)
{
    static const char marks[] = "-'`^~\"\\";
    static const char *const escapes[] = { "-", "(aq", "(ga", "(ha", "(ti", "(dq", "e" };
    for (const char *at = text; *at; at++) {
        const char *mark = strchr(marks, *at);
        if (mark)
            PUT(out, "\\%s", escapes[mark - marks]);
        else if (*at == '.' && (at == text || at[-1] == '\n'))
            PUT(out, "\\&.");
        else
            PUT(out, "%c", *at);
    }
}

static void put_styled(FILE *out, char font, const char *text)
{
    PUT(out, "\\f%c", font);
    put_text(out, text);
    PUT(out, "\\fR");
}

static void put_item(FILE *out, struct item item)
{
    PUT(out, ".TP\n");
    put_styled(out, 'B', item.term);
    PUT(out, "\n");
    put_text(out, item.meaning);
    PUT(out, "\n");
}

static void put_section(FILE *out, const char *title, const struct item *items)
{
    PUT(out, ".SH %s\n", title);
    for (const struct item *item = items; item->term; item++)
        put_item(out, *item);
}

static void put_flag(FILE *out, const struct flag *flag)
{
    PUT(out, ".TP\n");
    if (flag->alias) {
        put_styled(out, 'B', flag->alias);
        PUT(out, ", ");
    }
    put_styled(out, 'B', flag->name);
    if (flag->placeholder) {
        PUT(out, " ");
        put_styled(out, 'I', flag->placeholder);
    }
    PUT(out, "\n");
    put_text(out, flag->help);
    PUT(out, "\n");
}

static void put_command(FILE *out, const struct command *command)
{
    PUT(out, ".SS scree %s ", command->name);
    put_text(out, command->operands);
    PUT(out, "\n");
    put_text(out, command->details);
    for (const struct flag *flag = flags; flag->name; flag++)
        if ((flag->commands & command->bit) && flag->commands != FOR_ALL)
            put_flag(out, flag);
}

void write_man_page(FILE *out)
{
    PUT(out, ".TH SCREE 1 \"\" \"scree %s\" \"User Commands\"\n.nh\n.ad l\n", scree_version());
    PUT(out, ".SH NAME\nscree \\- %s\n", SUMMARY);
    PUT(out, ".SH SYNOPSIS\n\\fBscree\\fR \\fICOMMAND\\fR [\\fIFILE\\fR] [\\fIFLAG\\fR...]\n");
    PUT(out, ".SH DESCRIPTION\n");
    put_text(out, "scree differentiates the formulas of a .expr file, compiles them to OpenCL "
                  "kernels, and runs them on a CPU or a GPU.\n");
    for (const struct command *const *command = commands; *command; command++)
        put_item(out, (struct item){ (*command)->name, (*command)->summary });

    PUT(out, ".SH OPTIONS\n");
    put_text(out, "Every command takes these. A flag's value follows a space or =. Flags cannot be "
                  "abbreviated, and -- ends them.\n");
    for (const struct flag *flag = flags; flag->name; flag++)
        if (flag->commands == FOR_ALL)
            put_flag(out, flag);

    PUT(out, ".SH COMMANDS\n");
    for (const struct command *const *command = commands; *command; command++)
        put_command(out, *command);

    put_section(out, "EXIT STATUS", statuses);
    put_section(out, "ENVIRONMENT", variables);
    put_section(out, "EXAMPLES", examples);
    PUT(out, ".SH SEE ALSO\n");
    put_text(out, "The full manual, with the language of .expr files, is in share/doc/scree/docs "
                  "under the prefix that scree is installed in, and examples are beside it.\n");
}
