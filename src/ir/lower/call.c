/* Lowers calls. A definition is written out once for each distinct list of arguments. */
#include "ir/lower/lowering.h"
#include "ir/ops.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct memo {
    const struct declared *definition;
    uint64_t hash;
    struct context context;
    unsigned reliance;
    struct value result;
    struct memo *next;
    struct value arguments[];
};

static bool grow_slots(struct lowering *lowering, size_t count)
{
    if (!reserve(&lowering->slots.items, &lowering->slots.capacity, count + 1,
                 sizeof(struct value)))
        return fail_memory(lowering->error);
    for (; lowering->slots.count < count; lowering->slots.count++)
        lowering->slots.items[lowering->slots.count] = number_value(NO_NODE);
    return true;
}

bool begin_statement(struct lowering *lowering, const struct declared *declared)
{
    lowering->context = (struct context){ .condition = lowering->one };
    lowering->frame = lowering->slots.count = 0;
    lowering->graph->span = declared->span;
    return grow_slots(lowering, declared->slot_count);
}

static uint64_t hash_call(const struct declared *definition, const struct value *arguments)
{
    uint64_t hash = (uintptr_t)definition;
    for (uint32_t k = 0; k < definition->statement->head->count; k++)
        hash = (hash * 0x9e3779b97f4a7c15U) ^ arguments[k].node ^ (uintptr_t)arguments[k].array;
    return (hash * 0x9e3779b97f4a7c15U) >> 32;
}

static bool memo_applies(const struct memo *memo, const struct declared *definition,
                         const struct value *arguments, struct context context)
{
    if (memo->definition != definition ||
        (definition->reads_row && memo->context.row != context.row))
        return false;
    for (uint32_t k = 0; k < definition->statement->head->count; k++) {
        const struct value *kept = &memo->arguments[k];
        if (kept->kind != arguments[k].kind || kept->node != arguments[k].node ||
            kept->array != arguments[k].array)
            return false;
    }
    if ((memo->reliance & RELIES_ON_FLOOR) && memo->context.floor != context.floor)
        return false;
    return !(memo->reliance & RELIES_ON_REACH) ||
           (memo->context.loop == context.loop && memo->context.condition == context.condition);
}

static const struct memo *find_memo(struct lowering *lowering, const struct declared *definition,
                                    const struct value *arguments)
{
    if (lowering->memo_buckets == 0)
        return NULL;
    size_t bucket = hash_call(definition, arguments) & (lowering->memo_buckets - 1);
    const struct memo *memo = lowering->memos[bucket];
    for (; memo && !memo_applies(memo, definition, arguments, lowering->context); memo = memo->next)
        lowering->left.steps -= 0.125;
    return memo;
}

static void link_memo(struct memo **buckets, size_t count, struct memo *memo)
{
    memo->next = buckets[memo->hash & (count - 1)];
    buckets[memo->hash & (count - 1)] = memo;
}

static bool grow_memos(struct lowering *lowering)
{
    size_t count = lowering->memo_buckets ? lowering->memo_buckets * 4 : 64;
    struct memo **buckets = ALLOCATE(struct memo *, count);
    if (!buckets)
        return false;
    for (size_t k = 0; k < lowering->memo_buckets; k++) {
        for (struct memo *memo = lowering->memos[k], *next = NULL; memo; memo = next) {
            next = memo->next;
            link_memo(buckets, count, memo);
        }
    }
    free((void *)lowering->memos);
    lowering->memos = buckets;
    lowering->memo_buckets = count;
    return true;
}

static bool keep_memo(struct lowering *lowering, const struct declared *definition,
                      struct value result)
{
    size_t bytes = definition->statement->head->count * sizeof(struct value);
    struct memo *memo = arena_allocate(&lowering->outline->syntax.arena, 1, sizeof *memo + bytes);
    if (!memo || (lowering->memo_count == lowering->memo_buckets && !grow_memos(lowering)))
        return fail_memory(lowering->error);
    memcpy(memo->arguments, slot_at(lowering, 0), bytes);
    memo->definition = definition;
    memo->hash = hash_call(definition, memo->arguments);
    memo->context = lowering->context;
    memo->reliance = lowering->reliance;
    memo->result = result;
    link_memo(lowering->memos, lowering->memo_buckets, memo);
    lowering->memo_count++;
    return true;
}

static bool write_out(struct lowering *lowering, const struct declared *definition,
                      struct value *out)
{
    const struct memo *memo = find_memo(lowering, definition, slot_at(lowering, 0));
    if (memo) {
        lowering->reliance |= memo->reliance;
        *out = memo->result;
        return true;
    }
    unsigned outer_reliance = lowering->reliance;
    lowering->reliance = 0;
    bool lowered = lower_value(lowering, definition->statement->value, out);
    /* What holds where everything is reached holds anywhere. */
    if (lowering->context.loop == ROOT_SCOPE && lowering->context.condition == lowering->one)
        lowering->reliance &= ~(unsigned)RELIES_ON_REACH;
    lowered = lowered && keep_memo(lowering, definition, *out);
    lowering->reliance |= outer_reliance;
    return lowered;
}

bool lower_definition(struct lowering *lowering, const struct declared *definition,
                      const struct ast *call, struct value *out)
{
    size_t outer_frame = lowering->frame;
    size_t frame = lowering->slots.count;
    bool lowered = grow_slots(lowering, frame + definition->slot_count);
    size_t slot = frame;
    for (const struct ast *argument = call ? call->first : NULL; lowered && argument;
         argument = argument->next) {
        lowered = lower_value(lowering, argument, out);
        out->is_input = false;
        lowering->slots.items[slot++] = *out;
    }
    lowering->frame = frame;
    lowered = lowered && write_out(lowering, definition, out);
    lowering->frame = outer_frame;
    lowering->slots.count = frame;
    return lowered;
}

static bool check_polygamma_order(struct lowering *lowering, const struct ast *order, node_id node)
{
    double value = is_const(lowering->graph, node) ? value_of(lowering->graph, node) : -1;
    if (value >= 0 && value <= MAX_POLYGAMMA_ORDER && value == floor(value))
        return true;
    return fail_at(lowering->error, order->span,
                   "the order of polygamma must be a whole constant from 0 to %d",
                   MAX_POLYGAMMA_ORDER);
}

static bool lower_operation(struct lowering *lowering, const struct ast *call, struct value *out)
{
    const struct builtin *builtin = call->name->function;
    node_id operand[MAX_OPERANDS] = { NO_NODE };
    struct written entry = { .form = WRITTEN_FUNCTION, .op = (uint8_t)builtin->op };
    size_t count = 0;
    size_t written = 0;
    if (builtin->form == FORM_DIGAMMA)
        operand[count++] = lowering->zero;
    for (const struct ast *argument = call->first; argument; argument = argument->next) {
        if (!lower_number(lowering, argument, &operand[count]))
            return false;
        entry.operand[written] = operand[count++];
        entry.source[written++] = lowering->last_written;
        if (builtin->form == FORM_POLYGAMMA && argument == call->first &&
            !check_polygamma_order(lowering, argument, operand[0]))
            return false;
    }
    lowering->graph->span = call->span;
    entry.result = out->node = node_make(lowering->graph, builtin->op, operand, 0);
    out->written = transcribe(lowering, entry, call->name->text);
    return true;
}

static bool lower_compound(struct lowering *lowering, const struct ast *call, struct value *out)
{
    if (call->name->function->form == FORM_DIFF ? !lower_diff(lowering, call, &out->node)
                                                : !lower_reduction(lowering, call, &out->node))
        return false;
    struct written entry = { .form = WRITTEN_COMPOUND,
                             .result = out->node,
                             .source = { lowering->last_written } };
    lowering->graph->span = call->span;
    out->written = transcribe(lowering, entry, call->name->text);
    return true;
}

bool lower_call(struct lowering *lowering, const struct ast *call, struct value *out)
{
    if (call->meaning == MEANS_DECLARED)
        return lower_definition(lowering, call->name->declared, call, out);
    switch (call->name->function->form) {
    case FORM_OPERATION:
    case FORM_DIGAMMA:
    case FORM_POLYGAMMA:
        return lower_operation(lowering, call, out);
    case FORM_IF:
        return lower_choice(lowering, call, out);
    default:
        return lower_compound(lowering, call, out);
    }
}
