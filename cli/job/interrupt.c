#include "job/interrupt.h"

#include "job/job.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#define ECHO_MILLISECONDS 100

/* In milliseconds, and 0 until then. Atomic, since a driver's thread may take the signal. */
static atomic_llong interrupted_at;

static void exit_now(int number)
{
    (void)number;
    _exit(EXIT_INTERRUPTED);
}

/* Wrappers such as timeout(1) deliver one interrupt twice, so a prompt echo is no second one. */
static void note_or_exit(int number)
{
    struct timespec clock = { 0 };
    (void)clock_gettime(CLOCK_MONOTONIC, &clock);
    long long now = 1 + clock.tv_sec * 1000LL + clock.tv_nsec / 1000000;
    long long first = 0;
    if (!atomic_compare_exchange_strong(&interrupted_at, &first, now) &&
        now - first > ECHO_MILLISECONDS)
        exit_now(number);
}

static bool takes_termination;

static void handle_interrupt(void (*handler)(int))
{
    struct sigaction action = { .sa_flags = SA_RESTART };
    action.sa_handler = handler;
    (void)sigemptyset(&action.sa_mask);
    (void)sigaction(SIGINT, &action, NULL);
    if (takes_termination)
        (void)sigaction(SIGTERM, &action, NULL);
}

void exit_on_interrupt(void)
{
    handle_interrupt(exit_now);
}

void take_termination_as_interrupt(void)
{
    takes_termination = true;
}

void note_first_interrupt(void)
{
    handle_interrupt(note_or_exit);
}

bool was_interrupted(void)
{
    return atomic_load(&interrupted_at) != 0;
}
