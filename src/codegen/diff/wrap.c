#include "codegen/diff/wrap.h"

#include <limits.h>
#include <string.h>

#define LINE_WIDTH 100
#define SHORTEST_LINE 24
#define INDENT 4
#define MAX_INDENTS 6
#define NO_BREAK INT_MAX

/* A place in a statement. */
struct cursor {
    const char *at;
    int depth;       /* of brackets */
    int subscripts;  /* how many of those are a subscript's */
    int range_depth; /* of the generator whose range or filter this is in, or -1 */
};

static void step(struct cursor *c)
{
    char byte = *c->at;
    c->depth += (byte == '(' || byte == '[') - (byte == ')' || byte == ']');
    if (byte == '[' && (c->subscripts || c->at[-1] != ' '))
        c->subscripts++;
    if (byte == ']' && c->subscripts)
        c->subscripts--;
    if (c->depth < c->range_depth)
        c->range_depth = -1;
    if (c->range_depth < 0 && starts_with(c->at, " for "))
        c->range_depth = c->depth;
    c->at++;
}

/* Of a break in place of the space at the cursor: the loosest joint costs least. */
static int break_cost(const struct cursor *c)
{
    if (*c->at != ' ' || c->subscripts)
        return NO_BREAK;
    if (c->at[-1] == ',' || starts_with(c->at, " for "))
        return 2 * c->depth;
    if (starts_with(c->at, " and ") || starts_with(c->at, " or "))
        return 2 * c->depth + 1;
    bool adds = starts_with(c->at, " + ") || starts_with(c->at, " - ");
    return adds && c->range_depth < 0 ? 2 * c->depth + 1 : NO_BREAK;
}

/* The last of the cheapest breaks that fit, else the first there is, else the end. */
static struct cursor choose_break(struct cursor c, const char *end, size_t room)
{
    const char *start = c.at;
    struct cursor best = { .at = end };
    int least = NO_BREAK;
    if ((size_t)(end - start) <= room)
        return best;
    for (; c.at < end && (least == NO_BREAK || (size_t)(c.at - start) <= room); step(&c)) {
        int cost = c.at - start < SHORTEST_LINE ? NO_BREAK : break_cost(&c);
        if (cost != NO_BREAK && cost <= least) {
            least = cost;
            best = c;
        }
    }
    return best;
}

static void wrap_statement(const char *start, const char *end, struct text *out)
{
    struct cursor c = { .at = start, .range_depth = -1 };
    for (int indent = 0;; step(&c)) {
        start = c.at;
        c = choose_break(c, end, (size_t)(LINE_WIDTH - indent));
        text_printf(out, "%*s", indent, "");
        text_add_bytes(out, start, (size_t)(c.at - start));
        text_add(out, "\n");
        if (c.at == end)
            return;
        indent = INDENT * (c.depth < MAX_INDENTS ? c.depth + 1 : MAX_INDENTS);
    }
}

void wrap_lines(const char *text, struct text *out)
{
    for (const char *end = NULL; (end = strchr(text, '\n')); text = end + 1) {
        if (*text == '#')
            text_add_bytes(out, text, (size_t)(end + 1 - text));
        else
            wrap_statement(text, end, out);
    }
}
