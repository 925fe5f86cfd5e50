#include "support/stack.h"

#include <pthread.h>

/* The deepest formula takes about 1 MiB, and several times that under a sanitizer. */
#define DEEP_STACK_BYTES ((size_t)16 << 20)

struct errand {
    stack_job *job;
    void *context;
    bool result;
};

static void *run_errand(void *address)
{
    struct errand *errand = address;
    errand->result = errand->job(errand->context);
    return NULL;
}

bool run_on_deep_stack(stack_job *job, void *context, struct error *error)
{
    struct errand errand = { job, context, false };
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0)
        return fail_memory(error);
    bool started = pthread_attr_setstacksize(&attributes, DEEP_STACK_BYTES) == 0 &&
                   pthread_create(&thread, &attributes, run_errand, &errand) == 0;
    (void)pthread_attr_destroy(&attributes);
    if (!started)
        return fail_system(error, "out of memory or threads: a deep formula needs its own stack");
    (void)pthread_join(thread, NULL);
    return errand.result;
}
