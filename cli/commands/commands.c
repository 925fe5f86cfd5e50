#include "commands/commands.h"

const struct command *const commands[] = {
    &minimize_command, &solve_command,   &fit_command,     &train_command,
    &predict_command,  &decode_command,  &eval_command,    &diff_command,
    &compile_command,  &inspect_command, &devices_command, NULL,
};
