#include "job/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static int first_failure;

/* Unlike SIG_IGN, a handler does not pass to the programs that a driver starts. */
static void ignore(int number)
{
    (void)number;
}

void guard_streams(void)
{
    struct sigaction action = { .sa_flags = SA_RESTART };
    action.sa_handler = ignore;
    (void)sigemptyset(&action.sa_mask);
    (void)sigaction(SIGPIPE, &action, NULL);
    (void)sigaction(SIGXFSZ, &action, NULL);

    /* Opened the wrong way round, so that using one still fails. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            (void)open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

void flush_output(void)
{
    if ((fflush(stdout) != 0 || ferror(stdout)) && !first_failure)
        first_failure = errno ? errno : EIO;
}

int output_failure(void)
{
    return first_failure;
}
