#include "codegen/diff/writer.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define DEEPEST_UNNAMED 16
#define NAME_LENGTH 3
#define INDEX_LENGTH 3       /* with its comma or bracket */
#define DEFINITION_LENGTH 12 /* what a line of its own must save, beyond its name */
#define SHORT_CONDITION 80
#define SHORT_SUBSCRIPTS 30

struct entry {
    struct form form;
    bool spelled, named;
    node_id twin; /* the first node with the same text, which stands for this one */
    uint32_t uses;

    /* Of its text, in which named parts are only their names. */
    size_t length;
    unsigned nesting;
    index_set free, bound;
    const char *name;
};

/* A form, part of which has been walked. */
struct frame {
    node_id id;
    size_t next;
    bool bracketed;
};

static struct graph *graph_of(const struct writer *writer)
{
    return &writer->speller.problem->graph;
}

static void push(struct writer *writer, node_id id, bool bracketed)
{
    struct frame frame = { id, writer->entries.items[id].form.begin, bracketed };
    graph_of(writer)->failed |= !LIST_PUSH(&writer->stack, frame);
}

/* The next piece of the top frame, or NULL at its end. */
static const struct piece *advance(struct writer *writer)
{
    struct frame *top = &writer->stack.items[writer->stack.count - 1];
    if (top->next == writer->entries.items[top->id].form.end)
        return NULL;
    return &writer->speller.pieces.items[top->next++];
}

static void visit(struct writer *writer, node_id id)
{
    while (writer->entries.count <= id) {
        if (!LIST_PUSH(&writer->entries, (struct entry){ .uses = 0 })) {
            graph_of(writer)->failed = true;
            return;
        }
    }
    struct entry *entry = &writer->entries.items[id];
    if (!entry->spelled) {
        entry->spelled = true;
        entry->form = spell_node(&writer->speller, id);
        push(writer, id, false);
    }
}

static void walk(struct writer *writer, node_id root)
{
    struct graph *graph = graph_of(writer);
    visit(writer, root);
    while (writer->stack.count && !graph->failed) {
        const struct piece *piece = advance(writer);
        if (!piece) {
            node_id done = writer->stack.items[--writer->stack.count].id;
            graph->failed |= !LIST_PUSH(&writer->order, done);
        } else if (!piece->text) {
            visit(writer, piece->operand);
        }
    }
}

static size_t hash_form(const struct piece *pieces, struct form form)
{
    uint64_t hash = 0;
    for (const struct piece *at = pieces + form.begin; at < pieces + form.end; at++)
        hash = at->text ? XXH3_64bits_withSeed(at->text, strlen(at->text), hash)
                        : XXH3_64bits_withSeed(&at->operand, sizeof at->operand, hash);
    return (size_t)hash;
}

static bool same_form(const struct piece *pieces, struct form one, struct form other)
{
    bool same = one.end - one.begin == other.end - other.begin;
    for (size_t i = 0; same && i < one.end - one.begin; i++) {
        const struct piece *a = &pieces[one.begin + i];
        const struct piece *b = &pieces[other.begin + i];
        if (a->text && b->text)
            same = strcmp(a->text, b->text) == 0;
        else
            same = !a->text && !b->text && a->operand == b->operand && a->needs == b->needs;
    }
    return same;
}

/* Nodes that differ only in the ranges of their indices read the same. This keeps one of each in
 * `order`, and counts its uses. */
static void merge_twins(struct writer *writer)
{
    struct entry *entries = writer->entries.items;
    struct piece *pieces = writer->speller.pieces.items;
    size_t slot_count = 2 * writer->order.count + 1;
    node_id *slots = ALLOCATE(node_id, slot_count);
    graph_of(writer)->failed |= !slots;
    size_t kept = 0;
    for (size_t i = 0; slots && i < writer->order.count; i++) {
        node_id id = writer->order.items[i];
        struct form form = entries[id].form;
        for (size_t k = form.begin; k < form.end; k++)
            pieces[k].operand = entries[pieces[k].operand].twin;
        size_t at = hash_form(pieces, form) % slot_count;
        while (slots[at] && !same_form(pieces, entries[slots[at]].form, form))
            at = (at + 1) % slot_count;
        if (!slots[at]) {
            slots[at] = writer->order.items[kept++] = id;
            for (size_t k = form.begin; k < form.end; k++)
                entries[pieces[k].operand].uses += !pieces[k].text;
        }
        entries[id].twin = slots[at];
    }
    writer->order.count = kept;
    free(slots);
}

static size_t reference_length(const struct entry *entry)
{
    return NAME_LENGTH + INDEX_LENGTH * (size_t)__builtin_popcountll(entry->free);
}

static bool is_condition(const struct writer *writer, node_id id)
{
    return node_at(graph_of(writer), id)->type == TYPE_BOOL;
}

/* Returns how much of the length is its operands'. */
static size_t measure(struct writer *writer, struct entry *entry)
{
    const struct piece *pieces = writer->speller.pieces.items;
    index_set in_sight = entry->form.mentions | entry->form.binds;
    for (size_t i = entry->form.begin; i < entry->form.end; i++)
        if (!pieces[i].text)
            in_sight |= writer->entries.items[pieces[i].operand].free;
    entry->free = in_sight & ~entry->form.binds;
    entry->bound = entry->form.binds;

    size_t operands_length = 0;
    for (size_t i = entry->form.begin; i < entry->form.end; i++) {
        if (pieces[i].text) {
            entry->length += strlen(pieces[i].text);
            continue;
        }
        struct entry *operand = &writer->entries.items[pieces[i].operand];
        /* A sum that was hoisted out of a loop would hide that loop's index. */
        operand->named |= (operand->bound & in_sight) != 0;
        operands_length += operand->named ? reference_length(operand) : operand->length;
        entry->bound |= operand->named ? 0 : operand->bound;
        unsigned nesting = (operand->named ? 0 : operand->nesting) + !pieces[i].chains;
        if (nesting > entry->nesting)
            entry->nesting = nesting;
    }
    entry->length += operands_length;
    return operands_length;
}

static bool deserves_name(const struct writer *writer, node_id id, size_t operands_length)
{
    const struct entry *entry = &writer->entries.items[id];
    if (entry->nesting > DEEPEST_UNNAMED || (entry->form.binds && entry->uses > 1))
        return true;
    bool is_load = node_at(graph_of(writer), id)->op == OP_LOAD;
    if (operands_length <= (is_load ? SHORT_SUBSCRIPTS : 0) ||
        (is_condition(writer, id) && entry->length <= SHORT_CONDITION))
        return false;
    size_t uses = entry->uses;
    return (uses - 1) * entry->length > (uses + 1) * reference_length(entry) + DEFINITION_LENGTH;
}

void writer_plan(struct writer *writer, const node_id *roots, size_t count)
{
    struct graph *graph = graph_of(writer);
    for (size_t i = 0; i < count && !graph->failed; i++)
        walk(writer, roots[i]);
    if (!graph->failed)
        merge_twins(writer);
    if (graph->failed)
        return;
    for (size_t i = 0; i < count; i++)
        writer->entries.items[writer->entries.items[roots[i]].twin].uses++;
    for (size_t i = 0; i < writer->order.count; i++) {
        node_id id = writer->order.items[i];
        struct entry *entry = &writer->entries.items[id];
        entry->named = deserves_name(writer, id, measure(writer, entry));
    }
    unsigned counter = 0;
    for (size_t i = 0; i < writer->order.count; i++) {
        struct entry *entry = &writer->entries.items[writer->order.items[i]];
        if (entry->named)
            entry->name = names_claim_numbered(writer->speller.names, "t", &counter);
    }
}

static void write_text(struct writer *writer, const char *text)
{
    text_add(writer->out, text);
}

void write_arguments(struct writer *writer, index_set indices)
{
    const char *separator = "(";
    for (int bit = 0; bit < INDEX_BIT_COUNT; bit++) {
        if (indices >> bit & 1) {
            write_text(writer, separator);
            write_text(writer, names_index(writer->speller.names, bit));
            separator = ", ";
        }
    }
    if (indices)
        write_text(writer, ")");
}

/* A definition holds only numbers, so a named condition is 1 or 0. */
static void begin_operand(struct writer *writer, node_id id, enum tightness needs)
{
    const struct entry *entry = &writer->entries.items[id];
    if (entry->named) {
        write_text(writer, entry->name);
        write_arguments(writer, entry->free);
        write_text(writer, is_condition(writer, id) ? " == 1" : "");
        return;
    }
    bool bracketed = entry->form.tightness < needs;
    write_text(writer, bracketed ? "(" : "");
    push(writer, id, bracketed);
}

static void write_stack(struct writer *writer)
{
    while (writer->stack.count && !graph_of(writer)->failed) {
        const struct piece *piece = advance(writer);
        if (!piece)
            write_text(writer, writer->stack.items[--writer->stack.count].bracketed ? ")" : "");
        else if (piece->text)
            write_text(writer, piece->text);
        else
            begin_operand(writer, piece->operand, piece->needs);
    }
}

void write_node(struct writer *writer, node_id id, enum tightness needs)
{
    begin_operand(writer, writer->entries.items[id].twin, needs);
    write_stack(writer);
}

bool write_named_parts(struct writer *writer)
{
    bool any = false;
    for (size_t i = 0; i < writer->order.count; i++) {
        node_id id = writer->order.items[i];
        const struct entry *entry = &writer->entries.items[id];
        if (!entry->named)
            continue;
        write_text(writer, entry->name);
        write_arguments(writer, entry->free);
        write_text(writer, is_condition(writer, id) ? " = if(" : " = ");
        push(writer, id, false);
        write_stack(writer);
        write_text(writer, is_condition(writer, id) ? ", 1, 0)\n" : "\n");
        any = true;
    }
    return any;
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    speller_free(&writer->speller);
    free(writer->entries.items);
    free(writer->order.items);
    free(writer->stack.items);
}
