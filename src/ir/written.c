#include "ir/written.h"

#include "ir/build.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct follower {
    const struct transcript *transcript;
    const struct graph *graph;
    node_id last;  /* of the path */
    bool *on_path; /* by node */
    bool *reached; /* by entry */
};

void transcript_free(struct transcript *transcript)
{
    free(transcript->entries.items);
    text_free(&transcript->spellings);
}

written_id transcript_add(struct transcript *transcript, struct written entry, const char *spelling)
{
    entry.spelling = (uint32_t)transcript->spellings.length;
    text_add_bytes(&transcript->spellings, spelling, strlen(spelling) + 1);
    if (transcript->spellings.failed || !LIST_PUSH(&transcript->entries, entry))
        return NOT_WRITTEN;
    return (written_id)transcript->entries.count;
}

const char *transcript_index_name(const struct transcript *transcript, node_id loop,
                                  written_id inside)
{
    for (written_id id = inside ? inside : (written_id)transcript->entries.count; id; id--) {
        const struct written *entry = written_at(transcript, id);
        if (entry->form == WRITTEN_INDEX && entry->result == loop)
            return spelling_of(transcript, id);
    }
    return NULL;
}

bool written_computes(const struct written *entry, const struct graph *graph, node_id node)
{
    node_id result = entry->result;
    if (result == node || (entry->form == WRITTEN_FOLD && entry->operand[0] == node))
        return true;
    if (is_const(graph, result) && is_const(graph, node))
        return value_of(graph, result) == -value_of(graph, node);
    if (entry->form != WRITTEN_OPERATOR)
        return false;
    if (is_multiple(graph, result) && is_multiple(graph, node))
        return operand_of(graph, result, 1) == operand_of(graph, node, 1) &&
               is_value(graph, operand_of(graph, result, 0),
                        -value_of(graph, operand_of(graph, node, 0)));
    return op_of(graph, result) == OP_NEG && operand_of(graph, result, 0) == node;
}

static bool lies_on_path(const struct follower *follower, const struct written *entry)
{
    return follower->on_path[entry->result] ||
           written_computes(entry, follower->graph, follower->last);
}

/* Simplification regroups arithmetic, so the path may skip such an entry and meet its operands. */
static bool may_be_regrouped(const struct graph *graph, const struct written *entry)
{
    if (is_const(graph, entry->result))
        return !isfinite(value_of(graph, entry->result));
    return entry->form == WRITTEN_OPERATOR || entry->form == WRITTEN_NEGATION ||
           entry->form == WRITTEN_PAIR;
}

static void reach_statements(struct follower *follower)
{
    const struct transcript *transcript = follower->transcript;
    bool any = false;
    for (written_id id = 1; id <= transcript->entries.count; id++) {
        const struct written *entry = written_at(transcript, id);
        follower->reached[id] = entry->is_stated && lies_on_path(follower, entry);
        any |= follower->reached[id];
    }
    for (written_id id = 1; !any && id <= transcript->entries.count; id++)
        follower->reached[id] = written_at(transcript, id)->is_stated;
}

static void reach_sources(struct follower *follower, const struct written *entry)
{
    if (entry->form != WRITTEN_CHOICE) {
        for (int k = 0; k < MAX_OPERANDS; k++)
            follower->reached[entry->source[k]] = true;
        return;
    }
    /* One branch may be a part of the other. The path then meets the newer first. */
    node_id yes = follower->on_path[entry->operand[0]] ? entry->operand[0] : NO_NODE;
    node_id no = follower->on_path[entry->operand[1]] ? entry->operand[1] : NO_NODE;
    follower->reached[entry->source[0]] |= yes >= no;
    follower->reached[entry->source[1]] |= no >= yes;
}

static written_id innermost_on_path(struct follower *follower, written_id from)
{
    written_id innermost = NOT_WRITTEN;
    node_id nearest = UINT32_MAX;
    for (written_id id = from; id; id--) {
        const struct written *entry = written_at(follower->transcript, id);
        if (!follower->reached[id])
            continue;
        bool on_path = lies_on_path(follower, entry);
        if (on_path || may_be_regrouped(follower->graph, entry))
            reach_sources(follower, entry);
        node_id met = written_computes(entry, follower->graph, follower->last) ? follower->last
                                                                               : entry->result;
        if (on_path && met <= nearest) {
            innermost = id;
            nearest = met;
        }
    }
    return innermost;
}

bool transcript_follow(const struct transcript *transcript, const struct graph *graph,
                       const node_list *path, written_id outermost, written_id *found)
{
    struct follower follower = { transcript, graph, path->items[path->count - 1],
                                 ALLOCATE(bool, graph->nodes.count),
                                 ALLOCATE(bool, transcript->entries.count + 1) };
    bool ok = follower.on_path && follower.reached;
    if (ok) {
        for (size_t i = 0; i < path->count; i++)
            follower.on_path[path->items[i]] = true;
        if (outermost)
            follower.reached[outermost] = true;
        else
            reach_statements(&follower);
        *found = innermost_on_path(&follower,
                                   outermost ? outermost : (written_id)transcript->entries.count);
    }
    free(follower.on_path);
    free(follower.reached);
    return ok;
}
