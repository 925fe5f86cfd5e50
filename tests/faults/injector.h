/* Decides which call fails, and counts what a run still holds. A site is one call stack. */
#ifndef SCREE_TESTS_FAULTS_INJECTOR_H
#define SCREE_TESTS_FAULTS_INJECTOR_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Begins the definition of a wrapper, which reaches the function itself as __real_NAME. */
#define WRAP(name, type, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

enum fault { FAULT_MEMORY, FAULT_OPENCL, FAULT_READ, FAULT_WRITE };

enum mode {
    MODE_RECORD,  /* nothing fails, and the sites are listed */
    MODE_ONCE,    /* the site's first call fails */
    MODE_LASTING, /* and so does every later call with that kind of fault */
    MODE_KILL     /* the process is killed there */
};

enum holding { HELD_MEMORY, HELD_MAPPINGS, HELD_THREADS, HELD_OPENCL, HELD_LOANS, HOLDING_COUNT };

struct site_key {
    uint64_t stack; /* a hash */
    uint64_t mark;  /* a weaker one, which takes no unwinding */
};

void injector_arm(enum mode mode, struct site_key target);

/* True if the fault was injected. */
bool injector_disarm(void);
bool injector_is_recording(void);
void injector_print_sites(FILE *to);

/* Every thread enters scree through this, so that depths of stack can be compared. */
void *injector_enter(void *(*work)(void *), void *context);

bool injector_fails(enum fault fault, const char *wrapper, const void *caller);
#define FAILS(fault) injector_fails(fault, __func__, __builtin_return_address(0))
#define RUNS_OUT() (FAILS(FAULT_MEMORY) && (errno = ENOMEM))
#define IS_FULL() (FAILS(FAULT_WRITE) && (errno = ENOSPC))
#define IS_BAD() (FAILS(FAULT_READ) && (errno = EIO))

void hold(enum holding holding, long change);
long held(enum holding holding);

#endif
