#include "ir/first_nan.h"

#include "ir/build.h"
#include "ir/ops.h"
#include "ir/trace.h"
#include "support/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SHOWN_INPUTS 4

struct report {
    struct problem *problem;
    struct graph *graph;
    const struct transcript *transcript;
    struct bindings bindings;
    struct trace trace;
    written_id place; /* the innermost text that holds the culprit */
    struct text message;
    const char *hint;
};

/* An operation on numbers, ready to print. */
struct operation {
    const char *spelling;
    bool is_infix;
    int arity;
    double operand[MAX_OPERANDS];
};

/* A variable or a param. */
struct scalar_input {
    enum input input;
    uint32_t position;
};

/* Six digits, unless those would pass for a whole number: asin(1.0000001) is not asin(1). */
static void add_number(struct text *out, double value)
{
    if (!isfinite(value)) {
        text_add(out, isnan(value) ? "NaN" : value > 0 ? "inf" : "-inf");
        return;
    }
    struct digits brief = format_brief(value == 0 ? 0 : value);
    double shown = parse_double(brief.text, NULL);
    bool misleads = shown == floor(shown) && value != floor(value);
    text_add(out, misleads ? format_double(value).text : brief.text);
}

static void add_operand(struct text *out, double value, bool bracket_if_negative)
{
    bool bracketed = bracket_if_negative && value < 0;
    text_add(out, bracketed ? "(" : "");
    add_number(out, value);
    text_add(out, bracketed ? ")" : "");
}

static void add_operation(struct text *out, const struct operation *operation)
{
    const char *spelling = operation->spelling;
    if (operation->is_infix) {
        bool is_power = strcmp(spelling, "^") == 0 || strcmp(spelling, "**") == 0;
        add_operand(out, operation->operand[0], is_power);
        text_printf(out, is_power ? "%s" : " %s ", spelling);
        add_operand(out, operation->operand[1], !is_power);
        return;
    }
    text_printf(out, "%s(", spelling);
    for (int k = 0; k < operation->arity; k++) {
        text_add(out, k ? ", " : "");
        add_number(out, operation->operand[k]);
    }
    text_add(out, ")");
}

static double value_now(const struct report *report, node_id id)
{
    return evaluator_value(report->trace.evaluator, id);
}

static const struct node *culprit_node(const struct report *report)
{
    return node_at(report->graph, culprit_of(&report->trace));
}

/* NULL if the culprit is only a part of what was written, or was never written. */
static const struct written *culprit_as_written(const struct report *report)
{
    const struct written *entry =
        report->place ? written_at(report->transcript, report->place) : NULL;
    return entry && written_computes(entry, report->graph, culprit_of(&report->trace)) ? entry
                                                                                       : NULL;
}

/* False for an operand that simplification merged into another, and so was never computed. */
static bool written_operand_value(const struct report *report, node_id id, double *out)
{
    const struct graph *graph = report->graph;
    node_id negated = op_of(graph, id) == OP_NEG ? operand_of(graph, id, 0) : NO_NODE;
    *out = value_of(graph, id);
    for (int k = 0; k < MAX_OPERANDS; k++) {
        node_id computed = culprit_node(report)->operand[k];
        if (computed && (computed == id || computed == negated)) {
            *out = computed == id ? value_now(report, id) : -value_now(report, negated);
            return true;
        }
    }
    return is_const(graph, id);
}

static bool operation_as_written(const struct report *report, struct operation *out)
{
    const struct written *entry = culprit_as_written(report);
    if (!entry || (entry->form != WRITTEN_OPERATOR && entry->form != WRITTEN_FUNCTION))
        return false;
    *out = (struct operation){ .spelling = spelling_of(report->transcript, report->place),
                               .is_infix = entry->form == WRITTEN_OPERATOR };
    for (; out->arity < MAX_OPERANDS && entry->operand[out->arity]; out->arity++)
        if (!written_operand_value(report, entry->operand[out->arity], &out->operand[out->arity]))
            return false;
    return true;
}

static struct operation operation_as_computed(const struct report *report)
{
    const struct node *node = culprit_node(report);
    struct operation out = { .spelling = op_table[node->op].name,
                             .is_infix = node->op >= OP_ADD && node->op <= OP_DIV,
                             .arity = op_table[node->op].arity };
    for (int k = 0; k < out.arity; k++)
        out.operand[k] = value_now(report, node->operand[k]);
    if (node->op == OP_POWI)
        return (struct operation){ "^", true, 2, { out.operand[0], node->value } };
    if (node->op == OP_GATE || node->op == OP_ZERO_WINS || node->op == OP_DIV_OR_0) {
        out.spelling = node->op == OP_DIV_OR_0 ? "/" : "*";
        out.is_infix = true;
    }
    return out;
}

static const char *domain_hint(enum op op)
{
    switch (op) {
    case OP_LOG:
    case OP_LOG2:
    case OP_LOG10:
    case OP_XLOGY:
        return "a logarithm needs a number above 0";
    case OP_LOG1P:
        return "log1p needs a number above -1";
    case OP_SQRT:
        return "a square root needs a number of at least 0";
    case OP_POW:
        return "a negative number has only whole powers; for a cube root, write cbrt";
    case OP_ASIN:
    case OP_ACOS:
        return "the argument must lie in [-1, 1]";
    case OP_ATANH:
        return "the argument must lie strictly between -1 and 1";
    case OP_ACOSH:
        return "the argument must be at least 1";
    default:
        return NULL;
    }
}

static const char *operation_hint(enum op op, const struct operation *operation, double result)
{
    bool has_zero = false;
    for (int k = 0; k < operation->arity; k++) {
        if (isinf(operation->operand[k]))
            return "an operand is already infinite, as after an overflow or a division by 0";
        has_zero |= operation->operand[k] == 0;
    }
    if (op == OP_POW && isinf(result))
        op = OP_POWI;
    if (domain_hint(op))
        return domain_hint(op);
    bool may_be_pole = has_zero || op == OP_GAMMA || op == OP_LGAMMA || op == OP_POLYGAMMA;
    return isinf(result) && !may_be_pole ? "this overflows: no number is above about 1.8e308"
                                         : NULL;
}

static void add_outcome(struct report *report, double value)
{
    text_add(&report->message, " is ");
    add_number(&report->message, value);
}

static void describe_operation(struct report *report)
{
    struct operation operation;
    const struct written *entry = culprit_as_written(report);
    enum op op = culprit_node(report)->op;
    double result = report->trace.value;
    if (operation_as_written(report, &operation)) {
        op = op == OP_CONST ? entry->op : op;
        result = entry->result == culprit_of(&report->trace) ? result : -result;
    } else {
        operation = operation_as_computed(report);
        if (report->place &&
            written_at(report->transcript, report->place)->form == WRITTEN_COMPOUND)
            text_printf(&report->message, "inside '%s', ",
                        spelling_of(report->transcript, report->place));
    }
    add_operation(&report->message, &operation);
    add_outcome(report, result);
    report->hint = operation_hint(op, &operation, result);
}

static void describe_total(struct report *report)
{
    const struct term *term = &report->trace.term;
    enum op op = culprit_node(report)->op;
    if (!term->node) {
        text_printf(&report->message, "a %s with no terms", op == OP_LEAST ? "minimum" : "maximum");
        add_outcome(report, report->trace.value);
        return;
    }
    struct operation operation = {
        op == OP_PROD ? "*" : "+", true, 2, { term->total_before, term->value }
    };
    text_printf(&report->message, "in this %s, ", op == OP_PROD ? "product" : "sum");
    add_operation(&report->message, &operation);
    add_outcome(report, term->total_after);
    report->hint = operation_hint(op, &operation, term->total_after);
}

static bool loads_input(const struct graph *graph, const struct node *node)
{
    return node->op == OP_LOAD && op_of(graph, node->operand[0]) == OP_INPUT;
}

static struct scalar_input input_loaded(const struct report *report, const struct node *load)
{
    return (struct scalar_input){ (enum input)value_of(report->graph, load->operand[0]),
                                  (uint32_t)value_now(report, load->operand[1]) };
}

static void add_input_name(struct report *report, struct scalar_input scalar)
{
    if (scalar.input == INPUT_PARAMS)
        text_add(&report->message, report->problem->param_names.items[scalar.position]);
    else if (scalar.input == INPUT_DATA)
        text_add(
            &report->message,
            problem_used_column(report->problem, scalar.position % report->problem->used_columns)
                ->name);
    else
        problem_scalar_name(report->problem, scalar.position, &report->message);
}

static void describe_input(struct report *report)
{
    struct scalar_input scalar = input_loaded(report, culprit_node(report));
    static const char *const kinds[INPUT_COUNT] = { [INPUT_VARIABLES] = "the variable ",
                                                    [INPUT_PARAMS] = "the param ",
                                                    [INPUT_DATA] = "the column " };
    text_add(&report->message, kinds[scalar.input]);
    add_input_name(report, scalar);
    add_outcome(report, report->trace.value);
}

static void describe_constant(struct report *report)
{
    const struct written *entry = culprit_as_written(report);
    double value = report->trace.value;
    if (entry && entry->form == WRITTEN_ELEMENT)
        text_printf(&report->message, "this element of '%s'",
                    spelling_of(report->transcript, report->place));
    else
        text_add(&report->message, "a constant here");
    add_outcome(report, !entry || entry->result == culprit_of(&report->trace) ? value : -value);
}

static void describe_passes(struct report *report)
{
    const struct graph *graph = report->graph;
    const struct node *node = culprit_node(report);
    bool in_own_loop = is_reduction(node->op) && report->trace.term.node;
    node_id loops[MAX_LOOP_DEPTH];
    int count = 0;
    for (node_id loop = in_own_loop ? node->operand[0] : node->scope; loop;
         loop = operand_of(graph, loop, 0))
        loops[count++] = loop;
    for (const char *lead = ", for "; count-- > 0;) {
        const char *name = transcript_index_name(report->transcript, loops[count], report->place);
        if (!name)
            continue;
        text_printf(&report->message, "%s%s = %.0f", lead, name, value_now(report, loops[count]));
        lead = ", ";
    }
}

static int compare_inputs(const void *left, const void *right)
{
    const struct scalar_input *a = left;
    const struct scalar_input *b = right;
    if (a->input != b->input)
        return a->input < b->input ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

/* Returns how many inputs `reached` loads; 0 if they are too many, or a loop runs over them. */
static size_t list_inputs(const struct report *report, const node_list *reached,
                          struct scalar_input *inputs)
{
    size_t count = 0;
    bool has_loop = false;
    for (size_t i = 0; i < reached->count; i++)
        has_loop |= is_reduction(op_of(report->graph, reached->items[i]));
    for (size_t i = 0; i < reached->count; i++) {
        const struct node *node = node_at(report->graph, reached->items[i]);
        if (!loads_input(report->graph, node))
            continue;
        if (has_loop && node->scope != ROOT_SCOPE)
            return 0;
        struct scalar_input scalar = input_loaded(report, node);
        if (bsearch(&scalar, inputs, count, sizeof *inputs, compare_inputs))
            continue;
        if (count == MAX_SHOWN_INPUTS)
            return 0;
        inputs[count++] = scalar;
        qsort(inputs, count, sizeof *inputs, compare_inputs);
    }
    return count;
}

static void describe_point(struct report *report)
{
    node_id culprit = culprit_of(&report->trace);
    node_list reached = { 0 };
    struct scalar_input inputs[MAX_SHOWN_INPUTS] = { 0 };
    graph_reach(report->graph, &culprit, 1, 0, &reached);
    size_t count = list_inputs(report, &reached, inputs);
    free(reached.items);
    for (size_t i = 0; i < count; i++) {
        text_add(&report->message, i ? ", " : ", at ");
        add_input_name(report, inputs[i]);
        text_add(&report->message, " = ");
        add_number(&report->message, report->bindings.input[inputs[i].input][inputs[i].position]);
    }
}

static bool describe(struct report *report, struct error *cause)
{
    const struct node *node = culprit_node(report);
    struct operation folded;
    bool is_input = loads_input(report->graph, node);
    if (is_input)
        describe_input(report);
    else if (is_reduction(node->op) || node->type == TYPE_ARRAY)
        describe_total(report);
    else if (node->op == OP_LOAD ||
             (node->op == OP_CONST && !operation_as_written(report, &folded)))
        describe_constant(report);
    else
        describe_operation(report);
    describe_passes(report);
    if (!is_input)
        describe_point(report);
    if (report->message.failed || report->graph->failed)
        return false;

    /* A scalar input has the span of its declaration, which is where to mend it. */
    bool is_declared = is_input && node->scope == ROOT_SCOPE && !culprit_as_written(report);
    struct span span = report->place && !is_declared
                           ? written_at(report->transcript, report->place)->span
                           : node->span;
    error_set(cause, ERROR_INPUT, span, "%s", text_string(&report->message));
    if (report->hint)
        error_hint(cause, "%s", report->hint);
    return true;
}

static bool locate(struct report *report, node_id root, written_id outermost)
{
    trace_free(&report->trace);
    return trace_fault(&report->trace, report->graph, root, &report->bindings) &&
           (report->trace.path.count == 0 ||
            transcript_follow(report->transcript, report->graph, &report->trace.path, outermost,
                              &report->place));
}

/* Loops that lowering folded away are run again, to look inside them. */
static bool open_folds(struct report *report)
{
    while (report->place) {
        const struct written *entry = written_at(report->transcript, report->place);
        if (entry->form != WRITTEN_FOLD)
            break;
        written_id fold = report->place;
        if (!locate(report, entry->operand[0], fold))
            return false;
        if (report->place == fold)
            break;
    }
    return true;
}

bool find_first_nan(struct problem *problem, node_id root, const double *x, struct error *cause)
{
    struct report report = {
        .problem = problem,
        .graph = &problem->graph,
        .transcript = &problem->transcript,
        .bindings = problem_bindings(problem, x),
    };
    *cause = (struct error){ .kind = ERROR_NONE };
    if (problem->goal == GOAL_LOSS)
        return true;
    bool ok = locate(&report, root, NOT_WRITTEN);
    bool undefined = report.trace.path.count > 0 &&
                     (report.trace.root_value != -INFINITY || is_array(report.graph, root));
    if (ok && undefined)
        ok = open_folds(&report) && describe(&report, cause);
    trace_free(&report.trace);
    text_free(&report.message);
    return ok;
}
