#include "ir/schedule.h"

#include "ir/build.h"
#include "ir/ops.h"

#include <math.h>
#include <stdlib.h>

/* Something that a block must do: compute `node`, or add it into `target`. */
struct job {
    node_id node, target;
    node_id loop;   /* the index of the inner loop that it takes, if any */
    uint32_t stage; /* how many of the block's loops must run first, one after another */
};

typedef LIST(struct job) job_list;

struct scheduler {
    struct graph *graph;
    schedule *steps;
    uint32_t *stages;
    uint32_t *stored; /* whether an array has a place in memory */
};

double reduction_identity(enum op reduction)
{
    if (reduction == OP_LEAST || reduction == OP_GREATEST)
        return reduction == OP_LEAST ? INFINITY : -INFINITY;
    return reduction == OP_PROD ? 1 : 0;
}

enum op reduction_operation(enum op reduction)
{
    if (reduction == OP_LEAST || reduction == OP_GREATEST)
        return reduction == OP_LEAST ? OP_MIN : OP_MAX;
    return reduction == OP_PROD ? OP_MUL : OP_ADD;
}

static void add_step(struct scheduler *s, enum step_kind kind, node_id node, node_id target)
{
    if (!LIST_PUSH(s->steps, (struct step){ kind, node, target }))
        s->graph->failed = true;
}

static void add_job(struct scheduler *s, job_list *jobs, struct job job)
{
    if (!LIST_PUSH(jobs, job))
        s->graph->failed = true;
}

static void store_array(struct scheduler *s, node_id array, job_list *sinks)
{
    if (op_table[op_of(s->graph, array)].arity == 0 || s->stored[array])
        return;
    s->stored[array] = true;
    add_step(s, STEP_RESET, array, NO_NODE);
    add_job(s, sinks, (struct job){ .node = array, .target = array });
}

static void store_outputs(struct scheduler *s, const node_list *reached, const node_id *outputs,
                          size_t count, job_list *sinks)
{
    for (size_t i = 0; i < reached->count; i++)
        s->stored[reached->items[i]] = false;
    for (size_t i = 0; i < count && !s->graph->failed; i++)
        if (is_array(s->graph, outputs[i]))
            store_array(s, outputs[i], sinks);
}

static uint32_t stage_of(const struct scheduler *s, node_id id, unsigned depth)
{
    return id && node_at(s->graph, id)->depth >= depth ? s->stages[id] : 0;
}

/* Finds the block's own scalars, and the stage of all that it reaches. */
static void add_computations(struct scheduler *s, const node_list *reached, unsigned depth,
                             job_list *sinks, job_list *jobs)
{
    for (size_t i = 0; i < reached->count; i++) {
        node_id id = reached->items[i];
        const struct node *node = node_at(s->graph, id);
        uint32_t stage = 0;
        for (int k = 0; k < MAX_OPERANDS; k++) {
            uint32_t needed = stage_of(s, node->operand[k], depth);
            stage = needed > stage ? needed : stage;
        }
        bool own = node->depth == depth;
        bool loops = own && is_reduction(node->op);
        s->stages[id] = stage + loops;

        if (depth == 0 && node->op == OP_LOAD)
            store_array(s, node->operand[0], sinks);
        if (own && node->type != TYPE_ARRAY && node->op != OP_INDEX && op_table[node->op].arity)
            add_job(s, jobs,
                    (struct job){ id, loops ? id : NO_NODE, loops ? node->operand[0] : NO_NODE,
                                  s->stages[id] });
    }
}

/* Takes sums of arrays apart, down to single scatters and loops of them. */
static void add_sinks(struct scheduler *s, job_list *sinks, unsigned depth, job_list *jobs)
{
    for (size_t i = 0; i < sinks->count && !s->graph->failed; i++) {
        struct job sink = sinks->items[i];
        const struct node *node = node_at(s->graph, sink.node);
        if (node->type != TYPE_ARRAY) {
            add_job(s, jobs, (struct job){ sink.node, sink.target, NO_NODE, UINT32_MAX });
        } else if (node->op == OP_ADD) {
            add_job(s, sinks, (struct job){ .node = node->operand[0], .target = sink.target });
            add_job(s, sinks, (struct job){ .node = node->operand[1], .target = sink.target });
        } else if (node->op == OP_SUM || !is_value(s->graph, node->operand[1], 0)) {
            sink.loop = node->op == OP_SUM ? node->operand[0] : NO_NODE;
            sink.stage = stage_of(s, sink.node, depth);
            add_job(s, jobs, sink);
        }
    }
}

static int compare_jobs(const void *left, const void *right)
{
    const struct job *a = left;
    const struct job *b = right;
    if (a->stage != b->stage)
        return a->stage < b->stage ? -1 : 1;
    if (a->loop != b->loop)
        return a->loop > b->loop ? -1 : 1; /* A stage begins with its loops. */
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    return (a->target > b->target) - (a->target < b->target);
}

static void schedule_block(struct scheduler *s, unsigned depth, const node_id *roots, size_t count,
                           job_list *sinks);

/* Returns how many of the jobs the loop took. */
static size_t schedule_loop(struct scheduler *s, unsigned depth, const struct job *jobs,
                            size_t count)
{
    job_list sinks = { 0 };
    node_list bodies = { 0 };
    size_t taken = 0;
    for (; taken < count && jobs[taken].loop == jobs->loop && jobs[taken].stage == jobs->stage;
         taken++) {
        node_id body = operand_of(s->graph, jobs[taken].node, 1);
        if (!is_array(s->graph, body))
            add_step(s, STEP_RESET, jobs[taken].node, NO_NODE);
        add_job(s, &sinks, (struct job){ .node = body, .target = jobs[taken].target });
        if (!LIST_PUSH(&bodies, body))
            s->graph->failed = true;
    }
    add_step(s, STEP_LOOP, jobs->loop, NO_NODE);
    schedule_block(s, depth + 1, bodies.items, bodies.count, &sinks);
    add_step(s, STEP_END, jobs->loop, NO_NODE);
    free(sinks.items);
    free(bodies.items);
    return taken;
}

static void schedule_block(struct scheduler *s, unsigned depth, const node_id *roots, size_t count,
                           job_list *sinks)
{
    node_list reached = { 0 };
    job_list jobs = { 0 };
    graph_reach(s->graph, roots, count, depth, &reached);
    if (depth == 0)
        store_outputs(s, &reached, roots, count, sinks);
    add_computations(s, &reached, depth, sinks, &jobs);
    add_sinks(s, sinks, depth, &jobs);
    free(reached.items);

    bool sorted = true;
    for (size_t i = 1; sorted && i < jobs.count; i++)
        sorted = compare_jobs(&jobs.items[i - 1], &jobs.items[i]) <= 0;
    if (!sorted)
        qsort(jobs.items, jobs.count, sizeof *jobs.items, compare_jobs);

    for (size_t i = 0; i < jobs.count && !s->graph->failed;) {
        const struct job *job = &jobs.items[i];
        if (job->loop) {
            i += schedule_loop(s, depth, job, jobs.count - i);
            continue;
        }
        enum step_kind sink = is_array(s->graph, job->node) ? STEP_SCATTER : STEP_ACCUMULATE;
        add_step(s, job->target ? sink : STEP_COMPUTE, job->node, job->target);
        i++;
    }
    free(jobs.items);
}

void schedule_outputs(struct graph *graph, const node_id *outputs, size_t count, schedule *steps)
{
    struct node_map stages = graph_borrow_map(graph);
    struct node_map stored = graph_borrow_map(graph);
    job_list sinks = { 0 };
    if (stages.of && stored.of)
        schedule_block(&(struct scheduler){ graph, steps, stages.of, stored.of }, 0, outputs, count,
                       &sinks);
    free(sinks.items);
    graph_return_map(graph, stages);
    graph_return_map(graph, stored);
}
