#include "job/messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct label {
    const char *word, *colour;
};

static const struct label error_label = { "error:", "\033[1;31m" };
static const struct label warning_label = { "warning:", "\033[1;35m" };
static const struct label note_label = { "note:", "\033[1;36m" };

static struct {
    FILE *stream;
    char *bytes;
    size_t length;
} held;

FILE *message_stream(void)
{
    return held.stream ? held.stream : stderr;
}

bool hold_messages(void)
{
    held.stream = open_memstream(&held.bytes, &held.length);
    return held.stream != NULL;
}

const char *held_messages(void)
{
    return held.stream && fflush(held.stream) == 0 ? held.bytes : "";
}

bool stderr_is_terminal(void)
{
    const char *terminal = getenv("TERM");
    return !held.stream && isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static void print_label(const struct label *label)
{
    const char *no_colour = getenv("NO_COLOR");
    if (stderr_is_terminal() && !(no_colour && *no_colour))
        (void)fprintf(message_stream(), "%s%s\033[0m", label->colour, label->word);
    else
        (void)fputs(label->word, message_stream());
}

static void print_line(const char *text, size_t length)
{
    (void)fwrite(text, 1, length, message_stream());
    (void)fputc('\n', message_stream());
}

void print_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("scree: ", message_stream());
    print_label(&error_label);
    (void)fputc(' ', message_stream());
    (void)vfprintf(message_stream(), format, arguments);
    (void)fputc('\n', message_stream());
    va_end(arguments);
}

void print_hint(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("hint: ", message_stream());
    (void)vfprintf(message_stream(), format, arguments);
    (void)fputc('\n', message_stream());
    va_end(arguments);
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

/* Prints the line and is true if it begins a diagnostic with this label. */
static bool print_labelled(const char *line, size_t length, const struct label *label)
{
    const char *found = strstr(line, label->word);
    if (line[0] == ' ' || !found || found >= line + length)
        return false;
    size_t before = (size_t)(found - line);
    size_t after = before + strlen(label->word);
    if (before == 0)
        (void)fputs("scree: ", message_stream());
    (void)fwrite(line, 1, before, message_stream());
    print_label(label);
    print_line(line + after, length - after);
    return true;
}

void print_diagnostics(const char *lines)
{
    for (const char *line = lines; *line; line = next_line(line)) {
        size_t length = strcspn(line, "\n");
        if (!print_labelled(line, length, &error_label) &&
            !print_labelled(line, length, &warning_label) &&
            !print_labelled(line, length, &note_label))
            print_line(line, length);
    }
}

void print_notes(const char *lines)
{
    for (const char *line = lines; *line; line = next_line(line)) {
        if (line[0] != ' ') {
            (void)fputs("scree: ", message_stream());
            print_label(&note_label);
            (void)fputc(' ', message_stream());
        }
        print_line(line, strcspn(line, "\n"));
    }
}

void print_from_rank(size_t rank, const char *said)
{
    for (const char *line = said; *line; line = next_line(line))
        print_line(line, strcspn(line, "\n"));
    (void)fputs("scree: ", message_stream());
    print_label(&note_label);
    (void)fprintf(message_stream(), " that was on rank %zu\n", rank);
}
