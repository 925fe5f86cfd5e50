/* Completion of commands, flags and their values, for three shells. */
#include "flags.h"
#include "manual.h"

#include <string.h>

#define NOTICE "# The completions of scree, written by its build.\n"

/* The words that a flag takes, with spaces between; or NULL. */
static const char *words_of(const struct flag *flag)
{
    static const struct {
        const char *option, *words;
    } choices[] = {
        { "language", "opencl cuda c" },
        { "math", "f32 tf32 bf16" },
        { "method", "auto momentum nesterov adam bfgs lm" },
        { "optimizer", "sgd momentum adam hessian-free" },
        { "precision", "auto f32 f64" },
        { "pretrain", "none rbm" },
    };
    for (size_t i = 0; flag->option && i < sizeof choices / sizeof *choices; i++)
        if (strcmp(flag->option, choices[i].option) == 0)
            return choices[i].words;
    return flag->role == ROLE_DEVICE ? "cpu gpu all" : NULL;
}

static bool takes_file(const struct flag *flag)
{
    return flag->role == ROLE_OUTPUT || (flag->placeholder && strstr(flag->placeholder, "FILE"));
}

/* For the inside of single quotes, with a backslash before each of `special`. */
static void put_quoted(FILE *out, const char *text, const char *special)
{
    for (const char *at = text; *at; at++) {
        if (*at == '\'')
            PUT(out, "'\\''");
        else
            PUT(out, "%s%c", strchr(special, *at) ? "\\" : "", *at);
    }
}

static void put_bash_command(FILE *out, const struct command *command)
{
    PUT(out, "    %s)\n        flags='", command->name);
    for (const struct flag *flag = flags; flag->name; flag++) {
        if (flag->commands & command->bit)
            PUT(out, " %s", flag->name);
        if ((flag->commands & command->bit) && flag->alias)
            PUT(out, " %s", flag->alias);
    }
    PUT(out, "'\n        case $previous in\n");
    for (const struct flag *flag = flags; flag->name; flag++) {
        const char *words = words_of(flag);
        if ((flag->commands & command->bit) && flag->placeholder && !takes_file(flag))
            PUT(out, "        %s) words='%s' ;;\n", flag->name, words ? words : "");
    }
    PUT(out, "        esac\n        ;;\n");
}

void write_bash_completion(FILE *out)
{
    PUT(out, NOTICE "_scree() {\n"
                    "    local word=$2 previous=$3 flags='--help --version' words=FILES\n"
                    "    # Bash cuts --flag=value into three.\n"
                    "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                    "    ((COMP_CWORD == 1)) && [[ $word != -* ]] && words='");
    for (const struct command *const *command = commands; *command; command++)
        PUT(out, " %s", (*command)->name);
    PUT(out, "'\n    case ${COMP_WORDS[1]} in\n");
    for (const struct command *const *command = commands; *command; command++)
        put_bash_command(out, *command);
    PUT(out, "    esac\n"
             "    [[ $words == FILES && $word == -* ]] && words=$flags\n"
             "    if [[ $words == FILES ]]; then\n"
             "        compopt -o default\n"
             "    else\n"
             "        mapfile -t COMPREPLY < <(IFS=' ' compgen -W \"$words\" -- \"$word\")\n"
             "    fi\n"
             "}\n"
             "complete -F _scree scree\n");
}

static void put_zsh_flag(FILE *out, const struct flag *flag, const char *name)
{
    PUT(out, "            '*%s%s[", name, flag->placeholder && name[1] == '-' ? "=" : "");
    put_quoted(out, flag->help, "[]\\");
    PUT(out, "]");
    if (words_of(flag))
        PUT(out, ":%s:(%s)", flag->placeholder, words_of(flag));
    else if (flag->placeholder)
        PUT(out, ":%s:%s", flag->placeholder, takes_file(flag) ? "_files" : " ");
    PUT(out, "' \\\n");
}

void write_zsh_completion(FILE *out)
{
    PUT(out, "#compdef scree\n" NOTICE "if ((CURRENT == 2)); then\n    local -a choices=(\n");
    for (const struct command *const *command = commands; *command; command++) {
        PUT(out, "        '%s:", (*command)->name);
        put_quoted(out, (*command)->summary, "\\");
        PUT(out, "'\n");
    }
    PUT(out, "    )\n"
             "    [[ $PREFIX == -* ]] && choices=(--help --version)\n"
             "    _describe command choices\n"
             "else\n"
             "    shift words\n"
             "    ((CURRENT--))\n"
             "    case $words[1] in\n");
    for (const struct command *const *command = commands; *command; command++) {
        PUT(out, "    %s)\n        _arguments -S \\\n", (*command)->name);
        for (const struct flag *flag = flags; flag->name; flag++) {
            if (flag->commands & (*command)->bit)
                put_zsh_flag(out, flag, flag->name);
            if ((flag->commands & (*command)->bit) && flag->alias)
                put_zsh_flag(out, flag, flag->alias);
        }
        PUT(out, "            '*:FILE:_files'\n        ;;\n");
    }
    PUT(out, "    esac\nfi\n");
}

static void put_fish_flag(FILE *out, const struct flag *flag)
{
    PUT(out, "complete -c scree -n '__fish_seen_subcommand_from");
    for (const struct command *const *command = commands; *command; command++)
        if (flag->commands & (*command)->bit)
            PUT(out, " %s", (*command)->name);
    bool is_long = flag->name[1] == '-';
    PUT(out, "' %s %s", is_long ? "-l" : "-s", flag->name + 1 + is_long);
    if (flag->alias)
        PUT(out, " -s %s", flag->alias + 1);
    if (flag->placeholder)
        PUT(out, takes_file(flag) ? " -r" : " -x");
    if (words_of(flag))
        PUT(out, " -a '%s'", words_of(flag));
    PUT(out, " -d '");
    put_quoted(out, flag->help, "\\");
    PUT(out, "'\n");
}

void write_fish_completion(FILE *out)
{
    PUT(out, NOTICE "complete -c scree -n __fish_use_subcommand -l help -l version\n");
    for (const struct command *const *command = commands; *command; command++) {
        PUT(out, "complete -c scree -n __fish_use_subcommand -f -a %s -d '", (*command)->name);
        put_quoted(out, (*command)->summary, "\\");
        PUT(out, "'\n");
    }
    for (const struct flag *flag = flags; flag->name; flag++)
        put_fish_flag(out, flag);
}
