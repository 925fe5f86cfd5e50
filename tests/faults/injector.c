#include "injector.h"

#include "support/scramble.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

enum { MAX_FRAMES = 96, MAX_SITES = 1 << 16, SLOTS = 2 * MAX_SITES, PAGE_BYTES = 4096 };

struct site {
    struct site_key key;
    enum fault fault;
    const char *wrapper;
    size_t depth;
    uint32_t frames[MAX_FRAMES]; /* innermost first */
};

extern const char __executable_start[], etext[];

static struct {
    enum mode mode;
    struct site_key target;
    atomic_bool is_armed, has_fired;
    atomic_int lasting; /* a fault, or -1 */
} plan;

static struct {
    pthread_mutex_t lock;
    uint64_t stacks[SLOTS];
    struct site *sites;
    size_t count;
} record = { .lock = PTHREAD_MUTEX_INITIALIZER };

static atomic_long holdings[HOLDING_COUNT];
static _Thread_local uintptr_t stack_base;

void hold(enum holding holding, long change)
{
    holdings[holding] += change;
}

long held(enum holding holding)
{
    return holdings[holding];
}

void injector_arm(enum mode mode, struct site_key target)
{
    static struct site sites[MAX_SITES];
    if (mode == MODE_RECORD)
        memset(record.stacks, 0, sizeof record.stacks);
    record.sites = sites;
    record.count = 0;
    for (int i = 0; i < HOLDING_COUNT; i++)
        holdings[i] = 0;
    plan.mode = mode;
    plan.target = target;
    plan.lasting = -1;
    plan.has_fired = false;
    plan.is_armed = true;
}

bool injector_disarm(void)
{
    plan.is_armed = false;
    return plan.has_fired;
}

bool injector_is_recording(void)
{
    return plan.is_armed && plan.mode == MODE_RECORD;
}

__attribute__((noinline, no_sanitize("address"))) void *injector_enter(void *(*work)(void *),
                                                                       void *context)
{
    /* Frames that align themselves are then as deep in every process. */
    _Alignas(256) volatile uintptr_t anchor = 0;
    stack_base = (uintptr_t)&anchor;
    void *result = work(context);
    stack_base = anchor;
    return result;
}

/* The same in every process: an offset in the program or, within jansson or zlib, in a page. */
static uint32_t place_of(uintptr_t address)
{
    uintptr_t start = (uintptr_t)__executable_start;
    bool is_own = address >= start && address < (uintptr_t)etext;
    return (uint32_t)(is_own ? address - start : address % PAGE_BYTES);
}

/* A frame counts once, or each depth of a recursion would be another site. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *site_address)
{
    struct site *site = site_address;
    uint32_t frame = place_of(_Unwind_GetIP(context));
    bool is_new = site->depth < MAX_FRAMES;
    for (size_t i = 0; is_new && i < site->depth; i++)
        is_new = site->frames[i] != frame;
    if (is_new) {
        site->frames[site->depth++] = frame;
        site->key.stack += scramble(frame);
    }
    return _Unwind_GetCFA(context) < stack_base ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void record_site(const struct site *site)
{
    (void)pthread_mutex_lock(&record.lock);
    size_t slot = site->key.stack % SLOTS;
    while (record.stacks[slot] && record.stacks[slot] != site->key.stack)
        slot = (slot + 1) % SLOTS;
    if (!record.stacks[slot]) {
        if (record.count == MAX_SITES)
            abort();
        record.stacks[slot] = site->key.stack;
        record.sites[record.count++] = *site;
    }
    (void)pthread_mutex_unlock(&record.lock);
}

__attribute__((noinline)) bool injector_fails(enum fault fault, const char *wrapper,
                                              const void *caller)
{
    if (!plan.is_armed)
        return false;
    if (plan.has_fired)
        return plan.lasting == (int)fault;
    uint64_t mark =
        (stack_base - (uintptr_t)__builtin_frame_address(0)) << 32 | place_of((uintptr_t)caller);
    if (plan.mode != MODE_RECORD && mark != plan.target.mark)
        return false;

    struct site site = { .key.mark = mark, .fault = fault, .wrapper = wrapper };
    (void)_Unwind_Backtrace(add_frame, &site);
    if (plan.mode == MODE_RECORD) {
        record_site(&site);
        return false;
    }
    if (site.key.stack != plan.target.stack || atomic_exchange(&plan.has_fired, true))
        return false;
    if (plan.mode == MODE_KILL)
        (void)raise(SIGKILL);
    if (plan.mode == MODE_LASTING)
        plan.lasting = (int)fault;
    return true;
}

void injector_print_sites(FILE *to)
{
    static const char *const faults[] = { [FAULT_MEMORY] = "memory",
                                          [FAULT_OPENCL] = "opencl",
                                          [FAULT_READ] = "read",
                                          [FAULT_WRITE] = "write" };
    for (const struct site *site = record.sites; site < record.sites + record.count; site++) {
        (void)fprintf(to, "%s %s %" PRIx64 " %" PRIx64, faults[site->fault],
                      site->wrapper + strlen("__wrap_"), site->key.stack, site->key.mark);
        for (size_t i = 0; i < site->depth; i++)
            (void)fprintf(to, " %" PRIx32, site->frames[i]);
        (void)fputc('\n', to);
    }
}
